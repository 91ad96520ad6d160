// A clip whose speed follows a lane. The file's time is the area under it.
import { lanesOf, placed, valueAt } from "./lanes.js";

/** @typedef {import("./lanes.js").Line} Line */

/** @type {WeakMap<Line, number[]>} The area up to each point, from the first. */
const areas = new WeakMap();

/** @param {Line} line @returns {number[]} */
function areasOf(line) {
  let total = 0;
  /** @param {Line[0]} point @param {number} at */
  const add = ([time, rate], at) => (total += at && ((time - line[at - 1][0]) * (rate + line[at - 1][1])) / 2);
  return areas.get(line) ?? /** @type {number[]} */ (areas.set(line, line.map(add)).get(line));
}

/** @param {Line} line @param {number} time @returns {number} */
function areaTo(line, time) {
  const last = Math.max(
    0,
    line.findLastIndex(([at]) => at <= time),
  );
  const [from, rate] = line[last];
  return areasOf(line)[last] + ((time - from) * (rate + valueAt(line, time))) / 2;
}

/** @param {Line} line @param {number} area @returns {number} The time at which it is reached. */
function timeOf(line, area) {
  const last = areasOf(line).findLastIndex((reached) => reached <= area);
  const [[from, rate], next] = [line[Math.max(0, last)], last < 0 ? undefined : line[last + 1]];
  const [left, slope] = [area - areasOf(line)[Math.max(0, last)], next ? (next[1] - rate) / (next[0] - from) : 0];
  return left === Infinity ? left : from + (2 * left) / (rate + Math.sqrt(rate ** 2 + 2 * slope * left));
}

/** @param {HTMLElement} element @param {number} zero When its lanes' time is 0. @returns {Ramp | undefined} */
export function rampOf(element, zero) {
  const line = lanesOf(element).get("rate");
  return (
    line && {
      between: (from, to) => areaTo(line, to - zero) - areaTo(line, from - zero),
      after: (from, played) => zero + timeOf(line, areaTo(line, from - zero) + played),
      line: () => placed(line, zero),
    }
  );
}
