// Frames that repeat never reach x264, and the video has each of them all the same.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { lists } from "./support/ffmpeg.mjs";
import { assertNear, film, frames, probe } from "./support/media.mjs";
import { WIDE, makePlace, seeded } from "./support/place.mjs";
import { makeFilm, render } from "./support/render.mjs";

const FRAMES = 100;

/** For each frame: where a bar stands, and the level behind it. Some hold for long, some not at all, and some are cuts. */
function shots(random) {
  const all = [];
  for (let [count, level] = [0, 40]; all.length < FRAMES; count++) {
    if (random(5) === 0) level = 160 - level;
    all.push(...Array([1, 1, 1, 2, 3, 19][random(6)]).fill([20 + ((count * 37) % 260), level]));
  }
  return all.slice(0, FRAMES);
}

function filmOf(all, rate) {
  const after = `<script>addEventListener("hf-seek", ({ detail: { time } }) => {
    const [left, level] = ${JSON.stringify(all)}[Math.round(time * ${rate})];
    [bar.style.left, back.style.background] = [left + "px", "rgb(" + [level, level, level] + ")"] })</script>`;
  const body = `<div id="back" style="position:absolute;inset:0"></div>
    <div id="bar" style="position:absolute;top:0;bottom:0;width:12px;background:#fff"></div>`;
  return film(body, { root: { duration: ((FRAMES - 0.5) / rate).toFixed(4) }, after });
}

/** Each slice's fields, as FFmpeg's own parser reads them. It refuses what the standard does not allow. */
function slices(path) {
  const args = ["-i", path, "-c", "copy", "-bsf:v", "trace_headers", "-xerror", "-f", "null", "-"];
  const { status, stderr } = spawnSync("ffmpeg", ["-nostats", ...args], { encoding: "utf8", maxBuffer: 1 << 28 });
  assert.equal(status, 0, stderr.slice(-999));
  const fields = (text) => [...text.matchAll(/(\w+) +[01]+ = (-?\d+)/g)].map(([, name, value]) => [name, +value]);
  const headers = stderr.split("Slice Header").slice(1);
  return headers.map((text) => Object.fromEntries(fields(text.split("Packet:")[0])));
}

// prettier-ignore
const CASES = [
  { rate: 30000 / 1001, flags: ["--fps", "30000/1001"], isSpared: true },
  { rate: 30, flags: ["--unconfined-ffmpeg"], isSpared: false },
  ...(WIDE ? [
    { rate: 7, flags: ["--fps", "7"], isSpared: true },
    { rate: 60, flags: ["--fps", "60", "--workers", "3"], isSpared: true },
    { rate: 30, flags: ["--quality", "draft"] },
    { rate: 30, flags: ["--quality", "high"], isSpared: false },
  ] : []),
];

for (const [seed, { rate, flags, isSpared }] of CASES.entries()) {
  test(`a film that holds at random has every frame in its place, with ${flags.join(" ")}`, async (t) => {
    const [place, all] = [makePlace(t), shots(seeded(seed + 1))];
    const out = await render(place, makeFilm(place, filmOf(all, rate)), ...flags);
    const video = frames(out);
    assert.equal(video.length, FRAMES);
    assertNear(Number(probe(out).video.duration), FRAMES / rate, 0.001, "the length");
    all.forEach(([left, level], frame) => {
      const row = [left - 8, left + 6, left + 20].map((x) => video[frame].at(x, 90)[1]);
      assertNear(row, [level, 255, level], 12, `frame ${frame}`);
    });
    if (!lists("encoders", "libx264")) return;

    const headers = slices(out);
    const numbers = [];
    for (const { nal_unit_type: kind } of headers) numbers.push(kind === 5 ? 0 : (numbers.at(-1) + 1) % 16);
    assert.deepEqual(
      headers.map((one) => one.frame_num),
      numbers,
    );
    if (isSpared === undefined) return;
    // At a fixed quantiser, every slice that x264 writes states it. A segment begins with a key frame.
    const isCopy = headers.map((one) => one.slice_qp_delta === 0);
    const repeats = all.map((shot, frame) => shot === all[frame - 1] && headers[frame].nal_unit_type !== 5);
    assert.ok(repeats.filter(Boolean).length > FRAMES / 2);
    assert.deepEqual(
      isCopy,
      repeats.map((isRepeat) => isRepeat && isSpared),
    );
    assert.ok(video.every(({ bytes }, frame) => !isCopy[frame] || bytes.equals(video[frame - 1].bytes)));
  });
}
