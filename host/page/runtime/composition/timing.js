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

const TIME = /^(?:([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(m?s)?|(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?))$/i;

/** @param {string} text Such as `2`, `0.5s`, `500ms` or `1:02.5`. @returns {number | null} In seconds. */
export function readTime(text) {
  const [whole, number, unit = "", hours = 0, minutes, seconds] = TIME.exec(text.trim()) ?? [];
  if (!whole) return null;
  if (number) return Number(number) / (unit.length === 2 ? 1000 : 1);
  return 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
}

/** Lint has refused the source's. This is for what scripts set. @param {string} name @param {string} text */
function refuse(name, text) {
  const { problems } = window.__motionbox;
  const problem = `${name}=${JSON.stringify(text)} is no time${["data-start", "data-end"].includes(name) ? ", nor a clip's id" : ""}`;
  if (!problems.includes(problem)) problems.push(problem);
}

/** @param {Element} element @param {string} name @returns {number | null} In seconds, or null if it is absent. */
export function timeAttribute(element, name) {
  const text = element.getAttribute(name);
  const time = text === null ? null : readTime(text);
  if (text !== null && time === null) refuse(name, text);
  return time;
}

/** @param {Element} element @returns {number} Where in its source or timeline a clip begins. */
export function inPoint(element) {
  const times = ["data-playback-start", "data-media-start"].map((name) => timeAttribute(element, name) ?? -1);
  return (window.__motionbox.setup.rules.hasPlainMedia ? times.reverse() : times).find((time) => time >= 0) ?? 0;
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
  /** @type {Map<Element, number>} */
  #ends = new Map();
  /** @type {Set<Element>} The clips from whose ends others start. */
  #followed = new Set();
  #knowsFollowed = false;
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
      start = this.#resolve(element, "data-start");
      this.#starts.set(element, start);
    }
    return start;
  }

  /** @param {Element} clip @returns {number} When time is 0 for what it holds. A trimmed one's is before its start. */
  zero(clip) {
    const trimmed = clip.hasAttribute("data-composition-id") ? inPoint(clip) : timeAttribute(clip, "data-trimmed");
    return this.start(clip) - (trimmed ?? 0);
  }

  /** @param {Element} element @returns {number} Infinity for a clip with no bound. */
  end(element) {
    if (element === this.#root) return Infinity;
    const seen = observed.get(element);
    if (seen) return seen.end;
    const duration = timeAttribute(element, "data-duration") ?? 0;
    if (duration > 0) return this.start(element) + duration;
    return this.declaredEnd(element) ?? this.start(element) + this.#naturalLength(element);
  }

  /** @param {Element} element @returns {number | undefined} By `data-end`, which may follow a clip as a start does. */
  declaredEnd(element) {
    if (!element.hasAttribute("data-end")) return undefined;
    let end = this.#ends.get(element);
    if (end === undefined) {
      this.#ends.set(element, 0);
      this.#ends.set(element, (end = this.#resolve(element, "data-end")));
    }
    return end;
  }

  /** @param {Element} element @returns {number} Its end, or that of a composition around it if that comes first. */
  cutEnd(element) {
    const host = this.host(element);
    const isUntimed = element.matches("[data-composition-id]:not([data-start])");
    return Math.min(isUntimed ? Infinity : this.end(element), host ? this.cutEnd(host) : Infinity);
  }

  /** @param {Element} element @returns {number} Its start, or that of a composition around it if that comes later. */
  cutStart(element) {
    const host = this.host(element);
    return Math.max(this.start(element), host ? this.cutStart(host) : 0);
  }

  /** @param {Element} element @returns {number} As `cutEnd`, but only by lengths that are declared for it. */
  limit(element) {
    const host = this.host(element);
    return this.#hasLength(element) ? this.cutEnd(element) : host ? this.cutEnd(host) : Infinity;
  }

  /** @param {Element} element @returns {boolean} */
  #hasLength(element) {
    return observed.has(element) || element.matches("[data-duration], [data-end]");
  }

  /** @param {Element} element @returns {boolean} Whether it is a video that stays on its last frame. */
  #holds(element) {
    if (element.localName !== "video" || this.#hasLength(element)) return false;
    if (!this.#knowsFollowed) for (const clip of document.querySelectorAll("[data-start]")) this.start(clip);
    this.#knowsFollowed = true;
    return !this.#followed.has(element);
  }

  /** @param {Element} element @param {number} time @returns {boolean} */
  covers(element, time) {
    const snapped = time + 0.001 / this.#fps;
    return this.start(element) <= snapped && (snapped < this.end(element) || this.#holds(element));
  }

  /** @param {Element} element @param {number} time @returns {boolean} Whether it and its timed ancestors cover it. */
  shows(element, time) {
    const above = element.parentElement?.closest("[data-start]");
    return (
      this.covers(element, time) && (!above || window.__motionbox.setup.rules.timesOnlyMedia || this.shows(above, time))
    );
  }

  /** @param {Element} element @returns {Element | null} The composition that a clip's start counts from. */
  host(element) {
    return element.parentElement?.closest("[data-composition-id]") ?? null;
  }

  /** @param {Element} element @returns {number} */
  #origin(element) {
    const host = element.getAttribute("data-hf-media-start-basis") === "global" ? null : this.host(element);
    return host ? this.zero(host) : 0;
  }

  /** @param {Element} element @param {string} name @returns {number} */
  #resolve(element, name) {
    const origin = this.#origin(element);
    const text = element.getAttribute(name)?.trim() ?? "0";
    const seconds = readTime(text);
    if (seconds !== null) return origin + Math.max(0, seconds);
    const whole = this.named(element, text);
    const [, id = "", sign = "+", offset = "0"] = whole
      ? []
      : (/^(\S+?)\s*([+-])\s*([\d.:]+\s*(?:m?s)?)$/i.exec(text) ?? []);
    const target = whole ?? this.named(element, id);
    const shift = readTime(offset);
    if (!target || shift === null) {
      // While the film loads, a script may yet add that clip.
      if (window.__motionbox.media.hasBegun) refuse(name, text);
      return origin;
    }
    if (name === "data-start") this.#followed.add(target);
    const end = this.end(target);
    return Math.max(origin, (Number.isFinite(end) ? end : this.start(target)) + (sign === "-" ? -shift : shift));
  }

  /** @param {Element} from @param {string} id @returns {Element | null} */
  named(from, id) {
    if (!id) return null;
    const name = CSS.escape(id);
    return (
      this.host(from)?.querySelector(`#${name}, [data-hf-authored-id="${name}"]`) ??
      document.getElementById(id) ??
      document.querySelector(`[data-composition-id="${name}"]`)
    );
  }
}
