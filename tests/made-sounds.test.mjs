// Sound effects and music that a film asks for by name, and the beats of music.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { Gauges } from "./support/gauges.mjs";
import { assertNear, film, level, loudnessOf, onsets, samples, toneLevel, wav } from "./support/media.mjs";
import { ROOT, WIDE, makePlace, run, sample, seeded, writeFiles } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

const TINY = { width: 16, height: 16, fps: 1 };

/** The names in the row of the manual's table for an attribute. */
function documented(attribute) {
  const row = new RegExp(`^\\| \`${attribute}\` \\|(.*)`, "m").exec(readFileSync(join(ROOT, "docs/sound.md"), "utf8"));
  return [...row[1].matchAll(/`([a-z]+)`/g)].map(([, name]) => name);
}

async function soundOf(place, body, root) {
  const out = join(place.root, "film.mov");
  const { status, stderr } = await run(place, ["render", makeFilm(place, film(body, { root })), "--out", out]);
  assert.equal(status, 0, stderr);
  return out;
}

test("each effect of the manual sounds in its own way, at its time, and another name is refused", async (t) => {
  const place = makePlace(t);
  const all = documented("data-sfx");
  const names = sample(all, 6);
  const body = names.map((name, at) => `<audio data-sfx="${name}" data-start="${3 * at + 0.25}"></audio>`);
  const sound = samples(await soundOf(place, body.join(""), { ...TINY, duration: 3 * names.length }));
  const parts = names.map((_, at) => sound.subarray(3 * at * 48000, 3 * (at + 1) * 48000));
  for (const [at, part] of parts.entries()) {
    assertNear(onsets(part, 1e-4)[0], 0.29, 0.045, `the start of ${names[at]}`);
    assertNear(
      part.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0),
      0.3,
      0.06,
      `the peak of ${names[at]}`,
    );
    assert.ok(level(part, 2.8, 3) < -90, `${names[at]} ends`);
  }
  assert.ok(new Set(parts.map((part) => level(part, 0, 3))).size === names.length && all.length >= 16);
  const { stderr } = await attemptRender(place, makeFilm(place, film('<audio data-sfx="kazoo"></audio>')));
  assert.deepEqual(/there is no kazoo, expected one of ([a-z, ]+)/.exec(stderr)?.[1].trim().split(", "), all, stderr);
});

for (const [mood, bpm] of WIDE ? documented("data-music").map((mood, at) => [mood, 84 + 9 * at]) : [["upbeat", 126]]) {
  test(`a ${mood} bed lasts to the film's end, rings out, and has the beats that an import then finds`, async (t) => {
    const place = makePlace(t);
    const body = `<audio data-music="${mood}" data-bpm="${bpm}" data-start="1"></audio><p id="p" data-start="0" data-duration="12"></p>`;
    const out = await soundOf(place, body, { ...TINY, duration: null, end: "p + 1" });
    const sound = samples(out);
    assert.equal(sound.length, 13 * 48000);
    assertNear([onsets(sound)[0], loudnessOf(out).lufs], [1, -20], 0.3, "its start and its loudness");
    assert.ok(level(sound, 10.5, 11.5) > -35 && level(sound, 12.95, 13) < -60, "it plays on, and ends in silence");

    const sourcePath = join(place.root, "bed.mp3");
    execFileSync("ffmpeg", ["-v", "error", "-i", out, "-vn", sourcePath]);
    const client = await connect(place);
    const { projectId } = await client.create();
    const { items } = await client.call("motion_import_assets", {
      projectId,
      requestId: "a",
      items: [{ itemId: "a", sourcePath }],
    });
    const { specs } = items[0];
    assertNear(specs.bpm, bpm, 1, "the tempo");
    // No beat is struck while the last chord rings.
    const struck = specs.beats.filter((time) => time < 11.5);
    const nearest = struck.map((time) => 1 + (Math.round(((time - 1) * bpm) / 60) * 60) / bpm);
    assertNear(struck, nearest, 0.03, "the beats");
    assert.ok(struck.length >= (9 * bpm) / 60, `there are only ${struck.length} beats`);
  });
}

test("a script cuts on the beats of a file and of a bed, as their clips play them, and noise has none", async (t) => {
  const place = makePlace(t);
  const [g, random] = [new Gauges(), seeded(1)];
  const noise = () => random(2001) / 1000 - 1;
  const drums = wav(8, (time) => (time < 0.2 ? 0 : 0.5 * Math.exp(-((time - 0.2) % 0.6) * 40) * noise()));
  const body = `<audio id="file" src="drums.wav" data-beats data-start="0.1" data-media-start="1" data-playback-rate="2"></audio>
    <audio id="hiss" src="hiss.wav" data-beats data-start="0"></audio>
    <audio id="bed" data-music="calm" data-bpm="120" data-start="file - 3"></audio>
    ${g.bar("first", 100)}${g.bar("tenth", 100)}${g.bar("third", 100)}${g.bar("none", 100)}${g.bar("ends", 100)}`;
  const after = `<script>const near = (a, b) => Math.abs(a - b) < 0.015;
    holds("first", near(file.beats[0], 0.3)); holds("tenth", near(file.beats[9], 3)); holds("third", near(bed.beats[2], 1.6));
    holds("none", hiss.beats.length === 0); holds("ends", near(file.span.end, 3.6));</script>`;
  const files = { "drums.wav": drums, "hiss.wav": wav(8, () => 0.1 * noise()) };
  const folder = writeFiles(makeFilm(place, g.film(body, { root: { duration: 4, fps: 1 }, after })), files);
  g.assertIn(await render(place, folder), 4);
});

test("an om film's effects and music sound without om, unless om has made the soundtrack or must @slow", async (t) => {
  const place = makePlace(t);
  const standIn = `const hits = []; let music = {}; window.__om = { sound: () => ({ hits, music }) };
    Object.assign(OM, { sfx: (name, at, more) => hits.push({ ...more, name, at }), music: (all) => (music = all), beat: (n) => n * 0.6 });`;
  const out = join(place.root, "film.mov");
  function attempt(script, body = "") {
    const page = film(body, {
      root: { ...TINY, duration: 6, engine: "om" },
      after: `<script>${standIn}${script}</script>`,
    });
    const tone = wav(9, (time) => 0.2 * Math.sin(2 * Math.PI * (time < 2 ? 300 : 700) * time));
    return run(place, ["render", makeFilm(place, { "index.html": page, "tone.wav": tone }), "--out", out]);
  }
  async function heard(...parts) {
    const { status, stderr } = await attempt(...parts);
    assert.equal(status, 0, stderr);
    return samples(out);
  }
  const effects = await heard(`OM.sfx("tick", 0.5); OM.sfx("tick", 1.5, { gain: 0.5 }); OM.sfx("reverse", 5)`);
  assertNear(onsets(effects, 1e-3).slice(0, 2), [0.5, 1.5], 0.01, "the ticks");
  assertNear(level(effects, 0.5, 1) - level(effects, 1.5, 2), 6, 0.2, "the gain");
  assert.ok(level(effects, 4.8, 5) > level(effects, 5.1, 5.3) + 20 && level(effects, 4.8, 5) > level(effects, 4, 4.2));

  const track = await heard(`OM.music({ src: "tone.wav", start: 1 })`);
  assert.ok(toneLevel(track, 300, 0.2, 0.8) > -20 && toneLevel(track, 700, 1.2, 1.8) > -20);
  assert.ok(level(track, 5.9, 6) < level(track, 4, 4.5) - 20, "it fades");
  await heard(`OM.music({ product: "devtool" })`);
  assertNear(loudnessOf(out).lufs, -14, 0.5, "the bed's loudness");
  if (!WIDE) return;
  const own = await heard(`OM.sfx("tick", 0.5)`, '<audio id="om-sound" src="tone.wav" data-start="2"></audio>');
  assert.ok(level(own, 0, 1.9) < -90 && level(own, 2, 3) > -20);
  assert.match((await attempt("", '<script type="text/vnd.abc" id="om-score">X:1</script>')).stderr, /only om can/);
});
