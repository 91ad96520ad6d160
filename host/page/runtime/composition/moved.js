// Elements that HyperFrames' editor has moved: by `data-x` and `data-y`, less `data-hf-edit-base-x` and `-y`.
import { follow } from "../dom/changes.js";
import { skipTransitions } from "../dom/sheets.js";
import { registered } from "../animation/timelines.js";
import { numberAttribute } from "./timing.js";

const MOVED = "[data-hf-edit-base-x], [data-hf-edit-base-y]";
const ORIGINAL = "data-hf-edit-original-translate";

/** @type {WeakMap<Element, { from: string, written: string }>} Its `translate` without the move, and with it. */
const moves = new WeakMap();

/** GSAP takes `translate` into its own `x` and `y` as it first reads a transform. @param {Element} element */
function letGsapRead(element) {
  if (window.gsap) return void window.gsap.getProperty(element, "x");
  // An imported GSAP is known only by its timelines.
  const timeline = /** @type {any} */ ([...registered().values()].find((one) => "getTweensOf" in one));
  if (timeline) new timeline.constructor({ paused: true }).set(element, { x: "+=0", immediateRender: true }).kill();
}

/** @param {Element} element */
function move(element) {
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return;
  const { style } = element;
  let from = moves.get(element)?.from;
  if (from === undefined) {
    const original = element.getAttribute(ORIGINAL);
    if (original === null) element.setAttribute(ORIGINAL, getComputedStyle(element).translate.replace("none", ""));
    else style.translate = original;
    skipTransitions(element, ["translate"]);
    letGsapRead(element);
    skipTransitions(element, ["translate", "transform", "scale", "rotate"]);
    from = getComputedStyle(element).translate;
  } else if (![moves.get(element)?.written, ""].includes(style.translate)) {
    return;
  }
  const [x = "0px", y = "0px", z = ""] = from.replace("none", "").match(/calc\(.*?\)(?= |$)|\S+/g) ?? [];
  const by = (/** @type {string} */ axis) =>
    (numberAttribute(element, `data-${axis}`) ?? 0) - (numberAttribute(element, `data-hf-edit-base-${axis}`) ?? 0);
  const before = style.translate;
  style.translate = `calc(${x} + ${by("x")}px) calc(${y} + ${by("y")}px) ${z}`;
  moves.set(element, { from, written: style.translate });
  if (style.translate !== before) skipTransitions(element, ["translate"]);
}

/** From now on, unless something else takes over an element's `translate`. */
export function moveEdited() {
  follow({
    added: (top) => [...(top.matches(MOVED) ? [top] : []), ...top.querySelectorAll(MOVED)].forEach(move),
    changed(element, name) {
      const isLost = name === "style" && moves.has(element) && !Reflect.get(element, "style").translate;
      if (isLost || (/^data-(hf-edit-base-)?[xy]$/.test(name) && element.matches(MOVED))) move(element);
    },
  });
}
