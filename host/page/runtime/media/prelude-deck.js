// Each media element's playhead, on film time. The film's timing moves it until a script does. A classic script, as it
// must come first.
(() => {
  const prelude = window.__motionbox;
  const { hasPlainMedia } = prelude.setup.rules;
  /** In seconds. A playing element that is sought by less is only being kept in step, and plays on. */
  const IN_STEP = 0.5 * (prelude.setup.den / prelude.setup.num);

  /** @type {WeakMap<Element, string>} */
  const made = new WeakMap();

  /** @param {HTMLMediaElement} element @returns {string[]} */
  function urlsOf(element) {
    const own = made.get(element) ?? (element.getAttribute("src") && element.src);
    return own ? [own] : [...element.querySelectorAll("source")].map(({ src }) => src).filter(Boolean);
  }

  /** @implements {Deck} */
  class Playhead {
    /** @type {MediaFile} */
    file = { urls: [] };
    /** @type {Schedule | null} */
    schedule = null;
    /** @type {Deck["move"]} */
    move = null;
    /** @type {Deck["chosen"]} */
    chosen = {};
    /** @type {MediaRun[]} */
    runs = [];
    /** @type {string[]} */
    events = [];
    loops = false;
    isSeeking = false;
    wasPlayed = false;
    wasPaused = false;
    isPlayedLate = false;
    routedAt = Infinity;
    /** What the last of the runs was made from. */
    #mark = "";

    /** @param {HTMLMediaElement} element @param {number} id */
    constructor(element, id) {
      this.element = element;
      this.id = id;
      this.autoplays = element.hasAttribute("autoplay");
    }

    /** @param {boolean} [always] */
    reload(always) {
      const urls = urlsOf(this.element);
      if (!always && String(urls) === String(this.file.urls)) return;
      this.events = [...(this.file.facts ? ["emptied"] : []), ...(urls.length > 0 ? ["loadstart"] : [])];
      const wasLoaded = this.file.urls.length > 0;
      this.file = { urls };
      if (wasLoaded) Object.assign(this, { move: null, isSeeking: false, wasPaused: false });
      if (wasLoaded) Object.assign(this.chosen, { rate: undefined, from: undefined });
      this.record();
    }

    get rate() {
      return this.chosen.rate ?? this.schedule?.rate ?? 1;
    }

    /** @returns {MediaRun} What it plays from here on, unless something changes. */
    #line() {
      const { file, move, schedule, loops } = this;
      const { start = 0, end = Infinity, from = 0, loopFrom = 0 } = schedule ?? {};
      const common = { file, end, loops, loopFrom, keepsPitch: this.element.preservesPitch };
      const ramp = this.chosen.rate === undefined ? schedule?.ramp : undefined;
      if (!move) return { ...common, start, from, rate: schedule ? this.rate : 0, ramp };
      return { ...common, start: move.at, from: move.from, rate: move.isPaused ? 0 : this.rate };
    }

    /** @param {number} time @param {MediaRun} [run] */
    position(time, run = this.#line()) {
      const { start, end, from, rate, ramp, loops, loopFrom, file } = run;
      const until = Math.max(start, Math.min(time, end));
      const reached = from + (ramp?.between(start, until) ?? (until - start) * rate);
      const round = (file.facts?.duration ?? 0) - loopFrom;
      const wraps = loops && round > 0 ? Math.max(0, Math.floor((reached - loopFrom + 1e-6) / round)) : 0;
      return wraps > 0 ? Math.max(loopFrom, reached - wraps * round) : reached;
    }

    endsAt() {
      const { start, from, rate, ramp, loops, file } = this.#line();
      const left = loops ? Infinity : (file.facts?.duration ?? Infinity) - from;
      return left <= 1e-6 ? start : (ramp?.after(start, left) ?? start + left / rate);
    }

    /** @param {number} time */
    isScheduledOff(time) {
      return this.schedule !== null && !(this.schedule.start <= time + 1e-6 && time + 1e-6 < this.schedule.end);
    }

    /** @param {number} time */
    isPaused(time) {
      const isRunning = this.move ? !this.move.isPaused : this.schedule !== null;
      return !isRunning || this.isScheduledOff(time) || time + 1e-6 >= this.endsAt();
    }

    /** @param {{ from?: number, isPaused?: boolean, rate?: number }} change */
    steer({ from, isPaused, rate }) {
      const at = prelude.media.now();
      if (!prelude.media.hasBegun) this.chosen.from = from ?? this.chosen.from;
      if (this.isScheduledOff(at) || (this.schedule && !prelude.media.hasBegun)) {
        if (at <= (this.schedule?.start ?? 0)) this.chosen.rate = rate ?? this.chosen.rate;
        return;
      }
      const here = Math.min(this.position(at), this.file.facts?.duration ?? Infinity);
      const wasPaused = this.isPaused(at);
      const isKeptInStep = !wasPaused && !isPaused && Math.abs((from ?? here) - here) < IN_STEP * this.rate;
      if (isKeptInStep && (rate ?? this.rate) === this.rate) return;
      this.move = { at, from: from ?? here, isPaused: isPaused ?? wasPaused };
      this.chosen.rate = rate ?? this.chosen.rate;
      this.record();
    }

    record() {
      const time = prelude.media.hasBegun ? prelude.media.now() : 0;
      const loops = this.element.loop && !(hasPlainMedia && this.schedule);
      if (this.move && loops !== this.loops) this.move = { ...this.move, at: time, from: this.position(time) };
      this.loops = loops;
      const [line, last] = [this.#line(), this.runs.at(-1)];
      const mark = JSON.stringify([line.start, line.from, line.rate, loops, line.loopFrom, line.keepsPitch]);
      if (last?.file === line.file && mark === this.#mark) {
        if (last.end > time) last.end = Math.max(time, line.end);
        return;
      }
      this.#mark = mark;
      if (last) last.end = Math.min(last.end, time);
      if (last && (last.end <= last.start || last.rate === 0)) this.runs.pop();
      const start = Math.max(line.start, time);
      this.runs.push({ ...line, start, from: this.position(start) });
    }
  }

  /** @type {Map<Element, Deck>} */
  const decks = new Map();
  prelude.media = {
    ...prelude.media,
    decks,
    made,
    recordings: [],
    hasBegun: false,
    time: 0,
    now: () => prelude.media.time,
    deckOf(element) {
      const deck = decks.get(element) ?? new Playhead(element, decks.size);
      if (!decks.has(element)) prelude.media.mask(element);
      decks.set(element, deck);
      deck.reload();
      return deck;
    },
  };
})();
