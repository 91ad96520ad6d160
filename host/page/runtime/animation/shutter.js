// Motion blur: the times around a frame at which it is pictured, and the page at each. Only what follows from the time
// alone is moved there. Clips, footage, timers and animation frames stay at the frame's own time, and no event is sent.
import { liftCuts } from "../composition/clips.js";
import { numberAttribute } from "../composition/timing.js";
import { hasPlayers } from "./players.js";

const prelude = window.__motionbox;
const { setup } = prelude;
const MARK = "data-motion-blur";
const EDGE_MS = 0.01;
const CALLBACKS = ["onStart", "onComplete", "onReverseComplete", "onRepeat", "onInterrupt", "onUpdate"];
const WATCHED = { subtree: true, attributes: true, attributeOldValue: true, characterData: true, childList: true };

/**
 * @typedef {object} Settings
 * @property {number[]} offsets In frames, ascending.
 * @property {boolean} redraws Whether the film's code is asked to draw each sample.
 * @property {(element: Element) => boolean} isSharp
 */

/** @typedef {(time: number, redraws: boolean) => void} Seek */

/** @param {number} count @param {(share: number) => number} offset @returns {number[]} */
const spread = (count, offset) => Array.from({ length: count }, (_, index) => offset(index / count));

/** @returns {Element | null} The first that turns motion blur on. */
export function findBlurred() {
  return document.querySelector(`[${MARK}="on" i]`);
}

/** @returns {Settings | null} By the export's choice, or else by the film's. */
function settings() {
  const { blur, rules } = setup;
  if (blur) {
    const centring = rules.hasOmBlur ? 0 : 0.5 / blur;
    return { offsets: spread(blur, (share) => (share + centring - 0.5) / 2), redraws: true, isSharp: () => false };
  }
  const marked = findBlurred();
  if (!marked) return null;
  /** @param {string} name @param {number} usual @param {number} least @param {number} most */
  const read = (name, usual, least, most) =>
    Math.min(most, Math.max(least, numberAttribute(marked, `${MARK}-${name}`) ?? usual));
  const [angle, count] = [read("shutter", 240, 0, 720), Math.round(read("samples", 32, 2, 64))];
  const phase = read("phase", -angle / 2, -360, 360);
  if (angle === 0) return null;
  return {
    offsets: spread(count, (share) => (phase + angle * (share + 0.5 / count)) / 360),
    redraws: marked.getAttribute(`${MARK}-events`)?.toLowerCase() === "on",
    isSharp: (element) => !element.closest(`[${MARK}="on" i], [${MARK}="off" i]`)?.matches(`[${MARK}="on" i]`),
  };
}

/** @param {any} animation Of GSAP. @returns {any[]} It and all within it, staggers and keyframes included. */
function family(animation) {
  const inner = animation.getChildren?.(false) ?? (animation.timeline?.getChildren ? [animation.timeline] : []);
  return [animation, ...inner.flatMap(family)];
}

/**
 * GSAP's own way to suppress events would later fire a second time those that lie exactly on the frame.
 * @param {Timeline[]} timelines
 * @param {(() => void) | null} onUpdate What stands in for each such callback. With none, they run.
 * @param {() => void} work
 */
function muted(timelines, onUpdate, work) {
  const all = new Set(timelines.flatMap(family).map(({ vars }) => vars ?? {}));
  const names = onUpdate ? CALLBACKS : CALLBACKS.slice(0, -1);
  const held = [...all].flatMap((vars) => names.filter((name) => vars[name]).map((name) => [vars, name, vars[name]]));
  for (const [vars, name] of held) vars[name] = name === "onUpdate" ? onUpdate : () => {};
  try {
    work();
  } finally {
    for (const [vars, name, callback] of held) vars[name] = callback;
  }
}

/** @param {() => void} work @returns {MutationRecord[]} */
function changesOf(work) {
  const observer = new MutationObserver(() => {});
  for (const root of prelude.roots()) observer.observe(root, WATCHED);
  work();
  const records = observer.takeRecords();
  observer.disconnect();
  return records;
}

/** @param {MutationRecord} record @returns {Element | null} */
const elementOf = ({ target }) =>
  target.nodeType === Node.ELEMENT_NODE ? /** @type {Element} */ (target) : target.parentElement;

/** @param {MutationRecord[]} records @returns {(Element | null)[]} The elements that did not end as they began. */
function changedBy(records) {
  /** @type {Map<Node, Set<string>>} */
  const met = new Map();
  const isChange = (/** @type {MutationRecord} */ record) => {
    const [name, names] = [record.attributeName, met.get(record.target) ?? new Set()];
    if (!name || names.has(name)) return !name;
    met.set(record.target, names.add(name));
    return elementOf(record)?.getAttribute(name) !== record.oldValue;
  };
  return records.filter(isChange).map(elementOf);
}

export class Shutter {
  /** How many pictures the frame last reached is made of. It is 1 if nothing in sight moves. */
  samples = 1;
  /** Whether something comes and goes between the first sample and the last, so that those two do not show it. */
  isBrief = false;
  /** @type {Settings | null} */
  #settings = null;
  /** @type {number[]} */
  #times = [];
  #time = 0;
  #timelines;
  #seek;

  /** @param {() => Timeline[]} timelines @param {Seek} seek Puts them at a time, and if it redraws, players and scripts too. */
  constructor(timelines, seek) {
    this.#timelines = timelines;
    this.#seek = seek;
  }

  /**
   * Looks for motion around a frame that has been reached. It is called for a frame that is only replayed too, since
   * a tween reads the values that it starts from when it is first passed.
   * @param {number} time
   * @param {number} length The film's.
   * @returns {boolean} Whether it looked, after which the clips must be hidden again.
   */
  open(time, length) {
    const own = (this.#settings = setup.mode === "render" ? settings() : null);
    [this.samples, this.isBrief] = [1, false];
    if (!own) return false;
    liftCuts();
    this.#time = time;
    this.#times = own.offsets.map((offset) => Math.min(length, Math.max(0, time + (offset * setup.den) / setup.num)));
    const [first, last] = [Math.min(time, this.#times[0]), Math.max(time, ...this.#times)];
    const timelines = this.#timelines();
    const isGsap = timelines.every((timeline) => "vars" in timeline);
    let mayDraw = hasPlayers() || prelude.heard.has("hf-seek");
    const isSeen = (/** @type {Element | null} */ element) =>
      element && !element.closest("[data-motionbox-off]") && !own.isSharp(element);
    const [from, to] = [first * 1000, last * 1000];
    const tracks = [...prelude.tracks].filter((track) => track.moves(from, to) && isSeen(track.target));
    const changes = (/** @type {number} */ at) => changedBy(changesOf(() => this.#seek(at, false))).some(isSeen);
    let tweensMove = false;
    const probe = () => {
      this.#seek(last, false);
      tweensMove = [first, time].map(changes).includes(true);
      if (!tweensMove) this.isBrief = [...this.#times, first, time].map(changes).includes(true);
    };
    if (isGsap) muted(timelines, () => (mayDraw = true), probe);
    this.isBrief ||= tracks.some((track) => !track.moves(from, from + EDGE_MS) && !track.moves(to - EDGE_MS, to));
    const mayMove = !isGsap || (own.redraws && mayDraw) || tweensMove || tracks.length > 0;
    if (mayMove || this.isBrief) this.samples = own.offsets.length;
    return true;
  }

  /** Puts the page at one of the samples, or with none back at the frame. @param {number | null} sample */
  async expose(sample) {
    const { redraws, isSharp } = /** @type {Settings} */ (this.#settings);
    const time = sample === null ? this.#time : this.#times[sample];
    const seek = () => {
      // The frame is reached from before it, as it was in playing.
      if (sample === null) this.#seek(Math.min(time, this.#times[0]), false);
      this.#seek(time, redraws);
    };
    const changes = changesOf(() => muted(this.#timelines(), redraws ? null : () => {}, seek));
    for (const record of changes.reverse()) {
      const [element, name] = [elementOf(record), record.attributeName];
      if (!element || !name || !isSharp(element)) continue;
      if (record.oldValue === null) element.removeAttribute(name);
      else element.setAttribute(name, record.oldValue);
    }
    for (const track of prelude.tracks) {
      if (sample === null) track.draw();
      else if (!track.target || !isSharp(track.target)) track.draw(time * 1000);
    }
    await Promise.all(prelude.holds.splice(0));
  }
}
