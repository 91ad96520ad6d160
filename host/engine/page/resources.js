// Waiting for the fonts and pictures that the page needs in its present state.
import { moving } from "./moving-pictures.js";

const prelude = window.__motionbox;
const { problems } = prelude;

const PICTURE_PROPERTIES = ["background-image", "mask-image", "border-image-source", "list-style-image", "content"];

/** @type {Map<string, HTMLImageElement>} Kept, so that the browser keeps each picture in memory. */
const stylePictures = new Map();
/** @type {Set<Element>} Elements under which a style may name a new picture. */
const restyled = new Set([document.documentElement]);

/** @param {MutationRecord[]} records */
function note(records) {
  for (const { target, type, attributeName, addedNodes } of records) {
    for (const node of addedNodes) if (node instanceof Element) restyled.add(node);
    if (type !== "attributes" || !(target instanceof Element)) continue;
    if (attributeName !== "style" || target.getAttribute("style")?.includes("url(")) restyled.add(target);
  }
}

const observer = new MutationObserver(note);
const attributeFilter = ["style", "class", "href", "data-motionbox-off"];
observer.observe(document, { subtree: true, childList: true, attributeFilter });

/** @param {Element} element @returns {string[]} */
function picturesOf(element) {
  if (element instanceof SVGImageElement) return [new URL(element.href.baseVal, document.baseURI).href];
  if (!element.checkVisibility()) return [];
  return [null, "::before", "::after"].flatMap((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (pseudo && style.content === "none") return [];
    const values = PICTURE_PROPERTIES.map((property) => style.getPropertyValue(property)).join(" ");
    return [...values.matchAll(/url\("(http[^"]*)"\)/g)].map((match) => match[1]);
  });
}

/** @returns {Promise<unknown>[]} */
function loadStylePictures() {
  note(observer.takeRecords());
  const elements = new Set(
    [...restyled].flatMap((top) => (top.isConnected ? [top, ...top.querySelectorAll("*")] : [])),
  );
  restyled.clear();
  return [...elements].flatMap(picturesOf).flatMap((url) => {
    if (stylePictures.has(url) || url.startsWith(`${location.href}#`)) return [];
    const picture = Object.assign(new Image(), { src: url });
    stylePictures.set(url, picture);
    const refuse = (/** @type {string} */ cause) =>
      problems.push(`${decodeURI(new URL(url).pathname.slice(1))} ${cause}`);
    const inspect = async () => (await moving(url)) && refuse("is animated, and can be timed only in an <img>");
    // `mask: url(shapes.svg#star)` names a part of a document.
    return [picture.decode().then(inspect, () => url.includes("#") || refuse("is not a picture"))];
  });
}

/** @returns {Promise<void>} Resolves once the page can be painted with nothing still on its way. */
export async function resourcesLoaded() {
  detached.clear();
  // Layout is what starts the load of a font.
  document.documentElement.getBoundingClientRect();
  const pictures = [...document.images].filter((picture) => !picture.complete);
  for (const picture of pictures) picture.loading = "eager";
  // A failed load is reported by its error event.
  await Promise.all([...pictures.map((picture) => picture.decode().catch(() => {})), ...loadStylePictures()]);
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
