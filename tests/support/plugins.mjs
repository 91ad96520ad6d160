// Third-party components, and a server that lists one.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { connect } from "./client.mjs";
import { BINARY, CACHE, ROOT, makePlace, run, writeFiles } from "./place.mjs";

/** `make test` builds them. */
export const builtModule = (name) =>
  join(ROOT, `target/debug/build/motionbox-plugins/wasm32-unknown-unknown/plugin-dev/${name}.wasm`);

export const FIXTURE = builtModule("motionbox_fixture");

/** Something of each interface that the fixture imports. */
export const GRANTS = {
  folders: { work: "write", reference: "read" },
  arguments: { "/path": { as: "file", within: "workspace" }, "/output": { as: "new-file", within: "workspace" } },
  programs: {
    shell: {
      commands: [
        { subcommand: ["-e"], flags: { "-x": "switch" }, positionals: ["file", "text"] },
        { subcommand: ["-e"], positionals: ["file", "destination"] },
      ],
      env: ["GRANTED"],
    },
  },
  media: ["probe"],
  http: ["mock"],
  tools: ["fixture", "motion_create_project", "motion_get_project"],
  connection: ["note"],
  clock: true,
  ids: true,
  progress: true,
};

const inspected = new Map();

/** A registry's entry for `changes.component`, or else for the fixture. */
export function entry(name, { component = FIXTURE, ...changes } = {}) {
  if (!inspected.has(component))
    inspected.set(
      component,
      JSON.parse(execFileSync(BINARY, ["plugin", "inspect", component], { env: { XDG_CACHE_HOME: CACHE } })),
    );
  const { sha256, descriptor } = inspected.get(component);
  return { component, sha256, descriptor: { ...descriptor, name }, grants: GRANTS, ...changes };
}

/** Gives the flags that name it. */
export function writeRegistry(place, tools, endpoints = { mock: "http://mock.invalid" }) {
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

export async function serve(t, { env, endpoints, args = [], ...changes } = {}) {
  const place = makePlace(t);
  const registry = writeRegistry(place, [entry("fixture", changes)], endpoints);
  const client = await connect(place, { args: [...registry, ...args], env });
  const act = async (act, input) => (await client.call("fixture", { act, ...input })).value;
  const denied = async (act, input) =>
    (await client.refused("CAPABILITY_DENIED", "fixture", { act, ...input })).message;
  return { place, client, act, denied, work: join(place.root, "work") };
}

/** Runs `motionbox plugin add` with no question, and gives the flags that name the registry. */
export async function add(place, component, ...flags) {
  const registry = ["--registry", join(place.root, "operator/registry.json")];
  const { status, stderr } = await run(place, ["plugin", "add", component, ...registry, "--yes", ...flags]);
  assert.equal(status, 0, stderr);
  return registry;
}

export function auditOf(place) {
  const path = join(place.data, "audit.jsonl");
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

/** Serves HTTP on loopback for the length of a test, and gives the origin. */
export async function listen(t, handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
