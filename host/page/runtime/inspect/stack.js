// What is painted under and over each text of a frame, and so which texts are there to be read.
import { READING_SPEED, SHORT_SIDE, around, centre, isLayer, meet, shared, totalArea, within } from "./boxes.js";
import { alphaOf, levelsOf } from "./parts.js";
import { isShown } from "./survey.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./parts.js").Part} Part */
/** @typedef {import("./survey.js").Words} Words */

/**
 * A text that is meant to be read, though it may be out of sight.
 * @typedef {object} Reading
 * @property {Words} words
 * @property {Part[]} above
 * @property {boolean} isSwept Whether a wipe may be passing, over it or under it.
 * @property {boolean} isOnPicture
 * @property {number[]} [behind] The flat colour behind it, if there is one.
 * @property {number[][]} [bounds] On a sheer box of one colour, the darkest and the lightest that can be behind it.
 */

/** Fainter text is a watermark or an echo, or is fading. */
const LEAST_STRENGTH = 0.45;
const everythingHit = new CSSStyleSheet();
everythingHit.replaceSync("* { pointer-events: auto !important }");

/**
 * @type {WeakMap<Element, Set<Element>>} What lies under each text. Hit tests are slow, and stacking seldom changes.
 */
let beneath = new WeakMap();

/** The painters of the survey before. */
let past = { time: 0, boxes: /** @type {Map<Element, Box>} */ (new Map()) };

export function forgetStacking() {
  beneath = new WeakMap();
}

/**
 * @param {Box} box
 * @param {Part[]} parts
 * @returns {number[]} How deep each lies at its centre; -1 if it is not there.
 */
export function depthsAt(box, parts) {
  const sheets = document.adoptedStyleSheets;
  if (!sheets.includes(everythingHit) && parts.some(({ style }) => style.pointerEvents === "none"))
    sheets.push(everythingHit);
  const stack = document.elementsFromPoint(...centre(box));
  return parts.map(({ element }) => stack.indexOf(element));
}

/** Leaves the page as it was before `depthsAt`. */
export function endHitTests() {
  if (document.adoptedStyleSheets.at(-1) === everythingHit) document.adoptedStyleSheets.pop();
}

/**
 * @param {import("./survey.js").Survey} survey
 * @param {Words[]} texts
 * @returns {Part[]} Those that touch one.
 */
function paintersOf(survey, texts) {
  const boxes = [...new Set(texts.map(({ passage }) => passage))].map(({ pieces }) =>
    around(pieces.map(({ box }) => box)),
  );
  return survey.elements.flatMap((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (!boxes.some((one) => meet(one, { left, top, right, bottom })) || !isShown(element)) return [];
    const part = survey.part(element);
    return part.paint.isPainted ? [part] : [];
  });
}

/** @param {Words} words @param {Part} painter */
function liesAbove({ part, seen }, painter) {
  const known = beneath.get(part.element) ?? new Set();
  if (known.has(painter.element)) return false;
  const touched = within(seen, shared(painter.box, painter.opening));
  const [own, other] = touched.length > 0 ? depthsAt(touched[touched.length >> 1], [part, painter]) : [-1, -1];
  if (own >= 0 && other > own) beneath.set(part.element, known.add(painter.element));
  return other >= 0 && other < own;
}

/** @param {Words} words @param {Part} painter @param {number} time */
function sweeps({ part }, { element, box, paint, isShaped }, time) {
  if (paint.density < 0.35) return false;
  const before = past.boxes.get(element);
  if (!beneath.get(part.element)?.has(element) && (isShaped || (!before && past.boxes.size > 0))) return true;
  const moved = Object.values(box).map((side, at) => Math.abs(side - Object.values(before ?? box)[at]));
  return Math.max(...moved) > READING_SPEED * (time - past.time);
}

/** @param {Words} words @param {Part[]} near @returns {Pick<Reading, "behind" | "bounds">} */
function groundOf({ part, seen }, near) {
  const ground = part.lineage.find(({ paint }) => paint.isPainted);
  if (near.some(({ lineage }) => !ground || ground.isPage || lineage.includes(ground))) return {};
  if (!ground) return { behind: [255, 255, 255] };
  const { paint, style, element } = ground;
  if (totalArea(within(seen, ground.box)) <= 0.99 * totalArea(seen)) return {};
  if (paint.colour) return { behind: levelsOf(paint.colour) };
  if (style.backgroundImage !== "none" || !(element instanceof HTMLElement)) return {};
  const [levels, alpha] = [levelsOf(style.backgroundColor), alphaOf(style.backgroundColor)];
  return { bounds: [0, 255].map((under) => levels.map((level) => Math.round(alpha * level + (1 - alpha) * under))) };
}

/** @param {Reading} reading @returns {boolean} Whether it is a huge figure behind a scene, hollow or tone on tone. */
function isOrnament({ words: { size, fill, part }, behind }) {
  if (size < SHORT_SIDE / 4) return false;
  if (fill.endsWith(", 0)")) return part.style.webkitTextStrokeWidth !== "0px";
  return Boolean(behind && levelsOf(fill).every((level, at) => Math.abs(level - behind[at]) < 56));
}

/** @param {import("./survey.js").Survey} survey @param {number} time @returns {Reading[]} */
export function readingsOf(survey, time) {
  const texts = survey.texts.filter(
    ({ part, text, ink, size, strength }) =>
      ink.length > 0 && strength >= LEAST_STRENGTH && part.blur < size / 10 && /[\p{L}\p{N}]/u.test(text),
  );
  const painters = texts.length > 0 ? paintersOf(survey, texts) : [];
  const readings = texts.flatMap((words) => {
    const { part, box, seen } = words;
    if (part.isShaped && seen.length > 0 && depthsAt(seen[seen.length >> 1], [part])[0] < 0) return [];
    const isKin = (/** @type {Part} */ one) => part.lineage.includes(one) || one.lineage.includes(part);
    const near = painters.filter((one) => meet(one.box, box) && !isKin(one));
    const above = near.filter((one) => liesAbove(words, one));
    const isSwept = near.some((one) => sweeps(words, one, time));
    const { behind, bounds } = groundOf(words, near);
    const isOnPicture =
      !behind && [...near, ...part.lineage].some(({ paint }) => paint.isPicture && paint.density > 0.5);
    const reading = { words, above, isSwept, isOnPicture, behind, bounds };
    // It is under the next scene, or a dimmer.
    const isPast = above.some((one) => isLayer(one.box) && one.paint.density > 0.35);
    return isPast || isOrnament(reading) ? [] : [reading];
  });
  past = { time, boxes: new Map(painters.map(({ element, box }) => [element, box])) };
  return readings;
}
