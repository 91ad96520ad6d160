// Keeps each reference by id, such as `url(#glow)`, to its own mount. A browser takes the page's first element of an id,
// so where several files define one that is referred to, all but one file's get an alias.
import { aliasOf, authored, noteAliased, widen } from "./aliases.js";
import { follow, within } from "../dom/changes.js";
import { mountOf, mounts } from "./mounts.js";
import { hostSelector } from "./selectors.js";
import { rewriteDeclarations, rewriteInline, rulesIn, styleOf } from "../dom/sheets.js";

/** @typedef {import("./mounts.js").Mount | null} Scope Null is the entry file. */

const URL_OF_ID = /url\(\s*(["']?)([^"'()#\s]*)#([^"'()]+?)\1\s*\)/gi;
const HREF = /(?<=(?:^|;)\s*#)[^;\s]+/g;
/** The `intro` of `intro.end + 1s`. */
const TIME_BASE = /(?<=(?:^|;)\s*)(?:\\.|[^.;\s])+(?=\.[a-z])/gi;
const VARIABLE = "--motionbox-to-";

/** @type {Set<string>} */
const referred = new Set();
/** @type {Map<string, Set<Scope>>} The scopes that define each contested id. The first keeps it. */
let owners = new Map();
let [mayHaveOtherOwners, hasOtherSheets] = [false, false];
/** @type {Set<Element>} */
const touched = new Set();
/** @type {Set<Element | null>} Each `<svg>` whose animations have followed another file's. */
const mistimed = new Set();
const variables = document.createElement("style");

/** @param {string} id @param {Scope} from @returns {string} The name of the element that a scope means by an id. */
function resolve(id, from) {
  const defining = owners.get(id);
  if (!defining || !from) return id;
  const owner = defining.has(from) ? from : [...defining].find((one) => one && from.host.contains(one.host));
  if (!owner) return resolve(id, mountOf(from.host));
  return owner === defining.values().next().value ? id : aliasOf(id, owner.index);
}

/** @param {string} text A URL's fragment. @returns {string} The id, which now counts as referred to. */
function refer(text) {
  const decoded = text.replace(/(%[\da-f]{2})+/gi, (bytes) => new URLSearchParams(`a=${bytes}`).get("a") ?? "");
  const id = authored(decoded.replaceAll("\\", ""));
  mayHaveOtherOwners ||= !referred.has(id);
  referred.add(id);
  return id;
}

/** @param {string} css @param {(whole: string, fragment: string) => string} replace @returns {string} */
const replaceUrls = (css, replace) =>
  css.replace(URL_OF_ID, (whole, _, page, fragment) =>
    page === "" || page === location.href.split("#")[0] ? replace(whole, fragment) : whole,
  );

/**
 * @param {Element} element Has its references pointed at what they mean.
 * @param {Set<string>} [renamed] The ids that have just changed hands.
 */
function point(element, renamed) {
  /** @param {string} written @returns {string} */
  const target = (written) => {
    const id = refer(written);
    return authored(written) + (owners.has(id) ? resolve(id, mountOf(element)).slice(id.length) : "");
  };
  /** @param {string} css */
  const inUrls = (css) => replaceUrls(css, (whole, id) => whole.replace(`#${id}`, () => `#${target(id)}`));
  if (element.getRootNode() !== document) return;
  rewriteInline(element, inUrls);
  if (!(element instanceof SVGElement)) return;
  const isTimed = element instanceof SVGAnimationElement;
  const movesHref = isTimed && element.getAttribute("attributeName")?.endsWith("href");
  for (const attribute of element.attributes) {
    const { localName: name, value } = attribute;
    let next = value;
    if (name === "href" || (movesHref && ["from", "to", "values"].includes(name))) {
      if (value.trimStart().startsWith("#")) next = value.replace(HREF, target);
    } else if (isTimed && ["begin", "end"].includes(name)) {
      next = value.replace(TIME_BASE, target);
      if (next !== value || value.match(TIME_BASE)?.some((id) => renamed?.has(authored(id))))
        mistimed.add(element.closest("svg"));
    } else if (name !== "style") next = inUrls(value);
    if (next !== value) attribute.value = next;
  }
}

/** @param {string} id @returns {string} */
const variableOf = (id) => VARIABLE + CSS.escape(id);

/**
 * A rule or a keyframe may serve many mounts, so it reads a custom property that each host sets.
 * @param {string} css
 * @param {(id: string) => boolean} isShared
 * @returns {string}
 */
const throughVariables = (css, isShared) =>
  replaceUrls(css, (whole, fragment) => {
    const id = refer(fragment);
    return isShared(id) && !css.includes(`${variableOf(id)},`) ? `var(${variableOf(id)}, ${whole})` : whole;
  });

function pointSheets() {
  const mounted = new Set([...mounts.values()].flatMap(({ sheets }) => sheets));
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    const node = /** @type {HTMLStyleElement} */ (sheet.ownerNode);
    const isEntrys = window.__motionbox.places.has(node) && !mounted.has(node);
    /** @param {string} id */
    const isShared = (id) => owners.has(id) && !(isEntrys && owners.get(id)?.has(null));
    for (const rule of node === variables ? [] : rulesIn(sheet)) {
      if (styleOf(rule)?.cssText.includes("#")) rewriteDeclarations(rule, (css) => throughVariables(css, isShared));
      if (owners.size === 0 || !(rule instanceof CSSStyleRule)) continue;
      const wider = widen(rule.selectorText);
      if (wider !== rule.selectorText) rule.selectorText = wider;
    }
  }
}

/** @returns {Set<string>} The ids that now have other owners. */
function nameOwners() {
  const before = owners;
  mayHaveOtherOwners = false;
  const defined = [...document.querySelectorAll("[id]")]
    .filter(({ id }) => referred.has(authored(id)))
    .map((element) => ({ element, id: authored(element.id), scope: mountOf(element) }));
  owners = new Map();
  for (const [id, all] of Map.groupBy(defined, (one) => one.id)) {
    const scopes = new Set(all.map(({ scope }) => scope).sort((a, b) => (a?.index ?? -1) - (b?.index ?? -1)));
    if (scopes.size < 2) continue;
    owners.set(id, scopes);
    noteAliased(id);
  }
  for (const { element, id, scope } of defined) {
    const name = resolve(id, scope);
    if (element.getAttributeNode("id")?.value !== name) element.id = name;
  }
  /** @param {Set<Scope> | undefined} scopes */
  const text = (scopes) => [...(scopes ?? [])].map((scope) => scope?.index ?? -1).join();
  return new Set([...before.keys(), ...owners.keys()].filter((id) => text(before.get(id)) !== text(owners.get(id))));
}

function defineVariables() {
  const rules = [...mounts.values()].map((mount) => {
    const values = [...owners.keys()].map((id) => `${variableOf(id)}: url("#${CSS.escape(resolve(id, mount))}")`);
    return `${hostSelector(mount)} { ${values.join("; ")} }`;
  });
  variables.textContent = rules.join("\n");
  document.head.append(variables);
}

/** An animation keeps the times that it once took from another, so those that follow one are made anew. */
function retime() {
  const all = new Set([...mistimed].flatMap((svg) => [...(svg?.querySelectorAll("[begin], [end]") ?? [])]));
  const follows = (/** @type {Element} */ one) =>
    `${one.getAttribute("begin")};${one.getAttribute("end")}`.match(TIME_BASE);
  const places = [...all].filter(follows).map((old) => ({ old, place: new Comment() }));
  mistimed.clear();
  for (const { old, place } of places) old.replaceWith(place);
  for (const { old, place } of places) {
    const [fresh, written] = [/** @type {Element} */ (old.cloneNode(true)), window.__motionbox.places.get(old)];
    if (written) window.__motionbox.places.set(fresh, written);
    place.replaceWith(fresh);
  }
}

function done() {
  if (hasOtherSheets) pointSheets();
  hasOtherSheets = false;
  for (const element of touched) point(element);
  touched.clear();
  const renamed = mayHaveOtherOwners ? nameOwners() : undefined;
  if (renamed?.size) {
    for (const element of within(document)) point(element, renamed);
    pointSheets();
    defineVariables();
  }
  if (mistimed.size > 0) retime();
}

/** @param {Element} element */
function noteId({ id }) {
  mayHaveOtherOwners ||= Boolean(id) && referred.has(authored(String(id)));
}

/** @param {unknown} value Keyframes, or a part of them. @returns {any} */
function pointKeyframes(value) {
  if (typeof value === "string") return throughVariables(value, () => true);
  if (Array.isArray(value)) return value.map(pointKeyframes);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, one]) => [name, pointKeyframes(one)]));
}

/** From now on, also for what scripts make. */
export function keepReferences() {
  if (mounts.size === 0) return;
  follow({
    added: (top) => within(top).forEach((element) => (touched.add(element), noteId(element))),
    removed: (top) => owners.size > 0 && within(top).forEach(noteId),
    changed(element, name) {
      if (name === "id") mayHaveOtherOwners = true;
      else if (/href|begin|end/.test(name) || element.getAttribute(name)?.includes("#")) touched.add(element);
    },
    restyled: () => (hasOtherSheets = true),
    done,
  });
  const { animate } = Element.prototype;
  Element.prototype.animate = function (keyframes, options) {
    const pointed = pointKeyframes(keyframes);
    if (mayHaveOtherOwners) queueMicrotask(done);
    return animate.call(this, pointed, options);
  };
}
