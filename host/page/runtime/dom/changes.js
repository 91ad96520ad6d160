// What scripts change in the page and its shadow roots, told by one observer to all who follow it.

/**
 * @typedef {object} Follower
 * @property {(top: Element) => void} [added]
 * @property {(top: Element) => void} [removed]
 * @property {(element: Element, name: string) => void} [changed] Gets an attribute's name without its prefix.
 * @property {() => void} [restyled] A style sheet came, or has other rules.
 * @property {() => void} [done] After each batch.
 */

/** @type {Follower[]} */
const followers = [];
/** @type {Set<ShadowRoot>} */
const shadows = new Set();
const OPTIONS = { subtree: true, childList: true, attributes: true };

/** @param {Element | Document} top @returns {Element[]} It and all that it holds. */
export const within = (top) => [...(top instanceof Element ? [top] : []), ...top.querySelectorAll("*")];

function tellOfSheets() {
  for (const follower of followers) follower.restyled?.();
}

/** @param {Element} top */
function tellOf(top) {
  for (const follower of followers) follower.added?.(top);
  if (top.localName === "style" || (top.firstElementChild && top.querySelector("style"))) tellOfSheets();
}

/** @param {MutationRecord[]} records */
function tell(records) {
  for (const record of records) {
    const [target, name] = [/** @type {Element} */ (record.target), record.attributeName];
    if (name) {
      for (const follower of followers) follower.changed?.(target, name);
      continue;
    }
    if (target.localName === "style") tellOfSheets();
    for (const node of record.addedNodes) if (node instanceof Element) tellOf(node);
    for (const node of record.removedNodes) {
      if (node instanceof Element) for (const follower of followers) follower.removed?.(node);
    }
  }
  for (const follower of followers) follower.done?.();
}

const observer = new MutationObserver(tell);
observer.observe(document, OPTIONS);
document.addEventListener("load", ({ target }) => target instanceof HTMLLinkElement && tellOfSheets(), true);
const { insertRule } = CSSStyleSheet.prototype;
CSSStyleSheet.prototype.insertRule = function (...args) {
  tellOfSheets();
  return insertRule.apply(this, args);
};

/** @param {Follower} follower Is told of the whole page first. */
export function follow(follower) {
  followers.push(follower);
  follower.added?.(document.documentElement);
  follower.restyled?.();
  follower.done?.();
}

/** @param {Document | ShadowRoot} root @returns {ShadowRoot[]} Those that the markup declared. */
const declaredIn = (root) => [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => shadowRoot ?? []);

/** @type {ShadowRoot[]} Those that are not observed yet. */
const unseen = window.__motionboxReach.roots;
const { hasShadows } = window.__motionbox.setup;
if (hasShadows) unseen.push(...declaredIn(document));

/** Tells now of all that has changed. */
export function catchUp() {
  for (let root; (root = unseen.pop());) {
    shadows.add(root);
    observer.observe(root, OPTIONS);
    if (hasShadows) unseen.push(...declaredIn(root));
    for (const child of root.children) tellOf(child);
  }
  tell(observer.takeRecords());
}

/** @returns {ShadowRoot[]} Those in the page, closed ones too. */
export const shadowRoots = () => [...shadows, ...unseen].filter(({ isConnected }) => isConnected);

/** @param {string} selector @returns {Element[]} In the page and its shadow roots. */
export const everywhere = (selector) =>
  [document, ...shadowRoots()].flatMap((root) => [...root.querySelectorAll(selector)]);
