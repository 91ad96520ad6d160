// Whether text that stands still is cut off, covered or written over other text.
import { movingNow } from "./inspect-motion.js";
import { opacityOf, quote } from "./inspect.js";

/** @typedef {import("./inspect.js").Words} Words */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const { width, height } = window.__motionbox.setup;
const FRAME = { left: 0, top: 0, right: width, bottom: height };
const EVERYTHING = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** In pixels. */
const SLACK = 2;
/** Under this contrast nothing can be seen, so text that something may hide is taken to be hidden. */
const UNSEEN = 1.15;
/** In pixels. WCAG has no class for headlines this large, which are read with ease at less than its ratios. */
const DISPLAY_SIZE = 72;
const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));

/** @param {Box} box @returns {number} */
const area = ({ left, top, right, bottom }) => Math.max(0, right - left) * Math.max(0, bottom - top);

/** @param {Box} a @param {Box} b @returns {Box} */
const shared = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @param {Box} box @param {Box} bounds @returns {number} How far it reaches outside. */
const excess = (box, bounds) =>
  Math.max(bounds.left - box.left, bounds.top - box.top, box.right - bounds.right, box.bottom - bounds.bottom);

/** @param {Element | null} element @returns {Element[]} It and its ancestors. */
const lineage = (element) => (element ? [element, ...lineage(element.parentElement)] : []);

/** @param {string} colour A computed one. @returns {number} */
const alphaOf = (colour) => Number(/(?:,.*,.*,|\/) *([\d.]+)\)$/.exec(colour)?.[1] ?? 1);

/** @param {Element} element @returns {boolean} Whether it is drawn at an angle, so that its box is more than its ink. */
function isTurned(element) {
  const { transform, rotate, writingMode } = getComputedStyle(element);
  const { b, c, m11, m22, m13, m23 } = new DOMMatrix(transform);
  const isSkewed = [b, c, m13, m23].some((part) => Math.abs(part) > 0.01) || m11 < 0 || m22 < 0;
  return isSkewed || !/^(none|0deg)$/.test(rotate) || writingMode !== "horizontal-tb";
}

/** @param {Words} words @returns {Box[]} Each line's ink. A line's own box is as tall as the font, whatever it says. */
function inkOf({ lines, style, text }) {
  context.font = `${style.fontStyle.split(" ")[0]} ${style.fontWeight} 100px ${style.fontFamily}`;
  const metrics = context.measureText(style.textTransform === "uppercase" ? text.toUpperCase() : text);
  const whole = metrics.fontBoundingBoxAscent + metrics.fontBoundingBoxDescent;
  const above = (metrics.fontBoundingBoxAscent - metrics.actualBoundingBoxAscent) / whole || 0;
  const below = (metrics.fontBoundingBoxDescent - metrics.actualBoundingBoxDescent) / whole || 0;
  const spacing = Math.max(0, Number.parseFloat(style.letterSpacing) || 0);
  return lines.map(({ left, top, right, bottom, height }) => ({
    left,
    top: top + above * height,
    right: right - spacing,
    bottom: bottom - below * height,
  }));
}

/** @param {Element} element @returns {Box} What its clipping ancestors leave of the frame's plane. */
function clipOf(element) {
  let [clip, escapes] = [EVERYTHING, false];
  for (const one of lineage(element).filter((one) => !one.matches("html, body"))) {
    const { overflowX, overflowY, display, position, transform } = getComputedStyle(one);
    // A positioned box is clipped only from its containing block upwards.
    if (escapes && position === "static" && transform === "none") continue;
    escapes = ["absolute", "fixed"].includes(position);
    if (display === "contents" || (display === "inline" && !(one instanceof SVGSVGElement))) continue;
    const { left, top, right, bottom } = one.getBoundingClientRect();
    if (overflowX !== "visible") clip = shared(clip, { ...EVERYTHING, left, right });
    if (overflowY !== "visible") clip = shared(clip, { ...EVERYTHING, top, bottom });
  }
  return clip;
}

/** @param {Element} element @returns {boolean} Whether it spans the frame, as a scene, a tint or a grain does. */
function isLayer(element) {
  const box = element.getBoundingClientRect();
  return box.width >= 0.9 * width && box.height >= 0.9 * height;
}

/** @param {Element} element @returns {number} From 0 to 1, how much it hides. A picture is taken to be solid. */
function densityOf(element) {
  const style = getComputedStyle(element);
  const isPicture = element.matches("img, video") || style.backgroundImage.includes("url(");
  const isShape = element instanceof SVGGeometryElement && style.fill !== "none";
  const paint = isShape ? alphaOf(style.fill) * Number(style.fillOpacity) : alphaOf(style.backgroundColor);
  return style.mixBlendMode === "normal" ? opacityOf(element) * (isPicture ? 1 : paint) : 0;
}

/** @param {Element} element @returns {boolean} Whether it draws anything of its own, its text apart. */
const paints = (element) =>
  densityOf(element) > 0 || element.matches("canvas, iframe") || getComputedStyle(element).backgroundImage !== "none";

/** @param {Element} element @param {Box} box @returns {Element[]} What is painted above it at the box's centre. */
function above(element, box) {
  const stack = document.elementsFromPoint((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  const own = stack.findIndex((one) => one.contains(element));
  return stack.slice(0, Math.max(0, own)).filter((one) => !element.contains(one) && opacityOf(one) > 0 && paints(one));
}

/** @param {Element} element @returns {boolean} Whether it may hide its content in a way that boxes do not show. */
function mayHide(element) {
  const style = getComputedStyle(element);
  const effects = ["clip-path", "mask-image", "filter"].map((name) => style.getPropertyValue(name));
  const contents = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content);
  return (
    [...effects, ...contents].some((value) => value !== "none") || style.mixBlendMode !== "normal" || isTurned(element)
  );
}

/**
 * The part of a text in which the host measures contrast, and the range in which that is a fault.
 * @param {Words} words
 * @param {Box} box
 * @param {number} scale
 * @param {boolean} isBare Whether nothing is painted above it.
 */
function contrastBox({ element, text, style }, box, scale, isBare) {
  const size = Number.parseFloat(style.fontSize) * scale;
  const isLarge = size >= 24 || (size >= 18.66 && Number(style.fontWeight) >= 600);
  const isSolid = element instanceof HTMLElement && alphaOf(style.webkitTextFillColor) === 1 && /\p{L}|\d/u.test(text);
  const floor = isBare && isSolid && !lineage(element).some(mayHide) ? 0 : UNSEEN;
  return { element, text: quote(text), least: size >= DISPLAY_SIZE ? 2 : isLarge ? 3 : 4.5, floor, ...box };
}

/** @param {Words} words @returns {boolean} Whether it is one of the pieces that a heading was split into. */
const isPiece = ({ element, style }) =>
  style.display.startsWith("inline") && (element.parentElement?.textContent ?? "").trim().length >= 3;

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether it is that of a huge, faint figure behind a scene. */
function isOrnament(style) {
  const alpha = alphaOf(style.webkitTextFillColor);
  return alpha > 0 && alpha < 0.35 && Number.parseFloat(style.fontSize) >= DISPLAY_SIZE;
}

/** @param {Words[]} all */
function judge(all) {
  const moving = movingNow();
  const moves = (/** @type {Element} */ element) => lineage(element).some((one) => moving.has(one));
  /** @type {{ element: Element, code: string, message: string }[]} */
  const findings = [];
  const boxes = [];
  /** @type {{ words: Words, ink: Box[] }[]} */
  const readable = [];
  for (const words of all) {
    const { element, text, style } = words;
    const isShort = [...text].length < 3;
    if ((isShort && !isPiece(words)) || words.opacity < 0.95 || moves(element)) continue;
    // A script draws these wherever it likes.
    if (element.closest("canvas") || isOrnament(style)) continue;
    const [clip, whole] = [clipOf(element), inkOf(words)];
    // Text that is wholly out of sight is waiting there on purpose.
    const ink = whole.map((line) => shared(shared(line, clip), FRAME)).filter((line) => area(line) > 0);
    if (ink.length === 0) continue;
    const covers = above(element, ink[0]);
    // So is text under the next scene, a dimmer or a wipe.
    if (covers.some((one) => (isLayer(one) ? densityOf(one) > 0.35 : moves(one)))) continue;
    /** @param {string} code @param {string} waiver @param {string} what */
    const report = (code, waiver, what) =>
      element.closest(`[data-layout-allow-${waiver}]`) ||
      findings.push({ element, code, message: `${quote(text)} ${what}` });
    const isTilted = lineage(element).some(isTurned);
    const drawnWidth = element.getBoundingClientRect().width;
    const scale = (element instanceof HTMLElement && !isTilted && drawnWidth / element.offsetWidth) || 1;
    const cover = covers.find((one) => !isLayer(one) && densityOf(one) >= 0.35);
    if (!cover && !isShort && !element.closest("[data-layout-allow-contrast]"))
      boxes.push(contrastBox(words, ink[0], scale, covers.length === 0));
    // A camera has come close.
    if (scale > 1.15) continue;
    const [outside, clipped] = [FRAME, clip].map((bounds) =>
      Math.round(Math.max(...whole.map((line) => excess(line, bounds)))),
    );
    const slack = SLACK + (isTilted ? Number.parseFloat(style.fontSize) / 2 : 0);
    const hasEllipsis = (/** @type {Element} */ one) => {
      const { textOverflow, webkitLineClamp } = getComputedStyle(one);
      return textOverflow === "ellipsis" || webkitLineClamp !== "none";
    };
    if (outside > slack && outside >= clipped)
      report("text-cut", "overflow", `reaches ${outside} px outside the frame`);
    else if (clipped > slack && !isShort && !lineage(element).some(hasEllipsis))
      report("text-clipped", "overflow", `is cut off by ${clipped} px by a box around it`);
    if (cover && !isShort)
      report("text-covered", "occlusion", `is covered by <${cover.localName}${cover.id ? ` id="${cover.id}"` : ""}>`);
    if (cover || isShort || isTilted) continue;
    const collides = (/** @type {Box} */ a) => ink.some((b) => area(shared(a, b)) > 0.2 * Math.min(area(a), area(b)));
    // The same words twice are a shadow or an outline.
    const other = readable.find(
      (one) =>
        one.words.text !== text && !one.words.element.closest("[data-layout-allow-overlap]") && one.ink.some(collides),
    );
    if (other) report("text-overlap", "overlap", `overlaps ${quote(other.words.text)}`);
    readable.push({ words, ink });
  }
  return { findings, boxes };
}

/** @param {Words[]} all */
export function layoutFindings(all) {
  const everythingHit = new CSSStyleSheet();
  everythingHit.replaceSync("* { pointer-events: auto !important }");
  document.adoptedStyleSheets.push(everythingHit);
  try {
    return judge(all);
  } finally {
    document.adoptedStyleSheets.pop();
  }
}
