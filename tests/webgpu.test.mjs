// Films that draw with WebGPU.
import { join } from "node:path";
import { test } from "node:test";
import { assertFails, box, exported } from "./support/effects.mjs";
import { assertColour, film, numbered } from "./support/media.mjs";
import { makePlace } from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";

/** `draw(n, colour, resource)` fills the nth canvas with a WGSL expression, which may read the resource as `t`. */
const page = (script, body = "") =>
  film(
    body +
      [0, 1, 2, 3].map((n) => `<canvas width="32" height="32" style="${box(32 * n, 0, 32, 32)}"></canvas>`).join(""),
    {
      root: { width: 128, height: 32, fps: 10, duration: 0.6 },
      after: `<script>__hf.buildReady.gpu = (async () => {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const canvases = document.querySelectorAll("canvas");
      function draw(n, colour, resource, kind = "texture_2d<f32>") {
        const [context, format] = [canvases[n].getContext("webgpu"), ["bgra8unorm", "rgba8unorm", "rgba16float"][n % 3]];
        if (!context.getConfiguration()) context.configure({ device, format, alphaMode: "premultiplied" });
        const module = device.createShaderModule({ code: \`@group(0) @binding(0) var t: \${kind};
          @vertex fn v(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i & 1) * 4 - 1, f32(i / 2) * 4 - 1, 0, 1); }
          @fragment fn f() -> @location(0) vec4f { return \${colour}; }\` });
        const pipeline = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment: { module, targets: [{ format }] } });
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginRenderPass({ colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: "clear", storeOp: "store" }] });
        pass.setPipeline(pipeline);
        if (resource) pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] }));
        pass.draw(3);
        pass.end();
        device.queue.submit([encoder.finish()]);
      }
      ${script}
    })()</script>`,
    },
  );

test("WebGPU draws each frame, with a video's picture, also in an export that starts late", async (t) => {
  const place = makePlace(t);
  const script = `draw(0, "vec4f(0.5, 0, 0, 0.5)");
    const texture = device.createTexture({ size: [64, 36], format: "rgba8unorm", usage: 22 });
    addEventListener("hf-seek", ({ detail: { time } }) => {
      device.queue.copyExternalImageToTexture({ source: clip }, { texture }, [64, 36]);
      draw(1, "textureLoad(t, vec2(9), 0)", texture.createView());
      draw(2, \`vec4f(\${time}, 0.2, 0, 1)\`);
      draw(3, "textureLoad(t, vec2(9))", device.importExternalTexture({ source: clip }), "texture_external");
    })`;
  const folder = makeFilm(
    place,
    page(script, '<video id="clip" src="n.mp4" muted data-start="0" style="opacity:0"></video>'),
  );
  numbered(join(folder, "n.mp4"), 10, 1);
  const { frames } = await exported(place, folder, "--from", "0.2");
  for (const frame of [2, 3, 4, 5]) {
    const grey = Array(3).fill((255 * 3 * frame) / 219);
    for (const [n, colour] of [[255, 127, 127], grey, [25.5 * frame, 51, 0], grey].entries())
      assertColour(frames[frame - 2].at(32 * n + 16, 16), colour, `canvas ${n} in frame ${frame}`);
  }
});

test("what would leave a WebGPU canvas empty or stale fails the export", async (t) => {
  const place = makePlace(t);
  const script = `draw(0, "vec4f(nothing)"); canvases[0].toDataURL()`;
  await assertFails(place, makeFilm(place, page(script)), ["unresolved value 'nothing'", "reads a WebGPU canvas"]);
});
