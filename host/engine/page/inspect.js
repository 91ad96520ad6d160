// The text that a frame shows, and what is wrong with it.
import { layoutFindings } from "./inspect-layout.js";
import { hasNoFonts, missingGlyphs, swappedFont } from "./inspect-fonts.js";

export { notePoses } from "./inspect-motion.js";

/**
 * One element's own text.
 * @typedef {object} Words
 * @property {Element} element
 * @property {string} text
 * @property {DOMRect[]} lines
 * @property {CSSStyleDeclaration} style
 * @property {number} opacity With its ancestors'.
 */

const prelude = window.__motionbox;
/** A page of a book would otherwise take long, and say the same thing many times. */
const MAX_TEXTS = 400;

/** @param {Element | null} element @returns {number} */
export const opacityOf = (element) =>
  element ? Number(getComputedStyle(element).opacity) * opacityOf(element.parentElement) : 1;

/** @param {Element | null} element @returns {SourcePlace} Of the nearest element that is in the source. */
function placeOf(element) {
  if (!element) return { file: prelude.setup.entry, line: 1 };
  return prelude.places.get(element) ?? placeOf(element.parentElement);
}

/** @returns {Words[]} */
function visibleWords() {
  /** @type {Map<Element, Text[]>} */
  const owners = new Map();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; owners.size < MAX_TEXTS && (node = walker.nextNode());) {
    const element = node.parentElement;
    if (!(node instanceof Text) || !node.data.trim()) continue;
    if (!element?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    owners.set(element, [...(owners.get(element) ?? []), node]);
  }
  const range = document.createRange();
  return [...owners].flatMap(([element, nodes]) => {
    const boxes = nodes.flatMap((node) => (range.selectNodeContents(node), [...range.getClientRects()]));
    const lines = boxes.filter(({ width, height }) => width > 0.5 && height > 0.5);
    const text = nodes.map(({ data }) => data.trim().replace(/\s+/g, " ")).join(" ");
    return lines.length > 0 || hasNoFonts
      ? [{ element, text, lines, style: getComputedStyle(element), opacity: opacityOf(element) }]
      : [];
  });
}

/** @param {string} text @returns {string} */
export const quote = (text) => JSON.stringify([...text].length > 40 ? `${[...text].slice(0, 40).join("")}…` : text);

/**
 * The host asks the browser which font it drew for each of `swaps`, and measures the contrast in each of `boxes`.
 * @param {boolean} withLayout
 */
export function inspect(withLayout) {
  const all = visibleWords();
  /** @type {PageFinding[]} */
  const findings = [];
  const swaps = [];
  const swapped = (window.__motionboxSwapped = /** @type {Element[]} */ ([]));
  for (const words of all) {
    const [missing, family] = [missingGlyphs(words), swappedFont(words)];
    const place = placeOf(words.element);
    if (missing)
      findings.push({ ...place, code: "missing-glyph", message: `no font has ${missing} in ${quote(words.text)}` });
    if (!family) continue;
    swaps.push({ ...place, family });
    swapped.push(words.element);
  }
  const layout = withLayout ? layoutFindings(all) : { findings: [], boxes: [] };
  findings.push(...layout.findings.map(({ element, ...finding }) => ({ ...placeOf(element), ...finding })));
  return { findings, swaps, boxes: layout.boxes.map(({ element, ...box }) => ({ ...placeOf(element), ...box })) };
}
