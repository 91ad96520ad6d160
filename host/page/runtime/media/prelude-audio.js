// An `AudioContext` is an offline one, which is run up to each frame's time. A classic script, as it must
// come first.
(() => {
  const prelude = window.__motionbox;
  const { media, lessons, setup } = prelude;
  /** An offline context stops only at multiples of so many samples. */
  const QUANTUM = 128;
  const { startRendering, suspend, resume } = OfflineAudioContext.prototype;
  prelude.after(OfflineAudioContext.prototype, ["startRendering"], prelude.work.track);

  /** @implements {Recording} */
  class Tape {
    /** @type {Recording["spans"]} */
    spans = [];
    /** @type {Recording["feeds"]} */
    feeds = [];
    state = "suspended";
    reachedAt = media.time;
    /** In samples. */
    #rendered = 0;
    /** @type {Promise<AudioBuffer> | undefined} */
    #whole;

    /** @param {OfflineAudioContext} context */
    constructor(context) {
      this.context = context;
    }

    /** @param {number} time */
    timeAt(time) {
      return this.spans.reduce((sum, { start, end }) => sum + Math.max(0, Math.min(time, end) - start), 0);
    }

    /** @param {string} state */
    async enter(state) {
      if (this.state === "closed" || this.state === state) return;
      const last = this.spans.at(-1);
      if (last) last.end = Math.min(last.end, media.time);
      if (state === "running") this.spans.push({ start: media.time, end: Infinity });
      this.state = state;
      await null;
      this.context.dispatchEvent(new Event("statechange"));
    }

    #run() {
      if (this.#whole) resume.call(this.context);
      return (this.#whole ??= startRendering.call(this.context));
    }

    /** @param {number} time */
    async runTo(time) {
      const { sampleRate } = this.context;
      const target = Math.floor((this.timeAt(time) * sampleRate + 0.01) / QUANTUM) * QUANTUM;
      this.reachedAt = time;
      if (target <= this.#rendered || !suspend) return;
      this.#rendered = target;
      const stopped = suspend.call(this.context, (target + 0.25) / sampleRate);
      this.#run();
      await stopped;
    }

    finish() {
      return this.#run();
    }
  }

  /** @type {WeakMap<object, Recording>} */
  const tapes = new WeakMap();
  /** @param {object} context */
  const tapeOf = (context) => /** @type {Recording} */ (tapes.get(context));

  /** @param {BaseAudioContext} context @param {HTMLMediaElement} mediaElement @returns {AudioNode} */
  function feedFrom(context, mediaElement) {
    const [deck, node] = [media.deckOf(mediaElement), new GainNode(context)];
    deck.routedAt = Math.min(deck.routedAt, media.time);
    tapeOf(context).feeds.push({ deck, node });
    return Object.assign(node, { mediaElement });
  }

  /** @param {string} name */
  const refused = (name) => () => {
    throw new Error(`${name}() runs on real time, and cannot be part of a film`);
  };

  /** @type {ThisType<BaseAudioContext> & Record<string, unknown>} */
  const members = {
    get currentTime() {
      return tapeOf(this).timeAt(media.time);
    },
    get state() {
      return tapeOf(this).state;
    },
    baseLatency: 0,
    outputLatency: 0,
    resume() {
      return tapeOf(this).enter("running");
    },
    suspend() {
      return tapeOf(this).enter("suspended");
    },
    close() {
      return tapeOf(this).enter("closed");
    },
    getOutputTimestamp() {
      return { contextTime: this.currentTime, performanceTime: performance.now() };
    },
    /** @param {HTMLMediaElement} element */
    createMediaElementSource(element) {
      return feedFrom(this, element);
    },
    createMediaStreamSource: refused("createMediaStreamSource"),
    createMediaStreamDestination: refused("createMediaStreamDestination"),
  };

  /** @param {any} view */
  function adopt(view) {
    Object.defineProperties(view.AudioContext.prototype, Object.getOwnPropertyDescriptors(members));
    view.AudioContext = new Proxy(view.AudioContext, {
      construct(_, [{ sampleRate = 48000 } = {}], { prototype }) {
        const length = setup.duration ?? lessons.length;
        // Its length is fixed when it is made, and the film's may be known only after the load.
        prelude.mustReload ||= length === undefined;
        const samples = Math.ceil(Math.max(0, (length ?? 0) - media.time) * sampleRate) + 2 * QUANTUM;
        const context = new view.OfflineAudioContext(2, samples, sampleRate);
        const hide = (/** @type {Event} */ event) => event.isTrusted && event.stopImmediatePropagation();
        context.addEventListener("statechange", hide);
        tapes.set(Object.setPrototypeOf(context, prototype), new Tape(context));
        media.recordings.push(tapeOf(context));
        tapeOf(context).enter("running");
        return context;
      },
    });
    // Firefox cannot stop an offline context. The Studio plays the export's mix, so only an analyser shows that.
    if (!suspend) {
      const problem = "an analyser hears nothing in this browser, though it will in the export; preview it in Chrome";
      const reads = ["Byte", "Float"].flatMap((kind) => [`get${kind}FrequencyData`, `get${kind}TimeDomainData`]);
      prelude.after(
        view.AnalyserNode.prototype,
        reads,
        () => void (prelude.problems.includes(problem) || prelude.problems.push(problem)),
      );
    }
    view.MediaElementAudioSourceNode = new Proxy(view.MediaElementAudioSourceNode, {
      construct: (_, [context, { mediaElement }]) => feedFrom(context, mediaElement),
    });
  }
  window.__motionboxClock.eachView(adopt);
})();
