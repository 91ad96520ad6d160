// `HTMLMediaElement` as scripts see it: a view of the element's deck. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const { media } = prelude;
  const { deckOf } = media;
  const EVENTS =
    `abort canplay canplaythrough durationchange emptied ended error loadeddata loadedmetadata loadstart pause
    play playing progress ratechange resize seeked seeking stalled suspend timeupdate volumechange waiting`.split(
      /\s+/,
    );

  const own = Object.getOwnPropertyDescriptors(HTMLMediaElement.prototype);
  media.real = (element) =>
    new Proxy(element, {
      get(_, name) {
        const { get, value } = Reflect.get(own, name);
        return get ? get.call(element) : value.bind(element);
      },
      set: (_, name, value) => (Reflect.get(own, name).set.call(element, value), true),
    });

  media.realSizes = ["videoWidth", "videoHeight"].flatMap(
    (name) => Object.getOwnPropertyDescriptor(HTMLVideoElement.prototype, name)?.get ?? [],
  );

  /** The browser's own events come on real time, and in a render its load fails by design. @param {Event} event */
  function swallow(event) {
    const { localName } = /** @type {Element} */ (event.target);
    if (!event.isTrusted || !["video", "audio", "source"].includes(localName)) return;
    event.stopImmediatePropagation();
    if (event.type === "loadedmetadata") media.onMetadata?.(/** @type {HTMLMediaElement} */ (event.target));
  }
  media.mask = (target) => EVENTS.forEach((type) => target.addEventListener(type, swallow, true));

  /** @param {[number, number][]} spans @returns {TimeRanges} */
  const ranges = (spans) => ({ length: spans.length, start: (at) => spans[at][0], end: (at) => spans[at][1] });

  /** @param {Deck} deck @returns {number} */
  const currentTime = (deck) => Math.min(deck.position(media.now()), deck.file.facts?.duration ?? Infinity);

  /** @param {Deck} deck @returns {TimeRanges} */
  const whole = ({ file: { facts } }) => ranges(facts ? [[0, facts.duration]] : []);

  /** @param {string} what @returns {undefined} */
  const refuse = (what) => void prelude.problems.push(`${what} runs on real time, and cannot be part of a film`);

  /** @param {Deck} deck @param {number} time */
  function seek(deck, time) {
    if (!Number.isFinite(Number(time))) throw new TypeError("The provided double value is non-finite.");
    deck.steer({ from: Math.max(0, Math.min(time, deck.file.facts?.duration ?? Infinity)) });
    if (!deck.isSeeking) deck.events.push("seeking", "timeupdate", "seeked");
    deck.isSeeking = true;
  }

  /** @type {Record<string, (deck: Deck) => unknown>} */
  const getters = {
    currentTime,
    duration: ({ file }) => file.facts?.duration ?? NaN,
    paused: (deck) => deck.isPaused(media.now()),
    ended: (deck) => media.now() + 1e-6 >= deck.endsAt(),
    seeking: (deck) => deck.isSeeking,
    readyState: ({ file, element }) => (file.isAnnounced ? element.HAVE_ENOUGH_DATA : element.HAVE_NOTHING),
    networkState: ({ file }) => (file.urls.length === 0 ? 0 : file.facts ? 1 : 2),
    error: () => null,
    currentSrc: ({ file }) => file.chosenUrl ?? "",
    buffered: whole,
    seekable: whole,
    played: (deck) => ranges(currentTime(deck) > 0 ? [[0, currentTime(deck)]] : []),
    playbackRate: (deck) => deck.rate,
    autoplay: (deck) => deck.autoplays,
    muted: ({ chosen, element }) => chosen.muted ?? element.defaultMuted,
    volume({ chosen, element }) {
      const authored = Number.parseFloat(element.dataset.volume ?? "");
      return chosen.volume ?? (Number.isFinite(authored) ? authored : 1);
    },
  };

  /** @param {Deck} deck @param {string} type */
  const queueOnce = ({ events }, type) => events.includes(type) || events.push(type);

  /** @type {Record<string, (deck: Deck, value: any) => unknown>} A volume is a gain for the mix, and may exceed 1. */
  const setters = {
    currentTime: seek,
    autoplay: (deck, value) => (deck.autoplays = Boolean(value)),
    muted(deck, value) {
      if (deck.element.muted !== Boolean(value)) queueOnce(deck, "volumechange");
      deck.chosen.muted = Boolean(value);
    },
    volume(deck, value) {
      if (deck.element.volume !== Number(value)) queueOnce(deck, "volumechange");
      deck.chosen.volume = Number(value);
    },
    playbackRate(deck, value) {
      const rate = Number(value);
      if (rate !== 0 && !(rate >= 0.0625 && rate <= 16))
        throw new DOMException(`The playback rate ${value} is not from 0.0625 to 16.`, "NotSupportedError");
      if (rate !== deck.rate) queueOnce(deck, "ratechange");
      deck.steer({ rate });
    },
    src(deck, url) {
      deck.element.setAttribute("src", url);
      deck.reload(true);
    },
    srcObject: (_, stream) => stream && refuse("a media element's srcObject"),
  };

  /** @type {Record<string, (deck: Deck, ...args: any[]) => unknown>} */
  const methods = {
    async play(deck) {
      deck.isPlayedLate ||= !deck.wasPlayed && !deck.move && media.now() > 0;
      deck.wasPlayed = true;
      if (deck.isPlayedLate && !deck.move) media.takeOver?.(deck);
      deck.steer({ isPaused: false, from: deck.element.ended ? (deck.schedule?.loopFrom ?? 0) : undefined });
      const { file } = deck;
      // It resolves once the element has its size and length.
      if (file.urls.length > 0 && !file.isAnnounced)
        await new Promise((resolve) => (file.waiting ??= []).push(resolve));
    },
    pause(deck) {
      deck.wasPaused = true;
      deck.steer({ isPaused: true });
    },
    load: (deck) => deck.reload(true),
    fastSeek: seek,
    captureStream: () => refuse("a media element's captureStream()"),
  };

  window.__motionboxClock.eachView((view) => {
    const { prototype } = view.HTMLMediaElement;
    media.mask(view);
    for (const name of new Set([...Object.keys(getters), ...Object.keys(setters)])) {
      const [get, set] = [getters[name], setters[name]];
      /** @type {PropertyDescriptor & ThisType<HTMLMediaElement>} */
      const accessors = {
        get() {
          return get ? get(deckOf(this)) : Reflect.get(media.real(this), name);
        },
        set(value) {
          set?.(deckOf(this), value);
        },
      };
      Object.defineProperty(prototype, name, accessors);
    }
    for (const [name, method] of Object.entries(methods)) {
      /** @this {HTMLMediaElement} @param {unknown[]} args */
      const value = function (...args) {
        return method(deckOf(this), ...args);
      };
      Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
    }
    for (const name of /** @type {const} */ (["videoWidth", "videoHeight"])) {
      /** @this {HTMLMediaElement} */
      const get = function () {
        return deckOf(this).file.facts?.[name] ?? 0;
      };
      Object.defineProperty(view.HTMLVideoElement.prototype, name, { get });
    }
    // An element that is in no page can only be found as it is made.
    /** @param {any} made */
    const note = (made) => (made instanceof view.HTMLMediaElement && deckOf(made), made);
    view.Audio = new Proxy(view.Audio, { construct: (...args) => note(Reflect.construct(...args)) });
    prelude.after(view.Document.prototype, ["createElement", "createElementNS"], note);
    if (view.speechSynthesis) view.speechSynthesis.speak = () => refuse("speechSynthesis");
  });
})();
