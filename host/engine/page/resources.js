// Waiting for the fonts and pictures that the page needs in its present state.
const { problems } = window.__motionbox;

const PICTURE_PROPERTIES = ["background-image", "mask-image", "border-image-source", "list-style-image", "content"];

/** @type {Map<string, HTMLImageElement>} Kept, so that the browser keeps each picture in memory. */
const stylePictures = new Map();
/** @type {Set<string>} */
const inspected = new Set();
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
    return [picture.decode().catch(() => problems.push(`${new URL(url).pathname.slice(1)} is not a picture`))];
  });
}

/**
 * An animated picture runs on real time, so no two renders of it would agree.
 * @param {string} url
 */
async function refuseAnimated(url) {
  const extension = /\.(gif|webp|apng)$/i.exec(new URL(url).pathname)?.[1].toLowerCase();
  if (!extension || inspected.has(url)) return;
  inspected.add(url);
  const response = await fetch(url);
  const type = `image/${extension.replace("apng", "png")}`;
  const decoder = new ImageDecoder({ data: await response.arrayBuffer(), type });
  await decoder.tracks.ready.catch(() => {});
  if ((decoder.tracks.selectedTrack?.frameCount ?? 1) > 1) {
    problems.push(`${new URL(url).pathname.slice(1)} is an animated picture, which cannot be timed; use a video of it`);
  }
  decoder.close();
}

/** @returns {Promise<void>} Resolves once the page can be painted with nothing still on its way. */
export async function resourcesLoaded() {
  // Layout is what starts the load of a font.
  document.documentElement.getBoundingClientRect();
  const pictures = [...document.images].filter((picture) => !picture.complete);
  for (const picture of pictures) picture.loading = "eager";
  // A failed load is reported by its error event.
  await Promise.all([...pictures.map((picture) => picture.decode().catch(() => {})), ...loadStylePictures()]);
  const urls = [...document.images].map((picture) => picture.currentSrc).filter((url) => url.startsWith("http"));
  await Promise.all([...urls, ...stylePictures.keys()].map(refuseAnimated));
  if (document.fonts.status === "loading") await document.fonts.ready;
  for (const face of document.fonts) if (face.status === "error") problems.push(`the font ${face.family} did not load`);
}
