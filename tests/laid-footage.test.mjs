// Footage that the engine lays in looks as the browser would have drawn it, and any other is left to the browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { film, frames, numberOf, numbered, synthesize } from "./support/media.mjs";
import { WIDE, WINDOWED, makePlace, run } from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";

const video = (style, more = "") => `<video src="a.mp4" muted style="position:absolute;${style}" ${more}></video>`;
const FULL = "left:0;top:0;width:100%;height:100%;object-fit:cover";
const SMALL = "left:41px;top:23px;width:150px;height:110px";
const box = (style, inside = "") => `<div style="position:absolute;inset:30px;${style}">${inside}</div>`;
const moving = (from) => `<style>@keyframes k${from.length} { from { ${from} } }</style>`;
const move = (from) => `animation:k${from.length} 0.3s linear both`;

// prettier-ignore
const PLAIN = {
  "under a plate that fades in": video(FULL) + moving("opacity:0") + box(`background:#f80b;border-radius:20px;${move("opacity:0")}`),
  "between two layers, with round corners": box("background:#0a4") + video(`${SMALL};border-radius:30px;opacity:.7`) + box("inset:70px;background:#00f8"),
  "in a frame of its own": video(`${SMALL};padding:5px 9px;border:7px solid red;background:#ff0;object-position:right 3px top 20%`),
  "at its own size, cut": video(`${SMALL};object-fit:none;object-position:10% 90%;box-sizing:border-box;padding:4px`),
  stretched: video(`${SMALL};object-fit:fill;clip-path:circle(40%)`),
  "as a camera pushes in": moving("scale:1.1;translate:0") + box("overflow:hidden", video(`${FULL};scale:1.5;translate:9.5px -4px;${move("scale:1.1;translate:0")}`)),
  "half outside, and masked": video("left:-70px;top:60px;width:300px;mask-image:linear-gradient(90deg,#000,#0000)"),
  "far smaller than its file": video("left:20px;top:20px;width:64px"),
  "over another": video(FULL) + video(`${SMALL};box-shadow:0 0 12px #000;opacity:.8`, 'data-media-start="0.5"'),
  "under a canvas": video(FULL) + '<canvas id="c" style="position:absolute"></canvas><script>c.getContext("2d").fillRect(9, 9, 90, 50)</script>',
};
// prettier-ignore
const OTHER = {
  "under frosted glass": video(FULL) + box("backdrop-filter:invert(1)"),
  "under a blend": video(FULL) + '<style>#g::after { content:""; position:absolute; inset:0; background:#f00; mix-blend-mode:difference }</style><i id="g"></i>',
  filtered: box("filter:grayscale(1)", video(FULL)),
  turned: video(`${SMALL};transform:rotate(9deg)`),
  mirrored: box("scale:-1 1", video(FULL)),
  reflected: video(`${SMALL};height:60px;-webkit-box-reflect:below`),
};

const FRAMES = 3;

/** Exports each case in turn, and gives the frames and how many decoders gave planes. */
async function exported(place, cases, ...flags) {
  const scenes = cases.map((html, at) => {
    const timed = html.replaceAll("<video", `<video data-start="${0.3 * at}"`);
    return `<section data-start="${0.3 * at}" data-duration="0.3" style="inset:0;background:#446">${timed}</section>`;
  });
  const folder = makeFilm(place, film(scenes.join("\n"), { root: { fps: 10, duration: 0.3 * cases.length } }));
  const waves = "128+70*sin(X/14+N/2)*cos(Y/17)':cb='128+25*sin(X/15+N/3)':cr='128+25*cos(Y/11)";
  synthesize(join(folder, "a.mp4"), `nullsrc=s=480x240:r=10:d=2,format=yuv420p,geq=lum='${waves}'`, "-qp", "8");
  const out = join(folder, "out.mp4");
  const args = ["render", folder, "--out", out, "--workers", "1", "--quality", "high", ...flags];
  const { status, stderr } = await run(place, args, { env: { MOTIONBOX_LOG: "info" } });
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /rendered afresh/);
  return { frames: frames(out), laid: stderr.match(/tpad.*rawvideo/g)?.length ?? 0 };
}

for (const capture of WIDE ? ["framebuffer", "screenshot"] : ["framebuffer"]) {
  test(`footage that is laid in has the browser's pixels, by ${capture}`, async (t) => {
    const place = makePlace(t, WINDOWED);
    const cases = { ...PLAIN, ...OTHER };
    const both = [[], ["--browser-footage"]].map((flags) =>
      exported(place, Object.values(cases), "--capture", capture, ...flags),
    );
    const [ours, browsers] = await Promise.all(both);
    const videos = Object.values(PLAIN)
      .join("")
      .match(/<video/g).length;
    assert.deepEqual([ours.laid, browsers.laid], [videos, 0]);
    const faults = ours.frames.flatMap(({ bytes }, frame) => {
      const gaps = bytes.map((level, at) => Math.abs(level - browsers.frames[frame].bytes[at]));
      const [mean, far] = [
        gaps.reduce((sum, gap) => sum + gap, 0) / gaps.length,
        gaps.filter((gap) => gap > 20).length,
      ];
      return mean < 2 && far < 30 ? [] : `${Object.keys(cases)[Math.floor(frame / FRAMES)]}: ${mean}, ${far} far`;
    });
    assert.deepEqual([ours.frames.length, faults], [FRAMES * Object.keys(cases).length, []]);
  });
}

test("footage keeps its time as it passes between the engine and the browser, and as it holds", async (t) => {
  const place = makePlace(t);
  const after = `<script>addEventListener("hf-seek", ({ detail: { time } }) => {
    v.style.filter = time > 0.25 && time < 0.55 ? "brightness(1)" : "" })</script>`;
  const body = video(FULL, 'id="v" data-start="0" data-duration="1.5" data-media-start="0.2"');
  const folder = makeFilm(place, film(body, { root: { fps: 10, duration: 1.5 }, after }));
  numbered(join(folder, "a.mp4"), 10, 1.2);
  const out = join(folder, "out.mp4");
  const { status, stderr } = await run(place, ["render", folder, "--out", out], { env: { MOTIONBOX_LOG: "info" } });
  assert.deepEqual([status, stderr.match(/tpad.*rawvideo/g).length >= 2], [0, true], stderr);
  const wanted = Array.from({ length: 15 }, (_, frame) => Math.min(11, frame + 2));
  assert.deepEqual(
    frames(out).map((frame) => numberOf(frame.at(160, 90))),
    wanted,
  );
});

test("footage whose colours a browser would cut off is drawn by the browser after all", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film(video(FULL, 'data-start="0"'), { root: { fps: 2 } }));
  synthesize(
    join(folder, "a.mp4"),
    "nullsrc=s=64x36:d=1,format=yuv420p,geq=lum=235:cb=240:cr=240",
    "-colorspace",
    "bt709",
  );
  const out = join(folder, "out.mp4");
  const { status, stderr } = await run(place, ["render", folder, "--out", out], { env: { MOTIONBOX_LOG: "info" } });
  assert.deepEqual([status, /rendered afresh/.test(stderr), frames(out).length], [0, true, 2], stderr);
});
