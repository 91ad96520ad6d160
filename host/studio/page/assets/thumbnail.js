// An asset's thumbnail and facts, which are fetched once it comes into view.
import { BASE, ask } from "../api.js";
import { make } from "../dom.js";
import { icon } from "../icons.js";
import { assetUrl } from "./library.js";
import { onSight } from "./on-sight.js";

/** @typedef {import("./library.js").Asset} Asset */
/**
 * @typedef {object} Facts
 * @property {number} [width]
 * @property {number} [height]
 * @property {number} [duration]
 * @property {string} [thumbnail] A data URL.
 * @property {string} [family] As a font names itself.
 * @property {string} [style]
 * @property {string} [face] What this page calls a font that it has loaded.
 * @property {boolean} [isUnreadable]
 */

const ICONS = { image: "img", video: "video", audio: "audio", font: "font" };
const whenSeen = onSight(2);
/** @type {Map<string, FontFace>} By path. */
const faces = new Map();

/** @param {Asset} asset @returns {Promise<Facts>} */
async function loadFont({ path, stamp }) {
  const face = new FontFace(`asset-${stamp}`, `url("${BASE}/assets/font?${new URLSearchParams({ path })}")`);
  if (!(await face.load().catch(() => null))) return { isUnreadable: true };
  const old = faces.get(path);
  if (old) document.fonts.delete(old);
  faces.set(path, face);
  document.fonts.add(face);
  return { face: face.family };
}

/** @param {HTMLElement} box @param {Asset} asset @returns {Promise<Facts>} */
async function fillIn(box, asset) {
  const { path, kind, stamp } = asset;
  /** @type {Facts} A picture can be shown even if the server tells nothing of it. */
  const facts = await ask(`assets/facts?${new URLSearchParams({ path })}`).catch(() => ({}));
  if (kind === "font" && !facts.isUnreadable) {
    const loaded = await loadFont(asset);
    if (loaded.face) box.replaceChildren(specimen("Ag", loaded.face));
    return { ...facts, ...loaded };
  }
  // The browser shows what FFmpeg does not, such as SVG. As an image, an SVG runs no script.
  const src = facts.thumbnail ?? (kind === "image" && `${assetUrl(path)}?${stamp}`);
  if (!src) return facts;
  const picture = make("img", { src, alt: "" });
  const isShown = await new Promise((resolve) => {
    Object.assign(picture, { onload: () => resolve(true), onerror: () => resolve(false) });
  });
  if (isShown) box.replaceChildren(picture);
  return { ...facts, isUnreadable: !isShown };
}

/** @param {string} text @param {string} face @returns {HTMLElement} */
export function specimen(text, face) {
  const element = make("span", { className: "specimen excerpt", ariaHidden: "true" }, text);
  element.style.fontFamily = `${face}, sans-serif`;
  return element;
}

/** @param {Asset} asset @param {(facts: Facts) => void} [onFacts] @returns {HTMLElement} Its kind's icon at first. */
export function thumbnailOf(asset, onFacts) {
  const box = make("span", `thumb ${asset.kind}`, icon(ICONS[asset.kind]));
  whenSeen(box, () => fillIn(box, asset).then(onFacts));
  return box;
}
