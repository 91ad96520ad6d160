// Whether edits ripple and whether edges snap. The browser remembers both.
import { part } from "../dom.js";
import { setting } from "../kept.js";

/** @typedef {"ripple" | "snap"} Mode */

/** @param {Mode} mode @returns {boolean} */
export const isOn = (mode) => part(mode).ariaPressed === "true";

/** @param {Mode} mode */
export function toggle(mode) {
  setting(mode, !isOn(mode));
  part(mode).ariaPressed = String(!isOn(mode));
}

for (const mode of /** @type {Mode[]} */ (["ripple", "snap"])) {
  part(mode).ariaPressed = String(setting(mode) ?? true);
  part(mode).addEventListener("click", () => toggle(mode));
}
