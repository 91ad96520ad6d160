// The mix: effects, lanes, groups, ducking and loudness, each read from the decoded file.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { assertNear, fill, film, frames, loudnessOf, numberOf, numbered, onsets } from "./support/media.mjs";
import { samples, toneLevel, wav } from "./support/media.mjs";
import { WIDE, makePlace, run, seeded, useOwnCache, writeFiles } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

const SMALL = { width: 64, height: 36, fps: 5 };
const sine = (hertz, time) => Math.sin(2 * Math.PI * hertz * time);
/** At -26 dB. */
const tone = (hertz, seconds = 4) => wav(seconds, (time) => 0.050119 * sine(hertz, time));
const chain = (...nodes) => `data-fx-chain='${JSON.stringify({ version: 1, nodes })}'`;
const lane = (target, ...points) =>
  `data-automation='${JSON.stringify({ version: 1, lanes: [{ target, points: points.map(([t, v]) => ({ t, v })) }] })}'`;
const gain = (decibels, id) => ({ type: "gain", id, params: { gain: decibels } });

test("clips go through their chains, their groups and the root's, and what ducks gives way to the rest", async (t) => {
  const place = makePlace(t);
  const quiet = 'data-duck="0"';
  const hard = { type: "saturate", params: { type: "hard", threshold: -20 } };
  const sweep = { type: "lowpass", id: "f", params: { poles: "1" } };
  const body = `<audio src="300.wav" data-start="0" data-duck="12"></audio>
    <audio src="500.wav" data-start="1.5" data-duration="0.5"></audio>
    <audio src="700.wav" data-start="1" ${quiet} ${chain(gain(0, "g"))} ${lane("fx.g.gain", [0, 0], [2, -20])}></audio>
    <audio src="1000.wav" data-start="0" ${quiet} ${chain(sweep)} ${lane("fx.f.frequency", [0, 100], [2, 10000])}></audio>
    <audio src="1300.wav" data-start="0" data-duration="0.5" ${quiet} ${chain({ type: "delay", params: { time: 1000 } })}></audio>
    <audio src="1700.wav" data-start="0" data-volume="3.98" ${quiet} ${chain(hard)} ${lane("volume", [0, 0.5])}></audio>
    <audio src="2100.wav" data-start="0" data-audio-group="bus"></audio>
    <audio src="2500.wav" data-start="0" data-audio-group="off"></audio>
    <hf-audio-group id="bus" ${quiet} data-volume="0.5" ${chain(gain(3))} ${lane("volume", [2, 1], [2.01, 0.1])}></hf-audio-group>
    <hf-audio-group id="off" data-hidden></hf-audio-group>`;
  const hertz = [300, 500, 700, 1000, 1300, 1700, 2100, 2500];
  const page = film(body, { root: { ...SMALL, duration: 4 } }).replace('id="film"', `$& ${chain(gain(-1))}`);
  const folder = makeFilm(place, {
    "index.html": page,
    ...Object.fromEntries(hertz.map((one) => [`${one}.wav`, tone(one)])),
  });
  const out = join(place.root, "film.mov");
  assert.equal((await run(place, ["render", folder, "--out", out])).status, 0);
  const sound = samples(out);
  const heard = (one, ...middles) => middles.map((time) => toneLevel(sound, one, time - 0.04, time + 0.04) + 27);
  assertNear(heard(300, 0.5, 1.3, 1.55, 1.95, 2.6), [0, 0, -12, -12, 0], 0.1, "what ducks");
  assertNear(heard(500, 1.75), [0], 0.1, "what speaks");
  assertNear(heard(700, 1.5, 2.5, 3.5), [-5, -15, -20], 0.1, "a lane, in its clip's time");
  assertNear(heard(1000, 1), [-3.01], 0.1, "a frequency halfway by ratio");
  assertNear(heard(1300, 0.25, 1.25, 2.25), [-4.44, -7.96, -17.08], 0.1, "echoes after their clip");
  // A sine that is cut off at half its height keeps 0.609 of itself.
  assertNear(heard(1700, 2), [12 - 4.3 - 6.02], 0.1, "a volume before the chain and a lane after it");
  assertNear(heard(2100, 1, 3), [-3.02, -23.02], 0.1, "a group");
  assert.ok(heard(2500, 1)[0] < -50, "a hidden group is silent");

  const scripted = film('<audio id="a" src="300.wav"></audio>', {
    root: SMALL,
    after: '<script>a.dataset.fxChain = "[]"</script>',
  });
  const { status, stderr } = await attemptRender(place, writeFiles(folder, { "index.html": scripted }));
  assert.deepEqual([status, /data-fx-chain cannot be read/.test(stderr)], [1, true], stderr);
});

test("a lane of rate bends the picture, the sound and the clip's length, and keeps the pitch", async (t) => {
  const place = makePlace(t);
  // The rate is 2 to the power of the time, so (2^t - 1) / ln 2 seconds have been played.
  const ramp = lane("rate", [0, 1], [2, 4]);
  const reached = (seconds) => Math.log2(1 + seconds * Math.LN2);
  const body = `<video src="count.mp4" data-start="0" muted ${ramp}></video>
    <audio id="beeps" src="beeps.wav" data-start="0" ${ramp}></audio>${fill("#fff", "beeps", 9)}`;
  const beeps = wav(2.4, (time) => (time % 0.8 > 0.4 ? 0.5 * sine(440, time) : 0));
  const folder = makeFilm(place, {
    "index.html": film(body, { root: { ...SMALL, duration: 1.8 } }),
    "beeps.wav": beeps,
  });
  numbered(join(folder, "count.mp4"), 10, 3);
  const out = await render(place, folder);
  const wanted = [0, 1, 2, 3, 4, 5, 6, 7].map((frame) => Math.floor((10 * (2 ** (frame / 5) - 1)) / Math.LN2));
  assert.deepEqual(
    frames(out).map((frame) => numberOf(frame.at(32, 18))),
    [...wanted, null],
  );
  const sound = samples(out);
  assertNear(onsets(sound, 0.2, 0.05), [0.4, 1.2, 2].map(reached), 0.02, "the beeps");
  assertNear(toneLevel(sound, 440, reached(0.45), reached(0.75)), -6, 0.5, "the tone");
});

/** A quiet bed under sharp, loud bursts, which no gain alone could bring to -14 LUFS. */
function peaky() {
  const random = seeded(3);
  const burst = (time) => Math.exp(-(time % 0.5) * 150) * (random(2001) / 1000 - 1);
  return wav(4, (time) => 0.02 * sine(220, time) * (1 + 0.5 * sine(3, time)) + 0.9 * burst(time));
}

for (const [format, target] of [
  ["mp4", -14],
  ...(WIDE
    ? [
        ["webm", -14],
        ["mov", -9],
        ["mp4", -30],
      ]
    : []),
]) {
  test(`--loudness ${target} is reached in a ${format}, with its peaks held`, async (t) => {
    const place = makePlace(t);
    const page = film('<audio src="a.wav" data-start="0"></audio>', { root: { ...SMALL, duration: 4, loudness: -23 } });
    const [folder, out] = [
      makeFilm(place, { "index.html": page, "a.wav": peaky() }),
      join(place.root, `film.${format}`),
    ];
    const { status, stderr } = await run(place, ["render", folder, "--out", out, "--loudness", String(target)]);
    assert.equal(status, 0, stderr);
    const { lufs, truePeak } = loudnessOf(out);
    assertNear(lufs, target, 0.5, "the loudness");
    assert.ok(truePeak <= -1, `the true peak is ${truePeak}`);
    assert.match((await attemptRender(place, folder, "--loudness", "14")).stderr, /from -40 to -6 LUFS/);
  });
}

test("a job reports its levels, and an edit to the sound alone draws no frame again @slow", async (t) => {
  const place = makePlace(t);
  useOwnCache(place);
  delete place.env.MOTIONBOX_RENDER_CACHE_MB;
  const page = (attributes) =>
    film(`${fill("#08f", 0, 4)}<audio src="a.wav" data-start="0" ${attributes}></audio>`, {
      root: { ...SMALL, duration: 4, loudness: -20 },
    });
  const client = await connect(place);
  const created = await client.create();
  const folder = writeFiles(created.project.directory, { "index.html": page(""), "a.wav": peaky() });
  const job = await client.export(await client.get(created), { format: "webm", loudness: -16 });
  const measured = loudnessOf(job.path);
  assertNear([job.loudness.lufs, job.loudness.truePeak], [measured.lufs, measured.truePeak], 0.2, "the job's levels");
  assert.ok(Math.abs(measured.lufs + 16) <= 0.5 && measured.truePeak <= -1, JSON.stringify(measured));

  await render(place, folder);
  const edited = page(`data-volume="0.5" ${chain({ type: "reverb" })}></audio><audio data-sfx="ding" data-start="1"`);
  const { out, stderr } = await attemptRender(place, writeFiles(folder, { "index.html": edited }), "--verbose");
  assert.match(stderr, /reused +20 frames/);
  assertNear(loudnessOf(out).lufs, -20, 0.5, "the root's loudness");
});
