// What must be in place before the film's first script: its globals, base styles, and the record of what went wrong.
(() => {
  /** @type {Prelude} */
  const prelude = {
    mode: document.currentScript?.dataset.mode === "preview" ? "preview" : "render",
    problems: [],
    animations: new Set(),
    pendingFetches: 0,
    volumes: new WeakMap(),
    stills: new WeakMap(),
    media: { play: HTMLMediaElement.prototype.play, setVolume: () => {} },
  };
  window.__motionbox = prelude;
  window.__timelines = {};
  window.__hyperframes = { getVariables: () => ({}) };
  window.__hf = { buildReady: {} };

  // Animations are born paused, or a short one could end and vanish before the first frame.
  const style = document.createElement("style");
  style.textContent = `
    :where(*) { text-rendering: geometricPrecision }
    *, ::before, ::after, ::marker { animation-play-state: paused !important; caret-color: transparent !important }
    html, body { margin: 0 !important; padding: 0 !important; overflow: hidden !important }
    [data-motionbox-off], [data-motionbox-off] * { visibility: hidden !important }
    [data-motionbox-off="flow"], [data-start][data-hidden] { display: none !important }`;
  document.head.append(style);
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (keyframes, options) {
    const animation = animate.call(this, keyframes, options);
    animation.pause();
    animation.persist();
    prelude.animations.add(animation);
    return animation;
  };

  /** @param {string} url @returns {string} */
  const nameOf = (url) => (url.startsWith(location.origin) ? url.slice(location.origin.length + 1) : url.slice(0, 200));
  window.addEventListener(
    "error",
    (event) => {
      const { target } = event;
      if (event instanceof ErrorEvent) {
        if (!event.message.includes("ResizeObserver loop")) {
          prelude.problems.push(`${nameOf(event.filename)}:${event.lineno}: ${event.message}`);
        }
      } else if (target instanceof HTMLScriptElement || target instanceof HTMLImageElement) {
        if (target.getAttribute("src") !== "") prelude.problems.push(`${nameOf(target.src)} did not load`);
      }
    },
    true,
  );
  window.addEventListener("unhandledrejection", ({ reason }) => {
    prelude.problems.push(`Uncaught (in promise) ${reason?.stack ?? reason}`.replaceAll(`${location.origin}/`, ""));
  });

  const realFetch = window.fetch.bind(window);
  window.fetch = (...args) => {
    prelude.pendingFetches++;
    return realFetch(...args).finally(() => prelude.pendingFetches--);
  };
  // Nobody is there to answer a dialog.
  Object.assign(window, { alert() {}, confirm: () => false, prompt: () => null, print() {}, open: () => null });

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
      return upload.apply(
        this,
        args.map((argument) => prelude.stills.get(argument) ?? argument),
      );
    };
  }
})();
