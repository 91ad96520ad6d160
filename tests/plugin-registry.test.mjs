// The operator's registry: what it admits, and `motionbox plugin add`, `list` and `remove`.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { makePlace, run, writeFiles, writeScript } from "./support/place.mjs";
import { FIXTURE, GRANTS, add, builtModule, entry, writeRegistry } from "./support/plugins.mjs";

const CAPTIONS = builtModule("example_captions");
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const added = ({ tools }) => tools.slice(11).map(({ name }) => name);

test("a bad entry is left out by name, and the others load", async (t) => {
  const place = makePlace(t);
  const whole = readFileSync(FIXTURE);
  const stored = (name, bytes) => ({
    component: join(writeFiles(place.root, { [name]: bytes }), name),
    sha256: sha256(bytes),
  });
  const described = (name, changes) => ({ descriptor: { ...entry(name).descriptor, ...changes } });
  mkdirSync(join(place.data, "projects"), { recursive: true });
  const bad = {
    changed: [{ sha256: "0".repeat(64) }, /not the pinned/],
    gone: [{ component: "gone.wasm" }, /cannot open .*gone\.wasm/],
    cut: [stored("cut.wasm", whole.subarray(0, 50_000)), /cut\.wasm is not a valid component/],
    damaged: [stored("damaged.wasm", Buffer.from(whole).fill(0xff, 50_000, 50_100)), /not a valid component/],
    text: [stored("text.wasm", "<html>"), /not WebAssembly/],
    empty: [stored("empty.wasm", Buffer.from("0061736d0d000100", "hex")), /does not export|has no code/],
    greedy: [{ grants: { ...GRANTS, http: [] } }, /imports motionbox:host\/http/],
    motion_get_project: [{}, /another tool has that name/],
    om_new: [{}, /another tool has that name/],
    good: [{}, /another tool has that name/],
    store: [{ grants: { folders: { projects: "write" } } }, /"projects", which the registry does not define/],
    intruder: [{ labels: { folders: { work: "data" } } }, /projects is motionbox's own/],
    planter: [{ labels: { programs: { shell: writeScript(place, "work/sh", "") } } }, /could overwrite .*work\/sh/],
    exporter: [{ grants: { media: ["start-export"] } }, /only built-in tools/],
    misspelt: [{ grants: { folder: {} } }, /unknown field `folder`/],
    listy: [described("listy", { inputSchema: { type: "array" } }), /type must be "object"/],
    hinted: [described("hinted", { annotations: { readOnlyHint: "yes" } }), /readOnlyHint/],
  };
  const tools = Object.entries(bad).map(([name, [changes]]) => ({ ...entry(name), ...changes }));
  const args = writeRegistry(place, [entry("good"), ...tools, entry("last")]);
  const client = await connect(place, { args });
  assert.deepEqual(added(client), ["good", "last"]);
  await client.call("last", { act: "answer" });
  await client.refused("MCP_TOOL_NOT_EXPOSED", "greedy", { act: "answer" });
  const listed = await run(place, ["plugin", "list", ...args]);
  assert.equal(listed.status, 1);
  for (const [name, [, pattern]] of Object.entries(bad)) {
    assert.match(new RegExp(`left out ${name}: .*`).exec(client.stderr())?.[0], pattern);
    assert.match(new RegExp(`^refused ${name}: .*`, "m").exec(listed.stdout)?.[0], pattern);
  }
});

test("a registry that a granted folder could overwrite is refused whole", async (t) => {
  const place = makePlace(t);
  const attempt = (...args) => run(place, ["call", "motion_get_project", "{}", ...args]);
  const reaching = (access) => entry("rewriter", { grants: { ...GRANTS, folders: { top: access } } });
  const refused = await attempt(...writeRegistry(place, [entry("good"), reaching("write")]));
  assert.match(refused.stderr, /rewriter may write to .*, and so could overwrite .*registry\.json/);
  const [flag, path] = writeRegistry(place, [entry("good"), reaching("read")]);
  const allowed = await attempt(flag, path);
  assert.deepEqual([refused.status, allowed.status, allowed.stderr], [1, 0, ""]);
  symlinkSync(path, join(place.root, "work/link.json"));
  assert.match((await attempt(flag, join(place.root, "work/link.json"))).stderr, /good may write to .*work/);
  writeFiles(place.data, { "catalogue/registry.json": "{}" });
  assert.match((await attempt(flag, join(place.data, "catalogue/registry.json"))).stderr, /motionbox may write to/);
});

test("a component that is dropped beside a listed one is never read", async (t) => {
  const place = makePlace(t);
  const args = await add(place, CAPTIONS);
  for (const folder of [join(place.root, "operator"), place.workspace]) cpSync(FIXTURE, join(folder, "dropped.wasm"));
  const trace = join(place.root, "trace");
  const through = ["strace", "-f", "-b", "execve", "-o", trace, "--trace=%file"];
  const client = await connect(place, { args, through });
  assert.deepEqual(added(client), ["add_captions"]);
  await client.refused("MCP_TOOL_NOT_EXPOSED", "fixture", {});
  await client.close();
  const opened = readFileSync(trace, "utf8");
  assert.deepEqual([opened.includes("add_captions.component.wasm"), opened.includes("dropped")], [true, false]);
});

test("add asks in plain words, pins a component, and remove takes it out", async (t) => {
  const place = makePlace(t);
  const [registry, component] = ["registry.json", "add_captions.component.wasm"].map((name) =>
    join(place.root, "我的 tools", name),
  );
  const plugin = (args, input) => run(place, ["plugin", ...args, "--registry", registry], { input });
  for (const input of ["", "n\n"]) {
    const { status, stdout, stderr } = await plugin(["add", CAPTIONS], input);
    assert.deepEqual([status, existsSync(join(registry, ".."))], [1, false]);
    assert.match(stderr, /nothing was added/);
    assert.deepEqual(stdout.match(/(?<=^ {2}- ).*/gm), [
      'read the file that a call names at "/path", if it lies in a workspace',
      'call the tool "motion_get_project" with only the arguments ["file", "include", "projectId"], and give it only its own paths',
      'call the tool "motion_edit_project" with only the arguments ["expectedRevision", "expectedVersionId", "files", "projectId", "requestId", "summary"], and give it only its own paths',
      "make random ids",
    ]);
  }
  assert.equal((await plugin(["add", CAPTIONS], "y\n")).status, 0);
  const [pinned] = JSON.parse(readFileSync(registry, "utf8")).tools;
  assert.deepEqual([pinned.component, pinned.sha256], ["add_captions.component.wasm", sha256(readFileSync(component))]);
  assert.equal(readFileSync(component).toString("hex", 0, 8), "0061736d0d000100");
  assert.match((await plugin(["list"])).stdout, /^ok +add_captions\n {2}It may:\n {2}- read the file/);

  const client = await connect(place, { args: ["--registry", registry] });
  await client.refused("FILE_NOT_FOUND", "add_captions", { projectId: "p", path: join(place.workspace, "none.srt") });
  appendFileSync(component, Buffer.from("00020178", "hex"));
  assert.match((await plugin(["list"])).stdout, /^refused add_captions: .* not the pinned/);
  assert.match((await plugin(["add", component, "--yes"])).stderr, /already lists add_captions; pass --replace/);
  assert.equal((await plugin(["add", component, "--yes", "--replace"])).status, 0);
  assert.equal((await plugin(["list"])).status, 0);

  assert.match((await plugin(["remove", "other"])).stderr, /lists no tool "other"/);
  assert.equal((await plugin(["remove", "add_captions"])).status, 0);
  assert.deepEqual(
    [added(await connect(place, { args: ["--registry", registry] })), existsSync(component)],
    [[], true],
  );
});

test("add refuses what the server would, and leaves the registry as it was", async (t) => {
  const place = makePlace(t);
  const args = writeRegistry(place, [entry("earlier")]);
  const before = readFileSync(args[1]);
  const attempt = (...flags) => run(place, ["plugin", "add", ...flags, ...args, "--yes"]);
  const asked = [FIXTURE, "--grants", JSON.stringify(GRANTS), "--program", "shell=sh"];
  const labels = (work) => [
    "--folder",
    `work=${work}`,
    "--folder",
    "reference=.",
    "--endpoint",
    "mock=https://mock.invalid",
  ];
  const cases = [
    [[args[1]], /is not a motionbox tool: it is not WebAssembly/],
    [[FIXTURE], /also imports .*motionbox:host\/files/],
    [asked, /needs --folder "reference"=DIR --folder "work"=DIR --endpoint "mock"=URL/],
    [[...asked, ...labels("..")], /could overwrite .*registry\.json/],
    [[...asked, ...labels("none")], /cannot open the folder none/],
    [[CAPTIONS, "--folder", "work=."], /asks for no folder "work"/],
  ];
  for (const [flags, pattern] of cases) {
    const { status, stderr } = await attempt(...flags);
    assert.deepEqual([status, pattern.test(stderr), readFileSync(args[1])], [1, true, before], stderr);
  }
  const { stdout } = await attempt(...asked, ...labels("../private"));
  assert.match(stdout, /read, change and delete everything in the folder ".*\/private"/);
  assert.match(stdout, /run the program ".*\/sh", .* "-e \[-x\] FILE TEXT" or "-e FILE DESTINATION"/);
  // A label means what each tool's own entry says.
  const client = await connect(place, { args });
  assert.equal((await client.call("fixture", { act: "read", label: "work", path: "secret.txt" })).value, "secret");
  await client.refused("FILE_NOT_FOUND", "earlier", { act: "read", label: "work", path: "secret.txt" });
});
