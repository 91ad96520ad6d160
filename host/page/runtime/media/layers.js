// Which footage the engine can lay into a frame itself: a video that is an upright rectangle, in a page that only
// covers, clips or fades it. The browser then shows black or white in its place.
import { resolveOffset } from "../effects/fit.js";
import { shotOf } from "./footage.js";

/** @typedef {import("./media-clip.js").MediaClip} MediaClip */
/** @typedef {{ x: number, y: number, width: number, height: number }} Place Of the whole picture, in the frame. */
/** @typedef {NonNullable<ReturnType<typeof shotOf>> & { place: Place }} Layer The `Layer` of `layers.rs`. */

const prelude = window.__motionbox;
/** Each costs another picture of a page that changes. */
const MAX_LAYERS = 4;
const MAX_ELEMENTS = 3000;
/** In pixels. */
const LEAST_SIDE = 8;

/** The values that the video, and all around it, must have. */
const PLAIN = {
  filter: ["none"],
  rotate: ["none", "0deg"],
  zoom: ["1"],
  "offset-path": ["none"],
  "-webkit-box-reflect": ["none"],
  "image-rendering": ["auto"],
  "object-view-box": ["none"],
  "transform-style": ["flat"],
};

/** @param {CSSStyleDeclaration} style @returns {boolean} */
const mixes = (style) => style.mixBlendMode !== "normal" || style.backdropFilter !== "none";

/** @returns {boolean} Whether anything is painted from the colours behind it, or may be. */
function readsBackdrop() {
  const all = document.getElementsByTagName("*");
  if (all.length > MAX_ELEMENTS || document.querySelector("iframe, object, embed, dialog[open], :popover-open"))
    return true;
  return [...all].some((element) => {
    const style = getComputedStyle(element);
    if (!element.checkVisibility({ opacityProperty: true }) && style.display !== "contents") return false;
    // Its own `visibility` tells nothing, since what it holds can be visible.
    if (mixes(style)) return !element.closest("[data-motionbox-off]");
    return ["::before", "::after"]
      .map((pseudo) => getComputedStyle(element, pseudo))
      .some((part) => part.content !== "none" && mixes(part) && part.visibility === "visible");
  });
}

/** @param {Element} video @returns {"none" | "upright" | "other"} How it and all around it are transformed. */
function transformOf(video) {
  /** @type {"none" | "upright"} */
  let found = "none";
  for (let element = /** @type {Element | null} */ (video); element; element = element.parentElement) {
    const style = getComputedStyle(element);
    const { transform, translate, scale } = style;
    const { is2D, a, b, c, d } = new DOMMatrixReadOnly(transform);
    const isUpright = is2D && a >= 0 && d >= 0 && b === 0 && c === 0 && !scale.includes("-");
    const isPlain = Object.entries(PLAIN).every(([name, values]) => values.includes(style.getPropertyValue(name)));
    const hasDepth = translate.replace(/calc\(.*?\)/g, "0").split(" ").length > 2;
    const isBox = element instanceof HTMLElement && !(element instanceof HTMLCanvasElement);
    if (!isUpright || !isPlain || hasDepth || !isBox) return "other";
    if ([transform, translate, scale].some((value) => value !== "none")) found = "upright";
  }
  return found;
}

/** @param {HTMLVideoElement} video @returns {Place | null} */
function placeOf(video) {
  const [style, box, transform] = [getComputedStyle(video), video.getBoundingClientRect(), transformOf(video)];
  const pixels = (/** @type {string} */ name) => Number.parseFloat(style.getPropertyValue(name));
  const edge = (/** @type {string} */ side) => pixels(`padding-${side}`) + pixels(`border-${side}-width`);
  const [across, down] = [
    { name: "width", before: edge("left"), after: edge("right"), own: video.videoWidth, at: box.x, shown: box.width },
    {
      name: "height",
      before: edge("top"),
      after: edge("bottom"),
      own: video.videoHeight,
      at: box.y,
      shown: box.height,
    },
  ].map(({ name, before, after, own, at, shown }) => {
    const content = pixels(name) - (style.boxSizing === "border-box" ? before + after : 0);
    return { before, content, own, at, scale: shown / (before + content + after), ratio: content / own };
  });
  const [least, most] = [Math.min(across.ratio, down.ratio), Math.max(across.ratio, down.ratio)];
  const fit = { contain: least, cover: most, none: 1, "scale-down": Math.min(1, least) }[style.objectFit];
  const offsets = style.objectPosition.match(/\w+\(.*?\)|\S+/g) ?? [];
  const [[x, right], [y, bottom]] = [across, down].map(({ before, content, own, at, scale, ratio }, axis) => {
    const length = own * (fit ?? ratio);
    const start = before + resolveOffset(offsets[axis], content - length);
    // The browser draws a picture at whole pixels, and then transforms it.
    return [start, start + length].map((end) =>
      transform === "none" ? Math.round(at + end) : at + scale * Math.round(end),
    );
  });
  const isLarge = Math.min(right, innerWidth) - Math.max(x, 0) >= LEAST_SIDE;
  const isTall = Math.min(bottom, innerHeight) - Math.max(y, 0) >= LEAST_SIDE;
  return transform !== "other" && isLarge && isTall ? { x, y, width: right - x, height: bottom - y } : null;
}

/** @type {boolean | undefined} What `readsBackdrop` said of the page as it stands. */
let isMixed;

/**
 * @param {MediaClip[]} clips The videos that their timing shows.
 * @param {number} time
 * @param {boolean} hasChanged Whether the page may differ from the one that was last asked about.
 * @returns {Layer[]} One for each, or none if the browser must draw any of them.
 */
export function layersOf(clips, time, hasChanged) {
  if (hasChanged) isMixed = undefined;
  if (clips.length > MAX_LAYERS || prelude.isOpaque || prelude.lessons.drawn.length > 0) return [];
  const layers = [];
  for (const clip of clips) {
    const { element, deck } = clip;
    const place = element instanceof HTMLVideoElement && element.getRootNode() === document && placeOf(element);
    const shot = shotOf(clip, time);
    if (!place || !shot || deck.file.facts?.hasAlpha) return [];
    layers.push({ ...shot, place });
  }
  return layers.length === 0 || (isMixed ??= readsBackdrop()) ? [] : layers;
}
