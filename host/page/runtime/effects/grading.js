// Colour grading: which pictures have a grade in each frame, drawing them, and `__hf.colorGrading`.
import { mounts } from "../composition/mounts.js";
import { valuesAt } from "../composition/variables.js";
import { loadCube } from "./cube.js";
import { fitOf } from "./fit.js";
import { gradeOf } from "./grade-settings.js";
import { drawGraded } from "./grade-shader.js";
import { bitmapOf, gradeKeys, showAgain, showGraded, showUngraded } from "./graded-pictures.js";
import { marked } from "./marked.js";
import { numberIn, quoted, report } from "./report.js";
import { pixelRatio, withSurface } from "./surface.js";
import { mayBeMixed } from "./transitions.js";

/** @typedef {import("./graded-pictures.js").Picture} Picture */
/** @typedef {import("./grade-shader.js").Job} Job */

const { media, setup, nameOf } = window.__motionbox;

const ATTRIBUTE = "data-color-grading";
/** A larger `<img>` is graded at this many times the frame's long side, which leaves room to zoom in. */
const HEADROOM = 2;

const elements = marked(ATTRIBUTE);
/** @type {Map<Picture, Job>} Those of the frame last reached. */
const jobs = new Map();
/** @type {WeakMap<Element, string>} What each one's graded picture was made from. */
const drawn = new WeakMap();
/** @type {WeakMap<Element, number>} */
const splits = new WeakMap();
/** @type {WeakMap<Element, string>} */
const failures = new WeakMap();
/** @type {Map<string, ReturnType<typeof loadCube>>} */
const cubes = new Map();

/** @param {string} path */
function cubeAt(path) {
  const url = new URL(path, document.baseURI).href;
  const named = (/** @type {Error} */ { message }) =>
    Promise.reject(new Error(`the LUT ${nameOf(url).slice(0, 80)} cannot be used: ${message}`));
  const cube = cubes.get(url) ?? loadCube(url).catch(named);
  cubes.set(url, cube);
  return cube;
}

/** @param {Element} element */
function gradeNow(element) {
  const style = getComputedStyle(element);
  const animated = (/** @type {string} */ name) =>
    style.getPropertyValue(`--hf-color-grading-${name}`).trim() || undefined;
  return gradeOf(element.getAttribute(ATTRIBUTE) ?? "", valuesAt(element, mounts), animated);
}

/** @param {Element} element @param {unknown} error */
function fail(element, error) {
  failures.set(element, error instanceof Error ? error.message : String(error));
  report(element, ATTRIBUTE, error);
}

/** @param {Element} element @returns {boolean} What is in a canvas has no box in a browser that cannot draw it. */
function isSeen(element) {
  const holder = element.closest("canvas") ?? element;
  return holder.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || mayBeMixed(element);
}

/** @param {Element} element @param {number} frame */
async function plan(element, frame) {
  failures.delete(element);
  const grade = gradeNow(element);
  if (!grade) return;
  if (!(element instanceof HTMLImageElement || element instanceof HTMLVideoElement))
    throw new Error(`only an <img> or a <video> can be graded, not a <${element.localName}>`);
  const cube = grade.lut ? await cubeAt(grade.lut) : undefined;
  const job = { grade, split: splits.get(element), frame: grade.details.grain > 0 ? frame : undefined };
  jobs.set(element, { ...job, cube });
  gradeKeys.set(element, JSON.stringify([job, cube?.digest]));
}

/** Reads each grade as it is in this frame. @param {number} frame */
export async function planGrades(frame) {
  const before = [...jobs.keys()];
  jobs.clear();
  for (const element of elements()) await plan(element, frame).catch((error) => fail(element, error));
  for (const element of before.filter((one) => !jobs.has(one))) {
    gradeKeys.delete(element);
    drawn.delete(element);
    showUngraded(element);
  }
}

export const hasGrades = () => jobs.size + elements().length > 0;
export const showsGradedVideo = () => [...jobs.keys()].some((one) => one instanceof HTMLVideoElement && isSeen(one));

/** @param {HTMLImageElement} picture @returns {Promise<HTMLImageElement>} One whose pixels can be read. */
async function readable(picture) {
  const { currentSrc: src, crossOrigin } = picture;
  if (crossOrigin !== null || !/^https?:/.test(src) || src.startsWith(`${location.origin}/`)) return picture;
  const copy = Object.assign(new Image(), { crossOrigin: "anonymous", src });
  await copy.decode().catch(() => Promise.reject(new Error(`the server of ${nameOf(src)} does not let it be read`)));
  return copy;
}

/**
 * @param {HTMLImageElement} picture
 * @param {import("./fit.js").Fit} fit
 * @param {Job} job
 * @returns {number} How many pixels to grade for each CSS pixel of its natural size.
 */
function densityOf({ naturalWidth, naturalHeight, currentSrc, src }, fit, job) {
  // A drawing, or one of a `srcset`, has more detail than its natural size says.
  const isFiner = job.frame !== undefined || currentSrc !== src || /\.svg($|[?#])|^data:image\/svg/i.test(currentSrc);
  const shown = pixelRatio() * Math.max(fit.picture[2] / naturalWidth, fit.picture[3] / naturalHeight);
  const longest = Math.max(naturalWidth, naturalHeight);
  const room = Math.max(shown, (HEADROOM * pixelRatio() * Math.max(setup.width, setup.height)) / longest);
  const density = Math.min(
    isFiner ? Math.max(1, Math.ceil(shown)) : 1,
    room,
    withSurface(({ limit }) => limit) / longest,
  );
  return Math.max(1, Math.floor(density * naturalWidth)) / naturalWidth;
}

/** @param {Picture} element @param {Job} job */
async function paint(element, job) {
  const still = media.decks.get(element)?.still;
  const picture = element instanceof HTMLImageElement ? element : !still?.isMissing && still?.picture;
  if (!picture || picture.naturalWidth * picture.naturalHeight === 0) {
    if (element instanceof HTMLImageElement && drawn.delete(element)) showUngraded(element);
    return;
  }
  const natural = [picture.naturalWidth, picture.naturalHeight];
  const fit = fitOf(element, natural);
  const isPlaced = job.grade.details.vignette > 0 || job.frame !== undefined || job.split !== undefined;
  const density = picture === element ? densityOf(picture, fit, job) : 1;
  const key = JSON.stringify([gradeKeys.get(element), still?.url ?? picture.currentSrc, density, isPlaced && fit]);
  if (drawn.get(element) === key) return showAgain(element);
  const size = /** @type {[number, number]} */ (natural.map((side) => Math.max(1, Math.round(side * density))));
  /** @type {TexImageSource} */
  let source = await readable(picture);
  if (picture === element) {
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(...size).getContext("2d"));
    context.imageSmoothingQuality = density < 1 ? "high" : "low";
    context.drawImage(source, 0, 0, ...size);
    source = context.canvas;
  }
  const bitmap = withSurface((surface) => {
    drawGraded(surface, source, size, isPlaced ? { ...job, fit } : job);
    return bitmapOf(size, (pixels) => surface.read(pixels));
  });
  await showGraded(element, bitmap, density);
  drawn.set(element, key);
}

/** Draws the grades of the frame last reached. */
export async function paintGrades() {
  for (const [element, job] of jobs) {
    // A preview is painted at any moment, and would show an `<img>` ungraded as its clip begins.
    const isDue = setup.mode === "preview" && element instanceof HTMLImageElement && !drawn.has(element);
    if (isDue || isSeen(element)) await paint(element, job).catch((error) => fail(element, error));
  }
}

/** @param {unknown} target An element, an id or a selector. @returns {Picture | undefined} */
function find(target) {
  let found = target;
  if (typeof target === "string") {
    const isSelector = CSS.supports(`selector(:is(${target}))`);
    found = document.getElementById(target) ?? (isSelector && document.querySelector(target));
  }
  return found instanceof HTMLImageElement || found instanceof HTMLVideoElement ? found : undefined;
}

/** Every frame is graded as it stands, so there is nothing to catch up on. */
const count = () => elements().length;

window.__hf.colorGrading = {
  /** @param {unknown} target @param {unknown} grading */
  setGrading(target, grading) {
    const element = find(target);
    if (grading === null || grading === undefined) element?.removeAttribute(ATTRIBUTE);
    else element?.setAttribute(ATTRIBUTE, typeof grading === "string" ? grading : JSON.stringify(grading));
    return element !== undefined;
  },
  /** @param {unknown} target @param {Values | null} compare */
  setCompare(target, compare) {
    const element = find(target);
    if (element && compare?.enabled) splits.set(element, numberIn(compare.position, "position", 0.5, 0, 1));
    else if (element) splits.delete(element);
    return element !== undefined;
  },
  /** @param {unknown} target */
  getStatus(target) {
    const element = find(target);
    if (!element) return { state: "missing", message: `no <img> or <video> is ${quoted(target)}` };
    try {
      if (failures.has(element)) return { state: "unavailable", message: failures.get(element) };
      if (!gradeNow(element)) return { state: "inactive", message: "it has no grade" };
    } catch (error) {
      return { state: "unavailable", message: /** @type {Error} */ (error).message };
    }
    return isSeen(element)
      ? { state: "active", message: "it is graded" }
      : { state: "pending", message: "it is hidden" };
  },
  refresh: count,
  redraw: count,
  async waitForActiveLuts() {
    const load = async (/** @type {Element} */ element) => {
      const path = gradeNow(element)?.lut;
      if (path) await cubeAt(path);
    };
    // A failure is reported with the frame.
    await Promise.allSettled(elements().map(load));
  },
};
