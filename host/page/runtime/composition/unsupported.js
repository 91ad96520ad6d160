// Refuses the attributes that lint refuses in the source, when a script makes them.
import { follow, within } from "../dom/changes.js";

const { problems, places } = window.__motionbox;

/** As `UNSUPPORTED` in the linter. */
const UNSUPPORTED = /^data-hf-studio-/;

/** @type {Set<string>} */
const refused = new Set();

/** @param {Element} element @param {string} what */
function refuse(element, what) {
  if (refused.has(what)) return;
  refused.add(what);
  const place = places.get(element);
  problems.push(`${place ? `${place.file}:${place.line}: ` : ""}${what} is not supported`);
}

/** @param {Element} element @param {string} name */
function changed(element, name) {
  if (UNSUPPORTED.test(name) && element.hasAttribute(name)) refuse(element, name);
}

/** @param {Element} top */
function added(top) {
  for (const element of within(top)) for (const name of element.getAttributeNames()) changed(element, name);
}

export const refuseUnsupported = () => follow({ added, changed });
