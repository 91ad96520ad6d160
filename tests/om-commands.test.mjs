// The commands that om has too, on a plain folder, and the comments under the motion_* tools.
import assert from "node:assert/strict";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { PAGE, comment, events, logOf } from "./support/comments.mjs";
import { BLUE, GREEN, RED, assertColour, assertNear, frames, probe, synthesize } from "./support/media.mjs";
import { ROOT, WIDE, makePlace, run, seeded, start, until, writeFiles } from "./support/place.mjs";
import { ask } from "./support/web.mjs";

function setUp(t) {
  const place = makePlace(t);
  const path = writeFiles(join(place.workspace, "my 好 film"), { "index.html": PAGE });
  const om = (...args) => run(place, args, { cwd: path });
  const ok = async (...args) => {
    const { status, stdout, stderr } = await om(...args);
    assert.equal(status, 0, stderr);
    return stdout;
  };
  const fails = async (pattern, ...args) => {
    const { status, stdout, stderr } = await om(...args);
    assert.deepEqual([status, stdout, pattern.test(stderr)], [1, "", true], stderr);
  };
  return { place, path, om, ok, fails, json: async (...args) => JSON.parse(await ok(...args, "--json")) };
}

async function startStudio(place, ...args) {
  const { child, ended } = start(place, ["studio", ...args, "--no-open"]);
  let printed = "";
  child.stdout.on("data", (text) => (printed += text));
  await until("the Studio listens", () => printed.endsWith("\n"));
  const url = /^studio {2}(http:\/\/localhost:\d+\/)$/m.exec(printed)[1];
  return { printed, url, base: (await fetch(url)).url, stop: () => (child.kill(), ended) };
}

test("new fills a folder from a listed template, and overwrites nothing", async (t) => {
  const { path, ok, fails, json } = setUp(t);
  assert.match(await ok("templates"), /^blank {12}\S.*\n +good for: /m);
  assert.deepEqual(
    (await json("templates")).map(({ id }) => id),
    readdirSync(join(ROOT, "shared/templates")).sort(),
  );
  assert.equal(await ok("new", "a b"), `created ${path}/a b\nnext: motionbox studio a b\n`);
  await fails(/already has an index\.html/, "new", "a b");
  await fails(/no template "\.\.\/x"/, "new", "c", "--template", "../x");
  await fails(/Usage/, "new");
  writeFiles(path, { "d/TEMPLATE.md": "mine" });
  await fails(/its own TEMPLATE\.md/, "new", "d");
  assert.deepEqual([readdirSync(join(path, "d")), existsSync(join(path, "c"))], [["TEMPLATE.md"], false]);
  await fails(/no index\.html in/, "inbox", "d");
});

test("a comment is claimed, answered, reopened and cancelled, in om's log", async (t) => {
  const { path, om, ok, fails, json } = setUp(t);
  const waited = await om("inbox", "--wait", "--timeout", "0", "--json");
  assert.deepEqual([waited.status, waited.stdout], [3, "no comments before timeout\n"]);
  const id = comment(path);
  const text = await ok("inbox", "--wait", "--agent", "one");
  assert.ok(
    text.startsWith(`COMMENT ${id}  (0.70s, scene "second", on #box, at x=220 y=120 of 320×180)\n“Make it bigger”`),
    text,
  );
  assert.match(text, /SOURCE .*index\.html\n(.*\n)* {2}6: <p data-om-id="box"/);
  assert.deepEqual(
    (await json("inbox")).map(({ status, agent }) => [status, agent]),
    [["working", "one"]],
  );
  assert.equal(await ok("done", "--note", "--a=b", id, path), `done ${id}\n`);
  assert.deepEqual([await json("inbox"), (await json("inbox", "--all"))[0].note], [[], "--a=b"]);
  await ok("reopen", id, "--note", "More");
  const again = await json("inbox", "--wait");
  assert.deepEqual([again.id, again.status, again.text, again.note], [id, "pending", "Make it bigger", null]);
  assert.deepEqual(
    again.thread.map(({ who, text }) => [who, text]),
    [
      ["agent", "--a=b"],
      ["user", "More"],
    ],
  );
  await ok("cancel", id);
  assert.deepEqual(
    events(path).map(({ type }) => type),
    ["comment", "claim", "done", "reopen", "claim", "cancel"],
  );
  await fails(/no comment cffffff/, "done", "cffffff");
});

test("a log with a BOM, CRLF, a foreign line and a torn end loses no comment", async (t) => {
  const { path, ok, json } = setUp(t);
  const ids = [comment(path), comment(path)];
  writeFileSync(logOf(path), `\ufeff${readFileSync(logOf(path), "utf8").replaceAll("\n", "\r\n")}{"type":"later"}\n`);
  appendFileSync(logOf(path), '{"type":"comm');
  await ok("done", ids[0]);
  assert.deepEqual(
    (await json("inbox", "--all")).map(({ id, status }) => [id, status]),
    [
      [ids[0], "done"],
      [ids[1], "pending"],
    ],
  );
});

test("waiters never share a comment, and a claim comes back when its lease ends", async (t) => {
  const { path, om, json } = setUp(t);
  const [random, ids, waiters] = [seeded(5), [], []];
  while (ids.length < 12 || waiters.length < 12) {
    if (random(2) && ids.length < 12) ids.push(comment(path));
    else if (waiters.length < 12) waiters.push(json("inbox", "--wait"));
  }
  assert.deepEqual((await Promise.all(waiters)).map(({ id }) => id).sort(), ids);
  assert.equal((await om("inbox", "--wait", "--timeout", "0")).status, 3);
  const brief = comment(path);
  await json("inbox", "--wait", "--lease", "1");
  assert.equal((await json("inbox", "--wait")).id, brief);
});

test("look writes a comment's frame and its close-up, and render numbers its videos", async (t) => {
  const { path, ok, fails } = setUp(t);
  const printed = await ok("look", comment(path));
  const [, frame, zoom] =
    /^frame at 0\.70s — .*\n {2}(.*\/frame\.png)\n {2}(.*\/zoom\.png) {3}\(close-up 80×45 at 2x around x=220 y=120\)\n$/.exec(
      printed,
    );
  assertColour(frames(frame)[0].at(10, 10), BLUE);
  assert.deepEqual([probe(zoom).video.width, probe(zoom).video.height], [160, 90]);
  assertColour(frames(zoom)[0].at(44, 45), GREEN);
  assertColour(frames(zoom)[0].at(36, 45), BLUE);
  await fails(/has no time/, "look", comment(path, { t: null }), path);
  await fails(/need a time/, "look", path);
  await fails(/nothing rendered yet/, "qa");
  await fails(/nothing rendered yet/, "share");
  await fails(/from 2 to 64 samples/, "render", "--blur", "1");
  writeFiles(path, { "out/my 好 film-v9.gif": "" });
  const video = join(path, "out/my 好 film-v10.mp4");
  assert.equal(await ok("render", "--silent"), `${video}\n`);
  assert.deepEqual([frames(video).length, JSON.parse(readFileSync(join(path, ".om/renders.jsonl"))).out], [30, video]);
});

test("share takes the first 10 s and the last 1.6 s, or a range, and shrinks a GIF that is too large", async (t) => {
  const { path, ok, fails } = setUp(t);
  mkdirSync(join(path, "out"));
  synthesize(
    join(path, "out/a (1).mp4"),
    "color=red:64x36:d=14,drawbox=c=lime:t=fill:enable='gte(t,10.1)',drawbox=c=blue:t=fill:enable='gte(t,12.3)'",
  );
  assert.match(
    await ok("share"),
    /^share {4}.*\/out\/share\n {2}out\/share\/a \(1\)\.gif +0\.0-10\.0s \+ 12\.4-14\.0s, 64px 15 fps/,
  );
  const gif = join(path, "out/share/a (1).gif");
  const seen = frames(gif, "fps=5");
  assertNear(seen.length, 58, 1);
  seen.forEach((frame, index) => index === 50 || assertColour(frame.at(9, 9), index < 50 ? RED : BLUE));
  assert.match(readFileSync(join(path, "out/share/share.md"), "utf8"), /\]\(out\/share\/a%20%281%29\.gif\)/);
  await ok("share", "--from", "11", "--to", "12");
  frames(gif).forEach((frame) => assertColour(frame.at(9, 9), GREEN));
  await fails(/not a part of the video/, "share", "--from", "14");
  if (!WIDE) return;
  const noise = synthesize(
    join(path, "../noise.mp4"),
    "color=gray:960x540:d=1.5:r=15,noise=alls=100:allf=t",
    "-preset",
    "ultrafast",
  );
  assert.match(await ok("share", "--video", noise), / (800|640|520)px 15 fps, [\d.]+ MB\n/);
  assert.ok(statSync(join(path, "out/share/noise.gif")).size <= 10_000_000);
});

test("a plain folder's history holds each state that a command or the Studio saw, and moves with the folder", async (t) => {
  const { place, path, ok } = setUp(t);
  const id = comment(path);
  await ok("inbox", "--wait");
  writeFiles(path, { "index.html": `${PAGE}<!-- second -->`, "notes/a.txt": "a" });
  await ok("done", id);
  const moved = join(place.workspace, "moved");
  renameSync(path, moved);
  const studio = await startStudio(place, moved, "--port", "0");
  assert.match(studio.printed, new RegExp(`\nproject ${moved}\n\nAgent loop: `));
  const tool = async (name, input) =>
    (await fetch(`${studio.base}/tools/${name}`, { method: "POST", body: JSON.stringify(input) })).json();
  const [second, first] = (await tool("motion_list_versions", {})).versions;
  assert.deepEqual([first.filePaths, second.filePaths], [["index.html"], ["index.html", "notes/a.txt"]]);
  await tool("motion_restore_version", {
    requestId: "r",
    versionId: first.versionId,
    ...expecting({ revision: second.revision, version: second }),
  });
  assert.deepEqual(
    [readFileSync(join(moved, "index.html"), "utf8"), readdirSync(moved).sort()],
    [PAGE, [".motionbox", ".om", "index.html"]],
  );
  assert.equal(existsSync(place.data), false);
});

test("the Studio moves up from a busy port, and its key goes to no frame or script", async (t) => {
  const { place, path } = setUp(t);
  const first = await startStudio(place, path, "--port", "0");
  const port = Number(new URL(first.url).port);
  const moved = Number(new URL((await startStudio(place, path, "--port", String(port))).url).port) - port;
  assert.ok(moved > 0 && moved < 20);
  const status = async (destination) => (await ask(first.url, { headers: { "sec-fetch-dest": destination } })).status;
  assert.deepEqual([await status("document"), await status("iframe"), await status("empty")], [307, 403, 403]);
});

test("under the motion_* tools a comment ends a wait, has its frame, and is answered once @slow", async (t) => {
  const client = await connect(makePlace(t));
  const created = await client.create();
  const [saved, { directory }] = [await client.write(created, { "index.html": PAGE }), created.project];
  assert.deepEqual((await client.get(saved, { waitSeconds: 0.1, include: [] })).comments, []);
  const waiting = client.get(saved, { waitSeconds: 45, include: ["comments"] });
  const id = comment(directory, { source: { file: "index.html", line: 6 }, versionId: saved.version.versionId });
  const [first] = (await waiting).comments;
  assert.deepEqual(
    [first.id, first.time, first.line, first.versionId, first.status],
    [id, 0.7, 6, saved.version.versionId, "working"],
  );
  assertColour(frames(first.framePath)[0].at(10, 10), BLUE);
  const others = [comment(directory, { t: 9 }), comment(directory, { t: 0 })];
  const [, late, early] = (await client.get(saved)).comments;
  assert.deepEqual([late.framePath, /no frame at 9 s/.test(late.frameError)], [null, true]);
  assertColour(frames(early.framePath)[0].at(10, 10), RED);

  const input = { projectId: saved.projectId, requestId: "r", ...expecting(saved) };
  const files = [{ path: "a.txt", content: "a" }];
  await client.refused("COMMENT_NOT_FOUND", "motion_edit_project", {
    ...input,
    files,
    resolveComments: [{ id }, { id: "cffffff" }],
  });
  for (const replayed of [undefined, true]) {
    const answered = await client.call("motion_edit_project", { ...input, resolveComments: [{ id, note: "Done" }] });
    assert.deepEqual([answered.changed, answered.resolvedComments, answered.replayed], [false, [id], replayed]);
  }
  assert.deepEqual(
    events(directory)
      .filter(({ type }) => type === "done")
      .map(({ note }) => note),
    ["Done"],
  );
  assert.deepEqual(
    (await client.get(saved)).comments.map((one) => one.id),
    others,
  );
});
