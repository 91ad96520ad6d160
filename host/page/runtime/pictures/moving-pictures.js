// Animated pictures in elements, which a browser would play on real time. Each is given the still of the film's time:
// an `<img>` through `srcset`, which leaves the author's `src` alone, and others in place of their URL.
import { catchUp, everywhere } from "../dom/changes.js";
import { isKnownStill, isSvg, moving, sortRevoked, stillOf } from "./picture-files.js";
import { seekSvgObject } from "./svg-objects.js";

const prelude = window.__motionbox;

/** Holds what the author had in the attribute that now has a still. A clone of the element has it too. */
const AUTHORED = "data-motionbox-authored";
const OTHERS = "image, feImage, object, embed, input[type=image]";
const SOURCES = ["src", "srcset", "href", "xlink:href", "data", "media"];

/**
 * @typedef {object} Shown
 * @property {string} url
 * @property {import("./picture-files.js").Moving} picture
 * @property {Element} holder The element, or the `<source>` that was chosen for it.
 * @property {string} sources The attributes that chose the URL, as they were left.
 * @property {string} [still]
 * @property {HTMLImageElement} [loaded] Keeps the still in the browser's memory.
 */

/** @type {WeakMap<Element, Shown>} */
const shown = new WeakMap();

/** @param {Element} element @returns {boolean | undefined} */
function loopOf(element) {
  const loop = element.getAttribute("data-loop");
  return loop === null ? undefined : !["false", "0", "no"].includes(loop);
}

/** @param {Element} element @returns {number | undefined} How long it moves, if it is made of frames. */
export const movingLength = (element) => shown.get(element)?.picture.length(loopOf(element));

/** @param {Element} element @returns {Element[]} */
const holdersOf = (element) =>
  element.parentElement?.localName === "picture" ? [...element.parentElement.children] : [element];

/** @param {Element} element @returns {string} */
const sourcesOf = (element) =>
  holdersOf(element)
    .flatMap((holder) => SOURCES.map((name) => holder.getAttribute(name)))
    .join();

/** @param {Element} holder @returns {string} */
const attributeOf = ({ localName }) =>
  ({ img: "srcset", source: "srcset", object: "data", image: "href", feImage: "href" })[localName] ?? "src";

/** @param {string | null} text @returns {string} */
const resolve = (text) =>
  text?.trim() && !text.startsWith("#") ? (URL.parse(text, document.baseURI)?.href ?? "") : "";

/** @param {Element} element @returns {string} */
function urlOf(element) {
  if (element instanceof HTMLImageElement) return element.currentSrc;
  return resolve(element.getAttribute(attributeOf(element)) ?? element.getAttribute("xlink:href"));
}

/** @param {string | null} srcset @param {string} url @returns {string | undefined} What it says of a URL that it has. */
const descriptorIn = (srcset, url) =>
  [...(srcset ?? "").matchAll(/([^\s,]\S*?)(?:,+(?=\s|$)|(?=\s|$)([^,]*))/g)]
    .map(([, text, descriptor = ""]) => ({ text, descriptor }))
    .find(({ text }) => resolve(text) === url)?.descriptor;

/** @param {Element} holder Gets back what its author gave it, unless a script has given it something else. */
function restore(holder) {
  const { value, length } = JSON.parse(holder.getAttribute(AUTHORED) ?? "{}");
  const name = attributeOf(holder);
  holder.removeAttribute(AUTHORED);
  if (holder.getAttribute(name)?.length !== length || !holder.getAttribute(name)?.startsWith("data:")) return;
  if (value === null) holder.removeAttribute(name);
  else holder.setAttribute(name, value);
}

/** @param {Element} element @param {Shown} state @param {string} still */
function write(element, state, still) {
  const { holder, url } = state;
  const name = attributeOf(holder);
  const { value } = JSON.parse(holder.getAttribute(AUTHORED) ?? "null") ?? { value: holder.getAttribute(name) };
  const text = name === "srcset" ? still + (descriptorIn(value, url) ?? "") : still;
  holder.setAttribute(name, text);
  holder.setAttribute(AUTHORED, JSON.stringify({ value, length: text.length }));
  Object.assign(state, { still, sources: sourcesOf(element) });
}

/** @param {Element} element @returns {Promise<Shown | undefined>} */
async function identify(element) {
  shown.delete(element);
  holdersOf(element).forEach(restore);
  if (element instanceof HTMLImageElement) {
    if (!element.complete) element.loading = "eager";
    // A failed load is reported by its error event.
    if (!element.complete) await element.decode().catch(() => {});
  }
  const url = urlOf(element);
  const picture = await moving(url);
  if (!picture) return;
  const isChosen = (/** @type {Element} */ one) =>
    descriptorIn(one.getAttribute("srcset"), url) !== undefined && matchMedia(one.getAttribute("media") ?? "").matches;
  const state = { url, picture, holder: holdersOf(element).find(isChosen) ?? element, sources: "" };
  // A frame's description looks only at the `src` of an `<img>`.
  prelude.isOpaque ||= !(element instanceof HTMLImageElement) || url !== element.src;
  shown.set(element, state);
  return state;
}

/** @param {Element} element @param {number} played */
async function show(element, played) {
  const known = shown.get(element);
  const isCurrent = known?.sources === sourcesOf(element);
  if (!isCurrent && element.matches("object, embed") && (await isSvg(urlOf(element)))) {
    const svg = await seekSvgObject(element, attributeOf(element), Math.max(0, played));
    return void (await Promise.all([...(svg?.querySelectorAll("image") ?? [])].map((inner) => show(inner, played))));
  }
  const state = isCurrent ? known : await identify(element);
  const still = state && (await stillOf(state.picture, state.url, played, loopOf(element)));
  if (!state || !still || still === state.still) return;
  if (!(element instanceof HTMLImageElement)) {
    state.loaded = Object.assign(new Image(), { src: still });
    await state.loaded.decode();
  }
  write(element, state, still);
  if (element instanceof HTMLImageElement || element instanceof SVGImageElement)
    await Reflect.get(element, "decode").call(element);
}

/** @param {Element} element @returns {boolean} */
function mayMove(element) {
  if (shown.has(element) || holdersOf(element).some((holder) => holder.hasAttribute(AUTHORED))) return true;
  if (element instanceof HTMLImageElement) return !element.complete || !isKnownStill(element.currentSrc);
  return element.matches("object, embed") || !isKnownStill(urlOf(element));
}

/** @type {((element: Element) => number) | undefined} How long a picture has played. */
let playedBy;

/** @param {Element} element @returns {number | undefined} How long a picture has played, once the film has a time. */
export const timeOf = (element) => playedBy?.(element);
export const hasTime = () => playedBy !== undefined;

/** @param {string} selector @returns {Promise<unknown>} */
function showAll(selector) {
  catchUp();
  const pictures = everywhere(selector).filter(mayMove);
  return Promise.all(pictures.map((element) => show(element, playedBy?.(element) ?? 0)));
}

/**
 * Sets the time, and shows it in the pictures that a script can draw on a canvas.
 * @param {(element: Element) => number} played How long a picture has played.
 * @returns {Promise<unknown>}
 */
export function showMovingPictures(played) {
  playedBy = played;
  return showAll("img");
}

/** Shows that time in the rest, and in those that the frame's scripts have added or changed. */
export async function showOtherPictures() {
  if (!playedBy) return;
  await showAll(`img, ${OTHERS}`);
  await sortRevoked();
}
