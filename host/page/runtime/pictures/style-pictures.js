// The pictures that styles name: loading them, and giving those that move the still of the film's time.
import { catchUp, follow, shadowRoots, within } from "../dom/changes.js";
import { GRADED, gradedSheet } from "../effects/graded-pictures.js";
import { hasTime, timeOf } from "./moving-pictures.js";
import { isKnownStill, moving, stillOf } from "./picture-files.js";
import { adopt, makeSheet, rulesIn, skipTransitions, styleOf } from "../dom/sheets.js";

/** @typedef {{ element: Element, pseudo: string, property: string, value: string, urls: string[] }} Use */

const prelude = window.__motionbox;

const PROPERTIES = ["background-image", "mask-image", "border-image-source", "list-style-image", "content"];
const RARE_PSEUDOS = /::(marker|backdrop|first-letter|first-line|placeholder|file-selector-button|details-content)/g;
const PICTURE = /url\("((?:http|data:|blob:)(?:\\.|[^"\\])*)"\)/g;
/** As Chromium writes out a change between two pictures, which it reads only with a prefix. */
const CROSS_FADE = /(?<!-)cross-fade\((url\("[^"]*"\)) ([\d.e+-]+)%, (url\("[^"]*"\))\)/g;
const NAMES_FILE = /url\((?!["']?#)|image-set\(/;
const RESTYLING = ["class", "id", "href", "hidden", "open", "data-motionbox-off"];
const MARK = "data-motionbox-picture";

/** @type {Set<Element>} Elements under which a style may name a new picture. */
const restyled = new Set();
/** What the sheets' rules with pictures depend on. */
let rules = { text: "", pseudos: [""], selectors: "", isAnimated: false, isInVariable: false };
let hasOtherSheets = false;
/** @type {Set<Element>} */
let animated = new Set();

follow({
  added: (top) => restyled.add(top),
  changed(element, name) {
    if (name === "style") {
      const css = element.getAttribute(name);
      if (css?.includes("url(") || (rules.isInVariable && css?.includes("var("))) restyled.add(element);
    } else if (RESTYLING.includes(name) || rules.selectors.includes(`[${name}`)) {
      restyled.add(/[+~]|:has\(/.test(rules.selectors) ? document.documentElement : element);
    }
  },
  restyled: () => (hasOtherSheets = true),
});

/** @param {Animation} animation @returns {boolean} */
const namesPicture = ({ effect }) =>
  effect instanceof KeyframeEffect &&
  effect.getKeyframes().some((keyframe) => NAMES_FILE.test(Object.values(keyframe).join()));
/** Whether a script's animation names a picture. */
let isScripted = document.getAnimations().some(namesPicture);
const { animate } = Element.prototype;
Element.prototype.animate = function (keyframes, options) {
  const animation = animate.call(this, keyframes, options);
  isScripted ||= namesPicture(animation);
  return animation;
};

function readSheets() {
  const sheets = [document, ...shadowRoots()].flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
  const all = sheets.filter((sheet) => sheet !== stills && sheet !== gradedSheet).flatMap(rulesIn);
  const named = all.filter(
    (rule) => !(rule instanceof CSSFontFaceRule) && NAMES_FILE.test(styleOf(rule)?.cssText ?? ""),
  );
  const text = named.map(({ cssText }) => cssText).join();
  if (text !== rules.text) restyled.add(document.documentElement);
  const selectors = named.map((rule) => Reflect.get(rule, "selectorText")).join();
  const pseudos = ["", "::before", "::after", ...new Set(selectors.match(RARE_PSEUDOS))];
  const isAnimated = named.some((rule) => rule instanceof CSSKeyframeRule);
  rules = { text, pseudos, selectors, isAnimated, isInVariable: /--[\w-]+:[^;]*url\(/.test(text) };
  hasOtherSheets = false;
}

/** @param {string} text A CSS string's inside. @returns {string} */
const unescape = (text) =>
  text.replace(/\\(?:([\da-f]{1,6}) ?|(.))/gi, (_, code, own) => own ?? String.fromCodePoint(parseInt(code, 16)));

/** @param {Element} element @returns {Use[]} */
function usesOf(element) {
  if (!element.checkVisibility()) return [];
  return rules.pseudos.flatMap((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (["::before", "::after"].includes(pseudo) && style.content === "none") return [];
    return PROPERTIES.flatMap((property) => {
      const value = style.getPropertyValue(property);
      if (!value.includes("url(") || (property === "content" && element.hasAttribute(GRADED))) return [];
      return { element, pseudo, property, value, urls: [...value.matchAll(PICTURE)].map(([, url]) => unescape(url)) };
    });
  });
}

/** @type {Map<string, { picture: HTMLImageElement, done: Promise<unknown> }>} Kept, so that the browser keeps each. */
const loads = new Map();

/** @param {string} url @returns {Promise<unknown> | undefined} */
function load(url) {
  if (url.startsWith("data:") || url.startsWith(`${location.href}#`)) return;
  if (loads.has(url)) return loads.get(url)?.done;
  const picture = Object.assign(new Image(), { src: url });
  // `mask: url(shapes.svg#star)` names a part of a document.
  const done = picture
    .decode()
    .catch(
      () => /#|^blob:/.test(url) || prelude.problems.push(`${prelude.nameOf(url)} is missing, or is not a picture`),
    );
  loads.set(url, { picture, done });
  return done;
}

/** Overrides each use of a picture that moves. */
const stills = makeSheet("");
/** @type {Set<Element>} The elements that it has rules for. */
let overridden = new Set();
/** @type {Map<string, HTMLImageElement>} Its pictures. */
let loaded = new Map();

/** @template T @param {() => T} work @returns {T} What it gives while the styles are as the film wrote them. */
function withoutStills(work) {
  if (overridden.size === 0) return work();
  /** @param {boolean} disabled */
  const turn = (disabled) => {
    stills.disabled = disabled;
    for (const element of overridden) skipTransitions(element, PROPERTIES);
  };
  turn(true);
  const result = work();
  turn(false);
  return result;
}

/** @param {Use} use @returns {Promise<Use | null>} With stills, if any of its pictures moves. */
async function stopped(use) {
  /** @type {(string | null)[]} */
  const found = [];
  for (const url of use.urls) {
    const picture = isKnownStill(url) || url.startsWith(`${location.href}#`) ? null : await moving(url);
    found.push(picture && (await stillOf(picture, url, timeOf(use.element) ?? 0)));
  }
  const urls = found.filter((still) => still !== null);
  if (urls.length === 0) return null;
  const value = use.value
    .replace(PICTURE, (whole) => found.shift()?.replace(/.+/, 'url("$&")') ?? whole)
    .replace(CROSS_FADE, (_, from, share, to) => `-webkit-cross-fade(${from}, ${to}, ${1 - share / 100})`);
  if (!CSS.supports(use.property, value)) {
    const problem = `an animated picture cannot be timed in ${use.property}: ${use.value.slice(0, 200)}; use an <img>`;
    prelude.problems.push(problem.replaceAll(`${location.origin}/`, ""));
  }
  return { ...use, value, urls };
}

/** @param {Use[]} uses */
async function override(uses) {
  prelude.isOpaque = true;
  const urls = uses.flatMap((use) => use.urls);
  const pictures = new Map(urls.map((src) => [src, loaded.get(src) ?? Object.assign(new Image(), { src })]));
  await Promise.all([...pictures.values()].map((picture) => picture.decode()));
  const [before, elements] = [overridden, [...new Set(uses.map(({ element }) => element))]];
  [loaded, overridden] = [pictures, new Set(elements)];
  for (const element of before) if (!overridden.has(element)) element.removeAttribute(MARK);
  for (const [index, element] of elements.entries()) {
    element.setAttribute(MARK, String(index));
    adopt(element.getRootNode(), stills);
  }
  const texts = uses.map(({ element, pseudo, property, value }) => {
    // An important inline style beats any rule.
    const style = styleOf(element);
    if (!pseudo && style?.getPropertyPriority(property)) style.setProperty(property, style.getPropertyValue(property));
    return `[${MARK}="${element.getAttribute(MARK)}"]${pseudo} { ${property}: ${value} !important }`;
  });
  stills.replaceSync(`@layer motionbox-off { ${texts.join("\n")} }`);
  for (const element of new Set([...before, ...elements])) skipTransitions(element, PROPERTIES);
}

/** @returns {Promise<void>} Resolves once the styles' pictures have loaded, and show the film's time. */
export async function showStylePictures() {
  catchUp();
  if (hasOtherSheets) readSheets();
  const tops = [...restyled].filter(({ isConnected }) => isConnected);
  restyled.clear();
  const elements = new Set([...tops.flatMap(within), ...overridden, ...animated]);
  for (const root of shadowRoots()) {
    if (elements.has(root.host)) for (const element of root.querySelectorAll("*")) elements.add(element);
  }
  const animations = rules.isAnimated || isScripted ? document.getAnimations() : [];
  animated = new Set(animations.flatMap(({ effect }) => Reflect.get(effect ?? {}, "target") ?? []));
  for (const element of animated) elements.add(element);
  if (elements.size === 0) return;
  const uses = withoutStills(() => [...elements].flatMap(usesOf));
  const images = [...elements].filter((element) => element instanceof SVGImageElement);
  const urls = images.map(({ href }) => new URL(href.baseVal, document.baseURI).href);
  const inline = images.filter((_, index) => urls[index].startsWith("data:"));
  await Promise.all([...urls, ...uses.flatMap((use) => use.urls)].map(load));
  await Promise.allSettled(inline.map((image) => Reflect.get(image, "decode").call(image)));
  const moved = (await Promise.all(uses.map(stopped))).filter((use) => use !== null);
  // Until the film is built its scripts see their own styles.
  if (!hasTime()) for (const { element } of moved) restyled.add(element);
  else if (moved.length + overridden.size > 0) await override(moved);
}
