// The timelines that a film registers in `window.__timelines`.
import { inPoint, playbackRate } from "./timing.js";

/** @returns {[string, Timeline][]} Films replace the registry, so it is read afresh. */
function registered() {
  return Object.entries(window.__timelines ?? {}).flatMap(([id, entry]) =>
    typeof entry?.duration === "function" && (entry.totalTime || entry.seek) ? [[id, entry]] : [],
  );
}

/**
 * @param {Element} root
 * @returns {Map<Element, Timeline>} Each composition's timeline, inner ones first.
 */
export function bindTimelines(root) {
  const entries = new Map(registered());
  /** @type {Map<Element, Timeline>} */
  const bound = new Map();
  for (const element of [...document.querySelectorAll("[data-composition-id]")].reverse()) {
    const timeline = entries.get(element.getAttribute("data-composition-id") ?? "");
    if (timeline) bound.set(element, timeline);
  }
  // One timeline under the wrong name can only be the root's.
  if (bound.size === 0 && entries.size === 1) bound.set(root, [...entries.values()][0]);
  return bound;
}

/** @param {Element} root @returns {Element[]} The compositions that may yet register a timeline. */
export function awaitingTimeline(root) {
  const bound = bindTimelines(root);
  return [...document.querySelectorAll("[data-composition-id]:not([data-no-timeline])")].filter(
    (one) => !bound.has(one),
  );
}

/** @param {Element} root @returns {string | null} Why a timeline that the film made would never move. */
export function unboundProblem(root) {
  const [waiting] = awaitingTimeline(root);
  if (!waiting) return null;
  const bound = [...bindTimelines(root).values()];
  const made = window.gsap?.globalTimeline.getChildren(false, false, true) ?? [];
  const idle = made.filter((timeline) => timeline.paused?.() && timeline.duration() > 0);
  const strays = bound.length === 0 ? [...idle, ...registered().map(([, timeline]) => timeline)] : [];
  if (strays.length === 0) return null;
  const id = JSON.stringify(waiting.getAttribute("data-composition-id"));
  return `the film made a timeline, but registered none for ${id}; assign it to window.__timelines[${id}]`;
}

/** @param {Timeline} timeline @returns {number} */
export function lengthOf(timeline) {
  return timeline.totalDuration?.() ?? timeline.duration();
}

/** @param {Timeline} timeline @param {number} time @param {boolean} quiet Whether callbacks are suppressed. */
function put(timeline, time, quiet) {
  if (timeline.totalTime) timeline.totalTime(time, quiet);
  else timeline.seek?.(time, quiet);
}

/**
 * A new timeline rests at 0 without having drawn it. A step away makes the first seek a real move.
 * @param {Timeline} timeline
 */
export function prime(timeline) {
  timeline.pause?.();
  put(timeline, 0.000001, true);
}

/**
 * @param {Map<Element, Timeline>} timelines
 * @param {import("./timing.js").Timing} timing
 * @param {number} time
 */
export function seekTimelines(timelines, timing, time) {
  for (const [host, timeline] of timelines) {
    const elapsed = Math.max(0, Math.min(time, timing.end(host)) - timing.start(host));
    put(timeline, Math.min(inPoint(host) + elapsed * playbackRate(host), lengthOf(timeline)), false);
  }
}
