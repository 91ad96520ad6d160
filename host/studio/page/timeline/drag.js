// Dragging a clip, a scene or the film's end, with snapping, and with what would follow drawn as it goes.
import { coalesced } from "../api.js";
import { part, percent } from "../dom.js";
import { shownVersion } from "../editing/edits.js";
import { now } from "../playhead.js";
import { state } from "../state.js";
import { sayTime } from "../words.js";
import { drawLayout, drawn, laidOut, planned, withSpan } from "./layout.js";
import { isOn } from "./modes.js";
import { dragged } from "./retime.js";
import { planOf, retime } from "./saving.js";

const [DRAG_PIXELS, SNAP_PIXELS] = [3, 6];
/** How near the side of the timeline the pointer scrolls it. */
const SCROLL_PIXELS = 12;

/** Whether something is held. The timeline's elements are not replaced meanwhile. */
export let isDragging = false;

/** @param {import("./layout.js").Layout} from @param {Subject} subject @returns {number[]} The edges that stand still. */
function magnets(from, subject) {
  const edges = from.clips.flatMap((clip, at) =>
    /** @type {const} */ (["start", "end"]).flatMap((edge) =>
      at !== subject.clip && Math.abs(clip[edge] - (drawn.clips[at]?.[edge] ?? 0)) < 1e-4 ? clip[edge] : [],
    ),
  );
  return [0, from.length, now(), subject.start, subject.end, ...edges];
}

/** @param {number | null} time */
function drawGuide(time) {
  part("guide").hidden = time === null;
  part("guide").style.left = percent(time ?? 0, state.player?.duration ?? 1);
}

/** @param {HTMLElement} element @param {Subject} subject @param {Grip} grip @param {PointerEvent} down */
export function drag(element, subject, grip, down) {
  const [film, base, from] = [state.player, shownVersion(), laidOut()];
  if (!film || down.button !== 0) return;
  const [timeline, readout] = [part("timeline"), part("readout")];
  const [perPixel, scrolled] = [film.duration / part("tracks").clientWidth, timeline.scrollLeft];
  const held = new AbortController();
  const { signal } = held;
  let pointer = { clientX: down.clientX, altKey: down.altKey, shiftKey: down.shiftKey };
  /** @type {import("./saving.js").Change | null} */
  let change = null;
  /** @type {{ plan: RetimePlan | null, change: unknown }} */
  let known = { plan: null, change: null };

  function draw() {
    if (!change || signal.aborted) return;
    const followed = known.plan ? planned(from, subject, known.plan) : from;
    drawLayout(withSpan(followed, subject, grip, change.span), subject.clip);
  }
  const foresee = coalesced(async () => {
    const asked = change;
    if (asked && !signal.aborted) known = { plan: await planOf(asked), change: asked };
    draw();
  });
  const follow = () => {
    const pixels = pointer.clientX - down.clientX + timeline.scrollLeft - scrolled;
    if (!change && Math.abs(pixels) < DRAG_PIXELS) return;
    const free = (grip === "back" ? Math.min(subject.end, from.length) : subject.start) + pixels * perPixel;
    // A clip that moves snaps by either edge.
    const offsets = grip === "move" ? [0, subject.end - subject.start] : [0];
    const stops = magnets(from, subject).flatMap((time) => offsets.map((offset) => ({ time, edge: time - offset })));
    const [nearest] = stops.toSorted((a, b) => Math.abs(a.edge - free) - Math.abs(b.edge - free));
    const isSnapped = isOn("snap") !== pointer.altKey && Math.abs(nearest.edge - free) < SNAP_PIXELS * perPixel;
    const ripples = isOn("ripple") !== pointer.shiftKey;
    const edge = isSnapped ? nearest.edge : Math.round(free * film.fps) / film.fps;
    const span = dragged(subject, grip, edge, { fps: film.fps, ripples });
    drawGuide(isSnapped ? nearest.time : null);
    if (span.start === change?.span.start && span.end === change.span.end && ripples === change.ripples) return;
    change = { subject, grip, span, ripples };
    readout.textContent = `${sayTime(span.start)} – ${sayTime(span.end)}`;
    part("tracks").style.setProperty("--reach", percent(Math.max(span.end, from.length), film.duration));
    draw();
    foresee();
  };
  function scroll() {
    if (signal.aborted) return;
    const { left, right } = timeline.getBoundingClientRect();
    const push =
      Math.max(0, pointer.clientX - right + SCROLL_PIXELS) - Math.max(0, left + SCROLL_PIXELS - pointer.clientX);
    if (change && push !== 0) timeline.scrollLeft += Math.sign(push) * Math.min(Math.abs(push), SCROLL_PIXELS);
    follow();
    requestAnimationFrame(scroll);
  }
  /** @param {boolean} isKept */
  function release(isKept) {
    held.abort();
    isDragging = false;
    readout.textContent = "";
    part("tracks").style.removeProperty("--reach");
    drawGuide(null);
    // The click that ends a drag is no click.
    if (change)
      element.addEventListener("click", (event) => event.stopImmediatePropagation(), {
        capture: true,
        signal: AbortSignal.timeout(0),
      });
    const still = { subject, grip, span: subject, ripples: false };
    retime((isKept && change) || still, base, known.change === change ? known.plan : null);
  }
  /** @param {KeyboardEvent} event */
  function onKey({ key, altKey, shiftKey }) {
    pointer = { ...pointer, altKey, shiftKey };
    if (key === "Escape") release(false);
  }
  isDragging = true;
  element.setPointerCapture(down.pointerId);
  element.addEventListener(
    "pointermove",
    ({ clientX, altKey, shiftKey }) => ((pointer = { clientX, altKey, shiftKey }), follow()),
    { signal },
  );
  element.addEventListener("pointerup", () => release(true), { signal });
  element.addEventListener("lostpointercapture", () => release(false), { signal });
  for (const type of /** @type {const} */ (["keydown", "keyup"])) window.addEventListener(type, onKey, { signal });
  scroll();
}
