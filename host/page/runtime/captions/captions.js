// Captions: showing a clip's words as they are said, and noting what was shown for a subtitle file.
import { adopt, makeSheet } from "../dom/sheets.js";
import { clipOf } from "../media/media.js";
import { heardOf, words } from "./cues.js";
import { captionsOf } from "./words.js";

/** @typedef {import("../composition/timing.js").Timing} Timing */
/** @typedef {import("./words.js").Word} Word */
/** @typedef {{ start: number, end: number, text: string }} Subtitle */

const { problems, setup } = window.__motionbox;
const { width, height, num, den } = setup;
const BOXES = "[data-captions-for], [data-captions-src]";
/** In seconds: how long a caption stays after its last word, if no other follows. */
const LINGER = 0.4;
/** A subtitle file's line, in ems. */
const FILE_ROOM = 24;

/** Phones cover the foot of a vertical video with its title, and its right side with buttons. */
const [SIDE, FOOT] = height > 1.3 * width ? [13, 26] : [10, 8];
const STYLE = `@layer motionbox-captions {
  :is(${BOXES}) {
    position: absolute; inset: auto ${SIDE}% ${FOOT}%; z-index: 100; text-align: center;
    color: #fff; font-size: ${Math.round(Math.min(width, height) / 18)}px; font-weight: 700; line-height: 1.25;
  }
  [data-caption] {
    display: inline-block; padding: 0.15em 0.45em; border-radius: 0.25em; background: #000b; text-wrap: balance;
    overflow-wrap: anywhere;
  }
  [data-word] { word-break: keep-all }
  [data-word="current"] { color: #ffd54a }
}`;

class Track {
  /** @type {Subtitle[]} */
  shown = [];
  /** @type {Word[][] | undefined} */
  #captions;
  /** @type {Word[] | undefined} */
  #current;

  /** @param {HTMLElement | null} box @param {Word[]} all @param {Deck | undefined} deck Without one, the box's composition is their clock. */
  constructor(box, all, deck) {
    this.box = box;
    this.all = all;
    this.deck = deck;
  }

  /** @returns {number} A line's, in ems. */
  #room() {
    if (!this.box) return FILE_ROOM;
    const pixels = this.box.clientWidth || width * (1 - SIDE / 50);
    return pixels / Number.parseFloat(getComputedStyle(this.box).fontSize) - 1;
  }

  /** @param {Timing} timing @param {number} time @returns {number} The words' own time, or NaN while they are off. */
  #clock(timing, time) {
    const { box, deck } = this;
    if (box && !timing.shows(box.closest("[data-start]") ?? box, time)) return NaN;
    if (!deck) {
      const clip = box?.closest("[data-start]");
      return time - (clip ? timing.zero(clip) : 0);
    }
    const isOn = deck.schedule ? time + 1e-6 >= deck.schedule.start && time + 1e-6 < deck.schedule.end : deck.move;
    return isOn && !deck.element.closest("[data-hidden]") ? deck.position(time) : NaN;
  }

  /** @param {Timing} timing @param {number} time */
  show(timing, time) {
    // A word shows on the frame that is nearest to its start.
    const now = this.#clock(timing, time) + (den / num / 2) * (this.deck?.rate ?? 1) - 1e-6;
    if (!Number.isNaN(now))
      this.#captions ??= captionsOf(this.deck ? heardOf(this.all, this.deck) : this.all, this.#room());
    const begun = this.#captions?.findLast(([first]) => first.start <= now);
    const last = begun?.[begun.length - 1];
    const caption = last && now < last.end + (last.isTimed ? LINGER : 0) ? begun : undefined;
    if (caption !== this.#current) this.#change(caption, time);
    if (caption) this.shown[this.shown.length - 1].end = time + den / num;
    for (const [at, element] of this.box?.querySelectorAll("[data-word]").entries() ?? []) {
      const word = caption?.[at];
      const state = !word || now < word.start ? "later" : now < word.end ? "current" : "said";
      if (element.getAttribute("data-word") !== state) element.setAttribute("data-word", state);
    }
  }

  /** @param {Word[] | undefined} caption @param {number} time */
  #change(caption, time) {
    this.#current = caption;
    if (!caption) return this.box?.replaceChildren();
    this.shown.push({
      start: time,
      end: time,
      text: caption
        .map(({ gap, text }) => gap + text)
        .join("")
        .trim(),
    });
    const line = Object.assign(document.createElement("span"), { dir: "auto" });
    line.dataset.caption = "";
    for (const [at, { gap, text }] of caption.entries()) {
      const word = Object.assign(document.createElement("span"), { textContent: text });
      word.dataset.word = "later";
      line.append(at > 0 ? gap : "", word);
    }
    this.box?.replaceChildren(line);
  }
}

/** @type {Track[]} */
let tracks = [];

/** @param {HTMLElement} box @param {Timing} timing @returns {Track[]} */
function trackOf(box, timing) {
  const id = box.dataset.captionsFor;
  const clip = id === undefined ? undefined : timing.named(box, id);
  const [deck, all] = [clip ? clipOf(clip)?.deck : undefined, words.get(box) ?? (clip && words.get(clip))];
  const name = `data-captions-for=${JSON.stringify(id)}`;
  if (id !== undefined && !deck) problems.push(`${name} names no <audio> or <video>`);
  else if (all) return [new Track(box, all, deck)];
  else if (problems.length === 0)
    problems.push(`${name} has no words; give that clip a data-transcript, which \`motionbox transcribe\` makes`);
  return [];
}

/** A clip that has words and no captions still gives them to a subtitle file. @param {Timing} timing */
export function findCaptions(timing) {
  const boxes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(BOXES)]);
  if (boxes.length > 0) adopt(document, makeSheet(STYLE));
  tracks = boxes.flatMap((box) => trackOf(box, timing));
  for (const [element, all] of words) {
    const deck = clipOf(element)?.deck;
    if (deck && !tracks.some((track) => track.deck === deck)) tracks.push(new Track(null, all, deck));
  }
}

/** @param {() => Timing} timingNow @param {number} time */
export function showCaptions(timingNow, time) {
  const timing = tracks.length > 0 && timingNow();
  if (timing) for (const track of tracks) track.show(timing, time);
}

/** @returns {Subtitle[]} What has been shown so far, in order of time. */
export const subtitles = () => tracks.flatMap(({ shown }) => shown).sort((a, b) => a.start - b.start);
