// Gives each mount its own `@keyframes`, where files define one name differently. Any other name stays global.
import { aliasOf, readAsAuthored } from "./aliases.js";
import { follow, within } from "../dom/changes.js";
import { mountOf, mounts } from "./mounts.js";
import { confineRules } from "./selectors.js";
import { rewriteDeclarations, rewriteInline, rulesIn } from "../dom/sheets.js";

/** @typedef {import("./mounts.js").Mount} Mount */

const prelude = window.__motionbox;

const DECLARATION = /(?<![\w-])((?:-webkit-)?animation(?:-name)?|--[\w-]+)(\s*:)([^;{}]*)(?=[;}]|$)/gi;
const DEFINITION = /(@(?:-webkit-)?keyframes\s)([^{]*)/gi;
const WORD = /[\w\u0080-\uffff-]+(?![\w\u0080-\uffff(-])/g;

/** @type {Map<Mount, Map<string, string>>} What each name that a mount defines is called in the page. */
const names = new Map();
/** @type {Set<string>} The custom properties that an `animation` reads, and that may so hold a name. */
const read = new Set();

/** @param {{ sheet: CSSStyleSheet | null }[]} nodes @returns {Map<string, string>} The text of each name's rules. */
function definitionsIn(nodes) {
  const rules = nodes.flatMap(({ sheet }) => rulesIn(sheet)).filter((rule) => rule instanceof CSSKeyframesRule);
  const groups = Map.groupBy(rules, ({ name }) => name);
  return new Map([...groups].map(([name, all]) => [name, all.map(({ cssText }) => cssText).join()]));
}

/** @param {string} name @param {Mount | null} mount @returns {string} */
const resolve = (name, mount) => (mount ? (names.get(mount)?.get(name) ?? resolve(name, mountOf(mount.host))) : name);

/** @param {string} css */
function noteRead(css) {
  for (const [, property, , value] of css.matchAll(DECLARATION)) {
    if (!property.startsWith("--")) for (const [name] of value.matchAll(/--[\w-]+/g)) read.add(name);
  }
}

/** @param {string} css @param {Mount | null} mount @returns {string} */
function rename(css, mount) {
  /** @param {string} text */
  const inWords = (text) => text.replace(WORD, (name) => resolve(name, mount));
  return css
    .replace(DEFINITION, (_, keyword, name) => keyword + inWords(name))
    .replace(DECLARATION, (whole, property, colon, value) =>
      property.startsWith("--") && !read.has(property) ? whole : property + colon + inWords(value),
    );
}

/** @param {HTMLStyleElement | HTMLLinkElement} node @param {Mount} mount */
function renameIn(node, mount) {
  const text = node.textContent ?? "";
  // Only the text has a shorthand with `var()` whole. New text would load an import again.
  if (node.localName !== "link" && !text.includes("@import")) {
    if (rename(text, mount) === text) return;
    node.textContent = rename(text, mount);
    if (node.sheet) confineRules(prelude.rulesOf(node.sheet), mount);
    return;
  }
  for (const rule of rulesIn(node.sheet)) {
    if (rule instanceof CSSKeyframesRule) rule.name = resolve(rule.name, mount);
    else rewriteDeclarations(rule, (css) => rename(css, mount));
  }
}

/** @param {Element} element */
function renameInline(element) {
  if (/animation|--/.test(element.getAttribute("style") ?? ""))
    rewriteInline(element, (css) => (noteRead(css), rename(css, mountOf(element))));
}

/** Once the mounts' sheets have loaded. */
export function keepKeyframes() {
  if (mounts.size === 0) return;
  const nodes = [...document.styleSheets].map(({ ownerNode }) => /** @type {HTMLStyleElement} */ (ownerNode));
  const mounted = new Set([...mounts.values()].flatMap(({ sheets }) => sheets));
  const { places, setup } = prelude;
  const isEntrys = (/** @type {HTMLStyleElement} */ node) =>
    !mounted.has(node) || (node.localName === "link" && places.get(node)?.file === setup.entry);
  /** @type {Set<Element>} */
  const finished = new Set(nodes.filter(isEntrys));
  /** The definitions of each name. The first keeps it: the entry's, or else the last in the page. */
  const variants = new Map([...definitionsIn(nodes.filter(isEntrys))].map(([name, text]) => [name, [text]]));
  for (const mount of [...mounts.values()].reverse()) {
    const own = new Map();
    for (const [name, text] of definitionsIn(mount.sheets.filter((node) => !finished.has(node)))) {
      const known = variants.get(name) ?? [];
      if (!known.includes(text)) variants.set(name, [...known, text]);
      const index = Number(variants.get(name)?.indexOf(text));
      own.set(name, index === 0 ? name : aliasOf(name, index));
    }
    names.set(mount, own);
  }
  if ([...variants.values()].every(({ length }) => length === 1)) return;

  for (const node of nodes) noteRead([node.textContent, ...rulesIn(node.sheet).map(({ cssText }) => cssText)].join());
  for (const mount of mounts.values()) {
    for (const node of mount.sheets.filter((one) => !finished.has(one))) {
      finished.add(node);
      renameIn(node, mount);
    }
  }
  readAsAuthored(AnimationEvent.prototype, "animationName");
  follow({
    added: (top) => within(top).forEach(renameInline),
    changed: (element, name) => name === "style" && renameInline(element),
  });
}
