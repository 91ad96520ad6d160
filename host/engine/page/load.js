// From a parsed page to a film that is ready for its first frame.
import { allClips, layOut } from "./clips.js";
import { Film, media } from "./film.js";
import { findMedia } from "./media.js";
import { mountAll, mounts } from "./mounts.js";
import { showMovingPictures } from "./moving-pictures.js";
import { playersLoaded } from "./players.js";
import { loadEveryFont, resourcesLoaded, scriptLoadsEnded } from "./resources.js";
import { announceLoad, runScripts } from "./scripts.js";
import { awaitingTimeline, isPromised, unboundProblems } from "./timelines.js";
import { applyOmVariables, applyVariables } from "./variables.js";

const clock = window.__motionboxClock;
const prelude = window.__motionbox;
const { setup, problems } = prelude;

const REGISTER_LIMIT_MS = 45_000;
/** How long an idle page is waited for: if its source registers a timeline, and if it may. */
const [PROMISED_MS, QUIET_MS] = [4000, 300];

/**
 * Waits for timelines that are built late, for as long as the page is still doing something.
 * @param {Element} root
 */
async function timelinesRegistered(root) {
  const start = clock.realNow();
  let busyAt = start;
  for (let waiting; setup.hasScripts && (waiting = awaitingTimeline(root)).length > 0; await clock.sleep(10)) {
    const now = clock.realNow();
    if (prelude.pendingFetches > 0 || clock.hasLoadTimers() || document.fonts.status === "loading") busyAt = now;
    const isExpected = waiting.some((element) => isPromised(root, element));
    // A film may wait for an animation frame before it builds.
    if (isExpected && now - busyAt > QUIET_MS) clock.runCallbacks();
    if (now - busyAt > (isExpected ? PROMISED_MS : QUIET_MS) || now - start > REGISTER_LIMIT_MS) return;
    if (problems.length > 0) return;
  }
}

/** @returns {HTMLElement} */
function findRoot() {
  const root =
    document.querySelector('[data-composition-id][data-root="true"]:not([data-composition-src] *)') ??
    document.querySelector("[data-composition-id]");
  if (!(root instanceof HTMLElement)) throw new Error("the page has no element with data-composition-id");
  return root;
}

/** @returns {Promise<unknown> | undefined} */
function canvasFontsLoaded() {
  const texts = [document.documentElement.textContent, JSON.stringify(prelude.values)];
  for (const { scripts, values } of mounts.values())
    texts.push(JSON.stringify(values), ...scripts.map(({ text }) => text));
  return setup.drawsOnCanvas ? loadEveryFont(texts.join("")) : undefined;
}

/** Puts the page together, and then lets the film's scripts at it. */
async function assemble() {
  const sheetsLoaded = mountAll();
  applyVariables(mounts);
  for (const clip of allClips(findRoot())) clip.style.removeProperty("visibility");
  await Promise.all([sheetsLoaded, prelude.loaded]);
  await Promise.all([resourcesLoaded(), canvasFontsLoaded()]);
  await runScripts();
  await scriptLoadsEnded();
  announceLoad();
}

/** @returns {Promise<Film>} */
async function load() {
  if (setup.dialect === "om") {
    applyOmVariables();
    await Promise.all([prelude.loaded, canvasFontsLoaded()]);
  } else {
    await assemble();
  }
  const root = findRoot();
  // A script may wait for a video's data, and then set another's source.
  await findMedia(media.open).catch(() => {});
  await timelinesRegistered(root);
  do
    await Promise.all([
      ...prelude.holds.splice(0),
      window.__tailwindReady,
      ...Object.values(window.__hf?.buildReady ?? {}),
    ]);
  while ((await scriptLoadsEnded()) || prelude.holds.length > 0);
  await playersLoaded(() => problems.length > 0);
  await resourcesLoaded();
  await showMovingPictures(() => 0);
  if (problems.length === 0) problems.push(...unboundProblems(root));
  const film = new Film(root, await findMedia(media.open));
  if (setup.dialect !== "om") layOut(root, setup.width, setup.height);
  if (film.length <= 0) throw new Error("nothing gives the film a length; set data-duration on its root");
  return film;
}

prelude.film = load();
// Whoever drives the film reports a failed load.
prelude.film.catch(() => {});
