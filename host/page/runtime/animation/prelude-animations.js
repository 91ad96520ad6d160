// Web Animations on film time. The browser's own animation stays paused, and is put at each time. Its state, promises
// and events are kept here, by the steps of the standard. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;
  const { wrap, milliseconds: now } = clock;

  const own = Object.getOwnPropertyDescriptors(Animation.prototype);
  /** The browser's own side. @param {Animation} animation @param {string} name @param {unknown[]} args */
  const native = (animation, name, ...args) => {
    const { value, get, set } = /** @type {any} */ (own)[name] ?? {};
    return (value ?? (args.length > 0 ? set : get))?.apply(animation, args);
  };
  const [inDocument, inShadow] = [Document.prototype.getAnimations, ShadowRoot.prototype.getAnimations];
  /** Times are rounded to this, in milliseconds. */
  const SLACK = 0.001;
  /** A chain of animations that take no time goes on after a pause, as it would in a browser's next frame. */
  const [MAX_ROUNDS, PAUSE_MS] = [8, 16];

  /** @type {WeakMap<Animation, FilmTrack>} */
  const known = new WeakMap();
  /** @type {Set<FilmTrack>} */
  const tracks = new Set();
  prelude.tracks = tracks;
  /** @type {{ at: number, isHeard: boolean, run: () => void }[]} What the film has yet to be told. */
  let news = [];
  let hasBegun = false;
  let lastTime = 0;
  let births = 0;
  /** How often the film has been told something at this instant. */
  let rounds = 0;

  /** @param {() => void} run @param {boolean} [isHeard] */
  const queue = (run, isHeard = true) =>
    void news.push({ at: now() + (rounds < MAX_ROUNDS ? 0 : PAUSE_MS), isHeard, run });
  /** @param {string} message */
  const invalid = (message) => new DOMException(message, "InvalidStateError");

  /** @implements {Track} */
  class FilmTrack {
    /** @type {number | null} */
    start = null;
    /** @type {number | null} */
    hold = null;
    /** @type {Track["origin"]} */
    origin;
    /** @type {string | undefined} */
    pausedBy;
    /** @type {Track["phase"]} */
    phase = "idle";
    iteration = 0;
    span = { delay: 0, duration: 0, active: 0, end: 0, iterationStart: 0 };
    /** @type {AnimationReplaceState} */
    replaceState = "active";
    /** Whether `animation-play-state` pauses it. Null once a script has played or paused it. @type {boolean | null} */
    isPausedByStyle = false;
    isPending = false;
    /** Whether the film waits for its end. */
    isHeard = false;
    isFinished = false;
    number = births++;
    /** @type {Promise<Animation> | undefined} */
    ready;
    /** @type {PromiseWithResolvers<Animation> | undefined} */
    #ending;
    /** @type {number | null} The time that the browser's animation has been put at. */
    #drawn = null;
    /** @type {CSSStyleDeclaration | undefined} */
    #style;

    /** @param {Animation} animation */
    constructor(animation) {
      const { animationName, transitionProperty, effect } = /** @type {any} */ (animation);
      this.animation = animation;
      /** @type {Track["kind"]} */
      this.kind = animationName ? "animation" : transitionProperty ? "transition" : "script";
      this.name = animationName ?? transitionProperty ?? "";
      /** @type {Element | null} */
      this.target = effect?.target ?? null;
      this.pseudo = effect?.pseudoElement ?? null;
      /** @type {number} */
      this.rate = native(animation, "playbackRate");
      known.set(animation, this);
      this.measure();
      if (native(animation, "currentTime") === null) return;
      this.start = now();
      tracks.add(this);
    }

    measure() {
      const timing = this.animation.effect?.getComputedTiming() ?? {};
      const { delay = 0, duration = 0, activeDuration = 0, endTime = 0, iterationStart = 0 } = timing;
      this.span = { delay, duration: +duration, active: +activeDuration, end: +endTime, iterationStart };
    }

    /** @param {number} [at] @returns {number | null} */
    time(at = now()) {
      if (this.hold !== null || this.start === null) return this.hold;
      const time = Math.round((at - this.start) * this.rate * 1000) / 1000;
      return this.rate < 0 ? Math.max(time, 0) : Math.min(time, this.span.end);
    }

    /** Whether its start is known. One that a style began gets it from the next look. */
    isPlaced() {
      return this.origin !== undefined || this.kind === "script";
    }

    /** @param {number} time */
    #isPast(time) {
      return this.rate > 0 ? time >= this.span.end - SLACK : this.rate < 0 && time <= SLACK;
    }

    /** @returns {AnimationPlayState} */
    state() {
      const time = this.time();
      return time === null ? "idle" : this.start === null ? "paused" : this.#isPast(time) ? "finished" : "running";
    }

    finished() {
      this.hear();
      this.#ending ??= Promise.withResolvers();
      if (this.isFinished) this.#ending.resolve(this.animation);
      return this.#ending.promise;
    }

    hear() {
      if (!this.isHeard)
        prelude.listen(this.animation, "cancel", (event) => event.isTrusted && event.stopImmediatePropagation());
      this.isHeard = true;
    }

    /** @param {string} type @param {number | null} currentTime */
    #send(type, currentTime) {
      const init = { currentTime, timelineTime: now() };
      if (this.isHeard) queue(() => this.animation.dispatchEvent(new AnimationPlaybackEvent(type, init)));
    }

    /** Goes on from a time, or stays there if it is paused. @param {number} time @param {boolean} runs */
    put(time, runs, at = now()) {
      [this.origin, this.pausedBy] = [null, undefined];
      this.start = runs ? at - (this.rate && time / this.rate) : null;
      this.hold = !runs || this.rate === 0 || this.#isPast(time) ? time : null;
      tracks.add(this);
    }

    /** Called by a script. @param {number} time @param {boolean} runs */
    seek(time, runs) {
      this.put(time, runs);
      this.draw();
      // It has not finished if the script takes it back at once.
      if (this.state() === "finished") queueMicrotask(() => this.update());
      else this.update();
    }

    /** Nothing need be waited for, so the task that the standard leaves pending ends with the script. */
    pend() {
      if (this.isPending) return;
      this.isPending = true;
      this.ready = Promise.resolve().then(() => ((this.isPending = false), this.animation));
    }

    play() {
      const [time, { end }] = [this.time(), this.span];
      const isInside =
        time !== null && (this.rate < 0 ? time > 0 && time <= end : this.rate === 0 || (time >= 0 && time < end));
      if (!isInside && this.rate < 0 && end === Infinity)
        throw invalid("Cannot play reversed Animation with infinite target effect end.");
      this.isPausedByStyle = null;
      if (this.state() === "running" && (isInside || this.origin)) return;
      this.seek(isInside ? time : this.rate < 0 ? end : 0, true);
      this.pend();
    }

    pause() {
      const time = this.time() ?? (this.rate < 0 ? this.span.end : 0);
      if (time === Infinity) throw invalid("Cannot pause, Animation has infinite target effect end.");
      this.isPausedByStyle = null;
      if (this.state() === "paused") return;
      const isUntouched = !hasBegun && this.origin === undefined && time === 0;
      this.seek(this.origin ? Math.max(0, time) : time, false);
      this.pend();
      if (isUntouched) this.pausedBy = new Error().stack;
    }

    finish() {
      if (this.rate === 0 || (this.rate > 0 && this.span.end === Infinity))
        throw invalid("Cannot finish Animation with a playbackRate of 0 or an infinite target effect end.");
      this.seek(this.rate > 0 ? this.span.end : 0, true);
      this.isPending = false;
      this.update();
    }

    /** @param {boolean} [isQuiet] */
    cancel(isQuiet = false) {
      if (!tracks.delete(this)) return;
      this.tellCss(null, isQuiet);
      [this.start, this.hold, this.#drawn, this.origin, this.isPending] = [null, null, null, null, false];
      if (native(this.animation, "currentTime") !== null) native(this.animation, "cancel");
      if (isQuiet) return;
      this.#ending?.promise.catch(() => {});
      this.#ending?.reject(new DOMException("The user aborted a request.", "AbortError"));
      [this.#ending, this.isFinished] = [undefined, false];
      this.#send("cancel", null);
    }

    /** @param {number} rate */
    setRate(rate) {
      const time = this.time();
      native(this.animation, "playbackRate", rate);
      [this.rate, this.#drawn] = [native(this.animation, "playbackRate"), null];
      const keepsOrigin = this.origin !== null && this.rate > 0 && Number(time) <= 0;
      if (time !== null && !keepsOrigin) this.seek(time, this.start !== null);
    }

    /** Takes in what styles have done to it. @param {number} at */
    read(at) {
      if (this.kind === "script" || !this.target || !tracks.has(this)) return;
      const isGone = native(this.animation, "currentTime") === null || !this.target.ownerDocument.defaultView;
      if (isGone) return this.cancel(prelude.placing?.cancelled(this, at));
      if (this.kind === "transition") return;
      this.measure();
      if (this.isPausedByStyle === null || !hasBegun) return;
      const style = (this.#style ??= getComputedStyle(this.target, this.pseudo));
      const states = style.animationPlayState.split(", ");
      const index = states.length > 1 ? style.animationName.split(", ").indexOf(CSS.escape(this.name)) : 0;
      const isPaused = states[Math.max(0, index) % states.length] === "paused";
      if (isPaused === this.isPausedByStyle) return;
      this.isPausedByStyle = isPaused;
      const time = Number(this.time(at));
      this.put(this.origin === null ? time : Math.max(0, time), !isPaused, at);
    }

    /** @param {number} from @param {number} to */
    moves(from, to) {
      const { delay, active } = this.span;
      const [first, last] = [from, to].map((at) => Math.min(delay + active, Math.max(delay, Number(this.time(at)))));
      return first !== last;
    }

    /** @param {number} [sample] */
    draw(sample) {
      const time = this.time(sample);
      if (time === null || this.replaceState === "removed") return;
      const isHeld = sample !== undefined || (this.origin !== null && this.kind !== "script");
      const at = isHeld ? Math.max(0, time) : time;
      // A style may have cancelled it since the last look, and a time would bring it back.
      if (at === this.#drawn || (this.#drawn !== null && native(this.animation, "currentTime") === null)) return;
      if (this.#drawn === null) native(this.animation, "pause");
      native(this.animation, "currentTime", (this.#drawn = at));
    }

    /** @param {number | null} time @param {boolean} isQuiet */
    tellCss(time, isQuiet) {
      const { target } = this;
      for (const event of this.kind === "script" ? [] : prelude.cssEvents.since(this, time)) {
        if (!isQuiet) queue(() => target?.isConnected && target.dispatchEvent(event), prelude.heard.has(event.type));
      }
    }

    /** Notes that it has finished, or no longer has. */
    update() {
      // Its end has moved, or a preview has gone back.
      if (this.hold !== null && this.start !== null && this.rate !== 0) {
        if (!this.#isPast(this.hold)) this.put(this.hold, true);
        else if (!this.#isPast((now() - this.start) * this.rate)) this.hold = null;
      }
      if (this.isFinished === (this.state() === "finished")) return;
      this.isFinished = !this.isFinished;
      if (!this.isFinished) {
        this.#ending = undefined;
        if (this.replaceState === "removed") this.replaceState = "active";
        return;
      }
      this.announceEnd();
      if (this.kind === "script") queue(() => this.#removeReplaced(), false);
    }

    announceEnd() {
      const resolve = this.#ending?.resolve.bind(null, this.animation);
      if (rounds < MAX_ROUNDS) resolve?.();
      else if (resolve) queue(resolve);
      this.#send("finish", this.time());
    }

    /** @returns {string[]} The properties that it fills. */
    #filled() {
      const effect = /** @type {KeyframeEffect | null} */ (this.animation.effect);
      if (!this.isFinished || this.replaceState === "removed" || effect?.getComputedTiming().progress === null)
        return [];
      const names = effect?.getKeyframes().flatMap(Object.keys) ?? [];
      return names.filter((name) => !["offset", "computedOffset", "easing", "composite"].includes(name));
    }

    /** Removes the finished animations of its element that later ones cover. */
    #removeReplaced() {
      if (this.#filled().length === 0) return;
      const others =
        this.target?.getAnimations({ subtree: this.pseudo !== null }).flatMap((one) => known.get(one) ?? []) ?? [];
      const rivals = others.filter(
        (one) => one.kind === "script" && one.target === this.target && one.pseudo === this.pseudo,
      );
      const covered = new Set();
      for (const rival of rivals.sort((a, b) => b.number - a.number)) {
        const names = rival.#filled();
        if (rival.replaceState === "active" && names.length > 0 && names.every((name) => covered.has(name))) {
          [rival.replaceState, rival.#drawn] = ["removed", null];
          native(rival.animation, "cancel");
          rival.#send("remove", rival.time());
        }
        for (const name of names) covered.add(name);
      }
    }

    /** @returns {number} The film time of the next thing that the film would hear of it. */
    due() {
      if (!this.isPlaced()) return Infinity;
      const time = this.time(lastTime);
      if (this.start === null || time === null || this.rate === 0 || this.isFinished) return Infinity;
      const event = this.kind === "script" ? undefined : prelude.cssEvents.next(this, time);
      const at = event ?? (this.isHeard ? (this.rate > 0 ? this.span.end : 0) : undefined);
      return at === undefined ? Infinity : this.start + at / this.rate;
    }
  }

  /** @param {Animation} animation @returns {FilmTrack | undefined} None for one that time does not drive. */
  function trackOf(animation) {
    const { timeline } = animation;
    return timeline && !("source" in timeline) ? (known.get(animation) ?? new FilmTrack(animation)) : undefined;
  }

  /** @returns {FilmTrack[]} Those that the browser has begun since the last call. */
  function discover() {
    const all = prelude.roots().flatMap((root) => (root.ownerDocument ? inShadow : inDocument).call(root));
    return all.filter((animation) => !known.has(animation)).flatMap((animation) => trackOf(animation) ?? []);
  }

  /** Reading recalculates styles, so all reads come before the first write. @param {number} at */
  function look(at, isOfTimelines = false) {
    const born = discover();
    for (const track of tracks) if (track.origin !== undefined) track.read(at);
    for (const track of tracks) {
      const isNew = track.origin === undefined;
      if (isNew)
        track.origin = prelude.placing?.originOf(
          track,
          track.kind === "script" ? Number(track.start) : at,
          isOfTimelines,
        );
      if (track.origin) track.start = track.origin();
      if (isNew) track.read(at);
    }
    for (const track of born) track.draw();
  }

  function advance() {
    const isBack = now() < lastTime;
    if (lastTime !== now()) rounds = 0;
    lastTime = now();
    for (const track of tracks) {
      if (!track.isPlaced()) continue;
      const time = track.time();
      track.update();
      track.tellCss(track.origin && Number(time) < -SLACK ? null : time, isBack);
      track.draw();
    }
  }

  /** @param {{ at: number }} one */
  const isRipe = ({ at }) => at <= now() + SLACK;

  async function tell() {
    let wasHeard = false;
    const ripe = news.filter(isRipe);
    news = news.filter((one) => !isRipe(one));
    rounds++;
    for (const { run, isHeard } of ripe) {
      // What waits for a promise comes before the event.
      if (isHeard && !wasHeard) await clock.turn();
      run();
      if (isHeard) await clock.turn();
      wasHeard ||= isHeard;
    }
    return wasHeard || news.some(isRipe);
  }

  function due() {
    let first = Infinity;
    for (const { at, isHeard } of news) if (isHeard) first = Math.min(first, at);
    for (const track of tracks) first = Math.min(first, track.due());
    return first;
  }

  /** An animation frame's transitions start from the styles before it. @param {boolean} hasAny */
  const frame = (hasAny) => hasAny && prelude.capture();

  clock.follow({
    look,
    advance,
    due,
    frame,
    tell: () => (news.some(isRipe) && clock.hasStarted() ? tell() : undefined),
  });

  /** @param {any} time @returns {number} */
  function finite(time) {
    const number = time?.to ? time.to("ms").value : Number(time);
    if (time === null || !Number.isFinite(number)) throw new TypeError(`an animation's time cannot be ${time}`);
    return number;
  }

  /** @type {Record<"value" | "get" | "set", Record<string, (track: FilmTrack, value: any) => unknown>>} */
  const MEMBERS = {
    value: {
      play: (track) => track.play(),
      pause: (track) => track.pause(),
      finish: (track) => track.finish(),
      cancel: (track) => track.cancel(),
      updatePlaybackRate: (track, rate) => track.setRate(rate),
      reverse(track) {
        if (track.rate > 0 && track.span.end === Infinity && !track.time())
          throw invalid("Cannot play reversed Animation with infinite target effect end.");
        track.setRate(-track.rate);
        track.play();
      },
      persist(track) {
        track.replaceState = "persisted";
        track.draw();
      },
    },
    get: {
      currentTime: (track) => track.time(),
      startTime: (track) => track.start,
      playState: (track) => track.state(),
      pending: (track) => track.isPending,
      replaceState: (track) => track.replaceState,
      finished: (track) => track.finished(),
      ready: (track) => (track.ready ??= Promise.resolve(track.animation)),
    },
    set: {
      playbackRate: (track, rate) => track.setRate(rate),
      currentTime(track, time) {
        if (!hasBegun && time === 0 && track.time() === 0) return;
        if (time !== null || track.time() !== null) track.seek(finite(time), track.start !== null);
      },
      startTime(track, start) {
        track.isPausedByStyle = null;
        if (start === null) return void (track.time() !== null && track.seek(Number(track.time()), false));
        track.seek(track.rate ? (now() - finite(start)) * track.rate : (track.time() ?? 0), true);
      },
    },
  };

  clock.eachView((view) => {
    const { prototype } = view.Animation;
    for (const part of /** @type {const} */ (["value", "get", "set"])) {
      for (const [name, member] of Object.entries(MEMBERS[part])) {
        wrap(prototype, name, part, (animation, args, real) => {
          const track = trackOf(animation);
          // The browser's getter brings styles up to date.
          if (name === "playState" && real()) track?.read(now());
          // Its timing may have been changed while it was idle.
          if (track && !tracks.has(track)) track.measure();
          return track ? member(track, args[0]) : real(...args);
        });
      }
    }
    /** @type {Parameters<Clock["wrap"]>[3]} */
    const hear = (animation, args, real) => (trackOf(animation)?.hear(), real(...args));
    for (const name of ["onfinish", "oncancel", "onremove"]) wrap(prototype, name, "set", hear);
    Object.defineProperty(prototype, "addEventListener", {
      value: view.EventTarget.prototype.addEventListener,
      writable: true,
      configurable: true,
    });
    wrap(prototype, "addEventListener", "value", hear);

    /** @param {AnimationEffect | null} effect */
    const remeasure = (effect) => tracks.forEach((track) => track.animation.effect === effect && track.measure());
    wrap(
      view.AnimationEffect.prototype,
      "updateTiming",
      "value",
      (effect, args, real) => (real(...args), remeasure(effect)),
    );
    wrap(prototype, "effect", "set", (_, [effect], real) => (real(effect), remeasure(effect)));
    wrap(view.AnimationTimeline.prototype, "currentTime", "get", (timeline, _, real) =>
      "source" in timeline ? real() : now(),
    );
    wrap(view.Element.prototype, "animate", "value", (_, args, real) => {
      const animation = real(...args);
      const track = trackOf(animation);
      track?.draw();
      track?.pend();
      return animation;
    });
  });

  const CARET = "* { caret-color: transparent !important }";
  /** @param {string} textContent */
  const addStyle = (textContent) =>
    document.head.appendChild(Object.assign(document.createElement("style"), { textContent }));
  addStyle(CARET);
  prelude.eachElement("input, textarea, [contenteditable]", (field) => {
    if (field.getRootNode() !== document) field.style.setProperty("caret-color", "transparent", "important");
  });

  // During the load a short animation could end and vanish. A style holds most, and the rest are caught before a paint.
  const holding = addStyle("*, ::before, ::after, ::marker { animation-play-state: paused !important }");
  let isAssembled = prelude.setup.rules.loadsAsWritten;
  prelude.capture = () => {
    for (const track of discover()) {
      // Whether putting the page together begins a transition depends on when the browser first painted.
      if (!isAssembled && track.kind === "transition" && track.target?.ownerDocument === document) track.cancel(true);
      else track.draw();
    }
  };
  prelude.loaded.then(() => (prelude.capture(), (isAssembled = true)));
  function watchLoad() {
    if (hasBegun) return;
    prelude.capture();
    clock.beforePaint(watchLoad);
  }
  clock.beforePaint(watchLoad);

  prelude.beginAnimations = () => {
    prelude.capture();
    hasBegun = true;
    holding.remove();
    clock.endLoad();
  };
})();
