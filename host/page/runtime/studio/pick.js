// What the person points at in the Studio: which element that is, and where it was written.
import { mounts } from "../composition/mounts.js";

const prelude = window.__motionbox;
const BOUND = "[data-var-text], [data-om-var]";
const PICTURES = "img, video, canvas, iframe, input, textarea, select, progress, svg *";
const MAX_HTML = 600;
/** Below the first opacity a thing cannot be picked. Below the second it loses to anything clearer. */
const [UNSEEN, FAINT] = [0.02, 0.35];

// Hit testing knows the order of painting, transforms and clipping, but skips what ignores the pointer.
const pickable = new CSSStyleSheet();
pickable.replaceSync("@layer { * { pointer-events: auto !important } }");

/** @param {Element | null} element @returns {number} */
const opacityOf = (element) =>
  element ? Number(getComputedStyle(element).opacity) * opacityOf(element.parentElement) : 1;

/** @param {string} colour As computed. @returns {number} */
const alphaOf = (colour) => Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);

/** @param {Element} element @returns {number[]} Left, top, width and height. */
function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x, y, width, height];
}

/** @param {Element} element @param {number} x @param {number} y @returns {boolean} */
function paints(element, x, y) {
  if (element.matches(PICTURES)) return true;
  const style = getComputedStyle(element);
  if (alphaOf(style.backgroundColor) > 0 || style.backgroundImage !== "none") return true;
  if (/[1-9]/.test(style.borderWidth) || style.boxShadow !== "none") return true;
  if (["::before", "::after"].some((part) => getComputedStyle(element, part).content !== "none")) return true;
  const range = document.createRange();
  const lines = [...element.childNodes]
    .filter((node) => node instanceof Text && node.data.trim())
    .flatMap((node) => (range.selectNodeContents(node), [...range.getClientRects()]));
  return lines.some(({ left, top, right, bottom, height }) => {
    const slack = height / 3;
    return x >= left - slack && x <= right + slack && y >= top - slack && y <= bottom + slack;
  });
}

/** @param {number} x @param {number} y @returns {Element | undefined} The smallest thing that can be seen there. */
function elementAt(x, y) {
  if (!document.adoptedStyleSheets.includes(pickable)) document.adoptedStyleSheets.push(pickable);
  const seen = [];
  for (const element of document.elementsFromPoint(x, y)) {
    const opacity = opacityOf(element);
    if (opacity < UNSEEN || element.contains(document.body)) continue;
    const [, , width, height] = boxOf(element);
    const rank = paints(element, x, y) ? Number(opacity < FAINT) : 2;
    seen.push({ element, rank, area: width * height });
    const cover = element.matches("video") ? 1 : alphaOf(getComputedStyle(element).backgroundColor);
    if (cover * opacity > 0.98) break;
  }
  let element = seen.sort((a, b) => a.rank - b.rank || a.area - b.area)[0]?.element;
  // Nobody means one letter of a text that a script has split up.
  while (element?.textContent?.length === 1 && element.matches("span:not([id], [data-om-id])")) {
    if (prelude.places.has(element) || !element.parentElement) break;
    element = element.parentElement;
  }
  return element;
}

/** @param {Error | undefined} maker @returns {SourcePlace | undefined} The nearest call in the film's own code. */
function callOf(maker) {
  const top = `${location.origin}/${location.pathname.split("/")[1]}/`;
  for (const [, url, line] of maker?.stack?.matchAll(/^(?: +at (?:.* \()?|.*@)(\S+):(\d+):\d+\)?$/gm) ?? []) {
    const file = url.replace(top, "").replace(/[?#].*/, "");
    if (!/:|(^|\/)(\.motionbox|vendor)\/|\.min\.js$/.test(file)) return { file: decodeURI(file), line: Number(line) };
  }
}

/** @param {Element | null} element @returns {SourcePlace | null} */
function sourceOf(element) {
  if (!element) return null;
  const place = prelude.places.get(element) ?? callOf(window.__motionboxStudio.makers.get(element));
  return place ? { file: place.file, line: place.line } : sourceOf(element.parentElement);
}

/** @param {Element} element @returns {string} A selector that finds it, and nothing else, in the running page. */
export function selectorOf(element) {
  for (const name of ["id", "data-om-id", "data-composition-id"]) {
    const value = CSS.escape(element.getAttribute(name) ?? "");
    const selector = name === "id" ? `#${value}` : `[${name}="${value}"]`;
    if (value && document.querySelectorAll(selector).length === 1) return selector;
  }
  const [parent, tag] = [element.parentElement, CSS.escape(element.localName)];
  if (!parent || element === document.body) return tag;
  const alike = [...parent.children].filter(({ localName }) => localName === element.localName);
  return `${selectorOf(parent)} > ${tag}${alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : ""}`;
}

/** @param {Element} element @returns {string} What its author called it, if anything. */
export const nameOf = (element) =>
  element.getAttribute("data-om-id") ||
  element.id ||
  element.getAttribute("data-hf-authored-id") ||
  (mounts.get(element)?.authoredId ?? "");

/** @param {Element | null} element @returns {import("../composition/mounts.js").Mount | undefined} */
const mountOf = (element) => (element ? (mounts.get(element) ?? mountOf(element.parentElement)) : undefined);

/** @param {Element} element @returns {string} */
const boundId = (element) => element.getAttribute("data-var-text") ?? element.getAttribute("data-om-var") ?? "";

/** @param {Element} element @returns {object | null} The variable behind its text. */
function bindingOf(element) {
  const bound = element.closest(BOUND);
  if (!bound) return null;
  const [id, mount] = [boundId(bound), mountOf(bound)];
  const value = (mount?.values ?? prelude.values)[id];
  if (!["string", "number"].includes(typeof value)) return null;
  const isOverridden = Object.hasOwn(JSON.parse(mount?.host.dataset.variableValues ?? "{}"), id);
  const { fontSize, fontWeight, textAlign } = getComputedStyle(bound);
  const look = { box: boxOf(bound), fontSize: Number.parseFloat(fontSize), fontWeight, textAlign };
  return { id, value, file: mount?.file ?? prelude.setup.entry, isOverridden, ...look };
}

/** @param {Element} element @returns {Values} Those that its text, or its own style, uses. */
function variablesOf(element) {
  const values = mountOf(element)?.values ?? prelude.values;
  const rules = [...document.styleSheets].flatMap((sheet) => {
    const isReadable = !sheet.href || sheet.href.startsWith(`${location.origin}/`);
    return isReadable ? [...sheet.cssRules].filter((rule) => rule instanceof CSSStyleRule) : [];
  });
  const styles = rules.filter((rule) => element.matches(rule.selectorText)).map((rule) => rule.style.cssText);
  const used = [...`${styles} ${element.getAttribute("style")}`.matchAll(/var\(\s*--([^\s,)]+)/g)].map(([, id]) => id);
  const texts = [element.closest(BOUND) ?? element, ...element.querySelectorAll(BOUND)].map(boundId);
  const source = element.getAttribute("src");
  return Object.fromEntries(
    Object.entries(values).filter(
      ([id, value]) => texts.includes(id) || used.includes(id) || (source && source === (value?.url ?? value)),
    ),
  );
}

/** @param {Element} element @param {{ id: string, box: number[] } | null} region @param {boolean} isBrief */
function describe(element, region, isBrief) {
  const brief = {
    box: region?.box ?? boxOf(element),
    tag: element.localName,
    name: region ? (window.__om.regionLabel?.(region.id) ?? region.id) : nameOf(element),
    className: element.classList[0] ?? "",
  };
  if (isBrief) return brief;
  const html = element.outerHTML.replace(/ data-(motionbox|hf-authored)[\w-]*="[^"]*"/g, "");
  return {
    ...brief,
    region: region?.id ?? null,
    target: region?.id ?? element.closest("[data-om-id]")?.getAttribute("data-om-id") ?? null,
    text: (element instanceof HTMLElement ? element.innerText : element.textContent)?.trim().slice(0, 200),
    selector: selectorOf(element),
    source: sourceOf(element),
    html: html.slice(0, MAX_HTML),
    variables: variablesOf(element),
    binding: bindingOf(element),
  };
}

/** @param {{ x: number, y: number, isBrief: boolean }} point @param {number} time */
export function pick({ x, y, isBrief }, time) {
  const element = elementAt(x, y);
  if (!element) return null;
  const [region, box] = [window.__om?.hitTest?.(x, y, time), boxOf(element)];
  if (!region?.box || region.box[2] * region.box[3] > box[2] * box[3]) return describe(element, null, isBrief);
  const canvas = document.elementsFromPoint(x, y).find((one) => one.matches("canvas"));
  return describe(canvas ?? element, region, isBrief);
}

/**
 * Finds an earlier pick again, at another time or in another load. It has no box while it cannot be seen.
 * @param {{ selector: string, region: string | null, isBrief: boolean }} picked
 * @param {number} time
 */
export function find({ selector, region, isBrief }, time) {
  const element = document.querySelector(selector);
  if (!element) return null;
  const box = region ? window.__om?.boxOf?.(region, time) : boxOf(element);
  const isSeen = box && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return { ...describe(element, region ? { id: region, box } : null, isBrief), box: isSeen ? box : null };
}
