// Animation libraries, the clock and readiness: each follows film time, or the render names what went wrong.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Gauges, during } from "./support/gauges.mjs";
import { BLUE, GREEN, RED, assertColour, film, frames, synthesize } from "./support/media.mjs";
import { ROOT, makePlace } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";

const library = (path) => readFileSync(join(ROOT, "node_modules", path));
const LOTTIE = { "lottie.min.js": library("lottie-web/build/player/lottie.min.js") };

/** A white bar that grows from 10 px by 10 px a frame, for 4 frames at 10 a second. */
const LOTTIE_BAR = JSON.stringify({
  ...{ v: "5.7.0", fr: 10, ip: 0, op: 4, w: 100, h: 6, assets: [] },
  layers: [
    {
      ...{ ty: 1, sw: 100, sh: 6, sc: "#ffffff", ip: 0, op: 4, st: 0 },
      ks: {
        ...{ o: { a: 0, k: 100 }, r: { a: 0, k: 0 }, p: { a: 0, k: [0, 0, 0] }, a: { a: 0, k: [0, 0, 0] } },
        s: {
          a: 1,
          k: [
            { t: 0, s: [10, 100, 100], o: { x: [0, 0, 0], y: [0, 0, 0] }, i: { x: [1, 1, 1], y: [1, 1, 1] } },
            { t: 4, s: [50, 100, 100] },
          ],
        },
      },
    },
  ],
});

test("Lottie and anime.js follow film time, and a Lottie gives a film its length", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const box = (id, width) => `<div id="${id}" style="${g.place(id, width)}width:100px;font-size:0"></div>`;
  const body = [
    box("once", (n) => 10 + Math.min(3, n) * 10),
    box("looped", (n) => 10 + (n % 4) * 10),
    box("on-canvas", (n) => 10 + Math.min(3, n) * 10),
    `<div data-composition-id="late" data-no-timeline data-start="0.6">
      ${box("in-scene", (n) => (n < 6 ? 0 : 10 + (n - 6) * 10))}</div>`,
    g.bar("listed", (n) => Math.min(150, n * 30)),
    g.bar("running", (n) => n * 20),
    g.bar("version-4", (n) => Math.max(0, n - 2) * 10),
  ];
  const head = `<script src="lottie.min.js"></script><script src="anime.min.js"></script>`;
  const after = `<script>
    const play = (id, options) => lottie.loadAnimation({ container: document.getElementById(id), path: "bar.json", loop: false, ...options });
    window.__hfLottie = [play("once", { autoplay: false })];
    play("looped", { loop: true }); play("on-canvas", { renderer: "canvas" }); play("in-scene");
    window.__hfAnime = [anime({ targets: "#listed", width: [0, 150], duration: 500, easing: "linear", autoplay: false })];
    anime({ targets: "#running", width: [0, 200], duration: 1000, easing: "linear" });
  </script><script type="module">
    import { createTimeline } from "./anime4.min.js";
    __hfAnime.push(createTimeline({ autoplay: false }).add("#version-4", { width: [0, 100], duration: 1000, ease: "linear" }, 200));
  </script>`;
  const folder = makeFilm(place, {
    ...LOTTIE,
    "anime.min.js": library("animejs/lib/anime.min.js"),
    "anime4.min.js": library("animejs4/dist/bundles/anime.esm.min.js"),
    "bar.json": LOTTIE_BAR,
    "index.html": g.film(body.join(""), { root: { duration: null }, head, after }),
  });
  g.assertIn(await render(place, folder, "--workers", "2"));
});

test("Three.js draws from a timeline, with its texture there on the first frame", async (t) => {
  const place = makePlace(t);
  const head = `<script src="gsap.js"></script>
    <script type="importmap">{ "imports": { "three": "./vendor/three.module.js" } }</script>`;
  const after = `<script type="module">
    import * as THREE from "three";
    const { colour } = await (await fetch("scene.json")).json();
    const renderer = new THREE.WebGLRenderer({ canvas: document.querySelector("canvas") });
    const [scene, camera] = [new THREE.Scene(), new THREE.OrthographicCamera(0, 320, 180, 0, -1, 1)];
    scene.background = new THREE.Color(colour);
    const map = new THREE.TextureLoader().load("lime.png");
    const square = new THREE.Mesh(new THREE.PlaneGeometry(80, 80), new THREE.MeshBasicMaterial({ map }));
    square.position.set(40, 90, 0);
    scene.add(square);
    window.__timelines.main = gsap.timeline({ paused: true, onUpdate: () => renderer.render(scene, camera) })
      .to(square.position, { x: 280, duration: 0.3, ease: "none" });
  </script>`;
  const root = { "no-timeline": null, duration: 0.6, fps: 10 };
  const folder = makeFilm(place, {
    ...GSAP,
    "vendor/three.module.js": library("three/build/three.module.js"),
    "vendor/three.core.js": library("three/build/three.core.js"),
    "scene.json": '{ "colour": "#00f" }',
    "index.html": film('<canvas width="320" height="180"></canvas>', { root, head, after }),
  });
  synthesize(join(folder, "lime.png"), "color=lime:s=64x64,format=rgb24", "-frames:v", "1");
  const decoded = frames(await render(place, folder));
  assert.equal(decoded.length, 6);
  for (const [index, frame] of decoded.entries()) {
    for (const cell of [0, 1, 2, 3])
      assertColour(frame.at(40 + cell * 80, 90), cell === Math.min(3, index) ? GREEN : BLUE, `${cell} of ${index}`);
  }
});

test("an animated GIF is timed from its start, and loops as its file or its tag says @slow", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const picture = (name, width, attributes) => `<img ${attributes} style="${g.place(name, width)}">`;
  const [looped, held] = [(n) => 10 + (n % 3) * 10, (n) => 10 + Math.min(2, n) * 10];
  const body = [
    picture("for ever", looped, 'src="loop.gif"'),
    picture("once", held, 'src="once.gif" data-start="0" data-duration="1"'),
    picture(
      "late",
      (n) => (n < 2 || n >= 8 ? 0 : looped(n - 2)),
      'src="loop.gif" data-start="0.2" data-duration="0.6"',
    ),
    picture("told to loop", looped, 'src="once.gif" data-start="0" data-duration="1" data-loop'),
    picture("told not to", held, 'src="loop.gif" data-start="0" data-duration="1" data-loop="false"'),
  ];
  const folder = makeFilm(place, g.film(body.join("")));
  const source = "color=s=40x6:r=10:d=0.3,format=gray,geq='255*lt(X,10+10*N)'";
  synthesize(join(folder, "loop.gif"), source, "-loop", "0");
  synthesize(join(folder, "once.gif"), source, "-loop", "-1");
  g.assertIn(await render(place, folder, "--workers", "2"));
});

test("clocks, timers, transitions and frames of other pages run on film time @slow", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const tenths = (n) => n * 10;
  const body = [
    ...["date", "performance", "stamp", "event", "ticker"].map((id) => g.bar(id, tenths)),
    "<style>@keyframes grow { from { width: 0 } to { width: 300px } }</style>",
    g.bar("year", 100),
    // The clock moves after the timelines, so their callbacks at 0.2 s set these at 0.1 s.
    g.bar("timeout", during(4, 10)),
    g.bar("cleared", 0),
    g.bar("interval", (n) => Math.max(0, Math.floor((n - 1) / 2)) * 10),
    g.bar("in-due-order", during(2, 10)),
    g.bar("soon-after-load", 100),
    g.bar("long-after-load", during(7, 10)),
    g.bar("late-css", (n) => Math.max(0, n - 2) * 30),
    g.bar("waited-for", (n) => n * 10 + 5),
    g.bar("transition", (n) => Math.min(100, Math.max(0, n - 2) * 20), "", "width:0;transition:width 0.5s linear"),
    g.bar("late-waapi", (n) => Math.max(0, n - 1) * 30),
    `<iframe src="inner.html" style="${g.place("iframe", tenths)}border:0"></iframe>`,
  ];
  const build = `
    const loaded = Date.now(), log = [];
    setTimeout(() => setTimeout(() => size("soon-after-load", 100), 200), 200);
    setTimeout(() => size("long-after-load", 100), 650);
    holds("year", new Date().getUTCFullYear() === 1970 && new Date(2020, 5).getFullYear() === 2020);
    requestAnimationFrame(function draw(stamp) {
      size("date", (new Date() - loaded) / 10); size("performance", performance.now() / 10); size("stamp", stamp / 10);
      requestAnimationFrame(draw);
    });
    gsap.fromTo("#ticker", { width: 0 }, { width: 100, duration: 1, ease: "none" });
    addEventListener("hf-seek", ({ detail }) => {
      size("event", __hfThreeTime * 100);
      detail.waitUntil(fetch("inner.html").then(() => size("waited-for", detail.time * 100 + 5)));
    });
    tl.call(() => {
      let ticks = 0;
      setTimeout(() => size("timeout", 100), 250);
      clearTimeout(setTimeout(() => size("cleared", 100), 10));
      setInterval(() => size("interval", ++ticks * 10), 200);
      setTimeout(() => holds("in-due-order", log.join() === "sooner"), 60);
      setTimeout(() => log.push("sooner"), 30);
      size("transition", 100);
      document.getElementById("late-css").style.animation = "grow 1s linear";
      document.getElementById("late-waapi").animate({ width: ["0px", "300px"] }, 1000);
    }, [], 0.2)`;
  const folder = makeFilm(place, {
    ...GSAP,
    "index.html": g.film(body.join(""), withTimeline(build)),
    "inner.html": `<!doctype html><body style="margin:0"><div id="bar" style="height:6px;background:#fff"></div>
      <script>(function draw() { bar.style.width = Date.now() / 10 + "px"; requestAnimationFrame(draw) })()</script>`,
  });
  g.assertIn(await render(place, folder, "--workers", "2"));
});

test("the first frame waits for all that a film says it is building @slow", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const body = [
    ...["build-ready", "chained", "tailwind", "on-load", "image"].map((id) => g.bar(id, 100)),
    g.bar("after-fonts", (n) => 10 + n * 10),
    g.bar("hand-made", (n) => 20 + n * 10),
    '<div data-composition-id="child" data-start="0"></div>',
  ];
  const after = `<script>
    const later = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    __hf.buildReady.first = later(700).then(() => {
      holds("build-ready", true);
      __hf.buildReady.second = later(300).then(() => holds("chained", true));
    });
    window.__tailwindReady = later(500).then(() => holds("tailwind", true));
    window.onload = () => holds("on-load", document.readyState === "complete");
    Object.assign(new Image(), { onload: () => holds("image", true), src: "dot.svg" });
    window.__timelines = { ...window.__timelines };
    window.__timelines.child = { duration: () => 1, seek: (time) => size("hand-made", 20 + time * 100) };
    document.fonts.ready.then(() => later(200)).then(() => requestAnimationFrame(() => {
      window.__timelines.main = gsap.timeline({ paused: true }).fromTo("#after-fonts", { width: 10 }, { width: 40, duration: 0.3, ease: "none" });
      window.__hfForceTimelineRebind?.();
    }));
  </script>`;
  const folder = makeFilm(place, {
    ...GSAP,
    "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
    "index.html": g.film(body.join(""), { ...withTimeline("", { duration: 0.3 }), after }),
  });
  g.assertIn(await render(place, folder), 3);
});

const GROW =
  'gsap.timeline({ paused: true }).fromTo("#late", { width: 10 }, { width: 40, duration: 0.3, ease: "none" })';
const OTHER = "gsap.timeline({ paused: true }).to({}, { duration: 1 })";
const INLINE = '<div data-composition-id="child" data-start="0"></div>';

for (const [name, early, late, markup] of [
  ["the root's, after one that names no composition", "stray", "main", ""],
  ["the root's, after an inline composition's", "child", "main", INLINE],
  ["an inline composition's, after the root's", "main", "child", INLINE],
]) {
  test(`a late timeline is waited for: ${name} @slow`, async (t) => {
    const [place, g] = [makePlace(t), new Gauges()];
    const after = `<script>window.__timelines.${early} = ${OTHER};
      setTimeout(() => { window.__timelines.${late} = ${GROW} }, 900)</script>`;
    const page = g.film(g.bar("late", (n) => 10 + n * 10) + markup, { ...withTimeline("", { duration: 0.3 }), after });
    g.assertIn(await render(place, makeFilm(place, { ...GSAP, "index.html": page })), 3);
  });
}

test("a timeline that is registered after the film began fails the render", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const build = `tl.call(() => setTimeout(() => { window.__timelines.child = ${GROW} }, 50), [], 0.2)`;
  const folder = makeFilm(place, { ...GSAP, "index.html": g.film(g.bar("late", 0) + INLINE, withTimeline(build)) });
  const { out, status, stderr } = await attemptRender(place, folder);
  assert.deepEqual([status, existsSync(out)], [1, false], stderr);
  assert.match(stderr, /the timeline "child" was registered after the film began/);
});

test("random numbers are those that HyperFrames gives", async (t) => {
  const [place, g] = [makePlace(t), new Gauges()];
  const after = `<script>
    const filled = (array) => crypto.getRandomValues(array).join();
    holds("number", Math.random() * 2 ** 32 === 1541420728);
    holds("bytes", filled(new Uint8Array(6)) === "228,121,28,27,172,234");
    holds("words", filled(new Uint32Array(2)) === "436270539,1292797714")</script>`;
  const body = ["number", "bytes", "words"].map((id) => g.bar(id, 100)).join("");
  const folder = makeFilm(place, { "index.html": g.film(body, { root: { duration: 0.1 }, after }) });
  g.assertIn(await render(place, folder), 1);
});

/** A film whose scene, on its own line 3, runs `script` on a red box. */
const withScene = (script, files = GSAP) => ({
  ...files,
  "index.html": film('<div data-composition-id="scene" data-composition-src="scenes/one.html" data-start="0"></div>', {
    root: { duration: 0.1 },
    head: Object.keys(files)
      .map((name) => `<script src="${name}"></script>`)
      .join(""),
  }),
  "scenes/one.html": `<template><div data-composition-id="scene" data-width="320" data-height="180">
    <div id="box" style="height:180px;background:#00f"></div>
    <script>${script}</script></div></template>`,
});
const BUILD = 'const tl = gsap.timeline({ paused: true }).set("#box", { background: "#f00" }).to({}, { duration: 1 })';
const REGISTER = "window.__timelines.scene = tl";

test("a scene that builds and registers its timeline renders", async (t) => {
  const place = makePlace(t);
  assertColour(frames(await render(place, makeFilm(place, withScene(`${BUILD}; ${REGISTER}`))))[0].at(160, 90), RED);
});

const BROKEN = {
  throws: [withScene(`${BUILD}; ${REGISTER};\nnoSuchFunction()`), /scenes\/one\.html:4: .*noSuchFunction is not/],
  "lacks its library": [withScene(`${BUILD}; ${REGISTER}`, {}), /scenes\/one\.html:3: .*gsap is not defined/],
  "never registers its timeline": [withScene(BUILD), /scenes\/one\.html never registered a timeline for "scene"/],
  "registers under another name": [withScene(`${BUILD}; window.__timelines.other = tl`), /__timelines\["scene"\]/],
  "imports a missing module": [withScene('import("./gone.js")'), /gone\.js/],
  "fails to build": [withScene('__hf.buildReady.map = Promise.reject(new Error("no tiles"))'), /no tiles/],
  "fails to draw a frame": [
    withScene('addEventListener("hf-seek", ({ detail }) => detail.waitUntil(Promise.reject(new Error("no pixels"))))'),
    /frame 0: .*no pixels/s,
  ],
  "loads a damaged Lottie": [
    { ...withScene('lottie.loadAnimation({ container: box, path: "a.json" })', LOTTIE), "a.json": "Not found" },
    /Lottie animation a never loaded/,
  ],
};

for (const [name, [files, pattern]] of Object.entries(BROKEN)) {
  test(`a scene that ${name} fails the render, which names the cause`, async (t) => {
    const place = makePlace(t);
    const { out, status, stderr } = await attemptRender(place, makeFilm(place, files));
    assert.deepEqual([status, existsSync(out)], [1, false], stderr);
    assert.match(stderr, pattern);
  });
}
