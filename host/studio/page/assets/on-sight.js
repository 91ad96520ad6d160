// Work that is done for an element only while it is in view, and only so much of it at once.

/**
 * A browser has six connections for all of a server's tabs, so slow requests must leave some free.
 * @param {number} atOnce
 * @returns {(element: Element, work: () => Promise<unknown>) => void} Has `work` done once.
 */
export function onSight(atOnce) {
  /** @type {WeakMap<Element, () => Promise<unknown>>} */
  const waiting = new WeakMap();
  /** @type {Set<Element>} */
  const inView = new Set();
  let running = 0;
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
    goOn();
  });

  function goOn() {
    for (const element of inView) {
      if (running >= atOnce) return;
      const work = waiting.get(element);
      inView.delete(element);
      waiting.delete(element);
      observer.unobserve(element);
      if (!work || !element.isConnected) continue;
      running++;
      work().finally(() => (running--, goOn()));
    }
  }

  return (element, work) => {
    waiting.set(element, work);
    observer.observe(element);
  };
}
