// Where the film is, and how fast it moves. The film that shows is kept there.
import { coalesced } from "./api.js";
import { clamp } from "./dom.js";
import { followSound } from "./sound.js";
import { state, update, watch } from "./state.js";

/** @typedef {import("./player.js").Player} Player */

const MAX_SPEED = 8;
/** Sound cannot be nudged without a click, so the picture gives way: by this many seconds a frame, or at once past the second. */
const [MAX_NUDGE, FAR] = [0.008, 0.1];

/** In seconds, at the moment `since`. */
let position = 0;
let since = 0;
/** The picture waits here for sound that is behind. It never goes back for it. */
let furthest = 0;
/** The `since` that the sound last followed. */
let cued = 0;

/** @returns {number} In seconds, through every round of a loop. */
const clock = () => position + (state.speed * (performance.now() - since)) / 1000;

/** @param {Player} player @param {number} [time] @returns {number} */
function timeIn({ duration }, time = state.speed === 1 ? Math.max(furthest, clock()) : clock()) {
  return state.speed !== 0 && state.loops ? ((time % duration) + duration) % duration : time;
}

/** @param {Player} player @returns {number} */
export const frameIn = (player) => clamp(Math.floor(timeIn(player) * player.fps + 1e-6), 0, player.frames - 1);

/** @returns {number} The time of the playhead's frame. */
export const now = () => (state.player ? frameIn(state.player) / state.player.fps : 0);

/** @param {number} frame @param {number} [speed] */
export function goTo(frame, speed = 0) {
  const { player } = state;
  if (!player) return;
  [position, since] = [clamp(frame, 0, player.frames - 1) / player.fps, performance.now()];
  furthest = position;
  update({ speed });
  follow();
}

/** Goes to the first frame at or after a time, so that what begins then shows. @param {number} seconds */
export const goToTime = (seconds) => goTo(Math.ceil(seconds * (state.player?.fps ?? 0) - 0.02));

/** @param {number} frames */
export const step = (frames) => state.player && goTo(frameIn(state.player) + frames);

/** @param {number} speed */
export function play(speed) {
  const { player } = state;
  if (!player) return;
  const [frame, last] = [frameIn(player), player.frames - 1];
  const isAtEnd = speed !== 0 && state.speed === 0 && frame === (speed > 0 ? last : 0);
  goTo(isAtEnd ? last - frame : frame, speed);
}

export const togglePlay = () => play(state.speed === 0 ? 1 : 0);

/** Plays one way, and twice as fast each time it is asked again. @param {1 | -1} direction */
export const shuttle = (direction) =>
  play(state.speed * direction > 0 ? clamp(state.speed * 2, -MAX_SPEED, MAX_SPEED) : direction);

export function toggleLoop() {
  play(state.speed);
  update({ loops: !state.loops });
}

const follow = coalesced(async () => {
  const { player, speed } = state;
  if (!player) return;
  furthest = Math.max(furthest, clock());
  const [time, frame, isPlaying] = [timeIn(player), frameIn(player), speed === 1];
  if (speed !== 0 && (time < 0 || time >= player.duration)) return goTo(frame);
  const lag = followSound(timeIn(player, clock()), { isPlaying, hasJumped: cued !== since });
  cued = since;
  position -= Math.abs(lag) > FAR ? lag : clamp(lag / 4, -MAX_NUDGE, MAX_NUDGE);
  await player.show({ frame, playing: isPlaying });
  if (player !== state.player) return;
  update({ frame });
  if (String(player.problems) !== String(state.problems)) update({ problems: player.problems });
});

/** @type {number | undefined} */
let ticking;
function tick() {
  if (state.speed === 0) return;
  if (state.player && frameIn(state.player) !== state.frame) follow();
  else if (state.player && !state.loops) {
    const time = timeIn(state.player);
    if (time < 0 || time >= state.player.duration) follow();
  }
  ticking = requestAnimationFrame(tick);
}

watch(["speed"], () => (cancelAnimationFrame(ticking ?? 0), tick()));
watch(["player"], follow);
// A hidden page gets no animation frames, and its sound would run on alone.
document.addEventListener("visibilitychange", () => document.hidden && state.speed !== 0 && play(0));
