// What the browser computed for each element, remembered until something may have changed it.
// A property is read wherever a rule, an attribute or an animation declares it. Anywhere else it follows from the tag,
// the attributes and the parent.
import { Animations } from "./animations.js";
import { COST, spend } from "./budget.js";
import { Matches } from "./matches.js";
import { INHERITED, LAID_OUT, NARROW, PLACING, RELATIVE, UNSEEN, longhandsOf } from "./properties.js";

/** The elements that have no picture or state of their own, apart from an image's, a video's or a canvas's. */
const PLAIN =
  /^(HTML(|Html|Body|Div|Span|Heading|Paragraph|Anchor|Image|Picture|Source|Video|Canvas|BR|HR|Pre|Quote|Mod|Time|Data|[DOU]List|LI|Menu|Label|Table\w*|Font|Button|Form|FieldSet|Legend|Output|Slot|Map|Area|Unknown)|SVG\w*|MathML)Element$/;
/** The pseudo-elements whose computed values say how they look. */
const READABLE = ["", "::before", "::after", "::marker"];
const ALWAYS = ["display", "position", "visibility", "direction"];
/** What the browser decides only as it paints. */
const LATE =
  /^(content-visibility:auto|contain-intrinsic.*:auto|container-type:.*(scroll-state|anchored)|position-try-fallbacks:(?!none))/m;
/** What is drawn or laid out by all that an element holds, even what is hidden and out of the flow. */
const SPANNING =
  /^(display:.*(table|ruby)|background-attachment:.*local|column-(count|width):\d|backdrop-filter:.*url\()/m;
const COUNTING = /^(content:.*(counters?\(|-quote))/m;
const BULLETS = ["none", "disc", "circle", "square"];
const COUNTERS = ["counter-increment", "counter-reset", "counter-set"];

/** @param {Element} element @returns {CSSStyleDeclaration | undefined} */
export const inlineOf = (element) => /** @type {HTMLElement} */ (element).style;

/** @param {string} css @returns {string[]} */
export const urlsIn = (css) =>
  [...css.matchAll(/url\("((?:\\.|[^"\\])*)"\)/g)].map(([, url]) => url.replace(/\\(.)/g, "$1"));

/** @param {CSSStyleDeclaration} style @returns {string} What a container query can ask of it. */
const sizeOf = ({ width, height, padding }) => `${width} ${height} ${padding}`;

export class Look {
  /** @type {{ style: CSSStyleDeclaration, names: string[] }[]} With the names that have to be read on every frame. */
  pseudos = [];
  /** @type {string[]} The relative properties that are declared on it or above it. */
  relative;
  /** @type {string[]} The custom properties that are. */
  variables;
  /** The narrow properties, as text. */
  placeText = "";
  paintText = "";
  isClear = false;
  #narrow = NARROW.map(() => "");
  #values;

  /** @param {Element} element @param {Look | null} parent @param {Looks} looks */
  constructor(element, parent, looks) {
    const style = (this.style = getComputedStyle(element));
    this.#values = element.computedStyleMap();
    const declared = looks.declared(element, "");
    this.relative = [...new Set([...(parent?.relative ?? []), ...declared.filter((name) => RELATIVE.test(name))])];
    this.variables = (parent?.variables ?? []).concat(declared.filter((name) => name.startsWith("--")));
    /** The narrow properties that are declared on it. */
    this.narrow = NARROW.filter((name) => declared.includes(name) || declared.includes("all"));
    this.readNarrow(this.narrow);
    const own = this.#names(declared).filter((name) => !NARROW.includes(name));
    let text = `${element.namespaceURI} ${element.localName}\n`;
    for (const name of own) text += `${name}:${this.#read(name)}\n`;

    const { display, position, visibility } = style;
    const isItem = display.includes("list-item");
    for (const pseudo of [...looks.generated(element), ...(isItem ? ["::marker"] : [])]) {
      const part = getComputedStyle(element, pseudo);
      const all = this.#names([...looks.declared(element, pseudo), "content"]);
      const isLive = (/** @type {string} */ name) => NARROW.includes(name) || LAID_OUT.test(name);
      this.pseudos.push({ style: part, names: all.filter(isLive) });
      text += `${pseudo}\n`;
      for (const name of all.filter((name) => !isLive(name))) text += `${name}:${part.getPropertyValue(name)}\n`;
      spend(all.length * COST.value);
    }

    /** Whether the browser draws it from more than it tells: a clone's styles, a native look, or a value that it hides. */
    this.isBlind =
      element instanceof SVGUseElement ||
      (element instanceof HTMLButtonElement && style.appearance !== "none") ||
      text.includes(":\n");
    for (const name of this.isBlind ? [...new Set(this.variables)].sort() : [])
      text += `${name}:${style.getPropertyValue(name)}\n`;
    this.text = text;

    this.urls = urlsIn(text + this.paintText);
    this.isDisplayed = !["none", ""].includes(display);
    this.collapses = ["normal", "nowrap"].includes(style.whiteSpace) && !(element instanceof SVGElement);
    this.isVisible = visibility === "visible";
    const isInDrawing = element instanceof SVGElement && element.ownerSVGElement !== null;
    /** Whether it takes no room. */
    this.isAside = ["absolute", "fixed"].includes(position) && display !== "contents" && !isInDrawing;
    this.scrolls = !parent || style.overflow !== "visible";
    this.spans = SPANNING.test(text) || (this.narrow.includes("filter") && style.filter.includes("url("));
    this.hasCounter =
      COUNTING.test(text) ||
      (isItem && !BULLETS.includes(style.listStyleType)) ||
      this.pseudos.some((one) => one.style.display.includes("list-item"));
    this.size = /^container-type:(?!normal)/m.test(text) ? sizeOf(style) : null;
    this.isOpaque =
      !PLAIN.test(element.constructor.name) ||
      element.shadowRoot !== null ||
      LATE.test(text) ||
      looks.hasOtherPseudo(element);
  }

  /** @param {string[]} declared @returns {string[]} */
  #names(declared) {
    const names = new Set([...ALWAYS, ...this.relative, ...(declared.includes("all") ? this.style : []), ...declared]);
    return [...names].filter((name) => name !== "all" && !UNSEEN.test(name)).sort();
  }

  /** @param {string[]} names @returns {string[]} Those whose values have changed. */
  readNarrow(names) {
    const values = this.#narrow;
    const changed = names.filter((name) => {
      if (!this.narrow.includes(name)) return false;
      const index = NARROW.indexOf(name);
      return values[index] !== (values[index] = this.#read(name));
    });
    if (changed.length === 0 && this.placeText) return changed;
    [this.placeText, this.paintText] = [values.slice(0, PLACING).join("\n"), values.slice(PLACING).join("\n")];
    this.isClear = values[NARROW.indexOf("opacity")] === "0";
    return changed;
  }

  /** @param {string} name @returns {string} Its computed value, which layout does not change. */
  #read(name) {
    spend(COST.value);
    return LAID_OUT.test(name) ? String(this.#values.get(name)) : this.style.getPropertyValue(name);
  }
}

export class Looks {
  matches = new Matches();
  animations = new Animations();
  /** @type {WeakMap<Element, string>} The inline style that each had when it was last seen. */
  inline = new WeakMap();
  /** @type {WeakMap<Element, Look>} */
  #looks = new WeakMap();
  /** @type {WeakMap<Element, { paints?: boolean, counts?: boolean }>} What is known of all that an element holds. */
  #contents = new WeakMap();

  /** @param {Element} element */
  has(element) {
    return this.#looks.has(element);
  }

  /** @param {Element} element @param {Look | null} parent @returns {Look} */
  at(element, parent) {
    let look = this.#looks.get(element);
    if (look && (look.size === null || look.size === sizeOf(look.style))) return look;
    if (look) this.drop(element);
    this.#looks.set(element, (look = new Look(element, parent, this)));
    this.inline.set(element, inlineOf(element)?.cssText ?? "");
    return look;
  }

  /** @param {Element} element @param {string} pseudo @returns {string[]} The properties that something sets on it. */
  declared(element, pseudo) {
    const names = pseudo ? [] : [...(inlineOf(element) ?? [])];
    for (const one of [...this.matches.of(element), ...this.animations.of(element)])
      if (one.pseudo === pseudo) names.push(...one.names);
    if (pseudo || !(element instanceof SVGElement)) return names;
    return names.concat(element.getAttributeNames().flatMap(longhandsOf));
  }

  /** @param {Element} element @returns {boolean} Whether a rule styles such a part of it as its first line. */
  hasOtherPseudo(element) {
    return [...this.matches.of(element)].some(({ pseudo }) => !READABLE.includes(pseudo));
  }

  /** @param {Element} element @returns {string[]} Which of `::before` and `::after` it has. */
  generated(element) {
    const possible = new Set(element.localName === "q" ? ["::before", "::after"] : []);
    for (const { pseudo, names } of this.matches.of(element))
      if (pseudo && (names.includes("content") || names.includes("all"))) possible.add(pseudo);
    return ["::before", "::after"].filter(
      (pseudo) => possible.has(pseudo) && getComputedStyle(element, pseudo).content !== "none",
    );
  }

  /**
   * @param {Element} top
   * @param {"paints" | "counts"} question
   * @param {(style: CSSStyleDeclaration, element: Element | null) => boolean} test The element is null for a pseudo.
   */
  #holds(top, question, test) {
    const known = this.#contents.get(top) ?? {};
    this.#contents.set(top, known);
    return (known[question] ??= [top, ...top.querySelectorAll("*")].some((element) => {
      spend(COST.box);
      const pseudos = this.generated(element);
      return (
        test(getComputedStyle(element), element) || pseudos.some((one) => test(getComputedStyle(element, one), null))
      );
    }));
  }

  /** @param {Element} top @returns {boolean} Whether anything in it is visible. A filter can paint from nothing. */
  paints(top) {
    return this.#holds(
      top,
      "paints",
      ({ visibility, filter }, element) =>
        visibility === "visible" || filter.includes("url(") || (element !== null && this.hasOtherPseudo(element)),
    );
  }

  /** @param {Element} top @returns {boolean} Whether anything in it may move a counter or the depth of quotes. */
  counts(top) {
    return this.#holds(
      top,
      "counts",
      (style, element) =>
        (element ? element.matches("ol, ul, menu, dir, li") : COUNTING.test(`content:${style.content}`)) ||
        style.display.includes("list-item") ||
        COUNTERS.some((name) => style.getPropertyValue(name) !== "none"),
    );
  }

  /** Reads narrow properties again. @param {Element} element @param {string[]} names */
  reread(element, names) {
    const look = this.#looks.get(element);
    if (!look) return;
    if (names.every((name) => look.narrow.includes(name))) this.#passDown(element, names);
    else this.drop(element);
  }

  /** A child may say `inherit`. @param {Element} element @param {string[]} names */
  #passDown(element, names) {
    const look = this.#looks.get(element);
    if (!look) return;
    const [before, changed] = [look.paintText, look.readNarrow(names)];
    if (changed.length > 0 && (before.includes("url(") || look.paintText.includes("url("))) return this.drop(element);
    if (names.includes(INHERITED) && !look.narrow.includes(INHERITED)) changed.push(INHERITED);
    if (changed.length === 0) return;
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) this.#passDown(child, changed);
  }

  /** Forgets an element and all in it. @param {Element} top */
  drop(top) {
    for (const element of [top, ...top.querySelectorAll("*")]) {
      this.#looks.delete(element);
      this.#contents.delete(element);
    }
    for (let above = top.parentElement; above; above = above.parentElement) this.#contents.delete(above);
  }

  dropContents() {
    this.#contents = new WeakMap();
  }
}
