// Which of WebGL's calls a replay leaves out: those that draw on the canvas itself, and on nothing else. A classic
// script, as it must come first.
(() => {
  const canvases = /** @type {Canvases} */ (window.__motionbox.canvases);
  const clock = window.__motionboxClock;
  const { COLOR_BUFFER_BIT: COLOUR, DEPTH_BUFFER_BIT: DEPTH, STENCIL_BUFFER_BIT: STENCIL } = WebGLRenderingContext;

  const DRAWS = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "drawRangeElements"];
  const READS = ["readPixels", "copyTexImage2D", "copyTexSubImage2D", "copyTexSubImage3D", "blitFramebuffer"];
  /** After one of these, a draw may have other results than its pixels. */
  const COUNTS = ["beginQuery", "beginTransformFeedback"];

  /** @type {WeakSet<object>} */
  const counting = new WeakSet();
  /** @type {WeakMap<object, boolean>} Whether the browser empties each one's canvas after it has shown it. */
  const fleeting = new WeakMap();

  /** @param {WebGL2RenderingContext} gl @returns {Surface | undefined} Its canvas, if that is what it draws on. */
  function targetOf(gl) {
    const surface = canvases.surfaceOf(gl.canvas);
    if (!surface || gl.getParameter(gl.FRAMEBUFFER_BINDING)) return undefined;
    if (!fleeting.has(gl)) fleeting.set(gl, gl.getContextAttributes()?.preserveDrawingBuffer === false);
    if (fleeting.get(gl) && surface.wipedIn !== canvases.frame) [surface.wipedIn, surface.stale] = [canvases.frame, 0];
    return surface;
  }

  /** @param {WebGL2RenderingContext} gl @returns {number} The buffers that `clear` would fill whole. */
  function wholeBuffers(gl) {
    if (gl.isEnabled(gl.SCISSOR_TEST) || (gl.RASTERIZER_DISCARD && gl.isEnabled(gl.RASTERIZER_DISCARD))) return 0;
    const colour = gl.getParameter(gl.COLOR_WRITEMASK)?.every(Boolean) ? COLOUR : 0;
    const stencil = (gl.getParameter(gl.STENCIL_WRITEMASK) & 0xff) === 0xff ? STENCIL : 0;
    return colour | stencil | (gl.getParameter(gl.DEPTH_WRITEMASK) ? DEPTH : 0);
  }

  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    /** @param {string[]} names @param {(gl: WebGL2RenderingContext, args: any[]) => unknown} isLeftOut */
    const watch = (names, isLeftOut) =>
      names.forEach((name) =>
        clock.wrap(prototype, name, "value", (gl, args, real) => (isLeftOut(gl, args) ? undefined : real(...args))),
      );
    watch(DRAWS, (gl) => {
      const surface = targetOf(gl);
      if (!surface) return false;
      // What it counts depends on what was drawn before.
      if (counting.has(gl)) return canvases.read(gl.canvas);
      const [depth, stencil] = [gl.DEPTH_TEST, gl.STENCIL_TEST].map((test) => gl.isEnabled(test));
      const tested = (depth ? DEPTH : 0) | (stencil ? STENCIL : 0);
      return canvases.skips(surface, COLOUR | tested);
    });
    watch(["clear"], (gl, [buffers]) => {
      const surface = targetOf(gl);
      if (!surface) return false;
      const wiped = buffers & wholeBuffers(gl);
      if (wiped & COLOUR) surface.wipedIn = canvases.frame;
      surface.stale &= ~wiped;
      return !counting.has(gl) && canvases.skips(surface, buffers);
    });
    watch(READS, (gl) => {
      if (!gl.getParameter(gl.READ_FRAMEBUFFER_BINDING ?? gl.FRAMEBUFFER_BINDING)) canvases.read(gl.canvas);
    });
    watch(COUNTS, (gl) => void counting.add(gl));
  }
})();
