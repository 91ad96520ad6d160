// The timelines that a film registers in `window.__timelines`.
import { mounts } from "../composition/mounts.js";
import { inPoint, playbackRate } from "../composition/timing.js";

const prelude = window.__motionbox;
const { setup } = prelude;

/** @returns {Map<string, Timeline>} Films replace the registry, so it is read afresh. */
export function registered() {
  /** @type {[string, Timeline][]} */
  const entries = Object.entries(window.__timelines ?? {}).flatMap(([id, entry]) =>
    entry && (entry.totalTime || entry.seek) ? [[id, entry]] : [],
  );
  return new Map(entries);
}

/** @returns {Element[]} A mounted file's root shares its host's timeline, so it is left out. */
const compositions = () => [...document.querySelectorAll("[data-composition-id]:not([data-motionbox-inner])")];

/** @param {Element} element @returns {string} */
const idOf = (element) => element.getAttribute("data-composition-id") ?? "";

/** @returns {Map<Element, Timeline>} The timelines that are registered under a composition's id, inner ones first. */
export function namedTimelines() {
  const entries = registered();
  /** @type {Map<Element, Timeline>} */
  const bound = new Map();
  for (const element of compositions().reverse()) {
    const timeline = entries.get(idOf(element)) ?? entries.get(mounts.get(element)?.innerId ?? "");
    if (timeline) bound.set(element, timeline);
  }
  return bound;
}

/** @param {Element} root @returns {Map<Element, Timeline>} Each composition's timeline, inner ones first. */
export function bindTimelines(root) {
  const [bound, entries] = [namedTimelines(), registered()];
  // One timeline under the wrong name can only be the root's.
  if (bound.size === 0 && entries.size === 1) bound.set(root, [...entries.values()][0]);
  return bound;
}

/** @returns {boolean} Whether a file that registers timelines has a composition without one, so more may come. */
export function mayRegisterMore() {
  if (setup.rules.hasFlatTimelines) return false;
  const named = namedTimelines();
  return compositions().some((one) => {
    const file = mounts.get(one)?.file ?? prelude.places.get(one)?.file ?? setup.entry;
    return !named.has(one) && !one.hasAttribute("data-no-timeline") && setup.registering.includes(file);
  });
}

/** @param {Map<Element, Timeline>} bound At the load. @returns {string[]} A problem for each registered since. */
export function lateProblems(bound) {
  return [...namedTimelines()]
    .filter(([host, timeline]) => bound.get(host) !== timeline)
    .map(([host]) => JSON.stringify(mounts.get(host)?.authoredId ?? idOf(host)))
    .map((id) => `the timeline ${id} was registered after the film began; put its promise in window.__hf.buildReady`);
}

/** @param {Element} root @returns {Element[]} The compositions that may yet register a timeline. */
export function awaitingTimeline(root) {
  if (setup.rules.hasFlatTimelines) return registered().size > 0 || root.hasAttribute("data-no-timeline") ? [] : [root];
  const bound = bindTimelines(root);
  return compositions().filter((one) => !bound.has(one) && !one.hasAttribute("data-no-timeline"));
}

/** @param {Element} root @param {Element} element @returns {boolean} Whether its source says that it registers one. */
export function isPromised(root, element) {
  const file = mounts.get(element)?.file;
  if (file && file !== setup.entry) return setup.registering.includes(file);
  const isOwn = (/** @type {Element} */ bound) => (mounts.get(bound)?.file ?? setup.entry) === setup.entry;
  return element === root && setup.registering.includes(setup.entry) && ![...bindTimelines(root).keys()].some(isOwn);
}

/** @param {Element} root @returns {string[]} Why a timeline that the film made would never move. */
export function unboundProblems(root) {
  const bound = new Set(bindTimelines(root).values());
  const isIdle = (/** @type {Timeline} */ timeline) => !bound.has(timeline) && lengthOf(timeline) > 0;
  const ofMounts = new Set([...mounts.values()].flatMap(({ made }) => [...made]));
  /** @type {Timeline[]} */
  const made = window.gsap?.globalTimeline.getChildren(false, false, true) ?? [];
  const own = [...made.filter((one) => one.paused?.()), ...registered().values()].filter((one) => !ofMounts.has(one));
  return awaitingTimeline(root).flatMap((element) => {
    const mount = mounts.get(element);
    const hasMade = mount ? [...mount.made].some((one) => made.includes(one) && isIdle(one)) : own.some(isIdle);
    // An inline composition may be driven by the root's timeline, beside a helper that the root seeks itself.
    const isRootsHelper =
      !mount && element !== root && !own.some((one) => isIdle(one) && [...registered().values()].includes(one));
    if (!isPromised(root, element) && (!hasMade || isRootsHelper)) return [];
    const id = JSON.stringify(mount?.authoredId ?? idOf(element));
    return [
      `${mount?.file ?? setup.entry} never registered a timeline for ${id}; assign it to window.__timelines[${id}]`,
    ];
  });
}

/** @param {Timeline} timeline @returns {number} */
export function lengthOf(timeline) {
  return timeline.totalDuration?.() ?? timeline.duration?.() ?? Infinity;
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

/** @param {Timeline} timeline @returns {number} A sub-composition plays its timeline once, even one that repeats. */
export function childLength(timeline) {
  return timeline.duration?.() ?? lengthOf(timeline);
}

/**
 * @param {Element} root
 * @param {Map<Element, Timeline>} timelines
 * @param {import("../composition/timing.js").Timing} timing
 * @param {number} time
 */
export function seekTimelines(root, timelines, timing, time) {
  for (const [host, timeline] of timelines) {
    const end = host.hasAttribute("data-start") ? timing.end(host) : Infinity;
    const elapsed = Math.min(time, end) - timing.start(host);
    const length = host === root ? lengthOf(timeline) : childLength(timeline);
    // No callback fires before its scene has begun.
    put(timeline, Math.min(inPoint(host) + Math.max(0, elapsed) * playbackRate(host), length), elapsed < -1e-9);
  }
}

/** In an om film every entry is at film time. @param {number} time */
export function seekEveryTimeline(time) {
  for (const timeline of registered().values()) {
    timeline.pause?.();
    timeline.seek?.(time, false);
  }
}
