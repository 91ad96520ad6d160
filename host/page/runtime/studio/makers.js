// In a preview, notes what the film's scripts do to the page: the line that made each element, and the clips they time.
// A classic script, because it must run before the film's own, and before the clock takes over animation frames.
(() => {
  // An export begins with nothing stored, and an earlier load may have had this site. A side panel may refuse both.
  try {
    localStorage.clear();
    sessionStorage.clear();
  } catch {
    // Nothing was stored, then.
  }

  /** @type {WeakMap<object, Error>} A stack is cheap to take, and is only turned into text when it is read. */
  const makers = new WeakMap();
  const requestFrame = window.requestAnimationFrame.bind(window);
  /** @type {WeakSet<Node>} Elements whose source does not decide their timing. */
  const retimed = new WeakSet();
  window.__motionboxStudio = { makers, retimed, nextPaint: () => new Promise(requestFrame) };

  const attributeFilter = ["data-start", "data-duration", "data-end", "data-media-start", "data-playback-start"];
  new MutationObserver((records) => {
    for (const { target, attributeName, oldValue } of records) {
      // The runtime gives a host without a length that of its file.
      const isHost = target instanceof Element && target.hasAttribute("data-composition-src");
      if (!(isHost && attributeName === "data-duration" && oldValue === null)) retimed.add(target);
    }
  }).observe(document, { subtree: true, attributeFilter, attributeOldValue: true });

  /** @type {[any, string][]} */
  const factories = [
    [Document.prototype, "createElement"],
    [Document.prototype, "createElementNS"],
    [Document.prototype, "importNode"],
    [Node.prototype, "cloneNode"],
  ];
  for (const [prototype, name] of factories) {
    // A proxy still passes for the browser's own, which a sub-composition's `document` relies on.
    prototype[name] = new Proxy(prototype[name], {
      apply(make, owner, args) {
        const made = make.apply(owner, args);
        makers.set(made, new Error());
        return made;
      },
    });
  }

  const markup = Object.getOwnPropertyDescriptor(Element.prototype, "innerHTML");
  Object.defineProperty(Element.prototype, "innerHTML", {
    ...markup,
    /** @this {Element} @param {string} html */
    set(html) {
      markup?.set?.call(this, html);
      const maker = new Error();
      for (const child of this.children) makers.set(child, maker);
    },
  });
})();
