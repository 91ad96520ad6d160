// The lanes of `data-automation`, as straight lines.

/** @typedef {[number, number][]} Line Times and values, joined by straight lines. Its end values hold. */
/** @typedef {{ t: number, v: number, curve?: number, viaX?: number, viaY?: number }} Point */

const MAX_POINTS = 512;
/** How many straight pieces stand for a curve. */
const PIECES = 64;
/** The targets that move by equal ratios, and not by equal steps. */
const LOGARITHMIC = /^rate$|^fx\.(?!preset\.).*\.(frequency|q|time)$/;

/** @param {number} value @param {number} low @param {number} high @returns {number} */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {Line} line @param {number} time @returns {number} */
export function valueAt(line, time) {
  const next = line.findIndex(([at]) => at > time);
  if (next <= 0) return line.at(next)?.[1] ?? 1;
  const [[from, a], [to, b]] = [line[next - 1], line[next]];
  return a + ((b - a) * (time - from)) / (to - from);
}

/** @param {Point} point @param {boolean} isBent @returns {Line} The segment after it, from (0, 0) to just before (1, 1). */
function shapeOf({ curve = 0, viaX, viaY }, isBent) {
  // The pieces are shortest at the ends, where a curve may be steepest.
  const steps = Array.from({ length: PIECES }, (_, index) => Math.sin((Math.PI * index) / PIECES / 2) ** 2);
  if (viaX === undefined || viaY === undefined)
    return curve || isBent ? steps.map((x) => [x, x ** (4 ** clamp(curve, -1, 1))]) : [[0, 0]];
  const via = [viaX, viaY].map((value) => clamp(value, 0.001, 0.999));
  const weight = Math.max(1, ...via.map((value) => Math.abs(value - 0.5) / Math.min(value, 1 - value)));
  return steps.map((u) => {
    const pull = 2 * weight * u * (1 - u);
    const [x, y] = via.map((at) => (pull * (at + (at - 0.5) / weight) + u * u) / ((1 - u) ** 2 + pull + u * u));
    return [x, y];
  });
}

/** @param {{ target: string, points?: Point[] }} lane @returns {Line} */
function lineOf({ target, points: all = [] }) {
  const within = all.map((point) => (target === "rate" ? { ...point, v: clamp(point.v, 0.1, 10) } : point));
  const points = [...new Map(within.map((point) => [point.t, point])).values()].sort((a, b) => a.t - b.t);
  return points.slice(0, MAX_POINTS).flatMap((point, index, kept) => {
    const { t, v } = kept[index + 1] ?? point;
    const isRatio = LOGARITHMIC.test(target) && point.v > 0 && v > 0;
    /** @type {Line} */
    const shape = v === point.v ? [[0, 0]] : shapeOf(point, isRatio);
    const value = (/** @type {number} */ y) => (isRatio ? point.v * (v / point.v) ** y : point.v + y * (v - point.v));
    return shape.map(([x, y]) => /** @type {Line[0]} */ ([point.t + x * (t - point.t), value(y)]));
  });
}

/** @type {Map<string, Map<string, Line>>} By the attribute's text. */
const known = new Map();

/** @param {HTMLElement} element @returns {Map<string, Line>} Those that have points, by target, in the clip's time. */
export function lanesOf({ dataset: { automation = '{ "lanes": [] }' } }) {
  let lanes = known.get(automation);
  if (lanes) return lanes;
  known.set(automation, (lanes = new Map()));
  // Lint has read the source's. This is for what scripts set.
  try {
    for (const lane of JSON.parse(automation).lanes) {
      if (!/^(volume$|rate$|fx\.)/.test(lane.target))
        throw new Error(`it has a lane for ${JSON.stringify(lane.target)}`);
      const line = lineOf(lane);
      if (!line.flat().every(Number.isFinite)) throw new Error("each point needs the numbers t and v");
      if (line.length > 0 && !lanes.has(lane.target)) lanes.set(lane.target, line);
    }
  } catch (error) {
    window.__motionbox.problems.push(`data-automation cannot be read: ${/** @type {Error} */ (error).message}`);
  }
  return lanes;
}

/** @param {Line} line @param {number} zero When its time is 0. @returns {Line} In film time. */
export const placed = (line, zero) => line.map(([time, value]) => [zero + time, value]);
