// Starting a tool, and the example that adds captions.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { film, frames } from "./support/media.mjs";
import { makePlace, run, writeFiles } from "./support/place.mjs";
import { add, builtModule } from "./support/plugins.mjs";

const PAGE = film('<div style="position:absolute;inset:0;background:#00f"></div>', {
  root: { duration: 4, fonts: "local" },
});
const SRT =
  "1\n00:00:01,000 --> 00:00:02,000\n<i>Fish</i> & chips\n1 < 2 你好\n\n2\n00:00:03,000 --> 00:00:09,000\n&lt;img src=x&gt;\n";

test("a new tool needs an empty folder and a plain name", async (t) => {
  const place = makePlace(t);
  assert.equal((await run(place, ["plugin", "new", "reading-time"])).status, 0);
  assert.match((await run(place, ["plugin", "new", "reading-time"])).stderr, /is not empty/);
  assert.match((await run(place, ["plugin", "new", "字幕"])).stderr, /pass --name/);
  assert.equal((await run(place, ["plugin", "new", "字幕", "--name", "subtitles"])).status, 0);
});

async function withCaptions(t) {
  const place = makePlace(t);
  const client = await connect(place, { args: await add(place, builtModule("example_captions")) });
  const { projectId } = await client.write(await client.create(), { "index.html": PAGE });
  const input = (content, name = "words.srt") => ({
    projectId,
    path: join(writeFiles(place.workspace, { [name]: content }), name),
  });
  return { client, projectId, input };
}

test("captions show as text for the time of their cues, in a new version @slow", async (t) => {
  const { client, projectId, input } = await withCaptions(t);
  const saved = await client.call("add_captions", input(SRT));
  const project = await client.get({ projectId }, { file: { path: "captions.html" } });
  assert.deepEqual([saved.cues, saved.versionId, project.currentVersionNumber], [2, project.currentVersionId, 3]);
  assert.deepEqual(project.file.content.match(/(?<=<span>).*(?=<\/span>)/g), [
    "Fish &amp; chips<br>1 &lt; 2 你好",
    "&lt;img src=x&gt;",
  ]);
  const job = await client.export(project, { fps: "2" });
  assert.deepEqual([job.state, job.findings ?? []], ["completed", []]);
  // Only white letters have any red.
  const hasText = ({ bytes }, half) =>
    bytes.some((value, index) => index % 3 === 0 && value > 150 && Math.floor((2 * index) / bytes.length) === half);
  assert.deepEqual(
    frames(job.path).map((frame) => Number(hasText(frame, 1))),
    [0, 0, 1, 1, 0, 0, 1, 1],
  );
  assert.ok(!frames(job.path).some((frame) => hasText(frame, 0)));
  const moved = await client.call("add_captions", { ...input(SRT), offsetSeconds: 1 });
  assert.deepEqual([moved.changed, moved.cues, moved.cuesLeftOut], [true, 1, 1]);
});

test("a caption file as people save it gives the same film, and a bad one changes nothing", async (t) => {
  const { client, projectId, input } = await withCaptions(t);
  const { versionId } = await client.call("add_captions", input(SRT));
  const same = {
    "字幕 1.SRT": `\uFEFF${SRT.replaceAll("\n", "\r\n")}`,
    "utf-16.srt": Buffer.from(`\uFEFF${SRT}`, "utf16le"),
    "tight.srt": SRT.replace("\n\n", "\n").trim().replace("<i>", "{\\an8}<I>"),
    "web.vtt": `WEBVTT\n\nNOTE a remark\n\n${SRT.replaceAll(",", ".")
      .replaceAll(/00:(00:0\d)/g, "$1")
      .replace("2.000", "2.000 line:0")}`,
  };
  for (const [name, content] of Object.entries(same))
    assert.equal((await client.call("add_captions", input(content, name))).changed, false, name);
  const bad = [
    [SRT.replace("00:00:03,000", "00:xx:03"), /line 7 should be a start/],
    [SRT.replace("00:00:02", "00:00:00"), /line 2 should be a start and a later end/],
    [Buffer.from(SRT.replace("Fish", "Café"), "latin1"), /save it as UTF-8/],
    ["", /no cue/],
  ];
  for (const [content, pattern] of bad)
    assert.match((await client.refused("INVALID_ARGUMENT", "add_captions", input(content))).message, pattern);
  await client.refused("LIMIT_EXCEEDED", "add_captions", input(SRT.padEnd(2 ** 20 + 1)));
  assert.equal((await client.get({ projectId })).currentVersionId, versionId);
});
