// Video and audio elements: what each plays, when, and how loudly.
import { inPoint, numberAttribute, observed, playbackRate } from "./timing.js";

/** @typedef {import("./timing.js").Timing} Timing */

/**
 * One element's part in the mix, in film seconds.
 * @typedef {object} SoundClip
 * @property {string} url
 * @property {number} start
 * @property {number} end
 * @property {number} from Where in the source it begins.
 * @property {number} rate
 * @property {boolean} loops
 * @property {number} fadeIn
 * @property {number} fadeOut
 * @property {[number, number][]} gains Time and gain, joined by straight lines.
 */

/** 12 dB. */
const MAX_GAIN = 3.98;
const isOm = window.__motionbox.setup.dialect === "om";

/** @param {unknown} gain @returns {number} */
const clampGain = (gain) => Math.min(MAX_GAIN, Math.max(0, Number(gain) || 0));

/** @param {HTMLElement} element @param {number} start @returns {[number, number][]} Its volume lane, in film time. */
function laneOf(element, start) {
  /** @type {{ lanes: { points?: { t: number, v: number }[] }[] }} Lint has refused any other target. */
  const { lanes } = JSON.parse(element.dataset.automation ?? '{ "lanes": [] }');
  return (lanes[0]?.points ?? []).toSorted((a, b) => a.t - b.t).map(({ t, v }) => [start + t, clampGain(v)]);
}

export class MediaClip {
  /** @type {[number, number][]} */
  #gains = [];

  /**
   * @param {HTMLMediaElement} element
   * @param {string} url
   * @param {number} sourceLength
   */
  constructor(element, url, sourceLength) {
    this.element = element;
    this.url = url;
    /** What is left of the source after the in point, in its own seconds. */
    this.remaining = Math.max(0, sourceLength - inPoint(element));
  }

  /** @returns {boolean} */
  get loops() {
    return this.element.loop && !isOm;
  }

  /** @returns {number} In film seconds. */
  get naturalLength() {
    return this.remaining / playbackRate(this.element);
  }

  /** @returns {number} How long its slot is when it declares no length. */
  get slot() {
    return this.loops || isOm ? Infinity : this.naturalLength;
  }

  /**
   * A video without `data-start` plays while its scene can be seen.
   * @param {number} time
   * @returns {boolean} Whether it begins now.
   */
  followScene(time) {
    const { element } = this;
    if (isOm || !(element instanceof HTMLVideoElement) || element.hasAttribute("data-start")) return false;
    const isSeen = getComputedStyle(element.closest(".scene") ?? element).opacity !== "0";
    const known = observed.get(element);
    if (!known && (isSeen || time > 0)) return false;
    const begins = isSeen && known?.start === Infinity;
    const start = begins ? time : (known?.start ?? Infinity);
    const end = isSeen
      ? start + (numberAttribute(element, "data-duration") || Infinity)
      : Math.min(known?.end ?? Infinity, start === Infinity ? Infinity : time);
    observed.set(element, { start, end });
    return begins;
  }

  /** @returns {boolean} */
  get isAudible() {
    const { element } = this;
    const isMuted = element.muted || element.defaultMuted || element.dataset.hasAudio === "false";
    return !isMuted && !element.closest("[data-hidden]");
  }

  /** @returns {number} The gain now, before fades. */
  get gain() {
    const gain = isOm ? (numberAttribute(this.element, "data-volume") ?? 1) : this.element.volume;
    return clampGain(gain);
  }

  /** @param {Timing} timing @param {number} time @returns {number} Past the source's end where it holds. */
  sourceTime(timing, time) {
    const played = Math.max(0, time - timing.start(this.element)) * playbackRate(this.element);
    const wraps = this.loops && this.remaining > 0 ? Math.floor((played + 1e-6) / this.remaining) : 0;
    return inPoint(this.element) + Math.max(0, played - wraps * this.remaining);
  }

  /** Notes the gain of a frame. Frames come in order, and a level stretch keeps only its ends. @param {number} time */
  sampleGain(time) {
    const { gain } = this;
    if (this.#gains.at(-1)?.[1] === gain && this.#gains.at(-2)?.[1] === gain) this.#gains.pop();
    this.#gains.push([time, gain]);
  }

  /** @param {Timing} timing @param {number} filmLength @returns {SoundClip} */
  sound(timing, filmLength) {
    const { element } = this;
    const start = timing.start(element);
    const end = Math.min(timing.cutEnd(element), this.loops ? Infinity : start + this.naturalLength, filmLength);
    const [fadeIn, fadeOut] = ["data-fade-in", "data-fade-out"].map((name) =>
      isOm ? 0 : Math.max(0, numberAttribute(element, name) ?? 0),
    );
    const shrink = Math.min(1, Math.max(0, end - start) / (fadeIn + fadeOut || 1));
    const source = { url: this.url, from: inPoint(element), rate: playbackRate(element), loops: this.loops };
    const lane = laneOf(element, start);
    const gains = lane.length > 0 ? lane : this.#gains;
    return { ...source, start, end, fadeIn: fadeIn * shrink, fadeOut: fadeOut * shrink, gains };
  }
}

/** @type {WeakMap<Element, { sources: string, url: string, length: number }>} */
const opened = new WeakMap();

/**
 * @param {(element: HTMLMediaElement, urls: string[]) => Promise<{ url: string, length: number }>} open
 *   Finds the first of an element's sources that can be played.
 * @returns {Promise<MediaClip[]>}
 */
export async function findMedia(open) {
  const clips = [];
  for (const element of document.querySelectorAll("video, audio")) {
    if (!(element instanceof HTMLMediaElement)) continue;
    Object.assign(element, { controls: false, autoplay: false });
    element.pause();
    const sources = element.getAttribute("src") ? [element] : [...element.querySelectorAll("source")];
    if (sources.length === 0) continue;
    if ((numberAttribute(element, "data-duration") ?? 1) <= 0) {
      Object.assign(element.dataset, { start: "0", hidden: "" });
      continue;
    }
    const urls = sources.map((source) => source.src);
    if (opened.get(element)?.sources !== String(urls))
      opened.set(element, { sources: String(urls), ...(await open(element, urls)) });
    const { url = "", length = 0 } = opened.get(element) ?? {};
    clips.push(new MediaClip(element, url, length));
  }
  return clips;
}
