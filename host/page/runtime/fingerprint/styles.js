// What the page's style sheets declare, and for whom. Their values are left to the browser.
import { gradedSheet } from "../effects/graded-pictures.js";
import { isQuery, subjectsOf, unnested } from "./selectors.js";

const prelude = window.__motionbox;

/** The pseudo-elements that only an opaque frame can show. Scrollbars are off. */
const ABSENT =
  /^::(-webkit-(?!resizer)|selection|placeholder|backdrop|file-selector|cue|part|slotted|highlight|view-transition|details-content|picker|checkmark|target-text)/;
/** At-rules that act only through computed values, or not on a screen. */
const COMPUTED = /^@(property|function|layer|page|import|view-transition)\b/;

/** A shorthand with `var()` is written out empty once one of its parts is overridden. */
export const isLossy = (/** @type {string} */ css) => css.includes(": ;");

/**
 * One selector of a rule.
 * @typedef {object} Rule
 * @property {number} index
 * @property {string} selector
 * @property {string} pseudo
 * @property {boolean} isVolatile
 * @property {string[]} names The longhands and custom properties that it declares.
 */

/** @typedef {{ sheet: CSSStyleSheet, rules: CSSRuleList | null }} Sheet It has no rules if they cannot be had. */

/** @param {Sheet} sheet @returns {string} */
const textOf = ({ rules }) => [...(rules ?? [])].map(({ cssText }) => cssText).join("\n");

/** @param {CSSStyleSheet} sheet @returns {string} Where it is from, and when it applies. */
function placeOf({ href, disabled, media, title, ownerRule, ownerNode }) {
  const rel = ownerNode instanceof HTMLLinkElement && ownerNode.rel;
  return JSON.stringify([href, disabled, media.mediaText, title, rel, ownerRule?.cssText]);
}

export class Styles {
  /** @type {Rule[]} */
  rules = [];
  /** @type {Map<string, { names: string[], text: string }>} All the `@keyframes` of each name. */
  keyframes = new Map();
  /** The at-rules that computed values only name, such as `@font-face`. */
  named = "";
  /** Whether those depend on conditions or layers, so that only the source tells which of them apply. */
  needsSource = false;
  /** Whether computed values can change with no sign of it. */
  isRestless = false;
  hasContainerQueries = false;
  isOpaque = false;
  #sheets;
  /** @type {string | null | undefined} */
  #source;

  /** @param {Sheet[]} sheets */
  constructor(sheets) {
    this.#sheets = sheets;
    for (const one of sheets) {
      const { sheet, rules } = one;
      const before = this.named.length;
      if (rules) this.#read(rules, null, isLayered(sheet), false);
      if (this.named.length > before) this.named += placeOf(sheet);
      this.isOpaque ||= !rules;
      this.isRestless ||= prelude.openedSheets.has(sheet) && isLossy(textOf(one));
    }
  }

  /**
   * @param {CSSRuleList} rules
   * @param {string | null} outer The selectors of the rule around them.
   * @param {boolean} isInside Whether any rule is around them.
   * @param {boolean} isScoped
   */
  #read(rules, outer, isInside, isScoped) {
    for (const rule of rules) {
      const kind = rule.constructor.name;
      if (rule instanceof CSSStyleRule) {
        const list = unnested(rule.selectorText, outer ?? ":root");
        this.#add(list, rule.style, isScoped);
        if (rule.cssRules) this.#read(rule.cssRules, list, true, isScoped);
      } else if (kind === "CSSNestedDeclarations") {
        this.#add(outer ?? "*", /** @type {CSSStyleRule} */ (rule).style, isScoped);
      } else if (/^CSS(Media|Supports|LayerBlock|Container|Scope|StartingStyle)Rule$/.test(kind)) {
        this.hasContainerQueries ||= kind === "CSSContainerRule";
        this.#read(/** @type {CSSGroupingRule} */ (rule).cssRules, outer, true, isScoped || kind === "CSSScopeRule");
      } else if (rule instanceof CSSKeyframesRule) {
        const { names = [], text = "" } = this.keyframes.get(rule.name) ?? {};
        const own = [...rule.cssRules].flatMap((frame) => [.../** @type {CSSKeyframeRule} */ (frame).style]);
        this.keyframes.set(rule.name, { names: [...names, ...own], text: text + rule.cssText });
      } else if (!COMPUTED.test(rule.cssText)) {
        this.named += rule.cssText;
        this.needsSource ||= isInside;
        this.isOpaque ||= outer !== null || rule instanceof CSSNamespaceRule;
      }
    }
  }

  /** @param {string} list @param {CSSStyleDeclaration} style @param {boolean} isScoped */
  #add(list, style, isScoped) {
    const names = [...style];
    // No query can tell what is in a scope, so such a rule is taken to reach everything.
    this.isRestless ||= isScoped;
    // An anchor places other elements from anywhere, and partly as the browser paints.
    this.isOpaque ||= !["", "none", "initial", "unset", "revert", "revert-layer"].includes(
      style.getPropertyValue("anchor-name"),
    );
    for (const { selector, pseudo, isVolatile } of names.length > 0 ? subjectsOf(list) : []) {
      if (!isScoped && !isQuery(selector)) this.isOpaque = true;
      else if (!ABSENT.test(pseudo))
        this.rules.push({ index: this.rules.length, selector: isScoped ? "*" : selector, pseudo, isVolatile, names });
    }
  }

  /** @returns {string | null} All the sheets as text, unless some value is missing from it. */
  get source() {
    if (this.#source !== undefined) return this.#source;
    const texts = this.#sheets.map((one) => {
      const [text, written] = [textOf(one), one.sheet.ownerNode?.textContent];
      const isWhole = !isLossy(text) || (written && !one.sheet.href && !prelude.openedSheets.has(one.sheet));
      return isWhole ? [placeOf(one.sheet), text, written].join("\n") : null;
    });
    return (this.#source = texts.includes(null) ? null : texts.join("\n"));
  }
}

/** @param {CSSStyleSheet | null} sheet @returns {boolean} Whether it was imported into a layer or on a condition. */
function isLayered(sheet) {
  const rule = sheet?.ownerRule;
  if (!(rule instanceof CSSImportRule)) return false;
  const above = rule.parentStyleSheet;
  const isConditional = rule.supportsText !== null || rule.media.length > 0 || above?.disabled || above?.media.length;
  return rule.layerName !== null || Boolean(isConditional) || isLayered(above);
}

/** @type {WeakMap<CSSStyleSheet, CSSRuleList | null>} */
const lists = new WeakMap();

/** @param {CSSStyleSheet} sheet @returns {Promise<CSSRuleList | null>} Another origin's are read from a copy. */
async function fetchRules(sheet) {
  try {
    return prelude.rulesOf(sheet);
  } catch {
    const text = await fetch(String(sheet.href))
      .then((reply) => (reply.ok ? reply.text() : null))
      .catch(() => null);
    // A copy leaves imports out.
    if (text === null || /@import/i.test(text)) return null;
    const copy = new CSSStyleSheet();
    copy.replaceSync(text);
    return prelude.rulesOf(copy);
  }
}

/** @param {CSSStyleSheet[]} sheets @returns {Promise<Sheet[]>} Each after those that it imports. */
async function withImports(sheets) {
  const found = [];
  for (const sheet of sheets) {
    if (!lists.has(sheet)) lists.set(sheet, await fetchRules(sheet));
    const rules = lists.get(sheet) ?? null;
    for (const rule of rules ?? []) {
      if (rule instanceof CSSImportRule) found.push(...(await withImports(rule.styleSheet ? [rule.styleSheet] : [])));
      else if (!(rule instanceof CSSLayerStatementRule)) break;
    }
    found.push({ sheet, rules });
  }
  return found;
}

/** @type {{ marks: unknown[], styles: Styles } | undefined} */
let last;

/** @returns {Promise<Styles>} The same object for as long as no sheet changes. */
export async function currentStyles() {
  const adopted = document.adoptedStyleSheets.filter((sheet) => sheet !== gradedSheet);
  const sheets = await withImports([...document.styleSheets, ...adopted]);
  const marks = sheets.flatMap((one) => {
    const { sheet } = one;
    return [sheet, sheet.disabled, sheet.media.mediaText, prelude.openedSheets.has(sheet) && textOf(one)];
  });
  const before = last?.marks;
  if (!last || before?.length !== marks.length || marks.some((mark, index) => mark !== before[index]))
    last = { marks, styles: new Styles(sheets) };
  return last.styles;
}
