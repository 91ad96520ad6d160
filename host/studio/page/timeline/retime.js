// What moving or trimming a clip changes in its attributes.

/** @typedef {"move" | "front" | "back"} Grip */

/** @param {number} seconds @returns {string} Finer than the runtime's snapping to frames, at any rate. */
const written = (seconds) => String(Number(seconds.toFixed(3)));

/** Rounds down, so that an edge on a frame's time still has that frame after it. @param {number} seconds */
const floored = (seconds) => Math.floor(seconds * 1000 + 1e-6) / 1000;

/** @param {string | null} text @returns {boolean} */
const isNumber = (text) => Boolean(text?.trim()) && Number.isFinite(Number(text));

/** A reference such as `intro + 0.5` stays one. @param {Clip} clip @param {Clip[]} clips @param {number} start */
function startText(clip, clips, start) {
  const text = clip.attributes["data-start"]?.trim() ?? "";
  if (text === "" || isNumber(text)) return written(Math.max(0, start - clip.origin));
  // `scene-2` may be a name, or two seconds before the end of `scene`.
  const isName = clips.some(({ name }) => name === text);
  const parts = isName ? null : /^(\S+?)\s*([+-])\s*([\d.:]+)\s*(m?s)?$/i.exec(text);
  const [, name = text, sign = "+", offset = "0", unit = ""] = parts ?? [];
  const seconds = offset.split(":").reduce((sum, part) => 60 * sum + Number(part), 0) / (unit.length === 2 ? 1000 : 1);
  const shift = Number(written((sign === "-" ? -seconds : seconds) + start - clip.start));
  return shift === 0 ? name : `${name} ${shift < 0 ? "-" : "+"} ${Math.abs(shift)}`;
}

/**
 * @param {Clip} clip
 * @param {Grip} grip
 * @param {number} edge Where the edge that is held should go. For a move, that is the start.
 * @param {{ duration: number, fps: number }} film
 * @returns {{ start: number, end: number }} As near to that as the clip can go.
 */
export function dragged({ start, end, origin, inPoint, rate }, grip, edge, { duration, fps }) {
  const frame = 1 / fps;
  if (grip === "back") return { start, end: floored(Math.max(start + frame, edge)) };
  if (grip === "move") {
    const moved = floored(Math.max(origin, Math.min(edge, duration - frame)));
    return { start: moved, end: moved + end - start };
  }
  const earliest = Math.max(origin, inPoint === null ? 0 : start - inPoint / rate);
  return { start: Math.max(earliest, floored(Math.min(edge, end - frame))), end };
}

/**
 * @param {Clip} clip
 * @param {Clip[]} clips
 * @param {Grip} grip
 * @param {{ start: number, end: number }} span
 * @returns {Record<string, string>} Only the attributes that change.
 */
export function attributesFor(clip, clips, grip, { start, end }) {
  const { attributes, inPoint, origin, rate } = clip;
  /** @type {Record<string, string>} */
  const changed = {};
  if (grip !== "back") changed["data-start"] = startText(clip, clips, start);
  if (isNumber(attributes["data-end"]) && !(Number(attributes["data-duration"]) > 0)) {
    if (grip !== "front") changed["data-end"] = written(end - origin);
  } else if (grip !== "move") {
    changed["data-duration"] = written(end - start);
  }
  if (grip === "front" && inPoint !== null) {
    const present = ["data-media-start", "data-playback-start"].filter((name) => attributes[name] !== null);
    for (const name of present.length > 0 ? present : ["data-media-start"]) {
      changed[name] = written(Math.max(0, inPoint + (start - clip.start) * rate));
    }
  }
  return Object.fromEntries(Object.entries(changed).filter(([name, value]) => value !== attributes[name]));
}
