// Footage and sound in a render.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertColour, assertNear, fill, film, frames, level, probe, samples, synthesize } from "./support/media.mjs";
import { numberOf, numbered } from "./support/media.mjs";
import { WINDOWED, makePlace } from "./support/place.mjs";
import { GSAP, attemptRender, makeFilm, render, withTimeline } from "./support/render.mjs";

const numberAt = (frame, x, y) => numberOf(frame.at(x, y));
const tile = (index, attributes) =>
  `<video muted ${attributes} style="position:absolute;left:${index * 48}px;top:0;width:48px;height:48px;object-fit:fill"></video>`;
const TONE = "aevalsrc=0.5*sin(2*PI*440*t):s=44100";

test("each frame shows the last source frame at or before its source time @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  const cases = [
    ['src="a b.MP4"', (n) => Math.floor((n * 24) / 30)],
    [
      'src="a b.MP4" data-start="0.2" data-media-start="1.1"',
      (n) => (n < 6 ? null : Math.floor(((n - 6 + 33) * 24) / 30)),
    ],
    ['src="a b.MP4" data-playback-rate="1.5"', (n) => Math.floor((n * 36) / 30)],
    ['src="a b.MP4" data-media-start="2.5" data-duration="2"', (n) => Math.min(71, Math.floor(((n + 75) * 24) / 30))],
    ['src="a b.MP4" data-media-start="2.5" data-duration="2" loop', (n) => 60 + Math.floor(((n % 15) * 24) / 30)],
    ...["crossorigin", 'crossorigin="use-credentials" preload="none" loading="lazy"']
      .concat(
        'autoplay controls playsinline disablepictureinpicture poster="data:image/svg+xml,<svg xmlns=%22http://www.w3.org/2000/svg%22/>"',
      )
      .map((attributes) => [`src="a b.MP4" ${attributes}`, (n) => Math.floor((n * 24) / 30)]),
    ['src="live.webm" data-start="0"', (n) => Math.min(59, n * 2)],
    ['src="live.webm" data-media-start="0.1" data-duration="0.5"', (n) => (n < 15 ? (n + 3) * 2 : null)],
  ];
  const after =
    '<script>addEventListener("hf-seek", () => copy.getContext("2d").drawImage(document.querySelector("video"), 0, 0, 300, 150))</script>';
  const body = `${cases.map(([attributes], index) => tile(index, attributes)).join("")}<canvas id="copy" style="position:absolute;top:60px"></canvas>`;
  const folder = makeFilm(place, film(body, { after, root: { width: 480, duration: 1.5 } }));
  numbered(join(folder, "a b.MP4"), 24, 3, "-bf", "3");
  numbered(join(folder, "live.webm"), 60, 1, "-c:v", "libvpx-vp9", "-live", "1");
  for (const flags of [
    ["--workers", "2"],
    ["--capture", "screenshot"],
  ]) {
    const decoded = frames(await render(place, folder, ...flags));
    assert.equal(decoded.length, 45);
    for (const [index, [attributes, expected]] of cases.entries()) {
      const shown = decoded.map((frame) => numberAt(frame, index * 48 + 24, 24));
      assert.deepEqual(
        shown,
        decoded.map((_, n) => expected(n)),
        `${attributes} with ${flags}`,
      );
    }
    assert.deepEqual(
      decoded.map((frame) => numberAt(frame, 100, 120)),
      decoded.map((_, n) => cases[0][1](n)),
      "the canvas",
    );
  }
});

test("footage keeps its colours and its alpha @slow", async (t) => {
  const place = makePlace(t);
  const names = ["709.mp4", "601.mp4", "untagged.mp4", "2020.mp4", "p3.mp4", "alpha.webm", "alpha.mov"];
  const folder = makeFilm(
    place,
    film(fill("#0f0") + names.map((name, index) => tile(index, `src="${name}"`)).join(""), {
      root: { width: 336, duration: 0.1 },
    }),
  );
  const orange = (size, matrix) =>
    `color=0xe06020:s=${size}:d=0.2,format=rgb24,scale=out_color_matrix=${matrix},format=yuv420p`;
  synthesize(join(folder, "709.mp4"), orange("64x36", "bt709"), "-colorspace", "bt709");
  synthesize(join(folder, "601.mp4"), orange("1280x720", "bt601"), "-colorspace", "smpte170m");
  synthesize(join(folder, "untagged.mp4"), orange("1280x720", "bt709"));
  // 200, 60, 50 in those primaries.
  const wide = (name, colour, primaries, matrix) =>
    synthesize(
      join(folder, name),
      `color=${colour}:s=64x36:d=0.2,format=rgb24,scale=out_color_matrix=${matrix.replace("nc", "")}:flags=accurate_rnd,format=yuv420p10le`,
      ...["-qp", "0", "-color_primaries", primaries, "-color_trc", "bt709", "-colorspace", matrix],
    );
  wide("2020.mp4", "0xa7533b", "bt2020", "bt2020nc");
  wide("p3.mp4", "0xb9483c", "smpte432", "bt709");
  synthesize(join(folder, "alpha.webm"), "color=red@0.5:s=64x36:d=0.2,format=yuva420p", "-c:v", "libvpx-vp9");
  synthesize(
    join(folder, "alpha.mov"),
    "color=red@0.5:s=65x37:d=0.2,format=rgba",
    "-c:v",
    "prores_ks",
    "-profile:v",
    "4444",
  );
  const [frame] = frames(await render(place, folder));
  names.forEach((name, index) =>
    assertColour(
      frame.at(index * 48 + 24, 24),
      index < 3 ? [0xe0, 0x60, 0x20] : index < 5 ? [200, 60, 50] : [127, 128, 0],
      name,
    ),
  );
});

test("levels, fades, tweens and loops are as written", async (t) => {
  const place = makePlace(t);
  const audio = (start, attributes = "") => `<audio src="tone.wav" data-start="${start}" ${attributes}></audio>`;
  const body = [
    audio(0),
    '<audio src="silence.wav"></audio>',
    audio(1, 'data-volume="0.5"'),
    audio(2, 'data-volume="0"') + audio(2, "muted"),
    audio(3, 'data-fade-in="1"'),
    audio(4, 'id="tweened"'),
    audio(5, 'loop data-duration="1" data-media-start="0.7"'),
    audio(6, 'data-playback-rate="2"'),
    '<video src="talk.mp4" data-start="7"></video>',
  ];
  const build = 'tl.to("#tweened", { volume: 0, duration: 1, ease: "none" }, 4)';
  const folder = makeFilm(place, {
    ...GSAP,
    "index.html": film(body.join(""), withTimeline(build, { duration: 8, fps: 10 })),
  });
  synthesize(join(folder, "tone.wav"), `${TONE}:d=1`);
  synthesize(join(folder, "silence.wav"), "anullsrc=d=8");
  synthesize(join(folder, "talk.mp4"), `color=s=64x36:d=1[out0];${TONE}:d=1[out1]`);
  const sound = samples(await render(place, folder, "--workers", "2"));
  const levels = [
    [0.5, -6],
    [1.5, -12],
    [3.25, -18],
    [3.5, -12],
    [4.5, -12],
    [4.75, -18],
    [5.15, -6],
    [5.8, -6],
    [6.25, -6],
    [7.5, -6],
  ];
  for (const [time, decibels] of levels)
    assertNear(level(sound, time - 0.025, time + 0.025), decibels, 0.5, `the level at ${time} s`);
  assert.ok(level(sound, 2.1, 2.9) < -70 && level(sound, 6.6, 6.9) < -70);
});

test("sound does not drift over many cuts @slow", async (t) => {
  const place = makePlace(t);
  const starts = Array.from({ length: 12 }, (_, index) => 0.1 + index * 0.73);
  const body = starts.map(
    (start) => `<audio src="click.m4a" data-start="${start}" data-media-start="1" data-duration="0.5"></audio>`,
  );
  const folder = makeFilm(place, film(body.join(""), { root: { duration: 9, fps: 2 } }));
  synthesize(join(folder, "click.m4a"), "aevalsrc=0.7*sin(2*PI*2000*t)*between(t\\,1.05\\,1.07):s=44100:d=2");
  const sound = samples(await render(place, folder));
  for (const start of starts) {
    const first = Math.round((start - 0.05) * 48000);
    assertNear(
      (first + sound.subarray(first).findIndex((value) => value > 0.3)) / 48000,
      start + 0.05,
      0.001,
      "a click's time",
    );
  }
});

test("a mix that would clip is turned down, and the note says so", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film('<audio src="tone.wav"></audio>'.repeat(3), { root: { fps: 2 } }));
  synthesize(join(folder, "tone.wav"), `${TONE}:d=1`);
  const { out, stderr } = await attemptRender(place, folder);
  assert.match(stderr, /turned down by 4\.5 dB/);
  assertNear(level(samples(out), 0.1, 0.9), -1, 0.3);
  assert.equal(probe(await render(place, folder, "--audio", "silent")).audio, undefined);
});

test("sound files as they come from rippers and recorders play to their end", async (t) => {
  const place = makePlace(t);
  const body = '<audio src="a.mp3"></audio><audio src="b.wav" data-start="3.1"></audio>';
  const folder = makeFilm(place, film(body, { root: { duration: 4, fps: 1 } }));
  // A noisy start makes the length guessed from the bit rate far too short.
  const varying = "aevalsrc=if(lt(t\\,0.5)\\,random(0)/2-0.25\\,0.5*sin(2*PI*440*t)):d=3";
  const mp3 = synthesize(join(folder, "a.mp3"), varying, "-q:a", "2", "-write_xing", "0");
  appendFileSync(mp3, `APETAGEX${"tag ".repeat(300)}`);
  synthesize(join(folder, "b.wav"), `${TONE}:d=1`, "-seekable", "0");
  const sound = samples(await render(place, folder));
  for (const time of [2.8, 3.8]) assertNear(level(sound, time, time + 0.1), -6, 0.5, `the level at ${time} s`);
});
