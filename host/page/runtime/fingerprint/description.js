// One walk of the page, which lists all that shows or takes room, and all that this draws on.
import { COST, spend } from "./budget.js";
import { gradeKeys } from "../effects/graded-pictures.js";
import { urlsIn } from "./looks.js";
import { isLossy } from "./styles.js";

/** @typedef {import("./looks.js").Look} Look */
/** @typedef {(string | number | boolean | null)[]} Parts */

/** Attributes that act only through computed values, and those that the runtime sets as it loads pictures. */
const INDIRECT = /^(class|style|data-.*|poster|loading)$/;
const MAX_ELEMENTS = 3000;
/** Marks, which no text or number can be taken for. */
const [OPEN, CLOSE, NEXT] = [true, false, null];

/** @param {string} url @returns {string | null} The id that it names in this page. */
export function idIn(url) {
  const at = url.indexOf("#");
  if (at < 0 || (at > 0 && URL.parse(url.slice(0, at), document.baseURI)?.href !== document.URL)) return null;
  try {
    return decodeURIComponent(url.slice(at + 1));
  } catch {
    return url.slice(at + 1);
  }
}

export class Description {
  /** @type {Parts} The tree, and all else that layout follows from. */
  layout = [];
  /** @type {Parts} What can change while layout stands. */
  paint = [];
  /** @type {Parts} What each video shows. */
  shots = [];
  /** @type {(Element | Text)[]} Those that are laid out. */
  nodes = [];
  /** @type {Set<string>} The files and elements that are named. */
  urls = new Set();
  isOpaque = false;
  /** @type {Set<Element>} */
  #described = new Set();
  /** @type {{ element: Element, parent: Look | null, place: number }[]} Those that are laid out, but left out. */
  #hidden = [];
  /** @type {Element[]} */
  #blind = [];
  /** @type {Set<Element>} Those that are named. */
  #targets = new Set();
  #counts = false;
  #looks;
  #footage;

  /** @param {import("./changes.js").Changes} changes @param {Map<Element, unknown>} footage */
  constructor({ looks, styles }, footage) {
    this.#looks = looks;
    this.#footage = footage;
    this.layout.push(styles.named, innerWidth, innerHeight, document.compatMode, document.baseURI);
    for (const meta of document.getElementsByTagName("meta")) this.layout.push(meta.outerHTML);
    this.#add(document.documentElement, null, false);
    for (const { element, parent, place } of this.#counts ? [...this.#hidden] : []) {
      if (!looks.counts(element)) continue;
      this.layout.push(NEXT, place);
      this.#add(element, parent, true);
    }
    this.#addTargets();
    if (styles.needsSource || this.#blind.length > 0) this.#addSource(styles.source);
    for (const name of ["animate", "animateMotion", "animateTransform", "set"]) {
      for (const one of document.getElementsByTagName(name))
        this.isOpaque ||= one instanceof SVGAnimationElement && this.#described.has(one.targetElement ?? one);
    }
    spend(this.#described.size * COST.value);
  }

  /** @param {Element} element @param {Look} look */
  #addOwn(element, look) {
    const { layout, paint } = this;
    this.#described.add(element);
    this.isOpaque ||= this.#described.size > MAX_ELEMENTS || look.isOpaque;
    this.#counts ||= look.hasCounter;
    if (look.isBlind) this.#blind.push(element);
    layout.push(OPEN, look.text, look.placeText);
    paint.push(OPEN, look.paintText);
    for (const name of element.getAttributeNames())
      if (!INDIRECT.test(name)) (name === "transform" ? paint : layout).push(name, element.getAttribute(name));
    for (const url of look.urls) this.urls.add(url);
    for (const { style, names } of look.pseudos) {
      const values = names.map((name) => `${name}:${style.getPropertyValue(name)}`).join("\n");
      paint.push(values);
      for (const url of urlsIn(values)) this.urls.add(url);
      spend(names.length * COST.value);
    }
    // Values are written with six digits, and the browser also draws by where an animation is going.
    for (const effect of this.#looks.animations.of(element)) {
      if (!effect.state) effect.advance();
      this.isOpaque ||= !effect.isTimed;
      paint.push(effect.keyframes, effect.state);
    }
    const grade = gradeKeys.get(element);
    if (grade) paint.push(grade);
    if (element instanceof HTMLImageElement) {
      layout.push(element.currentSrc, element.naturalWidth);
      this.urls.add(element.src).add(element.currentSrc);
    } else if (element instanceof HTMLVideoElement) {
      this.isOpaque ||= element.controls || !this.#footage.has(element);
      layout.push(element.videoWidth, element.videoHeight);
      this.shots.push(JSON.stringify(this.#footage.get(element) ?? null));
    } else if (element instanceof HTMLCanvasElement) {
      // What does not show may be stale, or unknown.
      const drawn = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
      const content = drawn ? (window.__motionbox.canvases?.contentOf(element) ?? null) : "";
      this.isOpaque ||= content === null;
      paint.push(content);
    } else if (element instanceof SVGElement && "href" in element && !(element instanceof SVGAElement)) {
      this.urls.add(/** @type {SVGAnimatedString} */ (element.href).baseVal.trim());
    }
  }

  /**
   * Adds an element that is laid out, unless it takes no room and paints nothing.
   * @param {Element} element
   * @param {Look | null} parent
   * @param {boolean} keepsHidden
   */
  #add(element, parent, keepsHidden) {
    const { layout } = this;
    const look = this.#looks.at(element, parent);
    // These two give their background to the whole frame.
    if (parent && element !== document.body) {
      if (!look.isDisplayed) return;
      if (!keepsHidden && look.isAside && (look.isClear || (!look.isVisible && !this.#looks.paints(element))))
        return void this.#hidden.push({ element, parent, place: layout.length });
    }
    this.#addOwn(element, look);
    this.nodes.push(element);
    if (look.scrolls) layout.push(NEXT, element.scrollLeft, element.scrollTop);
    const first = element.matches("video, canvas") ? null : element.firstChild;
    for (let child = first; child && !this.isOpaque; child = child.nextSibling) {
      if (child instanceof Element) this.#add(child, look, keepsHidden || look.spans);
      else if (child instanceof Text) this.#addText(child, look);
    }
    layout.push(CLOSE);
  }

  /** @param {Text} node @param {Look} parent */
  #addText(node, parent) {
    const { data } = node;
    if (!parent.collapses || !/^[ \t\n]+$/.test(data)) {
      this.layout.push(NEXT, data);
      this.nodes.push(node);
      return;
    }
    // The spaces on both sides of what is left out are one.
    const space = data.includes("\n") ? "\n" : " ";
    if (this.layout.at(-2) !== NEXT || this.layout.at(-1) !== space) this.layout.push(NEXT, space);
  }

  /** Adds all of a gradient, a symbol or the like, displayed or not. @param {Element} element @param {Look | null} parent */
  #addWhole(element, parent) {
    const look = this.#looks.at(element, parent);
    this.#addOwn(element, look);
    for (let child = element.firstChild; child && !this.isOpaque; child = child.nextSibling) {
      if (child instanceof Element) this.#addWhole(child, look);
      else if (child instanceof Text) this.layout.push(NEXT, child.data);
    }
    this.layout.push(CLOSE);
  }

  /** Adds what a named element inherits from, and measures by. @param {Element | null} element @returns {Look | null} */
  #addAncestor(element) {
    if (!element) return null;
    const look = this.#looks.at(element, this.#addAncestor(element.parentElement));
    this.#addOwn(element, look);
    if (element instanceof SVGSVGElement) this.layout.push(look.style.width, look.style.height);
    return look;
  }

  /** Adds the elements that are named, and those that these name. */
  #addTargets() {
    for (const url of this.urls) {
      const id = idIn(url);
      const target = id && document.getElementById(id);
      if (!(target instanceof SVGElement) || this.#targets.has(target)) continue;
      this.#targets.add(target);
      this.layout.push(NEXT, id);
      this.#addWhole(target, this.#addAncestor(target.parentElement));
    }
  }

  /** @param {string} css Any element that it names is added. */
  #follow(css) {
    for (const [, id] of css.matchAll(/url\(\s*["']?(#[^"')\s]*)/gi)) this.urls.add(id);
    this.#addTargets();
  }

  /** What cannot be looked into is known by all that could style it. @param {string | null} source The sheets. */
  #addSource(source) {
    this.isOpaque ||= source === null;
    this.layout.push(source);
    this.#follow(source ?? "");
    /** @type {Set<Element>} */
    const added = new Set();
    /** @param {Element | null} element */
    const add = (element) => {
      if (!element || added.has(element)) return;
      added.add(element);
      const inline = element.getAttribute("style") ?? "";
      this.isOpaque ||= isLossy(inline);
      this.paint.push(inline, String([...this.#looks.matches.of(element)].map(({ index }) => index).sort()));
      if (inline.includes("#")) this.#follow(inline);
      add(element.parentElement);
    };
    this.#blind.forEach(add);
    for (const target of this.#targets) {
      this.paint.push(target.outerHTML);
      [target, ...target.querySelectorAll("*")].forEach(add);
    }
  }
}
