// An error names its real cause, and comes before the work.
import assert from "node:assert/strict";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, assertColour, film, frames, wav } from "./support/media.mjs";
import { located, makePlace, run, withMounts, writeFiles, writeScript, wideTest } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

const NO_BROWSER = ["--chromium", "/no/chromium"];

test("a wrong letter case, encoding, value or --out is named before a browser starts", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, {
    "index.html": film(""),
    "case.html": film('<img src="art/logo.png">'),
    "Art/Logo.PNG": "",
    "latin.json": Buffer.from('{"name": "caf\xe9"}', "latin1"),
  });
  const [locked, free] = ["locked", "free"].map((name) => join(place.root, name));
  for (const path of [locked, free]) mkdirSync(path);
  chmodSync(locked, 0o555);
  const refusals = [
    [["--entry", "case.html"], /art\/logo\.png, and the film's file is Art\/Logo\.PNG.*case/],
    [["--variables-file", join(folder, "latin.json")], /not UTF-8/],
    [["--variables", '{"titel": "Hi"}'], /no variable "titel"/],
    [["--out", join(locked, "a.mp4")], /cannot be saved there.*locked.*Permission denied/s],
    [["--out", join(free, "a.mp4")], /BROWSER_UNAVAILABLE/],
  ];
  for (const [flags, cause] of refusals)
    assert.match((await run(place, ["render", folder, ...flags, ...NO_BROWSER])).stderr, cause);
});

wideTest("a module that is not UTF-8 fails, and a load that opens many files slowly has not stalled", async (t) => {
  const place = makePlace(t);
  const names = [..."abcdef"].map((name) => `${name}.wav`);
  const after = '<script type="module">import "./colour.js"</script>';
  const colour = (encoding) => Buffer.from('film.style.background = "é" === "\\xe9" ? "blue" : "red"', encoding);
  const folder = makeFilm(place, { "index.html": film("", { after }), "colour.js": colour("latin1") });
  assert.match((await attemptRender(place, folder)).stderr, /loads colour\.js, but it is not UTF-8/);
  writeFiles(folder, {
    ...Object.fromEntries(names.map((name) => [name, wav(0.1, () => 0)])),
    "index.html": film(names.map((name) => `<audio src="${name}" muted></audio>`).join(""), {
      after,
      root: { fps: 1 },
    }),
    "colour.js": colour("utf8"),
  });
  const slow = writeScript(place, "slow", `sleep 1.5; exec ${located("ffprobe")} "$@"`);
  const video = await render(place, folder, "--unconfined-ffmpeg", "--ffprobe", slow, "--stall-seconds", "8");
  assertColour(frames(video)[0].at(9, 9), BLUE);
});

test("an edit of 20 MB is told its limit, and the server goes on", async (t) => {
  const client = await connect(makePlace(t));
  const project = await client.create();
  await assert.rejects(client.write(project, { "a.js": "a".repeat(20_000_000) }), /8 MiB|8388608/);
  assert.equal((await client.write(project, { "a.js": "a" })).changed, true);
});

test("a disk that fills during an export is named", async (t) => {
  const place = makePlace(t);
  mkdirSync(place.data);
  const filling = `case "$*" in *concat*) cat /dev/zero > ${place.data}/rest 2>/dev/null;; esac; exec ffmpeg "$@"`;
  const args = ["--unconfined-ffmpeg", "--ffmpeg", writeScript(place, "filling", filling)];
  const through = withMounts(`mount -t tmpfs -o size=2m none ${place.data}; exec $run`);
  const client = await connect(place, { args, through });
  const job = await client.export(await client.write(await client.create(), { "index.html": film("") }), { fps: "1" });
  assert.deepEqual([job.state, job.error.code], ["failed", "DISK_FULL"], job.error.message);
});
