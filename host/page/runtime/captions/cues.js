// What a clip says and where its beats fall, loaded before the film's scripts so that they can cut on them.
import { hostUrl } from "../host.js";
import { madeUrl, tempoOf } from "../media/made.js";
import { clipOf, openMedia } from "../media/media.js";
import { readCues, textOf } from "./subtitles.js";
import { wordsOf } from "./words.js";

/** @typedef {import("../composition/timing.js").Timing} Timing */
/** @typedef {import("./words.js").Word} Word */

const { problems, setup, lessons } = window.__motionbox;
const KNOWING =
  "audio[data-say], [data-transcript], [data-beats], [data-captions-src], audio[data-music], audio[data-sfx]";
/** In seconds: how far the beats of a bed go while the film's length is unknown. */
const UNKNOWN_LENGTH = 600;

/** @type {Map<Element, Word[]>} In the file's time. */
export const words = new Map();
/** @type {WeakMap<Element, number[]>} */
const beats = new WeakMap();
/** @type {WeakSet<Element>} */
const asked = new WeakSet();

/** @param {HTMLElement} element */
async function load(element) {
  const { say, transcript, captionsSrc } = element.dataset;
  const file = captionsSrc ?? transcript;
  try {
    const url = file ?? (say === undefined ? null : hostUrl("words", { url: madeUrl(element) }));
    const response = url === null ? null : await fetch(url);
    if (response && !response.ok) throw new Error(file ? "there is no such file" : await response.text());
    if (response) words.set(element, wordsOf(readCues(textOf(await response.arrayBuffer()))));
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    problems.push(file ? `${decodeURI(file)} cannot be read: ${message}` : message);
  }
  const url = "beats" in element.dataset && clipOf(element)?.deck.file.url;
  if (url) beats.set(element, await (await fetch(hostUrl("beats", { url }))).json());
}

/** @param {() => Timing} timingNow */
export async function loadCues(timingNow) {
  const fresh = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(KNOWING)]).filter((one) => !asked.has(one));
  if (fresh.length === 0) return;
  for (const element of fresh) asked.add(element);
  await openMedia(timingNow);
  await Promise.all(fresh.map(load));
}

/** @param {Deck} deck @returns {[number, number]} The part of its file that its timing plays. */
export function playedBy({ schedule, loops }) {
  if (!schedule) return [0, Infinity];
  const { start, end, from, rate, ramp } = schedule;
  if (loops) return [Math.min(from, schedule.loopFrom), Infinity];
  return [from, end === Infinity ? end : from + (ramp?.between(start, end) ?? (end - start) * rate)];
}

/** @param {Word[]} all @param {Deck} deck @returns {Word[]} Those of which the most is heard. */
export function heardOf(all, deck) {
  const [from, to] = playedBy(deck);
  return all.filter(({ start, end }) => (start + end) / 2 >= from && (start + end) / 2 <= to);
}

/** Gives media elements `span`, `words` and `beats`, in the seconds of their composition. @param {() => Timing} timingNow */
export function offerCues(timingNow) {
  /** @param {HTMLMediaElement} element */
  function placeOf(element) {
    const [timing, deck] = [timingNow(), window.__motionbox.media.deckOf(element)];
    clipOf(element)?.update(timing);
    const host = timing.host(element);
    const zero = host ? timing.zero(host) : 0;
    const { start = zero, end = Infinity, from = 0, rate = 1, ramp } = deck.schedule ?? {};
    /** @param {number} time The file's. */
    const at = (time) =>
      Math.min(end, ramp?.after(start, Math.max(0, time - from)) ?? start + Math.max(0, time - from) / rate) - zero;
    return { deck, at, span: { start: timing.start(element) - zero, end: timing.end(element) - zero } };
  }
  /** @type {ThisType<HTMLMediaElement> & object} */
  const members = {
    get span() {
      return placeOf(this).span;
    },
    get words() {
      const { deck, at } = placeOf(this);
      return heardOf(words.get(this) ?? [], deck).map(({ text, start, end }) => ({
        text,
        start: at(start),
        end: at(end),
      }));
    },
    get beats() {
      const [{ deck, at }, tempo] = [placeOf(this), tempoOf(this)];
      const [from, to] = playedBy(deck);
      const length = deck.file.facts?.duration ?? setup.duration ?? lessons.length ?? UNKNOWN_LENGTH;
      const all = tempo
        ? Array.from({ length: Math.ceil((length * tempo) / 60) }, (_, beat) => (60 * beat) / tempo)
        : beats.get(this);
      return (all ?? []).filter((time) => time >= from && time < to).map(at);
    },
  };
  for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(members))) {
    // A film's own property of that name wins.
    /** @this {object} @param {unknown} value */
    const set = function (value) {
      Object.defineProperty(this, name, { value, writable: true, configurable: true, enumerable: true });
    };
    Object.defineProperty(HTMLMediaElement.prototype, name, { get, set, configurable: true });
  }
}
