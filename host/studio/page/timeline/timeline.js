// The timeline: a ruler to scrub, comment marks, scenes, and lanes of clips.
import { clipElement, sceneElement } from "./clips.js";
import { isDragging } from "./drag.js";
import { drawLayout, laidOut } from "./layout.js";
import "./length.js";
import "./waves.js";
import { timedComments } from "../comments/comments.js";
import { clamp, control, make, part, percent, showList } from "../dom.js";
import { pinFor } from "../comments/pins.js";
import { frameIn, goTo } from "../playhead.js";
import { state, watch } from "../state.js";

const [timeline, tracks, lanes, scrub] = [part("timeline"), part("tracks"), part("lanes"), control("scrub")];
/** The seconds between two labels of the ruler, and the pixels that a label needs. */
const STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800];
const LABEL_PIXELS = 64;
const MAX_ZOOM = 64;
let zoom = 1;

/** @param {number} seconds @returns {string} */
const tickLabel = (seconds) =>
  seconds < 60
    ? `${seconds}s`
    : `${Math.floor(seconds / 60)}:${String(Number((seconds % 60).toFixed(1))).replace(/^\d(?!\d)/, "0$&")}`;

function drawRuler() {
  if (!state.player || tracks.clientWidth === 0) return;
  const { duration } = state.player;
  const step = STEPS.find((one) => (one / duration) * tracks.clientWidth >= LABEL_PIXELS) ?? duration;
  const count = Math.max(1, Math.ceil(duration / step - 0.4));
  const times = Array.from({ length: count }, (_, at) => Number((at * step).toFixed(1)));
  /** @param {number} time */
  const build = (time) => {
    const tick = make("span", "", tickLabel(time));
    tick.style.left = percent(time, duration);
    return tick;
  };
  showList(part("ticks"), times, build, (time) => [time, duration]);
  part("ticks").style.setProperty("--minor", percent(step / 5, duration));
}

/** @param {Clip[]} clips @returns {number[]} Each one's lane: pictures above sound, and outer clips above inner ones. */
function pack(clips) {
  /** @param {Clip} clip */
  const groupOf = ({ kind, depth }) => (kind === "audio" ? 100 : depth);
  /** @type {{ group: number, clips: Clip[] }[]} */
  const rows = [];
  for (const clip of clips.toSorted((a, b) => groupOf(a) - groupOf(b))) {
    /** @param {Clip} other */
    const isClear = (other) => other.end <= clip.start + 0.002 || clip.end <= other.start + 0.002;
    const row = rows.find(({ group, clips }) => group === groupOf(clip) && clips.every(isClear));
    if (row) row.clips.push(clip);
    else rows.push({ group: groupOf(clip), clips: [clip] });
  }
  return clips.map((clip) => rows.findIndex((row) => row.clips.includes(clip)));
}

function drawClips() {
  if (isDragging || !state.player) return;
  const { clips, scenes } = state.outline;
  const rows = pack(clips);
  const items = clips.map((clip, at) => ({ clip, at, row: rows[at] }));
  showList(lanes, items, ({ clip, at, row }) => {
    const element = clipElement(clip, at);
    element.style.setProperty("--row", String(row));
    return element;
  });
  lanes.style.setProperty("--rows", String(Math.max(-1, ...rows) + 1));
  for (const element of lanes.children) {
    element.classList.toggle("selected", element.getAttribute("data-selector") === state.selection?.selector);
  }
  const blocks = scenes.map((scene, at) => ({ scene, at, isFree: scene.clip === null || clips[scene.clip]?.place }));
  showList(part("scenes"), blocks, ({ scene, at }) => sceneElement(scene, at));
  drawLayout(laidOut());
}

function drawMarks() {
  const duration = state.player?.duration ?? 1;
  /** @param {import("../comments/comments.js").Numbered & { t: number }} comment */
  const build = (comment) => {
    const mark = pinFor(comment);
    mark.style.left = percent(Math.min(comment.t, duration), duration);
    return mark;
  };
  showList(part("marks"), timedComments(), build, ({ id, number, status }) => {
    return [id, number, status, id === state.activeComment, duration];
  });
}

function drawPlayhead() {
  const { player, frame, speed } = state;
  if (!player) return;
  const { frames } = player;
  Object.assign(scrub, { max: frames - 1, disabled: false });
  scrub.style.width = percent(frames - 1, frames);
  if (frame === frameIn(player) || speed !== 0) scrub.value = String(frame);
  scrub.ariaValueText = `${(frame / player.fps).toFixed(2)} s`;
  part("playhead").style.left = percent(frame, frames);
  if (zoom === 1 || isDragging) return;
  const x = (frame / frames) * tracks.clientWidth - timeline.scrollLeft;
  if (x < 0 || x > timeline.clientWidth - 24) timeline.scrollLeft += x - timeline.clientWidth / 4;
}

/** @param {number} factor @param {number} [clientX] The point that stays still. By default the playhead. */
export function zoomBy(factor, clientX = part("playhead").getBoundingClientRect().x) {
  const before = tracks.getBoundingClientRect();
  zoom = clamp(zoom * factor, 1, MAX_ZOOM);
  tracks.style.width = percent(zoom, 1);
  const after = tracks.getBoundingClientRect();
  timeline.scrollLeft += after.x + ((clientX - before.x) / before.width) * after.width - clientX;
}

/** @param {PointerEvent} event */
function scrubTo({ clientX }) {
  const { x, width } = tracks.getBoundingClientRect();
  goTo(Math.round(((clientX - x) / width) * (state.player?.frames ?? 0)));
}

scrub.addEventListener("input", () => goTo(scrub.valueAsNumber));
tracks.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || (event.target instanceof Element && event.target.closest("button, input, #film-end")))
    return;
  tracks.setPointerCapture(event.pointerId);
  scrubTo(event);
});
tracks.addEventListener("pointermove", (event) => tracks.hasPointerCapture(event.pointerId) && scrubTo(event));
timeline.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -40, 40) / 100), event.clientX);
  },
  { passive: false },
);
new ResizeObserver(drawRuler).observe(tracks);
watch(["player"], drawRuler);
watch(["outline", "selection", "lang"], drawClips);
watch(["player", "comments", "unsent", "activeComment", "lang"], drawMarks);
watch(["player", "frame", "speed"], drawPlayhead);
