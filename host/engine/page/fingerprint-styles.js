// The page's style sheets as text, and what they let one element's state do to another's picture.
const prelude = window.__motionbox;

/** What lets a hidden clip's content show elsewhere, or show after all. */
export const REACHES_OUT = /:has\(|:empty|counters?\(|list-item|anchor-name|-quote\b|visible !important/;
const SHOWN_PSEUDO = /::[^{}]*\{[^}]*visibility: visible/;
const VARIABLE = /(--[\w-]+): [^;]*;/g;
/** One rule of nothing but custom properties, as the runtime defines a film's variables. */
const OF_VARIABLES = /^((?:@layer \{\s*)?[^{}@]+)\{((?: --[\w-]+: [^;{}]*;)+) \}(?:\s*\})?$/;
/** A shorthand with `var()` is written out empty once one of its parts is overridden. */
export const isLossy = (/** @type {string} */ css) => css.includes(": ;");

/**
 * @typedef {object} Styles
 * @property {string} text Without the film's variables.
 * @property {string[]} variables Their declarations.
 * @property {string} references The insides of each `url()` and `var()`.
 * @property {boolean} isWhole Whether `text` has every value. If not, the rest is in a file that the page loaded.
 * @property {boolean} isOpaque
 * @property {boolean} reachesOut
 * @property {boolean} seesSiblings
 * @property {boolean} seesTiming
 */

/** @param {CSSStyleSheet} sheet @returns {string | null} Null for another origin's. */
function textOf(sheet) {
  try {
    const texts = [...prelude.rulesOf(sheet)].flatMap((rule) =>
      rule instanceof CSSImportRule && rule.styleSheet ? [rule.cssText, textOf(rule.styleSheet)] : rule.cssText,
    );
    return texts.includes(null) ? null : texts.join("\n");
  } catch {
    return null;
  }
}

/** @type {WeakMap<CSSStyleSheet, string | null>} */
const texts = new WeakMap();

/** @param {CSSStyleSheet} sheet @returns {string | null} */
function currentText(sheet) {
  if (prelude.openedSheets.has(sheet) || !texts.has(sheet)) texts.set(sheet, textOf(sheet));
  return texts.get(sheet) ?? null;
}

/** @param {string} css @returns {string} */
export const referencesIn = (css) => (css.match(/(?<=\(\s*)(?:--|["']?[^()#"']{0,500}#)[^()]*/g) ?? []).join("\n");

/** @param {string} css @param {string[]} variables Gets each custom property. @returns {string} The rest. */
export const withoutVariables = (css, variables) =>
  css.replaceAll(VARIABLE, (whole, name) => (variables.push(whole), `${name};`));

/** @param {CSSStyleSheet[]} sheets @returns {Styles} */
function read(sheets) {
  /** @type {string[]} */
  const variables = [];
  const rules = sheets.map(currentText);
  const parts = [];
  for (const [index, sheet] of sheets.entries()) {
    const own = rules[index] ?? "";
    const state = [sheet.href, sheet.ownerNode?.textContent, sheet.disabled, `${sheet.media}`];
    const [, head, declarations] = (!sheet.ownerNode && OF_VARIABLES.exec(own)) || [];
    // Such a sheet shows only through what reads it, so each declaration carries its place in the cascade.
    const place = JSON.stringify([parts.length, head, state]);
    if (head) variables.push(...(declarations.match(VARIABLE) ?? []).map((one) => `${one} ${place}`));
    else parts.push([state, own]);
  }
  const all = rules.join("\n");
  // Only the runtime's own rule may say this.
  const authored = all.replace(/\[data-motionbox-on\][^}]*\}/, "");
  const selectors = all
    .split("{")
    .slice(0, -1)
    .map((part) => part.slice(Math.max(part.lastIndexOf("}"), part.lastIndexOf(";")) + 1));
  const isUnread = rules.includes(null);
  return {
    text: JSON.stringify(parts),
    variables,
    references: referencesIn(all + sheets.map((sheet) => sheet.ownerNode?.textContent)),
    isWhole: !isUnread && sheets.every((sheet, index) => !sheet.href || !isLossy(rules[index] ?? "")),
    isOpaque: sheets.some((sheet, index) => prelude.openedSheets.has(sheet) && isLossy(rules[index] ?? ": ;")),
    reachesOut: isUnread || REACHES_OUT.test(authored) || SHOWN_PSEUDO.test(authored),
    seesSiblings: /[+~]|:(nth|first|last|only)-/.test(selectors.join()) || /sibling-(index|count)/.test(all),
    seesTiming: isUnread || /data-(start|duration|variable|composition-variables)/.test(all),
  };
}

/** @type {{ marks: unknown[], styles: Styles } | undefined} */
let last;

/** @returns {Styles} The same object for as long as nothing in it changes. */
export function currentStyles() {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const marks = sheets.flatMap((sheet) => [sheet, sheet.disabled, `${sheet.media}`, currentText(sheet)]);
  const before = last?.marks;
  if (!last || before?.length !== marks.length || marks.some((mark, index) => mark !== before[index]))
    last = { marks, styles: read(sheets) };
  return last.styles;
}
