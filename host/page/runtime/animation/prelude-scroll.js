// Smooth scrolling and scroll events on film time. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const clock = window.__motionboxClock;
  const { wrap, milliseconds: now } = clock;
  const { scrollTo } = Element.prototype;
  const LONGEST_MS = 700;

  /** @typedef {[number, number]} Point */
  /** @type {Map<Element, { from: Point, to: Point, start: number, length: number }>} */
  const glides = new Map();
  /** @type {Set<Element>} Those that have moved since their last event. */
  const moved = new Set();
  /** @type {WeakSet<EventTarget>} Those whose events come from here. */
  const taken = new WeakSet();
  /** @type {Set<Element>} Those that have had this frame's event. */
  const told = new Set();

  /** @param {Element} box @returns {Point} */
  const placeOf = (box) => [box.scrollLeft, box.scrollTop];
  /** @param {Element} box @param {number[]} place */
  const put = (box, [left, top]) => Reflect.apply(scrollTo, box, [{ left, top, behavior: "instant" }]);
  /** @param {Element} box */
  const targetOf = (box) => (box === box.ownerDocument.scrollingElement ? box.ownerDocument : box);

  /** CSS's `ease-in-out`. @param {number} share @returns {number} */
  function ease(share) {
    let [low, high] = [0, 1];
    while (high - low > 1e-6) {
      const t = (low + high) / 2;
      if (3 * (1 - t) * t * (0.42 * (1 - t) + 0.58 * t) + t ** 3 < share) low = t;
      else high = t;
    }
    return low * low * (3 - 2 * low);
  }

  /** @param {Element} element @returns {Element[]} All that may scroll to show it. */
  function boxesAround(element) {
    const { host, defaultView } = /** @type {any} */ (element.parentNode ?? {});
    const outer =
      element.assignedSlot ??
      element.parentElement ??
      host ??
      (defaultView === window ? null : defaultView?.frameElement);
    return outer ? [outer, ...boxesAround(outer)] : [];
  }

  /**
   * Scrolls at once, to learn where the boxes end up, and takes back those that should glide there.
   * @param {Element[]} boxes
   * @param {ScrollBehavior | undefined} behavior
   * @param {() => unknown} jump
   */
  function scroll(boxes, behavior, jump) {
    const places = boxes.map(placeOf);
    const result = jump();
    for (const [index, box] of boxes.entries()) {
      const [from, to] = [places[index], placeOf(box)];
      const distance = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]));
      if (distance > 0 || boxes.length === 1) glides.delete(box);
      if (distance === 0) continue;
      taken.add(targetOf(box));
      if (behavior === "smooth" || (behavior !== "instant" && getComputedStyle(box).scrollBehavior === "smooth")) {
        put(box, from);
        glides.set(box, { from, to, start: now(), length: Math.min(LONGEST_MS, (Math.sqrt(distance) * 1000) / 60) });
      } else {
        moved.add(box);
      }
    }
    return result;
  }

  /** @param {Element[]} boxes */
  async function tell(boxes) {
    for (const box of boxes) {
      moved.delete(box);
      told.add(box);
      const target = targetOf(box);
      for (const type of glides.has(box) ? ["scroll"] : ["scroll", "scrollend"])
        target.dispatchEvent(new Event(type, { bubbles: target !== box }));
    }
    await clock.turn();
    return true;
  }

  clock.follow({
    advance() {
      for (const [box, { from, to, start, length }] of glides) {
        const share = Math.max(0, (now() - start) / length);
        const eased = share >= 1 ? 1 : ease(share);
        put(
          box,
          from.map((at, axis) => at + (to[axis] - at) * eased),
        );
        if (share > 0) moved.add(box);
        if (share >= 1) glides.delete(box);
      }
    },
    frame: () => told.clear(),
    tell(isLast) {
      const boxes = isLast && clock.hasStarted() ? [...moved].filter((box) => !told.has(box)) : [];
      return boxes.length > 0 ? tell(boxes) : undefined;
    },
  });

  /** @param {Event} event */
  const withhold = (event) =>
    void (event.isTrusted && event.target && taken.has(event.target) && event.stopImmediatePropagation());
  prelude.eachRoot((root) => {
    for (const type of ["scroll", "scrollend"])
      prelude.listen(("defaultView" in root && root.defaultView) || root, type, withhold);
  });

  clock.eachView((view) => {
    const elements = view.Element.prototype;
    for (const owner of [elements, view]) {
      for (const name of ["scroll", "scrollTo", "scrollBy"]) {
        wrap(owner, name, "value", (self, args, real) => {
          const options = args.length > 1 ? { left: args[0], top: args[1] } : args[0];
          const box = owner === view ? (view.document.scrollingElement ?? view.document.documentElement) : self;
          return scroll([box], options?.behavior, () => real({ ...options, behavior: "instant" }));
        });
      }
    }
    for (const [name, side] of [
      ["scrollLeft", "left"],
      ["scrollTop", "top"],
    ])
      wrap(elements, name, "set", (box, [to]) =>
        scroll([box], "auto", () => Reflect.apply(scrollTo, box, [{ [side]: Number(to), behavior: "instant" }])),
      );
    wrap(elements, "scrollIntoView", "value", (element, [how], real) => {
      const options = how === false ? { block: "end" } : typeof how === "object" ? how : {};
      return scroll(boxesAround(element), options?.behavior, () => real({ ...options, behavior: "instant" }));
    });
    wrap(view.HTMLElement.prototype, "focus", "value", (element, args, real) => {
      const boxes = boxesAround(element);
      const isSmooth =
        !args[0]?.preventScroll && boxes.some((box) => getComputedStyle(box).scrollBehavior === "smooth");
      if (!isSmooth) return real(...args);
      real({ ...args[0], preventScroll: true });
      element.scrollIntoView({ block: "nearest", inline: "nearest" });
    });
  });
})();
