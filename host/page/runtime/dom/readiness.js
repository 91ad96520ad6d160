// Waiting for a film to finish building itself, and saying what it waited for if it never does.
import { resumeAbandoned } from "../animation/animations.js";
import { loadingPlayers } from "../animation/players.js";
import { scriptLoadsEnded } from "./resources.js";
import { awaitingTimeline, isPromised, mayRegisterMore, registered } from "../animation/timelines.js";

const clock = window.__motionboxClock;
const prelude = window.__motionbox;
const { setup, problems } = prelude;

const LIMIT_MS = 45_000;
/** How long an idle page is waited for: if its source registers a timeline or it has a player to load, and if not. */
const [PROMISED_MS, QUIET_MS] = [4000, 300];
/** Timers due this soon may add to a timeline, or give the film its length, and so are part of the load. */
const BUILD_MS = 500;

/** @type {Map<unknown, string | null>} Each promise that holds the first frame, with its name until it settles. */
const holds = new Map();

/** @returns {string[]} The names of the promises that have yet to settle. */
function unsettled() {
  /** @type {[string, unknown][]} */
  const named = [["window.__tailwindReady", window.__tailwindReady]];
  for (const hold of prelude.holds.splice(0)) named.push(["a promise given to OM.ready", hold]);
  for (const [key, hold] of Object.entries(window.__hf?.buildReady ?? {})) named.push([`__hf.buildReady.${key}`, hold]);
  for (const [name, hold] of named.filter(([, one]) => one && !holds.has(one))) {
    holds.set(hold, name);
    Promise.resolve(hold).then(
      () => holds.set(hold, null),
      (reason) => problems.push(`${name} was rejected: ${reason}`),
    );
  }
  return [...holds.values()].filter((name) => name !== null);
}

/** Any small file of the runtime's. */
const OWN_URL = `${location.origin}/.motionbox/stage.html`;
let hasLoaded = false;
/** @param {PerformanceEntry[]} entries */
const noteLoads = (entries) => (hasLoaded ||= entries.some(({ name }) => name !== OWN_URL));
const loads = new PerformanceObserver((list) => noteLoads(list.getEntries()));

/**
 * A script's `import()` shows only once it has ended. The host answers in order, so a request of our own waits for it.
 * @returns {Promise<boolean>} Whether anything has arrived since the last call.
 */
async function anyLoadEnded() {
  await fetch(OWN_URL, { cache: "no-store" }).then((reply) => reply.text(), String);
  const found = noteLoads(loads.takeRecords());
  hasLoaded = false;
  return found;
}

/** @param {Element} root @returns {Promise<void>} Resolves when the film is built, has failed, or is doing nothing. */
export async function filmBuilt(root) {
  if (!setup.hasScripts) return;
  loads.observe({ type: "resource" });
  const start = clock.realNow();
  let [loadedAt, busyAt] = [start, start];
  for (; problems.length === 0; await clock.sleep(2)) {
    if ((await scriptLoadsEnded()) || document.fonts.status === "loading") loadedAt = busyAt = clock.realNow();
    await clock.settle();
    const [promises, players, compositions] = [unsettled(), loadingPlayers(), awaitingTimeline(root)];
    const isAwaited = promises.length + players.length > 0 || compositions.some((one) => isPromised(root, one));
    const mayBuild = isAwaited || mayRegisterMore();
    const now = clock.realNow();
    // A film may wait for an animation frame before it builds.
    if (mayBuild && now - loadedAt > QUIET_MS) await clock.runCallbacks();
    const mayGrow = registered().size + compositions.length > 0 || setup.duration === null;
    if (clock.stepLoad(mayBuild ? Infinity : mayGrow ? BUILD_MS : 0) || promises.length > 0) busyAt = now;
    const patience = isAwaited ? PROMISED_MS : mayBuild || compositions.length > 0 ? QUIET_MS : 0;
    if (now - start < LIMIT_MS) {
      if (now - busyAt <= patience) continue;
      if (await anyLoadEnded()) {
        loadedAt = busyAt = clock.realNow();
        continue;
      }
    }
    problems.push(...promises.map((name) => `${name} never resolved`));
    break;
  }
  problems.push(...loadingPlayers().map((name) => `${name} never loaded`));
  loads.disconnect();
  await resumeAbandoned();
}
