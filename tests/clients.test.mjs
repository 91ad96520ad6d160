// The same work through each real MCP client: Codex's, both generations of the TypeScript SDK, and the Python SDK.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connect, expecting } from "./support/client.mjs";
import { CODEX, makeCodexHome } from "./support/codex.mjs";
import { film } from "./support/media.mjs";
import { BINARY, ROOT, makePlace } from "./support/place.mjs";

const { profiles } = JSON.parse(readFileSync(join(ROOT, "shared/mcp-profiles.json"), "utf8"));
const namesOf = (tools) => tools.map(({ name }) => name).sort();

/** `mcp` has the TypeScript client's `listTools` and `callTool`. */
async function editFilm(mcp) {
  assert.deepEqual(namesOf((await mcp.listTools()).tools), namesOf(profiles.phase1));

  async function call(name, input) {
    const { isError, content, structuredContent } = await mcp.callTool({ name, arguments: input });
    assert.ok(!isError, content[0].text);
    assert.deepEqual(structuredContent, JSON.parse(content[0].text));
    return structuredContent;
  }

  async function refused(code, name, input) {
    const { isError, content } = await mcp.callTool({ name, arguments: input });
    const { error } = JSON.parse(content[0].text);
    assert.deepEqual([isError, error?.code, error?.applied], [true, code, false], content[0].text);
    return error;
  }

  const brief = { projectType: "natural_language", title: "Film", requirements: "A test." };
  const created = await call("motion_create_project", { requestId: "create", ...brief });
  const { projectId } = created;
  const writing = (requestId, content) => ({
    projectId,
    requestId,
    ...expecting(created),
    files: [{ path: "index.html", content }],
  });
  const page = film('<p title="a\\b">好 🎬\u2028é</p>');
  const edited = await call("motion_edit_project", writing("edit", page));
  const conflict = await refused("VERSION_CONFLICT", "motion_edit_project", writing("stale", film("")));
  assert.deepEqual([conflict.currentRevision, conflict.changedPaths], [edited.revision, ["index.html"]]);
  const read = await call("motion_get_project", { projectId, file: { path: "index.html" } });
  assert.deepEqual([read.file.content, read.revision, read.currentVersionNumber], [page, edited.revision, 2]);

  // The binding lasts only if the client keeps one server.
  await call("motion_open_preview", { projectId });
  const preview = await call("motion_open_preview", {});
  assert.equal(preview.projectId, projectId);
  // It has a port, so the client runs it outside any sandbox.
  assert.equal((await fetch(preview.previewUrl)).status, 200);
  await refused("MCP_TOOL_NOT_EXPOSED", "om_render", {});
}

/** Starts a program that answers lines of `{ id, method, params }` with lines of `{ id, result }`. */
function startPeer(place, program, args, env) {
  const child = spawn(program, args, { cwd: place.workspace, env: { ...place.env, ...env } });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  child.stdin.on("error", () => {});
  child.on("error", (error) => (stderr += error.message));
  const closed = new Promise((resolve) => child.on("close", resolve));
  const close = () => (child.stdin.end(), closed);
  place.defer(close);

  // Node's readline would also end a line at U+2028.
  async function* linesOf(stream) {
    let rest = "";
    for await (const text of stream.setEncoding("utf8")) {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      yield* lines;
    }
  }
  const lines = linesOf(child.stdout);
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let id = 0;

  async function request(method, params) {
    send({ id: ++id, method, params });
    for (;;) {
      const { done, value } = await lines.next();
      if (done) assert.fail(`${program} exited with ${await closed} during ${method}: ${stderr}`);
      const message = JSON.parse(value);
      if (message.id === undefined) continue;
      assert.ok(message.id === id && "result" in message, `${method} got ${value}\n${stderr}`);
      return message.result;
    }
  }
  return { send, request, close };
}

test("Codex's client edits a film, with the server registered as the README says", async (t) => {
  const place = makePlace(t);
  const { env, requests } = await makeCodexHome(place);
  // Codex clears a server's environment.
  const passed = ["MOTION_DATA_DIR", "XDG_CACHE_HOME"].flatMap((name) => ["--env", `${name}=${place.env[name]}`]);
  execFileSync(CODEX, ["mcp", "add", "motionbox", ...passed, "--", BINARY, "serve"], {
    cwd: place.workspace,
    env: { ...place.env, ...env },
    stdio: "pipe",
  });
  const codex = startPeer(place, CODEX, ["app-server", "--strict-config"], env);
  await codex.request("initialize", { clientInfo: { name: "motionbox-tests", version: "1" } });
  codex.send({ method: "initialized" });
  const thread = { cwd: place.workspace, sandbox: "workspace-write", ephemeral: true };
  const threadId = (await codex.request("thread/start", thread)).thread.id;
  await editFilm({
    async listTools() {
      const [server] = (await codex.request("mcpServerStatus/list", { threadId, serverName: "motionbox" })).data;
      assert.equal(server.toolsError, null);
      return { tools: Object.values(server.tools) };
    },
    callTool: ({ name, arguments: input }) =>
      codex.request("mcpServer/tool/call", { threadId, server: "motionbox", tool: name, arguments: input }),
  });
  await codex.close();
  assert.deepEqual(requests, []);
});

test("the TypeScript SDK 1 edits a film", async (t) => {
  await editFilm((await connect(makePlace(t))).mcp);
});

for (const [era, version, typescriptMode, pythonMode] of [
  ["stateless", "2026-07-28", { pin: "2026-07-28" }, "2026-07-28"],
  ["negotiated", "2026-07-28", "auto", "auto"],
  ["handshake", "2025-11-25", "legacy", "legacy"],
]) {
  test(`the TypeScript SDK 2 edits a film on a ${era} connection`, async (t) => {
    const place = makePlace(t);
    const mcp = new Client({ name: "motionbox-tests", version: "1" }, { versionNegotiation: { mode: typescriptMode } });
    await mcp.connect(
      new StdioClientTransport({ command: BINARY, args: ["serve"], env: place.env, cwd: place.workspace }),
    );
    place.defer(() => mcp.close());
    assert.equal(mcp.getNegotiatedProtocolVersion(), version);
    await editFilm(mcp);
  });

  test(`the Python SDK edits a film on a ${era} connection`, async (t) => {
    const args = [join(ROOT, "tests/support/python_client.py"), pythonMode, BINARY, "serve"];
    const python = startPeer(makePlace(t), join(ROOT, ".tools/python/bin/python"), args);
    assert.equal(await python.request("version"), version);
    await editFilm({ listTools: () => python.request("list"), callTool: (params) => python.request("call", params) });
    assert.equal(await python.close(), 0);
  });
}
