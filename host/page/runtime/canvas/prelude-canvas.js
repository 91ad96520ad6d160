// A replay need not draw on a canvas that each frame draws afresh. If what was left out is shown or read after all, the
// film is loaded again and everything is drawn. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const { lessons } = prelude;
  /** A film that makes a canvas for each frame would otherwise have them all kept. */
  const MAX_STALE = 16;

  /** @type {WeakMap<object, Surface>} */
  const surfaces = new WeakMap();
  /** @type {Set<Surface>} */
  const skipped = new Set();
  let isReplaying = false;

  /** @param {Surface | undefined} surface */
  function need(surface) {
    if (surface?.stale) lessons.keepsCanvases = prelude.mustReload = true;
  }

  /** @type {Canvases} */
  const canvases = (prelude.canvases = {
    frame: 0,
    beginFrame(isReplay) {
      canvases.frame++;
      isReplaying = isReplay && !lessons.keepsCanvases && skipped.size < MAX_STALE;
    },
    surfaceOf: (canvas) => surfaces.get(/** @type {object} */ (canvas)),
    skips(surface, buffers) {
      if (!isReplaying || surface.wipedIn !== canvases.frame || !surface.canvas.isConnected) return false;
      if (!surface.stale) skipped.add(surface);
      surface.stale |= buffers;
      return true;
    },
    read: (source) => need(canvases.surfaceOf(source)),
    requireShown() {
      for (const surface of skipped) {
        if (!surface.stale) skipped.delete(surface);
        else if (surface.canvas.checkVisibility({ opacityProperty: true, visibilityProperty: true })) need(surface);
      }
    },
    contentOf: (canvas) => (surfaces.has(canvas) ? (surfaces.get(canvas)?.content() ?? null) : "blank"),
  });

  prelude.after(HTMLCanvasElement.prototype, ["getContext", "transferControlToOffscreen"], (made, canvas) => {
    if (made && !surfaces.has(canvas)) surfaces.set(canvas, { canvas, stale: 0, wipedIn: -1, content: () => null });
    return made;
  });

  const clock = window.__motionboxClock;
  clock.eachView((/** @type {any} */ view) => {
    for (const name of ["toDataURL", "toBlob", "captureStream"])
      clock.wrap(
        view.HTMLCanvasElement.prototype,
        name,
        "value",
        (own, args, real) => (canvases.read(own), real(...args)),
      );
  });
})();
