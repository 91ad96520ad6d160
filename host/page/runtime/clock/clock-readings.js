// Every other way to read the time, to wait, or to draw lots. A classic script, as it must come first.
(() => {
  const clock = self.__motionboxClock;
  const { wrap, randomBits, milliseconds } = clock;
  /** HyperFrames' films begin in 1970. om's expect a date of their own day. */
  const EPOCH = self.__motionboxSetup.rules.epochMs;
  const date = () => EPOCH + Math.round(milliseconds());

  /** @template {ArrayBufferView} T @param {T} array @returns {T} */
  function fill(array) {
    // A draw fills four bytes, or one of the last three, which gives the values that HyperFrames gives.
    const bytes = new DataView(array.buffer, array.byteOffset, array.byteLength);
    let at = 0;
    for (; at + 4 <= bytes.byteLength; at += 4) bytes.setUint32(at, randomBits(), true);
    for (; at < bytes.byteLength; at++) bytes.setUint8(at, randomBits() >>> 24);
    return array;
  }

  function uuid() {
    const bytes = fill(new Uint8Array(16));
    [bytes[6], bytes[8]] = [(bytes[6] & 15) | 64, (bytes[8] & 63) | 128];
    const digits = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }

  /** @param {any} view */
  function replaceDates(view) {
    const RealDate = view.Date;
    RealDate.now = date;
    view.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
      construct: (target, args, derived) => Reflect.construct(target, args.length ? args : [date()], derived),
      apply: () => new RealDate(date()).toString(),
    });
    const formats = view.Intl.DateTimeFormat.prototype;
    wrap(formats, "formatToParts", "value", (_, [when = date()], real) => real(when));
    wrap(formats, "format", "get", (_, __, real) => {
      const format = real();
      return (when = date()) => format(when);
    });
    const { Now, Instant } = view.Temporal ?? {};
    if (!Now) return;
    Now.instant = () => Instant.fromEpochMilliseconds(date());
    Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
    for (const kind of ["DateTime", "Date", "Time"])
      Now[`plain${kind}ISO`] = (/** @type {unknown} */ zone) => Now.zonedDateTimeISO(zone)[`toPlain${kind}`]();
  }

  /** @param {any} view */
  function replaceStamps(view) {
    view.performance.now = milliseconds;
    const timings = view.Performance.prototype;
    wrap(timings, "timeOrigin", "get", () => EPOCH);
    wrap(timings, "mark", "value", (_, [name, options], real) => real(name, { startTime: milliseconds(), ...options }));
    wrap(timings, "measure", "value", (_, [name, from, to], real) => {
      const options = typeof from === "object" && from ? from : { start: from, end: to };
      const isOpen = options.end === undefined && options.duration === undefined;
      return real(name, isOpen ? { ...options, end: milliseconds() } : options);
    });
    /** @type {WeakMap<object, number>} */
    const stamps = new WeakMap();
    const stamp = (/** @type {object} */ one) => stamps.get(one) ?? stamps.set(one, milliseconds()).get(one);
    wrap(view.Event.prototype, "timeStamp", "get", stamp);
    wrap(view.IntersectionObserverEntry?.prototype, "time", "get", stamp);
  }

  /** @param {any} view */
  function replaceWaits(view) {
    const { setTimeout, clearTimeout } = view;
    view.AbortSignal.timeout = (/** @type {number} */ delay) => {
      const controller = new view.AbortController();
      setTimeout(() => controller.abort(new view.DOMException("signal timed out", "TimeoutError")), delay);
      return controller.signal;
    };
    wrap(view.Scheduler?.prototype, "postTask", "value", (_, [task, options], real) => {
      if (!(options?.delay > 0) || options.signal?.aborted) return real(task, options);
      return new Promise((resolve, reject) => {
        const id = setTimeout(() => resolve(new Promise((done) => done(task()))), options.delay);
        options.signal?.addEventListener("abort", () => (clearTimeout(id), reject(options.signal.reason)));
      });
    });
    if (!view.requestIdleCallback) return;
    view.cancelIdleCallback = clearTimeout;
    view.requestIdleCallback = (/** @type {IdleRequestCallback} */ callback) => {
      // The clock stands still meanwhile, so asking is what uses the time up.
      let left = 50;
      return setTimeout(() => callback({ didTimeout: false, timeRemaining: () => Math.max(0, left--) }));
    };
  }

  clock.eachView((view) => {
    view.Math.random = () => randomBits() / 2 ** 32;
    Object.assign(view.crypto, { getRandomValues: fill, randomUUID: uuid });
    replaceDates(view);
    replaceStamps(view);
    replaceWaits(view);
  });
})();
