// The machine's graphics driver, which is Mesa's llvmpipe here, draws only where it has passed its trial.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BLUE, RED, assertColour, fill, film, frames } from "./support/media.mjs";
import { CHROMIUM, WINDOWED, makePlace, useOwnCache, wideTest, writeScript } from "./support/place.mjs";
import { attemptRender, makeFilm } from "./support/render.mjs";

/** It is red from Chromium's own software, and blue from a driver. */
const PAGE = film('<canvas id="c"></canvas>', {
  root: { duration: 0.1 },
  after: `<script>const gl = c.getContext("webgl", { preserveDrawingBuffer: true });
    const isOwn = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL).includes("SwiftShader");
    gl.clearColor(+isOwn, 0, +!isOwn, 1); gl.clear(gl.COLOR_BUFFER_BIT)</script>`,
});

async function colourOf(place, folder, ...flags) {
  const { out, status, stderr } = await attemptRender(place, folder, "--verbose", ...flags);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^reused +0/m);
  return frames(out)[1].at(9, 9);
}

test("WebGL takes the driver unless it is turned off, and neither reuses the other's frames @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  delete place.env.MOTIONBOX_RENDER_CACHE_MB;
  useOwnCache(place);
  const folder = makeFilm(place, PAGE);
  assertColour(await colourOf(place, folder), BLUE);
  assertColour(await colourOf(place, folder, "--gpu", "off"), RED);
  assertColour(await colourOf(place, folder, "--gpu", "on"), BLUE);
});

test("a driver's shaders compute in 32 bits whatever precision they name, in a worker and a frame too", async (t) => {
  // In 16 bits, 2049 is 2048 as a float and the square of 265 overflows as an int. Each channel is 1 in 32 bits.
  const fragment = `#version 300 es
    /* # a comment; */ #extension all : warn
    #ifdef GL_ES
    precision mediump float;
    #endif
    #if 0
    float unused;
    #endif
    uniform float big; uniform lowp float other; uniform int whole; uniform sampler2D shared_; out vec4 colour;
    void main() {
      colour = vec4(big - floor(big / 2.) * 2., fract(other / 2.) * 2., whole * whole / 265 / 265, 1) + texture(shared_, vec2(0));
    }`;
  const vertex = `#version 300 es
    uniform sampler2D shared_;
    void main() { gl_Position = texture(shared_, vec2(0)); gl_PointSize = 32.; }`;
  const draw = `function draw(canvas) {
    const gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true }), program = gl.createProgram();
    const { UNMASKED_RENDERER_WEBGL } = gl.getExtension("WEBGL_debug_renderer_info");
    if (gl.getParameter(UNMASKED_RENDERER_WEBGL).includes("SwiftShader")) throw new Error("no driver draws");
    for (const [kind, source] of [[gl.VERTEX_SHADER, ${JSON.stringify(vertex)}], [gl.FRAGMENT_SHADER, ${JSON.stringify(fragment)}]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source); gl.compileShader(shader); gl.attachShader(program, shader);
    }
    gl.linkProgram(program); gl.useProgram(program);
    for (const name of ["big", "other"]) gl.uniform1f(gl.getUniformLocation(program, name), 2049);
    gl.uniform1i(gl.getUniformLocation(program, "whole"), 265);
    gl.drawArrays(gl.POINTS, 0, 1);
  }`;
  const canvas = (id, left) =>
    `<canvas id="${id}" width="32" height="32" style="position:absolute;top:0;left:${left}px;background:#000"></canvas>`;
  const frame = '<iframe src="frame.html" style="position:absolute;top:0;left:64px;border:0"></iframe>';
  const page = film(canvas("a", 0) + canvas("b", 32) + frame, {
    root: { duration: 0.1 },
    after: `<script>${draw} draw(a);
      const other = b.transferControlToOffscreen(); new Worker("worker.js").postMessage(other, [other])</script>`,
  });
  const place = makePlace(t);
  const folder = makeFilm(place, {
    "index.html": page,
    "worker.js": `${draw} onmessage = ({ data }) => draw(data)`,
    "frame.html": `${canvas("c", 0)}<script>${draw} draw(c)</script>`,
  });
  const { out, status, stderr } = await attemptRender(place, folder);
  assert.equal(status, 0, stderr);
  for (const x of [16, 48, 80]) assertColour(frames(out)[2].at(x, 16), [255, 255, 255], `the canvas at ${x}`);
});

test("without a driver that draws, Chromium does, and --gpu on is refused", async (t) => {
  const place = makePlace(t);
  useOwnCache(place);
  const script = `__EGL_VENDOR_LIBRARY_FILENAMES=/none exec ${CHROMIUM} "$@"`;
  const [folder, flags] = [makeFilm(place, PAGE), ["--chromium", writeScript(place, "no-driver", script)]];
  assertColour(await colourOf(place, folder, ...flags), RED);
  assert.match((await attemptRender(place, folder, ...flags, "--gpu", "on")).stderr, /no graphics driver passed/);
});

wideTest("an encoder in hardware is used only if it is as faithful as x264", async (t) => {
  const place = makePlace(t);
  useOwnCache(place);
  const [folder, log] = [makeFilm(place, film(fill("#f00"), { root: { duration: 0.1 } })), join(place.root, "levels")];
  /** Gives the level that encoded the film. The stand-in for VideoToolbox is x264, which is coarse below a level. */
  async function levelWith(firstGood, gpu) {
    const script = `case "$*" in -encoders) ffmpeg "$@"; echo " V....D h264_videotoolbox H.264"; exit ;; esac
      case "$*" in *h264_videotoolbox*) ;; *) exec ffmpeg "$@" ;; esac
      for word; do
        shift
        case "$last $word" in
          *videotoolbox) set -- "$@" libx264 -preset superfast -coder 0 -i_qfactor 0.3 ;;
          *-q:v) set -- "$@" -qp ;;
          -q:v*) level=$word; set -- "$@" $((word < ${firstGood} ? 45 : 18)) ;;
          *) set -- "$@" "$word" ;;
        esac
        last=$word
      done
      case "$*" in *320x180*) echo $level > ${log} ;; esac
      exec ffmpeg "$@"`;
    writeFileSync(log, "");
    const flags = ["--unconfined-ffmpeg", "--ffmpeg", writeScript(place, `mac-${firstGood}`, script), "--gpu", gpu];
    assertColour(await colourOf(place, folder, ...flags), RED);
    return readFileSync(log, "utf8").trim();
  }
  assert.deepEqual([await levelWith(70, "on"), await levelWith(70, "off"), await levelWith(99, "on")], ["70", "", ""]);
});
