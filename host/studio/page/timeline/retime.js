// How far an edge can be dragged, and what to ask the server for. What follows from that is the server's to say.

/** Rounds down, so that an edge on a frame's time still has that frame after it. @param {number} seconds */
const floored = (seconds) => Math.floor(seconds * 1000 + 1e-6) / 1000;

/** @param {number} seconds */
const tidy = (seconds) => Number(seconds.toFixed(6));

/**
 * @param {Subject} subject
 * @param {Grip} grip
 * @param {number} edge Where the edge that is held should go. For a move, that is the start.
 * @param {{ fps: number, ripples: boolean }} rules
 * @returns {Interval} As near to that as it can go.
 */
export function dragged({ start, end, origin, inPoint, rate }, grip, edge, { fps, ripples }) {
  const frame = 1 / fps;
  if (grip === "back") return { start, end: floored(Math.max(start + frame, edge)) };
  if (grip === "move") {
    const moved = Math.max(origin, floored(edge));
    return { start: moved, end: moved + end - start };
  }
  // A ripple makes room for what is pulled out of the front.
  const earliest = Math.max(ripples ? -Infinity : origin, inPoint === null ? -Infinity : start - inPoint / rate);
  return { start: Math.max(earliest, floored(Math.min(edge, end - frame))), end };
}

/** @param {Subject} subject @param {Grip} grip @param {Interval} span @param {boolean} ripples @returns {object} */
export const itemFor = ({ path, id, origin }, grip, { start, end }, ripples) => ({
  path,
  id,
  start: grip === "back" ? undefined : tidy(start - origin),
  duration: grip === "move" ? undefined : tidy(end - start),
  ripple: ripples ? undefined : false,
});
