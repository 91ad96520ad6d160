// The layout that the root and its clips are given, and which clips show at a time.
import { shadowRoots } from "../dom/changes.js";
import { adopt, makeSheet } from "../dom/sheets.js";
import { numberAttribute } from "./timing.js";

const { timesOnlyMedia } = window.__motionbox.setup.rules;

/** @param {Element} element @returns {element is HTMLElement | SVGElement} */
const isStyled = (element) => element instanceof HTMLElement || element instanceof SVGElement;

/** @param {Element} root @returns {(HTMLElement | SVGElement)[]} Every clip but the root. */
export function allClips(root) {
  const timed = [...document.querySelectorAll(timesOnlyMedia ? "video" : "[data-start], video")];
  return timed.filter(isStyled).filter((element) => !element.contains(root));
}

/**
 * A script can hide a clip only while its interval runs.
 * @param {HTMLElement | SVGElement} clip
 */
export function forgetHiding(clip) {
  if (!timesOnlyMedia && clip.style.visibility === "hidden") clip.style.removeProperty("visibility");
}

/**
 * @param {HTMLElement} root
 * @param {number} width
 * @param {number} height
 */
export function layOut(root, width, height) {
  for (const { style } of [document.documentElement, document.body]) {
    Object.assign(style, { margin: "0", padding: "0", overflow: "hidden" });
  }
  Object.assign(root.style, { width: `${width}px`, height: `${height}px`, overflow: "hidden" });
  root.style.position ||= "relative";
  root.style.setProperty("--comp-width", `${width}px`);
  root.style.setProperty("--comp-height", `${height}px`);
  root.dataset.start ??= "0";
  const children = [...root.children].filter(isStyled);
  const clips = children.filter((child) => "start" in child.dataset);
  for (const host of children) {
    for (const side of "compositionId" in host.dataset ? ["width", "height"] : []) {
      const pixels = numberAttribute(host, `data-${side}`);
      if (pixels && !host.style.getPropertyValue(side)) host.style.setProperty(side, `${pixels}px`);
    }
  }
  // Each step reads for all clips before it writes, so the page is laid out a few times and not once per clip.
  const flowing = clips.filter((clip) => !["absolute", "fixed"].includes(getComputedStyle(clip).position));
  for (const clip of flowing) clip.style.position = "absolute";
  const changes = clips.flatMap((clip) => {
    const computed = getComputedStyle(clip);
    /** @type {[HTMLElement | SVGElement, string, string][]} */
    const found = [];
    for (const edge of ["top", "left"]) if (computed.getPropertyValue(edge) === "auto") found.push([clip, edge, "0"]);
    for (const side of clip instanceof HTMLAudioElement ? [] : ["width", "height"]) {
      if (clip.style.getPropertyValue(side) || computed.getPropertyValue(side) !== "0px") continue;
      if (clip.getAnimations().some((one) => one instanceof CSSTransition && one.transitionProperty === side)) continue;
      const pixels = numberAttribute(clip, `data-${side}`);
      found.push([clip, side, pixels ? `${pixels}px` : "100%"]);
    }
    return found;
  });
  for (const [clip, property, value] of changes) clip.style.setProperty(property, value);
}

const [OFF, CUT] = ["data-motionbox-off", "data-motionbox-cut"];

// Anything inside a hidden clip can make itself visible again, so the clip is also cut away. `clip` does that without
// touching layout or what tweens read. The top layer escapes every ancestor's.
const hiding = makeSheet(`@layer motionbox-off {
  [${OFF}=""], [${OFF}] :is(dialog, [popover]), :host-context([${OFF}]) :is(dialog, [popover]) {
    clip: rect(0, 0, 0, 0) !important
  }
  [${OFF}]::backdrop, [${OFF}] ::backdrop, :host-context([${OFF}]) ::backdrop { display: none !important }
  [${CUT}], [${CUT}]::before, [${CUT}]::after { clip-path: path("M0 0Z") !important }
}`);

/** @type {Set<Element>} */
const cut = new Set();

/** @param {Element} element @returns {Element[]} It, and what has a box in its place if it has none. */
function boxesOf(element) {
  if (getComputedStyle(element).display !== "contents") return [element];
  const shadow = shadowRoots().find(({ host }) => host === element);
  return [element, ...[...element.children, ...(shadow?.children ?? [])].flatMap(boxesOf)];
}

/** @param {Element} element Is cut away by `clip-path`, which unlike `clip` works on any box. */
function cutAway(element) {
  element.setAttribute(CUT, "");
  cut.add(element);
}

/** Comes before timelines are sought, since a tween that starts would read a cut as its first `clip-path`. */
export function liftCuts() {
  for (const element of cut) element.removeAttribute(CUT);
  cut.clear();
}

/** @param {Element} clip @returns {string} How it is hidden. */
function hidingOf(clip) {
  const style = getComputedStyle(clip);
  const inFlow = !["absolute", "fixed"].includes(style.position);
  if (inFlow && !timesOnlyMedia && !clip.querySelector("[data-start]")) return "flow";
  const isBox = style.display !== "contents" && !(clip instanceof SVGElement && clip.ownerSVGElement);
  return !inFlow && isBox && style.getPropertyValue("clip") === "auto" ? "" : "cut";
}

/**
 * Hides the clips outside their interval. An attribute does it, so a tween's inline styles are never disturbed.
 * @param {Element} root
 * @param {import("./timing.js").Timing} timing
 * @param {number} time
 */
export function showClips(root, timing, time) {
  /** @type {[HTMLElement | SVGElement, string][]} */
  const leaving = [];
  const entering = [];
  const clips = allClips(root);
  liftCuts();
  for (const clip of clips) {
    const isOff = "motionboxOff" in clip.dataset;
    if (timing.covers(clip, time)) {
      if (isOff || !("motionboxOn" in clip.dataset)) entering.push(clip);
      continue;
    }
    forgetHiding(clip);
    if (!isOff) leaving.push([clip, hidingOf(clip)]);
  }
  for (const clip of entering) {
    delete clip.dataset.motionboxOff;
    clip.dataset.motionboxOn = "";
  }
  for (const [clip, how] of leaving) clip.dataset.motionboxOff = how;
  for (const tree of [document, ...shadowRoots()]) adopt(tree, hiding);
  const uncut = clips.filter((clip) => clip.dataset.motionboxOff === "cut" && !clip.parentElement?.closest(`[${OFF}]`));
  uncut.flatMap(boxesOf).forEach(cutAway);
}
