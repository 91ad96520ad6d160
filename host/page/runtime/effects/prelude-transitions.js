// What the library behind `HyperShader` looks for in a renderer. A classic script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const { prototype } = CanvasRenderingContext2D;
  prelude.drawsElements = "drawElementImage" in prototype;
  if (prelude.setup.rules.hasOmApi) return;

  window.__HF_VIRTUAL_TIME__ = window.__HF_PAGE_SIDE_COMPOSITING__ = true;
  // The library wraps this to learn each frame's time. By then the runtime has sought the timelines itself.
  window.__hf.seek = () => {};

  /** The library wraps `seek` from an interval, which on film time would first run after frame 0. */
  function hastenInterval() {
    const { setInterval } = window;
    /** @param {() => void} run @param {number} delay */
    const hastened = (run, delay) => {
      window.setInterval = setInterval;
      queueMicrotask(run);
      return setInterval(run, delay);
    };
    window.setInterval = /** @type {any} */ (hastened);
    queueMicrotask(() => (window.setInterval = setInterval));
  }

  /** Without these the library would make each transition a cut. The runtime draws the scenes in another way. */
  function feignElementDrawing() {
    /** @type {[object, string, unknown][]} */
    const members = [
      [prototype, "drawElementImage", () => {}],
      [HTMLCanvasElement.prototype, "layoutSubtree", true],
    ];
    for (const [owner, name, value] of members) {
      Reflect.set(owner, name, value);
      queueMicrotask(() => Reflect.deleteProperty(owner, name));
    }
  }

  /** @type {ShaderTransition[] | undefined} */
  let transitions;
  // `HyperShader.init` begins by listing them.
  Object.defineProperty(window.__hf, "transitions", {
    get: () => transitions,
    set(list) {
      transitions = list;
      const hasShader = Array.isArray(list) && list.some((one) => one?.shader);
      if (!hasShader) return;
      hastenInterval();
      if (!prelude.drawsElements) feignElementDrawing();
    },
  });

  // A transition copies the canvases in its scenes, and one of WebGL's is empty once the browser has shown it.
  window.__motionboxClock.wrap(HTMLCanvasElement.prototype, "getContext", "value", (_, args, real) => {
    const [kind, options] = args;
    const isCopied = (transitions || "HyperShader" in window) && /webgl/.test(kind);
    return isCopied ? real(kind, { ...options, preserveDrawingBuffer: true }) : real(...args);
  });
})();
