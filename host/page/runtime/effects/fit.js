// Where a picture lies in its element's box.

/**
 * In CSS pixels.
 * @typedef {object} Fit
 * @property {number[]} box The content box's width and height.
 * @property {number[]} picture The whole picture's left, top, width and height in that.
 */

/** @param {string} offset A computed one. @param {number} room @returns {number} In pixels, or NaN. */
export function resolveOffset(offset, room) {
  const [found, percent, sign, pixels] = /^calc\((\S+)% ([+-]) (\S+)px\)$/.exec(offset) ?? [];
  if (found) return (room * Number(percent)) / 100 + Number(sign + pixels);
  return Number.parseFloat(offset) * (offset.endsWith("%") ? room / 100 : 1);
}

/** @param {Element} element @param {number[]} natural Its picture's size. @returns {Fit} */
export function fitOf(element, natural) {
  const style = getComputedStyle(element);
  const pixels = (/** @type {string} */ name) => Number.parseFloat(style.getPropertyValue(name));
  const edge = (/** @type {string} */ side) => pixels(`padding-${side}`) + pixels(`border-${side}-width`);
  const edges = [edge("left") + edge("right"), edge("top") + edge("bottom")];
  const box = ["width", "height"].map(
    (side, axis) => pixels(side) - (style.boxSizing === "border-box" ? edges[axis] : 0) || natural[axis],
  );
  const ratios = box.map((side, axis) => side / natural[axis]);
  const [least, most] = [Math.min(...ratios), Math.max(...ratios)];
  const scale = { contain: least, cover: most, none: 1, "scale-down": Math.min(1, least) }[style.objectFit];
  const size = natural.map((side, axis) => side * (scale ?? ratios[axis]));
  const offsets = style.objectPosition.match(/\w+\(.*?\)|\S+/g) ?? [];
  return { box, picture: [...size.map((side, axis) => resolveOffset(offsets[axis], box[axis] - side) || 0), ...size] };
}
