// An element as it is drawn in one frame: its box, its paint, and what its ancestors do to it.
import { EVERYTHING, isLayer, shared } from "./boxes.js";

/** @typedef {import("./boxes.js").Box} Box */

const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);
const COLOURS = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;

/** @param {string} colour A computed one. @returns {number} */
export const alphaOf = (colour) => Number(/(?:,.*,.*,|\/) *([\d.]+)\)$/.exec(colour)?.[1] ?? 1);

/** @param {string} colour A computed one. @returns {number[]} Red, green and blue. */
export function levelsOf(colour) {
  const levels = /^rgba?\((\d+), (\d+), (\d+)[,)]/.exec(colour);
  if (levels) return levels.slice(1).map(Number);
  context.clearRect(0, 0, 1, 1);
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

export class Part {
  /** @type {Part[]} It and its ancestors, whose share is also in the fields that follow. */
  lineage = [];
  opacity = 1;
  angle = 0;
  blur = 0;
  /** Whether its box says little of its shape. */
  isWarped = false;
  /** Whether it may be hidden in a way that only a hit test shows. */
  isShaped = false;
  isMasked = false;
  /** Whether its colours are not drawn as they are declared. */
  isRecoloured = false;
  /** @type {Box | undefined} */
  #box;
  /** @type {{ density: number, isPainted: boolean, isPicture: boolean, colour?: string } | undefined} */
  #paint;
  /** @type {Part | null | undefined} */
  #plate;
  /** @type {{ part: Part, box: Box }[] | undefined} */
  #clips;

  /** @param {Element} element @param {Part} [parent] */
  constructor(element, parent) {
    const style = getComputedStyle(element);
    const { transform, rotate, translate, filter, clipPath, position } = style;
    this.element = element;
    this.style = style;
    /** @type {Part | undefined} */
    this.parent = parent;
    this.lineage = [this, ...(parent?.lineage ?? [])];
    this.display = style.display;
    this.filter = filter;
    this.isPlaced = position === "absolute" || position === "fixed";
    this.isTransformed = [transform, rotate, translate, style.scale].some((value) => value !== "none");
    this.holdsPlaced = position !== "static" || this.isTransformed;
    const matrix = transform === "none" ? undefined : new DOMMatrix(transform);
    this.isMoved = Boolean(matrix && !matrix.isIdentity) || /[1-9]/.test(translate);
    this.shift = matrix?.f || Number.parseFloat(translate.split(" ")[1]) || 0;
    this.opacity = Number(style.opacity) * (parent?.opacity ?? 1);
    const turn = (matrix ? Math.atan2(matrix.b, matrix.a) : 0) + ((Number.parseFloat(rotate) || 0) * Math.PI) / 180;
    this.angle = turn + (parent?.angle ?? 0);
    const isInDepth = rotate.includes(" ") || (matrix && Math.abs(matrix.m13) + Math.abs(matrix.m23) > 0.2);
    this.isWarped = Boolean(parent?.isWarped || isInDepth || (matrix && matrix.a * matrix.d < 0));
    const isShaped = !/^(none|inset\(0(px|%)( 0(px|%))*( round .*)?\))$/.test(clipPath);
    this.isShaped = parent?.isShaped || isShaped || (Boolean(matrix) && style.backfaceVisibility === "hidden");
    this.isMasked = parent?.isMasked || style.maskImage !== "none";
    this.isRecoloured =
      parent?.isRecoloured || style.mixBlendMode !== "normal" || /(bright|contrast|invert|url)\w*\(/.test(filter);
    this.blur = Number(/blur\(([\d.]+)/.exec(filter)?.[1] ?? 0) + (parent?.blur ?? 0);
  }

  /** @returns {Box} */
  get box() {
    if (this.#box) return this.#box;
    const { left, top, right, bottom } = this.element.getBoundingClientRect();
    return (this.#box = this.isPage ? EVERYTHING : { left, top, right, bottom });
  }

  get isPage() {
    return this.element === document.body || !this.parent;
  }

  /** Its `density` is how much it hides, from 0 to 1, with a picture taken to be solid. A flat one has a `colour`. */
  get paint() {
    if (this.#paint) return this.#paint;
    const { element, style } = this;
    const { backgroundColor, backgroundImage } = style;
    const isPicture = element.matches("img, video, image") || backgroundImage.includes("url(");
    let [alpha, isPainted] = [0, element.matches("canvas, iframe")];
    let colour;
    if (isPicture) alpha = style.backgroundClip === "text" ? 0 : 1;
    else if (element instanceof SVGGeometryElement) {
      alpha = style.fill === "none" || element.localName === "line" ? 0 : alphaOf(style.fill) * +style.fillOpacity;
    } else if (style.backgroundClip !== "text") {
      alpha = alphaOf(backgroundColor);
      if (backgroundImage === "none") colour = alpha === 1 ? backgroundColor : undefined;
      else {
        // A gradient may be an underline or a marker's stroke, and then it is sized.
        const stops = style.backgroundSize.startsWith("auto") ? backgroundImage.match(COLOURS) : null;
        alpha = Math.max(alpha, stops ? Math.min(...stops.map(alphaOf)) : 0);
        isPainted = true;
      }
    }
    const density = this.isRecoloured || this.isMasked || this.blur > 8 ? 0 : alpha * this.opacity;
    return (this.#paint = { density, isPainted: isPainted || alpha > 0, isPicture, colour });
  }

  /** @returns {{ part: Part, box: Box }[]} What clips its content, from the inside out. */
  get clips() {
    if (this.#clips || this.isPage) return this.#clips ?? [];
    // A positioned box is clipped only from its containing block upwards.
    const outer = (this.isPlaced ? this.lineage.slice(1).find((one) => one.holdsPlaced) : this.parent)?.clips ?? [];
    const { overflowX, overflowY } = this.style;
    const hasBox = this.display !== "contents" && (this.display !== "inline" || this.element instanceof SVGSVGElement);
    if (!hasBox || (overflowX === "visible" && overflowY === "visible")) return (this.#clips = outer);
    const { left, top, right, bottom } = this.box;
    const box = shared(
      overflowX === "visible" ? EVERYTHING : { ...EVERYTHING, left, right },
      overflowY === "visible" ? EVERYTHING : { ...EVERYTHING, top, bottom },
    );
    return (this.#clips = [{ part: this, box }, ...outer]);
  }

  /** @returns {Box} What its clips leave of the plane. */
  get opening() {
    return this.clips.reduce((left, { box }) => shared(left, box), EVERYTHING);
  }

  /** @returns {Part | null} The card, button or bar that its content is written on. */
  get plate() {
    if (this.#plate !== undefined) return this.#plate;
    if (this.isPage) return null;
    const hasBorder = () => ["top", "right", "bottom", "left"].every((side) => this.#hasBorder(side));
    const isOne = this.display !== "inline" && (this.paint.density >= 0.35 || hasBorder());
    return (this.#plate = isOne ? (isLayer(this.box) ? null : this) : (this.parent?.plate ?? null));
  }

  /** @param {string} side */
  #hasBorder(side) {
    const value = (/** @type {string} */ name) => this.style.getPropertyValue(`border-${side}-${name}`);
    return value("style") !== "none" && value("width") !== "0px" && alphaOf(value("color")) > 0.2;
  }

  /** @param {Part} ancestor @returns {Part[]} It and those between. */
  below(ancestor) {
    return this.lineage.slice(0, Math.max(0, this.lineage.indexOf(ancestor)));
  }
}
