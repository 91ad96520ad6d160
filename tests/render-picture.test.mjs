// What each frame shows: clips, timelines, animations, the clock, and the forms that films come in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BLACK, BLUE, GREEN, RED, WHITE, assertColour, fill, film, frames, probe } from "./support/media.mjs";
import { synthesize } from "./support/media.mjs";
import { BINARY, WINDOWED, makePlace, run } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";
import { join } from "node:path";
import { spawnSync } from "node:child_process";

/** A white bar on black in row `row`, whose width says a number. */
const bar = (row, attributes = "", style = "") =>
  `<div ${attributes} style="position:absolute;left:0;top:${row * 20}px;height:20px;background:#fff;${style}"></div>`;
const widthOf = (frame, row) =>
  Array.from({ length: frame.width }, (_, x) => frame.at(x, row * 20 + 10)[1]).filter((green) => green > 128).length;
const widths = (decoded, row) => decoded.map((frame) => widthOf(frame, row));
const series = (count, value) => Array.from({ length: count }, (_, index) => value(index));
const DARK = "<style>body { background: #000 } @keyframes grow { from { width: 0 } to { width: 300px } }</style>";

test("clips show from their start until just before their end", async (t) => {
  const place = makePlace(t);
  const wide = "width:100px";
  const body = [
    bar(0, 'id="a" data-start="0.1" data-duration="0.2"', wide),
    bar(1, 'data-start="a + 0.1" data-duration="0.1"', wide),
    `<div data-start="0.5" data-duration="0.2">${bar(2, 'data-start="0.4" data-duration="1"', `${wide};visibility:visible`)}</div>`,
    `<div data-composition-id="inner" data-no-timeline data-start="0.5">${bar(3, 'data-start="0.2" data-duration="0.1"', wide)}</div>`,
    bar(4, 'data-start="0" data-hidden', wide),
  ];
  const decoded = frames(await render(place, makeFilm(place, film(body.join(""), { head: DARK }))));
  const shown = (row) => widths(decoded, row).flatMap((width, index) => (width > 0 ? [index] : []));
  assert.deepEqual([0, 1, 2, 3, 4].map(shown), [
    [3, 4, 5, 6, 7, 8],
    [12, 13, 14],
    [15, 16, 17, 18, 19, 20],
    [21, 22, 23],
    [],
  ]);
});

test("every way to animate follows film time, whatever the workers and the capture path", async (t) => {
  const place = makePlace(t, WINDOWED);
  const body = [
    DARK,
    bar(0, 'id="tween"'),
    bar(1, "", "animation: grow 1s linear both"),
    bar(2, 'data-start="0.5"', "animation: grow 1s linear both"),
    bar(3, 'id="waapi"'),
    bar(4, 'id="raf"'),
    bar(5, 'id="calls"'),
    bar(6, 'id="random"'),
    '<canvas id="canvas" width="320" height="20" style="position:absolute;top:140px"></canvas>',
    '<svg style="position:absolute;top:160px" width="320" height="20"><rect height="20" fill="#fff"><animate attributeName="width" from="0" to="300" dur="1s"/></rect></svg>',
  ];
  const build = `
    const size = (id, width) => { document.getElementById(id).style.width = width + "px" };
    const pen = canvas.getContext("2d"), state = { x: 0, calls: 0 };
    tl.fromTo("#tween", { width: 0 }, { width: 300, duration: 1, ease: "none" }, 0);
    tl.to(state, { x: 300, duration: 1, ease: "none", onUpdate() { pen.reset(); pen.fillStyle = "#fff"; pen.fillRect(0, 0, Math.round(state.x), 20) } }, 0);
    for (const at of [0, 0.25, 0.55, 0.85]) tl.call(() => size("calls", ++state.calls * 10), [], at);
    waapi.animate([{ width: "0px" }, { width: "300px" }], { duration: 1000 });
    requestAnimationFrame(function draw() { size("raf", Math.round(performance.now() * 0.3)); size("random", Math.floor(Math.random() * 300)); requestAnimationFrame(draw) })`;
  const folder = makeFilm(place, { ...GSAP, "index.html": film(body.join(""), withTimeline(build)) });
  const randoms = [];
  for (const flags of [
    ["--workers", "1", "--capture", "framebuffer"],
    ["--workers", "3"],
    ["--capture", "screenshot"],
  ]) {
    const decoded = frames(await render(place, folder, ...flags));
    for (const row of [0, 1, 3, 4, 7, 8])
      assert.deepEqual(
        widths(decoded, row),
        series(30, (n) => n * 10),
        `row ${row} with ${flags}`,
      );
    assert.deepEqual(
      widths(decoded, 2),
      series(30, (n) => Math.max(0, n - 15) * 10),
    );
    assert.deepEqual(
      widths(decoded, 5),
      series(30, (n) => [0, 8, 17, 26].filter((first) => n >= first).length * 10),
    );
    randoms.push(widths(decoded, 6));
  }
  assert.ok(new Set(randoms[0]).size > 20);
  assert.deepEqual(randoms, [randoms[0], randoms[0], randoms[0]]);
});

test("a set at time 0 is in the first frame, and a child timeline counts from its host", async (t) => {
  const place = makePlace(t);
  const body = `${DARK}${bar(0, 'id="gone"', "width:100px")}<div data-composition-id="child" data-start="0.5" data-duration="1">${bar(1, 'id="late"')}</div>`;
  const build = `tl.set("#gone", { opacity: 0 }, 0).to({}, { duration: 1 });
    window.__timelines.child = gsap.timeline({ paused: true }).fromTo("#late", { width: 10 }, { width: 100, duration: 0.3, ease: "none" })`;
  const decoded = frames(
    await render(place, makeFilm(place, { ...GSAP, "index.html": film(body, withTimeline(build)) })),
  );
  assert.deepEqual(
    widths(decoded, 0),
    series(30, () => 0),
  );
  assert.deepEqual(
    widths(decoded, 1),
    series(30, (n) => (n < 15 ? 0 : Math.min(100, 10 + (n - 15) * 10))),
  );
});

test("a timeline that is built after a fetch is waited for, and gives the film its length @slow", async (t) => {
  const place = makePlace(t);
  const after = `<script>fetch("width.json").then((reply) => reply.json()).then((width) => setTimeout(() => {
    window.__timelines.main = gsap.timeline({ paused: true }).fromTo("#bar", { width: 0 }, { width, duration: 0.5, ease: "none" });
  }, 600))</script>`;
  const page = film(DARK + bar(0, 'id="bar"'), { ...withTimeline("", { duration: null }), after });
  const decoded = frames(await render(place, makeFilm(place, { ...GSAP, "index.html": page, "width.json": "150" })));
  assert.deepEqual(
    widths(decoded, 0),
    series(15, (n) => n * 10),
  );
});

test("a picture that a script sets is there on that very frame @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  const body =
    '<div id="back" style="position:absolute;inset:0 50% 0 0;background:#f00"></div><img id="image" style="position:absolute;left:50%;width:50%;height:100%">';
  const build = 'tl.call(() => { back.style.backgroundImage = "url(blue.png)"; image.src = "/lime.png" }, [], 0.15)';
  const folder = makeFilm(place, { ...GSAP, "index.html": film(body, withTimeline(build, { duration: 0.3 })) });
  for (const name of ["blue", "lime"])
    synthesize(join(folder, `${name}.png`), `color=${name}:s=2000x2000,format=rgb24`, "-frames:v", "1");
  for (const [index, frame] of frames(await render(place, folder)).entries()) {
    assertColour(frame.at(80, 90), index < 5 ? RED : BLUE, `frame ${index}'s background`);
    assertColour(frame.at(240, 90), index < 5 ? WHITE : GREEN, `frame ${index}'s image`);
  }
});

test("WebGL draws @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  const after = `<script>const gl = document.querySelector("canvas").getContext("webgl");
    addEventListener("hf-seek", ({ detail }) => { gl.clearColor(0, detail.time < 0.1 ? 1 : 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT) })</script>`;
  const folder = makeFilm(
    place,
    film('<canvas width="320" height="180"></canvas>', { after, root: { duration: 0.2 } }),
  );
  for (const capture of ["framebuffer", "screenshot"]) {
    const decoded = frames(await render(place, folder, "--capture", capture));
    decoded.forEach((frame, index) =>
      assertColour(frame.at(160, 90), index < 3 ? GREEN : BLACK, `${capture} frame ${index}`),
    );
  }
});

test("a ratio stays exact across segments", async (t) => {
  const place = makePlace(t);
  const out = await render(place, makeFilm(place, film(fill("#f00", 0, 0.5))), "--fps", "30000/1001", "--workers", "2");
  const { video } = probe(out);
  assert.deepEqual(
    [video.r_frame_rate, video.avg_frame_rate, video.nb_frames, video.duration],
    ["30000/1001", "30000/1001", "30", "1.001000"],
  );
});

test("odd sides are padded with their edge, and the note says so @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  const folder = makeFilm(place, film(fill("#00f"), { root: { width: 321, height: 181, duration: 0.1 } }));
  for (const capture of ["framebuffer", "screenshot"]) {
    const { out, stderr } = await attemptRender(place, folder, "--capture", capture);
    assert.match(stderr, /padded to 322/);
    const [frame] = frames(out);
    assert.deepEqual([frame.width, frame.height], [322, 182]);
    for (const [x, y] of [
      [0, 0],
      [321, 0],
      [0, 181],
      [321, 181],
    ])
      assertColour(frame.at(x, y), BLUE, `${capture} at ${x},${y}`);
  }
});

test("a film as people save it gives the same frames as a clean one", async (t) => {
  const place = makePlace(t);
  const page = (sheet) =>
    film('<p class="words">Łódź 你好 Привет 🎉</p>', {
      head: `<link rel="stylesheet" href="${sheet}">`,
      root: { duration: 0.1 },
    });
  const css = 'body { background: #00f }\n.words::after { content: " é" }\n.words { font-size: 24px }\n';
  const [clean] = frames(await render(place, makeFilm(place, { "index.html": page("a.css"), "a.css": css })));
  assertColour(clean.at(300, 170), BLUE);
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const shouted = page("样式 é/My Style.CSS")
    .replace('<meta charset="utf-8">', "")
    .replace(/<\/?\w+|data-[a-z-]+/g, (name) => name.toUpperCase());
  const folder = makeFilm(place, {
    "Мой фильм.HTML": saved(shouted),
    ["样式 é/My Style.CSS".normalize("NFD")]: saved(css),
  });
  const out = join(place.root, "new folder", "-片 %d 'x'.MP4");
  const { status, stderr } = await run(place, ["render", folder, "--entry", "Мой фильм.HTML", "--out", out]);
  assert.equal(status, 0, stderr);
  assert.ok(frames(out)[0].bytes.equals(clean.bytes));
});

test("a progress bar is drawn on a terminal, and only there @slow", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film(fill("#f00")));
  const env = { ...place.env, TERM: "xterm", BINARY, FILM: folder };
  const terminal = spawnSync(
    "script",
    ["-qec", 'stty cols 80 rows 24; "$BINARY" render "$FILM" --out a.mp4', "/dev/null"],
    { env, cwd: place.root, encoding: "utf8" },
  );
  assert.match(terminal.stdout, /rendering.*\d+\/30 frames/);
  assert.equal((await attemptRender(place, folder)).stderr, "");
});

test("a worker that takes over the reference browser finds nothing that the film stored in it @slow", async (t) => {
  const place = makePlace(t);
  const after = `<script>document.body.style.opacity = localStorage.seen || sessionStorage.seen || document.cookie ? 0 : 1;
    localStorage.seen = sessionStorage.seen = document.cookie = "a=1";
    addEventListener("hf-seek", ({ detail }) => (count.textContent = detail.time))</script>`;
  const page = film(`${fill("red", 0, 20)}<p id="count"></p>`, { root: { duration: 20, fonts: "local" }, after });
  const video = frames(await render(place, makeFilm(place, page)));
  assert.equal(video.length, 600);
  video.forEach((frame, at) => assertColour(frame.at(300, 170), RED, `frame ${at}`));
});
