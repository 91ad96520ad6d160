// From a parsed page to a film that is ready for its first frame.
import { beginStartingStyles } from "./animation/animations.js";
import { allClips, forgetHiding, layOut } from "./composition/clips.js";
import { loadCues, offerCues } from "./captions/cues.js";
import { Film, earlyTiming, loadMedia } from "./film.js";
import { keepKeyframes } from "./composition/keyframes.js";
import { mountAll, mounts } from "./composition/mounts.js";
import { moveEdited } from "./composition/moved.js";
import { showMovingPictures } from "./pictures/moving-pictures.js";
import { filmBuilt } from "./dom/readiness.js";
import { keepReferences } from "./composition/references.js";
import { loadEveryFont, resourcesLoaded, scriptLoadsEnded } from "./dom/resources.js";
import { announceLoad, runScripts } from "./composition/scripts.js";
import { unboundProblems } from "./animation/timelines.js";
import { refuseUnsupported } from "./composition/unsupported.js";
import { applyOmVariables, applyVariables } from "./composition/variables.js";

const prelude = window.__motionbox;
const { setup, problems } = prelude;

/** @returns {HTMLElement} */
function findRoot() {
  const root = prelude.findRoot();
  if (!(root instanceof HTMLElement)) throw new Error("the page has no element with data-composition-id");
  return root;
}

const timingNow = () => earlyTiming(findRoot());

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
  keepReferences();
  applyVariables(mounts);
  allClips(findRoot()).forEach(forgetHiding);
  await Promise.all([sheetsLoaded, prelude.loaded]);
  prelude.fitFrame?.();
  keepKeyframes();
  await Promise.all([resourcesLoaded(), canvasFontsLoaded()]);
  await loadCues(timingNow);
  beginStartingStyles();
  await runScripts();
  await scriptLoadsEnded();
  layOut(findRoot(), setup.width, setup.height);
  announceLoad();
}

/** @returns {Promise<Film>} */
async function load() {
  offerCues(timingNow);
  if (setup.rules.loadsAsWritten) {
    applyOmVariables();
    await Promise.all([prelude.loaded, canvasFontsLoaded()]);
    prelude.fitFrame?.();
  } else {
    await assemble();
  }
  const root = findRoot();
  refuseUnsupported();
  await loadMedia(root, filmBuilt(root));
  await loadCues(timingNow);
  await resourcesLoaded();
  await showMovingPictures(() => 0);
  if (problems.length === 0) problems.push(...unboundProblems(root));
  const film = new Film(root);
  if (!setup.rules.loadsAsWritten) {
    layOut(root, setup.width, setup.height);
    moveEdited();
  }
  if (film.length <= 0) throw new Error("nothing gives the film a length; set data-duration on its root");
  await film.prepare();
  return film;
}

prelude.film = load();
// Whoever drives the film reports a failed load.
prelude.film.catch(() => {});
