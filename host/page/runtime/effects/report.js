// Telling of an effect that cannot be drawn as the film wrote it.
const { problems, places } = window.__motionbox;

/** @type {Set<string>} */
const told = new Set();

/** @param {Element} element @param {string} attribute @param {unknown} cause An error, or its text. */
export function report(element, attribute, cause) {
  const place = places.get(element);
  const text = cause instanceof Error ? cause.message : cause;
  const problem = `${place ? `${place.file}:${place.line}: ` : ""}${attribute}: ${text}`;
  if (!told.has(problem)) problems.push(problem);
  told.add(problem);
}

/** @param {unknown} value @returns {string} Short enough for a message. */
export const quoted = (value) => String(JSON.stringify(value)).slice(0, 80);

/**
 * A setting, brought into its range.
 * @param {unknown} value
 * @param {string} name
 * @param {number} usual For one that is left out.
 * @param {number} [least]
 * @param {number} [most]
 * @returns {number}
 */
export function numberIn(value, name, usual, least = -Infinity, most = Infinity) {
  if (value === undefined || value === null) return usual;
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  if (typeof number !== "number" || !Number.isFinite(number))
    throw new Error(`${name} must be a number, not ${quoted(value)}`);
  return Math.min(most, Math.max(least, number));
}
