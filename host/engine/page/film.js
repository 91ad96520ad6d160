// A loaded film, which can be put into the state of any frame. Preview, stills, checks and export all drive this.
import { animationEnds, noteCreated, seekAnimations } from "./animations.js";
import { allClips, forgetHiding, showClips } from "./clips.js";
import { fingerprint } from "./fingerprint.js";
import * as footage from "./footage.js";
import { mounts } from "./mounts.js";
import { movingLength, showMovingPictures } from "./moving-pictures.js";
import * as playback from "./playback.js";
import { playerEnds, seekPlayers } from "./players.js";
import { resourcesLoaded } from "./resources.js";
import {
  bindTimelines,
  childLength,
  lateProblems,
  lengthOf,
  prime,
  registered,
  seekEveryTimeline,
  seekTimelines,
} from "./timelines.js";
import { Timing, playbackRate } from "./timing.js";

const clock = window.__motionboxClock;
const prelude = window.__motionbox;
const { setup } = prelude;
const isOm = setup.dialect === "om";
export const media = setup.mode === "render" ? footage : playback;

/** A timeline this long repeats for ever. */
const ENDLESS_SECONDS = 7200;
/** How long a timed picture shows if it does not say. */
const PICTURE_SECONDS = 3;

/** @param {number[]} ends @returns {number} */
const latest = (ends) =>
  ends.filter((end) => end > 1 / 60 && end < ENDLESS_SECONDS).reduce((a, b) => Math.max(a, b), 0);

export class Film {
  #root;
  #timelines;
  #clips;
  #hasBegun = false;
  #registrations = registered().size;

  /**
   * @param {HTMLElement} root
   * @param {import("./media.js").MediaClip[]} clips
   */
  constructor(root, clips) {
    this.#root = root;
    this.#clips = clips;
    this.#timelines = bindTimelines(root);
    const inferred = this.#inferLength();
    /** In seconds. */
    this.length = setup.duration ?? inferred;
    for (const timeline of isOm ? registered().values() : this.#timelines.values()) prime(timeline);
  }

  /** @returns {Timing} */
  #timing() {
    const lengths = new Map(this.#clips.map((clip) => [/** @type {Element} */ (clip.element), clip.slot]));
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
    const ownEnds = [...animationEnds(timing), ...playerEnds(timing)];
    if (isOm) return latest([...registered().values()].map(lengthOf)) || latest(ownEnds);
    const timelineEnds = [...this.#timelines].map(([host, timeline]) => timing.start(host) + lengthOf(timeline));
    const hosts = this.#root.querySelectorAll("[data-composition-id]");
    const direct = [...hosts].filter((host) => timing.host(host) === this.#root).map((host) => timing.end(host));
    const mediaEnds = this.#clips.map(({ element }) => timing.cutEnd(element));
    const ends = [...timelineEnds, ...direct, ...mediaEnds, ...ownEnds];
    return latest(ends) || latest(allClips(this.#root).map((clip) => timing.end(clip)));
  }

  /** @param {number} frame @returns {number} */
  #timeOf(frame) {
    return (frame * setup.den) / setup.num;
  }

  /** HyperFrames goes to time 0 once before the first frame, and films that count their callbacks show it. */
  #begin() {
    this.#hasBegun = true;
    seekTimelines(this.#root, this.#timelines, this.#timing(), 0);
    allClips(this.#root).forEach(forgetHiding);
    clock.moveTo(0);
    clock.runCallbacks();
  }

  /** A timeline that is registered now would never be sought. */
  #reportLateTimelines() {
    const { size } = registered();
    if (size > this.#registrations) prelude.problems.push(...lateProblems(this.#timelines));
    this.#registrations = size;
  }

  /**
   * Goes to a frame without loading what only painting needs. Replaying every earlier frame this way leaves the
   * page as if it had been played.
   * @param {number} frame
   * @returns {Promise<boolean>} Whether a video turned out to begin on it.
   */
  async pass(frame) {
    const time = this.#timeOf(frame);
    if (isOm) {
      clock.moveTo(time);
      seekEveryTimeline(time);
    } else {
      if (!this.#hasBegun) this.#begin();
      seekTimelines(this.#root, this.#timelines, this.#timing(), time);
      // To a timeline's callback it is still the frame before.
      noteCreated(this.#timeOf(Math.max(0, frame - 1)));
      seekPlayers(this.#timing(), time);
      window.__hfThreeTime = window.__hfTypegpuTime = time;
      const waitUntil = (/** @type {unknown} */ promise) => prelude.holds.push(promise);
      window.dispatchEvent(new CustomEvent("hf-seek", { detail: { time, waitUntil } }));
    }
    const timing = this.#timing();
    showClips(this.#root, timing, time);
    if (!isOm) {
      // As in HyperFrames the clock moves last, so a timeline's callback reads the time of the frame before.
      clock.moveTo(time);
      clock.runCallbacks();
      this.#reportLateTimelines();
    }
    seekAnimations(timing, time);
    const begins = this.#clips.filter((clip) => clip.followScene(time)).length > 0;
    if (begins) showClips(this.#root, timing, time);
    for (const clip of setup.mode === "render" ? this.#clips : []) clip.sampleGain(time);
    await Promise.all(prelude.holds.splice(0));
    return begins;
  }

  /** As `pass`, and with the frame's fonts and pictures loaded. @param {number} frame */
  async settle(frame) {
    await this.pass(frame);
    await resourcesLoaded();
  }

  /**
   * Goes to a frame, and resolves when it is ready to be painted.
   * @param {number} frame
   * @param {boolean} [playing] Whether a preview is running, so that media should play.
   */
  async show(frame, playing = false) {
    const time = this.#timeOf(frame);
    const timing = this.#timing();
    // These come first, because a timeline's callback may draw them on a canvas.
    await Promise.all([
      media.show(this.#clips, timing, time, playing),
      showMovingPictures((picture) => time - timing.start(picture)),
    ]);
    if (await this.pass(frame)) await media.show(this.#clips, this.#timing(), time, playing);
    await resourcesLoaded();
  }

  /**
   * The mix. Its gains are whole once the last frame has been passed.
   * @returns {{ clips: import("./media.js").SoundClip[], lacksSoundtrack: boolean }}
   */
  sound() {
    const timing = this.#timing();
    const clips = this.#clips.filter((clip) => clip.isAudible).map((clip) => clip.sound(timing, this.length));
    const declared = window.__om?.sound?.();
    const lacksSoundtrack = Boolean(declared?.hits?.length || declared?.music) && !document.getElementById("om-sound");
    return { clips: clips.filter(({ start, end }) => end > start), lacksSoundtrack };
  }

  /** Describes the frame that was last reached. @param {number} frame */
  fingerprint(frame) {
    const [time, timing] = [this.#timeOf(frame), this.#timing()];
    const shot = (/** @type {import("./media.js").MediaClip} */ clip) =>
      timing.shows(clip.element, time) && [clip.url, clip.sourceTime(timing, time), playbackRate(clip.element)];
    return fingerprint(new Map(this.#clips.map((clip) => [clip.element, shot(clip)])));
  }

  /** What the Studio draws its timeline from. */
  parts() {
    return { root: this.#root, timing: this.#timing(), sources: this.#clips };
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

  async notePoses() {
    const { notePoses } = await import("./inspect.js");
    notePoses();
  }

  /** @param {boolean} withLayout */
  async inspect(withLayout) {
    const { inspect } = await import("./inspect.js");
    return inspect(withLayout);
  }
}
