// A loaded film, which can be put into the state of any frame. Preview, stills, checks and export all drive this.
import { animationEnds, seekAnimations } from "./animation/animations.js";
import { findCaptions, showCaptions, subtitles } from "./captions/captions.js";
import { allClips, forgetHiding, liftCuts, showClips } from "./composition/clips.js";
import { effectsNeedStills, hasOpaqueEffects, paintEffects, planEffects } from "./effects/effects.js";
import { fingerprint } from "./fingerprint/fingerprint.js";
import { cover, stillUrl } from "./media/footage.js";
import { layersOf } from "./media/layers.js";
import { hostUrl } from "./host.js";
import { checkMedia, followTime, mediaClips, onTimersTime, openMedia, rehearse } from "./media/media.js";
import { addOmSound, needsOm, omLoudness } from "./media/om-sound.js";
import { mounts } from "./composition/mounts.js";
import { movingLength, showMovingPictures } from "./pictures/moving-pictures.js";
import { playerEnds, seekPlayers } from "./animation/players.js";
import { Shutter } from "./animation/shutter.js";
import { resourcesLoaded } from "./dom/resources.js";
import {
  bindTimelines,
  childLength,
  lateProblems,
  lengthOf,
  prime,
  registered,
  seekEveryTimeline,
  seekTimelines,
} from "./animation/timelines.js";
import { allGroups, busOf } from "./media/strip.js";
import { Timing, numberAttribute } from "./composition/timing.js";
import { recordedSound, runAudio } from "./media/web-audio.js";

const clock = window.__motionboxClock;
const prelude = window.__motionbox;
const { setup, media, work } = prelude;
const { hasFlatTimelines } = setup.rules;

/** A timeline this long repeats for ever. */
const ENDLESS_SECONDS = 7200;
/** How long a timed picture shows if it does not say. */
const PICTURE_SECONDS = 3;
/** How often in one frame scripts and media may answer each other. What is left goes on in the next. */
const MAX_ROUNDS = 100;
const UNPAINTED = { isPainted: false, isPlaying: false };

/**
 * An effect reads every pixel of a video's stills, and a preview may be shown at any size.
 * @param {boolean} isPlaying
 */
function painted(isPlaying) {
  const isPlain = !effectsNeedStills();
  return { isPainted: true, isPlaying: isPlaying && isPlain, mayShrink: isPlain && setup.mode === "render" };
}

/** @param {number[]} ends @returns {number} */
const latest = (ends) =>
  ends.filter((end) => end > 1 / 60 && end < ENDLESS_SECONDS).reduce((a, b) => Math.max(a, b), 0);

/** @param {HTMLElement} root @returns {Timing} As far as media decides it, before there are timelines. */
export function earlyTiming(root) {
  const lengths = new Map(mediaClips().map((clip) => [/** @type {Element} */ (clip.element), clip.slot]));
  return new Timing(root, setup.num / setup.den, (clip) => lengths.get(clip) ?? Infinity);
}

/**
 * Lets media load, and tell of it, while the film's scripts build the page.
 * @param {HTMLElement} root
 * @param {Promise<unknown>} built
 */
export async function loadMedia(root, built) {
  const timing = () => new Timing(root, setup.num / setup.den, () => Infinity);
  let isBuilt = false;
  const building = built.finally(() => (isBuilt = true));
  for (let round = 0; round < MAX_ROUNDS; round += Number(isBuilt)) {
    const wasBuilt = isBuilt;
    const hasTold = await followTime(timing, UNPAINTED);
    if (wasBuilt && !(await work.finish()) && !hasTold) break;
    if (!hasTold) await Promise.race([clock.sleep(2), building]);
  }
  await building;
  checkMedia();
}

export class Film {
  #root;
  #timelines;
  /** @type {((frame: number) => unknown) | undefined} Called, and waited for, as each frame is reached. */
  onFrame;
  #registrations = registered().size;
  shutter = new Shutter(
    () => [...(hasFlatTimelines ? registered() : this.#timelines).values()],
    (time, redraws) => this.#seekTimed(time, redraws),
  );

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#timelines = bindTimelines(root);
    const inferred = this.#inferLength();
    /** In seconds. */
    this.length = prelude.lessons.length = setup.duration ?? inferred;
    for (const timeline of hasFlatTimelines ? registered().values() : this.#timelines.values()) prime(timeline);
  }

  /** Finishes what has waited for the film's length and its layout. */
  async prepare() {
    if (setup.rules.hasOmApi) addOmSound(this.length);
    await openMedia(() => this.#timing());
    findCaptions(this.#timing());
  }

  /** @returns {Timing} */
  #timing() {
    const lengths = new Map(mediaClips().map((clip) => [/** @type {Element} */ (clip.element), clip.slot]));
    for (const [host, timeline] of this.#timelines) {
      if (mounts.get(host)?.isNamed !== false) lengths.set(host, childLength(timeline) || Infinity);
    }
    /** @param {Element} clip */
    const natural = (clip) => (clip instanceof HTMLImageElement ? (movingLength(clip) ?? PICTURE_SECONDS) : Infinity);
    return new Timing(this.#root, setup.num / setup.den, (clip) => lengths.get(clip) ?? natural(clip));
  }

  /** @returns {number} */
  #inferLength() {
    const timing = this.#timing();
    // This also starts the animations, so it comes first.
    const ownEnds = [...animationEnds(timing), ...playerEnds(timing)];
    const declared = hasFlatTimelines ? undefined : timing.declaredEnd(this.#root);
    if (declared) return declared;
    if (hasFlatTimelines) return latest([...registered().values()].map(lengthOf)) || latest(ownEnds);
    const timelineEnds = [...this.#timelines].map(([host, timeline]) => timing.start(host) + lengthOf(timeline));
    const hosts = this.#root.querySelectorAll("[data-composition-id]");
    const direct = [...hosts].filter((host) => timing.host(host) === this.#root).map((host) => timing.end(host));
    const timed = mediaClips().filter(({ isTimed }) => isTimed);
    // A bed of music takes its length from the film.
    const mediaEnds = timed
      .filter(({ element }) => !element.matches("[data-music]:not([data-duration])"))
      .map(({ element }) => timing.cutEnd(element));
    const ends = [...timelineEnds, ...direct, ...mediaEnds, ...ownEnds];
    return latest(ends) || latest(allClips(this.#root).map((clip) => timing.end(clip)));
  }

  /** @param {number} frame @returns {number} */
  #timeOf(frame) {
    return (frame * setup.den) / setup.num;
  }

  /** HyperFrames goes to time 0 once before the first frame, and films that count their callbacks show it. */
  async #begin() {
    seekTimelines(this.#root, this.#timelines, this.#timing(), 0);
    allClips(this.#root).forEach(forgetHiding);
    clock.moveTo(0);
    await clock.runCallbacks();
  }

  /** A timeline that is registered now would never be sought. */
  #reportLateTimelines() {
    const { size } = registered();
    if (size > this.#registrations) prelude.problems.push(...lateProblems(this.#timelines));
    this.#registrations = size;
  }

  /** @param {number} frame */
  async #seekScripts(frame) {
    if (hasFlatTimelines) clock.moveTo(this.#timeOf(frame));
    this.#seekTimed(this.#timeOf(frame), true);
  }

  /** Seeks the timelines, and if it `redraws`, the players and the scripts. @param {number} time @param {boolean} redraws */
  #seekTimed(time, redraws) {
    if (hasFlatTimelines) return seekEveryTimeline(time);
    seekTimelines(this.#root, this.#timelines, this.#timing(), time);
    if (!redraws) return;
    seekPlayers(this.#timing(), time);
    window.__hfThreeTime = window.__hfTypegpuTime = time;
    const waitUntil = (/** @type {unknown} */ promise) => prelude.holds.push(promise);
    window.dispatchEvent(new CustomEvent("hf-seek", { detail: { time, waitUntil } }));
  }

  /** @param {number} frame @param {typeof UNPAINTED & { lacksFootage?: boolean }} how */
  async #reach(frame, how) {
    const [time, timingNow] = [this.#timeOf(frame), () => this.#timing()];
    const isFirst = !media.hasBegun;
    liftCuts();
    prelude.canvases?.beginFrame(!how.isPainted);
    Object.assign(media, { hasBegun: true, time });
    // These come first, because a timeline's callback may draw them on a canvas, or read an analyser.
    await runAudio(mediaClips(), time);
    await followTime(timingNow, how);
    if (isFirst && !hasFlatTimelines) await this.#begin();
    await this.#seekScripts(frame);
    showClips(this.#root, this.#timing(), time);
    // As in HyperFrames the clock moves last, so a timeline's callback reads the time of the frame before.
    if (!hasFlatTimelines) clock.moveTo(time);
    await onTimersTime(clock.runCallbacks);
    for (let round = 0, isBusy = true; isBusy && round < MAX_ROUNDS; round++) {
      await work.finish();
      const timing = this.#timing();
      showClips(this.#root, timing, time);
      showCaptions(timingNow, time);
      await seekAnimations(timing);
      for (const clip of mediaClips()) clip.followScene(time);
      const hasTold = await followTime(timingNow, how);
      isBusy = (await work.finish()) || hasTold;
    }
    if (this.shutter.open(time, this.length) || media.decks.size > 0) showClips(this.#root, this.#timing(), time);
    if (!hasFlatTimelines) this.#reportLateTimelines();
    checkMedia();
    for (const clip of setup.mode === "render" ? mediaClips() : []) clip.gain.sample(time);
    await planEffects(frame, time);
    await this.onFrame?.(frame);
  }

  /**
   * Goes to a frame without loading what only painting needs. Replaying every earlier frame this way leaves the
   * page as if it had been played.
   * @param {number} frame
   */
  pass(frame) {
    return this.#reach(frame, UNPAINTED);
  }

  /** Passes the frames before `end`, and tells the host that the step advances. @param {number} end */
  async replay(end) {
    for (let frame = 0; frame < end; frame++) {
      await this.pass(frame);
      if (frame % 30 === 29 && setup.mode === "render") await fetch(hostUrl("advanced", { frame }));
    }
  }

  /** Plays the whole film if its first frame depends on what comes later. It must then be loaded again. */
  rehearse() {
    return rehearse(() => this.replay(Math.ceil((this.length * setup.num) / setup.den - 0.001)));
  }

  /** As `pass`, and with the frame's fonts and pictures loaded. @param {number} frame */
  async settle(frame) {
    await this.pass(frame);
    await resourcesLoaded();
  }

  /**
   * Goes to a frame, and resolves when it is ready to be painted.
   * @param {number} frame
   * @param {boolean} [isPlaying] Whether a preview is running, so that media should play.
   * @param {boolean} [lacksFootage] Whether its videos are left as they are, until `repaint` or `cover`.
   */
  async show(frame, isPlaying = false, lacksFootage = false) {
    const [time, timing] = [this.#timeOf(frame), this.#timing()];
    await showMovingPictures((picture) => time - timing.start(picture));
    await this.#reach(frame, { ...painted(isPlaying), lacksFootage });
    await resourcesLoaded();
    if (effectsNeedStills()) await this.repaint(false);
    await paintEffects(frame);
    prelude.canvases?.requireShown();
  }

  /** The footage of the frame last shown, if the engine can lay it in. @param {boolean} hasChanged */
  layers(hasChanged) {
    if (this.shutter.samples > 1) return [];
    const timing = this.#timing();
    const seen = mediaClips().filter(
      ({ isVideo, element }) =>
        isVideo && timing.shows(element, media.time) && element.checkVisibility({ opacityProperty: true }),
    );
    return layersOf(effectsNeedStills() ? [] : seen, media.time, hasChanged);
  }

  /** Makes these layers black, but for one that is white. @param {{ clip: number }[]} layers @param {number | null} lit */
  cover(layers, lit) {
    const clips = new Map(mediaClips().map((clip) => [clip.deck.id, clip]));
    const covering = layers.map(({ clip }, index) => ({ own: clips.get(clip), isLit: index === lit }));
    return Promise.all(covering.map(({ own, isLit }) => own && cover(own, isLit ? "white" : "black")));
  }

  /** Shows the last frame's footage again, without running the film's scripts once more. @param {boolean} isPlaying */
  async repaint(isPlaying) {
    await followTime(() => this.#timing(), painted(isPlaying));
  }

  /** @param {boolean} isLast Whether no frame will follow. Only then is the mix whole. */
  async sound(isLast) {
    const played = mediaClips().flatMap((clip) => clip.sound(this.length));
    const clips = [...played, ...(isLast ? await recordedSound(mediaClips(), this.length) : [])];
    const [groups, master] = [allGroups().map(busOf), busOf(this.#root)];
    return {
      clips,
      groups,
      master,
      loudness: numberAttribute(this.#root, "data-loudness") ?? omLoudness(),
      subtitles: subtitles(),
      lacksSoundtrack: needsOm(),
    };
  }

  /** Describes the frame that was last reached. One that is blurred shows more than its own state. @param {number} frame */
  fingerprint(frame) {
    if (this.shutter.samples > 1 || hasOpaqueEffects()) return null;
    const [time, timing] = [this.#timeOf(frame), this.#timing()];
    const shot = (/** @type {import("./media/media-clip.js").MediaClip} */ clip) =>
      clip.isVideo && timing.shows(clip.element, time) && stillUrl(clip, time).replace(/clip=\d+/, "");
    return fingerprint(new Map(mediaClips().map((clip) => [clip.element, shot(clip)])));
  }

  /** What the Studio draws its timeline from. */
  parts() {
    return { root: this.#root, timing: this.#timing(), sources: mediaClips().filter(({ isTimed }) => isTimed) };
  }

  /** @returns {number[]} When scenes begin, and clips begin and end. */
  landmarks() {
    const timing = this.#timing();
    const [first] = registered().values();
    const scenes = Object.entries(first?.labels ?? {}).filter(([name]) => name.startsWith("scene:"));
    const edges = allClips(this.#root).flatMap((clip) => [timing.start(clip), timing.end(clip)]);
    const times = [...scenes.map(([, time]) => time), ...edges].map((time) => Math.round(time * 1000) / 1000);
    return [...new Set(times)].filter((time) => time < this.length);
  }

  /** Calls a function of `inspect.js`. @param {string} name @param {unknown[]} args */
  async inspect(name, args) {
    /** @type {Record<string, any>} */
    const inspection = await import("./inspect/inspect.js");
    return inspection[name](...args, this);
  }
}
