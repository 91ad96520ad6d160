// One film in other sizes and forms: laid out anew, scaled, as PNGs, with a poster, and within a limit.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLACK, BLUE, GREEN, RED, WHITE, assertColour, assertNear, fill, film, frames } from "./support/media.mjs";
import { level, probe, samples, synthesize } from "./support/media.mjs";
import { WIDE, WINDOWED, makePlace, run, writeFiles } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

const YELLOW = [255, 255, 0];

/** All in it is written for 320x180. Each corner turns green by another way of following the size. */
const FIXED = {
  "index.html": film(
    `<div class="scene"><i id="media"></i><i id="script"></i></div>
    <div data-composition-id="part" data-composition-src="part.html" data-start="0" data-width="320" data-height="180"></div>
    <div id="mock"><div class="scene" style="background: #ff0"></div></div>`,
    {
      root: { duration: 0.1 },
      head: `<style>html, body, #film, .scene { width: 320px; height: 180px; overflow: hidden }
        .scene { position: absolute; background: #00f }
        i { position: absolute; width: 20px; height: 20px; background: #f00 }
        #script { right: 0 }
        #mock { position: absolute; left: 40px; top: 40px; scale: 0.1; transform-origin: 0 0 }
        @media (orientation: portrait) { #media { background: #0f0 } }</style>`,
      after: `<script>const { offsetHeight, dataset } = document.getElementById("film");
        if (offsetHeight === 320 && dataset.width === "180" && innerWidth === 180) script.style.background = "#0f0"</script>`,
    },
  ),
  "part.html": `<template><div id="own" data-composition-id="part" data-no-timeline data-width="320" data-height="180">
    <style>#own { position: relative; container-type: size } i { bottom: 0 } #query { right: 0 }
    #edge { background: #0f0 } @container (width < 200px) { #query { background: #0f0 } }</style>
    <i id="edge"></i><i id="query"></i></div></template>`,
};

const cornersOf = ({ width, height, at }) => [9, height - 9].flatMap((y) => [9, width - 9].map((x) => at(x, y)));

function assertPortrait(frame) {
  assert.deepEqual([frame.width, frame.height], [180, 320]);
  cornersOf(frame).forEach((colour, index) => assertColour(colour, GREEN, `corner ${index}`));
  assertColour(frame.at(90, 250), BLUE, "the scene");
  // A box that is scaled down is a picture of a screen, and keeps its shape.
  assertColour(frame.at(66, 50), YELLOW, "the mock");
  assertColour(frame.at(50, 66), BLUE, "under the mock");
}

test("a film is laid out at another size, with its queries, scripts and sub-compositions", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, FIXED);
  assertPortrait(frames(await render(place, folder, "--size", "180x320"))[1]);
  assert.equal((await run(place, ["look", folder, "--at", "0", "--out", "own"])).status, 0);
  const own = cornersOf(frames(join(place.workspace, "own/frame-000000.png"))[0]);
  assert.deepEqual(own, [RED, RED, GREEN, RED]);
  assert.match((await attemptRender(place, folder, "--size", "9:16")).stderr, /not a size such as 1080x1920/);
  assert.match((await attemptRender(place, folder, "--size", "4000x2", "--scale", "2")).stderr, /at most 7680/);
});

test("an om film's scripts see the size as they run", async (t) => {
  const place = makePlace(t);
  const page = film('<div id="box" style="height: 100%; background: #f00"></div>', {
    root: { engine: "om" },
    head: "<style>body { margin: 0 } #film { width: 320px; height: 180px }</style>",
    after: '<script>if (box.offsetHeight === 320) box.style.background = "#0f0"</script>',
  });
  await run(place, ["look", makeFilm(place, page), "--at", "0", "--size", "180x320", "--out", "."]);
  assert.deepEqual(frames(join(place.workspace, "frame-000000.png"))[0].at(170, 310), GREEN);
});

test("the tools take a size and a poster, and a check finds what does not fit there @slow", async (t) => {
  const client = await connect(makePlace(t));
  const words =
    '<p style="position: absolute; top: 90px; font: 30px sans-serif; color: #fff; white-space: pre">A line that is long</p>';
  const page = FIXED["index.html"]
    .replace('<div id="mock">', `${words}$&`)
    .replace('duration="0.1"', 'duration="1" data-fonts="local"');
  const created = await client.create();
  let project = await client.write(created, { ...FIXED, "index.html": page });
  const open = (input) => client.call("motion_open_preview", { projectId: project.projectId, ...input });
  const codes = async (input) => (await open({ check: true, ...input })).page.findings.map(({ code }) => code);
  assert.deepEqual([await codes({}), await codes({ size: "180x320" })], [[], ["text-cut"]]);
  assertPortrait(frames((await open({ stills: [0], size: "180x320" })).stills[0].path)[0]);
  await client.refused("INVALID_ARGUMENT", "motion_open_preview", { projectId: project.projectId, size: "180x320" });

  const copyFiles = [
    { path: "a.html", sourcePath: "index.html" },
    { path: "b.html", sourcePath: join(created.project.directory, "index.html") },
  ];
  project = await client.edit(project, { copyFiles });
  const input = { entry: "b.html", size: "180x320", scale: 2, poster: 0, range: { end: 0.1 }, format: "png" };
  const job = await client.export(project, input);
  assert.deepEqual([job.state, job.size, job.expected.width], ["completed", "180x320", 360], job.error?.message);
  const poster = frames(job.poster)[0];
  assert.deepEqual([poster.width, poster.height], [360, 640]);
  assertColour(poster.at(350, 630), GREEN);
  const names = execFileSync("unzip", ["-Z1", job.path], { encoding: "utf8" });
  assert.equal(names, "frame-000000.png\nframe-000001.png\nframe-000002.png\n");
  for (const wrong of [{ size: "0x0" }, { scale: 5 }, { maxMb: 1, format: "gif" }, { size: "7000x2", scale: 2 }])
    await client.refused("INVALID_ARGUMENT", "motion_export_request", client.exportInput(project, wrong));
});

test("--scale 2 draws the same layout with twice the pixels, by either capture @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  const stripes = Array.from({ length: 20 }, (_, at) => `<rect x="${at}" width="0.5" height="20"/>`).join("");
  const body = `<svg style="position: absolute; background: #fff" width="20" height="20">${stripes}</svg>
    <video src="red.mp4" muted data-start="0" style="left: 200px; top: 100px; width: 64px; height: 36px"></video>`;
  const folder = makeFilm(place, film(fill("#00f") + body, { root: { duration: 0.1 } }));
  synthesize(join(folder, "red.mp4"), "color=red:s=128x72:d=1", "-pix_fmt", "yuv420p");
  for (const capture of ["framebuffer", "screenshot"]) {
    const { width, height, at } = frames(await render(place, folder, "--scale", "2", "--capture", capture))[2];
    assert.deepEqual([width, height], [640, 360]);
    for (let x = 8; x < 32; x++) assertNear(at(x, 16), x % 2 ? WHITE : BLACK, 12, `${capture} at ${x}`);
    assertColour(at(639, 359), BLUE);
    const isRed = ([x, y]) => at(x, y)[0] > 200;
    const edges = [402, 397, 525, 530].map((x) => [x, 230]).concat([202, 197, 269, 274].map((y) => [450, y]));
    assert.deepEqual(edges.map(isRed), [true, false, true, false, true, false, true, false], capture);
  }
});

test("a PNG sequence has the exact frames and the sound, and replaces nothing else", async (t) => {
  const place = makePlace(t);
  const body = `${fill("rgb(1, 2, 3)", 0, 0.2)}${fill("rgb(250, 128, 7)", 0.2, 0.2)}<audio src="tone.wav" data-start="0"></audio>`;
  const folder = makeFilm(place, film(body, { root: { fps: 10, duration: 0.4 } }));
  synthesize(join(folder, "tone.wav"), "sine=d=1");
  const out = join(place.workspace, "frames");
  const write = (...flags) => run(place, ["render", folder, "--format", "png", "--out", out, ...flags]);
  assert.equal((await write("--silent")).stdout, `${out}\n`);
  assert.equal((await write("--from", "0.1", "--poster", "poster.PNG", "--poster-at", "0.1")).status, 0);
  assert.deepEqual(readdirSync(out), ["frame-000001.png", "frame-000002.png", "frame-000003.png", "sound.wav"]);
  const colours = ["frames/frame-000001.png", "frames/frame-000002.png", "poster.PNG"];
  assert.deepEqual(
    colours.map((name) => String(frames(join(place.workspace, name))[0].at(9, 9))),
    ["1,2,3", "250,128,7", "1,2,3"],
  );
  const sound = samples(join(out, "sound.wav"));
  assert.ok(sound.length === 14400 && level(sound, 0, 0.3) > -30);
  assert.match((await write("--poster", "png", "--poster-at", "9")).stderr, /poster must be of a time from 0 to 0.4 s/);
  writeFiles(out, { "notes.txt": "mine" });
  assert.match((await write()).stderr, /notes\.txt is in the way/);
  assert.equal(readFileSync(join(out, "notes.txt"), "utf8"), "mine");
});

for (const [format, ...flags] of WIDE ? [["mp4"], ["webm"], ["webm", "--opaque"]] : [["mp4"]]) {
  test(`--max-mb fits ${[format, ...flags].join(" ")} in its limit, or says that it cannot @slow`, async (t) => {
    const place = makePlace(t);
    const grain = `<svg style="position: absolute; left: 100px; animation: slide 2s linear" width="999" height="180">
      <filter id="f"><feTurbulence baseFrequency="0.4"/></filter><rect width="999" height="180" filter="url(#f)"/></svg>`;
    const head = "<style>@keyframes slide { to { rotate: 20deg; scale: 1.5 } }</style>";
    const body = `${fill("#f00", 0, 1)}${fill("#00f", 1, 1)}<div style="position: absolute; inset: 0; clip-path: inset(0 0 0 99px)">${grain}</div><audio src="tone.wav" data-start="0"></audio>`;
    const folder = makeFilm(place, film(body, { head, root: { duration: 2, fps: 10 } }));
    synthesize(join(folder, "tone.wav"), "sine=d=2");
    const out = join(place.workspace, `film.${format}`);
    const within = (limit) => run(place, ["render", folder, "--out", out, "--max-mb", limit, ...flags]);
    assert.match((await within("0.01")).stderr, /0\.01 MB is too little/);
    assert.equal(existsSync(out), false);
    assert.match((await within("0.06")).stderr, /size +encoded again at \d+ kbit/);
    const { size } = statSync(out);
    assert.ok(size <= 60_000 && size > 35_000, `${size} bytes`);
    const all = frames(out);
    assert.equal(all.length, 20);
    all.forEach(({ at }, index) => assertNear(at(30, 90), index < 10 ? RED : BLUE, 12, `frame ${index}`));
    assert.ok(probe(out).audio && level(samples(out), 0.2, 1.8) > -30);
  });
}
