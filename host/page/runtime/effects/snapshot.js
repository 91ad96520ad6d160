// A picture of an element, for a preview in a browser that lacks `drawElementImage`. It is an SVG image that holds the
// element with its computed styles. Such an image loads nothing, so every file goes into it.
import { rulesIn } from "../dom/sheets.js";

const URLS = /url\("((?!#|data:)(?:\\.|[^"\\])*)"\)/g;
const UNCOPIED = /^(animation|transition|--|perspective-origin|(inline|block)-size)/;
const MAX_FILES = 200;

/** @type {Map<string, Promise<string>>} */
const files = new Map();

/** @param {string} url @returns {Promise<string>} */
async function read(url) {
  const [blob, reader] = [await (await fetch(url)).blob(), new FileReader()];
  await new Promise((resolve) => ((reader.onloadend = resolve), reader.readAsDataURL(blob)));
  return String(reader.result);
}

/** @param {string} url @returns {Promise<string>} The file as a data URL. One that does not load is reported elsewhere. */
function inlined(url) {
  if (url.startsWith("data:")) return Promise.resolve(url);
  if (files.size > MAX_FILES) files.clear();
  const known = files.get(url) ?? read(url).catch(() => "data:,");
  if (!url.startsWith("blob:")) files.set(url, known);
  return known;
}

/** @param {string} css @param {string} base @returns {Promise<string>} */
async function withFiles(css, base = document.baseURI) {
  const own = css.replaceAll(`url("${location.href}#`, 'url("#');
  const found = await Promise.all([...own.matchAll(URLS)].map(([, url]) => inlined(new URL(url, base).href)));
  return own.replace(URLS, () => `url("${found.shift()}")`);
}

/** @param {CSSStyleDeclaration} style @returns {Promise<string>} */
function declarationsOf(style) {
  const names = [...style].filter((name) => !UNCOPIED.test(name));
  return withFiles(names.map((name) => `${name}:${style.getPropertyValue(name)}`).join(";"));
}

/** @param {Element} element @returns {string | undefined} The URL of the picture that it shows, if it is one. */
function pictureOf(element) {
  if (element instanceof HTMLCanvasElement) return element.toDataURL();
  if (element instanceof HTMLVideoElement) return element.poster;
  return element instanceof HTMLImageElement ? element.currentSrc : undefined;
}

/** @param {string} text @returns {string} */
const unquoted = (text) =>
  text
    .trim()
    .replace(/^["']|["']$/g, "")
    .toLowerCase();

/** @param {Set<string>} families @returns {Promise<string[]>} The rules of their faces that the page has loaded. */
function fontRules(families) {
  const loaded = [...document.fonts].filter(({ status }) => status === "loaded");
  const rules = [...document.styleSheets].flatMap(rulesIn).filter((rule) => {
    if (!(rule instanceof CSSFontFaceRule)) return false;
    const [family, range] = ["font-family", "unicode-range"].map((name) => rule.style.getPropertyValue(name));
    const isIt = (/** @type {FontFace} */ face) =>
      unquoted(face.family) === unquoted(family) && (!range || face.unicodeRange === range);
    return families.has(unquoted(family)) && loaded.some(isIt);
  });
  return Promise.all(rules.map((rule) => withFiles(rule.cssText, rule.parentStyleSheet?.href ?? undefined)));
}

/** @param {HTMLElement} top It has a size in pixels. @returns {Promise<HTMLImageElement>} */
export async function snapshot(top) {
  const page = document.implementation.createHTMLDocument();
  /** @type {Set<string>} */
  const families = new Set();
  /** @type {Promise<string>[]} */
  const rules = [];
  /** @type {Promise<unknown>[]} */
  const loads = [];

  /** @param {Node} node @returns {Node[]} */
  function copy(node) {
    if (!(node instanceof Element)) return node instanceof Text ? [page.importNode(node)] : [];
    const style = getComputedStyle(node);
    if (style.display === "none" && !(node instanceof SVGElement)) return [];
    const url = pictureOf(node);
    const made = page.createElementNS(node.namespaceURI, url === undefined ? node.localName : "img");
    for (const { name, value } of node.attributes) {
      const isKept = node instanceof SVGElement || ["width", "height", "colspan", "rowspan", "start"].includes(name);
      if (isKept && /^[a-z][\w-]*$/i.test(name)) made.setAttribute(name, value);
    }
    const name = `e${rules.length}`;
    made.setAttribute("class", name);
    made.removeAttribute("style");
    for (const pseudo of ["", "::before", "::after"]) {
      const own = pseudo ? getComputedStyle(node, pseudo) : style;
      if (pseudo && own.content === "none") continue;
      for (const family of own.fontFamily.split(",")) families.add(unquoted(family));
      rules.push(declarationsOf(own).then((text) => `.${name}${pseudo} { ${text} }`));
    }
    if (node instanceof SVGImageElement || node instanceof SVGUseElement) made.setAttribute("href", node.href.baseVal);
    const file = node instanceof SVGImageElement ? new URL(node.href.baseVal, document.baseURI).href : url;
    if (file) loads.push(inlined(file).then((data) => made.setAttribute(url ? "src" : "href", data)));
    if (url === undefined) made.append(...[...(node.shadowRoot ?? node).childNodes].flatMap(copy));
    return [made];
  }

  const { width, height } = getComputedStyle(top);
  const body = page.createElement("div");
  body.append(...copy(top));
  const css = [...(await Promise.all(rules)), ...(await fontRules(families))];
  await Promise.all(loads);
  body.append(Object.assign(page.createElement("style"), { textContent: css.join("\n") }));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(body)}</foreignObject></svg>`;
  const picture = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}` });
  await picture.decode();
  return picture;
}
