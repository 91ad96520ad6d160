// Film time in place of real time: clocks, animation frames, timers and randomness depend only on the frame.
// A classic script, because it must run before the film's own.
(() => {
  const realTimeout = window.setTimeout.bind(window);
  const realNow = performance.now.bind(performance);
  /** Timers due this soon after the load are part of it. Later ones belong to the film, unless it waits for them. */
  const LOAD_MS = 500;
  let nextId = 1;
  let now = 0;
  let started = false;
  let seed = 0;
  /** @type {Map<number, FrameRequestCallback>} */
  const frames = new Map();
  /** @typedef {{ due: number, wait: number, repeats: boolean, setAt: number, run: () => void }} Timer */
  /** @type {Map<number, Timer>} `setAt` is in real time. Until the first frame, `due` counts from the load's start. */
  const timers = new Map();
  /** When the load's latest timer was due. */
  let loadTime = 0;

  /** @returns {number} The next 32 bits of Mulberry32. */
  function randomBits() {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (bits ^ (bits >>> 14)) >>> 0;
  }

  /** @param {number} milliseconds */
  function setTime(milliseconds) {
    now = milliseconds;
    seed = (Math.imul(Math.floor(now), 0x9e3779b9) + 0x9e3779b9) | 0;
  }

  /**
   * @param {boolean} repeats
   * @returns {(handler: TimerHandler, delay?: number, ...args: unknown[]) => number}
   */
  const timer =
    (repeats) =>
    (handler, delay = 0, ...args) => {
      const run = () => (typeof handler === "function" ? handler(...args) : window.eval(handler));
      // A timer that sets itself again at once would otherwise never let the frame end.
      const wait = Math.max(1, Number(delay) || 0);
      timers.set(nextId, { due: (started ? now : loadTime) + wait, wait, repeats, setAt: realNow(), run });
      return nextId++;
    };

  /** @param {number} [id] */
  const clearTimer = (id = 0) => void timers.delete(Number(id));

  /** @returns {[number, Timer] | undefined} */
  const firstTimer = () => [...timers].sort((a, b) => a[1].due - b[1].due)[0];

  /** @param {number} id @param {Timer} timer */
  function fire(id, timer) {
    if (timer.repeats) Object.assign(timer, { due: timer.due + timer.wait, setAt: realNow() });
    else timers.delete(id);
    timer.run();
  }

  /** Runs the timers that are due, in order, and then the queued animation frames. */
  function runCallbacks() {
    const end = now;
    for (let first; started && (first = firstTimer()) && first[1].due <= end + 1e-6; fire(...first)) now = first[1].due;
    now = end;
    for (const [id, callback] of [...frames]) if (frames.delete(id)) callback(now);
  }

  /** @param {Window & typeof globalThis} view */
  function adopt(view) {
    view.Math.random = () => randomBits() / 2 ** 32;
    view.crypto.getRandomValues = (array) => {
      // A draw fills four bytes, or one of the last three, which gives the values that HyperFrames gives.
      const bytes = new DataView(array.buffer, array.byteOffset, array.byteLength);
      let at = 0;
      for (; at + 4 <= bytes.byteLength; at += 4) bytes.setUint32(at, randomBits(), true);
      for (; at < bytes.byteLength; at++) bytes.setUint8(at, randomBits() >>> 24);
      return array;
    };
    if (window.__motionboxSetup.dialect === "om") return;
    const RealDate = view.Date;
    view.performance.now = () => now;
    RealDate.now = () => Math.round(now);
    Object.assign(view, {
      Date: new Proxy(RealDate, {
        construct: (target, args, derived) =>
          Reflect.construct(target, args.length ? args : [Math.round(now)], derived),
        apply: () => new RealDate(now).toString(),
      }),
      setTimeout: timer(false),
      setInterval: timer(true),
      clearTimeout: clearTimer,
      clearInterval: clearTimer,
      requestAnimationFrame: (/** @type {FrameRequestCallback} */ callback) => (frames.set(nextId, callback), nextId++),
      cancelAnimationFrame: (/** @type {number} */ id) => frames.delete(id),
    });
  }

  setTime(0);
  adopt(window);
  window.__motionboxClock = {
    realNow,
    sleep: (milliseconds) => new Promise((resolve) => realTimeout(resolve, milliseconds)),
    stepLoad(isAwaited) {
      const [id, first] = firstTimer() ?? [];
      if (!id || !first || (first.due > LOAD_MS && !isAwaited)) return false;
      if (realNow() < first.setAt + first.wait) return true;
      loadTime = first.due;
      try {
        fire(id, first);
      } catch (error) {
        reportError(error);
      }
      return true;
    },
    moveTo(seconds) {
      for (const timer of started ? [] : timers.values()) timer.due = timer.wait;
      started = true;
      setTime(seconds * 1000);
    },
    runCallbacks,
    adopt,
  };
})();
