// Whether text is drawn in the font that it asks for, and whether any font has its characters.

const GENERIC =
  /^(serif|sans-serif|monospace|cursive|fantasy|system-ui|ui-[\w-]+|emoji|math|-apple-system|-webkit-\w+)$/;
const SIZE = 32;
/** A longer list of characters goes without their code points, so that a message holds it. */
const MAX_CODES = 20;
const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(SIZE * 2, SIZE * 2).getContext("2d", { willReadFrequently: true })
);

/** On such a machine text takes no room, and not even empty boxes are drawn. */
export const hasNoFonts = context.measureText("m").width === 0;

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

/** @param {import("./inspect.js").Words} words @returns {string | null} Its first font, if no such font is there. */
export function swappedFont({ style, text }) {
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

/** @param {import("./inspect.js").Words} words @returns {string} The characters that are drawn as an empty box. */
export function missingGlyphs({ style, text }) {
  const characters = [...new Set(text.match(/[^\p{Z}\p{M}\p{Cc}\p{Cf}]/gu))];
  // Any font of the machine has ASCII.
  const fresh = characters.filter((one) => (hasNoFonts || one > "\x7f") && isNew(`${one} ${style.fontFamily}`));
  if (fresh.length === 0) return "";
  useFont(style, style.fontFamily);
  // No font has the last code point but two of the private planes.
  const box = drawn("\u{10fffd}");
  const code = (/** @type {string} */ one) => one.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const missing = fresh.filter((one) => drawn(one) === box);
  return missing.length > MAX_CODES ? missing.join("") : missing.map((one) => `${one} (U+${code(one)})`).join(", ");
}
