// Confining a sub-composition's selectors to its mount.

/** Marks the root of a mounted file. */
export const INNER = "data-motionbox-inner";

/** A string, an escape or a bracket, so that a comma inside one is not taken for a separator. */
const PIECE = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|[()[\],]/gs;
const ID = /\[(?:"(?:\\.|[^"\\])*"|[^\]])*\]|#(?:\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+/gi;
const COMPOSITION = /\[\s*data-composition-id\s*=\s*(["']?)(.*?)\1\s*\](?:\[data-(?:start|duration)\b[^\]]*\])*/g;

/** @param {string} list @returns {string[]} */
function split(list) {
  const selectors = [];
  let [depth, from] = [0, 0];
  for (const { 0: piece, index } of list.matchAll(PIECE)) {
    if (piece === "(" || piece === "[") depth++;
    if (piece === ")" || piece === "]") depth--;
    if (piece !== "," || depth > 0) continue;
    selectors.push(list.slice(from, index).trim());
    from = index + 1;
  }
  return [...selectors, list.slice(from).trim()];
}

/** @param {import("./mounts.js").Mount} mount @returns {string} */
export const hostSelector = (mount) => `[data-composition-id="${CSS.escape(mount.id)}"]`;

/**
 * @param {string} selector
 * @param {(found: string, id: string) => string} replace Gets each `#id` and `[id="id"]`, with the id still escaped.
 * @returns {string}
 */
export const replaceIds = (selector, replace) =>
  selector.replace(ID, (found) => {
    const id = found.startsWith("#") ? found.slice(1) : /^\[id=(["']?)(.+)\1\]$/.exec(found)?.[2];
    return id ? replace(found, id) : found;
  });

/**
 * Points what a selector says of the file's root at where that root now is.
 * @param {string} selector
 * @param {import("./mounts.js").Mount} mount
 * @returns {string}
 */
export function redirect(selector, mount) {
  const rootId = mount.rootId && CSS.escape(mount.rootId);
  return selector
    .replace(ID, (found) => (rootId && found === `#${rootId}` ? `[data-hf-authored-id="${rootId}"]` : found))
    .replace(COMPOSITION, (found, _, id) => (id === mount.authoredId ? hostSelector(mount) : found));
}

/** @param {string} selector @param {import("./mounts.js").Mount} mount @returns {string} */
function confine(selector, mount) {
  const [host, redirected] = [hostSelector(mount), redirect(selector, mount)];
  if (selector === "*") return selector;
  if (["html", "body", ":root", host].includes(redirected)) return mount.inner ? `${host} > [${INNER}]` : host;
  // The root's id and its composition id now belong to two elements.
  const root = `[data-hf-authored-id="${CSS.escape(mount.rootId ?? "")}"]`;
  const both = [root + host, host + root].find((compound) => redirected.includes(compound));
  if (both) return redirected.replaceAll(both, () => `${host} ${root}`);
  return redirected.includes(host) ? redirected : `${host} ${redirected}`;
}

/**
 * The rules are changed in place, since a rule written out as text can lose a shorthand that has a `var()`.
 * @param {CSSRuleList} rules
 * @param {import("./mounts.js").Mount} mount
 */
export function confineRules(rules, mount) {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      rule.selectorText = split(rule.selectorText)
        .map((selector) => confine(selector, mount))
        .join(", ");
    } else if (rule instanceof CSSGroupingRule) {
      confineRules(rule.cssRules, mount);
    }
  }
}
