// Variables in the page: bound text and sources, and custom properties.
const { setup, problems, values: topValues } = window.__motionbox;

/** @param {string | null | undefined} json @returns {any} Lint reports what does not parse. */
function parse(json) {
  try {
    return JSON.parse(json ?? "");
  } catch {
    return null;
  }
}

/**
 * @param {Element} host
 * @param {...(Element | null)} declarers The file's `<html>`, then its root.
 * @returns {Values} The host's values come before the export's, and those before the file's defaults.
 */
export function mountValues(host, ...declarers) {
  const declared = declarers.map((one) => parse(one?.getAttribute("data-composition-variables"))).filter(Array.isArray);
  const defaults = declared.flat().flatMap((entry) => (entry?.id ? [[entry.id, entry.default]] : []));
  const exported = Object.entries(setup.values).filter(([id]) => defaults.some(([own]) => own === id));
  /** @type {Values} */
  const given = { ...Object.fromEntries(exported), ...parse(host.getAttribute("data-variable-values")) };
  for (const { id, type } of declared.flat().filter((entry) => typeof given[entry?.id] === "string")) {
    const text = given[id].trim().toLowerCase();
    if (type === "number" && text && Number.isFinite(Number(text))) given[id] = Number(text);
    else if (type === "boolean" && ["true", "false"].includes(text)) given[id] = text === "true";
    else if (type === "number" || type === "boolean") refuse(id, type, given[id]);
  }
  checkColours(declared.flat(), given);
  return { ...Object.fromEntries(defaults), ...given };
}

/** @param {string} id @param {string} type @param {unknown} value */
const refuse = (id, type, value) =>
  problems.push(`the variable ${JSON.stringify(id)} (${type}) cannot be ${JSON.stringify(value).slice(0, 100)}`);

/** Only a browser knows every way to write one. @param {Declaration[]} declared @param {Values} given */
function checkColours(declared, given) {
  for (const { id } of declared.filter((entry) => entry?.type === "color" && entry.id in given))
    if (!CSS.supports("color", String(given[id]))) refuse(id, "color", given[id]);
}

/** @param {unknown} value @returns {boolean} */
const isScalar = (value) => ["string", "number", "boolean"].includes(typeof value);

/** @param {unknown} value @returns {string} */
const cssText = (value) => String(value).replace(/[;{}<>\r\n]/g, "");

/** @param {HTMLElement} element @param {Values} values */
function setProperties(element, values) {
  for (const [id, value] of Object.entries(values)) {
    const scalar = value?.name ?? value;
    if (isScalar(scalar)) element.style.setProperty(`--${id}`, cssText(scalar));
  }
}

/** @param {Element} element @param {Values} values */
function bind(element, values) {
  const text = values[element.getAttribute("data-var-text") ?? ""];
  if (isScalar(text) && setup.rules.hasOmApi) {
    if (element.textContent !== String(text) || element.childElementCount > 0) element.textContent = String(text);
  } else if (isScalar(text)) {
    const [first, ...others] = [...element.childNodes].filter((node) => node instanceof Text);
    (first ?? element.insertBefore(new Text(), element.firstChild)).data = String(text);
    for (const node of others) node.data = "";
  }
  const source = values[element.getAttribute("data-var-src") ?? ""];
  const url = source?.url ?? source;
  const isSafe =
    typeof url === "string" &&
    url !== "" &&
    /^(https?:|blob:|data:image\/)/.test(URL.parse(url, document.baseURI)?.href ?? "");
  if (isSafe && element.matches("img, video, audio, source")) element.setAttribute("src", url);
  if (!isSafe && url) refuse(element.getAttribute("data-var-src") ?? "", "a file's path or URL", url);
  // From here on a source that does not load is the film's fault.
  element.removeAttribute("data-var-src");
}

/**
 * Defines each string and number under its slug. A layer lets the film's own CSS beat a default.
 * @param {string} selector
 * @param {Values} values
 * @param {boolean} isDefault
 */
function defineSlugs(selector, values, isDefault) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(isDefault ? `@layer { ${selector} {} }` : `${selector} {}`);
  const [outer] = sheet.cssRules;
  const { style } = /** @type {CSSStyleRule} */ (outer instanceof CSSLayerBlockRule ? outer.cssRules[0] : outer);
  for (const [id, value] of Object.entries(values).filter(([, one]) => ["string", "number"].includes(typeof one))) {
    const slug = id.toLowerCase().replace(/[^a-z\d]+/g, "-");
    style.setProperty(`--${slug}`, cssText(value), isDefault ? "" : "important");
  }
  if (style.length > 0) document.adoptedStyleSheets.push(sheet);
}

/** @typedef {Map<Element, import("./mounts.js").Mount>} Mounts */

/** @param {Element | null} element @param {Mounts} mounts @returns {Values} */
export const valuesAt = (element, mounts) =>
  element ? (mounts.get(element)?.values ?? valuesAt(element.parentElement, mounts)) : topValues;

/** @param {Mounts} mounts */
export function applyVariables(mounts) {
  checkColours(setup.declared, setup.values);
  defineSlugs(":root", topValues, true);
  defineSlugs(":root, [data-composition-id]:not([data-composition-id] *)", setup.values, false);
  for (const { id, values } of mounts.values()) defineSlugs(`[data-composition-id="${CSS.escape(id)}"]`, values, true);
  for (const element of document.querySelectorAll("[data-composition-id]")) {
    if (element instanceof HTMLElement) setProperties(element, valuesAt(element, mounts));
  }
  for (const element of document.querySelectorAll("[data-var-text], [data-var-src]"))
    bind(element, valuesAt(element, mounts));
}

/** An om film's variables go on `<html>`, and bind the elements that scripts add too. */
export function applyOmVariables() {
  checkColours(setup.declared, setup.values);
  setProperties(document.documentElement, topValues);
  /** @type {WeakSet<Element>} */
  const bound = new WeakSet();
  const bindNew = () => {
    for (const element of document.querySelectorAll("[data-var-text], [data-var-src]")) {
      if (!bound.has(element)) bind(element, topValues);
      bound.add(element);
    }
  };
  bindNew();
  new MutationObserver(bindNew).observe(document, { childList: true, subtree: true });
}
