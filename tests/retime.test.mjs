// `retime` of motion_edit_project gives the film that an editor would. Its rules are tested in shared/film.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { assertNear, film, frames, level, samples, wav } from "./support/media.mjs";
import { ROOT, copyFilm, makePlace, writeFiles, wideTest } from "./support/place.mjs";
import { GSAP, render, withTimeline } from "./support/render.mjs";

const FPS = 10;
const item = (id, fields) => ({ path: "index.html", id, ...fields });

async function project(t) {
  const place = makePlace(t);
  const client = await connect(place);
  const created = await client.create();
  const retime = async (...items) => client.edit(await client.get(created, { include: [] }), { retime: items });
  return { place, client, created, retime, folder: created.project.directory };
}

/** The largest mean difference of a row, which a bar that is one frame off exceeds by far. */
function distance(one, other) {
  const row = one.width * 3;
  const sums = new Array(one.height).fill(0);
  one.bytes.forEach((value, at) => (sums[Math.floor(at / row)] += Math.abs(value - other.bytes[at])));
  return Math.max(...sums) / row;
}

// Three scenes of 2 s. Each bar is drawn by another kind of animation.
const STORY = film(
  `<style>
  section { inset: 0 } i { position: absolute; left: 0; width: 320px; height: 20px; background: #fff; transform-origin: 0 }
  .css { top: 0; animation: grow 1.4s linear both } .gsap { top: 30px } .waapi { top: 60px } .child { top: 90px } .caption { top: 150px }
  #c::after { content: ""; position: absolute; inset: 120px 0 40px; background: #fff; animation: grow 1s linear 4.2s both }
  @keyframes grow { from { scale: 0 1 } }
</style>
<section id="a" data-start="0" data-duration="2" style="background: #800"><i class="css"></i></section>
<section id="b" data-start="2" data-duration="2" style="background: #060"><i class="css"></i><i class="gsap"></i>
  <i class="child" data-start="2.3" data-duration="0.8"></i></section>
<section id="c" data-start="4" data-duration="2" style="background: #008"><i class="css"></i><i class="gsap"></i><i class="waapi"></i></section>
<i class="caption" data-start="2.8" data-duration="0.4"></i><i class="caption" data-start="4.5" data-duration="1"></i>
<audio src="beep.wav" data-start="4.5"></audio>`,
  withTimeline(
    `tl.from("#b .gsap", { scaleX: 0, duration: 1, ease: "none" }, 2.1)
      .to("#b .gsap", { opacity: 0, duration: 0.4, ease: "none" }, 3.6)
      .from("#c .gsap", { scaleX: 0, duration: 1, ease: "none" }, 4.1);
    document.querySelector(".waapi").animate({ scale: ["0 1", "1 1"] }, { delay: 4300, duration: 1000, fill: "both" })`,
    { duration: 6, fps: FPS, fonts: "local" },
  ),
);

test("a lengthened, trimmed or reordered film shows and plays the original at the shifted times @slow", async (t) => {
  const { place, retime, folder } = await project(t);
  const files = { ...GSAP, "index.html": STORY, "beep.wav": wav(0.5, (time) => 0.5 * Math.sin(time * 6000)) };
  const original = frames(await render(place, writeFiles(folder, files)));
  assert.ok(distance(original[25], original[26]) > 10, "neighbouring frames must differ");

  const cases = [
    // The scene holds before its exit.
    [[item("b", { duration: 4 })], 8, 6.5, (frame) => (frame <= 35 ? frame : Math.max(35, frame - 20))],
    [[item("b", { start: 2.5, duration: 1.5, ripple: true })], 5.5, 4, (frame) => (frame < 20 ? frame : frame + 5)],
    [[item("b", { start: 4 }), item("c", { start: 2 })], 6, 2.5, (at) => (at < 20 ? at : at < 40 ? at + 20 : at - 20)],
  ];
  for (const [items, duration, beep, source] of cases) {
    writeFiles(folder, { "index.html": STORY });
    assert.deepEqual((await retime(...items)).retimed, { duration, toCheck: [] });
    const video = await render(place, folder);
    const [retimed, sound] = [frames(video), samples(video)];
    assert.equal(retimed.length, duration * FPS);
    assert.deepEqual(
      retimed.flatMap((frame, at) => (distance(frame, original[source(at)]) > 4 ? at : [])),
      [],
      `the wrong frames after ${JSON.stringify(items)}`,
    );
    assertNear(level(sound, beep + 0.05, beep + 0.45), -6, 1, "the beep");
    assert.ok(level(sound, 0, beep - 0.1) < -60);
  }
});

test("it follows the edit's other changes, names what cannot follow, replays, and refuses whole", async (t) => {
  const { client, created, folder } = await project(t);
  writeFiles(folder, { "声.wav": wav(3, () => 0) });
  const html = film(
    `<section id="a" data-start="0" data-duration="1"></section><section data-start="1" data-duration="2"></section>
<audio id="music" src="声.wav" data-start="0" data-duration="3"></audio>
<script>addEventListener("hf-seek", () => {})</script>`,
    { root: { duration: 3 } },
  );
  const from = { projectId: created.projectId, ...expecting(await client.get(created)) };
  const input = (requestId, ...retime) => ({
    ...from,
    requestId,
    files: [{ path: "index.html", content: html }],
    retime,
  });
  const before = readFileSync(join(folder, "index.html"), "utf8");
  const longer = item("a", { duration: 2.5 });
  const error = await client.refused(
    "INVALID_ARGUMENT",
    "motion_edit_project",
    input("no", longer, item("z", { start: 1 })),
  );
  assert.equal(error.field, "retime[1].id");
  await client.refused("FILE_NOT_FOUND", "motion_edit_project", input("none", { ...longer, path: "other.html" }));
  await client.refused("LIMIT_EXCEEDED", "motion_edit_project", input("many", ...Array(101).fill(longer)));
  assert.equal(readFileSync(join(folder, "index.html"), "utf8"), before);

  const { retimed } = await client.call("motion_edit_project", input("yes", longer));
  assert.equal(retimed.duration, 4.5);
  assert.deepEqual(
    retimed.toCheck.map(({ code, file, line }) => `${code} ${file}:${line}`),
    ["media_runs_out index.html:5", "time_not_followed index.html:6"],
  );
  assert.match(retimed.toCheck[0].message, /silent for the last 1\.50 s/);
  const again = await client.call("motion_edit_project", input("yes", longer));
  assert.deepEqual([again.replayed, again.retimed], [true, retimed]);
});

wideTest("each template's second scene gets 2 s longer by one number, and back", async (t) => {
  const { retime, folder } = await project(t);
  const all = readdirSync(join(ROOT, "shared/templates")).filter((id) => id !== "blank");
  const scenes = /<section id="(.+?)".*?data-duration="(.+?)"/g;
  for (const id of all) {
    copyFilm(join(ROOT, "shared/templates", id), folder);
    const html = readFileSync(join(folder, "index.html"), "utf8");
    const [, [tag, scene, duration]] = html.matchAll(scenes);
    const seconds = Number(duration) + 2;
    const { retimed } = await retime(item(scene, { duration: seconds }));
    const read = () => readFileSync(join(folder, "index.html"), "utf8");
    assert.equal(read(), html.replace(tag, tag.replace(/[\d.]+"$/, `${seconds}"`)), id);
    // A delay in a variable cannot be worked out, and footage behind the scenes may end too soon.
    const others = retimed.toCheck.filter(({ code }) => !["time_not_followed", "media_runs_out"].includes(code));
    if (!html.includes("<video")) assert.deepEqual(others, [], id);
    await retime(item(scene, { duration: Number(duration) }));
    assert.equal(read(), html, id);
  }
});
