// The text of one frame, and where its ink is.
import { FRAME, around, heightOf, shared, widthOf, within } from "./boxes.js";
import { Part, alphaOf } from "./parts.js";

/** @typedef {import("./boxes.js").Box} Box */

/**
 * One element's own text.
 * @typedef {object} Words
 * @property {Part} part
 * @property {string} text
 * @property {Passage} passage
 * @property {number} size The font's, as drawn.
 * @property {number} lineCount
 * @property {Box[]} ink Of each line, or of pieces of a tilted one.
 * @property {Box} box Around the ink.
 * @property {Box[]} seen What the frame and the clips leave of the ink.
 * @property {boolean} isAskew Whether the boxes hold much more than the ink.
 * @property {string} fill A computed colour, or a paint server.
 * @property {number} strength How opaque it is drawn.
 */

/**
 * The text of one block, whose words or letters may be elements of their own.
 * @typedef {{ part: Part, pieces: Words[] }} Passage
 */

/** A page of a book or a cloud of particles would otherwise take long. */
const [MAX_TEXTS, MAX_ELEMENTS, MAX_METRICS] = [400, 3000, 5000];
const MAX_TILT = Math.PI / 6;
const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
/** On such a machine text takes no room, and not even empty boxes are drawn. */
export const hasNoFonts = context.measureText("m").width === 0;
const range = document.createRange();
/** @type {Map<string, { height: number, above: number, below: number }>} */
const metrics = new Map();
document.fonts.addEventListener("loadingdone", () => metrics.clear());

/** A line's height in ems, and the shares of it without ink. @param {CSSStyleDeclaration} style @param {string} text */
function metricsOf(style, text) {
  const font = `${style.fontStyle.split(" ")[0]} ${style.fontWeight} 100px ${style.fontFamily}`;
  const drawn = style.textTransform === "uppercase" ? text.toUpperCase() : text;
  let known = metrics.get(font + drawn);
  if (known) return known;
  context.font = font;
  const found = context.measureText(drawn);
  const whole = found.fontBoundingBoxAscent + found.fontBoundingBoxDescent || 100;
  const above = (found.fontBoundingBoxAscent - found.actualBoundingBoxAscent) / whole;
  const below = (found.fontBoundingBoxDescent - found.actualBoundingBoxDescent) / whole;
  known = { height: whole / 100, above, below };
  if (metrics.size > MAX_METRICS) metrics.clear();
  metrics.set(font + drawn, known);
  return known;
}

/** @param {Box} box That around a line. @param {number} angle @returns {[number, number]} The line's own sides. */
function untilted(box, angle) {
  const [cos, sin, width, height] = [Math.cos(angle), Math.abs(Math.sin(angle)), widthOf(box), heightOf(box)];
  return [(width * cos - height * sin) / Math.cos(2 * angle), (height * cos - width * sin) / Math.cos(2 * angle)];
}

/** @param {Part} part @param {Text[]} nodes @param {Passage} passage @returns {Words | undefined} */
function wordsOf(part, nodes, passage) {
  const { style, element } = part;
  const boxes = nodes.flatMap((node) => {
    range.setStart(node, node.data.search(/\S/));
    range.setEnd(node, node.data.trimEnd().length);
    return [...range.getClientRects()];
  });
  const lines = boxes.filter(({ width, height }) => width > 0.5 && height > 0.5);
  if (lines.length === 0 && !hasNoFonts) return undefined;
  const text = nodes.map(({ data }) => data.trim().replace(/\s+/g, " ")).join(" ");
  const isAskew =
    part.isWarped ||
    Math.abs(part.angle) > MAX_TILT ||
    style.writingMode !== "horizontal-tb" ||
    element.matches("textPath");
  const angle = isAskew ? 0 : part.angle;
  const { height, above, below } = isAskew ? { height: 1, above: 0, below: 0 } : metricsOf(style, text);
  const fontSize = Number.parseFloat(style.fontSize);
  const size = isAskew || !lines[0] ? fontSize : Math.max(1, untilted(lines[0], angle)[1] / height);
  const spacing = (Math.max(0, Number.parseFloat(style.letterSpacing) || 0) * size) / fontSize;
  const ink = lines.flatMap((line) => {
    const [length, tall] = untilted(line, angle);
    const [run, rise] = [length * Math.cos(angle) - spacing, length * Math.sin(angle)];
    const left = (line.left + line.right - run - spacing) / 2;
    const count = Math.min(12, Math.max(1, Math.ceil(Math.abs(rise) / (size / 4))));
    return Array.from({ length: count }, (_, index) => {
      const top = (line.top + line.bottom - tall) / 2 + rise * ((index + 0.5) / count - 0.5);
      const [from, to] = [left + (run * index) / count, left + (run * (index + 1)) / count];
      return { left: from, top: top + above * tall, right: to, bottom: top + (1 - below) * tall };
    });
  });
  const fill = element instanceof SVGElement ? style.fill : style.webkitTextFillColor;
  // Letters with no fill of their own show a background or an outline.
  const strength = part.opacity * (alphaOf(fill) || 1) * (element instanceof SVGElement ? +style.fillOpacity : 1);
  const [box, seen] = [around(ink.length > 0 ? ink : [FRAME]), within(ink, shared(part.opening, FRAME))];
  const isNewLine = (/** @type {DOMRect} */ line, /** @type {number} */ at) =>
    at === 0 || line.top > lines[at - 1].top + line.height / 5;
  const lineCount = lines.filter(isNewLine).length;
  return { part, text, passage, size, lineCount, ink, box, seen, isAskew, fill, strength };
}

export class Survey {
  /** @type {Map<Element, Part>} */
  #parts = new Map();
  /** @type {Map<Part, Passage>} */
  #passages = new Map();
  /** @type {Element[]} Those outside hidden clips. */
  elements = [];
  /** @type {Words[]} */
  texts = [];

  constructor() {
    this.#visit(document.body);
  }

  /** @param {Element} element @returns {Part} */
  part(element) {
    let part = this.#parts.get(element);
    if (!part) {
      part = new Part(element, element.parentElement ? this.part(element.parentElement) : undefined);
      this.#parts.set(element, part);
    }
    return part;
  }

  /** @param {Element} element */
  #visit(element) {
    if (element.hasAttribute("data-motionbox-off")) return;
    if (this.elements.length < MAX_ELEMENTS) this.elements.push(element);
    if (element instanceof HTMLCanvasElement) return;
    const nodes = [];
    for (let node = element.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === node.TEXT_NODE && node.nodeValue?.trim()) nodes.push(/** @type {Text} */ (node));
    }
    if (nodes.length > 0 && this.texts.length < MAX_TEXTS && isShown(element)) this.#add(this.part(element), nodes);
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) this.#visit(child);
  }

  /** @param {Part} part @param {Text[]} nodes */
  #add(part, nodes) {
    const block = part.lineage.find(({ display }) => !/^(inline|contents|ruby)/.test(display)) ?? part;
    const passage = this.#passages.get(block) ?? { part: block, pieces: [] };
    const words = wordsOf(part, nodes, passage);
    if (!words) return;
    this.#passages.set(block, passage);
    passage.pieces.push(words);
    this.texts.push(words);
  }
}

/** @param {Element} element */
export const isShown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

/** @param {string} text @returns {string} */
export const quote = (text) => JSON.stringify([...text].length > 40 ? `${[...text].slice(0, 40).join("")}…` : text);

/** @param {Words} words @returns {string} Its passage, in quotes. */
export function quoteOf({ passage: { part, pieces }, text }) {
  const whole = part.element instanceof HTMLElement ? part.element.innerText : part.element.textContent;
  return quote(pieces.length > 1 && whole ? whole.trim().replace(/\s+/g, " ") : text);
}

/** @param {Element | null} element @returns {SourcePlace} Of the nearest element that is in the source. */
export function placeOf(element) {
  const { places, setup } = window.__motionbox;
  const place = element ? (places.get(element) ?? placeOf(element.parentElement)) : { file: setup.entry, line: 1 };
  return { file: place.file, line: place.line };
}

/** @param {Words} words @param {string} what @returns {boolean} */
export const allows = ({ part }, what) => part.element.closest(`[data-layout-allow-${what}]`) !== null;
