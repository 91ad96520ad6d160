// SMIL's timing, for an SVG in an image, which no script can seek. See "Getting the first interval" and "Computing
// the active duration" in SMIL Animation.

/** @typedef {{ begin: number, end: number }} Interval */
/** @typedef {{ base: Interval, edge: "begin" | "end", offset: number }} Instance A time that follows an interval. */

const ANIMATIONS = "animate, animateMotion, animateTransform, set";
/** @type {Record<string, number>} */
const UNITS = { h: 3600, min: 60, s: 1, ms: 0.001, "": 1 };
const CONDITION = /^((?:\\.|[^.])+)\.(begin|end|repeat\((\d+)\))\s*(?:([+-])\s*(.*))?$/;
const ORIGIN = { begin: 0, end: 0 };
/** So that a frame on an edge falls after it. */
const SLACK = 1e-5;

/** @param {string | null | undefined} text @returns {number | undefined} A clock value in seconds. */
function clockValue(text) {
  const value = text?.replace(/\s/g, "") ?? "";
  if (value === "indefinite") return Infinity;
  if (/^(\d+:)?\d\d:\d\d(\.\d+)?$/.test(value)) return value.split(":").reduce((sum, part) => sum * 60 + +part, 0);
  const [, number, unit] = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(h|min|s|ms|)$/.exec(value) ?? [];
  return number ? Number(number) * UNITS[unit] : undefined;
}

/** @param {Instance} instance @returns {number} Rounded, so that sums which should be equal are. */
const timeOf = ({ base, edge, offset }) => Math.round((base[edge] + offset) * 1e6) / 1e6;

/** @param {Instance[]} instances @param {(time: number) => boolean} fits @returns {number} */
const earliest = (instances, fits) => instances.map(timeOf).reduce((a, b) => (fits(b) ? Math.min(a, b) : a), Infinity);

class Animated {
  /** @type {Record<"begin" | "end", Instance[]>} */
  instances = { begin: [], end: [] };
  /** @type {((interval: Interval) => void)[]} */
  dependents = [];
  /** @type {Interval[]} */
  intervals = [];
  /** @type {Interval | undefined} */
  last;
  /** Whether it may begin with none of its ends ahead. */
  isOpen = false;
  /** How long before another's interval it may begin or end. */
  lead = 0;

  /** @param {Element} element */
  constructor(element) {
    this.element = element;
    /** @param {string} name */
    const positive = (name) => {
      const value = clockValue(element.getAttribute(name));
      return value && value > 0 ? value : undefined;
    };
    const [count, repeatDur, min = 0, max = Infinity] = ["repeatCount", "repeatDur", "min", "max"].map(positive);
    this.dur = positive("dur") ?? Infinity;
    this.repeating = count || repeatDur ? Math.min(this.dur * (count ?? Infinity), repeatDur ?? Infinity) : this.dur;
    this.limits = min > max ? [0, Infinity] : [min, max];
    this.restart = element.getAttribute("restart");
    this.freezes = element.getAttribute("fill") === "freeze";
    this.curve = ["values", "keyTimes", "keySplines"].map((name) => [name, element.getAttribute(name)]);
  }

  /** @param {Animated[]} all */
  connect(all) {
    for (const list of /** @type {const} */ (["begin", "end"])) {
      const text = this.element.getAttribute(list) ?? (list === "begin" ? "0" : "indefinite");
      for (const item of text.split(";").map((one) => one.trim())) {
        const time = clockValue(item);
        if (time !== undefined && time < Infinity) {
          this.instances[list].push({ base: ORIGIN, edge: "begin", offset: time });
          continue;
        }
        // No event happens in an image.
        this.isOpen ||= list === "end" && (item !== "" || text === "");
        const [, id, what, repeat, sign, by] = CONDITION.exec(item) ?? [];
        const other = all.find(({ element }) => element.id === id?.replaceAll("\\", ""));
        const iterations = repeat ? Number(repeat) * Number(other?.dur) : 0;
        const offset = iterations + (sign === "-" ? -1 : 1) * (clockValue(by) ?? 0);
        other?.dependents.push((base) => {
          if (repeat && base.begin + iterations >= base.end) return;
          this.instances[list].push({ base, edge: what === "end" ? "end" : "begin", offset });
          if (list === "end" && this.last) this.last.end = Math.min(this.last.end, this.#endFrom(this.last.begin));
        });
        if (other) this.lead = Math.max(this.lead, -offset);
      }
    }
  }

  /** @param {number} begin @returns {number} */
  #endFrom(begin) {
    const length = Math.min(this.repeating, earliest(this.instances.end, (time) => time > begin) - begin);
    return begin + Math.min(this.limits[1], Math.max(this.limits[0], length));
  }

  /** @returns {number} When its next interval begins, as far as is known. */
  next() {
    const { last, restart, instances } = this;
    if (last && last.end > 0 && restart === "never") return Infinity;
    const from = last && restart === "whenNotActive" ? last.end - SLACK : -Infinity;
    const begin = earliest(instances.begin, (time) => time > (last?.begin ?? -Infinity) && time >= from);
    return this.isOpen || earliest(instances.end, (time) => time > begin) < Infinity ? begin : Infinity;
  }

  /** @param {number} begin */
  start(begin) {
    if (this.last) this.last.end = Math.min(this.last.end, begin);
    for (const list of /** @type {const} */ (["begin", "end"]))
      this.instances[list] = this.instances[list].filter((one) => timeOf(one) > begin);
    const interval = (this.last = { begin, end: this.#endFrom(begin) });
    if (interval.end <= 0) return;
    this.intervals.push(interval);
    for (const tell of this.dependents) tell(interval);
  }

  /** @param {number} time @returns {{ begin: number, played: number } | null} Null if it has no effect then. */
  stateAt(time) {
    const interval = this.intervals.findLast(({ begin }) => begin < time);
    if (!interval) return null;
    const length = Math.min(interval.end - interval.begin, this.repeating);
    const isOver = time - interval.begin >= length;
    return isOver && !this.freezes ? null : { begin: interval.begin, played: isOver ? length : time - interval.begin };
  }

  /**
   * Has it end as the image begins, frozen at the value that it has after playing so long.
   * @param {number} played
   * @param {number} span How long it takes to get there. Of two animations the later to begin wins.
   */
  freeze(played, span) {
    const { element } = this;
    const exact = played / this.dur;
    const count = Math.abs(exact - Math.round(exact)) < 1e-9 && exact > 0.5 ? Math.round(exact) : Math.max(exact, 1e-7);
    const dur = Math.ceil((span / count) * 1e6) / 1e6;
    const isEndless = this.dur === Infinity;
    const timing = {
      begin: `${(0.001 - dur * count).toFixed(6)}s`,
      dur: isEndless ? null : `${dur.toFixed(6)}s`,
      repeatCount: isEndless ? null : count.toFixed(16),
    };
    const others = { fill: "freeze", end: null, repeatDur: null, min: null, max: null };
    const [values, keyTimes] = this.curve.map(([, text]) => text?.replace(/[;\s]+$/, "").split(";"));
    // A discrete step at the very end would come a moment after the image is first drawn.
    const isAtLastKey = Number.isInteger(count) && Number(keyTimes?.at(-1)) === 1 && !element.hasAttribute("keyPoints");
    const lastKey = { values: `${values?.at(-1)};${values?.at(-1)}`, keyTimes: "0;1", keySplines: "0 0 1 1" };
    const curve = values && isAtLastKey ? lastKey : Object.fromEntries(this.curve);
    for (const [name, value] of Object.entries({ ...timing, ...others, ...curve })) {
      if (value === null) element.removeAttribute(name);
      else element.setAttribute(name, value);
    }
  }
}

/**
 * @param {Document} svg
 * @returns {((seconds: number) => void) | null} Rewrites its animations so that it stands still as it is at a time.
 */
export function smilFreezer(svg) {
  const all = [...svg.querySelectorAll(ANIMATIONS)].map((element) => new Animated(element));
  if (all.length === 0) return null;
  for (const one of all) one.connect(all);
  const lead = all.reduce((most, one) => Math.max(most, one.lead), 0);
  return (seconds) => {
    const time = seconds + SLACK;
    for (;;) {
      const begins = all.map((one) => one.next());
      const first = begins.reduce((a, b) => Math.min(a, b));
      if (first > time + lead) break;
      for (const [index, one] of all.entries()) if (begins[index] === first) one.start(first);
    }
    const playing = all.flatMap((one) => {
      const state = one.stateAt(time);
      if (!state) one.element.setAttribute("begin", "indefinite");
      return state ? [{ one, ...state }] : [];
    });
    playing.sort((a, b) => a.begin - b.begin);
    for (const [rank, { one, played }] of playing.entries()) one.freeze(played, (playing.length - rank) * 10);
  };
}
