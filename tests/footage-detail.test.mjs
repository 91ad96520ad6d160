// A browser gets only as many of a video's pixels as the page can show, and all of those.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertNear, film, frames, synthesize } from "./support/media.mjs";
import { makePlace, run } from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";

const video = (style) => `<video src="a.mp4" muted style="position:absolute;left:0;top:0;${style}"></video>`;
const HALF = "width:320px;transform-origin:0 0";
const around = (style, inside) =>
  `<div style="position:absolute;inset:0;transform-origin:0 0;${style}">${inside}</div>`;

/** The footage is 640 by 360. Its columns are dark and light in turn, and its lower half is white. */
async function exported(t, scenes, after = "", ...flags) {
  const place = makePlace(t);
  const timed = scenes.map((html, at) => `<section data-start="${at / 2}" data-duration="0.5">${html}</section>`);
  const body = timed.map((html, at) => html.replace("<video", `<video data-start="${at / 2}"`)).join("");
  const folder = makeFilm(place, film(body, { root: { fps: 4, duration: scenes.length / 2 }, after }));
  const source = "nullsrc=s=640x360:r=4:d=1,format=yuv420p,geq=lum='if(lt(Y,180),60+120*mod(X,2),235)':cb=128:cr=128";
  synthesize(join(folder, "a.mp4"), source, "-qp", "0");
  const out = join(folder, "out.mp4");
  const args = ["render", folder, "--out", out, "--browser-footage", "--quality", "high", "--workers", "1", ...flags];
  const { status, stderr } = await run(place, args, { env: { MOTIONBOX_LOG: "info" } });
  assert.equal(status, 0, stderr);
  return { frames: frames(out), sizes: [...new Set(stderr.match(/(?<=tpad.*scale=)\d+:\d+/g))] };
}

const [DARK, LIGHT, MEAN] = [60, 180, 120].map((luma) => ((luma - 16) * 255) / 219);
const columns = (frame) => [100, 101].map((x) => frame.at(x, 40)[1]);

test("footage that is shown at half its size is decoded at that, and laid out at its own", async (t) => {
  const cases = [
    video(HALF),
    video(`${HALF};rotate:0.01deg;filter:opacity(1)`),
    video("width:320px;height:180px;object-fit:scale-down"),
    // It and its neighbour each give up half of their width.
    around(
      "display:flex;align-items:start;width:640px",
      `${video("position:static;min-width:0")}<i style="width:640px"></i>`,
    ),
  ];
  const { frames, sizes } = await exported(t, cases);
  assert.deepEqual([sizes, frames.length], [["320:180"], 8]);
  for (const frame of frames)
    assertNear([...columns(frame), frame.at(317, 87)[1], frame.at(317, 93)[1]], [MEAN, MEAN, MEAN, 255], 6);
});

test("footage whose every pixel shows has them all, however it is enlarged", async (t) => {
  const cases = {
    "at its own size": video(""),
    cut: video("width:320px;height:180px;object-fit:none;object-position:0 0"),
    covering: video("width:320px;height:360px;object-fit:cover;object-position:0 0"),
    scaled: video(`${HALF};scale:2`),
    "in a transform": around("transform:scale(2)", video(HALF)),
    zoomed: around("zoom:2", video(HALF)),
    "in perspective": around("perspective:100px;perspective-origin:0 0", video(`${HALF};translate:0 0 50px`)),
    "in a drawing": `<svg width="320" height="180" viewBox="0 0 160 90" style="position:absolute;left:0;top:0">
      <foreignObject width="320" height="180">${video(HALF)}</foreignObject></svg>`,
  };
  const { frames } = await exported(t, Object.values(cases));
  assert.equal(frames.length, 2 * Object.keys(cases).length);
  frames.forEach((frame, at) => assertNear(columns(frame), [DARK, LIGHT], 8, Object.keys(cases)[at >> 1]));
});

test("a script that comes to draw footage gets all its pixels, and so does --scale", async (t) => {
  const after = `<script>addEventListener("hf-seek", ({ detail }) => {
    if (detail.time > 0) c.getContext("2d").drawImage(document.querySelector("video"), 0, 0) })</script>`;
  const drawn = await exported(
    t,
    [`${video(HALF)}<canvas id="c" style="position:absolute;left:0;top:0"></canvas>`],
    after,
  );
  assertNear(drawn.frames.flatMap(columns), [MEAN, MEAN, DARK, LIGHT], 8);
  const finer = await exported(t, [video(HALF)], "", "--scale", "2");
  assertNear(finer.frames.flatMap(columns), [DARK, LIGHT, DARK, LIGHT], 8);
});
