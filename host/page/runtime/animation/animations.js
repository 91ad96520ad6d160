// Where each CSS animation, transition and Web Animation counts from, and the end of a frame.
import { mounts } from "../composition/mounts.js";
import { adopt, makeSheet, rulesIn } from "../dom/sheets.js";

const clock = window.__motionboxClock;
const prelude = window.__motionbox;
const { hasFlatAnimations } = prelude.setup.rules;

/**
 * @type {WeakMap<Element, Map<string, Track | undefined>>} The names that the loaded page's styles animate each element
 * with, whether or not it is displayed, and the animation that last had each.
 */
const loaded = new WeakMap();

/** @type {WeakSet<Track>} The transitions that `@starting-style` began in the loaded page. */
const starting = new WeakSet();

/** @type {import("../composition/timing.js").Timing} The latest frame's. */
let timing;
let lastTime = 0;

/**
 * @type {WeakMap<Element, { name: string, pseudo: string | null, origin: () => number, from: number, until: number }[]>}
 * The CSS animations that were taken off each element, for a preview that goes back to them.
 */
const ended = new WeakMap();

/** @param {Element} element @param {string} selector @returns {Element | null} Out of shadows and frames. */
function around(element, selector) {
  const { host, defaultView } = /** @type {any} */ (element.getRootNode());
  const outer = defaultView === window ? null : (host ?? defaultView?.frameElement);
  return outer ? around(outer, selector) : element.closest(selector);
}

/** @param {Element} element @returns {() => number} When its clip starts, in milliseconds. */
function clipOrigin(element) {
  const clip = around(element, "[data-start]");
  return () => (clip ? timing.zero(clip) * 1000 : 0);
}

/** @type {NonNullable<Prelude["placing"]>} */
const placing = {
  originOf(track, birth, isOfTimelines) {
    if (hasFlatAnimations) return () => (isOfTimelines && track.kind !== "transition" ? 0 : birth);
    const { target, name } = track;
    if (target && starting.has(track)) return clipOrigin(target);
    const names = target && track.kind === "animation" && !track.pseudo ? loaded.get(target) : undefined;
    const runs = target && ended.get(target)?.filter((run) => run.name === name && run.pseudo === track.pseudo);
    if (!target || !names?.has(name))
      return runs?.find(({ from, until }) => from <= birth && birth < until)?.origin ?? (() => birth);
    const former = names.get(name);
    // The film may be waiting for one that went with its clip.
    if (former?.isHeard) track.finished().then(() => former.announceEnd(), String);
    names.set(name, track);
    return clipOrigin(target);
  },
  cancelled({ target, name, pseudo, phase, kind, origin }, time) {
    if (!target || kind !== "animation") return false;
    if (around(target, "[data-motionbox-off]")) return phase === "idle";
    if (time < lastTime) return false;
    // One that the film begins again counts from then.
    const wasLoaded = !pseudo && loaded.get(target)?.delete(name);
    if (!origin || prelude.setup.mode === "render") return false;
    const run = { name, pseudo, origin, from: wasLoaded ? 0 : origin(), until: time };
    ended.set(target, [...(ended.get(target) ?? []), run]);
    return false;
  },
};

/** `@starting-style` applies when an element is first displayed, which was before the page was put together. */
export function beginStartingStyles() {
  const rules = [...document.styleSheets].flatMap(rulesIn);
  if (!rules.some((rule) => rule.constructor.name === "CSSStartingStyleRule")) return;
  const fromStyles = () =>
    [...prelude.tracks].filter(({ kind, target }) => kind !== "script" && target?.ownerDocument === document);
  const hiding = makeSheet(":root { display: none !important; transition: none !important }");
  adopt(document, hiding);
  prelude.capture();
  for (const track of fromStyles()) track.cancel(true);
  hiding.disabled = true;
  prelude.capture();
  for (const track of fromStyles()) if (track.kind === "transition") starting.add(track);
}

/**
 * A HyperFrames film pauses its animations and leaves them to the renderer. One that can play or seek them means its
 * pause, and only its source tells the two apart in time.
 */
export async function resumeAbandoned() {
  const paused = [...prelude.tracks].filter(({ pausedBy }) => pausedBy);
  if (paused.length === 0) return;
  const urls = new Set(paused.flatMap(({ pausedBy }) => pausedBy?.match(/https?:\/\/\S+\.m?js(?=:\d)/g) ?? []));
  const files = [...urls].filter((url) => !url.includes("/.motionbox/"));
  const scripts = [
    ...prelude.roots().flatMap((root) => [...root.querySelectorAll("script")]),
    ...[...mounts.values()].flatMap(({ scripts }) => scripts),
  ];
  const texts = await Promise.all(files.map((url) => fetch(url).then((reply) => reply.text())));
  const source = [...texts, ...scripts.map(({ textContent }) => textContent)].join("\n");
  if (/\.(play|reverse|finish)\(|\b(currentTime|startTime)\s*([-+]?=(?!=|\s*0(?![.\d]))|:)/.test(source)) return;
  for (const track of paused) Object.assign(track, { start: 0, hold: null, origin: undefined, pausedBy: undefined });
}

/**
 * Takes stock of the loaded page's animations.
 * @param {import("../composition/timing.js").Timing} first
 * @returns {number[]} When each ends.
 */
export function animationEnds(first) {
  timing = first;
  for (const root of hasFlatAnimations ? [] : prelude.roots()) {
    for (const element of root.querySelectorAll(root.ownerDocument ? "*" : "body, body *")) {
      const names =
        element.namespaceURI === document.body.namespaceURI ? getComputedStyle(element).animationName : "none";
      if (names !== "none") loaded.set(element, new Map(names.split(", ").map((name) => [unquoted(name), undefined])));
    }
  }
  prelude.placing = placing;
  prelude.beginAnimations();
  return [...prelude.tracks].map(
    ({ start, span, rate }) => ((start ?? 0) + (rate < 0 && start !== null ? 0 : span.end / Math.abs(rate))) / 1000,
  );
}

/** @param {string} name As CSS writes it. */
const unquoted = (name) =>
  name
    .replace(/^"|"$/g, "")
    .replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, one) => one ?? String.fromCodePoint(parseInt(code, 16)));

/**
 * Ends a frame: puts the animations at its time, and runs and waits for all that still belongs to it. It may be called
 * again if more of the film's code has run since.
 * @param {import("../composition/timing.js").Timing} current
 */
export async function seekAnimations(current) {
  timing = current;
  await clock.settle();
  lastTime = clock.milliseconds();
  while (prelude.holds.length > 0) {
    await clock.wait(
      Promise.all(prelude.holds.splice(0)),
      async () => (await clock.settle()) || prelude.pendingFetches > 0,
    );
    await clock.settle();
  }
}
