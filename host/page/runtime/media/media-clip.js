// One video or audio element as a part of the film: whether its timing or a script plays it, and what it adds to the mix.
import { Gain } from "./gain.js";
import { rampOf } from "./ramp.js";
import { groupOf, stripOf } from "./strip.js";
import { inPoint, observed, playbackRate, timeAttribute } from "../composition/timing.js";

/** @typedef {import("../composition/timing.js").Timing} Timing */
/** @typedef {import("./lanes.js").Line} Line */
/** @typedef {import("./strip.js").Strip} Strip */

/**
 * A run in the mix.
 * @typedef {Omit<MediaRun, "file" | "ramp"> & { url: string, ramp?: Line, strip?: Strip, group?: number }} SoundClip
 */

const prelude = window.__motionbox;
const { hasPlainMedia } = prelude.setup.rules;
const TIMED = "[data-start], [data-duration], [data-end], [data-media-start], [data-playback-start]";

export class MediaClip {
  /** Whether it was in the page when the load ended. Such an element plays from 0 without being told to. */
  isOfPage = false;
  /** What scripts have last been told. */
  told = { isPaused: true, hasEnded: false, position: 0 };
  #wasConnected = false;
  /** When its lane counts from, and when it is heard. */
  #span = { zero: 0, start: 0, end: Infinity };
  /** @type {MediaFile | undefined} The file that `update` last saw. */
  #file;

  /** @param {Deck} deck */
  constructor(deck) {
    this.deck = deck;
    this.element = deck.element;
    this.gain = new Gain(deck.element);
    this.isVideo = deck.element.localName === "video";
  }

  /** @returns {boolean} Whether it plays from 0 only for want of any other word. */
  get isByDefault() {
    const { element, deck } = this;
    return this.isOfPage && !element.hasAttribute("data-start") && !prelude.lessons.played?.includes(deck.id);
  }

  /** @returns {boolean} */
  get isTimed() {
    const { element } = this;
    if (!element.isConnected || (timeAttribute(element, "data-duration") ?? 1) <= 0) return false;
    return this.isByDefault || element.matches(this.isOfPage ? "[data-start]" : TIMED);
  }

  /** @returns {number} Where in its file it begins. */
  get #from() {
    return inPoint(this.element) || (this.deck.chosen.from ?? 0);
  }

  /** @returns {number} How long it takes to play from there. */
  get #naturalLength() {
    const { file, chosen, move } = this.deck;
    const [left, rate] = [Math.max(0, (file.facts?.duration ?? 0) - this.#from), !move && chosen.rate];
    return rate ? left / rate : (rampOf(this.element, 0)?.after(0, left) ?? left / playbackRate(this.element));
  }

  /** @returns {number} How long its slot is when it declares no length. */
  get slot() {
    return this.element.loop || hasPlainMedia || !this.isTimed ? Infinity : this.#naturalLength;
  }

  /** @param {Timing} timing @returns {Schedule} */
  #schedule(timing) {
    const { element } = this;
    const [zero, start, rate, loopFrom] = [
      timing.start(element),
      timing.cutStart(element),
      playbackRate(element),
      inPoint(element),
    ];
    const end = timing.limit(element);
    this.#span = {
      zero,
      start,
      end: Math.min(end, element.loop && !hasPlainMedia ? Infinity : zero + this.#naturalLength),
    };
    const ramp = rampOf(element, zero);
    const head = start > zero && !element.loop ? (ramp?.between(zero, start) ?? (start - zero) * rate) : 0;
    return { start, end, from: this.#from + head, loopFrom, rate, ramp };
  }

  /** Brings the deck into line with the page. @param {Timing} timing */
  update(timing) {
    const { deck, element } = this;
    const { hasBegun, time } = prelude.media;
    const isNewFile = deck.file !== this.#file;
    // Without a start of its own, a new file plays from its beginning.
    if (isNewFile && hasBegun && this.#file && this.isByDefault) {
      this.isOfPage = false;
      deck.autoplays = true;
      observed.delete(element);
    }
    const isRemoved = this.#wasConnected && !element.isConnected;
    if (isRemoved) deck.steer({ isPaused: true });
    deck.schedule = this.isTimed ? this.#schedule(timing) : null;
    if (deck.schedule && (!hasBegun || time + 1e-6 < deck.schedule.start)) deck.move = null;
    if (!deck.schedule && deck.autoplays && !deck.wasPaused && (isNewFile || !deck.move))
      deck.steer({ isPaused: false });
    [this.#file, this.#wasConnected] = [deck.file, element.isConnected];
    deck.record();
  }

  /** A video without `data-start` plays while its scene can be seen. @param {number} time */
  followScene(time) {
    const { element } = this;
    if (hasPlainMedia || !this.isVideo || !this.isByDefault) return;
    const isSeen = getComputedStyle(element.closest(".scene") ?? element).opacity !== "0";
    const known = observed.get(element);
    if (!known && (isSeen || time > 0)) return;
    const start = isSeen && known?.start === Infinity ? time : (known?.start ?? Infinity);
    const end = isSeen
      ? start + (timeAttribute(element, "data-duration") || Infinity)
      : Math.min(known?.end ?? Infinity, start === Infinity ? Infinity : time);
    observed.set(element, { start, end });
  }

  /** @param {number} filmLength */
  #spanIn(filmLength) {
    const { zero, start, end } = this.#span;
    return { zero, start, end: Math.min(end, filmLength) };
  }

  /** @param {number} time @returns {number} */
  gainAt(time) {
    return this.gain.at(this.#spanIn(prelude.lessons.length ?? Infinity), time);
  }

  /** @param {number} filmLength @returns {SoundClip[]} */
  sound(filmLength) {
    const { runs, routedAt } = this.deck;
    const span = this.#spanIn(filmLength);
    const [lines, group] = [this.gain.lines(span), groupOf(this.element)];
    return (this.gain.isEverHeard ? runs : []).flatMap(({ file: { url, facts }, ramp, ...run }) => {
      const left = (facts?.duration ?? 0) - run.from;
      const runsOut = run.loops ? Infinity : (ramp?.after(run.start, left) ?? run.start + left / run.rate);
      const end = Math.min(run.end, runsOut, routedAt, filmLength);
      if (!url || run.rate === 0 || !(end > run.start)) return [];
      // An effect is heard after its clip.
      const last = this.element.dataset.fxChain ? Infinity : end;
      /** @param {Line} line */
      const part = (line) =>
        line.filter(
          (_, at) => (line[at + 1]?.[0] ?? Infinity) >= run.start && (line[at - 1]?.[0] ?? -Infinity) <= last,
        );
      return [
        { ...run, url, end, ramp: ramp?.line(), strip: stripOf(this.element, span.zero, lines.map(part)), group },
      ];
    });
  }
}
