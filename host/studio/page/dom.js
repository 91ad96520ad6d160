// Building and updating the page. Strings only ever become text.
import { icon } from "./icons.js";
import { state } from "./state.js";

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {string} id @returns {HTMLElement} */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id @returns {HTMLInputElement} Any control that has a value or can be disabled. */
export const control = (id) => /** @type {HTMLInputElement} */ (part(id));

/** @param {Child[]} children @returns {(Node | string)[]} */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/** @param {Element} parent @param {...Child} children */
export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or just its classes.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...present(children));
  return element;
}

/** @param {string} text @param {() => unknown} onclick @param {string} [className] */
export const button = (text, onclick, className = "") => make("button", { type: "button", className, onclick }, text);

/** @param {string} name @param {string} label @param {() => unknown} onclick */
export const iconButton = (name, label, onclick) =>
  make("button", { type: "button", className: "quiet square", title: label, ariaLabel: label, onclick }, icon(name));

/** @param {string} name An icon. @param {string} title @param {string} text */
export const emptyState = (name, title, text) =>
  make("div", "empty", icon(name), make("strong", "", title), make("p", "", text));

/** @type {WeakMap<Element, string>} */
const signatures = new WeakMap();

/**
 * Makes `parent` hold one element for each item. One whose data is unchanged stays, with its focus and its text.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T) => Element} build
 * @param {(item: T) => unknown} [dataOf] All that `build` draws.
 */
export function showList(parent, items, build, dataOf = (item) => item) {
  const old = new Map([...parent.children].map((child) => [signatures.get(child), child]));
  const focused = document.activeElement;
  const children = items.map((item) => {
    const signature = JSON.stringify([state.lang, dataOf(item)]);
    const child = old.get(signature) ?? build(item);
    old.delete(signature);
    signatures.set(child, signature);
    return child;
  });
  const staying = new Set(children);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  for (const [at, child] of children.entries()) {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  }
  const heir = focused?.id && focused !== document.activeElement ? part(focused.id) : null;
  heir?.focus({ preventScroll: true });
}

/** @param {KeyboardEvent} event @returns {boolean} Whether the key belongs to an input method, as for Chinese. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/**
 * Calls `work` when the person moves on from a field, but not when they only switch windows or the field is redrawn.
 * @param {HTMLElement} field
 * @param {() => unknown} work
 */
export function onLeave(field, work) {
  field.addEventListener("blur", () =>
    setTimeout(() => field.isConnected && document.activeElement !== field && work()),
  );
}

/** @param {number} value @param {number} least @param {number} most @returns {number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @param {number} part @param {number} whole @returns {string} */
export const percent = (part, whole) => `${(100 * part) / whole}%`;
