// A clip on the timeline, which can be moved and trimmed with the pointer or the keys.
import { make, part, percent } from "../dom.js";
import { save, shownVersion } from "../editing/edits.js";
import { icon } from "../icons.js";
import { mention } from "../messages.js";
import { select } from "../picking.js";
import { goToTime, now } from "../playhead.js";
import { attributesFor, dragged } from "./retime.js";
import { hasProject, state, update } from "../state.js";
import { say, sayTime } from "../words.js";

/** @typedef {import("./retime.js").Grip} Grip */
/** @typedef {{ start: number, end: number }} Span */

const [DRAG_PIXELS, SNAP_PIXELS] = [3, 6];

/** Whether a clip is held. The timeline is not redrawn meanwhile. */
export let isDragging = false;

/** @param {Clip} clip @returns {Clip | undefined} The same clip in the film that shows. */
function twinOf({ name, place, selector }) {
  const alike = state.outline.clips.filter((one) => one.name === name && one.place?.file === place?.file);
  return alike.length === 1 ? alike[0] : alike.find((one) => one.selector === selector);
}

/** @param {Clip} clip @param {Record<string, string>} attributes @param {Head | null} base @returns {Promise<boolean>} */
async function saveAttributes(clip, attributes, base) {
  if (!clip.place) return false;
  const { file, index } = clip.place;
  /** @param {Clip | undefined} one */
  const valuesIn = (one) => Object.keys(attributes).map((name) => one?.attributes[name]);
  const changes = Object.entries(attributes).map(([name, value]) => `${name.slice("data-".length)} ${value}`);
  return save({
    ...{ topic: `clip/${file}/${clip.selector}`, label: clip.name, file, base, change: { element: index, attributes } },
    ...{ before: valuesIn(clip), after: Object.values(attributes), read: () => valuesIn(twinOf(clip)) },
    summary: `Retime ${clip.name}: ${changes.join(", ")}`,
    again() {
      const twin = twinOf(clip);
      return twin
        ? saveAttributes(twin, attributes, shownVersion())
        : mention(say("That clip is no longer in the film."));
    },
  });
}

/** Draws the clip where it was put, until the saved film shows. @param {Clip} clip @param {Grip} grip @param {Span} span @param {Head | null} base */
async function retime(clip, grip, span, base) {
  const attributes = attributesFor(clip, state.outline.clips, grip, span);
  const isMoved = Math.abs(span.start - clip.start) + Math.abs(span.end - clip.end) > 0.002;
  /** @param {Clip} from @param {Clip} to */
  const swap = (from, to) =>
    update({ outline: { ...state.outline, clips: state.outline.clips.map((one) => (one === from ? to : one)) } });
  if (!isMoved || Object.keys(attributes).length === 0) return swap(clip, clip);
  const trimmed = grip === "front" ? (span.start - clip.start) * clip.rate : 0;
  const inPoint = clip.inPoint === null ? null : clip.inPoint + trimmed;
  const moved = { ...clip, ...span, inPoint, attributes: { ...clip.attributes, ...attributes } };
  swap(clip, moved);
  if (!(await saveAttributes(clip, attributes, base))) swap(moved, clip);
}

/** @param {HTMLElement} element @param {Span} span */
export function placeSpan(element, { start, end }) {
  const duration = state.player?.duration ?? 1;
  const shown = Math.max(0, Math.min(end, duration) - start);
  Object.assign(element.style, { left: percent(Math.min(start, duration), duration), width: percent(shown, duration) });
}

/** @param {HTMLElement} element @param {Clip} clip @param {PointerEvent} down */
function drag(element, clip, down) {
  const [film, base] = [state.player, shownVersion()];
  if (!film) return;
  const grip = /** @type {Grip} */ ((down.target instanceof HTMLElement && down.target.dataset.grip) || "move");
  const perPixel = film.duration / part("lanes").clientWidth;
  const others = state.outline.clips.filter((one) => one !== clip);
  const magnets = [0, film.duration, now(), ...others.flatMap(({ start, end }) => [start, end])];
  const held = new AbortController();
  const { signal } = held;
  const readout = part("readout");
  /** @type {Span | null} */
  let span = null;

  /** @param {PointerEvent} event */
  const move = ({ clientX, altKey }) => {
    if (!span && Math.abs(clientX - down.clientX) < DRAG_PIXELS) return;
    const from = grip === "back" ? Math.min(clip.end, film.duration) : clip.start;
    const free = from + (clientX - down.clientX) * perPixel;
    const stops = grip === "move" ? [...magnets, ...magnets.map((time) => time - (clip.end - clip.start))] : magnets;
    const [nearest] = stops.toSorted((a, b) => Math.abs(a - free) - Math.abs(b - free));
    const isSnapped = !altKey && Math.abs(nearest - free) < SNAP_PIXELS * perPixel;
    span = dragged(clip, grip, isSnapped ? nearest : Math.round(free * film.fps) / film.fps, film);
    element.classList.add("held");
    placeSpan(element, span);
    readout.textContent = `${sayTime(span.start)} – ${sayTime(span.end)}`;
  };
  /** @param {boolean} isKept */
  const release = (isKept) => {
    held.abort();
    isDragging = false;
    element.classList.remove("held");
    readout.textContent = "";
    placeSpan(element, clip);
    retime(clip, grip, (isKept && span) || clip, base);
  };
  isDragging = true;
  element.setPointerCapture(down.pointerId);
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", () => release(true), { signal });
  element.addEventListener("lostpointercapture", () => release(false), { signal });
  window.addEventListener("keydown", ({ key }) => key === "Escape" && release(false), { signal });
}

/** @param {Clip} clip @param {KeyboardEvent} event */
function nudge(clip, event) {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  /** @type {Grip | undefined} */
  const grip =
    event.altKey && direction ? "move" : event.key === "[" ? "front" : event.key === "]" ? "back" : undefined;
  if (!grip || !state.player) return;
  event.preventDefault();
  const { fps } = state.player;
  const edge = direction ? (Math.round(clip.start * fps) + direction * (event.shiftKey ? fps : 1)) / fps : now();
  retime(clip, grip, dragged(clip, grip, edge, state.player), shownVersion());
}

/** @param {Clip} drawn @param {number} at Its place in the outline. @returns {HTMLElement} */
export function clipElement(drawn, at) {
  const { name, kind, place, start, end, selector } = drawn;
  const isFree = place !== null && hasProject();
  const where = place ? `${place.file}:${place.line}` : say("A script sets its timing, so it cannot be dragged.");
  const element = make(
    "button",
    {
      id: `clip-${at}`,
      className: `clip ${kind} ${isFree ? "free" : ""}`,
      title: `${name}\n${sayTime(start)} – ${sayTime(end)}\n${where}`,
    },
    !place ? icon("lock") : kind !== "element" && icon(kind),
    make("span", "excerpt", name),
  );
  element.dataset.selector = selector;
  placeSpan(element, drawn);
  element.onclick = () => select({ selector });
  element.ondblclick = () => goToTime(start);
  if (!isFree) return element;
  for (const grip of ["front", "back"]) element.appendChild(make("span", `grip ${grip}`)).dataset.grip = grip;
  // An element outlives the outline that it was drawn from, for as long as its clip stays the same.
  element.onpointerdown = (event) => event.button === 0 && drag(element, state.outline.clips[at], event);
  element.onkeydown = (event) => nudge(state.outline.clips[at], event);
  return element;
}
