// The model-labelled scenes of this folder, and how findings compare with their labels.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const SET = fileURLToPath(new URL(".", import.meta.url));
/** By film, the label of each scene in order. A scene lasts 2 s, and was labelled by its frame at 1.2 s. */
export const LABELS = JSON.parse(readFileSync(`${SET}labels.json`, "utf8"));
const KINDS = {
  "text-cut": "cut",
  "text-clipped": "cut",
  "text-covered": "collides",
  "text-overlap": "collides",
  "low-contrast": "faint",
};

export const labelledTimes = (entry) => Object.keys(LABELS[entry]).map((_, index) => 2 * index + 1.2);

/** The findings that `look` and `render` print. */
export const notesIn = (stderr) =>
  [...stderr.matchAll(/ at ([\d.]+) s, (.*) \(([a-z-]+)\)\. /g)].map(([, t, message, code]) => ({
    t: Number(t),
    message,
    code,
  }));

/** A broken scene is found only by a finding of its kind. Any finding in a good scene is a false alarm. */
export function score(entry, findings) {
  const result = { found: [], missed: [], falseAlarms: [] };
  for (const [index, [id, label]] of Object.entries(LABELS[entry]).entries()) {
    const kinds = findings
      .filter(({ t, code }) => KINDS[code] && Math.floor(t / 2) === index)
      .map(({ code }) => KINDS[code]);
    if (label !== "good") result[kinds.includes(label) ? "found" : "missed"].push(id);
    else if (kinds.length > 0) result.falseAlarms.push(id);
  }
  return result;
}
