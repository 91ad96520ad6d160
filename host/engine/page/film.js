// A loaded film, which can be put into the state of any frame. Preview, stills and export all drive this.
import { animationEnds, seekAnimations } from "./animations.js";
import { allClips, layOut, showClips } from "./clips.js";
import * as footage from "./footage.js";
import { findMedia } from "./media.js";
import * as playback from "./playback.js";
import { resourcesLoaded } from "./resources.js";
import { awaitingTimeline, bindTimelines, lengthOf, prime, seekTimelines, unboundProblem } from "./timelines.js";
import { Timing, inPoint, playbackRate } from "./timing.js";

/**
 * What the source declares. It is read before any script runs, and scripts cannot change it.
 * @typedef {{ width: number, height: number, num: number, den: number, duration: number | null }} Declared
 */

const clock = window.__motionboxClock;
const prelude = window.__motionbox;
const media = prelude.mode === "render" ? footage : playback;

/** A timeline this long repeats for ever. */
const ENDLESS_SECONDS = 7200;
const REGISTER_LIMIT_MS = 45_000;
const QUIET_MS = 300;

/**
 * Waits for timelines that are built late, for as long as the page is still doing something.
 * @param {Element} root
 */
async function timelinesRegistered(root) {
  const start = clock.realNow();
  let busyAt = start;
  while (awaitingTimeline(root).length > 0) {
    const now = clock.realNow();
    if (prelude.pendingFetches > 0 || clock.hasLoadTimers() || document.fonts.status === "loading") busyAt = now;
    if (now - busyAt > QUIET_MS || now - start > REGISTER_LIMIT_MS || prelude.problems.length > 0) return;
    await clock.sleep(10);
  }
}

export class Film {
  #root;
  #declared;
  #timelines;
  #clips;

  /**
   * @param {HTMLElement} root
   * @param {Declared} declared
   * @param {import("./media.js").MediaClip[]} clips
   */
  constructor(root, declared, clips) {
    this.#root = root;
    this.#declared = declared;
    this.#clips = clips;
    this.#timelines = bindTimelines(root);
    const inferred = this.#inferLength();
    /** In seconds. */
    this.length = declared.duration ?? inferred;
    for (const timeline of this.#timelines.values()) prime(timeline);
  }

  /** @returns {Timing} */
  #timing() {
    const lengths = new Map(this.#clips.map((clip) => [/** @type {Element} */ (clip.element), clip.naturalLength]));
    for (const [host, timeline] of this.#timelines) {
      lengths.set(host, (lengthOf(timeline) - inPoint(host)) / playbackRate(host) || Infinity);
    }
    return new Timing(this.#root, this.#declared.num / this.#declared.den, (clip) => lengths.get(clip) ?? Infinity);
  }

  /** @returns {number} */
  #inferLength() {
    const timing = this.#timing();
    /** @param {number[]} ends */
    const latest = (ends) =>
      ends.filter((end) => end > 1 / 60 && end < ENDLESS_SECONDS).reduce((a, b) => Math.max(a, b), 0);
    const timeline = this.#timelines.get(this.#root);
    const timed = [...this.#clips.map((clip) => clip.element), ...this.#root.querySelectorAll("[data-composition-id]")];
    const ends = [
      timeline ? lengthOf(timeline) : 0,
      ...timed.map((clip) => timing.end(clip)),
      ...animationEnds(timing),
    ];
    return latest(ends) || latest(allClips(this.#root).map((clip) => timing.end(clip)));
  }

  /** @param {number} frame @returns {number} */
  #timeOf(frame) {
    return (frame * this.#declared.den) / this.#declared.num;
  }

  /**
   * Goes to a frame without loading what only painting needs. Replaying every earlier frame this way leaves the
   * page as if it had been played.
   * @param {number} frame
   */
  async pass(frame) {
    const time = this.#timeOf(frame);
    /** @type {unknown[]} */
    const waits = [];
    clock.moveTo(time);
    seekTimelines(this.#timelines, this.#timing(), time);
    const waitUntil = (/** @type {unknown} */ promise) => waits.push(promise);
    window.dispatchEvent(new CustomEvent("hf-seek", { detail: { time, waitUntil } }));
    clock.runCallbacks();
    const timing = this.#timing();
    showClips(this.#root, timing, time);
    seekAnimations(timing, time);
    for (const clip of prelude.mode === "render" ? this.#clips : []) clip.sampleGain(time);
    await Promise.all(waits);
  }

  /**
   * Goes to a frame, and resolves when it is ready to be painted.
   * @param {number} frame
   * @param {boolean} [playing] Whether a preview is running, so that media should play.
   */
  async show(frame, playing = false) {
    // Footage comes first, because a timeline's callback may draw it on a canvas.
    await media.show(this.#clips, this.#timing(), this.#timeOf(frame), playing);
    await this.pass(frame);
    await resourcesLoaded();
  }

  /** @returns {import("./media.js").SoundClip[]} The mix. Its gains are whole once the last frame has been passed. */
  sound() {
    const timing = this.#timing();
    const clips = this.#clips.filter((clip) => clip.isAudible).map((clip) => clip.sound(timing, this.length));
    return clips.filter(({ start, end }) => end > start);
  }
}

/** @param {Declared} declared @returns {Promise<Film>} */
async function load(declared) {
  if (document.readyState !== "complete") {
    await new Promise((resolve) => window.addEventListener("load", resolve, { once: true }));
  }
  const root =
    document.querySelector('[data-composition-id][data-root="true"]') ??
    document.querySelector("[data-composition-id]");
  if (!(root instanceof HTMLElement)) throw new Error("the page has no element with data-composition-id");
  await resourcesLoaded();
  await timelinesRegistered(root);
  await Promise.all(Object.values(window.__hf?.buildReady ?? {}));
  const problem = unboundProblem(root);
  if (problem) prelude.problems.push(problem);
  const film = new Film(root, declared, await findMedia(media.open));
  layOut(root, declared.width, declared.height);
  if (film.length <= 0) throw new Error("nothing gives the film a length; set data-duration on its root");
  return film;
}

/** @type {Declared} */
export const declared = JSON.parse(
  document.querySelector("script[data-declared]")?.getAttribute("data-declared") ?? "",
);
prelude.film = load(declared);
// Whoever drives the film reports a failed load.
prelude.film.catch(() => {});
