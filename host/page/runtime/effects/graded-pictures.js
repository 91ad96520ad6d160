// Showing a graded picture in its own element, so that every style of the film's still applies: a video as its poster,
// and an `<img>` as its `content`. The picture is a BMP, which costs nothing to encode.
import { adopt, makeSheet } from "../dom/sheets.js";

/** @typedef {HTMLImageElement | HTMLVideoElement} Picture */

const prelude = window.__motionbox;

export const GRADED = "data-motionbox-graded";
/** Its URLs are new in each browser, so a frame's description leaves it out, and has `gradeKeys` in its place. */
export const gradedSheet = makeSheet("");
/** @type {WeakMap<Element, string>} All that decides each graded element's picture, apart from its source. */
export const gradeKeys = new WeakMap();

/** @type {Map<Picture, { loaded: HTMLImageElement, density: number }>} The browser keeps each while it is referred to. */
const shown = new Map();
let marks = 0;

const HEADER_BYTES = 122;

/** @param {[number, number]} size @param {(pixels: Uint8Array) => void} fill Gives RGBA, bottom row first. @returns {Blob} */
export function bitmapOf([width, height], fill) {
  const bytes = new Uint8Array(HEADER_BYTES + 4 * width * height);
  const [file, masks, sRGB] = [[bytes.length, 0, HEADER_BYTES], [0xff, 0xff00, 0xff0000, 0xff000000], 0x73524742];
  const [planesAndBits, bitFields] = [1 | (32 << 16), 3];
  const words = [...file, HEADER_BYTES - 14, width, height, planesAndBits, bitFields, 0, 0, 0, 0, 0, ...masks, sRGB];
  bytes.set([..."BM"].map((letter) => letter.charCodeAt(0)));
  bytes.set(new Uint8Array(Uint32Array.from(words).buffer), 2);
  fill(bytes.subarray(HEADER_BYTES));
  // A browser takes a BMP that is wholly transparent for one without alpha.
  bytes[HEADER_BYTES + 3] ||= 1;
  return new Blob([bytes], { type: "image/bmp" });
}

function writeSheet() {
  const rules = [...shown].flatMap(([element, { loaded, density }]) => {
    const rule = `[${GRADED}="${element.getAttribute(GRADED)}"] { content: image-set(url("${loaded.src}") ${density}x) !important }`;
    return element instanceof HTMLImageElement ? rule : [];
  });
  gradedSheet.replaceSync(`@layer motionbox-off { ${rules.join("\n")} }`);
  prelude.openedSheets.delete(gradedSheet);
}

/** @param {Picture} element */
function release(element) {
  const url = shown.get(element)?.loaded.src;
  if (url) window.__motionboxReach.revoke(url);
  shown.delete(element);
}

/** Shows the last graded picture again, since a video that was hidden has lost its poster. @param {Picture} element */
export function showAgain(element) {
  const url = shown.get(element)?.loaded.src;
  if (url && element instanceof HTMLVideoElement && element.poster !== url) element.setAttribute("poster", url);
}

/** @param {Picture} element @param {Blob} bitmap @param {number} density Its pixels for each of the source's. */
export async function showGraded(element, bitmap, density) {
  // The element takes it at once from the picture just loaded, if it asks in the same way.
  const crossOrigin = element instanceof HTMLVideoElement ? element.crossOrigin : null;
  const loaded = Object.assign(document.createElement("img"), { crossOrigin });
  await new Promise((resolve, reject) => {
    loaded.onload = resolve;
    loaded.onerror = () => reject(new Error("the browser has no memory for the graded picture"));
    loaded.setAttribute("src", URL.createObjectURL(bitmap));
  });
  if (prelude.setup.mode === "preview") await loaded.decode();
  const isNew = !shown.has(element);
  release(element);
  shown.set(element, { loaded, density });
  if (element instanceof HTMLVideoElement) return showAgain(element);
  if (isNew) element.setAttribute(GRADED, String(++marks));
  adopt(element.getRootNode(), gradedSheet);
  writeSheet();
}

/** @param {Picture} element */
export function showUngraded(element) {
  release(element);
  element.removeAttribute(GRADED);
  if (element instanceof HTMLImageElement) return writeSheet();
  const still = prelude.media.decks.get(element)?.still?.picture;
  if (still) element.setAttribute("poster", still.src);
}
