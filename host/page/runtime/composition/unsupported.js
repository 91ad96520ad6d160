// Refuses the attributes and elements that lint refuses in the source, when a script makes them.
import { follow, within } from "../dom/changes.js";

const { problems, places } = window.__motionbox;

/** As `UNSUPPORTED` in the linter. */
const UNSUPPORTED = /^data-(color-grading|fx-chain|motion-blur|vfx-chain|hf-studio-)/;

/** @type {Set<string>} */
const refused = new Set();

/** @param {Element} element @param {string} what */
function refuse(element, what) {
  if (refused.has(what)) return;
  refused.add(what);
  const place = places.get(element);
  problems.push(`${place ? `${place.file}:${place.line}: ` : ""}${what} is not supported`);
}

/** @param {string} json @returns {boolean} */
function isVolume(json) {
  try {
    return JSON.parse(json).lanes.every((/** @type {any} */ lane) => lane.target === "volume");
  } catch {
    return false;
  }
}

/** @param {Element} element @param {string} name */
function changed(element, name) {
  if (!name.startsWith("data-") || !element.hasAttribute(name)) return;
  if (UNSUPPORTED.test(name)) refuse(element, name);
  if (name === "data-automation" && !isVolume(String(element.getAttribute(name))))
    refuse(element, "data-automation of anything but volume");
}

/** @param {Element} top */
function added(top) {
  for (const element of within(top)) {
    if (element.localName === "hf-audio-group") refuse(element, "<hf-audio-group>");
    for (const name of element.getAttributeNames()) changed(element, name);
  }
}

export const refuseUnsupported = () => follow({ added, changed });
