// What the host needs to measure a text's contrast in a picture.
import { SHORT_SIDE } from "./boxes.js";
import { alphaOf, levelsOf } from "./parts.js";
import { allows, placeOf, quoteOf } from "./survey.js";
import { hasLook } from "./tracks.js";

/** @typedef {import("./parts.js").Part} Part */
/** @typedef {import("./stack.js").Reading} Reading */

/** Under this contrast nothing can be seen, so text that something may hide is taken to be hidden. */
const UNSEEN = 1.15;

/** @param {Part} part @returns {boolean} */
const hasPseudo = ({ element }) =>
  ["::before", "::after"].some((one) => getComputedStyle(element, one).content !== "none");

/** @param {Reading} reading @param {boolean} isPictured */
function letteringOf({ words, above, behind, bounds, isOnPicture }, isPictured) {
  const { part, size, fill, strength, isAskew, passage } = words;
  const { style, element, lineage } = part;
  const isDrawing = element instanceof SVGElement;
  const stroke = isDrawing
    ? style.stroke
    : style.webkitTextStrokeWidth === "0px"
      ? "none"
      : style.webkitTextStrokeColor;
  const hasHalo =
    stroke !== "none" || style.textShadow !== "none" || lineage.some(({ filter }) => filter.includes("drop-shadow"));
  const isKnown = !/^(none|url)/.test(fill) && alphaOf(fill) > 0 && !part.isRecoloured;
  const isLarge = size >= SHORT_SIDE / (Number(style.fontWeight) >= 600 ? 40 : 28);
  const mayBeHidden = () =>
    above.length > 0 || part.isShaped || part.isMasked || !isKnown || isAskew || lineage.some(hasPseudo);
  const flat = stroke.startsWith("rgb(") ? levelsOf(stroke) : behind;
  return {
    ...placeOf(passage.part.element),
    quote: isPictured ? quoteOf(words) : "",
    // A picture's own detail hides bare letters.
    least: !isLarge ? 3 : isOnPicture && !hasHalo ? 2.5 : 2,
    floor: isPictured && mayBeHidden() ? UNSEEN : 0,
    lines: /** @type {number[][]} */ ([]),
    size,
    fill: isKnown ? levelsOf(fill) : null,
    // What it is written on fades with it.
    alpha: strength / (lineage.find(({ paint }) => paint.isPainted)?.opacity ?? 1),
    ground: stroke !== "none" ? 0.03 : hasHalo ? 0.08 : 0.3,
    behind: flat ? [flat, flat] : (bounds ?? null),
  };
}

/**
 * One for the pieces of a passage that are painted alike.
 * @param {import("./layout.js").Judged[]} judged
 * @param {import("./tracks.js").Tracks} tracks
 * @param {boolean} isPictured If not, only texts that have settled are given, and without what a finding needs.
 */
export function letterings(judged, tracks, isPictured) {
  /** @type {Map<unknown, Map<string, ReturnType<typeof letteringOf> & { look: number }>>} */
  const passages = new Map();
  for (const { reading, isCovered } of judged) {
    const { words } = reading;
    const look = tracks.lookOf(words.part.element);
    if (!look || !hasLook(words, look) || isCovered || reading.isSwept || allows(words, "contrast")) continue;
    if (!isPictured && look.to === look.from) continue;
    const alike = passages.get(words.passage) ?? new Map();
    const key = `${look.fill} ${look.strength.toFixed(1)}`;
    const lettering = alike.get(key) ?? { look: look.id, ...letteringOf(reading, isPictured) };
    passages.set(words.passage, alike.set(key, lettering));
    if (isPictured)
      lettering.lines.push(...words.seen.map(({ left, top, right, bottom }) => [left, top, right, bottom]));
  }
  return [...passages.values()].flatMap((alike) => [...alike.values()]);
}
