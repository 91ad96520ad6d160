// Keeps the looks true from frame to frame. A change drops all that is known of the element and its descendants, and
// of those whose rules it changes. Only a narrow property is read again on its own.
import { Looks, inlineOf } from "./looks.js";
import { NARROW, mayRefer } from "./properties.js";
import { isLossy } from "./styles.js";

const DECLARATION = /(?=\S)(?:"(?:\\.|[^"\\])*"|\\.|[^;"\\])+/gs;

/** @param {string | undefined} before @param {string} now Inline styles. @returns {string[] | null} Null unless only narrow values differ. */
function narrowChanges(before, now) {
  if (before === undefined || isLossy(before + now) || /[{']/.test(before + now)) return null;
  const [old, fresh] = [before, now].map((css) => /** @type {string[]} */ (css.match(DECLARATION) ?? []));
  const nameOf = (/** @type {string} */ declaration) => declaration.slice(0, declaration.indexOf(":"));
  if (String(old.map(nameOf)) !== String(fresh.map(nameOf))) return null;
  const changed = fresh.flatMap((one, index) => (one === old[index] ? [] : [one, old[index]]));
  const names = [...new Set(changed.map(nameOf))];
  return names.every((name) => NARROW.includes(name)) && !changed.some(mayRefer) ? names : null;
}

export class Changes {
  looks = new Looks();
  #observer = new MutationObserver((records) => this.#note(records));
  /** @type {Set<Element>} */
  #dropped = new Set();
  /** @type {Set<Element>} Those whose inline style was written. */
  #restyled = new Set();
  /** @type {MutationRecord[]} The writings of other attributes. */
  #written = [];
  /** @type {WeakMap<Element, Map<string, string | null>>} The values that those left. */
  #attributes = new WeakMap();
  /** Whether any rule may match otherwise. */
  #isRebuilt = true;
  #onFont = () => this.#dropped.add(document.documentElement);

  /** @param {import("./styles.js").Styles} styles */
  constructor(styles) {
    this.styles = styles;
    this.#observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    // Units such as `ch` are a font's.
    document.fonts.addEventListener("loadingdone", this.#onFont);
  }

  stop() {
    this.#observer.disconnect();
    document.fonts.removeEventListener("loadingdone", this.#onFont);
  }

  /** @param {MutationRecord[]} records */
  #note(records) {
    for (const record of records) {
      const { target, attributeName } = record;
      const element = target instanceof Element ? target : target.parentElement;
      if (element && attributeName === "style") {
        this.#restyled.add(element);
      } else if (attributeName) {
        if (attributeName !== "poster" || !(element instanceof HTMLVideoElement)) this.#written.push(record);
      } else if ([...record.addedNodes, ...record.removedNodes].some((node) => node instanceof Element)) {
        this.#dropped.add(element ?? document.documentElement);
        this.#isRebuilt = true;
        for (const node of record.addedNodes) if (node instanceof Element) this.#noteArrival(node);
      } else {
        const directed = element?.closest("[dir=auto i], bdi");
        if (directed) this.#dropped.add(directed);
      }
    }
  }

  /** Nothing observed it while it was out of the page. @param {Element} top */
  #noteArrival(top) {
    for (const element of [top, ...top.querySelectorAll("*")]) {
      this.#attributes.delete(element);
      this.looks.inline.delete(element);
    }
  }

  /** @returns {[Element, string][]} The attributes that may differ from those of the frame before. */
  #takeAttributes() {
    return this.#written.splice(0).flatMap(({ target, attributeName, attributeNamespace }) => {
      const [element, name] = [/** @type {Element} */ (target), String(attributeName)];
      const [key, value] = [`${attributeNamespace} ${name}`, element.getAttributeNS(attributeNamespace, name)];
      const known = this.#attributes.get(element) ?? new Map();
      if (known.get(key) === value) return [];
      this.#attributes.set(element, known.set(key, value));
      return [[element, name]];
    });
  }

  /** @param {string[]} attributes Those that changed. @returns {Set<Element>} The elements whose rules did. */
  #rematch(attributes) {
    const names = [...new Set(attributes)].map((name) => name.toLowerCase());
    // Any other attribute is named by the selectors that read it, unless they are volatile.
    const isAll = this.#isRebuilt || names.some((name) => /^(class|id)$|[^\w-]/.test(name));
    this.#isRebuilt = false;
    const isNamed = (/** @type {string} */ selector) => names.some((name) => selector.toLowerCase().includes(name));
    return this.looks.matches.update(
      this.styles.rules.filter((rule) => isAll || rule.isVolatile || isNamed(rule.selector)),
    );
  }

  /** Brings the looks up to date, or drops them. */
  apply() {
    const { looks, styles } = this;
    this.#note(this.#observer.takeRecords());
    const [dropped, attributes] = [this.#dropped, this.#takeAttributes()];
    /** @type {[Element, string[]][]} */
    const narrow = [];
    for (const [element, name] of attributes) {
      if (element instanceof SVGElement && name === "transform" && element.hasAttribute(name))
        narrow.push([element, [name]]);
      else dropped.add(element);
    }
    for (const element of this.#rematch(attributes.map(([, name]) => name))) dropped.add(element);
    for (const element of this.#restyled) {
      const now = inlineOf(element)?.cssText ?? "";
      const names = narrowChanges(looks.inline.get(element), now);
      looks.inline.set(element, now);
      if (names) narrow.push([element, names]);
      else dropped.add(element);
    }
    const { moved, others } = looks.animations.update(styles, (element) => looks.has(element));
    for (const { target } of others) dropped.add(target);
    for (const { target, pseudo, names, isNarrow } of moved) {
      if (!isNarrow) dropped.add(target);
      // Those of a pseudo-element are read on every frame.
      else if (!pseudo) narrow.push([target, names]);
    }
    if (styles.isRestless) dropped.add(document.documentElement);
    if (styles.hasContainerQueries) looks.dropContents();
    for (const element of dropped)
      if (!element.parentElement || !dropped.has(element.parentElement)) looks.drop(element);
    for (const [element, names] of narrow) looks.reread(element, names);
    dropped.clear();
    this.#restyled.clear();
  }
}
