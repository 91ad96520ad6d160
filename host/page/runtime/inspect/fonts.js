// Whether text is drawn in the font that it asks for, and whether any font has its characters.
import { hasNoFonts, placeOf, quote } from "./survey.js";

const GENERIC =
  /^(serif|sans-serif|monospace|cursive|fantasy|system-ui|ui-[\w-]+|emoji|math|-apple-system|-webkit-\w+)$/;
const SIZE = 32;
/** A longer list of characters goes without their code points, so that a message holds it. */
const MAX_CODES = 20;
const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(SIZE * 2, SIZE * 2).getContext("2d", { willReadFrequently: true })
);

/** @type {Set<string>} Each font, and each character in each list of fonts, is judged once. */
const judged = new Set();

/** @param {string} key @returns {boolean} */
const isNew = (key) => !judged.has(key) && Boolean(judged.add(key));

/** @param {CSSStyleDeclaration} style @param {string} families */
function useFont(style, families) {
  context.font = `${style.fontStyle.split(" ")[0]} ${style.fontWeight} ${SIZE}px ${families}`;
}

/** @type {string} The list that the browser gives text for which the film names no font. */
const unnamed = (() => {
  const probe = document.documentElement.appendChild(document.createElement("span"));
  probe.style.all = "initial";
  const { fontFamily } = getComputedStyle(probe);
  probe.remove();
  return fontFamily;
})();

/**
 * @param {CSSStyleDeclaration} style
 * @param {string} text
 * @returns {string | null} Its first font, if it is not there.
 */
function swappedFont(style, text) {
  const [first] = /^"(?:\\.|[^"])*"|^[^,]+/.exec(style.fontFamily) ?? [""];
  if (GENERIC.test(first) || style.fontFamily === unnamed || !isNew(first)) return null;
  const name = first.replace(/^"|"$/g, "");
  const faces = [...document.fonts].filter(
    ({ family }) => family.replace(/^"|"$/g, "").toLowerCase() === name.toLowerCase(),
  );
  if (faces.length > 0) return faces.some(({ status }) => status === "error") ? name : null;
  /** @param {string} families */
  const width = (families) => (useFont(style, families), context.measureText(`${text.slice(0, 40)} mil1`).width);
  return ["monospace", "serif"].every((generic) => width(`${first}, ${generic}`) === width(generic)) ? name : null;
}

/** @param {string} character @returns {string} Its pixels. */
function drawn(character) {
  context.clearRect(0, 0, SIZE * 2, SIZE * 2);
  context.fillText(character, SIZE / 2, SIZE * 1.25);
  return new Uint32Array(context.getImageData(0, 0, SIZE * 2, SIZE * 2).data.buffer).join();
}

/** @param {CSSStyleDeclaration} style @param {string} text @returns {string} The characters drawn as an empty box. */
function missingGlyphs(style, text) {
  // Any font of the machine has ASCII.
  if (!hasNoFonts && !/[^ -~]/.test(text)) return "";
  const characters = [...new Set(text.match(/[^\p{Z}\p{M}\p{Cc}\p{Cf}]/gu))];
  const fresh = characters.filter((one) => (hasNoFonts || one > "\x7f") && isNew(`${one} ${style.fontFamily}`));
  if (fresh.length === 0) return "";
  useFont(style, style.fontFamily);
  // No font has the last code point but two of the private planes.
  const box = drawn("\u{10fffd}");
  const code = (/** @type {string} */ one) => one.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const missing = fresh.filter((one) => drawn(one) === box);
  return missing.length > MAX_CODES ? missing.join("") : missing.map((one) => `${one} (U+${code(one)})`).join(", ");
}

/** @type {import("./tracks.js").Sighting[]} */
const glyphs = [];
/** @type {(SourcePlace & { frame: number, family: string, probe: HTMLElement })[]} */
const swaps = [];

/** @param {import("./survey.js").Survey} survey @param {number} frame */
export function noteFonts({ texts }, frame) {
  for (const { part, text } of texts) {
    const { style, element } = part;
    const [missing, family] = [missingGlyphs(style, text), swappedFont(style, text)];
    if (missing) {
      const message = `no font has ${missing} in ${quote(text)}`.toWellFormed();
      glyphs.push({ ...placeOf(element), code: "missing-glyph", message, frame, harm: 0, quote: "" });
    }
    if (!family) continue;
    const { fontFamily, fontStyle, fontWeight } = style;
    const probe = Object.assign(document.createElement("div"), { textContent: text });
    probe.style.all = "initial";
    Object.assign(probe.style, { fontFamily, fontStyle, fontWeight, position: "fixed", opacity: 0 });
    swaps.push({ ...placeOf(element), frame, family, probe });
  }
}

/** The host asks the browser which font it draws for each swap. The text may be gone, so a copy is put in the page. */
export function fontFindings() {
  window.__motionboxSwapped = swaps.map(({ probe }) => document.documentElement.appendChild(probe));
  document.documentElement.getBoundingClientRect();
  return { glyphs, swaps: swaps.map(({ file, line, frame, family }) => ({ file, line, frame, family })) };
}
