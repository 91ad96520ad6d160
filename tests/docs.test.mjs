// The films and the demo that the docs offer do what they say.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RED, assertColour, fill, film, frames, isFlat } from "./support/media.mjs";
import { BINARY, ROOT, makePlace, writeFiles } from "./support/place.mjs";
import { attemptRender, makeFilm } from "./support/render.mjs";

for (const page of ["docs/films.md", "skills/motion-production/SKILL.md"]) {
  test(`the film in ${page} renders its two scenes with no finding`, async (t) => {
    const place = makePlace(t);
    const [, html] = /```html\n(.*?)```/s.exec(readFileSync(join(ROOT, page), "utf8"));
    const { out, stderr } = await attemptRender(place, makeFilm(place, html), "--fps", "1", "--quality", "draft");
    assert.equal(stderr, "");
    const [, first, second] = frames(out);
    assert.deepEqual([isFlat(first), isFlat(second), first.bytes.equals(second.bytes)], [false, false, false]);
  });
}

test("the demo script prints the path of the video of its film", (t) => {
  const place = makePlace(t);
  cpSync(join(ROOT, "scripts"), join(place.workspace, "scripts"), { recursive: true });
  writeFiles(place.workspace, { "demo/film/index.html": film(fill("#f00"), { root: { duration: 0.1 } }) });
  const options = { env: { ...place.env, MOTIONBOX_BIN: BINARY }, encoding: "utf8", stdio: "pipe" };
  const path = execFileSync(join(place.workspace, "scripts/demo.sh"), options).trim();
  assertColour(frames(path)[2].at(9, 9), RED);
});
