// Video and audio elements: what each plays, when, and how loudly.
import { inPoint, numberAttribute, playbackRate } from "./timing.js";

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

  /** @returns {number} In film seconds. */
  get naturalLength() {
    return this.element.loop ? Infinity : this.remaining / playbackRate(this.element);
  }

  /** @returns {boolean} */
  get isAudible() {
    const { element } = this;
    const isMuted = element.muted || element.defaultMuted || element.dataset.hasAudio === "false";
    return !isMuted && !element.closest("[data-hidden]");
  }

  /** @returns {number} The gain now, before fades. */
  get gain() {
    return Math.min(MAX_GAIN, Math.max(0, this.element.volume || 0));
  }

  /** @param {Timing} timing @param {number} time @returns {number} Past the source's end where it holds. */
  sourceTime(timing, time) {
    const played = Math.max(0, time - timing.start(this.element)) * playbackRate(this.element);
    const wraps = this.element.loop && this.remaining > 0 ? Math.floor((played + 1e-6) / this.remaining) : 0;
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
    let end = Math.min(timing.end(element), start + this.naturalLength, filmLength);
    for (let host = timing.host(element); host; host = timing.host(host)) end = Math.min(end, timing.end(host));
    const [fadeIn, fadeOut] = ["data-fade-in", "data-fade-out"].map((name) =>
      Math.max(0, numberAttribute(element, name) ?? 0),
    );
    const shrink = Math.min(1, Math.max(0, end - start) / (fadeIn + fadeOut || 1));
    const source = { url: this.url, from: inPoint(element), rate: playbackRate(element), loops: element.loop };
    return { ...source, start, end, fadeIn: fadeIn * shrink, fadeOut: fadeOut * shrink, gains: this.#gains };
  }
}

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
    const { url, length } = await open(
      element,
      sources.map((source) => source.src),
    );
    clips.push(new MediaClip(element, url, length));
  }
  return clips;
}
