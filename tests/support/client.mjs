// The official TypeScript MCP client, connected to the built binary.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { BINARY } from "./place.mjs";

const TIMEOUT_MS = 300_000;

/** The pair that a write must quote, from any result that has a version. */
export const expecting = (result) => ({
  expectedRevision: result.revision,
  expectedVersionId: result.currentVersionId ?? result.version.versionId,
});

/**
 * Starts `motionbox serve` with `args`. The client has listed the tools, so it checks each result against its schema.
 * `through` is a command line that runs the server.
 */
export async function connect(
  place,
  { args = [], env = {}, binary = BINARY, through = [], cwd = place.workspace } = {},
) {
  const [command, ...rest] = [...through, binary, "serve", ...args];
  const transport = new StdioClientTransport({
    command,
    args: rest,
    cwd,
    env: { ...place.env, ...env },
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (text) => (stderr += text));
  const mcp = new Client({ name: "motionbox-tests", version: "1" });
  await mcp.connect(transport);
  place.defer(() => mcp.close());
  const { tools } = await mcp.listTools();

  /** Gives the result, or `{ error }`, having checked the form of either. */
  async function attempt(name, input = {}, options = {}) {
    const reply = await mcp.callTool({ name, arguments: input }, undefined, { timeout: TIMEOUT_MS, ...options });
    const body = JSON.parse(reply.content[0].text);
    if (reply.isError) {
      assert.equal(reply.structuredContent, undefined);
      assert.match(body.error.code, /^[A-Z0-9_]+$/);
      assert.ok(body.error.message && [false, true, "unknown"].includes(body.error.applied), reply.content[0].text);
    } else {
      assert.deepEqual(reply.structuredContent, body);
    }
    return body;
  }

  async function call(name, input, options) {
    const body = await attempt(name, input, options);
    assert.equal(body.error, undefined, `${name} failed: ${JSON.stringify(body.error)}`);
    return body;
  }

  /** Asserts that a call is refused with `code` and no effect, and gives the error. */
  async function refused(code, name, input) {
    const body = await attempt(name, input);
    assert.deepEqual([body.error?.code, body.error?.applied], [code, false], JSON.stringify(body).slice(0, 2000));
    return body.error;
  }

  const withId = (input) => ({ requestId: randomUUID(), ...input });
  const client = {
    mcp,
    tools,
    pid: transport.pid,
    stderr: () => stderr,
    close: () => mcp.close(),
    attempt,
    call,
    refused,
    create: (input) =>
      call(
        "motion_create_project",
        withId({ projectType: "natural_language", title: "Film", requirements: "A test.", ...input }),
      ),
    get: ({ projectId }, input) => call("motion_get_project", { projectId, ...input }),
    /** Edits from the state that `from`, an earlier result, shows. */
    edit: (from, input) =>
      call("motion_edit_project", withId({ projectId: from.projectId, ...expecting(from), ...input })),
    /** Writes `{ path: content }`. */
    write: (from, files) =>
      client.edit(from, { files: Object.entries(files).map(([path, content]) => ({ path, content })) }),
    restore: (from, versionId, input) =>
      call("motion_restore_version", withId({ projectId: from.projectId, versionId, ...expecting(from), ...input })),
    /** The input that exports the version that `from` shows. */
    exportInput: (from, input) =>
      withId({
        projectId: from.projectId,
        expectedRevision: from.revision,
        versionId: expecting(from).expectedVersionId,
        ...input,
      }),
    startExport: async (from, input) => (await call("motion_export_request", client.exportInput(from, input))).job,
    job: async (job, input) => (await client.get(job, { exportJobId: job.id, include: [], ...input })).job,
    /** Waits for a job to end, however it ends. */
    async ended(job) {
      while (["pending", "running", "cancelling"].includes(job.state)) job = await client.job(job, { waitSeconds: 45 });
      return job;
    },
    export: async (from, input) => client.ended(await client.startExport(from, input)),
  };
  return client;
}
