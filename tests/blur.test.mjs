// Motion blur, against the exposure of a white bar that is worked out here.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { openAtFullSize } from "./support/likeness.mjs";
import { assertNear, film, frames, numbered, numberOf } from "./support/media.mjs";
import { WINDOWED, makePlace, run, wideTest, writeFiles } from "./support/place.mjs";
import { GSAP, makeFilm, render, withTimeline } from "./support/render.mjs";
import { goToFrame } from "./support/studio.mjs";

const STYLE = `<style>body { background: #000 } i, canvas { position: absolute; left: 0 }
  i { width: 8px; height: 16px; background: #fff } #css { animation: run 1s linear both } @keyframes run { to { translate: 320px } }</style>`;
const ROOT = { width: 192, height: 96, fps: 10, duration: 0.5 };

/** Each bar moves 32 pixels a frame, in a row of its own. Callbacks on and between frames are counted in the last row. */
function bars(root = {}) {
  const build = `const at = { x: 0 }, pen = canvas.getContext("2d"); let calls = 0; pen.fillStyle = "#fff";
    const draw = () => (pen.clearRect(0, 0, 192, 16), pen.fillRect(Math.round(at.x), 0, 8, 16));
    tl.to("#tween, #off", { x: 320, duration: 1, ease: "none" }, 0).to(at, { x: 320, duration: 1, ease: "none", onUpdate: draw }, 0);
    for (const time of [0.1, 0.11, 0.19, 0.2]) tl.call(() => (count.style.left = ++calls * 16 + "px"), [], time)`;
  const body = `<i id="tween" style="top: 0"></i><i id="css" style="top: 16px"></i>
    <canvas id="canvas" width="192" height="16" style="top: 32px"></canvas>
    <div data-motion-blur="off"><i id="off" style="top: 48px"></i></div><i id="count" style="top: 80px"></i>`;
  const page = withTimeline(build, { ...ROOT, ...root });
  return { ...GSAP, "index.html": film(body, { ...page, head: page.head + STYLE }) };
}

const toLevel = (light) => 255 * (light <= 0.0031308 ? light * 12.92 : 1.055 * light ** (1 / 2.4) - 0.055);
const from = (first) => Array.from({ length: 8 }, (_, sample) => first + 2 * sample);

/** The row of a bar that is pictured at each of these offsets from `x`. */
const exposed = (x, offsets, level = toLevel) =>
  Array.from({ length: 192 }, (_, at) =>
    level(offsets.filter((offset) => at >= x + offset && at < x + offset + 8).length / offsets.length),
  );

function assertRows(frame, rows, tolerance) {
  for (const [y, wanted] of Object.entries(rows)) {
    const levels = wanted.map((_, x) => frame.at(x, Number(y))[1]);
    assertNear(levels, wanted, tolerance, `row ${y}`);
  }
}

async function still(place, folder, ...flags) {
  const { status, stderr } = await run(place, ["look", folder, "--at", "0.3", "--out", "still", ...flags]);
  assert.equal(status, 0, stderr);
  return frames(join(place.workspace, "still/frame-000003.png"))[0];
}

test("--blur exposes all that moves in linear light, and no callback fires twice", async (t) => {
  const place = makePlace(t, WINDOWED);
  const [folder, trail] = [makeFilm(place, bars()), exposed(96, from(-7))];
  const rows = { 8: trail, 24: trail, 40: trail, 56: trail, 88: exposed(64, [0]) };
  assertRows(frames(await render(place, folder, "--blur", "8", "--quality", "high"))[3], rows, 6);
  assertRows(await still(place, folder), { 8: exposed(96, [0]), 24: exposed(96, [0]) }, 1);
});

test("data-motion-blur has its own shutter, and leaves out what is off and what callbacks draw @slow", async (t) => {
  const place = makePlace(t);
  const own = { "motion-blur": "on", "motion-blur-shutter": 180, "motion-blur-phase": 0, "motion-blur-samples": 8 };
  const [trail, sharp] = [exposed(96, from(1)), exposed(96, [0])];
  assertRows(await still(place, makeFilm(place, bars(own))), { 8: trail, 24: trail, 40: sharp, 56: sharp }, 1);
  const withEvents = makeFilm(place, bars({ ...own, "motion-blur-events": "on" }));
  assertRows(await still(place, withEvents), { 40: trail, 56: sharp, 88: exposed(64, [0]) }, 1);
});

test("the Studio shows the blur of a paused frame, and only while it rests there", async (t) => {
  const place = makePlace(t);
  const own = { "motion-blur": "on", "motion-blur-shutter": 180, "motion-blur-phase": 0, "motion-blur-samples": 8 };
  const { page, clip } = await openAtFullSize(place, makeFilm(place, bars(own)));
  for (const frame of [3, 1]) {
    await goToFrame(page, frame);
    await page.locator(`#blurred[src$="time=0.${frame}"]`).waitFor();
    const path = join(place.root, `${frame}.png`);
    await page.screenshot({ clip, path });
    assertRows(frames(path)[0], { 8: exposed(32 * frame, from(1)), 56: exposed(32 * frame, [0]) }, 1);
  }
  await page.keyboard.press("Space");
  await page.locator("#blurred").waitFor({ state: "detached" });
});

test("an om film's samples begin with the shutter, and their levels are averaged", async (t) => {
  const place = makePlace(t);
  const trail = exposed(96, from(-8), (share) => 255 * share);
  assertRows(await still(place, makeFilm(place, bars({ engine: "om" })), "--blur", "8"), { 8: trail, 40: trail }, 1);
});

test("a tween that comes and goes between two frames is exposed", async (t) => {
  const place = makePlace(t);
  const page = withTimeline('tl.set("i", { x: 40 }, 0.31).set("i", { x: 0 }, 0.32)', ROOT);
  const html = film("<i></i>", { ...page, head: page.head + STYLE });
  const frame = await still(place, makeFilm(place, { ...GSAP, "index.html": html }), "--blur", "8");
  assertRows(frame, { 8: exposed(0, [0, 0, 0, 0, 0, 0, 40, 0]) }, 1);
});

wideTest("an edit that shows only between frames is rendered again, over the right footage", async (t) => {
  const place = makePlace(t);
  place.env.MOTIONBOX_RENDER_CACHE_MB = "100";
  const page = (x) =>
    film('<video src="clip.mp4" muted style="position: absolute; inset: 32px 0 0"></video><i></i>', {
      root: { ...ROOT, "motion-blur": "on", "motion-blur-samples": 8, "motion-blur-shutter": 288 },
      head: `${STYLE}<style>i { animation: jump 0.02s 0.21s } @keyframes jump { from, to { translate: ${x}px } }</style>`,
    });
  const folder = makeFilm(place, page(40));
  numbered(join(folder, "clip.mp4"), 10, 1);
  for (const x of [40, 80]) {
    writeFiles(folder, { "index.html": page(x) });
    const video = frames(await render(place, folder, "--quality", "high"));
    assertRows(video[2], { 8: exposed(0, [0, 0, 0, 0, 0, x, x, 0]) }, 6);
    assertRows(video[3], { 8: exposed(0, [0]) }, 6);
    assert.deepEqual(
      video.map((frame) => numberOf(frame.at(20, 50))),
      [0, 1, 2, 3, 4],
    );
  }
});
