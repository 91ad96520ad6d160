// Without graphics hardware Chromium runs WebGPU, but loses the device as soon as a canvas is drawn on. So in a render
// a canvas gives a plain texture, which is read back and put on it as a 2D picture. A classic script, as it must come
// first.
(() => {
  const prelude = window.__motionbox;
  const { problems, work } = prelude;
  const clock = window.__motionboxClock;
  const { wrap } = clock;
  if (!("gpu" in navigator)) return;

  const [COPY_SRC, RENDER_ATTACHMENT] = [1, 16];
  const [MAP_READ, BUFFER_COPY_DST] = [1, 8];
  const { submit } = GPUQueue.prototype;

  /** @param {string} problem */
  const report = (problem) => void (problems.includes(problem) || problems.push(problem));

  /** @param {ArrayBuffer} rows @param {number} stride In bytes. @param {GPUTexture} texture @param {boolean} isOpaque */
  function pictureOf(rows, stride, { width, height, format }, isOpaque) {
    const isFloat = format === "rgba16float";
    /** @type {ArrayLike<number> & { BYTES_PER_ELEMENT: number }} */
    const levels = new (isFloat ? Reflect.get(window, "Float16Array") : Uint8Array)(rows);
    const [full, red, blue] = [isFloat ? 1 : 255, ...(format.startsWith("bgra") ? [2, 0] : [0, 2])];
    const picture = new ImageData(width, height);
    const { data } = picture;
    for (let y = 0, to = 0; y < height; y++) {
      for (let x = 0, from = (y * stride) / levels.BYTES_PER_ELEMENT; x < width; x++, from += 4, to += 4) {
        const alpha = isOpaque ? full : levels[from + 3];
        const scale = 255 / alpha;
        data[to] = levels[from + red] * scale;
        data[to + 1] = levels[from + 1] * scale;
        data[to + 2] = levels[from + blue] * scale;
        data[to + 3] = (alpha * 255) / full;
      }
    }
    return picture;
  }

  /** @type {Set<Context>} Those whose texture may be drawn on in this frame. */
  const open = new Set();

  class Context {
    /** @type {GPUCanvasConfiguration | null} */
    #configuration = null;
    /** @type {GPUTexture | undefined} */
    #texture;
    #frame = 0;
    #pen;
    /** How many readings are queued or under way. */
    unshown = 0;
    #isQueued = false;
    #shown = Promise.resolve();

    /** @param {CanvasRenderingContext2D} pen */
    constructor(pen) {
      this.#pen = pen;
      this.canvas = pen.canvas;
    }

    /** @param {GPUCanvasConfiguration} configuration */
    configure(configuration) {
      this.unconfigure();
      this.#configuration = { usage: RENDER_ATTACHMENT, viewFormats: [], alphaMode: "opaque", ...configuration };
    }

    unconfigure() {
      this.#configuration = null;
      this.#texture = undefined;
      this.#pen.reset();
    }

    getConfiguration() {
      return this.#configuration && { ...this.#configuration };
    }

    getCurrentTexture() {
      if (!this.#configuration) throw new DOMException("the WebGPU context is not configured", "InvalidStateError");
      const [{ device, format, usage = 0, viewFormats }, { width, height }] = [this.#configuration, this.canvas];
      const [old, frame] = [this.#texture, prelude.canvases?.frame ?? 0];
      if (old && this.#frame === frame && old.width === width && old.height === height) return old;
      this.#frame = frame;
      this.#texture = device.createTexture({ size: [width, height], format, usage: usage | COPY_SRC, viewFormats });
      if (old) this.#shown.then(() => old.destroy());
      open.add(this);
      this.show();
      return this.#texture;
    }

    /** Puts the texture on the canvas, once the script that is drawing on it has ended. */
    show() {
      if (this.#frame !== prelude.canvases?.frame) open.delete(this);
      if (this.#isQueued || !open.has(this)) return;
      this.#isQueued = true;
      this.unshown++;
      const reading = this.#shown.then(() => clock.turn()).then(() => ((this.#isQueued = false), this.#read()));
      this.#shown = work
        .track(reading.finally(() => this.unshown--))
        .catch((error) => report(`WebGPU could not show a canvas: ${error.message}`));
    }

    async #read() {
      const [configuration, texture] = [this.#configuration, this.#texture];
      if (!configuration || !texture || texture.width * texture.height === 0) return;
      const [{ device, alphaMode }, { width, height, format }] = [configuration, texture];
      const bytesPerRow = Math.ceil((width * (format === "rgba16float" ? 8 : 4)) / 256) * 256;
      const buffer = device.createBuffer({ size: bytesPerRow * height, usage: MAP_READ | BUFFER_COPY_DST });
      const encoder = device.createCommandEncoder();
      encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
      submit.call(device.queue, [encoder.finish()]);
      await buffer.mapAsync(MAP_READ);
      this.#pen.putImageData(pictureOf(buffer.getMappedRange(), bytesPerRow, texture, alphaMode === "opaque"), 0, 0);
      buffer.destroy();
    }
  }
  Object.setPrototypeOf(Context.prototype, Object.create(GPUCanvasContext.prototype, { canvas: { writable: true } }));

  const draws = ["submit", "writeTexture", "copyExternalImageToTexture"];
  prelude.after(GPUQueue.prototype, draws, () => open.forEach((context) => context.show()));

  /** @type {WeakMap<object, Context>} */
  const contexts = new WeakMap();
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    wrap(prototype, "getContext", "value", (canvas, args, real) => {
      if (args[0] !== "webgpu") return contexts.has(canvas) ? null : real(...args);
      const pen = contexts.has(canvas) ? null : real("2d");
      if (pen) contexts.set(canvas, new Context(pen));
      return contexts.get(canvas) ?? null;
    });
  }

  const canvases = /** @type {Canvases} */ (prelude.canvases);
  const { read } = canvases;
  canvases.read = (source) => {
    if (contexts.get(/** @type {object} */ (source))?.unshown)
      report(
        "a script reads a WebGPU canvas that it has just drawn on; read it in the next frame, or show it as it is",
      );
    read(source);
  };
  for (const name of ["transferToImageBitmap", "convertToBlob"])
    wrap(OffscreenCanvas.prototype, name, "value", (canvas, args, real) => (canvases.read(canvas), real(...args)));
})();
