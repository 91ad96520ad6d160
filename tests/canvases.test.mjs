// A 2D canvas is known by its calls, and a replay leaves out drawing that nothing will show.
import assert from "node:assert/strict";
import { test } from "node:test";
import { film } from "./support/media.mjs";
import { WIDE, seeded } from "./support/place.mjs";
import { startStage } from "./support/stage.mjs";

const SIDE = 16;
const page = (script) => ({
  "index.html": film(`<canvas id="c" width="${SIDE}" height="${SIDE}"></canvas>`, {
    root: { width: SIDE, height: SIDE, duration: 10 },
    after: `<script>${script}</script>`,
  }),
});

// prettier-ignore
const STEPS = [
  "p.fillStyle = 'red'", "p.fillStyle = '#00f8'", "p.fillStyle = g", "g.addColorStop(1, 'lime')", "p.strokeStyle = 'gold'",
  "p.globalAlpha = 0.5", "p.globalCompositeOperation = 'xor'", "p.lineWidth = 3", "p.setLineDash([2])", "p.filter = 'opacity(0.5)'",
  "p.translate(3, 0)", "p.scale(2, 2)", "p.rotate(0.3)", "p.resetTransform()", "p.save()", "p.restore()", "p.restore()",
  "p.beginPath()", "p.rect(2, 2, 6, 6)", "p.arc(9, 9, 4, 0, 7)", "p.clip()", "p.fill()", "p.stroke()", "p.fill(s)", "s.rect(8, 1, 5, 5)",
  "p.fillRect(4, 4, 5, 5)", "p.drawImage(c, 2, 2)", "p.drawImage(o, 0, 0)", "o.getContext('2d').fillRect(0, 0, 3, 9)",
  "p.fillStyle = p.createPattern(o, 'repeat')", "p.clearRect(0, 0, 15, 16)",
];
const WIPES = ["p.clearRect(0, 0, 16, 16)", "p.fillRect(0, 0, 16, 16)", "c.width = 16", "p.reset()"];

test("canvases of one description have one picture, and a wipe forgets what it covers", async (t) => {
  const { frame } = await (await startStage(t))(page(""), 1);
  const random = seeded(Number(process.env.SEED ?? 1));
  const some = (list, count) => Array.from({ length: count }, () => list[random(list.length)]);
  // Each pair has one ending, after different beginnings.
  const pairs = Array.from({ length: WIDE ? 6000 : 600 }, () => {
    const [beginning, ending] = [some(STEPS, 4), [...some(WIPES, random(2)), ...some(STEPS, random(5))]];
    return [beginning, beginning.with(random(4), ...some(STEPS, 1))].map((own) => [...own, ...ending].join(";"));
  });
  const drawn = await frame.evaluate((programs) => {
    const { document, __motionbox, Path2D } = globalThis;
    return programs.map((program) => {
      const [c, o] = [0, 1].map(() => Object.assign(document.createElement("canvas"), { width: 16, height: 16 }));
      const p = c.getContext("2d");
      const g = p.createLinearGradient(0, 0, 16, 0);
      g.addColorStop(0, "navy");
      new Function("c", "o", "p", "g", "s", program)(c, o, p, g, new Path2D("M0 9h5v5z"));
      return [__motionbox.canvases.contentOf(c), p.getImageData(0, 0, 16, 16).data.join()];
    });
  }, pairs.flat());
  const seen = new Map();
  for (const [index, [description, pixels]] of drawn.entries()) {
    const [program, known] = [pairs.flat()[index], seen.get(description)];
    assert.ok(description && (!known || known.pixels === pixels), `${program} is described as ${known?.program}`);
    seen.set(description, { pixels, program });
  }
  const forgotten = pairs.filter(([a, b], at) => a !== b && drawn[2 * at][0] === drawn[2 * at + 1][0]);
  assert.ok(forgotten.length > pairs.length / 8, `only ${forgotten.length} pairs were known to be alike`);
});

const FLAT = `const p = c.getContext("2d");
  const wipe = () => p.clearRect(0, 0, 16, 16), dot = (x) => p.fillRect(x, 0, 1, 16);
  const read = () => p.getImageData(0, 0, 16, 1).data`;
const deep = (
  options,
) => `const gl = c.getContext("webgl2", { antialias: false, ${options} }), made = gl.createProgram();
  for (const [kind, text] of [
    [gl.VERTEX_SHADER, "uniform float x; void main() { gl_Position = vec4((x + .5) / 8. - 1., .9375, 0, 1); gl_PointSize = 1.; }"],
    [gl.FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(0, 0, 0, 1); }"],
  ]) { const one = gl.createShader(kind); gl.shaderSource(one, text); gl.compileShader(one); gl.attachShader(made, one) }
  gl.linkProgram(made); gl.useProgram(made);
  const wipe = () => gl.clear(gl.COLOR_BUFFER_BIT), row = new Uint8Array(64);
  const dot = (x) => (gl.uniform1f(gl.getUniformLocation(made, "x"), x), gl.drawArrays(gl.POINTS, 0, 1));
  const read = () => (gl.readPixels(0, 15, 16, 1, gl.RGBA, gl.UNSIGNED_BYTE, row), row)`;

/** What frame `n` does; the columns that are black on frame 6; whether that takes a second load. */
const HABITS = {
  "draws each frame afresh": ["wipe(); dot(n)", [6], false],
  "adds to what it has": ["dot(2 * n)", [0, 2, 4, 6, 8, 10, 12], false],
  "holds what it drew": ["if (n < 4) wipe(), dot(n)", [3], true],
  "adds to what it last wiped": ["if (n < 5) wipe(); dot(n)", [4, 5, 6], true],
  "reads what it drew": [
    "wipe(); dot(n); if (n === 2) window.x = read().indexOf(255) >> 2; if (n === 6) dot(x)",
    [2, 6],
    true,
  ],
};

test("a replay leaves out what is drawn over, and never what shows or is read", async (t) => {
  const load = await startStage(t);
  const cases = [FLAT, deep("preserveDrawingBuffer: true")].flatMap((tools) =>
    Object.entries(HABITS).map(([name, habit]) => [name, tools, ...habit]),
  );
  cases.push(["draws on a canvas that the browser empties", deep(""), "dot(n)", [6], false]);
  for (const [name, tools, step, columns, reloads] of cases) {
    const script = `${tools}; addEventListener("hf-seek", ({ detail: { time: n } }) => { ${step} })`;
    const { page: tab, call } = await load(page(script), 1);
    await call("passTo", 6);
    const first = tab.frames()[1];
    const wasLeftOut = await first.evaluate("__motionbox.canvases.surfaceOf(c).stale > 0");
    await call("showNext", 0);
    const shot = (await tab.screenshot()).toString("base64");
    const black = await tab.evaluate(async (shot) => {
      const { OffscreenCanvas, createImageBitmap } = globalThis;
      const pen = new OffscreenCanvas(16, 1).getContext("2d");
      pen.drawImage(await createImageBitmap(await (await fetch(`data:image/png;base64,${shot}`)).blob()), 0, 0);
      return [...Array(16).keys()].filter((x) => pen.getImageData(x, 0, 1, 1).data[0] < 99);
    }, shot);
    const hasReloaded = await tab.frames()[1].evaluate("__motionbox.lessons.keepsCanvases === true");
    assert.deepEqual([black, hasReloaded], [columns, reloads], name);
    if (name.startsWith("draws")) assert.ok(wasLeftOut, name);
  }
});
