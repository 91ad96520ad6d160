// The om_* tools under `--om PATH`, against a program that has om's documented output and parser traps.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { PAGE, comment, events } from "./support/comments.mjs";
import { ROOT, makePlace, processesOf, until, writeFiles } from "./support/place.mjs";

async function setUp(t, script = {}, program = join(ROOT, "tests/support/stand-in-om.mjs")) {
  const place = makePlace(t);
  const env = { OM_LOG: join(place.workspace, "log"), OM_SCRIPT: join(place.root, "script"), API_SECRET: "kept" };
  const setScript = (next) => writeFileSync(env.OM_SCRIPT, JSON.stringify(next));
  setScript(script);
  const client = await connect(place, { args: ["--profile", "om", "--om", program], env });
  const path = writeFiles(join(place.workspace, "my film=好.gif x"), { "index.html": PAGE });
  const calls = () =>
    readFileSync(env.OM_LOG, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { place, client, path, calls, setScript };
}

test("om_new checks the template against om's list, and om gets only listed variables", async (t) => {
  const { place, client, calls } = await setUp(t);
  const path = join(place.workspace, "new one");
  assert.deepEqual((await client.call("om_templates")).templates, ["blank", "whiteboard"]);
  await client.refused("TEMPLATE_NOT_FOUND", "om_new", { path, template: "../../blank" });
  assert.equal(existsSync(path), false);
  const made = await client.call("om_new", { path, template: "whiteboard" });
  assert.deepEqual([made.path, made.template, made.exit_code], [path, "whiteboard", 0]);
  assert.equal(readFileSync(join(path, "index.html"), "utf8"), "whiteboard");
  const { environment } = calls().at(-1);
  assert.deepEqual([environment.includes("HOME"), environment.includes("API_SECRET")], [true, false]);
});

test("the Studio's URL is the one printed, and om is asked to stop before it is killed", async (t) => {
  const { place, client, path, calls } = await setUp(t);
  const signals = () => calls().filter(({ signal }) => signal).length;
  const { url } = await client.call("om_studio_start", { path, port: 4848, open: false });
  assert.equal(url, "http://localhost:4851/");
  assert.deepEqual(
    [calls()[0].positionals, calls()[0].flags, calls()[0].cwd],
    [[path], { port: "4848", "no-open": true }, path],
  );
  assert.deepEqual([(await client.call("om_studio_stop", { path })).stopped, signals()], [true, 1]);
  await client.call("om_studio_start", { path });
  process.kill(client.pid, "SIGKILL");
  await until("nothing is left", () => processesOf(place).length === 0);
  assert.equal(signals(), 2);
});

test("a comment is looked at and answered, and each message passes om's parser @slow", async (t) => {
  const { client, path } = await setUp(t);
  assert.equal((await client.call("om_inbox_next", { path, timeout_s: 0 })).timed_out, true);
  const id = comment(path);
  assert.equal((await client.call("om_inbox_next", { path })).comment.id, id);
  const { content } = await client.mcp.callTool({ name: "om_look", arguments: { path } });
  const { time, scene, source, images } = JSON.parse(content[0].text);
  assert.deepEqual([time, scene, source], [0.7, "second", { file: "index.html", line: 42 }]);
  assert.deepEqual(
    images,
    ["frame", "zoom"].map((name) => join(path, `.om/look/c-1/${name}.png`)),
  );
  assert.equal(content[1].data, readFileSync(images[0], "base64"));
  for (const [message, arrives = message] of [
    ["--wider now"],
    ["-5 px, a=b"],
    [`"a" 'b' $(id)\nx=y=z`],
    ["--gap=2", " --gap=2"],
  ]) {
    assert.equal((await client.call("om_done", { path, message })).done, id);
    assert.equal(events(path).at(-1).note, arrives);
  }
  assert.match(
    (await client.refused("COMMENT_NOT_FOUND", "om_done", { path, id: "cffffff", message: "x" })).stderr_tail,
    /cffffff/,
  );
});

test("a comment that is claimed as its wait is cancelled goes to the next wait, once", async (t) => {
  const { client, path, setScript } = await setUp(t, { hangsAfterClaim: true });
  const [id, abort] = [comment(path), new AbortController()];
  const waiting = client.attempt("om_inbox_next", { path }, { signal: abort.signal });
  await until("it is claimed", () => events(path).length === 2);
  abort.abort();
  await assert.rejects(waiting);
  setScript({});
  const both = await Promise.all([1, 2].map(() => client.call("om_inbox_next", { path, timeout_s: 0 })));
  assert.deepEqual(both.map((result) => result.comment?.id).sort(), [id, undefined]);
});

test("findings are a result though om exits with 1, are parsed before they are cut, and a crash is an error", async (t) => {
  const warnings = Array.from({ length: 150 }, (_, line) => ({
    level: "warning",
    code: "new-kind",
    message: "好".repeat(50),
    line,
  }));
  const { client, path, calls, setScript } = await setUp(t, {
    findings: [...warnings, { level: "error", code: "page", message: "x" }],
  });
  const checked = await client.call("om_check", { path });
  assert.deepEqual(
    [checked.exit_code, checked.passed, checked.findings_total, checked.findings[0].code],
    [1, false, 151, "page"],
  );
  assert.ok(Buffer.byteLength(checked.stdout_tail) <= 8192 && !checked.stdout_tail.includes("\ufffd"));
  assert.deepEqual([calls()[0].positionals, calls()[0].flags], [[path], { json: true }]);
  setScript({ crashes: true });
  const { error } = await client.attempt("om_check", { path });
  assert.deepEqual([error.code, error.exit_code, /the check broke/.test(error.message)], ["OM_FAILED", 1, true]);
});

test("a slow render is joined, and qa wants a current one and gives the verdict", async (t) => {
  const { place, client, path, calls, setScript } = await setUp(t);
  assert.match((await client.refused("NO_RENDER", "om_qa", { path })).message, /Render first/);
  const gate = join(place.root, "gate");
  setScript({ gate });
  for (const wait_s of [0, 0.2]) assert.equal((await client.call("om_render", { path, wait_s })).running, true);
  writeFileSync(gate, "");
  const { video, duration, warnings } = await client.call("om_render", { path });
  assert.deepEqual(
    [duration, warnings, calls().filter(({ command }) => command === "render").length],
    [2, ["no soundtrack"], 1],
  );

  writeFileSync(join(path, "out/killed-v2.mp4"), "");
  const verdict = async (qa) => {
    setScript({ qa });
    const result = await client.call("om_qa", { path });
    assert.deepEqual([result.video, calls().at(-1).positionals], [video, [video]]);
    return [result.passed, ...result.findings.map(({ code }) => code)];
  };
  assert.deepEqual(await verdict({ cuts: [1], dead: [{ from: 0, seconds: 2 }] }), [true, "dead-time", "hard-cut"]);
  assert.deepEqual(await verdict({ dead: [{ from: 0, seconds: 2.1 }] }), [false, "dead-time"]);
  assert.deepEqual(await verdict({ pops: [{ at: 1 }], firstFrame: { empty: true } }), [
    false,
    "flash",
    "empty-first-frame",
  ]);
  writeFileSync(join(path, "index.html"), `${PAGE} `);
  await client.refused("NO_RENDER", "om_qa", { path });
});

test("om_share warns of a GIF of one byte over 10,000,000", async (t) => {
  const { client, path, setScript } = await setUp(t, { gifBytes: 10_000_000 });
  const { gif, share_md, warning } = await client.call("om_share", { path });
  assert.deepEqual(
    [gif, share_md, warning],
    [join(path, "out/share/my film=好.gif x-v1.gif"), join(path, "out/share/share.md"), undefined],
  );
  setScript({ gifBytes: 10_000_001 });
  assert.match((await client.call("om_share", { path })).warning, /10000001 bytes/);
});

test("a program that does not start is reported with the command tried", async (t) => {
  const { client, path } = await setUp(t, {}, "/nowhere/om");
  const { message } = await client.refused("PROGRAM_UNAVAILABLE", "om_check", { path });
  assert.ok(message.includes(`/nowhere/om check '${path}' --json`), message);
});
