// The films and the demo that the docs offer do what they say.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { frames, probe } from "./support/media.mjs";
import { BINARY, ROOT, makePlace } from "./support/place.mjs";
import { attemptRender, makeFilm } from "./support/render.mjs";

const isFlat = ({ bytes }) => bytes.every((value, index) => Math.abs(value - bytes[index % 3]) < 30);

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

test("each built-in template, and a new project, exports as it is", async (t) => {
  const client = await connect(makePlace(t));
  const { indexPath } = await client.call("motion_list_templates");
  const templates = readFileSync(indexPath, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const { templateId, width, height, duration } of [...templates, { ...templates[0], templateId: undefined }]) {
    const job = await client.export(await client.create(templateId && { projectType: "template", templateId }), {
      quality: "draft",
    });
    assert.deepEqual(
      [job.state, job.notices, job.expected.width, job.expected.height, job.expected.duration],
      ["completed", undefined, width, height, duration],
    );
    assert.deepEqual(frames(job.path, "fps=1").filter(isFlat), []);
  }
});
