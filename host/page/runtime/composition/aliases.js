// Second names, for ids and keyframes that two files both define. Selectors and scripts go on using the first.
import { replaceIds } from "./selectors.js";

const MARK = "__mb";
const SUFFIX = new RegExp(`${MARK}[G-P]+$`);

/**
 * The suffix has letters for digits, since GSAP tweens each number that it finds in a text.
 * @param {string} name
 * @param {number} index
 * @returns {string}
 */
export const aliasOf = (name, index) => name + MARK + String(index).replace(/\d/g, (digit) => "GHIJKLMNOP"[+digit]);

/** @param {string} name @returns {string} */
export const authored = (name) => name.replace(SUFFIX, "");

/** @type {Set<string>} The ids that have aliases, escaped. */
const aliased = new Set();

/** @param {string} selector @returns {string} One that matches the aliases too, and is as specific. */
export const widen = (selector) =>
  replaceIds(selector, (found, id) => {
    const alias = `[id^="${id}${MARK}"]`;
    return aliased.has(id) && !selector.includes(alias) ? `:is(${found}, ${alias})` : found;
  });

/** @param {object} owner @param {string} name A getter, which will give names as they were written. */
export function readAsAuthored(owner, name) {
  const { get, set } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
  Object.defineProperty(owner, name, {
    get() {
      return authored(get?.call(this));
    },
    set,
  });
}

function hideAliases() {
  for (const owner of /** @type {any[]} */ ([Element.prototype, Document.prototype])) {
    for (const name of ["querySelector", "querySelectorAll", "matches", "closest"].filter((one) => one in owner)) {
      const real = owner[name];
      owner[name] = function (/** @type {unknown} */ selector) {
        return real.call(this, widen(String(selector)));
      };
    }
  }
  SVGSVGElement.prototype.getElementById = function (id) {
    return /** @type {Element} */ (id ? this.querySelector(`#${CSS.escape(id)}`) : null);
  };
  readAsAuthored(Element.prototype, "id");
  const { getAttribute } = Element.prototype;
  Element.prototype.getAttribute = function (name) {
    const value = getAttribute.call(this, name);
    return name === "id" && value ? authored(value) : value;
  };
}

/** @param {string} id */
export function noteAliased(id) {
  if (aliased.size === 0) hideAliases();
  aliased.add(CSS.escape(id));
}
