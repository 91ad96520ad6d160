// When each clip starts and ends, in film seconds, read from the live document.

/**
 * @param {Element} element
 * @param {string} name
 * @returns {number | null} The attribute's value, or null unless it is a plain number.
 */
export function numberAttribute(element, name) {
  const text = element.getAttribute(name)?.trim();
  return text && Number.isFinite(Number(text)) ? Number(text) : null;
}

/** @param {Element} element @returns {number} Where in its source or timeline a clip begins. */
export function inPoint(element) {
  const [playback, media] = ["data-playback-start", "data-media-start"].map((name) => numberAttribute(element, name));
  return Math.max(0, (window.__motionbox.setup.dialect === "om" ? (media ?? playback) : (playback ?? media)) ?? 0);
}

/** @param {Element} element @returns {number} */
export function playbackRate(element) {
  const rate = numberAttribute(element, "data-playback-rate") ?? 1;
  return rate > 0 ? Math.min(10, Math.max(0.1, rate)) : 1;
}

/** @type {WeakMap<Element, { start: number, end: number }>} Intervals that the page decides, in place of attributes. */
export const observed = new WeakMap();

/** The answers for one moment. Scripts may change timing attributes, so each frame makes its own. */
export class Timing {
  /** @type {Map<Element, number>} */
  #starts = new Map();
  #root;
  #fps;
  #naturalLength;

  /**
   * @param {Element} root
   * @param {number} fps
   * @param {(element: Element) => number} naturalLength The length of a clip that declares none, or Infinity.
   */
  constructor(root, fps, naturalLength) {
    this.#root = root;
    this.#fps = fps;
    this.#naturalLength = naturalLength;
  }

  /** @param {Element} element @returns {number} */
  start(element) {
    if (element === this.#root) return 0;
    let start = observed.get(element)?.start ?? this.#starts.get(element);
    if (start === undefined) {
      // A chain of references that comes back here finds 0.
      this.#starts.set(element, 0);
      start = this.#resolve(element);
      this.#starts.set(element, start);
    }
    return start;
  }

  /** @param {Element} element @returns {number} Infinity for a clip with no bound. */
  end(element) {
    if (element === this.#root) return Infinity;
    const seen = observed.get(element);
    if (seen) return seen.end;
    const duration = numberAttribute(element, "data-duration") ?? 0;
    if (duration > 0) return this.start(element) + duration;
    const end = numberAttribute(element, "data-end");
    return end === null ? this.start(element) + this.#naturalLength(element) : this.#origin(element) + end;
  }

  /** @param {Element} element @returns {number} Its end, or that of a composition around it if that comes first. */
  cutEnd(element) {
    const host = this.host(element);
    const isUntimed = element.matches("[data-composition-id]:not([data-start])");
    return Math.min(isUntimed ? Infinity : this.end(element), host ? this.cutEnd(host) : Infinity);
  }

  /** @param {Element} element @param {number} time @returns {boolean} */
  covers(element, time) {
    const snapped = time + 0.001 / this.#fps;
    return this.start(element) <= snapped && snapped < this.end(element);
  }

  /** @param {Element} element @param {number} time @returns {boolean} Whether it and its timed ancestors cover it. */
  shows(element, time) {
    const above = element.parentElement?.closest("[data-start]");
    return (
      this.covers(element, time) && (!above || window.__motionbox.setup.dialect === "om" || this.shows(above, time))
    );
  }

  /** @param {Element} element @returns {Element | null} The composition that a clip's start counts from. */
  host(element) {
    return element.parentElement?.closest("[data-composition-id]") ?? null;
  }

  /** @param {Element} element @returns {number} */
  #origin(element) {
    const host = element.getAttribute("data-hf-media-start-basis") === "global" ? null : this.host(element);
    return host ? this.start(host) : 0;
  }

  /** @param {Element} element @returns {number} */
  #resolve(element) {
    const origin = this.#origin(element);
    const seconds = numberAttribute(element, "data-start");
    if (seconds !== null) return origin + Math.max(0, seconds);
    const text = element.getAttribute("data-start")?.trim() ?? "";
    const whole = this.#named(element, text);
    const [, id = "", sign = "+", offset = "0"] = whole ? [] : (/^(\S+?)\s*([+-])\s*(\d*\.?\d+)$/.exec(text) ?? []);
    const target = whole ?? this.#named(element, id);
    if (!target) return origin;
    const end = this.end(target);
    return Math.max(origin, (Number.isFinite(end) ? end : this.start(target)) + Number(sign + offset));
  }

  /** @param {Element} from @param {string} id @returns {Element | null} */
  #named(from, id) {
    if (!id) return null;
    const name = CSS.escape(id);
    return (
      this.host(from)?.querySelector(`#${name}, [data-hf-authored-id="${name}"]`) ??
      document.getElementById(id) ??
      document.querySelector(`[data-composition-id="${name}"]`)
    );
  }
}
