// Follows each text from glance to glance. A fault counts if it holds for half a second, at a pace at which the text
// can be read. So an entrance, an exit, a ticker or a wipe raises nothing, and a drift or a push-in hides nothing.
import { LONG_SIDE, READING_SPEED, SHORT_SIDE, centre } from "./boxes.js";
import { placeOf, quoteOf } from "./survey.js";

/** @typedef {import("./layout.js").Fault} Fault */
/** @typedef {import("./survey.js").Words} Words */
/** @typedef {Pick<Words, "text" | "box" | "size">} Spot */
/** @typedef {{ from: number, to: number }} Span In frames, of the first and the last glance. */
/** @typedef {SourcePlace & { code: string, message: string, frame: number, harm: number, quote: string }} Sighting */
/** @typedef {Span & { first: Fault, last: Fault, spot: Spot, sighting?: Sighting }} Run */
/** @typedef {Span & { id: number, fill: string, strength: number }} Look A time in which a text keeps its paint. */

const { num, den } = window.__motionbox.setup;
const MAX_SIGHTINGS = 2000;

/** @param {number} size @returns {number} In pixels a second, the most at which text drifts past an edge. */
const driftSpeed = (size) => Math.min(Math.max(size, LONG_SIDE / 50), LONG_SIDE / 25);

/** @param {Spot} a @param {Spot} b */
function distance(a, b) {
  const [[x, y], [otherX, otherY]] = [centre(a.box), centre(b.box)];
  return Math.hypot(x - otherX, y - otherY);
}

/** Whether a camera, a scroll or a carousel lies between the two. @param {Spot} read @param {Spot} cut */
const isElsewhere = (read, cut) => distance(read, cut) > 0.15 * SHORT_SIDE || cut.size > 1.25 * read.size;

/** @param {Words} words @returns {Spot} */
const spotOf = ({ text, box, size }) => ({ text, box, size });

/** @param {Words} words @returns {string} By which an element that a script makes anew is known again. */
const nameOf = ({ part, text }) => `${Object.values(placeOf(part.element))} ${text}`;

/** What is known of a text over all the time that it shows. */
class Story {
  /** @type {Look[]} */
  looks = [];
  wasSeen = false;
  /** @type {Spot | undefined} Where it could first be read whole. */
  read;
}

/**
 * @typedef {object} Track
 * @property {Words} words As last seen.
 * @property {Story} story
 * @property {Map<string, Run>} runs
 * @property {Look} [look]
 * @property {number} wholeSince
 */

export class Tracks {
  /** @type {Map<Element, Track>} */
  #tracks = new Map();
  /** @type {WeakMap<Element, Story>} */
  #stories = new WeakMap();
  /** @type {Story[]} */
  #allStories = [];
  /** @type {{ sighting: Sighting, isMeant: () => boolean }[]} */
  #lasting = [];
  /** @type {WeakMap<Element, string>} */
  #names = new WeakMap();
  #frame = 0;
  #looks = 0;

  /** @param {number} step The frames from one glance to the next. @param {number} last The film's last frame. */
  constructor(step, last) {
    this.step = step;
    this.last = last;
  }

  /** @param {Span} span @returns {boolean} */
  #lasts({ from, to }) {
    // Players stop on the last frame.
    if (to === this.last && (to > from || from === 0)) return true;
    return to - from >= Math.max(1, Math.round(num / den / 2 / this.step) - 1) * this.step;
  }

  /** @param {Element} element @returns {Look | undefined} */
  lookOf(element) {
    return this.#tracks.get(element)?.look;
  }

  /**
   * @param {number} frame
   * @param {import("./layout.js").Judged[]} judged
   * @param {boolean} isJudged Whether faults in this frame are reported.
   */
  add(frame, judged, isJudged) {
    const [before, seconds] = [this.#tracks, ((frame - this.#frame) * den) / num];
    const gone = [...before].filter(([element]) => !element.isConnected);
    const remade = new Map(gone.map(([element]) => [this.#names.get(element), element]));
    [this.#tracks, this.#frame] = [new Map(), frame];
    for (const { reading, faults, isCovered } of judged) {
      const { words } = reading;
      const { element } = words.part;
      const known = before.has(element) || remade.size === 0 ? element : (remade.get(nameOf(words)) ?? element);
      const track = before.get(known) ?? this.#begin(words);
      if (!before.delete(element)) this.#names.set(element, nameOf(words));
      before.delete(known);
      this.#tracks.set(element, track);

      const isSame = track.words.text === words.text;
      const isCalm = !isSame || distance(track.words, words) <= READING_SPEED * seconds + 1;
      const isOpen = words.seen.length > 0 && !isCovered;
      if (!isSame || !isCalm || !isOpen || faults.length > 0) track.wholeSince = frame + 1;
      const { story } = track;
      if (story.read?.text !== words.text && this.#lasts({ from: track.wholeSince, to: frame }))
        story.read = spotOf(words);
      story.wasSeen ||= words.seen.length > 0;
      track.words = words;
      this.#followLook(track, isCalm, isOpen);
      this.#followFaults(track, faults, isJudged, (last, fault) => {
        if (!isSame || last.other !== fault.other) return isCalm;
        const moved = Math.max(0, ...fault.marks.map((mark, at) => Math.abs(mark - last.marks[at]))) * words.size;
        // One that shrinks fast is the tail of an entrance.
        const isHealing = fault.harm < last.harm * 0.4 ** seconds;
        return isCalm && !isHealing && moved <= driftSpeed(words.size) * seconds + 1;
      });
    }
    for (const track of before.values()) this.#followFaults(track, [], false, () => false);
  }

  /** @param {Words} words @returns {Track} */
  #begin(words) {
    const story = this.#stories.get(words.part.element) ?? new Story();
    if (!this.#stories.has(words.part.element)) this.#allStories.push(story);
    this.#stories.set(words.part.element, story);
    return { words, story, runs: new Map(), wholeSince: this.#frame };
  }

  /** @param {Track} track @param {boolean} isCalm @param {boolean} isOpen */
  #followLook(track, isCalm, isOpen) {
    const { look, words, story } = track;
    if (look && isCalm && isOpen && hasLook(words, look)) {
      if (look.to === look.from) story.looks.push(look);
      look.to = this.#frame;
      return;
    }
    const { fill, strength } = words;
    track.look = isOpen ? { id: this.#looks++, from: this.#frame, to: this.#frame, fill, strength } : undefined;
    if (track.look && this.last === 0) story.looks.push(track.look);
  }

  /**
   * @param {Track} track
   * @param {Fault[]} faults
   * @param {boolean} isJudged
   * @param {(last: Fault, fault: Fault) => boolean} holds
   */
  #followFaults(track, faults, isJudged, holds) {
    const { words, runs } = track;
    if (faults.length + runs.size === 0) return;
    track.runs = new Map();
    for (const fault of faults) {
      const key = `${fault.code} ${fault.side}`;
      let run = runs.get(key);
      if (run && holds(run.last, fault)) runs.delete(key);
      else run = { from: this.#frame, to: this.#frame, first: fault, last: fault, spot: words };
      if (run.spot.text !== words.text) run.first = fault;
      track.runs.set(key, Object.assign(run, { to: this.#frame, last: fault, spot: spotOf(words) }));
      const harm = Math.min(1, fault.harm) || 0;
      if (!isJudged || harm <= (run.sighting?.harm ?? 0)) continue;
      const [quote, frame] = [quoteOf(words), run.sighting?.frame ?? this.#frame];
      const message = `${quote} ${fault.describe()}`.toWellFormed();
      run.sighting = { ...placeOf(words.passage.part.element), code: fault.code, message, frame, harm, quote };
    }
    for (const run of runs.values()) this.#close(run, track.story);
  }

  /** @param {Run} run @param {Story} story */
  #close(run, story) {
    const { first, last, spot, sighting } = run;
    const { side, unless } = last;
    const travel = side ? Math.abs(last.marks[0] - first.marks[0]) : 0;
    // A slow ticker or a roll of credits.
    const isPassing = travel > 3 && travel * spot.size > SHORT_SIDE / 10;
    if (!sighting || !this.#lasts(run) || isPassing || this.#lasting.length >= MAX_SIGHTINGS) return;
    const before = story.read;
    const isMeant = () => {
      const read = [before, story.read].find((one) => one?.text === spot.text);
      if (unless === "seen" && story.wasSeen) return true;
      return read !== undefined && (unless === "read" || (side !== undefined && isElsewhere(read, spot)));
    };
    this.#lasting.push({ sighting, isMeant });
  }

  /** The faults, and each look whose contrast counts with whether its text also has another colour. */
  end() {
    for (const track of this.#tracks.values()) this.#followFaults(track, [], false, () => false);
    const layout = this.#lasting.filter(({ isMeant }) => !isMeant());
    const held = this.#allStories.flatMap(({ looks }) => {
      // At less than its full strength, text is dimmed on purpose.
      const full = looks.reduce((most, { strength }) => Math.max(most, strength), 0);
      const fills = new Set(looks.map(({ fill }) => fill));
      return looks
        .filter((look) => this.#lasts(look) && look.strength > 0.9 * full)
        .map(({ id }) => [id, fills.size > 1]);
    });
    return { layout: layout.map(({ sighting }) => sighting), held };
  }
}

/** @param {Words} words @param {Look} look */
export const hasLook = ({ fill, strength }, look) => fill === look.fill && Math.abs(strength - look.strength) < 0.05;
