// The formulas of colour grading as docs/effects.md gives them, for one colour at a time.

const clamp = (value) => Math.min(1, Math.max(0, value));
export const ss = (from, to, x, t = clamp((x - from) / (to - from))) => t * t * (3 - 2 * t);
const luma = ([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b;
const plus = (c, other) => c.map((value, at) => value + (other[at] ?? other));
const about = (c, centre, by) => c.map((value) => centre + (value - centre) * by);
export const mix = (from, to, share) => from.map((value, at) => value + (to[at] - value) * share);

export function toHsv(c) {
  const [top, range] = [Math.max(...c), Math.max(...c) - Math.min(...c)];
  const at = c.indexOf(top);
  return [
    range && (360 + 120 * at + (60 * (c[(at + 1) % 3] - c[(at + 2) % 3])) / range) % 360,
    top && range / top,
    top,
  ];
}
export const toRgb = ([h, s, v]) =>
  [5, 3, 1].map((n) => (n + h / 60 + 6) % 6).map((k) => v - v * s * clamp(Math.min(k, 4 - k)));

export function adjusted(c, settings) {
  const { exposure = 0, contrast = 0, highlights = 0, shadows = 0, whites = 0, blacks = 0 } = settings;
  const { temperature = 0, tint = 0, vibrance = 0, saturation = 0 } = settings;
  c = c.map((value) => value * 2 ** exposure);
  c = plus(c, 0.35 * (shadows * (1 - ss(0, 0.65, luma(c))) + highlights * ss(0.35, 1, luma(c))));
  c = c.map((value) => (value - 0.18 * blacks) / (1 - 0.18 * whites - 0.18 * blacks));
  c = plus(c, [0.08 * temperature + 0.04 * tint, -0.08 * tint, -0.08 * temperature + 0.04 * tint]);
  c = about(c, 0.5, 1 + contrast);
  const skin = ss(0.02, 0.18, c[0] - c[1]) * ss(0, 0.16, c[1] - c[2]) * ss(0.18, 0.82, luma(c));
  c = about(c, luma(c), 1 + vibrance * (1 - 0.72 * (Math.max(...c) - Math.min(...c))) * (1 - 0.45 * skin));
  return about(c, luma(c), 1 + saturation).map(clamp);
}

export function wheeled(c, { shadows, midtones, highlights }) {
  const [low, high] = [1 - ss(0, 0.6, luma(c)), ss(0.4, 1, luma(c))];
  const pushes = [shadows, midtones, highlights].map(({ hue, amount, level }, at) => {
    const pure = plus(toRgb([hue, 1, 1]), -luma(toRgb([hue, 1, 1])));
    const longest = Math.max(...pure.map(Math.abs));
    return pure.map((value) => [low, 1 - low - high, high][at] * ((0.18 * amount * value) / longest + 0.25 * level));
  });
  return pushes.reduce(plus, c).map(clamp);
}

/** With another hue and saturation, and its own luma. */
export function rehued(c, degrees, saturation, lift) {
  const [h, s, v] = toHsv(c);
  const turned = toRgb([h + degrees, clamp(s * (1 + saturation)), v]);
  return plus(turned, luma(c) - luma(turned) + lift).map(clamp);
}

/** A `.cube` of the function. */
export function cube(side, change, head = "") {
  const at = (index) => [0, 1, 2].map((axis) => (Math.floor(index / side ** axis) % side) / (side - 1));
  const rows = Array.from({ length: side ** 3 }, (_, index) => change(at(index)).join(" "));
  return `TITLE "A table"\n${head}LUT_3D_SIZE ${side}\n${rows.join("\n")}\n`;
}
