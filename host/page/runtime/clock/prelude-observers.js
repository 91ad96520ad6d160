// ResizeObserver and IntersectionObserver report only as the browser paints, which a replay does not. So a frame in
// which their elements have changed waits for a paint, and they call back then. A classic script, as it must come
// first.
(() => {
  const clock = window.__motionboxClock;
  /** A callback that keeps changing what it observes goes on in the next frame. */
  const MAX_CALLS = 2;

  /** @typedef {ResizeObserverEntry & IntersectionObserverEntry} Entry */
  /**
   * @typedef {object} Watch
   * @property {Map<Element, { shape?: string, told?: string, entry?: Entry }>} targets
   * @property {(target: Element) => unknown[]} shapeOf All that the browser's report could depend on.
   * @property {(entry: Entry) => unknown[]} gistOf What must differ for the film to be told again.
   * @property {() => void} collect Takes the reports that the browser has yet to deliver.
   * @property {(entries: Entry[]) => void} call
   * @property {number} calls In this frame.
   */
  /** @type {Set<Watch>} */
  const watches = new Set();

  /** @param {Element} element */
  const sizeOf = (element) => {
    const { width, height, padding, borderWidth } = getComputedStyle(element);
    const box =
      "getBBox" in element && element.isConnected ? /** @type {SVGGraphicsElement} */ (element).getBBox() : undefined;
    return [width, height, padding, borderWidth, element.clientWidth, element.clientHeight, box?.width, box?.height];
  };

  /** @param {Element | null} element @returns {unknown[]} With what may clip it. */
  function placeOf(element) {
    if (!element) return [];
    const { x, y, width, height } = element.getBoundingClientRect();
    const { host, defaultView } = /** @type {any} */ (element.parentNode ?? {});
    const outer = element.parentElement ?? host ?? (defaultView === window ? null : defaultView?.frameElement);
    return [x, y, width, height, getComputedStyle(element).clipPath, ...placeOf(outer)];
  }

  /** @param {Watch} watch @returns {boolean} */
  function hasChanged(watch) {
    let isChanged = false;
    for (const [target, state] of watch.targets) {
      const shape = watch.shapeOf(target).join();
      isChanged ||= shape !== state.shape;
      state.shape = shape;
    }
    return isChanged;
  }

  /** @param {Watch[]} due */
  async function tell(due) {
    if (due.filter(hasChanged).length > 0) await clock.painted();
    let hasTold = false;
    for (const watch of due) {
      watch.collect();
      const entries = [...watch.targets.values()].flatMap((state) => {
        const { entry, told } = state;
        state.told = entry && watch.gistOf(entry).join();
        return entry && state.told !== told ? [entry] : [];
      });
      if (entries.length === 0) continue;
      hasTold = true;
      watch.calls++;
      try {
        watch.call(entries);
      } catch (error) {
        reportError(error);
      }
      await clock.turn();
    }
    return hasTold;
  }

  clock.follow({
    frame: () => watches.forEach((watch) => (watch.calls = 0)),
    tell: (isLast) =>
      isLast && watches.size > 0 ? tell([...watches].filter(({ calls }) => calls < MAX_CALLS)) : undefined,
  });

  /**
   * @param {any} Real
   * @param {Watch["shapeOf"]} shapeOf
   * @param {(entry: Entry, observer: any) => unknown[]} gistOf
   */
  const onFilmTime = (Real, shapeOf, gistOf) =>
    class extends Real {
      #watch;

      /** @param {(entries: Entry[], observer: unknown) => void} callback @param {unknown} [options] */
      constructor(callback, options) {
        /** @type {Watch["targets"]} */
        const targets = new Map();
        /** @param {Entry[]} entries */
        const keep = (entries) => entries.forEach((entry) => Object.assign(targets.get(entry.target) ?? {}, { entry }));
        super(keep, options);
        /** @type {Watch} */
        const watch = {
          targets,
          shapeOf,
          collect: () => keep(super.takeRecords?.() ?? []),
          gistOf: (entry) => gistOf(entry, this),
          call: (entries) => callback.call(this, entries, this),
          calls: 0,
        };
        this.#watch = watch;
      }

      /** @param {Element} target @param {unknown} [options] */
      observe(target, options) {
        super.observe(target, options);
        if (!this.#watch.targets.has(target)) this.#watch.targets.set(target, {});
        watches.add(this.#watch);
      }

      /** @param {Element} target */
      unobserve(target) {
        super.unobserve(target);
        this.#watch.targets.delete(target);
        if (this.#watch.targets.size === 0) watches.delete(this.#watch);
      }

      disconnect() {
        super.disconnect();
        this.#watch.targets.clear();
        watches.delete(this.#watch);
      }
    };

  clock.eachView((view) => {
    Object.assign(view, {
      ResizeObserver: onFilmTime(view.ResizeObserver, sizeOf, ({ contentRect, borderBoxSize: [box] }) => [
        contentRect.width,
        contentRect.height,
        box?.inlineSize,
        box?.blockSize,
      ]),
      IntersectionObserver: onFilmTime(view.IntersectionObserver, placeOf, (entry, { thresholds }) => [
        entry.isIntersecting,
        thresholds.filter((/** @type {number} */ least) => least <= entry.intersectionRatio).length,
      ]),
    });
  });
})();
