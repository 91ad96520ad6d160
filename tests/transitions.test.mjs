// Shader transitions, with the library that films load for them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertFails, box, exported, stills } from "./support/effects.mjs";
import { assertColour, assertNear, numbered } from "./support/media.mjs";
import { makePlace, useOwnCache, wideTest, writeFiles } from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";
import { SHADERS, withShaders } from "./support/transitions.mjs";

const spread = ({ bytes }, other) =>
  bytes.reduce((sum, level, at) => sum + Math.abs(level - other.bytes[at]), 0) / bytes.length;

test("a shader begins with one scene just as the page shows it, at any size and scale, and ends with the other", async (t) => {
  const place = makePlace(t);
  const scene = `<i class="ruled" style="${box(0, 0, 20, 20)}"></i><i class="moving" style="${box(20, 0, 20, 20)}"></i>
    <canvas width="20" height="20" style="${box(40, 0, 20, 20)}"></canvas><canvas width="20" height="20" style="${box(60, 0, 20, 20)}"></canvas>
    <i data-start="0.7" style="${box(80, 0, 20, 20)};background:#fff"></i>
    <video src="n.mp4" muted data-start="0" style="${box(0, 20, 40, 20)};object-fit:fill"></video>
    <video src="n.mp4" muted data-start="0" data-color-grading='{"adjust":{"exposure":2}}' style="${box(40, 20, 40, 20)};object-fit:fill"></video>
    <i style="${box(80, 20, 20, 20)};background:repeating-linear-gradient(#000 0 0.5px, #fff 0.5px 1px)"></i>
    <style>
      #film { color: #ff0 } #film > .scene:first-of-type .ruled { background: currentcolor }
      .moving, .moving::after { animation: lit 0.4s linear both } .moving::after { content: ""; ${box(80, 0, 20, 20)} }
      @keyframes lit { from { background: #000 } to { background: #0f0 } }
    </style>`;
  const script = `const [flat, deep] = document.querySelectorAll("#s0 canvas");
    Object.assign(flat.getContext("2d"), { fillStyle: "#0ff" }).fillRect(0, 0, 20, 20);
    const gl = deep.getContext("webgl"); gl.clearColor(1, 0, 1, 1); gl.clear(gl.COLOR_BUFFER_BIT)`;
  const folder = makeFilm(
    place,
    withShaders([scene, ""], [{ time: 0.2, duration: 0.4, shader: "cross-warp-morph" }], script),
  );
  numbered(join(folder, "n.mp4"), 10, 1);
  const { frames } = await exported(place, folder, "--size", "120x60", "--scale", "2", "--quality", "high");
  const grey = (stops) => Array(3).fill(((255 * 6) / 219) * 2 ** stops);
  // prettier-ignore
  const expected = [[10, 10, [255, 255, 0]], [30, 10, [0, 128, 0]], [50, 10, [0, 255, 255]], [70, 10, [255, 0, 255]],
    [90, 10, [255, 0, 0]], [110, 10, [0, 128, 0]], [20, 30, grey(0)], [60, 30, grey(2)], [110, 52, [255, 0, 0]]];
  for (const [x, y, colour] of expected) assertColour(frames[2].at(2 * x, 2 * y), colour, `the scene at ${x},${y}`);
  assert.ok(Math.abs(frames[2].at(180, 60)[1] - frames[2].at(180, 61)[1]) > 200, "lines of half a pixel");
  assertColour(frames[1].at(220, 104), [255, 0, 0]);
  for (const frame of [6, 7]) assertColour(frames[frame].at(20, 20), [0, 0, 255], `frame ${frame}`);
  assert.ok(spread(frames[4], frames[2]) > 15 && spread(frames[4], frames[7]) > 15, "the middle is neither scene");
});

wideTest(
  "a transition is the same from a jump, is not reused stale, and a gap without a shader is a crossfade",
  async (t) => {
    const place = makePlace(t);
    delete place.env.MOTIONBOX_RENDER_CACHE_MB;
    useOwnCache(place);
    const source = (shader) =>
      withShaders(
        ["", "", ""],
        [
          { time: 0.1, duration: 0.4, shader },
          { time: 0.6, duration: 0.2, ease: "none" },
        ],
      );
    const folder = makeFilm(place, source("flash-through-white"));
    const flash = (await exported(place, folder)).frames;
    assertNear(flash[3].at(80, 45), [255, 255, 255], 40, "the flash");
    // Half lime and half blue, with none of the page's white.
    assertColour(flash[7].at(80, 45), [0, 128, 128]);
    writeFiles(folder, source("cross-warp-morph"));
    const [{ frames }, [jumped]] = [await exported(place, folder), await stills(place, folder, [0.3])];
    assert.ok(spread(frames[3], flash[3]) > 50 && spread(frames[3], jumped) < 4);
  },
);

test("a scene that cannot be drawn fails the export", async (t) => {
  const place = makePlace(t);
  const files = withShaders(['<iframe srcdoc="a"></iframe>', ""], [{ time: 0, shader: "glitch" }]);
  await assertFails(place, makeFilm(place, files), ["a scene with an <iframe> cannot be drawn"]);
});

wideTest("every shader draws something of its own", async (t) => {
  const place = makePlace(t);
  const transitions = SHADERS.map((shader, at) => ({ time: 0.1 + 0.6 * at, duration: 0.4, shader }));
  const scene = `<i style="${box(40, 20, 60, 40)};background:#fff"></i>`;
  const { frames } = await exported(
    place,
    makeFilm(place, withShaders(Array(SHADERS.length + 1).fill(scene), transitions)),
  );
  for (const [at, shader] of SHADERS.entries())
    for (const plain of [0, 6]) assert.ok(spread(frames[6 * at + 3], frames[6 * at + plain]) > 3, shader);
});
