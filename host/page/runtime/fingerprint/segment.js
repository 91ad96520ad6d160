// The description of a segment's frames, by which it is known again: how each differs from the one before.

/** @typedef {import("./fingerprint.js").Parts} Parts */

/** A description is digested in pieces of about this many characters. */
const PIECE = 1 << 20;
const KEYS = /** @type {const} */ (["layout", "paint", "boxes", "shots"]);

/** @type {import("./fingerprint.js").Fingerprint | null} That of the frame last described. */
let last = null;
/** @type {{ frames: number[], isOpaque: boolean, text: string, digests: Promise<string>[] } | null} */
let description = null;

/** @param {string} text @returns {Promise<string>} */
async function digest(text) {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return btoa(String.fromCharCode(...new Uint8Array(bytes)));
}

/** @param {Parts} now @param {Parts} before @returns {Parts} What makes the one from the other. Empty if they are equal. */
function difference(now, before = []) {
  /** @type {Parts} */
  const steps = [];
  if (now === before) return steps;
  for (let index = 0; index < now.length; index++) if (now[index] !== before[index]) steps.push(index, now[index]);
  if (now.length < before.length) steps.push(now.length);
  return steps;
}

/**
 * Adds the frame last reached to the description, if one is being made.
 * @param {import("../film.js").Film} film
 * @param {number} frame
 * @returns {Promise<"nothing" | "footage" | "page">} What may differ from the frame before.
 */
export async function add(film, frame) {
  if (!description) return "page";
  const [before, now] = [last, await film.fingerprint(frame)];
  last = now;
  const steps = now && KEYS.map((key) => difference(now[key], before?.[key]));
  description.frames.push(frame);
  description.isOpaque ||= !now;
  if (!description.isOpaque) description.text += JSON.stringify(steps);
  if (description.text.length > PIECE) {
    description.digests.push(digest(description.text));
    description.text = "";
  }
  const first = steps?.findIndex(({ length }) => length > 0) ?? 0;
  return first < 0 ? "nothing" : KEYS[first] === "shots" ? "footage" : "page";
}

const forgetFrames = () => document.querySelector("iframe")?.contentWindow?.__motionbox.forgetFrames?.();

export function begin() {
  [description, last] = [{ frames: [], isOpaque: false, text: "", digests: [] }, null];
  forgetFrames();
}

/** @returns {Promise<string[] | number[] | null>} Digests, or if any frame is opaque the numbers of all. */
export async function end() {
  const taken = description;
  description = null;
  forgetFrames();
  return taken && (taken.isOpaque ? taken.frames : Promise.all([...taken.digests, digest(taken.text)]));
}
