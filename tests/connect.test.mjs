// `motionbox connect`, and the skills as resources.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { film } from "./support/media.mjs";
import { BINARY, ROOT, makePlace, run, withoutPrograms, writeFiles } from "./support/place.mjs";

const filesOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [relative(folder, path), readFileSync(path, "utf8")]),
  );
const SKILLS = filesOf(join(ROOT, "skills"));

const TOML = "import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.stdin.read())))";
const parseToml = (input) => JSON.parse(execFileSync(join(ROOT, ".tools/python/bin/python"), ["-c", TOML], { input }));
const parseJson = (text) => JSON.parse(text.replaceAll(/^\s*\/\/.*/gm, ""));
const json = (section) =>
  `{\n\t// Mine.\n\t"big": 12345678901234567890,\n\t"${section}": {\n\t\t"other": {"command": "好"}\n\t},\n\t"z": 1.0\n}\n`;

const CLIENTS = {
  claude: { user: ".claude.json", project: ".mcp.json", skills: ".claude/skills", section: "mcpServers" },
  codex: {
    user: ".codex/config.toml",
    project: ".codex/config.toml",
    section: "mcp_servers",
    parse: parseToml,
    old: "# Mine.\nmodel   = \"m\" # why\n\n[mcp_servers.other]\ncommand = '好'\n\n[tui]\nz = 1.0\n",
  },
  opencode: { user: ".config/opencode/opencode.json", project: "opencode.json", section: "mcp" },
  cursor: { user: ".cursor/mcp.json", project: ".cursor/mcp.json", section: "mcpServers" },
};

async function succeed(place, args, env) {
  const { status, stdout, stderr } = await run(place, ["connect", ...args], { env });
  assert.deepEqual([status, stderr], [0, ""]);
  return stdout;
}

for (const [name, client] of Object.entries(CLIENTS)) {
  const { user, project, section, skills = ".agents/skills", parse = parseJson, old = json(section) } = client;
  const entryIn = (text) => parse(text.replace("\uFEFF", ""))[section].motionbox;

  test(`${name} gets an entry that starts the server from anywhere, and the skills`, async (t) => {
    const place = makePlace(t);
    const flags = [name, "--data-dir", 'my "films" 好', "--profile", "phase1,om", "--network", "none"];
    const env = { HTTPS_PROXY: "http://user:password@proxy.invalid" };
    const printed = await succeed(place, [...flags, "--print"], env);
    assert.deepEqual([readdirSync(place.home), readdirSync(place.workspace)], [[], []]);
    await succeed(place, flags, env);
    await succeed(place, [...flags, "--scope", "project"], env);
    for (const [top, file] of [
      [place.home, user],
      [place.workspace, project],
    ]) {
      assert.deepEqual(entryIn(readFileSync(join(top, file), "utf8")), entryIn(printed));
      assert.deepEqual(filesOf(join(top, skills)), SKILLS);
    }
    assert.deepEqual(
      [printed.includes("HTTPS_PROXY"), printed.includes("password")],
      [["codex", "cursor"].includes(name), false],
    );
    const entry = entryIn(printed);
    // om_render's limit is the longest.
    assert.equal(
      entry.timeout ?? (entry.tool_timeout_sec && entry.tool_timeout_sec * 1000),
      name === "cursor" ? undefined : 3_730_000,
    );
    const [binary, , ...args] = [entry.command, entry.args ?? []].flat();
    const server = await connect(place, { binary, args, cwd: place.tmp });
    const { project: made } = await server.get(await server.create());
    assert.deepEqual([binary, server.tools.length, args.join(" ").includes("--network none")], [BINARY, 22, true]);
    assert.ok(made.directory.startsWith(join(place.workspace, 'my "films" 好/')));
  });

  test(`${name}'s other settings stay as they were saved, however often it is connected`, async (t) => {
    const place = makePlace(t);
    const [path, real] = [join(place.home, user), join(place.root, "dotfiles/settings")];
    const saved = `\uFEFF${old.replaceAll("\n", "\r\n")}`;
    writeFiles(place.root, { "dotfiles/settings": saved }, { mode: 0o600 });
    writeFiles(join(path, ".."), { sibling: "" });
    symlinkSync(real, path);
    await succeed(place, [name]);
    const once = readFileSync(real, "utf8");
    const lines = once.replaceAll(",\r\n", "\r\n").split("\r\n");
    const kept = saved.replaceAll(",\r\n", "\r\n").split("\r\n").filter(Boolean);
    assert.deepEqual(kept.reduce((from, line) => (from < 0 ? from : lines.indexOf(line, from)), 0) >= 0, true, once);
    assert.deepEqual(
      [/[^\r]\n/.test(once), lstatSync(path).isSymbolicLink(), statSync(real).mode & 0o777],
      [false, true, 0o600],
    );
    await succeed(place, [name]);
    assert.equal(readFileSync(real, "utf8"), once);
    await succeed(place, [name, "--data-dir", "/elsewhere"]);
    assert.deepEqual(
      entryIn(readFileSync(real, "utf8")),
      JSON.parse(JSON.stringify(entryIn(once)).replace(place.data, "/elsewhere")),
    );

    const broken = old.replace("好", "好\n'\"");
    writeFiles(place.workspace, { [project]: broken });
    const { status, stderr } = await run(place, ["connect", name, "--scope", "project"]);
    assert.match(stderr, /cannot update .*, which is unchanged: .*line \d/s);
    assert.deepEqual(
      [status, readFileSync(join(place.workspace, project), "utf8"), existsSync(join(place.workspace, skills))],
      [1, broken, false],
    );
  });
}

test("Cursor's server starts in the home folder, and has the open folder as its workspace but never the home", async (t) => {
  const place = makePlace(t);
  const { args } = JSON.parse(await succeed(place, ["cursor", "--print"])).mcpServers.motionbox;
  const [project, hidden] = [place.workspace, join(place.home, "private")].map((folder) =>
    writeFiles(folder, { "index.html": "<p>" }),
  );
  /** The folders that can be copied from, when Cursor puts `open` for its variable. */
  async function reach(open, cwd) {
    const client = await connect(place, {
      args: args.slice(1).map((word) => word.replace("${workspaceFolder}", open)),
      cwd,
    });
    const copies = (fromDirectory) =>
      client.create({ fromDirectory }).then(
        () => true,
        () => false,
      );
    return [await copies(project), await copies(hidden)];
  }
  assert.deepEqual(await reach(project, place.home), [true, false]);
  assert.deepEqual(await reach(place.home, place.home), [false, false]);
  assert.deepEqual(await reach("${workspaceFolder}", project), [true, false]);
  const named = JSON.parse(await succeed(place, ["cursor", "--print", "--workspace", hidden])).mcpServers.motionbox;
  assert.doesNotMatch(String(named.args), /workspaceFolder/);
});

test("Cursor's waits end before it cuts them off @slow", async (t) => {
  const place = makePlace(t);
  const limit = async (name) => /"--max-wait-seconds",\s*"(\d+)"/.exec(await succeed(place, [name, "--print"]))?.[1];
  assert.deepEqual([await limit("cursor"), await limit("claude")], ["45", undefined]);
  const client = await connect(place, { args: ["--profile", "om", "--max-wait-seconds", "1"] });
  const path = writeFiles(place.workspace, { "index.html": film("", { root: { duration: 3600 } }) });
  assert.equal((await client.call("om_inbox_next", { path, timeout_s: 900 })).timed_out, true);
  assert.equal((await client.call("om_render", { path, wait_s: 3600 })).running, true);
});

test("an FFmpeg that only the shell's PATH leads to is pinned, and the system's is not", async (t) => {
  const place = withoutPrograms(makePlace(t), "ffmpeg");
  const pinned = async (env) => /"--ffmpeg",\s*"(.*?)"/.exec(await succeed(place, ["claude", "--print"], env))?.[1];
  assert.deepEqual([await pinned(), await pinned({ PATH: "/usr/bin" })], [join(place.root, "bin/ffmpeg"), undefined]);
});

test("Codex reads the entry, with what the user had added to it, and the docs name the tools that it asks about", async (t) => {
  const place = makePlace(t);
  const own = '[mcp_servers.motionbox]\ncommand = "old"\nenv_vars = ["MINE"]\nenabled = false\n';
  const env = { CODEX_HOME: writeFiles(join(place.root, "codex"), { "config.toml": own }) };
  const [, asked] = /asks before (.*);/.exec(await succeed(place, ["codex", "--profile", "phase1,om"], env));
  const page = readFileSync(join(ROOT, "docs/setup.md"), "utf8");
  assert.deepEqual(asked.split(", "), page.match(/(?<=^\| `)(om|motion)_\w+/gm));
  const codex = join(ROOT, "node_modules/.bin/codex");
  const read = JSON.parse(
    execFileSync(codex, ["mcp", "get", "motionbox", "--json"], { env: { ...place.env, ...env }, stdio: "pipe" }),
  );
  assert.deepEqual([read.enabled, read.transport.command, read.tool_timeout_sec], [false, BINARY, 3730]);
  assert.deepEqual(read.transport.env_vars.slice(0, 3), ["MINE", "HTTP_PROXY", "HTTPS_PROXY"]);
});

test("the skills are resources, and the instructions point to one", async (t) => {
  const { mcp } = await connect(makePlace(t));
  const served = {};
  for (const { uri } of (await mcp.listResources()).resources)
    served[uri.replace("skill://", "")] = (await mcp.readResource({ uri })).contents[0].text;
  assert.deepEqual(served, SKILLS);
  assert.match(served[/skill:\/\/(\S+\.md)/.exec(mcp.getInstructions())[1]], /^---\nname: motion-production\n/);
  await assert.rejects(mcp.readResource({ uri: "skill://motion-production/../../Cargo.toml" }), /no such URI/);
});
