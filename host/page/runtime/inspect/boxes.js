// Boxes in the frame's pixels.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const { width, height } = window.__motionbox.setup;
export const FRAME = { left: 0, top: 0, right: width, bottom: height };
export const EVERYTHING = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
export const SHORT_SIDE = Math.min(width, height);
export const LONG_SIDE = Math.max(width, height);
/** In pixels a second. Text that is any faster is not being read. */
export const READING_SPEED = LONG_SIDE / 4;

/** @param {Box} box */
export const widthOf = ({ left, right }) => Math.max(0, right - left);
/** @param {Box} box */
export const heightOf = ({ top, bottom }) => Math.max(0, bottom - top);
/** @param {Box} box */
export const area = (box) => widthOf(box) * heightOf(box);
/** @param {Box[]} boxes */
export const totalArea = (boxes) => boxes.reduce((sum, box) => sum + area(box), 0);
/** @param {Box} box @returns {[number, number]} */
export const centre = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];
/** @param {Box} a @param {Box} b */
export const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {Box} a @param {Box} b @returns {Box} */
export const shared = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @param {Box[]} boxes @param {Box} bounds @returns {Box[]} What lies inside. */
export const within = (boxes, bounds) => boxes.map((box) => shared(box, bounds)).filter((box) => area(box) > 0);

/** @param {Box[]} boxes At least one. @returns {Box} */
export const around = (boxes) =>
  boxes.reduce((a, b) => ({
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  }));

/** @param {Box} box @returns {boolean} Whether it spans the frame, as a scene, a tint or a grain does. */
export function isLayer(box) {
  const seen = shared(box, FRAME);
  return widthOf(seen) >= 0.9 * width && heightOf(seen) >= 0.9 * height;
}
