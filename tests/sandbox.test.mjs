// The registry's gate, grants and limits, tried with a real third-party component (tests/fixture).
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { synthesize } from "./support/media.mjs";
import { BINARY, ROOT, isAlive, makePlace, run, until, writeFiles } from "./support/place.mjs";

/** `make test` builds it. */
const component = join(
  ROOT,
  "target/release/build/motionbox-plugins/wasm32-unknown-unknown/plugin/motionbox_fixture.wasm",
);
const { sha256, imports, descriptor } = JSON.parse(execFileSync(BINARY, ["plugin", "inspect", component]));

/** Something of each interface that the fixture imports. */
const GRANTS = {
  folders: { work: "write", reference: "read" },
  arguments: { "/path": { as: "file", within: "workspace" } },
  programs: {
    shell: {
      commands: [{ subcommand: ["-e"], flags: { "-x": "switch" }, positionals: ["file", "text"] }],
      env: ["GRANTED"],
    },
  },
  media: ["probe"],
  http: ["mock"],
  connection: ["note"],
  clock: true,
};

const entry = (name, changes) => ({
  component,
  sha256,
  descriptor: { ...descriptor, name },
  grants: GRANTS,
  ...changes,
});

function writeRegistry(place, tools, endpoints = { mock: "http://mock.invalid" }) {
  writeFiles(place.root, {
    "work/inside.txt": "inside",
    "reference/a.txt": "reference",
    "private/secret.txt": "secret",
  });
  const registry = {
    tools,
    folders: { work: "work", reference: "reference", private: "private", top: "." },
    programs: { shell: "sh", other: "true" },
    endpoints,
  };
  // As an editor on Windows saves it.
  writeFiles(place.root, { "registry.json": `\uFEFF${JSON.stringify(registry, null, 1).replaceAll("\n", "\r\n")}` });
  return ["--registry", join(place.root, "registry.json")];
}

async function serve(t, { limits, env, endpoints } = {}) {
  const place = makePlace(t);
  const client = await connect(place, { args: writeRegistry(place, [entry("fixture", { limits })], endpoints), env });
  const act = async (act, input) => (await client.call("fixture", { act, ...input })).value;
  const denied = async (act, input) =>
    (await client.refused("CAPABILITY_DENIED", "fixture", { act, ...input })).message;
  return { place, client, act, denied, work: join(place.root, "work") };
}

test("only the registry adds a tool, whatever the environment and the workspace hold", async (t) => {
  const place = makePlace(t);
  const args = writeRegistry(place, [entry("fixture")]);
  const registry = readFileSync(args[1]);
  writeFiles(place.workspace, {
    "registry.json": registry,
    "mcp-profiles.json": registry,
    ".motionbox/registry.json": registry,
    "plugins/fixture.wasm": readFileSync(component),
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

test("a bad entry is left out by name, and the others load", async (t) => {
  const place = makePlace(t);
  const bad = {
    changed: [{ sha256: "0".repeat(64) }, /not the pinned/],
    gone: [{ component: "gone.wasm" }, /cannot read gone\.wasm/],
    motion_get_project: [{}, /another tool has that name/],
    store: [{ grants: { folders: { projects: "write" } } }, /"projects", which the registry does not define/],
    rewriter: [{ grants: { folders: { top: "write" } } }, /could rewrite the registry/],
    exporter: [{ grants: { media: ["start-export"] } }, /only built-in tools/],
    misspelt: [{ grants: { folder: {} } }, /unknown field `folder`/],
  };
  const tools = [
    ...Object.entries(bad).map(([name, [changes]]) => entry(name, changes)),
    entry("good"),
    entry("greedy", { grants: { ...GRANTS, http: [] } }),
  ];
  const client = await connect(place, { args: writeRegistry(place, tools) });
  assert.deepEqual(
    client.tools.slice(11).map(({ name }) => name),
    ["good", "greedy"],
  );
  await client.call("good", { act: "answer" });
  assert.match(
    (await client.refused("CAPABILITY_DENIED", "greedy", { act: "answer" })).message,
    /greedy imports motionbox:host\/http/,
  );
  const lines = client.stderr().split("\n");
  for (const [name, [, pattern]] of Object.entries(bad))
    assert.match(
      lines.find((line) => line.includes(`left out ${name}:`)),
      pattern,
    );
  assert.ok(!imports.some((name) => /ids|progress/.test(name)), "a component imports only what it uses");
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
    [{ act: "unknown" }, /unreachable/, { act: "answer" }],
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
  const listen = async (handler) => {
    const server = createServer(handler);
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    t.after(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  };
  let strayRequests = 0;
  const other = await listen((_, response) => response.end(`${++strayRequests}`));
  const mock = await listen(({ url }, response) =>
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
