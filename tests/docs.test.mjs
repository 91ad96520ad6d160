// The films and the demo that the docs offer do what they say.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { frames, isFlat, probe } from "./support/media.mjs";
import { BINARY, ROOT, makePlace } from "./support/place.mjs";
import { attemptRender, makeFilm } from "./support/render.mjs";

for (const page of ["docs/films.md", "skills/motion-production/SKILL.md"]) {
  test(`the film in ${page} renders its two scenes with no finding`, async (t) => {
    const place = makePlace(t);
    const [, html] = /```html\n(.*?)```/s.exec(readFileSync(join(ROOT, page), "utf8"));
    const { out, stderr } = await attemptRender(place, makeFilm(place, html), "--fps", "1");
    assert.equal(stderr, "");
    const [, first, second] = frames(out);
    assert.deepEqual([isFlat(first), isFlat(second), first.bytes.equals(second.bytes)], [false, false, false]);
  });
}

test("the demo script prints the path of a film that keeps changing", (t) => {
  const place = makePlace(t);
  for (const folder of ["scripts", "demo"])
    cpSync(join(ROOT, folder), join(place.workspace, folder), { recursive: true });
  mkdirSync(join(place.workspace, "target/release"), { recursive: true });
  symlinkSync(BINARY, join(place.workspace, "target/release/motionbox"));
  const path = execFileSync(join(place.workspace, "scripts/demo.sh"), {
    env: place.env,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
  assert.equal(probe(path).video.duration, "12.000000");
  const seconds = frames(path, "fps=1");
  assert.equal(new Set(seconds.map(({ bytes }) => bytes.toString("latin1"))).size, 12);
  assert.deepEqual(seconds.filter(isFlat), []);
});
