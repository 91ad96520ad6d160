// Whether a typed value fits its variable, and what to say if it does not. The server has the last word.
import { say } from "../words.js";

/** Design tools show a hexadecimal colour without its `#`. @param {Variable} variable @param {unknown} value */
export const tidied = ({ type }, value) =>
  type === "color"
    ? String(value)
        .trim()
        .replace(/^(?=([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$)/i, "#")
    : value;

/** @param {Variable} variable @param {unknown} value @returns {boolean} */
export function fits({ type, min, max }, value) {
  if (type === "color") return CSS.supports("color", String(value));
  return type !== "number" || (typeof value === "number" && !(value < (min ?? value)) && !(value > (max ?? value)));
}

/** @param {Variable} variable @returns {string} What it takes. */
export function sayRule({ type, min, max }) {
  if (type === "color") return say("Enter a colour such as #ff0000, red or rgb(255, 0, 0).");
  if (type === "image") return say("The film has no such picture. Choose one, or upload it.");
  if (type !== "number") return say("This variable cannot have that value.");
  if (min !== undefined && max !== undefined) return say("Enter a number from {min} to {max}.", { min, max });
  if (min !== undefined) return say("Enter a number of at least {min}.", { min });
  return max === undefined ? say("Enter a number.") : say("Enter a number of at most {max}.", { max });
}

/** @param {any} value @returns {string} A font or a picture may be an object. */
export const textOf = (value) => String(value?.name ?? value?.url ?? value ?? "");
