// The Studio shows and plays what an export would hold.
import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertAlike, openAtFullSize } from "./support/likeness.mjs";
import { BLUE, GREEN, RED, assertNear, fill, film, numberOf, numbered, samples } from "./support/media.mjs";
import { synthesize, toneLevel, wav } from "./support/media.mjs";
import { makePlace, run, until, useOwnCache, writeFiles } from "./support/place.mjs";
import { GSAP, makeFilm, withTimeline } from "./support/render.mjs";
import { IS_FIREFOX, at, colourOf, filmFrame, goToFrame, newPage, open, press } from "./support/studio.mjs";
import { reloaded, says, shows, startStudio } from "./support/studio.mjs";

const box = (id, y) => `<div id="${id}" style="${at(0, y, 4, 10)};background:#00f"></div>`;

test("what scripts have done is as in an export, stepping forwards, backwards and at random", async (t) => {
  const place = makePlace(t);
  const part = `<template><div data-composition-id="part" data-no-timeline><template id="dot"><i style="${at(60, 0, 20, 20)};background:#0f0"></i></template>
    <script>
      const root = document.querySelector("[data-composition-id]");
      root.append(Object.assign(document.createElement("b"), { style: "${at(0, 0, 20, 20)};background:#f00" }));
      root.append(document.importNode(document.getElementById("dot").content, true), document.createTextNode(""));
      root.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg")).style = "${at(30, 0, 20, 20)};background:#ff0";
    </script></div></template>`;
  const body = `<div data-composition-id="part" data-composition-src="part.html" data-start="0" data-no-timeline></div>
    ${box("called", 30)}${box("counted", 50)}${box("timed", 70)}${box("stored", 90)}
    <canvas width="320" height="20" style="${at(0, 110, 320, 20)}"></canvas>`;
  const script = `const grow = (id, by) => (document.getElementById(id).style.width = document.getElementById(id).offsetWidth + by + "px");
    const pen = document.querySelector("canvas").getContext("2d");
    tl.call(grow, ["called", 50], 0.3).call(grow, ["called", 70], 0.6);
    tl.to({}, { duration: 1, onUpdate: () => pen.fillRect(Math.floor(300 * Math.random()), 0, 2, 20) }, 0);
    (function count() { grow("counted", 3); requestAnimationFrame(count) })();
    setInterval(grow, 200, "timed", 20);
    grow("stored", localStorage.seen ? 100 : 10); localStorage.seen = 1`;
  const folder = makeFilm(place, { ...GSAP, "part.html": part, "index.html": film(body, withTimeline(script)) });
  const studio = await openAtFullSize(place, folder);
  await assertAlike(place, folder, studio, [0, 1, 20, 20, 19, 4, 29, 10], 30);

  // It plays through the loop's end, and rests wherever the key finds it.
  await goToFrame(studio.page, 28);
  const first = await filmFrame(studio.page);
  await press(studio.page, "Play");
  await until("a new load plays", () => first.isDetached());
  await press(studio.page, "Pause");
  const rested = await studio.page.locator("iframe[data-frame]:not(.loading)").getAttribute("data-frame");
  await assertAlike(place, folder, studio, [Number(rested)], 30);
});

test("an observer of size is told on its frame, however late the browser paints @slow", async (t) => {
  const place = makePlace(t);
  const script = `tl.to("#watched", { width: 304, duration: 1, ease: "none" });
    new ResizeObserver(([{ contentRect }]) => (told.style.width = contentRect.width + "px")).observe(watched)`;
  const page = film(box("watched", 0) + box("told", 20), withTimeline(script));
  const folder = makeFilm(place, { ...GSAP, "index.html": page });
  const studio = await openAtFullSize(place, folder);
  // A frame that lies outside the window is not painted.
  const moveTo = (left) => studio.page.locator("#screen").evaluate(({ style }, left) => (style.left = left), left);
  await moveTo("-9000px");
  await sleep(300);
  await Promise.all([goToFrame(studio.page, 2), sleep(1000).then(() => moveTo("0"))]);
  await assertAlike(place, folder, studio, [2], 30);
});

const FOOTAGE = [
  ["a.webm", 30, "-c:v", "libvpx-vp9", "-b:v", "0"],
  ["b.mp4", "30000/1001", "-c:v", "libx264"],
  ["c.mp4", 24, "-c:v", "libx265", "-x265-params", "log-level=error", "-pix_fmt", "yuv420p10le"],
  ["d.mov", 25, "-c:v", "prores_ks"],
];

test("footage of any codec and rate shows an export's frame, and one that browsers lack plays from a cached proxy @slow", async (t) => {
  const place = makePlace(t);
  useOwnCache(place);
  delete place.env.MOTIONBOX_RENDER_CACHE_MB;
  const videos = FOOTAGE.map(
    ([name], row) => `<video src="${name}" data-start="0" muted loop style="${at(0, 40 * row, 64, 36)}"></video>`,
  );
  const wide = `<video src="wide.mov" data-start="0" muted loop style="position:absolute;left:100px;top:0"></video>`;
  const folder = makeFilm(place, film(videos.join("") + wide, { root: { duration: 600 } }));
  for (const [name, rate, ...options] of FOOTAGE) numbered(join(folder, name), rate, 2, ...options);
  synthesize(join(folder, "wide.mov"), "color=blue:s=1600x100:r=5:d=2", "-c:v", "prores_ks");
  const studio = await openAtFullSize(place, folder);
  const { page } = studio;
  // Browsers differ a little in how they decode a JPEG's colours.
  await assertAlike(place, folder, studio, [1, 2, 52, 50], 30, IS_FIREFOX ? { levels: 8 } : {});
  const numbers = [];
  for (const row of FOOTAGE.keys()) numbers.push(numberOf(await colourOf(page, [0.1, (40 * row + 18) / 180])));
  assert.deepEqual(numbers, [50, 49, 40, 41]);

  await press(page, "Play");
  const playing = `[...document.querySelectorAll("video")].map((video) => {
    const { paused, readyState, currentTime } = __motionbox.media.real(video);
    return !paused && readyState > 1 && Math.abs(currentTime - video.currentTime) < 0.2 && video.offsetWidth;
  })`;
  const frame = await filmFrame(page);
  await until("the browser plays each in step, at its own size", async () => {
    return String(await frame.evaluate(playing)) === "64,64,64,64,1600";
  });
  await until("the proxy shows", async () => (await colourOf(page, [0.6, 0.2]))[0] < 30);
  await press(page, "Pause");
  const rested = await page.locator("iframe[data-frame]:not(.loading)").getAttribute("data-frame");
  await assertAlike(place, folder, studio, [Number(rested)], 30, IS_FIREFOX ? { levels: 8 } : {});
  const cache = join(place.env.XDG_CACHE_HOME, "motionbox/renders");
  assert.equal(existsSync(cache) && readdirSync(cache).filter((name) => name.endsWith(".0")).length, 3);

  await reloaded(page, () => synthesize(join(folder, "wide.mov"), "color=red:s=1600x100:r=5:d=2", "-c:v", "prores_ks"));
  await until("the new file shows", async () => (await colourOf(page, [0.6, 0.2]))[0] > 200);
});

test("the page plays the export's mix in step with the picture, at localhost too, and on through an edit @slow", async (t) => {
  const place = makePlace(t);
  const lane = {
    lanes: [
      {
        target: "volume",
        points: [
          { t: 0, v: 1 },
          { t: 1, v: 1 },
          { t: 1.01, v: 0.25 },
        ],
      },
    ],
  };
  const withSound = (colour) =>
    film(
      `${fill(colour, 0, 4)}<audio src="low.wav" data-start="0" data-volume="2" data-automation='${JSON.stringify(lane)}'></audio>
      <audio id="high" src="high.wav" data-start="1"></audio>`,
      { root: { duration: 4 }, after: `<script>setTimeout(() => (high.volume = 0.5), 2000)</script>` },
    );
  const tone = (hertz) => wav(4, (time) => 0.2 * Math.sin(2 * Math.PI * hertz * time));
  const folder = makeFilm(place, { "index.html": withSound("#f00"), "low.wav": tone(300), "high.wav": tone(2000) });
  const { url } = await startStudio(place, folder);
  assert.match(url, /localhost/);
  const page = await open(await newPage(place), url);
  const audio = page.locator("#sound[src]");
  await audio.waitFor({ state: "attached" });
  const source = await audio.evaluate(({ src }) => src);
  writeFileSync(join(place.root, "heard.flac"), Buffer.from(await (await fetch(source)).arrayBuffer()));
  const heard = samples(join(place.root, "heard.flac"));
  const levels = [
    [300, 0.2],
    [300, 1.2],
    [2000, 1.2],
    [2000, 2.2],
  ].map(([hertz, from]) => toneLevel(heard, hertz, from, from + 0.6));
  assertNear(
    levels,
    [0.4, 0.1, 0.2, 0.1].map((gain) => 20 * Math.log10(gain)),
    0.1,
    "the levels",
  );
  const out = join(place.root, "film.mov");
  assert.equal((await run(place, ["render", folder, "--out", out, "--fps", "30"])).status, 0);
  assert.deepEqual(heard, samples(out));

  const isInStep = () =>
    audio.evaluate(({ paused, muted, volume, currentTime, ownerDocument }) => {
      const shown = Number(ownerDocument.getElementById("now").textContent);
      return !paused && !muted && volume === 1 && shown > 0.5 && Math.abs(currentTime - shown) < 0.1;
    });
  await press(page, "Play");
  await until("sound and picture run together", isInStep);
  await press(page, "Pause");
  await until("the sound rests", () => audio.evaluate(({ paused }) => paused));
  await reloaded(page, () => writeFiles(folder, { "index.html": withSound("#0f0") }));
  await goToFrame(page, 0);
  await press(page, "Play");
  await until("they run together again", isInStep);
  await shows(page, GREEN);
  assert.equal(await audio.evaluate(({ src }) => src), source);
  await page.keyboard.press("m");
  await until("it is muted", () => audio.evaluate(({ muted }) => muted));
  await reloaded(page, () => writeFiles(folder, { "index.html": film(fill("#00f")) }));
  await audio.waitFor({ state: "detached" });
});

test("a script that never ends is named, and mending the file brings the preview back @slow", async (t) => {
  const place = makePlace(t);
  const looping = (script) => film(fill("#00f"), { after: `<script>${script}</script>` });
  const folder = makeFilm(place, film(fill("#f00")));
  // The page and the films have one host name here, as under an agent.
  const page = await open(
    await newPage(place),
    (await startStudio(place, folder)).url.replace("localhost", "127.0.0.1"),
  );
  writeFiles(folder, { "index.html": looping("for (;;);") });
  await says(page, "#problems", "running for ever");
  await goToFrame(page, 3);
  await reloaded(page, () => writeFiles(folder, { "index.html": looping("setTimeout(() => { for (;;); }, 500)") }));
  await shows(page, BLUE);
  await page.locator("#scrub").fill("20");
  await page.locator("iframe:not([data-frame], .loading)").waitFor();
  await reloaded(page, () => writeFiles(folder, { "index.html": film(fill("#f00")) }));
  await shows(page, RED);
  assert.equal(await page.locator("#problems").textContent(), "");
  await goToFrame(page, 25);
});
