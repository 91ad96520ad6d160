// Where the clips, the scenes and the film's end are drawn: as they are, or as an edit would leave them.
import { part, percent } from "../dom.js";
import { ENTRY, state } from "../state.js";

/** @typedef {Outline & { length: number, dropped?: number[] }} Layout */

/** @returns {Layout} */
export const laidOut = () => ({ ...state.outline, length: state.outline.length ?? state.player?.duration ?? 1 });

/** What is drawn now. */
export let drawn = laidOut();

/**
 * @param {Layout} layout
 * @param {Subject} subject
 * @param {RetimePlan} plan
 * @returns {Layout}
 */
export function planned(layout, subject, plan) {
  const shifts = layout.clips.map(({ place }) =>
    plan.clips.find(({ file, index }) => file === place?.file && index === place.index),
  );
  /** @param {number} at @param {number} [depth] @returns {number} How far its compositions carry a clip. */
  const carried = (at, depth = 0) => {
    const host = layout.clips[at]?.host ?? null;
    return host === null || depth > 20 ? 0 : (shifts[host]?.content ?? 0) + carried(host, depth + 1);
  };
  const clips = layout.clips.map((clip, at) => {
    const [{ start = 0, end = 0, content = 0 } = {}, by] = [shifts[at], carried(at)];
    const inPoint = clip.inPoint === null ? null : clip.inPoint + (start - content) * clip.rate;
    return { ...clip, start: clip.start + start + by, end: clip.end + end + by, origin: clip.origin + by, inPoint };
  });
  const length = plan.lengths[ENTRY] ?? layout.length;
  /** @param {number} time */
  const rippled = (time) => (time > subject.end - 0.02 ? time + length - layout.length : time);
  const scenes = layout.scenes.map((scene) => ({ ...scene, start: rippled(scene.start), end: rippled(scene.end) }));
  return { ...layout, clips, scenes, length, dropped: shifts.flatMap((shift, at) => (shift?.isDropped ? at : [])) };
}

/** @param {Layout} layout @param {Subject} subject @param {Grip} grip @param {Interval} span @returns {Layout} With only that changed. */
export function withSpan(layout, { clip, start, inPoint, rate, id }, grip, span) {
  const trimmed = inPoint === null ? null : inPoint + (grip === "front" ? (span.start - start) * rate : 0);
  const clips = layout.clips.map((one, at) => (at === clip ? { ...one, ...span, inPoint: trimmed } : one));
  const scenes = layout.scenes.map((one) => (`scene:${one.name}` === id ? { ...one, ...span } : one));
  return { ...layout, clips, scenes, length: clip === null && id.startsWith("@") ? span.end : layout.length };
}

/** @param {Layout} layout @returns {Layout} With each scene that is a clip where that clip is. */
export const withScenes = (layout) => ({
  ...layout,
  scenes: layout.scenes.map((scene) => {
    const { start, end } = layout.clips[scene.clip ?? -1] ?? scene;
    return { ...scene, start, end };
  }),
});

/** @param {Element | undefined} element @param {Interval} span @param {number} limit */
function place(element, { start, end }, limit) {
  const duration = state.player?.duration ?? 1;
  if (!(element instanceof HTMLElement)) return;
  const shown = Math.max(0, Math.min(end, limit) - start);
  Object.assign(element.style, { left: percent(Math.min(start, limit), duration), width: percent(shown, duration) });
}

/** @param {Layout} layout @param {number | null} [held] The clip that is dragged, which shows past the film's end. */
export function drawLayout(layout, held = null) {
  const { clips, scenes, length, dropped = [] } = (drawn = withScenes(layout));
  for (const [at, clip] of clips.entries()) {
    const [element, old] = [part("lanes").children[at], state.outline.clips[at]];
    place(element, clip, at === held ? Infinity : length);
    const isMoved = old && Math.abs(clip.start - old.start) + Math.abs(clip.end - old.end) > 1e-4;
    element?.classList.toggle("held", at === held);
    element?.classList.toggle("following", Boolean(isMoved) && at !== held);
    element?.classList.toggle("dropped", dropped.includes(at));
  }
  // Where scenes overlap, a block ends as the next begins.
  const order = scenes.toSorted((a, b) => a.start - b.start || b.end - a.end);
  for (const [at, scene] of scenes.entries()) {
    const end = Math.min(scene.end, order[order.indexOf(scene) + 1]?.start ?? Infinity, length);
    place(part("scenes").children[at], { start: scene.start, end }, length);
    part("scenes").children[at]?.classList.toggle("empty-span", end <= scene.start);
  }
  part("film-end").style.left = percent(length, state.player?.duration ?? 1);
  part("tracks").dispatchEvent(new Event("laid-out"));
}
