// Waiting for the fonts and pictures that the page needs in its present state.
import { everywhere } from "./changes.js";
import { showOtherPictures } from "../pictures/moving-pictures.js";
import { showStylePictures } from "../pictures/style-pictures.js";

const prelude = window.__motionbox;

/** @returns {Promise<void>} Resolves once the page can be painted with nothing still on its way. */
export async function resourcesLoaded() {
  detached.clear();
  // Layout is what starts the load of a font.
  document.documentElement.getBoundingClientRect();
  const pictures = /** @type {HTMLImageElement[]} */ (everywhere("img")).filter((picture) => !picture.complete);
  for (const picture of pictures) picture.loading = "eager";
  // A failed load is reported by its error event.
  await Promise.all([...pictures.map((picture) => picture.decode().catch(() => {})), showStylePictures()]);
  await showOtherPictures();
  if (document.fonts.status === "loading") await document.fonts.ready;
}

/**
 * Text on a canvas asks for its font only as it is drawn, which is too late. This loads each face for every character
 * of the source.
 * @param {string} source
 * @returns {Promise<unknown>}
 */
export function loadEveryFont(source) {
  const text = [...new Set(`${source}0123456789`)].join("");
  const fonts = [...document.fonts].map(({ style, weight, family }) => {
    return `${style.split(" ")[0]} ${weight.split(" ")[0]} 9px "${CSS.escape(family.replace(/^"|"$/g, ""))}"`;
  });
  return Promise.allSettled([...new Set(fonts)].map((font) => document.fonts.load(font, text)));
}

/** @type {Set<HTMLImageElement>} Pictures that scripts load outside the page, such as textures. */
const detached = new Set();
const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
Object.defineProperty(HTMLImageElement.prototype, "src", {
  ...source,
  /** @this {HTMLImageElement} @param {string} url */
  set(url) {
    source?.set?.call(this, url);
    if (!this.isConnected) detached.add(this);
  },
});

/** @returns {Promise<boolean>} Waits for what scripts are loading, and says whether there was anything. */
export async function scriptLoadsEnded() {
  for (let waits = 0; ; waits++) {
    for (const picture of detached) if (picture.complete) detached.delete(picture);
    if (detached.size + prelude.pendingFetches === 0 && waits === 0) return false;
    const isDone = detached.size + prelude.pendingFetches === 0;
    // One more turn lets the load events, and the reading of a reply's body, be handled.
    await window.__motionboxClock.sleep(isDone ? 20 : 2);
    if (isDone && detached.size + prelude.pendingFetches === 0) return true;
  }
}
