// A plan's folder, from which other machines render its tasks.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FFMPEG } from "./support/ffmpeg.mjs";
import { BLUE, GREEN, RED, assertColour, fill, film, frames, level, samples, synthesize } from "./support/media.mjs";
import { copyFilm, makePlace, run, useOwnCache, wideTest, writeFiles, writeScript } from "./support/place.mjs";
import { fontRelease, pack, serveRegistry, systemFont } from "./support/registry.mjs";
import { makeFilm } from "./support/render.mjs";
import { CARD } from "./support/rows.mjs";

const stepper =
  (place) =>
  (flags, env = {}) =>
    run(place, ["render", "--plan", "shared 好", ...flags], { env });

test("a plan's segments, rendered apart and in any order, join into the film", async (t) => {
  const place = makePlace(t);
  const page = film(`${fill("red", 0, 1.5)}${fill("blue", 1.5, 2)}<audio src="tone.wav" data-start="0"></audio>`, {
    root: { duration: 3.5 },
  });
  const folder = makeFilm(place, page);
  synthesize(join(folder, "tone.wav"), "sine=d=3.5");
  const step = (...flags) => stepper(place)(flags);
  const planned = await step(folder, "--segment-seconds", "2", "--fps", "30000/1001", "--from", "1");
  assert.deepEqual([planned.stdout, planned.stderr], ["2\n", ""]);
  assert.equal((await step("--segment", "1")).status, 0);
  assert.match((await step("--join", "--out", "film.mp4")).stderr, /missing or damaged: 0\./);
  assert.match((await step("--segment", "2")).stderr, /segments 0 to 1, and no 2/);
  assert.match((await step("--segment", "0", "--fps", "10")).stderr, /cannot be used with/);
  writeFiles(folder, { "index.html": page.replace("red", "lime") });
  assert.match((await step("--segment", "0")).stderr, /index\.html is not what it was/);
  // As on a machine that has the film at another path.
  const copy = makeFilm(place, { "index.html": page, "tone.wav": readFileSync(join(folder, "tone.wav")) });
  assert.equal((await step(copy, "--segment", "0")).status, 0);
  assert.match((await step("--join", "--out", "film.mp4")).stderr, /index\.html is not what it was/);
  const { stdout, stderr } = await step(copy, "--join", "--out", "film.mp4");
  assert.equal(stdout, `${join(place.workspace, "film.mp4")}\n`, stderr);
  const joined = frames(stdout.trim());
  assert.equal(joined.length, 76);
  joined.forEach((frame, index) => assertColour(frame.at(9, 9), index < 16 ? RED : BLUE, `frame ${index}`));
  assert.ok(level(samples(stdout.trim()), 0.1, 2.4) > -30);
});

test("a node needs no network and no cache, and is refused if it would draw otherwise @slow", async (t) => {
  const place = makePlace(t);
  useOwnCache(place);
  const registry = await serveRegistry(place, [
    pack(place, "late", "1.0.0", { "index.js": 'document.body.style.background = "#0f0"' }),
    fontRelease(place, "@fontsource/lobster", { 400: systemFont("DejaVu Sans") }),
  ]);
  place.env.npm_config_registry = registry.url;
  const late = 'setTimeout(() => import("https://cdn.jsdelivr.net/npm/late@1/index.js"), 600)';
  const page = film('<p style="font: 30px Lobster">Hi</p>', { root: { fps: 5 }, after: `<script>${late}</script>` });
  const step = stepper(place);
  assert.equal((await step([makeFilm(place, page)])).stdout, "1\n");
  registry.isDown = true;
  registry.take();
  const node = { XDG_CACHE_HOME: join(place.root, "node-cache") };

  const fonts = writeFiles(join(place.root, "more"), { "fonts/own.ttf": systemFont("DejaVu Sans").subarray(0, -4) });
  const other = `case "$*" in -encoders) "${FFMPEG}" "$@" 2>&1 | sed 's/^ffmpeg version /&0./' ;; *) exec "${FFMPEG}" "$@" ;; esac`;
  for (const [what, env] of [
    ["set of fonts", { XDG_DATA_HOME: fonts }],
    ["locale", { TZ: "Asia/Tokyo" }],
    ["FFmpeg", { MOTIONBOX_FFMPEG: writeScript(place, "other", other), MOTIONBOX_UNCONFINED_FFMPEG: "1" }],
  ])
    assert.match((await step(["--segment", "0"], { ...node, ...env })).stderr, RegExp(`NODE_MISMATCH: .* ${what} is`));
  assert.equal((await step(["--segment", "0"], node)).stderr, "");
  const { stdout, stderr } = await step(["--join", "--out", "film.mp4"], node);
  assertColour(frames(stdout.trim())[4].at(300, 170), GREEN, stderr);
  assert.deepEqual(registry.take(), []);

  const path = join(place.workspace, "shared 好/plan.json");
  writeFiles(join(path, ".."), { "plan.json": readFileSync(path, "utf8").replace(/Chrome\/\d+/, "Chrome/99") });
  assert.match((await step(["--segment", "0"])).stderr, /Chromium is \S+, and the plan's is \S*Chrome\/99/);
});

wideTest("the rows of a plan are tasks of ten videos", async (t) => {
  const place = makePlace(t);
  const rows = Array.from({ length: 11 }, (_, at) => ({
    name: at === 3 ? "boom" : "A",
    tint: at < 10 ? "#f00" : "#00f",
  }));
  writeFiles(place.workspace, { "rows.json": JSON.stringify(rows) });
  const step = stepper(place);
  assert.equal((await step([makeFilm(place, CARD), "--rows", "rows.json", "--out", "{row}.mp4"])).stdout, "2\n");
  assert.match((await step(["--segment", "1"], { TZ: "Asia/Tokyo" })).stderr, /NODE_MISMATCH/);
  assert.equal((await step(["--segment", "1"])).status, 0);
  assert.match((await step(["--join"])).stderr, /missing or damaged: 0\./);
  assert.equal((await step(["--segment", "0"])).status, 0);
  const { stdout, stderr } = await step(["--join"]);
  assert.match(stderr, /row 4: .*it went off[^]*10 made, 0 there already, 1 failed/);
  assertColour(frames(stdout.trim().split("\n").at(-1))[9].at(9, 9), BLUE);
});

wideTest("a file over 1 GiB is known by its content, on any machine", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(
    place,
    film('<video src="big.mp4" muted data-start="0"></video>', { root: { duration: 0.1 } }),
  );
  const [big, copy] = [join(folder, "big.mp4"), join(place.workspace, "copy")];
  synthesize(big, "color=red:s=320x180:d=1", "-pix_fmt", "yuv420p");
  // Zeros are a last box of no length.
  truncateSync(big, 2 ** 30 + 999);
  const step = stepper(place);
  assert.equal((await step([folder])).status, 0);
  mkdirSync(copy);
  copyFilm(folder, copy);
  assert.equal((await step([copy, "--segment", "0"])).stderr, "");
  const { mtime } = statSync(big);
  copyFileSync(synthesize(join(place.root, "blue.mp4"), "color=blue:s=320x180:d=1", "-pix_fmt", "yuv420p"), big);
  truncateSync(big, 2 ** 30 + 999);
  utimesSync(big, mtime, mtime);
  assert.match((await step(["--segment", "0"])).stderr, /big\.mp4 is not what it was/);
});
