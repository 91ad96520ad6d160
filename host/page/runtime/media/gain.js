// How loudly a media element plays. Its gain is the product of some lines.
import { numberAttribute, timeAttribute } from "../composition/timing.js";

/** @typedef {[number, number][]} Line Times and gains, joined by straight lines. Its end values hold. */
/** @typedef {{ t: number, v: number, curve?: number, viaX?: number, viaY?: number }} Point */

/** 12 dB. */
const MAX_GAIN = 3.98;
const MAX_POINTS = 512;
/** How many straight pieces stand for a curve. */
const PIECES = 64;
const { hasPlainMedia } = window.__motionbox.setup.rules;

/** @param {number} value @param {number} low @param {number} high @returns {number} */
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {unknown} gain @returns {number} */
const clampGain = (gain) => clamp(Number(gain) || 0, 0, MAX_GAIN);

/** @param {Line} line @param {number} time @returns {number} */
export function valueAt(line, time) {
  const next = line.findIndex(([at]) => at > time);
  if (next <= 0) return line.at(next)?.[1] ?? 1;
  const [[from, a], [to, b]] = [line[next - 1], line[next]];
  return a + ((b - a) * (time - from)) / (to - from);
}

/** @param {Point} point @returns {Line} The shape of the segment after it, from (0, 0) to just before (1, 1). */
function shapeOf({ curve = 0, viaX, viaY }) {
  // The pieces are shortest at the ends, where a curve may be steepest.
  const steps = Array.from({ length: PIECES }, (_, index) => Math.sin((Math.PI * index) / PIECES / 2) ** 2);
  if (viaX === undefined || viaY === undefined)
    return curve ? steps.map((x) => [x, x ** (4 ** clamp(curve, -1, 1))]) : [[0, 0]];
  const via = [viaX, viaY].map((value) => clamp(value, 0.001, 0.999));
  const weight = Math.max(1, ...via.map((value) => Math.abs(value - 0.5) / Math.min(value, 1 - value)));
  return steps.map((u) => {
    const pull = 2 * weight * u * (1 - u);
    const [x, y] = via.map((at) => (pull * (at + (at - 0.5) / weight) + u * u) / ((1 - u) ** 2 + pull + u * u));
    return [x, y];
  });
}

/** @type {Map<string, Line>} By the attribute's text. */
const lanes = new Map();

/** @param {HTMLElement} element @returns {Line} Its volume lane, in the clip's time. */
function laneOf({ dataset: { automation = '{ "lanes": [] }' } }) {
  const known = lanes.get(automation);
  if (known) return known;
  /** @type {Point[]} Any other target has been refused. */
  const all = JSON.parse(automation).lanes[0]?.points ?? [];
  const points = [...new Map(all.map((point) => [point.t, point])).values()].sort((a, b) => a.t - b.t);
  /** @type {Line} */
  const lane = points.slice(0, MAX_POINTS).flatMap((point, index, kept) => {
    const next = kept[index + 1];
    /** @type {Line} */
    const shape = next ? shapeOf(point) : [[0, 0]];
    const { t, v } = next ?? point;
    return shape.map(([x, y]) => /** @type {Line[0]} */ ([point.t + x * (t - point.t), point.v + y * (v - point.v)]));
  });
  lanes.set(automation, lane);
  return lane;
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
  get #authored() {
    return numberAttribute(this.#element, "data-volume") ?? 1;
  }

  /** @returns {number} */
  get #volume() {
    return clampGain(hasPlainMedia ? this.#authored : this.#element.volume);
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
   * The lines of the frames that were sampled. A lane multiplies `data-volume`, and beats a script.
   * @param {{ zero: number, start: number, end: number }} span When its lane counts from, and when it is heard.
   * @returns {Line[]}
   */
  lines({ zero, start, end }, volumes = this.#volumes, mutes = this.#mutes) {
    /** @type {Line} */
    const lane = laneOf(this.#element).map(([t, v]) => [zero + t, clampGain(clampGain(this.#authored) * v)]);
    return [lane.length > 0 ? lane : volumes, mutes, this.#fades(start, end)];
  }

  /** With the element as it is now. @param {Parameters<Gain["lines"]>[0]} span @param {number} time */
  at(span, time) {
    const lines = this.lines(span, [[0, this.#volume]], [[0, Number(!this.isMuted)]]);
    return lines.reduce((gain, line) => gain * valueAt(line, time), 1);
  }
}
