// The demo and the templates, at their own size and frame rate.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { assertNear, frames, isFlat, loudnessOf, probe } from "../support/media.mjs";
import { BINARY, ROOT, copyFilm, makePlace, run } from "../support/place.mjs";

before(async (t) => assert.equal((await run(makePlace(t), ["setup", "voice", "--yes"])).status, 0));

const templates = readdirSync(join(ROOT, "shared/templates")).map((name) => `shared/templates/${name}`);
for (const folder of [...templates, "demo/film"]) {
  test(`${folder} raises nothing`, async (t) => {
    const place = makePlace(t);
    copyFilm(join(ROOT, folder), place.workspace);
    const offline = ["--network", "none", "--package-cache", join(place.root, "packages")];
    const { status, stdout } = await run(place, ["check", place.workspace, "--json", "--samples", "8", ...offline]);
    // With no network the machine's Inter is drawn.
    assert.deepEqual([JSON.parse(stdout).filter(({ code }) => code !== "font-unavailable"), status], [[], 0]);
  });
}

test("the demo script prints the path of a film that keeps changing", (t) => {
  const place = makePlace(t);
  for (const folder of ["scripts", "demo"])
    cpSync(join(ROOT, folder), join(place.workspace, folder), { recursive: true });
  const options = { env: { ...place.env, MOTIONBOX_BIN: BINARY }, encoding: "utf8", stdio: "pipe" };
  const path = execFileSync(join(place.workspace, "scripts/demo.sh"), options).trim();
  assert.equal(probe(path).video.duration, "12.000000");
  assertNear(loudnessOf(path).lufs, -14, 0.5, "the loudness");
  const seconds = frames(path, "fps=1");
  assert.equal(new Set(seconds.map(({ bytes }) => bytes.toString("latin1"))).size, 12);
  assert.deepEqual(seconds.filter(isFlat), []);
});
