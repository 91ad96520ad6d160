// The om_* tools on motionbox's own commands.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { PAGE, comment, events } from "./support/comments.mjs";
import { BLUE, RED, assertColour, fill, film, frames, synthesize } from "./support/media.mjs";
import { ROOT, makePlace, processesOf, until, writeFiles } from "./support/place.mjs";

const OM = ["--profile", "om"];

async function setUp(t, args = OM, page = PAGE) {
  const place = makePlace(t);
  const path = writeFiles(join(place.workspace, "my 好 film"), { "index.html": page });
  return { place, path, client: await connect(place, { args }) };
}

test("the profile is exactly its 11 tools, of which two need approval", async (t) => {
  const { client } = await setUp(t);
  const { profiles } = JSON.parse(readFileSync(join(ROOT, "shared/mcp-profiles.json"), "utf8"));
  assert.deepEqual(
    [client.tools.length, ...client.tools.map(({ name }) => name)],
    [11, ...profiles.om.map(({ name }) => name)],
  );
  const asking = client.tools.filter(({ annotations }) => annotations.destructiveHint || annotations.openWorldHint);
  assert.deepEqual(
    asking.map(({ name }) => name),
    ["om_studio_start", "om_render"],
  );
  await client.refused("MCP_TOOL_NOT_EXPOSED", "motion_get_project", {});
});

test("a path lies in a workspace or is a project's film, and om_new overwrites nothing", async (t) => {
  const { place, client, path } = await setUp(t, ["--profile", "phase1,om"]);
  const outside = writeFiles(join(place.root, "outside"), { "index.html": PAGE });
  symlinkSync(outside, join(place.workspace, "link"));
  const { directory } = (await client.create()).project;
  for (const refused of [
    outside,
    "../outside",
    "link",
    `${path}/../../outside`,
    join(directory, "../history"),
    "absent/../../escape",
  ]) {
    await client.refused("PATH_NOT_ALLOWED", "om_new", { path: refused });
    await client.refused("PATH_NOT_ALLOWED", "om_inbox_next", { path: refused, timeout_s: 0 });
  }
  assert.deepEqual([existsSync(join(outside, ".om")), existsSync(join(place.root, "escape"))], [false, false]);
  for (const allowed of [path, "my 好 film", directory]) {
    assert.equal((await client.call("om_inbox_next", { path: allowed, timeout_s: 0 })).timed_out, true);
    await client.refused("FILM_EXISTS", "om_new", { path: allowed });
  }
  assert.deepEqual(
    [readFileSync(join(path, "index.html"), "utf8"), existsSync(join(directory, ".motionbox"))],
    [PAGE, false],
  );
  for (const template of (await client.call("om_templates")).templates) {
    const made = await client.call("om_new", { path: `--a/${template}`, template });
    const [copy, source] = [made.path, join(ROOT, "shared/templates", template)].map((top) =>
      readFileSync(join(top, "index.html")),
    );
    assert.deepEqual([made.path, copy], [join(place.workspace, "--a", template), source]);
  }
});

test("a second start gives the first Studio, and none outlives a stop, the connection or the server", async (t) => {
  const { place, path, client } = await setUp(t);
  const studios = () => processesOf(place).filter(({ command }) => command.includes(" studio "));
  const input = { path, open: false };
  const [first, second] = await Promise.all([1, 2].map(() => client.call("om_studio_start", input)));
  assert.deepEqual([second.url, second.pid, studios().map(({ pid }) => pid)], [first.url, first.pid, [first.pid]]);
  assert.equal((await fetch(first.url)).status, 200);
  const other = await connect(place, { args: OM });
  assert.deepEqual([(await other.call("om_studio_stop", { path })).stopped, studios().length], [false, 1]);
  assert.deepEqual([(await client.call("om_studio_stop", { path })).stopped, studios()], [true, []]);
  await Promise.all([client, other].map((one) => one.call("om_studio_start", input)));
  await client.close();
  process.kill(other.pid, "SIGKILL");
  await until("no process is left", () => processesOf(place).length === 0);
});

test("a wait sends progress, loses nothing when it is cancelled, and its claim ends with the server", async (t) => {
  const { place, path, client } = await setUp(t);
  const abort = new AbortController();
  await assert.rejects(
    client.attempt("om_inbox_next", { path }, { signal: abort.signal, onprogress: () => abort.abort() }),
  );
  const id = comment(path);
  assert.equal((await client.call("om_inbox_next", { path })).comment.id, id);
  const other = await connect(place, { args: OM });
  assert.equal((await other.call("om_inbox_next", { path, timeout_s: 0 })).timed_out, true);
  process.kill(client.pid, "SIGKILL");
  assert.equal((await other.call("om_inbox_next", { path })).comment.id, id);
});

test("om_look gives the comment's frame as an image, and any message arrives intact", async (t) => {
  const { place, path, client } = await setUp(t);
  await client.refused("COMMENT_NOT_FOUND", "om_done", { path, message: "x" });
  const id = comment(path);
  await client.refused("INVALID_ARGUMENT", "om_look", { path, id, at: 0 });
  await client.call("om_inbox_next", { path });
  const look = async (input) => {
    const { content, structuredContent } = await client.mcp.callTool({
      name: "om_look",
      arguments: { path, ...input },
    });
    assert.deepEqual([structuredContent, content[1]?.mimeType], [undefined, "image/png"], content[0].text);
    writeFileSync(join(place.root, "frame.png"), content[1].data, "base64");
    return { ...JSON.parse(content[0].text), frame: frames(join(place.root, "frame.png"))[0] };
  };
  const { time, scene, source, images, frame } = await look();
  assert.deepEqual([time, scene, source, images.length], [0.7, "second", { file: "index.html", line: 6 }, 2]);
  assertColour(frame.at(10, 10), BLUE);
  assertColour((await look({ at: 0.2 })).frame.at(10, 10), RED);
  for (const message of ["--note=a=b", "--help", "-x", ` "a" 'b' $(touch pwned) \`id\`\r\n好 `]) {
    await client.call("om_done", { path, message });
    assert.equal(events(path).at(-1).note, message);
  }
});

test("qa finds a flash in a draft, and then in the render; check's errors are a result @slow", async (t) => {
  const { path, client } = await setUp(t, OM, film(fill("black") + fill("white", 0.5, 1 / 30)));
  const flash = ({ findings, passed, video }) => [findings.find(({ code }) => code === "flash").t, passed, video];
  assert.deepEqual(
    [flash(await client.call("om_qa", { path })), existsSync(join(path, "out"))],
    [[0.5, false, null], false],
  );
  const { video, duration } = await client.call("om_render", { path });
  assert.deepEqual([video, duration], [join(path, "out/my 好 film-v1.mp4"), 1]);
  assert.deepEqual(flash(await client.call("om_qa", { path })), [0.5, false, video]);
  writeFileSync(join(path, "index.html"), film('<img src="absent.png">'));
  const { findings, passed, exit_code } = await client.call("om_check", { path });
  assert.deepEqual([findings[0].code, findings[0].line, passed, exit_code], ["missing-file", 4, false, 1]);
  assert.match((await client.refused("PROJECT_VALIDATION_FAILED", "om_render", { path })).message, /absent\.png/);
  assert.match((await client.call("om_share", { path })).warning, /older than index\.html/);
});

test("a hold is a fault from the length at which the qa command calls it one", async (t) => {
  const { path, client } = await setUp(t);
  mkdirSync(join(path, "out"));
  for (const [seconds, isFault] of [
    [2.2, false],
    [2.4, true],
  ]) {
    synthesize(join(path, `out/${seconds}.mp4`), `smptebars=s=64x36:r=30:d=${seconds}`);
    const { findings } = await client.call("om_qa", { path });
    assert.equal(findings.find(({ code }) => code === "dead-time").fault, isFault);
  }
});

test("the commands get the server's settings", async (t) => {
  const { path, client } = await setUp(t, [...OM, "--chromium", "/nowhere/chrome"]);
  assert.match((await client.refused("BROWSER_UNAVAILABLE", "om_render", { path })).message, /nowhere\/chrome/);
});
