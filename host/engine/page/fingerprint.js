// All that decides a frame's pixels, apart from the files that the page loaded, as text. Two frames with the same text
// look the same. A frame that cannot be described is opaque, and has none.
import { REACHES_OUT, currentStyles, isLossy, referencesIn, withoutVariables } from "./fingerprint-styles.js";
import { moving } from "./moving-pictures.js";

const prelude = window.__motionbox;

/** Elements whose picture, or whose state, their markup does not tell. */
const OPAQUE = `canvas, iframe, frame, object, embed, marquee, progress, input, textarea, select, dialog, [popover],
  animate, animateMotion, animateTransform, set, [controls]`;
/** What could show, or change what shows, from inside a hidden clip; and where that is so of any content. */
const LEAKS = 'dialog, [popover], q, base, meta, [style*="visible !important"], [style*="anchor-name"]';
const SENSITIVE = "ol, ul, menu, svg, details, fieldset, form, [dir=auto i], bdi";
const TIMING = /^data-(start|duration|variable-values|composition-variables)$/;
/** Describing more would cost a good part of drawing it. */
const MAX_ELEMENTS = 3000;

/** @param {Element} element @returns {boolean} Whether it is a hidden clip that takes no room. */
function isOutOfSight(element) {
  if (!element.hasAttribute("data-motionbox-off")) return false;
  const { display, position, visibility } = getComputedStyle(element);
  const isAside = display === "none" || (visibility === "hidden" && ["absolute", "fixed"].includes(position));
  return isAside && !element.querySelector(LEAKS) && !element.parentElement?.closest(SENSITIVE);
}

class Description {
  /** @type {unknown[]} */
  parts = [];
  /** @type {Map<Element, number>} */
  places = new Map();
  /** @type {Element[]} */
  omitted = [];
  /** @type {string[]} Declarations of custom properties, which count only if something reads them. */
  variables = [];
  /** The values of all attributes. */
  values = "";
  isOpaque = false;

  /** @param {import("./fingerprint-styles.js").Styles} styles @param {Set<Element>} kept Hidden clips that count all the same. */
  constructor(styles, kept) {
    this.styles = styles;
    this.kept = kept;
    this.#add(document.documentElement);
  }

  /** @param {Element} element */
  #addTag(element) {
    this.places.set(element, this.places.size);
    this.parts.push(1, element.localName, element instanceof HTMLElement || element.namespaceURI);
    const seesTiming = this.styles.seesTiming || element.getAttribute("style")?.includes("attr(");
    for (const { name, namespaceURI, value } of element.attributes) {
      if ((name === "poster" && element instanceof HTMLVideoElement) || (!seesTiming && TIMING.test(name))) continue;
      this.isOpaque ||= name === "style" && isLossy(value);
      const holdsVariables = name === "style" && element.matches("html, [data-composition-id]");
      this.parts.push(name, namespaceURI, holdsVariables ? withoutVariables(value, this.variables) : value);
      if (value.includes("(") || name.endsWith("href")) this.values += name === "style" ? `${value}\n` : `(${value})\n`;
    }
  }

  /** @param {Element} element */
  #add(element) {
    if (!this.styles.reachesOut && !this.kept.has(element) && isOutOfSight(element)) {
      this.omitted.push(element);
      if (this.styles.seesSiblings) this.#addTag(element);
      return;
    }
    this.#addTag(element);
    this.isOpaque ||= this.places.size > MAX_ELEMENTS || element.shadowRoot !== null || element.matches(OPAQUE);
    if (this.isOpaque) return;
    if (element.scrollTop || element.scrollLeft) this.parts.push(2, element.scrollTop, element.scrollLeft);
    const isSource = ["script", "style"].includes(element.localName) && getComputedStyle(element).display === "none";
    for (let child = isSource ? null : element.firstChild; child; child = child.nextSibling) {
      if (child instanceof Element) this.#add(child);
      else if (child instanceof Text) this.parts.push(3, child.data);
    }
    this.parts.push(4);
  }

  /** @returns {Element[]} The omitted clips that what shows may draw on, such as for a gradient that is defined there. */
  needed() {
    if (REACHES_OUT.test(this.values) || this.values.includes("sibling-")) return this.omitted;
    const references = `${this.styles.references}\n${referencesIn(this.values)}\n${this.variables}`;
    /** @param {Element} element */
    const isUsed = ({ id }) => id && (!/^[\w-]+$/.test(id) || references.includes(`#${id}`));
    const defined = (/** @type {Element} */ clip) => [...clip.querySelectorAll(":is(svg, svg *)[id]")];
    return this.omitted.filter((clip) => (clip.matches("svg") && isUsed(clip)) || defined(clip).some(isUsed));
  }

  /** @returns {unknown[]} */
  #animations() {
    return document.getAnimations().flatMap((animation) => {
      const { effect } = animation;
      // Its ends come from earlier frames, and it overrides even a clip's hiding.
      this.isOpaque ||= animation instanceof CSSTransition;
      if (!(effect instanceof KeyframeEffect) || !effect.target || !this.places.has(effect.target)) return [];
      const { progress, currentIteration } = effect.getComputedTiming();
      const name = animation instanceof CSSAnimation && animation.animationName;
      const keyframes = JSON.stringify(effect.getKeyframes());
      this.values += keyframes;
      return [
        this.places.get(effect.target),
        effect.pseudoElement,
        effect.composite,
        name,
        keyframes,
        progress,
        currentIteration,
      ];
    });
  }

  /** @param {Map<Element, unknown>} footage @returns {Promise<string | null>} */
  async text(footage) {
    const animations = this.#animations();
    const shots = [];
    for (const element of this.isOpaque ? [] : this.places.keys()) {
      if (element instanceof HTMLImageElement && element.src)
        this.isOpaque ||= Boolean(await moving(element.src).catch(() => true));
      if (!(element instanceof HTMLVideoElement)) continue;
      this.isOpaque ||= !footage.has(element);
      shots.push(footage.get(element));
    }
    const variables = [...this.styles.variables, ...this.variables];
    const read = `${this.styles.references}\n${referencesIn(this.values + variables.join())}`;
    const used = variables.filter((one) => !this.styles.isWhole || read.includes(one.split(":")[0]));
    return this.isOpaque ? null : JSON.stringify([document.compatMode, this.parts, animations, shots, used]);
  }
}

/**
 * @param {Map<Element, unknown>} footage What each video shows.
 * @returns {Promise<{ styles: string, page: string } | null>} Null for an opaque frame.
 */
export async function fingerprint(footage) {
  const styles = currentStyles();
  const isHandled = document.activeElement !== document.body || location.hash || getSelection()?.type === "Range";
  if (prelude.isOpaque || styles.isOpaque || isHandled) return null;
  let description = new Description(styles, new Set());
  for (let needed; (needed = description.needed()).length > 0;)
    description = new Description(styles, new Set([...description.kept, ...needed]));
  const page = await description.text(footage);
  return page === null ? null : { styles: styles.text, page };
}
