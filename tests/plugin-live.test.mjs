// A running server follows its operator's registry.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connect } from "./support/client.mjs";
import { BINARY, isAlive, makePlace, run, until, writeFiles } from "./support/place.mjs";
import { FIXTURE, entry, serve, writeRegistry } from "./support/plugins.mjs";

const ownIn = (tools) => tools.map(({ name }) => name).filter((name) => !name.startsWith("motion_"));
const listed = async ({ mcp }) => ownIn((await mcp.listTools()).tools);

for (const [era, mode] of [
  ["handshake", "legacy"],
  ["stateless", { pin: "2026-07-28" }],
]) {
  test(`a client on a ${era} connection is told of a new tool`, async (t) => {
    const place = makePlace(t);
    const args = ["serve", ...writeRegistry(place, [])];
    let told;
    const listChanged = { tools: { onChanged: (_, tools) => (told = ownIn(tools)) } };
    const mcp = new Client({ name: "motionbox-tests", version: "1" }, { versionNegotiation: { mode }, listChanged });
    await mcp.connect(new StdioClientTransport({ command: BINARY, args, env: place.env, cwd: place.workspace }));
    place.defer(() => mcp.close());
    assert.deepEqual(await listed({ mcp }), []);
    writeRegistry(place, [entry("new")]);
    assert.deepEqual(await until("it is told", () => told), ["new"]);
    assert.ok((await mcp.callTool({ name: "new", arguments: { act: "uuid" } })).structuredContent.value);
  });
}

test("a broken file changes nothing, and a removed tool is refused at once and loses its calls and programs", async (t) => {
  const { place, client, act, work } = await serve(t);
  const registry = join(place.root, "registry.json");
  writeFiles(work, { "wait.sh": "exec /bin/sleep 600" });
  const pid = await act("start", { label: "shell", text: "key", subcommand: ["-e"], positionals: ["@wait.sh"] });
  const waiting = client.attempt("fixture", { act: "read-when-told", label: "work", path: "inside.txt" });
  await until("the call runs", () => existsSync(join(work, "ready")));
  for (const spoil of [() => writeFileSync(registry, '{"tools": ['), () => rmSync(registry)]) {
    spoil();
    assert.deepEqual(await listed(client), ["fixture"]);
  }
  await until("it says why", () => client.stderr().includes("The tools stay as they were"));
  writeRegistry(place, [entry("other"), entry("fixture")]);
  assert.deepEqual(await listed(client), ["other", "fixture"]);
  assert.equal((await act("poll", { label: "shell", text: "key" })).running, true);

  await run(place, ["plugin", "remove", "fixture", "--registry", registry]);
  await client.refused("MCP_TOOL_NOT_EXPOSED", "fixture", { act: "uuid" });
  assert.match((await waiting).error.message, /operator has removed/);
  await until("its program has ended", () => !isAlive(pid));
});

test("a registry in a workspace, or behind a link there, is never reloaded", async (t) => {
  const place = makePlace(t);
  const [, outside] = writeRegistry(place, [entry("first")]);
  symlinkSync(outside, join(place.workspace, "link.json"));
  symlinkSync(join(place.workspace, "link.json"), join(place.root, "chain.json"));
  const start = (registry, workspace) => connect(place, { args: ["--registry", registry, "--workspace", workspace] });
  const clients = await Promise.all([
    start(outside, place.root),
    start(join(place.root, "chain.json"), place.workspace),
    start(outside, place.workspace),
  ]);
  writeRegistry(place, [entry("second")]);
  assert.deepEqual(await Promise.all(clients.map(listed)), [["first"], ["first"], ["second"]]);
});

test("a component that an earlier start has checked is still hashed before it runs", async (t) => {
  const place = makePlace(t);
  const component = join(place.root, "own.wasm");
  copyFileSync(FIXTURE, component);
  const args = writeRegistry(place, [{ ...entry("own"), component }]);
  await connect(place, { args });
  const [client, whole] = [await connect(place, { args }), readFileSync(component)];
  appendFileSync(component, Buffer.from([0, 2, 1, 120]));
  assert.match((await client.refused("TOOL_FAILED", "own", { act: "uuid" })).message, /not the pinned/);
  assert.deepEqual(await listed(await connect(place, { args })), []);
  writeFileSync(component, whole);
  await client.call("own", { act: "uuid" });
});
