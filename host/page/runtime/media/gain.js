// How loudly a media element plays. Its gain is the product of some lines.
import { numberAttribute, timeAttribute } from "../composition/timing.js";
import { clamp, lanesOf, valueAt } from "./lanes.js";

/** @typedef {import("./lanes.js").Line} Line */

/** 12 dB. */
const MAX_GAIN = 3.98;
const { hasPlainMedia } = window.__motionbox.setup.rules;

/** @param {unknown} gain @returns {number} */
const clampGain = (gain) => clamp(Number(gain) || 0, 0, MAX_GAIN);

/** @param {Element} element @returns {number} */
const authoredOf = (element) => clampGain(numberAttribute(element, "data-volume") ?? 1);

/** @param {HTMLElement} element @param {number} zero @returns {Line} Its volume lane, as far as `data-volume` leaves room. */
function laneOf(element, zero) {
  const most = MAX_GAIN / authoredOf(element);
  return (lanesOf(element).get("volume") ?? []).map(([time, gain]) => [zero + time, clamp(gain, 0, most)]);
}

export class Gain {
  /** @type {Line} */
  #volumes = [];
  /** @type {Line} */
  #mutes = [];
  #element;

  /** @param {HTMLMediaElement} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {HTMLElement} element A group or the root. @returns {Line[]} */
  static ofBus(element) {
    return [[[0, element.hasAttribute("data-hidden") ? 0 : authoredOf(element)]], laneOf(element, 0)];
  }

  /** @returns {boolean} */
  get isMuted() {
    const element = this.#element;
    return element.muted || element.dataset.hasAudio === "false" || element.closest("[data-hidden]") !== null;
  }

  /** @returns {boolean} Whether it has been unmuted on any frame so far, or is now. */
  get isEverHeard() {
    return !this.isMuted || this.#mutes.some(([, gain]) => gain > 0);
  }

  /** @returns {number} */
  get #volume() {
    return hasPlainMedia ? authoredOf(this.#element) : clampGain(this.#element.volume);
  }

  /** Notes a frame's gain. Frames come in order, and a level stretch keeps only its ends. @param {number} time */
  sample(time) {
    const [volume, open, volumes] = [this.#volume, Number(!this.isMuted), this.#volumes];
    if (volumes.at(-1)?.[1] === volume && volumes.at(-2)?.[1] === volume) volumes.pop();
    volumes.push([time, volume]);
    const before = this.#mutes.at(-1)?.[1];
    if (before !== open) this.#mutes.push([time, before ?? open], [time, open]);
  }

  /** @param {number} start @param {number} end @returns {Line} */
  #fades(start, end) {
    const [rise, fall] = ["data-fade-in", "data-fade-out"].map((name) =>
      hasPlainMedia ? 0 : Math.max(0, timeAttribute(this.#element, name) ?? 0),
    );
    const shrink = Math.min(1, Math.max(0, end - start) / (rise + fall || 1));
    /** @type {Line} */
    const line = [[start + rise * shrink, 1]];
    if (rise) line.unshift([start, 0]);
    if (fall && end < Infinity) line.push([end - fall * shrink, 1], [end, 0]);
    return line;
  }

  /**
   * The lines of the frames that were sampled, of which the first comes before any effect. A lane multiplies `data-volume`, and beats a script.
   * @param {{ zero: number, start: number, end: number }} span When its lane counts from, and when it is heard.
   * @returns {Line[]}
   */
  lines({ zero, start, end }, volumes = this.#volumes, mutes = this.#mutes) {
    const lane = laneOf(this.#element, zero);
    return [lane.length > 0 ? [[0, authoredOf(this.#element)]] : volumes, lane, mutes, this.#fades(start, end)];
  }

  /** With the element as it is now. @param {Parameters<Gain["lines"]>[0]} span @param {number} time */
  at(span, time) {
    const lines = this.lines(span, [[0, this.#volume]], [[0, Number(!this.isMuted)]]);
    return lines.reduce((gain, line) => gain * valueAt(line, time), 1);
  }
}
