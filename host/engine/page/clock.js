// Film time in place of real time: clocks, animation frames, timers and randomness depend only on the frame.
// A classic script, because it must run before the film's own.
(() => {
  const realTimeout = window.setTimeout.bind(window);
  /** @type {(run: () => void, delay: number) => number} */
  const realInterval = window.setInterval.bind(window);
  const realClear = window.clearTimeout.bind(window);
  const realNow = performance.now.bind(performance);
  /** Above any id that the browser gives to a real timer. */
  let nextId = 2 ** 30;
  let now = 0;
  let started = false;
  let seed = 0;
  /** @type {Map<number, FrameRequestCallback>} */
  const frames = new Map();
  /** @type {Map<number, { due: number, every: number | null, run: () => void }>} */
  const timers = new Map();
  /** @type {Set<number>} Real timeouts from the load that have yet to fire. */
  const loading = new Set();
  /** @type {Map<number, { every: number, run: () => void }>} Real intervals from the load. */
  const intervals = new Map();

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
      if (started) {
        // A timer that sets itself again at once would otherwise never let the frame end.
        const wait = Math.max(1, Number(delay) || 0);
        timers.set(nextId, { due: now + wait, every: repeats ? wait : null, run });
        return nextId++;
      }
      if (repeats) {
        const id = realInterval(run, delay);
        intervals.set(id, { every: Math.max(1, Number(delay) || 0), run });
        return id;
      }
      const id = realTimeout(() => {
        loading.delete(id);
        run();
      }, delay);
      loading.add(id);
      return id;
    };

  /** @param {number} [id] */
  function clearTimer(id = 0) {
    loading.delete(id);
    intervals.delete(id);
    if (!timers.delete(id)) realClear(id);
  }

  /** Runs the timers that are due, in order, and then the queued animation frames. */
  function runCallbacks() {
    const end = now;
    for (;;) {
      const [first] = [...timers].filter(([, { due }]) => due <= end + 1e-6).sort((a, b) => a[1].due - b[1].due);
      if (!first) break;
      const [id, entry] = first;
      now = entry.due;
      if (entry.every === null) timers.delete(id);
      else entry.due += entry.every;
      entry.run();
    }
    now = end;
    for (const [id, callback] of [...frames]) if (frames.delete(id)) callback(now);
  }

  /** @param {Window & typeof globalThis} view */
  function adopt(view) {
    view.Math.random = () => randomBits() / 2 ** 32;
    view.crypto.getRandomValues = (array) => {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (let index = 0; index < bytes.length; index++) bytes[index] = randomBits();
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
    hasLoadTimers: () => loading.size > 0,
    moveTo(seconds) {
      started = true;
      // An interval left on real time would make each render differ.
      for (const [id, { every, run }] of intervals) {
        realClear(id);
        timers.set(id, { due: every, every, run });
      }
      intervals.clear();
      setTime(seconds * 1000);
    },
    runCallbacks,
    adopt,
  };
})();
