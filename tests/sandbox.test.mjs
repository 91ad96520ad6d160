// The registry's gate, grants and limits, tried with a real third-party component (tests/fixture).
import assert from "node:assert/strict";
import {
  existsSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { synthesize } from "./support/media.mjs";
import { ROOT, isAlive, makePlace, run, until, writeFiles } from "./support/place.mjs";
import { FIXTURE, GRANTS, auditOf, entry, listen, serve, writeRegistry } from "./support/plugins.mjs";

test("only the registry adds a tool, whatever the environment and the workspace hold", async (t) => {
  const place = makePlace(t);
  const args = writeRegistry(place, [entry("fixture")]);
  const registry = readFileSync(args[1]);
  writeFiles(place.workspace, {
    "registry.json": registry,
    "mcp-profiles.json": registry,
    ".motionbox/registry.json": registry,
    "plugins/fixture.wasm": readFileSync(FIXTURE),
  });
  const env = {};
  for (const prefix of ["MOTION", "MOTIONBOX", "MCP"]) {
    Object.assign(env, {
      [`${prefix}_REGISTRY`]: args[1],
      [`${prefix}_PROFILE`]: "om",
      [`${prefix}_TOOLS`]: "fixture,om_new",
    });
  }
  const plain = await connect(place, { env });
  assert.equal(plain.tools.length, 11);
  for (const name of ["fixture", "om_new", "MOTION_GET_PROJECT", "constructor", "../fixture", ""])
    await plain.refused("MCP_TOOL_NOT_EXPOSED", name, {});
  assert.match((await run(place, ["call", "fixture", "{}"], { env })).stdout, /MCP_TOOL_NOT_EXPOSED/);
  const extended = await connect(place, { args });
  assert.deepEqual(
    extended.tools.map(({ name }) => name),
    [...plain.tools.map(({ name }) => name), "fixture"],
  );
  assert.deepEqual(await extended.call("fixture", { act: "answer", count: 2 }), { value: "xx" });
});

test("a component stays in its folders", async (t) => {
  const { place, act, denied, work } = await serve(t);
  symlinkSync("../private", join(work, "folder-link"));
  symlinkSync("../private/secret.txt", join(work, "file-link"));
  for (const path of [
    "../private/secret.txt",
    join(place.root, "private/secret.txt"),
    "folder-link/secret.txt",
    "file-link",
    "../missing",
  ]) {
    await denied("read", { label: "work", path });
  }
  for (const path of ["../private/new.txt", "folder-link/new.txt"]) await denied("write", { label: "work", path });
  for (const label of ["private", "projects"])
    assert.match(await denied("read", { label, path: "secret.txt" }), /fixture is not granted the folder/);
  assert.match(await denied("write", { label: "reference", path: "a.txt" }), /fixture is not granted writing/);
  assert.deepEqual(readdirSync(join(place.root, "private")), ["secret.txt"]);
  assert.equal(await act("read", { label: "reference", path: "a.txt" }), "reference");
  await act("write", { label: "work", path: "new.txt", text: "written" });
  assert.equal(readFileSync(join(work, "new.txt"), "utf8"), "written");
});

test("a link that is swapped in during a call, or in place of the granted folder, leads nowhere", async (t) => {
  const { place, act, denied, work } = await serve(t);
  writeFiles(work, { "kept/secret.txt": "own", "swapped/secret.txt": "own" });
  const calls = [
    denied("read-when-told", { label: "work", path: "swapped/secret.txt" }),
    act("read-when-told", { label: "work", path: "kept/secret.txt" }),
  ];
  await until("a call holds the folder", () => existsSync(join(work, "ready")));
  renameSync(join(work, "swapped"), join(work, "old"));
  symlinkSync("../private", join(work, "swapped"));
  writeFiles(work, { go: "" });
  const [refusal, read] = await Promise.all(calls);
  assert.deepEqual([/symbolic link/.test(refusal), read], [true, "own"]);
  renameSync(work, join(place.root, "moved"));
  symlinkSync("private", work);
  assert.match(await denied("read", { label: "work", path: "secret.txt" }), /behind a link/);
});

test("a handle from an earlier call is worth nothing", async (t) => {
  const { client, act } = await serve(t);
  const input = { path: "inside.txt", count: await act("keep-handle", { label: "work" }) };
  const { message } = await client.refused("TOOL_FAILED", "fixture", { act: "read-by-handle", ...input });
  assert.match(message, /unknown handle/);
  assert.equal(await act("read-by-handle", { ...input, label: "work" }), "inside");
});

test("a destination is made once, whole, and only in a workspace", async (t) => {
  const { place, client, act, denied } = await serve(t, { args: ["--workspace", ".."] });
  const [written, copied] = ["new folder/好.txt", "copy.txt"].map((name) => join(place.workspace, name));
  await act("place", { output: written, text: "first" });
  await act("place-copy", { output: copied, label: "work", path: "inside.txt" });
  await client.refused("TOOL_FAILED", "fixture", { act: "place", output: written, text: "second" });
  assert.deepEqual([readFileSync(written, "utf8"), readFileSync(copied, "utf8")], ["first", "inside"]);
  for (const output of [`${place.root}-beside.txt`, join(place.data, "projects/x"), join(place.data, "audit.1.jsonl")])
    await denied("place", { output });
});

test("a scratch folder needs its grant, and goes with its call", async (t) => {
  const input = { label: "scratch", text: "1", count: 1 };
  assert.match(await (await serve(t)).denied("flood", input), /not granted a scratch folder/);
  const { place, act } = await serve(t, { grants: { ...GRANTS, scratch: true } });
  const folder = await act("flood", input);
  assert.deepEqual([folder.startsWith(place.tmp), readdirSync(place.tmp)], [true, []]);
});

test("a flood of the disk or of the log ends at its limit", async (t) => {
  const { client, act, work } = await serve(t, { limits: { diskBytes: 100_000 } });
  for (const [path, size] of [
    ["files", 10_000],
    ["append", 10_000],
    ["files", 0],
    ["folders", 0],
    ["copies", 0],
  ]) {
    const input = { label: "work", path, text: `${size}` };
    const { error } = await client.attempt("fixture", { act: "flood", ...input, count: 1e9 });
    assert.match(error.message, /limit of 100000 bytes written/);
    const made = readdirSync(work).filter((name) => name.startsWith("flood"));
    assert.ok(made.length <= 24 && made.reduce((sum, name) => sum + statSync(join(work, name)).size, 0) <= 100_000);
    for (const name of made) rmSync(join(work, name), { recursive: true });
    await act("flood", { ...input, count: 10 });
    for (const name of readdirSync(work)) rmSync(join(work, name), { recursive: true });
  }
  await act("log", { text: "x".repeat(1023), count: 10_000 });
  await act("log", { text: "\x1b[2Jlast", count: 1 });
  await until("the log is printed", () => client.stderr().endsWith("fixture:  [2Jlast\n"));
  assert.equal(client.stderr().split("\n").length, 66);
});

test("a tool calls the tools that it is granted, to a depth of four", async (t) => {
  const { place, client, act, denied } = await serve(t);
  const creation = { requestId: "one", projectType: "natural_language", title: "Nested", requirements: "A test." };
  const { projectId } = await act("call", { text: "motion_create_project", arguments: creation });
  assert.equal((await client.get({ projectId })).title, "Nested");
  assert.match(
    await denied("call", { text: "motion_list_versions", arguments: { projectId } }),
    /not granted the tool/,
  );
  const wrong = { act: "call", text: "motion_get_project", arguments: { projectId: 1 } };
  assert.equal((await client.refused("INVALID_ARGUMENT", "fixture", wrong)).field, "projectId");
  const nested = (depth, last) =>
    depth === 1 ? last : { act: "call", text: "fixture", arguments: nested(depth - 1, last) };
  const answer = { act: "answer", count: 1 };
  assert.deepEqual(await client.call("fixture", nested(4, answer)), { value: { value: { value: { value: "x" } } } });
  await client.refused("LIMIT_EXCEEDED", "fixture", nested(5, answer));
  // More than may run at once, each waiting for another.
  await Promise.all(Array.from({ length: 70 }, () => client.call("fixture", nested(2, { act: "sleep", count: 100 }))));

  const cancel = new AbortController();
  const waiting = nested(2, { act: "read-when-told", label: "work" });
  const call = assert.rejects(client.attempt("fixture", waiting, { signal: cancel.signal }));
  await until("the inner call runs", () => existsSync(join(place.root, "work/ready")));
  cancel.abort();
  await call;
  await until("both have ended", () => auditOf(place).filter(({ outcome }) => outcome === "CANCELLED").length === 2);
});

test("the audit log has each call's tool, outcome, duration and denials, and no content", async (t) => {
  const { place, client, act, denied } = await serve(t);
  await act("write", { label: "work", path: "new.txt", text: "confidential" });
  await act("read", { label: "work", path: "new.txt" });
  await act("sleep", { count: 50 });
  await denied("write", { label: "reference", path: "a.txt", text: "confidential" });
  await act("call", { text: "motion_get_project", arguments: {} });
  await client.refused("MCP_TOOL_NOT_EXPOSED", "two\nlines", {});
  const lines = auditOf(place);
  assert.deepEqual(
    lines.map(({ tool, caller, outcome, denied }) => [tool, caller, outcome, ...denied]),
    [
      ...Array(3).fill(["fixture", null, "ok"]),
      ["fixture", null, "CAPABILITY_DENIED", `fixture is not granted writing to ${place.root}/reference`],
      ["motion_get_project", "fixture", "ok"],
      ["fixture", null, "ok"],
      ["two\nlines", null, "MCP_TOOL_NOT_EXPOSED"],
    ],
  );
  assert.ok(lines[2].durationMs >= 50 && Date.parse(lines[2].time) <= Date.now());
  assert.doesNotMatch(JSON.stringify(lines), /confidential/);

  writeFileSync(join(place.data, "audit.jsonl"), "\n".repeat(10_000_000));
  await act("answer");
  await act("answer");
  assert.deepEqual([auditOf(place).length, statSync(join(place.data, "audit.1.jsonl")).size > 10_000_000], [1, true]);
});

test("the stored component of each version of the WIT still works", async (t) => {
  const mock = await listen(t, (_, response) => response.end("hello"));
  const folder = join(ROOT, "tests/stored/components");
  assert.ok(existsSync(join(folder, `${/@(.*);/.exec(readFileSync(join(ROOT, "wit/world.wit"), "utf8"))[1]}.wasm`)));
  for (const name of readdirSync(folder)) {
    const { place, act, denied, work } = await serve(t, { component: join(folder, name), endpoints: { mock } });
    synthesize(join(writeFiles(work, { "echo.sh": 'echo "$1"' }), "tone.wav"), "sine=d=0.1");
    const command = { label: "shell", subcommand: ["-e"], positionals: ["@echo.sh", "said"], count: 60_000 };
    await act("remember", { label: "note", text: "kept" });
    await act("place", { output: join(place.workspace, "new.txt"), text: "placed" });
    await denied("write", { label: "reference", path: "a.txt" });
    const answers = [
      await act("read-argument", { text: "/path", path: join(place.workspace, "new.txt") }),
      await act("probe", { label: "work", path: "tone.wav" }),
      (await act("run", command)).stdout,
      await act("get", { label: "work", path: "got.txt", text: mock, count: 5 }),
      (await act("call", { text: "motion_get_project", arguments: {} })).projects,
      await act("recall", { label: "note" }),
      (await act("uuid")).length,
    ];
    assert.deepEqual(answers, ["placed", "wav", "said\n", 5, [], "kept", 36]);
  }
});

test("an argument's path opens only at the granted pointer, inside a workspace", async (t) => {
  const { place, act, denied } = await serve(t);
  const [own, link] = [
    join(writeFiles(place.workspace, { "own.txt": "own" }), "own.txt"),
    join(place.workspace, "link"),
  ];
  symlinkSync("../private", link);
  assert.equal(await act("read-argument", { text: "/path", path: own }), "own");
  await denied("read-argument", { text: "/label", label: own });
  const outside = [
    "private/secret.txt",
    "private/missing",
    "workspace/link/secret.txt",
    "workspace/link/missing",
    "workspace/none/../../private/secret.txt",
  ];
  for (const path of outside) await denied("read-argument", { text: "/path", path: `${place.root}/${path}` });
});

test("a call that passes a limit fails alone, and the server answers the next", async (t) => {
  const limits = { cpuMs: 300, memoryBytes: 32 << 20, handles: 8, resultBytes: 1000 };
  const { client, act } = await serve(t, { limits });
  const cases = [
    [{ act: "spin" }, /300 ms of CPU time/, { act: "answer" }],
    [{ act: "allocate", count: 40 << 20 }, /33554432 bytes of memory/, { act: "allocate", count: 20 << 20 }],
    [
      { act: "hold-handles", label: "work", count: 9 },
      /open handles/,
      { act: "hold-handles", label: "work", count: 8 },
    ],
    [{ act: "answer", count: 1000 }, /its limit is 1000/, { act: "answer", count: 900 }],
    [{ act: "unknown" }, /unreachable.*panicked at.*unknown/, { act: "answer" }],
  ];
  for (const [tooMuch, pattern, twin] of cases) {
    assert.match((await client.refused("TOOL_FAILED", "fixture", tooMuch)).message, pattern);
    await client.call("fixture", twin);
  }
  const { error } = await client.attempt("fixture", { act: "write-then-panic", label: "work", path: "half.txt" });
  assert.deepEqual([error.code, error.applied], ["TOOL_FAILED", "unknown"]);
  // Each call has a new store, so memory does not add up.
  for (let round = 0; round < 4; round++) assert.equal(await act("allocate", { count: 20 << 20 }), 20 << 20);
});

test("a call that blocks ends at its wall time", async (t) => {
  const { client, act } = await serve(t, { limits: { wallMs: 1500 } });
  assert.match(
    (await client.refused("TOOL_FAILED", "fixture", { act: "sleep", count: 3_600_000 })).message,
    /1500 ms of wall time/,
  );
  await act("sleep", { count: 1 });
});

test("other calls are answered while one spins, and a cancelled call takes its child with it", async (t) => {
  const { client, act, work } = await serve(t, { limits: { cpuMs: 3_600_000 } });
  writeFiles(work, { "wait.sh": "echo $$ > pid.new; /bin/mv pid.new pid; exec /bin/sleep 3600" });
  const cancel = new AbortController();
  const inputs = [
    { act: "spin" },
    { act: "run", label: "shell", subcommand: ["-e"], positionals: ["@wait.sh"], count: 3_600_000 },
  ];
  const calls = inputs.map((input) => assert.rejects(client.attempt("fixture", input, { signal: cancel.signal })));
  await until("the child runs", () => existsSync(join(work, "pid")));
  const pid = Number(readFileSync(join(work, "pid"), "utf8"));
  assert.deepEqual([await act("answer", { count: 1 }), isAlive(pid)], ["x", true]);
  cancel.abort();
  await Promise.all(calls);
  await until("the child is gone", () => !isAlive(pid));
  const cpu = () => readFileSync(`/proc/${client.pid}/stat`, "utf8").split(" ").slice(13, 15).join();
  await until("the guest has stopped spinning", async () => [cpu(), await act("sleep", { count: 200 })][0] === cpu());
});

test("a program runs only as granted, with its arguments as text and no other environment", async (t) => {
  const { act, denied, work } = await serve(t, { env: { GRANTED: "yes", SECRET: "no" } });
  writeFiles(work, {
    "show.sh": 'printf "%s|%s|%s|%s" "$1" "$GRANTED" "$SECRET" "$(pwd)"; exit 3',
    "wait.sh": "exec /bin/sleep 3600",
  });
  const text = "$(touch x) 'a' \"b\" = ; 你好";
  const command = { label: "shell", subcommand: ["-e"], flags: ["-x"], positionals: ["@show.sh", text], count: 60_000 };
  const { stdout, exitCode } = await act("run", command);
  assert.deepEqual([stdout, exitCode], [`${text}|yes||${work}`, 3]);
  const changes = [
    { label: "other" },
    { subcommand: ["-c"] },
    { flags: ["-c"] },
    { positionals: ["show.sh"] },
    { positionals: ["@show.sh", "-i"] },
    { positionals: ["@show.sh", "a", "b"] },
  ];
  for (const change of changes) await denied("run", { ...command, ...change });
  const timedOut = await act("run", { ...command, positionals: ["@wait.sh"], count: 50 });
  assert.deepEqual([timedOut.running, timedOut.exitCode], [false, null]);
});

for (const end of ["stop", "close", "kill"]) {
  test(`a started process lasts from call to call, and ends at a ${end}`, async (t) => {
    const { client, act, work } = await serve(t);
    writeFiles(work, { "wait.sh": "echo up; exec /bin/sleep 3600" });
    const key = { label: "shell", text: "server" };
    const pid = await act("start", { ...key, subcommand: ["-e"], positionals: ["@wait.sh"] });
    await until("it has written", async () => (await act("poll", key)).stdout === "up\n");
    assert.ok(isAlive(pid));
    await {
      stop: () => act("stop", key),
      close: () => client.close(),
      kill: () => process.kill(client.pid, "SIGKILL"),
    }[end]();
    await until("it is gone", () => !isAlive(pid));
  });
}

test("media operations and the connection's keys are granted one by one", async (t) => {
  const { act, denied, work } = await serve(t);
  synthesize(join(work, "tone.wav"), "sine=d=0.1");
  assert.equal(await act("probe", { label: "work", path: "tone.wav" }), "wav");
  assert.match(await denied("lint", { label: "work", path: "index.html" }), /Lint/);
  await act("remember", { label: "note", text: "kept" });
  assert.equal(await act("recall", { label: "note" }), "kept");
  await denied("recall", { label: "bound-project" });
});

test("HTTP reaches the granted origin, and not another even by redirect", async (t) => {
  let strayRequests = 0;
  const other = await listen(t, (_, response) => response.end(`${++strayRequests}`));
  const mock = await listen(t, ({ url }, response) =>
    (url === "/away" ? response.writeHead(302, { location: other }) : response).end("hello"),
  );
  const { client, act, denied, work } = await serve(t, { endpoints: { mock } });
  const target = { label: "work", path: "got.txt", count: 5 };
  for (const text of [other, `${mock}/away`])
    assert.match(await denied("get", { ...target, text }), /fixture is not granted the origin/);
  await client.refused("LIMIT_EXCEEDED", "fixture", { act: "get", ...target, text: mock, count: 4 });
  assert.deepEqual([strayRequests, readdirSync(work)], [0, ["inside.txt"]]);
  await act("get", { ...target, text: mock });
  assert.equal(readFileSync(join(work, "got.txt"), "utf8"), "hello");
});

test("compiled code is cached only where no tool or agent can write, and a damaged entry is not run", async (t) => {
  const place = makePlace(t);
  const call = async (cache) =>
    assert.equal((await run(place, ["call", "motion_list_templates"], { env: { XDG_CACHE_HOME: cache } })).status, 0);
  await call(join(place.workspace, "cache"));
  assert.deepEqual(readdirSync(place.workspace), []);
  await call(place.home);
  const folder = join(place.home, "motionbox/components");
  const path = join(folder, readdirSync(folder)[0]);
  const whole = readFileSync(path);
  writeFileSync(path, Buffer.from(whole).fill(0xcc, 5000, 200_000));
  await call(place.home);
  assert.ok(readFileSync(path).equals(whole));
});
