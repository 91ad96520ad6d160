// Takes media away from the film's scripts, and from the browser in a render. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;

  // The runtime alone plays media. A script's volume is a gain for the mix, and may exceed 1.
  HTMLMediaElement.prototype.play = () => Promise.resolve();
  const volume = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "volume");
  prelude.media.setVolume = (element, gain) => volume?.set?.call(element, gain);
  Object.defineProperty(HTMLMediaElement.prototype, "volume", {
    /** @this {HTMLMediaElement} */
    get() {
      const authored = Number.parseFloat(this.dataset.volume ?? "");
      return prelude.volumes.get(this) ?? (Number.isFinite(authored) ? authored : 1);
    },
    /** @this {HTMLMediaElement} @param {number} gain */
    set(gain) {
      prelude.volumes.set(this, Number(gain));
    },
  });

  // In a render a video holds no picture of its own, so a canvas that draws it gets its current still.
  /** @type {[any, string][]} */
  const uploads = [
    [CanvasRenderingContext2D.prototype, "drawImage"],
    [OffscreenCanvasRenderingContext2D.prototype, "drawImage"],
    [WebGLRenderingContext.prototype, "texImage2D"],
    [WebGLRenderingContext.prototype, "texSubImage2D"],
    [WebGL2RenderingContext.prototype, "texImage2D"],
    [WebGL2RenderingContext.prototype, "texSubImage2D"],
  ];
  for (const [prototype, name] of uploads) {
    const upload = prototype[name];
    prototype[name] = function (/** @type {any[]} */ ...args) {
      // A replay has no stills, so what the script makes of one cannot be known from it.
      prelude.isOpaque ||= args.some((argument) => argument instanceof HTMLVideoElement);
      return upload.apply(
        this,
        args.map((argument) => prelude.stills.get(argument) ?? argument),
      );
    };
  }

  if (prelude.setup.mode !== "render") return;
  // The browser's own attempt to load a source fails by design.
  /** @param {Event} event */
  const silence = (event) => {
    const isMedia = event.target instanceof HTMLMediaElement || event.target instanceof HTMLSourceElement;
    if (isMedia) event.stopImmediatePropagation();
  };
  window.addEventListener("error", silence, true);
})();
