// WebGPU on film time: a frame waits for its work and fails on its errors, and a video gives its still. A classic
// script, as it must come first.
(() => {
  const prelude = window.__motionbox;
  const { media, problems, work } = prelude;
  const { wrap } = window.__motionboxClock;
  if (!("gpu" in navigator)) return;

  /** @param {string} problem */
  const report = (problem) => void (problems.includes(problem) || problems.push(problem));

  // A film may do without, so this is told only along with its failure.
  const LACKING =
    prelude.setup.mode === "render"
      ? "WebGPU has no adapter: this Chromium lacks its software driver, libvk_swiftshader"
      : "this browser has no WebGPU, which an export has";
  function lack() {
    for (const type of ["error", "unhandledrejection"]) window.addEventListener(type, () => report(LACKING));
  }

  const [COPY_DST, TEXTURE_BINDING, RENDER_ATTACHMENT] = [2, 4, 16];

  prelude.after(GPU.prototype, ["requestAdapter"], (/** @type {Promise<unknown>} */ request) =>
    work.track(request.then((adapter) => (adapter || lack(), adapter))),
  );
  prelude.after(GPUAdapter.prototype, ["requestDevice"], (/** @type {Promise<GPUDevice>} */ request) =>
    work.track(request.then(watch)),
  );
  const waits = ["createRenderPipelineAsync", "createComputePipelineAsync", "popErrorScope"];
  prelude.after(GPUDevice.prototype, waits, work.track);
  prelude.after(GPUQueue.prototype, ["onSubmittedWorkDone"], work.track);
  prelude.after(GPUBuffer.prototype, ["mapAsync"], work.track);
  prelude.after(GPUShaderModule.prototype, ["getCompilationInfo"], work.track);

  /** An error only leaves the picture empty. @param {GPUDevice} device */
  function watch(device) {
    device.addEventListener("uncapturederror", (event) => {
      if (!hasFailed) report(`WebGPU: ${event.error.message.trim().slice(0, 400)}`);
      hasFailed = true;
    });
    device.lost.then(({ reason, message }) => reason !== "destroyed" && report(`WebGPU lost its device: ${message}`));
    return device;
  }
  /** Each later error follows from the first. */
  let hasFailed = false;

  /** @param {any} source @returns {any} What WebGPU can copy, or nothing for a video that has no still yet. */
  function copyable(source) {
    const picture = media.drawable(source);
    if (source?.localName === "video") return picture instanceof HTMLImageElement ? picture : undefined;
    if (!(source instanceof VideoFrame)) return source;
    const canvas = new OffscreenCanvas(source.displayWidth, source.displayHeight);
    canvas.getContext("2d")?.drawImage(source, 0, 0);
    return canvas;
  }

  wrap(GPUQueue.prototype, "copyExternalImageToTexture", "value", (_, [from, ...rest], real) => {
    const source = copyable(from?.source);
    if (source || !from?.source) real({ ...from, source }, ...rest);
  });

  /** @type {GPUTexture[]} Those that stand for a video in this frame. */
  const imported = [];
  let importedAt = 0;
  // A texture's view can be bound wherever an external texture can.
  wrap(GPUDevice.prototype, "importExternalTexture", "value", (/** @type {GPUDevice} */ device, [options]) => {
    if (importedAt !== media.time) for (const texture of imported.splice(0)) texture.destroy();
    const source = copyable(options.source);
    const size = [source?.naturalWidth ?? source?.width ?? 1, source?.naturalHeight ?? source?.height ?? 1];
    const usage = COPY_DST | TEXTURE_BINDING | RENDER_ATTACHMENT;
    const texture = device.createTexture({ size, format: "rgba8unorm", usage });
    if (source) device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    imported.push(texture);
    importedAt = media.time;
    return texture.createView();
  });
})();
