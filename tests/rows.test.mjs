// A video for each row and size. How tables are read and files are named is tested in shared/film.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, WHITE, assertColour, assertNear, film, frames } from "./support/media.mjs";
import { WINDOWED, makePlace, run, wideTest, writeFiles } from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";
import { CARD } from "./support/rows.mjs";

function assertCard(path, colour, size = [160, 90]) {
  const all = frames(path);
  assert.deepEqual([all.length, all[0].width, all[0].height], [10, ...size]);
  assertColour(all[4].at(9, 9), WHITE, path);
  assertColour(all[5].at(9, 9), colour, path);
}

test("each row gets its video, a bad one fails alone, and a second run does what is missing @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  const folder = makeFilm(place, CARD);
  const out = (name) => join(place.workspace, "out", name);
  const rows = ["Ada;#f00", "boom;#f00", "Bob;pinkish", "../../李雷 <b>;#00f", "ADA;#0f0", "Mine;#0f0"];
  const batch = (lines, env) => {
    writeFiles(place.workspace, { "people.csv": `\ufeffName;Tint;Email\r\n${lines.join("\r\n")}\r\n;;\r\n` });
    return run(place, ["render", folder, "--rows", "people.csv", "--out", "out/{name}.mp4", "--poster", "jpg"], {
      env,
    });
  };
  writeFiles(out(""), { "Mine.mp4": "a person's own" });
  const first = await batch(rows);
  assert.deepEqual([first.status, first.stdout], [1, `${out("Ada.mp4")}\n${out("李雷 b.mp4")}\n`], first.stderr);
  assert.match(first.stderr, /"Email"[^]*row 3 is left out[^]*2 made, 0 there already, 4 failed/);
  assertCard(out("Ada.mp4"), RED);
  assertCard(out("李雷 b.mp4"), BLUE);
  assertColour(frames(out("Ada.jpg"))[0].at(9, 9), RED, "the poster");
  assert.equal(readFileSync(out("Mine.mp4"), "utf8"), "a person's own");
  const errors = JSON.parse(readFileSync(out("batch-results.json"))).map(({ error }) => error?.message ?? "none");
  [/^none/, /it went off/, /pinkish/, /^none/, /is the name of row 1/, /Mine\.mp4 exists/].forEach((cause, index) =>
    assert.match(errors[index], cause),
  );
  // Each tile is from where the rows differ.
  const [sheet] = frames(out("batch-sheet.jpg"));
  assertNear([sheet.at(40, 40), sheet.at(440, 40)].flat(), [...RED, ...BLUE], 8);

  const before = statSync(out("Ada.mp4")).ino;
  rmSync(out("李雷 b.mp4"));
  const mended = [rows[0], `Bob${" and Bob".repeat(9)};#0f0`, rows[3], "Cy;#0f0"];
  const second = await batch(mended, { MOTIONBOX_LOG: "info" });
  assert.match(second.stderr, /row 2: .*text-cut[^]*3 made, 1 there already, 0 failed/);
  assert.deepEqual([second.status, statSync(out("Ada.mp4")).ino], [0, before]);
  assertCard(out("Cy.mp4"), GREEN);
  assert.equal((await batch(mended, { MOTIONBOX_CHROMIUM: "/bin/false" })).status, 0, "nothing is left to draw");

  writeFiles(folder, { "card.html": CARD["card.html"].replace("var(--tint)", "#00f") });
  assert.match((await batch([rows[0]])).stderr, /1 made, 0 there already/);
  assertCard(out("Ada.mp4"), BLUE);
});

wideTest("rows share their browsers and their unchanged segments", async (t) => {
  const place = makePlace(t);
  const slow = { ...CARD, "index.html": CARD["index.html"].replace('fps="5"', 'fps="75"') };
  writeFiles(place.workspace, {
    "rows.json": JSON.stringify(["#f00", "#0f0", "#00f", "#ff0"].map((tint) => ({ tint }))),
  });
  const args = ["render", makeFilm(place, slow), "--rows", "rows.json", "--workers", "1"];
  const { stdout, stderr } = await run(place, args, { env: { MOTIONBOX_LOG: "info" } });
  const count = (pattern) => stderr.match(pattern).length;
  // The first row has a reference browser and a worker, and so have all the others together.
  assert.deepEqual([count(/starting .*remote-debugging-pipe/g), count(/starting .*pipe:0 .*segment-\d/g)], [4, 5]);
  const last = frames(stdout.trim().split("\n")[3]);
  assertNear([last[74].at(9, 9), last[75].at(9, 9)].flat(), [...WHITE, 255, 255, 0], 4);
});

test("a host's own values come before an export's, which must fit a sub-composition's declaration", async (t) => {
  const place = makePlace(t);
  const host = (side, values) =>
    `<div data-composition-id="card" data-composition-src="card.html" data-start="0" data-variable-values='${values}' style="inset: 0; ${side}: 50%"></div>`;
  const page = film(host("right", '{"tint": "#00f"}') + host("left", "{}"), { root: { fonts: "local" } });
  const look = (values) =>
    run(place, [
      "look",
      makeFilm(place, { ...CARD, "index.html": page }),
      "--at",
      "0",
      "--out",
      ".",
      "--variables",
      values,
    ]);
  assert.match((await look('{"tint": 3}')).stderr, /"tint" \(color\) cannot be 3/);
  await look('{"tint": "#0f0"}');
  const [{ at }] = frames(join(place.workspace, "frame-000000.png"));
  assert.deepEqual([at(9, 9), at(300, 9)], [BLUE, GREEN]);
});

test("one request makes a video for each row and size, and the next takes over those that are still right", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const project = await client.write(await client.create(), { ...CARD, "rows.csv": "name,tint\nAda,#f00\nBob,no\n" });
  const common = { sizes: ["160x90", "90x160"], outputPath: join(place.workspace, "cards/{name}.mp4") };
  const started = await client.startExport(project, { rowsPath: "rows.csv", ...common });
  assert.deepEqual([started.batch.total, started.batch.failed, started.batch.videos[0].row], [4, 2, 2]);
  const job = await client.ended(started);
  assert.deepEqual([job.state, job.batch.done, job.batch.failed], ["completed", 2, 2], job.error?.message);
  const all = JSON.parse(readFileSync(job.path));
  assert.deepEqual(job.batch.videos, [all[2], all[3], all[0], all[1]]);
  assertCard(all[1].path, RED, [90, 160]);
  assert.equal(all[1].outputPath, join(place.workspace, "cards/Ada-90x160.mp4"));
  assert.deepEqual(readFileSync(all[1].outputPath), readFileSync(all[1].path));
  assert.ok(existsSync(job.contactSheet));

  const blind = await connect(place, { args: ["--chromium", "/bin/false"] });
  const again = await blind.export(project, { rows: [{ name: "Ada", tint: "#f00" }], ...common });
  assert.deepEqual([again.batch.done, again.batch.videos.filter(({ error }) => error)], [2, []]);
  assert.deepEqual(readdirSync(join(place.workspace, "cards")), ["Ada-160x90.mp4", "Ada-90x160.mp4"]);
  const failed = await blind.export(project, { rows: [{ name: "Cy" }] });
  assert.deepEqual([failed.state, failed.error.code], ["failed", "BROWSER_UNAVAILABLE"]);

  const rows = [{ name: "Ada" }, { name: "Bob" }];
  for (const [code, cause, input] of [
    ["INVALID_ARGUMENT", /columns are "nmae"/, { rows: [{ nmae: "Ada" }] }],
    ["INVALID_ARGUMENT", /In row 1, .*cannot be "no"/, { rows: [{ tint: "no" }] }],
    ["INVALID_ARGUMENT", /all would be saved as/, { rows, outputPath: join(place.workspace, "one.mp4") }],
    ["INVALID_ARGUMENT", /only in its last name/, { rows, outputPath: join(place.workspace, "{name}/one.mp4") }],
    ["PATH_NOT_ALLOWED", /outside the workspaces/, { rowsPath: join(writeFiles(place.home, { a: "name\nA" }), "a") }],
    ["PATH_NOT_ALLOWED", /\.\./, { rowsPath: "../project.json" }],
  ])
    assert.match(
      (await client.refused(code, "motion_export_request", client.exportInput(project, input))).message,
      cause,
    );
});
