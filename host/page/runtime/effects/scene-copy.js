// A still copy of a scene that looks as the scene does, wherever in the page it is put. A bare clone would lose what it
// inherits, the rules that name its ancestors, its animations' progress and its canvases' pictures.
import { adopt, makeSheet } from "../dom/sheets.js";

const { media, setup } = window.__motionbox;

const [COPY, SHELL, PART] = ["copy", "shell", "part"].map((name) => `data-motionbox-${name}`);
const UNSEEN = "audio, script, style, link, source:not(picture > *), track";
const SMIL = "animate, animateMotion, animateTransform, set";
const KEYFRAME_FIELDS = ["offset", "computedOffset", "easing", "composite"];

const STILL = "animation: none !important; transition: none !important";
const sheet = makeSheet(`@layer motionbox-off {
  [${COPY}] *, [${COPY}] ::before, [${COPY}] ::after, [${COPY}] ::marker { ${STILL} }
  [${SHELL}]::before, [${SHELL}]::after { content: none !important }
}`);

/** Readies the page for copies. */
export const allowCopies = () => adopt(document, sheet);

/** @param {Element} element @returns {CSSStyleDeclaration} */
const inlineOf = (element) => /** @type {HTMLElement} */ (element).style;

/** @param {Element} element @param {Record<string, string>} values */
function force(element, values) {
  for (const [name, value] of Object.entries(values)) inlineOf(element).setProperty(name, value, "important");
}

/** @param {Element} element @param {string} tag @returns {Element} An empty one that loads and runs nothing. */
function likeness(element, tag = element.localName) {
  const made = document.createElementNS(element.namespaceURI, tag);
  media.decks.delete(made);
  for (const attribute of element.attributes) {
    if (!/^(on.*|src|srcdoc|href|data|autoplay|layoutsubtree)$/.test(attribute.name))
      made.setAttributeNodeNS(/** @type {Attr} */ (attribute.cloneNode()));
  }
  return made;
}

/** @param {Element} element @returns {Element} What only keeps its place among its siblings. */
function placeholder(element) {
  const made = likeness(element, element.localName.includes("-") ? "div" : undefined);
  force(made, { display: "none" });
  return made;
}

/** @param {Node} node @param {Map<Element, Element>} copies Takes each element's. @returns {Node} */
function copyOf(node, copies) {
  if (!(node instanceof Element)) return node.cloneNode();
  if (node.matches(UNSEEN)) return placeholder(node);
  if (node.matches("iframe, object, embed")) throw new Error(`a scene with an <${node.localName}> cannot be drawn`);
  const isPicture = node.matches("video, canvas");
  const copy = isPicture ? likeness(node) : /** @type {Element} */ (node.cloneNode());
  copies.set(node, copy);
  if (node instanceof HTMLCanvasElement && node.width * node.height > 0)
    /** @type {HTMLCanvasElement} */ (copy).getContext("2d")?.drawImage(node, 0, 0);
  /** @param {Node} parent */
  const contents = ({ childNodes }) => [...childNodes].map((child) => copyOf(child, copies));
  if (!isPicture) for (const child of contents(node)) copy.append(child);
  if (node.shadowRoot) {
    const shadow = copy.shadowRoot ?? copy.attachShadow({ mode: "open" });
    shadow.replaceChildren(...contents(node.shadowRoot));
    const own = [...node.shadowRoot.querySelectorAll("style")].map((style) => style.cloneNode(true));
    shadow.append(...own);
    shadow.adoptedStyleSheets = [...node.shadowRoot.adoptedStyleSheets, makeSheet(`* { ${STILL} }`)];
  }
  return copy;
}

/** @param {Element} scene @param {Map<Element, Element>} copies @returns {string} Rules for pseudo-elements. */
function freezeAnimations(scene, copies) {
  const shadows = [...copies.keys()].flatMap(({ shadowRoot }) => shadowRoot?.getAnimations() ?? []);
  let rules = "";
  for (const { effect } of [...scene.getAnimations({ subtree: true }), ...shadows]) {
    const copy = effect instanceof KeyframeEffect && effect.target && copies.get(effect.target);
    if (!copy || !effect.target) continue;
    const style = getComputedStyle(effect.target, effect.pseudoElement);
    const keys = new Set(effect.getKeyframes().flatMap(Object.keys));
    const names = [...keys]
      .filter((key) => !KEYFRAME_FIELDS.includes(key))
      .map((key) => (key.startsWith("--") ? key : key.replace(/[A-Z]/g, "-$&").toLowerCase()));
    const values = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
    if (!effect.pseudoElement) {
      force(copy, values);
      continue;
    }
    const mark = copy.getAttribute(PART) ?? String(++parts);
    copy.setAttribute(PART, mark);
    const declarations = Object.entries(values).map(([name, value]) => `${name}: ${value} !important`);
    rules += `[${PART}="${mark}"]${effect.pseudoElement} { ${declarations.join(";")} }`;
  }
  return rules;
}
let parts = 0;

/** Shows the copy, at the place that the scene has in the frame. @param {HTMLElement} scene @param {Element} copy */
function place(scene, copy) {
  for (const name of ["data-motionbox-off", "data-motionbox-cut"]) copy.removeAttribute(name);
  force(copy, { opacity: "1", visibility: "visible", position: "absolute" });
  const { width, height, display } = getComputedStyle(scene);
  if (scene.offsetWidth === 0 || scene.offsetHeight === 0)
    return force(copy, {
      inset: "0",
      ...(display === "none" && !("motionboxOff" in scene.dataset) && { display: "block" }),
    });
  let [left, top] = [0, 0];
  for (let box = /** @type {Element | null} */ (scene); box instanceof HTMLElement; box = box.offsetParent) {
    left += box.offsetLeft + (box === scene ? 0 : box.clientLeft);
    top += box.offsetTop + (box === scene ? 0 : box.clientTop);
  }
  force(copy, { inset: `${top}px auto auto ${left}px`, margin: "0", width, height });
}

/** @param {Element} element @param {Element} copy @returns {Element} The copy, in boxless copies of its ancestors. */
function inAncestors(element, copy) {
  const parent = element.parentElement;
  if (!parent || parent === document.body) return copy;
  const shell = likeness(parent, parent.localName.includes("-") ? "div" : undefined);
  for (const name of ["data-motionbox-off", "data-motionbox-cut"]) shell.removeAttribute(name);
  shell.setAttribute(SHELL, "");
  force(shell, { display: "contents" });
  for (const child of parent.children) shell.append(child === element ? copy : placeholder(child));
  return inAncestors(parent, shell);
}

/**
 * Chromium leaves out a canvas that lies in a transition's, so a picture in its style takes its place.
 * @param {Element} copy Laid out.
 * @returns {Element} What now stands there.
 */
function pictured(copy) {
  if (!(copy instanceof HTMLCanvasElement) || copy.width * copy.height === 0) return copy;
  const [style, picture] = [getComputedStyle(copy), Object.assign(new Image(), { src: copy.toDataURL() })];
  force(picture, Object.fromEntries([...style].map((name) => [name, style.getPropertyValue(name)])));
  copy.replaceWith(picture);
  return picture;
}

/**
 * @param {HTMLElement} scene
 * @param {Element} holder Takes the copy.
 * @returns {Promise<HTMLElement>} A box as large as the frame, once all in it has loaded.
 */
export async function copyScene(scene, holder) {
  /** @type {Map<Element, Element>} */
  const copies = new Map();
  const copy = /** @type {Element} */ (copyOf(scene, copies));
  const rules = freezeAnimations(scene, copies);
  place(scene, copy);
  const frame = document.createElement("div");
  frame.setAttribute(COPY, "");
  frame.style.cssText = `all: unset; display: block; position: relative; overflow: hidden; container-type: size;
    width: ${setup.width}px; height: ${setup.height}px`;
  frame.append(inAncestors(scene, copy));
  if (rules)
    frame.append(Object.assign(document.createElement("style"), { textContent: `@layer motionbox-off { ${rules} }` }));
  const scrolled = [...copies].filter(([{ scrollLeft, scrollTop }]) => scrollLeft || scrollTop);
  holder.append(frame);
  for (const [{ scrollLeft: left, scrollTop: top }, own] of scrolled) own.scrollTo({ left, top, behavior: "instant" });
  for (const [original, own] of copies) {
    if (original instanceof SVGSVGElement && original.querySelector(SMIL))
      /** @type {SVGSVGElement} */ (own).setCurrentTime(original.getCurrentTime());
  }
  const pictures = [...copies.values()].map(pictured).filter((one) => one instanceof HTMLImageElement);
  await Promise.allSettled(pictures.map((picture) => Object.assign(picture, { loading: "eager" }).decode()));
  return frame;
}
