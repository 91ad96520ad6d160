// Film time in place of real time: animation frames, timers and randomness depend only on the frame.
// A classic script, because it must run before the film's own. Each of the film's workers runs it too.
(() => {
  const realTimeout = self.setTimeout.bind(self);
  const realNow = performance.now.bind(performance);
  const realFrame = self.requestAnimationFrame?.bind(self);
  const postTask = /** @type {any} */ (self).scheduler?.postTask.bind(/** @type {any} */ (self).scheduler);
  /** What keeps answering itself at one instant gets so many rounds, and then goes on in the next frame. */
  const MAX_ROUNDS = 100;
  /** In real time. A frame that is held for so long may be waiting for a timer, which film time would never reach. */
  const STUCK_MS = self.__motionboxSetup.rules.stuckMs;
  const MICROTASKS = 16;
  const SLACK = 1e-6;

  let nextId = 1;
  let now = 0;
  /** The times of the frame before and of this one. */
  let [before, end] = [0, 0];
  let started = false;
  let seed = 0;
  /** @type {Map<number, { run: FrameRequestCallback, isGone: () => boolean }>} */
  const frames = new Map();
  /**
   * @typedef {object} Timer
   * @property {number} due Until the first frame, it counts from the load's start.
   * @property {number} wait
   * @property {number} level HTML's nesting level.
   * @property {boolean} repeats
   * @property {number} setAt In real time.
   * @property {() => void} run
   */
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  let level = 0;
  /** When the load's latest timer was due. */
  let loadTime = 0;
  /** The ids from which this frame's and the next one's timers count. */
  let [ownIds, laterIds] = [0, 0];
  let isSpinning = false;
  /** @type {Set<string>} What the film has been found to hold its frames on. */
  const heldOn = new Set();
  /** @type {Follower[]} */
  const followers = [];
  /** @type {((view: View) => void)[]} */
  const adopters = [];
  /** @type {WeakSet<object>} A frame keeps its `window` as it navigates, so each is known by one of its classes. */
  const adopted = new WeakSet([EventTarget]);

  /** @param {number} milliseconds @returns {Promise<void>} */
  const sleep = (milliseconds) => new Promise((resolve) => realTimeout(resolve, milliseconds));
  /** @returns {Promise<void>} After all microtasks. At this priority the browser seldom paints first. */
  const turn = (priority = "user-blocking") => postTask?.(() => {}, { priority }) ?? sleep(0);

  /** @returns {number} The next 32 bits of Mulberry32. */
  function randomBits() {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (bits ^ (bits >>> 14)) >>> 0;
  }

  /** @param {number} milliseconds */
  function setTime(milliseconds) {
    now = end = milliseconds;
    seed = (Math.imul(Math.floor(now), 0x9e3779b9) + 0x9e3779b9) ^ (self.__motionboxWorker?.salt ?? 0);
  }

  /** @param {() => void} run */
  function attempt(run) {
    try {
      run();
    } catch (error) {
      reportError(error);
    }
  }

  /** As in HTML, a timer that keeps setting itself waits 4 ms, so a frame ends. @param {number} wait */
  const clamped = (wait) => (level > 5 ? Math.max(4, wait) : wait);

  /** @param {(timer: Timer, id: number) => boolean} [counts] @returns {[number, Timer] | undefined} */
  function firstTimer(counts) {
    let first;
    for (const entry of timers) {
      if ((!first || entry[1].due < first[1].due) && (counts?.(entry[1], entry[0]) ?? true)) first = entry;
    }
    return first;
  }

  /** @param {number} id @param {Timer} timer */
  function fire(id, timer) {
    level = timer.level;
    if (timer.repeats)
      Object.assign(timer, { due: timer.due + clamped(timer.wait), level: level + 1, setAt: realNow() });
    else timers.delete(id);
    attempt(timer.run);
  }

  /** @returns {Promise<boolean>} Runs the due timers, but none that they set, and says whether there were any. */
  async function runTimers() {
    const due = started ? [...timers].filter(([, timer]) => timer.due <= now + SLACK) : [];
    for (const [id, timer] of due.sort((a, b) => a[1].due - b[1].due)) {
      if (!timers.has(id)) continue;
      fire(id, timer);
      await turn();
    }
    return due.length > 0;
  }

  async function runFrames() {
    level = 0;
    if (frames.size === 0) return;
    for (const [id, { run, isGone }] of [...frames]) {
      if (!frames.delete(id) || isGone()) continue;
      attempt(() => run(now));
      // A task here would let the browser paint between them, which could begin a transition.
      for (let depth = 0; depth < MICROTASKS; depth++) await undefined;
    }
    await turn();
  }

  /** @returns {number} */
  function nextDue() {
    const dues = isSpinning ? [] : followers.map((follower) => follower.due?.() ?? Infinity);
    return Math.min(firstTimer()?.[1].due ?? Infinity, ...dues);
  }

  /** @param {number} time @param {boolean} [isOfTimelines] */
  function look(time, isOfTimelines = false) {
    for (const follower of started ? followers : []) follower.look?.(time, isOfTimelines);
  }

  /** Runs all that happens at this instant, and says whether there was anything. @param {boolean} isLast */
  async function settle(isLast) {
    for (let round = 0; ; round++) {
      let isBusy = false;
      for (const follower of started ? followers : []) follower.advance?.();
      isSpinning ||= round >= MAX_ROUNDS;
      for (const follower of isSpinning && round > 0 ? [] : followers) {
        const told = follower.tell?.(isLast);
        if (told && (await told)) isBusy = true;
      }
      if (timers.size > 0 && (await runTimers())) isBusy = true;
      if (!isBusy) return round > 0;
      look(now);
    }
  }

  /** Goes from the frame before to this one, stopping wherever something is due. */
  async function catchUp() {
    if (!started) return;
    if (nextDue() <= end + SLACK || self.__motionboxSetup.rules.hasFlatTimelines) look(end, true);
    for (let least = Math.min(before, end), due; (due = Math.max(least, nextDue())) < end; least = due + 0.001) {
      now = due;
      await settle(false);
    }
    before = now = end;
    await settle(false);
  }

  /** @param {View} view */
  function replaceTimers(view) {
    const mark = view.EventTarget;
    const isGone = () => {
      try {
        return view.closed === true || view.EventTarget !== mark;
      } catch {
        return true;
      }
    };
    /**
     * @param {boolean} repeats
     * @returns {(handler: TimerHandler, delay?: number, ...args: unknown[]) => number}
     */
    const timer =
      (repeats) =>
      (handler, delay = 0, ...args) => {
        const id = nextId++;
        const call = () => (typeof handler === "function" ? handler.apply(view, args) : view.eval(String(handler)));
        const run = () => (view !== self && isGone() ? timers.delete(id) : call());
        const wait = clamped(Math.max(0, Number(delay) || 0));
        timers.set(id, {
          due: (started ? now : loadTime) + wait,
          wait,
          level: level + 1,
          repeats,
          setAt: realNow(),
          run,
        });
        return id;
      };
    /** @param {number} [id] */
    const clearTimer = (id = 0) => void timers.delete(Number(id));
    Object.assign(view, {
      setTimeout: timer(false),
      setInterval: timer(true),
      clearTimeout: clearTimer,
      clearInterval: clearTimer,
      /** @param {FrameRequestCallback} run */
      requestAnimationFrame: (run) => (frames.set(nextId, { run, isGone: () => view !== self && isGone() }), nextId++),
      cancelAnimationFrame: (/** @type {number} */ id) => void frames.delete(id),
    });
  }

  /** @type {Clock} */
  const clock = {
    realNow,
    sleep,
    turn,
    randomBits,
    now: () => now / 1000,
    milliseconds: () => now,
    hasStarted: () => started,
    nextDue,
    beforePaint: (callback) => void realFrame(callback),
    // In a hidden tab, the film waits here until it is seen again.
    painted: () => new Promise(realFrame).then(() => sleep(0)),
    stepLoad(horizon) {
      for (const follower of followers) follower.stepLoad?.(horizon);
      // An interval is the film's own motion, unless the film waits for something that it may be looking for.
      const [id, first] = firstTimer(({ repeats }) => !repeats || horizon === Infinity) ?? [];
      if (!id || !first || first.due > horizon) return false;
      if (realNow() < first.setAt + first.wait) return true;
      loadTime = Math.max(loadTime, first.due);
      fire(id, first);
      return true;
    },
    moveTo(seconds) {
      for (const timer of started ? [] : timers.values()) timer.due = timer.wait;
      [started, isSpinning, level, ownIds] = [true, false, 0, laterIds];
      setTime(seconds * 1000);
    },
    catchUp,
    endLoad: () => followers.forEach((follower) => follower.look?.(0, true)),
    async runCallbacks() {
      await catchUp();
      for (const follower of followers) follower.frame?.(frames.size > 0);
      await runFrames();
    },
    async settle() {
      look(now);
      const wasBusy = await settle(true);
      if (started) laterIds = nextId;
      return wasBusy;
    },
    async wait(promise, isLoading) {
      let isDone = false;
      const done = promise.finally(() => (isDone = true));
      for (let since = realNow(); await Promise.race([done, sleep(2)]), !isDone;) {
        if (await isLoading()) since = realNow();
        const isStuck = realNow() > since + STUCK_MS;
        const [id, first] = firstTimer((_, id) => id >= ownIds) ?? [];
        const isRipe = id && first && realNow() >= first.setAt + first.wait;
        const kind = isRipe ? "timers" : "frames";
        if (isDone || !(isStuck || heldOn.has(kind))) continue;
        if (isRipe) fire(id, first);
        else await runFrames();
        await turn();
        if (isDone) heldOn.add(kind);
      }
    },
    follow: (follower) => void followers.push(follower),
    eachView(adopter) {
      adopters.push(adopter);
      adopter(self);
    },
    adopt(view) {
      const isNew = !adopted.has(view.EventTarget);
      adopted.add(view.EventTarget);
      for (const adopter of isNew ? adopters : []) adopter(view);
      self.__motionbox.addRoot(view.document);
    },
    wrap(owner, name, part, wrapper) {
      const found = owner && Object.getOwnPropertyDescriptor(owner, name);
      const real = found?.[part];
      if (!real) return;
      // A proxy still passes for the browser's own.
      /** @type {ProxyHandler<any>} */
      const handler = { apply: (_, that, args) => wrapper(that, args, (...given) => real.apply(that, given)) };
      Object.defineProperty(owner, name, { ...found, [part]: new Proxy(real, handler) });
    },
  };
  setTime(0);
  clock.eachView(replaceTimers);
  self.__motionboxClock = clock;
})();
