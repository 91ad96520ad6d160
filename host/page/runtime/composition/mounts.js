// Sub-compositions: each host gets its own copy of a file's markup and styles.
import { INNER, confineRules } from "./selectors.js";
import { numberAttribute } from "./timing.js";
import { mountValues } from "./variables.js";

/**
 * @typedef {object} Mount
 * @property {HTMLElement} host
 * @property {number} index
 * @property {string} file
 * @property {string} id The host's composition id, made unique.
 * @property {string} authoredId That id as it was written.
 * @property {boolean} isNamed Whether the host was written with a composition id.
 * @property {string | null} innerId The file's own composition id, where it differs and so stays in the page.
 * @property {string | null} rootId The `id` that the file gave its root.
 * @property {HTMLElement | null} inner The file's root.
 * @property {Values} values
 * @property {HTMLScriptElement[]} scripts
 * @property {(HTMLStyleElement | HTMLLinkElement)[]} sheets A link may be another file's too.
 * @property {Set<Timeline>} made The GSAP timelines that its scripts made.
 */

const prelude = window.__motionbox;
const ID = "data-composition-id";
const TIMING = [ID, "data-start", "data-duration", "data-end", "data-track-index", "data-layer"];

/** @type {Map<Element, Mount>} By host, outer ones first. */
export const mounts = new Map();

/** @type {WeakMap<Element, Mount>} The elements that a mount's script made, which it may put outside its host. */
export const makers = new WeakMap();

/** @param {Element} element @returns {Mount | null} The mount that it lies in. A host lies in the one around it. */
export function mountOf(element) {
  let maker = makers.get(element);
  for (let above = element.parentElement; above; above = above.parentElement) {
    const found = mounts.get(above);
    if (found) return found;
    maker ??= makers.get(above);
  }
  return maker ?? null;
}

/**
 * @typedef {object} Content
 * @property {string} file
 * @property {DocumentFragment} fragment
 * @property {Element | null} html
 */

/** @param {HTMLElement} host @returns {Content | null} What fills an element, if it is a host. */
function contentOf(host) {
  const part = prelude.setup.parts[host.getAttribute("data-composition-src") ?? ""];
  if (!part) {
    const template = document.getElementById(`${host.getAttribute(ID)}-template`);
    if (!(template instanceof HTMLTemplateElement) || host.childElementCount > 0) return null;
    const fragment = /** @type {DocumentFragment} */ (template.content.cloneNode(true));
    return { file: prelude.setup.entry, fragment, html: null };
  }
  const page = new DOMParser().parseFromString(part.html, "text/html");
  const template = page.querySelector("template");
  const fragment = template?.content ?? page.createDocumentFragment();
  fragment.prepend(...page.head.querySelectorAll(template ? "link" : "link, style, script"));
  if (!template) fragment.append(...page.body.childNodes);
  return { file: part.file, fragment, html: page.documentElement };
}

/** @param {HTMLElement} inner @param {HTMLElement} host */
function merge(inner, host) {
  for (const name of TIMING) inner.removeAttribute(name);
  if (inner.id) inner.dataset.hfAuthoredId = inner.id;
  inner.removeAttribute("id");
  for (const side of ["width", "height"]) {
    const pixels = numberAttribute(inner, `data-${side}`);
    inner.style.setProperty(side, pixels ? `${pixels}px` : "100%");
  }
  host.replaceChildren(inner);
}

/** @param {Element} element @returns {Promise<unknown>} A failure to load is the host's to report. */
const settled = (element) =>
  new Promise((resolve) => ["load", "error"].forEach((type) => element.addEventListener(type, resolve)));

/** @param {HTMLElement} host @param {Content} content @param {string} id @returns {Promise<unknown>[]} */
function mount(host, { file, fragment, html }, id) {
  prelude.notePlaces(fragment, file);
  const roots = [...fragment.querySelectorAll(`[${ID}]:not([data-composition-src])`)].filter(
    (root) => root instanceof HTMLElement,
  );
  const authoredId = host.getAttribute(ID) ?? roots[0]?.getAttribute(ID) ?? id;
  const same = roots.find((root) => root.getAttribute(ID) === authoredId);
  const inner = same ?? roots.find((root) => root.parentNode === fragment) ?? null;
  const scripts = [...fragment.querySelectorAll("script")].filter(({ type }) => /^(motionbox\/|importmap)/.test(type));
  const sheets = [...fragment.querySelectorAll("style, link")];
  for (const element of [...scripts, ...sheets]) element.remove();
  const inherited = ["data-no-timeline", ...(same ? ["data-width", "data-height"] : [])];
  for (const name of inherited.filter((name) => !host.hasAttribute(name) && inner?.hasAttribute(name))) {
    host.setAttribute(name, inner?.getAttribute(name) ?? "");
  }
  const names = { id, authoredId, innerId: same ? null : (inner?.getAttribute(ID) ?? null), rootId: same?.id ?? null };
  /** @type {Mount} */
  const record = {
    host,
    index: mounts.size,
    file,
    ...names,
    isNamed: host.hasAttribute(ID),
    inner,
    values: mountValues(host, html, inner),
    scripts,
    sheets: [],
    made: new Set(),
  };
  mounts.set(host, record);
  host.setAttribute(ID, id);
  inner?.setAttribute(INNER, "");
  if (same) merge(same, host);
  else host.replaceChildren(fragment);

  return sheets.flatMap((sheet) => {
    const own = document.adoptNode(sheet);
    if (own instanceof HTMLLinkElement) {
      if (!own.relList.contains("stylesheet")) return [];
      const known = [...document.querySelectorAll("link")].find(
        ({ href, rel }) => href === own.href && rel === own.rel,
      );
      record.sheets.push(known ?? own);
      return known ? [] : [settled(document.head.appendChild(own))];
    }
    record.sheets.push(/** @type {HTMLStyleElement} */ (own));
    const { sheet: parsed } = /** @type {HTMLStyleElement} */ (document.head.appendChild(own));
    const rules = parsed && window.__motionbox.rulesOf(parsed);
    if (rules) confineRules(rules, record);
    return [...(rules ?? [])].some((rule) => rule instanceof CSSImportRule) ? [settled(own)] : [];
  });
}

/** @returns {Promise<unknown>} Resolves once the mounted files' style sheets have loaded. */
export function mountAll() {
  const loads = [];
  /** @type {Map<string, number>} How many elements have had each composition id. */
  const counts = new Map();
  /** @param {ParentNode} top @returns {HTMLElement[]} */
  const candidates = (top) =>
    [...top.querySelectorAll(`[${ID}], [data-composition-src]`)].filter((one) => one instanceof HTMLElement);
  const queue = candidates(document);
  for (const host of queue) {
    const content = host.isConnected ? contentOf(host) : null;
    const id = host.getAttribute(ID) ?? content?.fragment.querySelector(`[${ID}]`)?.getAttribute(ID) ?? "part";
    const earlier = counts.get(id) ?? 0;
    counts.set(id, earlier + 1);
    if (!content) continue;
    if (mounts.size >= 4000) throw new Error(`the template of ${id} is mounted without end`);
    loads.push(...mount(host, content, earlier ? `${id}__hf${earlier + 1}` : id));
    queue.push(...candidates(host));
  }
  return Promise.all(loads);
}
