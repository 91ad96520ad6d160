// Narration and transcripts, with the real Piper and whisper.cpp. The first run installs them in the tests' cache.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readCues } from "../host/page/runtime/captions/subtitles.js";
import { wordsOf } from "../host/page/runtime/captions/words.js";
import { connect } from "./support/client.mjs";
import { BLUE, assertColour, assertNear, fill, film, frames, onsets, samples } from "./support/media.mjs";
import { CACHE, WIDE, makePlace, run, until, useOwnCache, writeFiles } from "./support/place.mjs";
import { attemptRender, makeFilm } from "./support/render.mjs";

const SAID = "Hello, {name}. The weather is fine today.";
const PAGE = film(
  `<audio id="vo" data-say="${SAID}" data-start="0.5"></audio><div data-captions-for="vo"></div>${fill("#00f", "vo + 0.3", 9)}`,
  {
    root: { fps: 20, width: 160, height: 90, duration: null, end: "vo + 0.8", fonts: "local" },
    after: "<script>if (vo.words.length !== 7 || vo.words[0].start < 0.5) throw new Error(vo.words.length)</script>",
  },
).replace("<html>", `<html data-composition-variables='[{"id": "name", "type": "string", "default": "Anna"}]'>`);

const plain = (text) => text.toLowerCase().match(/\p{L}+/gu);

test("with nothing installed, an export and a transcript name the command, and set-up asks first", async (t) => {
  const place = makePlace(t);
  useOwnCache(place);
  const folder = makeFilm(place, PAGE);
  assert.match((await attemptRender(place, folder)).stderr, /Run `motionbox setup voice en_US-ljspeech-medium`/);
  assert.match(
    (await run(place, ["transcribe", join(folder, "index.html")])).stderr,
    /Run `motionbox setup transcribe base`/,
  );
  const { status, stderr } = await run(place, ["setup", "voice"], { input: "n\n" });
  assert.match(stderr, /Piper.*\d+ MB\n.*ljspeech.*64 MB\n.*nothing was downloaded/s);
  assert.deepEqual([status, existsSync(join(place.env.XDG_CACHE_HOME, "motionbox/speech"))], [1, false]);
  assert.match((await run(place, ["setup", "voice", "../x", "--yes"])).stderr, /is no name of a voice/);
});

test("narration times the film, is the same each time, and transcribes back to its words at their times", async (t) => {
  const place = makePlace(t);
  for (const what of [["voice"], ["transcribe", "tiny"]]) {
    const { status, stderr } = await run(place, ["setup", ...what, "--yes"]);
    assert.equal(status, 0, stderr);
  }
  const [folder, out, captions] = [makeFilm(place, PAGE), join(place.root, "film.mov"), join(place.root, "shown.srt")];
  async function spoken() {
    rmSync(join(CACHE, "motionbox/speech/spoken"), { recursive: true, force: true });
    const flags = ["--out", out, "--captions", captions, "--variables", '{"name": "Robert"}'];
    const { status, stderr } = await run(place, ["render", folder, ...flags]);
    assert.equal(status, 0, stderr);
    return samples(out);
  }
  const sound = await spoken();
  assert.deepEqual(await spoken(), sound);
  const starts = onsets(sound, 0.02, 0.25);
  const cues = readCues(readFileSync(captions, "utf8"));
  assert.deepEqual(
    cues.map(({ text }) => text),
    ["Hello, Robert.", "The weather is fine today."],
  );
  assertNear(
    cues.map(({ start }) => start),
    [starts[0], starts.at(-1)],
    0.1,
    "the captions' starts",
  );
  const blue = frames(out).map((frame) => frame.at(2, 2)[2] - frame.at(2, 2)[0] > 200);
  const lastSound = sound.findLastIndex((value) => Math.abs(value) > 0.003) / 48000;
  assertNear(blue.indexOf(true) / 20, lastSound + 0.45, 0.2, "the cut");
  assertNear(blue.length - blue.indexOf(true), 10, 1, "the frames after it");

  const transcribe = (...flags) => run(place, ["transcribe", out, "--model", "tiny", "--language", "en", ...flags]);
  const heard = async (...flags) => {
    const { status, stdout, stderr } = await transcribe(...flags);
    assert.equal(status, 0, stderr);
    return wordsOf(readCues(readFileSync(stdout.trim(), "utf8")));
  };
  const words = await heard();
  assert.deepEqual(plain(words.map(({ text }) => text).join(" ")), plain(SAID.replace("{name}", "Robert")));
  assertNear([words[0].start, words[2].start], [starts[0], starts.at(-1)], 0.1, "the words' starts");
  assert.match((await transcribe()).stderr, /may hold corrections; pass --force/);
  if (!WIDE) return;
  writeFiles(place.workspace, { "said.txt": "\ufeffHullo, Robbert!\r\nThe weather is fine today." });
  const aligned = await heard("--force", "--script", "said.txt");
  assert.deepEqual(
    aligned.slice(0, 3).map(({ text }) => text),
    ["Hullo,", "Robbert!", "The"],
  );
  assert.deepEqual([aligned[0].start, aligned[2].start], [words[0].start, words[2].start]);
});

test("stills do not wait past their limit for narration, which is spoken meanwhile @slow", async (t) => {
  const place = makePlace(t);
  assert.equal((await run(place, ["setup", "voice", "--yes"])).status, 0);
  rmSync(join(CACHE, "motionbox/speech/spoken"), { recursive: true, force: true });
  const client = await connect(place, { args: ["--max-wait-seconds", "1"] });
  const lines = ["One", "Two", "Three"].map((word, at) => `<audio data-say="${word}." data-start="${at}"></audio>`);
  const page = film(lines.join("") + fill("#00f", 0, 3), { root: { duration: 3 } });
  const { projectId } = await client.write(await client.create(), { "index.html": page });
  const input = { projectId, stills: [1] };
  const { message } = await client.refused("NARRATION_PENDING", "motion_open_preview", input);
  assert.match(message, /[0-2] of 3 clips are ready/);
  const spoken = () => readdirSync(join(CACHE, "motionbox/speech/spoken"));
  await until("all three are in the cache", () => spoken().filter((name) => /^[0-9a-f]+$/.test(name)).length === 3);
  const { stills } = await client.call("motion_open_preview", input);
  assertColour(frames(stills[0].path)[0].at(5, 5), BLUE);
});

test("a plan carries its narration to nodes that have no voice @slow", async (t) => {
  const place = makePlace(t);
  assert.equal((await run(place, ["setup", "voice", "--yes"])).status, 0);
  const [folder, node] = [makeFilm(place, PAGE), { XDG_CACHE_HOME: join(place.root, "node-cache") }];
  const step = (flags, env) => run(place, ["render", "--plan", "shared", ...flags], { env });
  assert.equal((await step([folder, "--format", "mov"])).stdout, "1\n");
  assert.equal((await step(["--segment", "0"], node)).stderr, "");
  const joined = await step(["--join", "--out", "joined.mov"], node);
  assert.equal(joined.status, 0, joined.stderr);
  const local = ["render", folder, "--out", "local.mov"];
  assert.match((await run(place, local, { env: node })).stderr, /Run `motionbox setup voice/);
  const sound = samples(joined.stdout.trim());
  assertNear(onsets(sound, 0.02, 0.25)[0], 0.6, 0.15, "the first word");
  assert.deepEqual(sound, samples((await run(place, local)).stdout.trim()));
});
