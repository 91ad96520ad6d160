// Keeping track of the elements that have an attribute, at no cost for each frame of a film that has none.
import { catchUp, follow } from "../dom/changes.js";

/** @param {string} attribute @returns {() => Element[]} Gives those in the page and its shadow roots. */
export function marked(attribute) {
  /** @type {Set<Element>} */
  const found = new Set();
  const selector = `[${attribute}]`;
  follow({
    added(top) {
      if (top.hasAttribute(attribute)) found.add(top);
      for (const element of top.firstElementChild ? top.querySelectorAll(selector) : []) found.add(element);
    },
    changed: (element, name) => name === attribute && found.add(element),
  });
  return () => {
    catchUp();
    for (const element of found) if (!element.isConnected || !element.hasAttribute(attribute)) found.delete(element);
    return [...found];
  };
}
