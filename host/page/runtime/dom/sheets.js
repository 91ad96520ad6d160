// Reading and rewriting the page's CSS in place.

const prelude = window.__motionbox;

/** With a `var()` in one of these, its parts read as empty. */
const SHORTHANDS = ["animation", "marker", "mask", "offset"];

/** @param {CSSRuleList} rules @returns {CSSRule[]} */
const flatten = (rules) =>
  [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rulesIn(rule.styleSheet);
    return "cssRules" in rule ? [rule, ...flatten(/** @type {CSSRuleList} */ (rule.cssRules))] : [rule];
  });

/** @param {CSSStyleSheet | null} sheet @returns {CSSRule[]} At any depth. None for another origin's. */
export function rulesIn(sheet) {
  try {
    return sheet ? flatten(prelude.rulesOf(sheet)) : [];
  } catch {
    return [];
  }
}

/** @param {object} owner A rule or an element. @returns {CSSStyleDeclaration | undefined} */
export const styleOf = (owner) => Reflect.get(owner, "style");

/** @param {object} owner @param {(css: string) => string} rewrite Gets each declaration, as `name: value`. */
export function rewriteDeclarations(owner, rewrite) {
  const style = styleOf(owner);
  for (const name of style ? [...style, ...SHORTHANDS] : []) {
    const before = `${name}:${style?.getPropertyValue(name)}`;
    const after = rewrite(before);
    if (after !== before) style?.setProperty(name, after.slice(name.length + 1), style.getPropertyPriority(name));
  }
}

/** @param {Element} element @param {(css: string) => string} rewrite */
export function rewriteInline(element, rewrite) {
  const before = element.getAttribute("style") ?? "";
  const after = rewrite(before);
  if (after === before) return;
  // A shorthand with `var()` is written out empty once one of its parts is overridden.
  if (before.includes(": ;")) rewriteDeclarations(element, rewrite);
  else element.setAttribute("style", after);
}

/** @param {string} css @returns {CSSStyleSheet} One of the runtime's own, which no script changes. */
export function makeSheet(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  prelude.openedSheets.delete(sheet);
  return sheet;
}

/** @param {Node} root @param {CSSStyleSheet} sheet */
export function adopt(root, sheet) {
  const sheets = /** @type {Document} */ (root).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
}

/**
 * Ends the transitions that a change by the runtime has begun.
 * @param {Element} element
 * @param {string[]} properties
 */
export function skipTransitions(element, properties) {
  for (const one of element.getAnimations({ subtree: true })) {
    const isOwn = one instanceof CSSTransition && Reflect.get(one.effect ?? {}, "target") === element;
    if (isOwn && properties.includes(one.transitionProperty.replace("-webkit-", ""))) one.cancel();
  }
}
