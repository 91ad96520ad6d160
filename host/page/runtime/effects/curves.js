// A grade's curves, as tables for a shader.

/** @typedef {number[][]} Points Pairs, in order of their first number. */

export const TABLE_SIZE = 1024;

/**
 * The piecewise cubic through the points that never overshoots them (PCHIP).
 * @param {Points} points
 * @returns {(x: number) => number}
 */
function through(points) {
  const widths = points.slice(1).map(([x], at) => x - points[at][0]);
  const slopes = widths.map((width, at) => (points[at + 1][1] - points[at][1]) / width);
  /** @param {number} near @param {number} far The two pieces next to an end. */
  const atEnd = (near, far) => {
    if (slopes.length === 1) return slopes[0];
    const slope =
      ((2 * widths[near] + widths[far]) * slopes[near] - widths[near] * slopes[far]) / (widths[near] + widths[far]);
    if (slope * slopes[near] <= 0) return 0;
    return slopes[near] * slopes[far] < 0 && Math.abs(slope) > 3 * Math.abs(slopes[near]) ? 3 * slopes[near] : slope;
  };
  const tangents = points.map((_, at) => {
    if (at === 0) return atEnd(0, 1);
    if (at === slopes.length) return atEnd(at - 1, at - 2);
    if (slopes[at - 1] * slopes[at] <= 0) return 0;
    const [before, after] = [2 * widths[at] + widths[at - 1], widths[at] + 2 * widths[at - 1]];
    return (before + after) / (before / slopes[at - 1] + after / slopes[at]);
  });
  return (x) => {
    const at = Math.max(
      0,
      widths.findLastIndex((_, index) => points[index][0] <= x),
    );
    const t = (x - points[at][0]) / widths[at];
    const bend = widths[at] * t * (1 - t) * ((1 - t) * tangents[at] - t * tangents[at + 1]);
    return points[at][1] + (points[at + 1][1] - points[at][1]) * t * t * (3 - 2 * t) + bend;
  };
}

/** @param {((x: number) => number)[]} columns Over 0 to 1. @returns {Float32Array} */
const tableOf = (columns) =>
  Float32Array.from({ length: 4 * TABLE_SIZE }, (_, at) => columns[at % 4]?.((at >> 2) / (TABLE_SIZE - 1)) ?? 0);

/** @param {Points[]} curves Up to four, from level to level. @returns {Float32Array} */
export function levelTable(curves) {
  const whole = (/** @type {Points} */ points) => [
    ...(points[0]?.[0] === 0 ? [] : [[0, 0]]),
    ...points,
    ...(points.at(-1)?.[0] === 1 ? [] : [[1, 1]]),
  ];
  return tableOf(curves.map((points) => through(whole(points))));
}

/** @param {Points[]} curves Up to four, from degrees to a change. @returns {Float32Array} */
export function hueTable(curves) {
  const around = (/** @type {Points} */ points) =>
    [-1, 0, 1].flatMap((turn) => points.map(([degrees, change]) => [turn + degrees / 360, change]));
  return tableOf(curves.map((points) => (points.length > 0 ? through(around(points)) : () => 0)));
}
