// What the cards of projects and of templates share.
import { emptyState, make } from "../dom.js";
import { query } from "../state.js";
import { say } from "../words.js";

/** What holds for the person, and not for one film. */
const KEPT = ["lang", "embedded"];

/** Keeps this page's loopback name, under which the browser has its drafts. @param {string} url @returns {string} */
export function linkTo(url) {
  const kept = new URLSearchParams([...query].filter(([name]) => KEPT.includes(name)));
  return `${new URL(url, location.href).pathname}${kept.size > 0 ? `?${kept}` : ""}`;
}

/** @param {string} title @param {string} seed @returns {HTMLElement} A card of type, in a hue of its own. */
export function lettering(title, seed) {
  const element = make("span", { className: "lettering", ariaHidden: "true" }, title);
  element.style.setProperty(
    "--hue",
    String([...seed].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 0)),
  );
  return element;
}

export const nothingMatches = () => emptyState("grid", say("Nothing matches"), say("Try another word."));
