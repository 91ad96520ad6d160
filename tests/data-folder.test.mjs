// Where data lives, which folders are workspaces, and the commands du, gc and remove.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { assertNear, fill, film, synthesize } from "./support/media.mjs";
import { makePlace, run, until, writeFiles, writeScript } from "./support/place.mjs";
import { sha256 } from "./support/web.mjs";

const SHORT = film(fill("red"), { root: { duration: 0.1 } });
const UNSET = { MOTION_DATA_DIR: undefined };
const IS_MAC = process.platform === "darwin";

const creating = (input) => ({
  requestId: randomUUID(),
  projectType: "natural_language",
  title: "Film",
  requirements: "A test.",
  ...input,
});
const homeOf = ({ project }) => dirname(project.directory);
const dataFolderOf = (created) => dirname(dirname(homeOf(created)));
const markerOf = (data) => JSON.parse(fs.readFileSync(join(data, "format.json")));
const entriesOf = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((entry) => ({ path: join(entry.parentPath, entry.name), isFile: entry.isFile() }));
const bytesOf = (folder) =>
  entriesOf(folder).reduce((sum, { path, isFile }) => sum + (isFile ? fs.statSync(path).size : 0), 0);
/** Every path under a folder, with each file's hash. */
const snapshot = (folder) =>
  Object.fromEntries(
    entriesOf(folder).map(({ path, isFile }) => [relative(folder, path), isFile && sha256(fs.readFileSync(path))]),
  );

/** Creates a project with `motionbox call`, and gives the result or `{ error }`. */
async function createOnce(place, { args = [], input, ...options } = {}) {
  const call = ["call", "motion_create_project", JSON.stringify(creating(input)), ...args];
  const { stdout, stderr } = await run(place, call, options);
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

async function succeed(place, args, options) {
  const { status, stdout, stderr } = await run(place, args, options);
  assert.deepEqual([status, stderr], [0, ""]);
  return stdout;
}

async function fail(place, args, reason, options) {
  const { status, stdout, stderr } = await run(place, args, options);
  assert.deepEqual([status, stdout], [1, ""], `${args[0]}: ${stderr}`);
  assert.match(stderr, reason);
  return stderr;
}

/** gc empties the cache of compiled components, so these commands never get the one that the tests share. */
const ownCache = (place) => ({ env: { XDG_CACHE_HOME: join(place.root, "cache") } });

/** Asserts that each command refuses the data folder, names it, and leaves it as it was. */
async function assertRefusedUntouched(place, projectId, flags, reason) {
  const before = snapshot(place.data);
  for (const command of [["serve"], ["call", "motion_get_project"], ["du"], ["gc"], ["remove", projectId, "--yes"]]) {
    assert.ok((await fail(place, [...command, ...flags], reason, ownCache(place))).includes(place.data));
  }
  assert.deepEqual(snapshot(place.data), before);
}

async function setUp(t, options = () => ({})) {
  const place = makePlace(t);
  const client = await connect(place, options(place));
  const titles = async (filter) => (await client.call("motion_get_project", filter)).projects.map(({ title }) => title);
  return { place, client, titles };
}

/** A project with two versions, a completed export and stills. */
async function finishedProject(client, title) {
  const created = await client.create({ title });
  const { projectId } = created;
  const job = await client.export(await client.write(created, { "index.html": SHORT }), { quality: "draft" });
  assert.equal(job.state, "completed");
  const { stills } = await client.call("motion_open_preview", { projectId, stills: [0] });
  return { created, job, still: stills[0].path };
}

test("each channel has its own default folder, in the system's usual place", async (t) => {
  const place = makePlace(t);
  const usual = join(place.home, IS_MAC ? "Library/Application Support" : ".local/share");
  const input = { requestId: "the same in both" };
  for (const [args, channel, name] of [
    [[], "stable", "motionbox"],
    [["--channel", "test"], "test", "motionbox-test"],
  ]) {
    const created = await createOnce(place, { args, input, env: UNSET });
    assert.deepEqual([dataFolderOf(created), created.replayed], [join(usual, name), undefined]);
    assert.deepEqual(markerOf(join(usual, name)), { format: 1, channel });
    const listed = await succeed(place, ["call", "motion_get_project", "--channel", channel], { env: UNSET });
    assert.deepEqual(
      JSON.parse(listed).projects.map(({ projectId }) => projectId),
      [created.projectId],
    );
  }
  const XDG_DATA_HOME = join(place.root, "xdg");
  const moved = await createOnce(place, { env: { ...UNSET, XDG_DATA_HOME } });
  assert.equal(dataFolderOf(moved), join(IS_MAC ? usual : XDG_DATA_HOME, "motionbox"));
});

test("MOTION_DATA_DIR names the data folder, and --data-dir overrides it", async (t) => {
  const place = makePlace(t);
  const named = join(place.root, "not yet/封面 data");
  assert.equal(dataFolderOf(await createOnce(place, { args: ["--data-dir", named] })), named);
  assert.equal(fs.existsSync(place.data), false);
  assert.equal(dataFolderOf(await createOnce(place)), place.data);
  assert.equal(dataFolderOf(await createOnce(place, { args: ["--data-dir", "../near"] })), join(place.root, "near"));
  assert.deepEqual([fs.readdirSync(place.home), fs.readdirSync(place.workspace)], [[], []]);
});

test("a data folder may be a link to a folder, but not a file", async (t) => {
  const place = makePlace(t);
  const [file, real] = [join(place.root, "file"), join(place.root, "real")];
  writeFiles(place.root, { file: "Kept.", "real/.keep": "" });
  assert.ok((await fail(place, ["serve", "--data-dir", file], /--data-dir/)).includes(file));
  assert.equal(fs.readFileSync(file, "utf8"), "Kept.");
  fs.symlinkSync(real, place.data);
  assert.equal(dataFolderOf(await createOnce(place)), real);
});

test("a copy of the data folder is a whole backup, which names nothing in the original", async (t) => {
  const place = makePlace(t);
  const { projectId, currentVersionId } = await createOnce(place);
  const copy = join(place.root, "copy");
  fs.cpSync(place.data, copy, { recursive: true });
  fs.rmSync(place.data, { recursive: true });
  const found = await (await connect(place, { args: ["--data-dir", copy] })).get({ projectId });
  assert.deepEqual(
    [dataFolderOf(found), found.currentVersionId, found.version.restorable],
    [copy, currentVersionId, true],
  );
});

for (const [own, other] of [
  ["stable", "test"],
  ["test", "stable"],
]) {
  test(`the ${other} channel refuses a folder of the ${own} channel, untouched`, async (t) => {
    const place = makePlace(t);
    const { projectId } = await createOnce(place, { args: ["--channel", own] });
    await assertRefusedUntouched(place, projectId, ["--channel", other], new RegExp(`the ${own} channel`));
    assert.equal((await (await connect(place, { args: ["--channel", own] })).get({ projectId })).projectId, projectId);
  });
}

test("a folder of an unknown format, or whose marker is damaged, is refused untouched", async (t) => {
  const place = makePlace(t);
  const { projectId } = await createOnce(place);
  const good = fs.readFileSync(join(place.data, "format.json"));
  // Opening the folder would make this again.
  fs.rmSync(join(place.data, "catalogue"), { recursive: true });
  for (const [marker, reason] of [
    ['{"format":2,"channel":"stable"}', /format 2.*upgrade/],
    ['{"format":99,"layout":"new"}', /format 99.*upgrade/],
    ['{"format":', /format\.json is damaged/],
    ["", /format\.json is damaged/],
  ]) {
    writeFiles(place.data, { "format.json": marker });
    await assertRefusedUntouched(place, projectId, [], reason);
  }
  writeFiles(place.data, { "format.json": good });
  assert.equal((await (await connect(place)).get({ projectId })).projectId, projectId);
});

/** "copied", or the code with which a command started in `cwd` refuses to copy a film made at `folder`. */
async function copyOutcome(place, folder, options) {
  const fromDirectory = writeFiles(join(folder, "film"), { "index.html": SHORT });
  const { error } = await createOnce(place, { input: { fromDirectory }, ...options });
  if (error) assert.match(error.message, /--workspace/);
  return error?.code ?? "copied";
}

test("the default workspace is the starting folder, unless that is the root, the home folder or above it", async (t) => {
  const place = makePlace(t);
  const [work, linked] = [join(place.home, "work"), join(place.root, "linked-home")];
  assert.equal(await copyOutcome(place, work, { cwd: work }), "copied");
  assert.equal(await copyOutcome(place, place.home, { cwd: work }), "PATH_NOT_ALLOWED");
  fs.symlinkSync(place.home, linked);
  for (const options of [
    { cwd: "/" },
    { cwd: place.home },
    { cwd: place.root },
    { cwd: linked },
    { cwd: place.home, env: { HOME: `${linked}/` } },
  ]) {
    assert.equal(await copyOutcome(place, work, options), "PATH_NOT_ALLOWED", JSON.stringify(options));
  }
  assert.equal(await copyOutcome(place, work, { cwd: place.home, args: ["--workspace", "."] }), "copied");
});

test("--workspace replaces the default, can be repeated, and must exist", async (t) => {
  const place = makePlace(t);
  const [one, two] = ["one", "two"].map((name) => join(place.root, name));
  const args = ["--workspace", one, "--workspace", "../two"];
  fs.mkdirSync(one);
  await fail(place, ["serve", ...args], /--workspace.*two/);
  fs.mkdirSync(two);
  const outcomes = [];
  for (const folder of [one, two, place.workspace]) outcomes.push(await copyOutcome(place, folder, { args }));
  assert.deepEqual(outcomes, ["copied", "copied", "PATH_NOT_ALLOWED"]);
});

/** The sizes that a line shows, in bytes. */
const sizesIn = (line) =>
  [...line.matchAll(/([\d.]+) (B|kB|MB)\b/g)].map(([, number, unit]) => number * { B: 1, kB: 1e3, MB: 1e6 }[unit]);

test("du shows each project's film, history, exports and stills, and the caches, and changes nothing", async (t) => {
  const { place, client } = await setUp(t);
  const { created } = await finishedProject(client, "Launch");
  const small = await client.create({ title: "Two\nlines \x1b[2J" });
  await client.call("motion_list_templates");
  // A link counts for nothing, whatever it leads to.
  fs.symlinkSync(
    join(writeFiles(place.root, { large: "x".repeat(1e6) }), "large"),
    join(small.project.directory, "link"),
  );
  const components = join(place.root, "cache/motionbox/components");
  if (!IS_MAC) writeFiles(components, { compiled: "x".repeat(700) });
  const before = snapshot(place.data);

  const output = await succeed(place, ["du"], ownCache(place));
  const lineWith = (text) => output.split("\n").find((line) => line.includes(text));
  const sum = (sizes) => sizes.reduce((total, size) => total + size);
  assert.match(output, /^ *film +history +exports +stills +total +project\n/);
  const totals = [created, small].map((project) => {
    const folders = ["film", "history", "exports", "stills"].map((name) => join(homeOf(project), name));
    const sizes = folders.map((folder) => (fs.existsSync(folder) ? bytesOf(folder) : 0));
    assertNear(sizesIn(lineWith(project.projectId)), [...sizes, sum(sizes)], 6, project.title);
    return sum(sizes);
  });
  assertNear(sizesIn(lineWith("Projects:")), sum(totals), 6);
  for (const cache of [join(place.data, "catalogue"), ...(IS_MAC ? [] : [components])]) {
    assertNear(sizesIn(lineWith(cache)), bytesOf(cache), 6, cache);
  }
  assert.match(lineWith(created.projectId), /Launch$/);
  assert.match(lineWith(small.projectId), /Two lines +\[2J$/);
  assert.deepEqual(snapshot(place.data), before);
});

test("gc drops stills, caches, orphans and leftovers, and nothing else", async (t) => {
  const { place, client } = await setUp(t);
  const { created, job, still } = await finishedProject(client, "Launch");
  const home = homeOf(created);
  writeFiles(created.project.directory, { "out/mine.mp4": "Not versioned.", "notes.draft": "The film's own." });
  await client.get(created);
  const { indexPath } = await client.call("motion_list_templates");
  const isCache = (path) => path.startsWith("stills") || path === "history/hashes.json";
  const kept = () => Object.fromEntries(Object.entries(snapshot(home)).filter(([path]) => !isCache(path)));
  const before = kept();
  const orphan = "x".repeat(1e6);
  writeFiles(home, { [`history/blobs/${sha256(orphan)}`]: orphan, "history/head.json.draft": "{" });
  const compiled = join(
    IS_MAC ? join(place.home, "Library/Caches") : join(place.root, "cache"),
    "motionbox/components",
  );
  writeFiles(compiled, { entry: "Compiled." });

  assertNear(sizesIn(await succeed(place, ["gc"], ownCache(place))), 1e6, 1e5, "what was freed");
  assert.deepEqual([still, indexPath, join(compiled, "entry")].filter(fs.existsSync), []);
  assert.deepEqual(kept(), before);
  assert.equal(await succeed(place, ["gc"], ownCache(place)), "Freed 0 B.\n");

  assert.deepEqual(await client.job(job), job);
  assert.ok(fs.existsSync((await client.call("motion_list_templates")).indexPath));
  const { stills } = await client.call("motion_open_preview", { projectId: created.projectId, stills: [0] });
  assert.ok(fs.existsSync(stills[0].path));
});

test("gc never drops a version: each still restores, with media and files that the film has lost", async (t) => {
  const { place, client } = await setUp(t);
  const created = await client.create();
  const { projectId, project } = created;
  const history = [];
  const remember = async () => history.push({ ...(await client.get(created)), files: snapshot(project.directory) });
  await remember();
  const items = [
    { itemId: "dot", sourcePath: synthesize(join(place.root, "dot.png"), "color=s=16x16", "-frames:v", "1") },
  ];
  await client.call("motion_import_assets", { projectId, requestId: "dot", items });
  await remember();
  await client.edit(history.at(-1), { deleteFiles: ["assets/dot.png"] });
  await remember();
  for (const content of "abcd") {
    await client.write(history.at(-1), { "index.html": content });
    await remember();
  }
  writeFiles(project.directory, { "index.html": "A direct edit that no call has seen." });

  await succeed(place, ["gc"], ownCache(place));
  let state = await client.get(created, { file: { path: "index.html" } });
  assert.deepEqual([state.currentVersionNumber, state.file.content], [8, "A direct edit that no call has seen."]);
  const onlyFiles = (all) => Object.fromEntries(Object.entries(all).filter(([, hash]) => hash));
  for (const { currentVersionId, files } of history) {
    state = await client.restore(state, currentVersionId);
    assert.deepEqual(onlyFiles(snapshot(project.directory)), onlyFiles(files));
  }
});

test("gc leaves alone a project with a version that it cannot read, and still cleans the others", async (t) => {
  const { place, client } = await setUp(t);
  const [damaged, sound] = [await client.create(), await client.create()];
  const edited = await client.write(damaged, { "index.html": SHORT });
  const record = join(homeOf(damaged), "history/versions/1.json");
  const good = fs.readFileSync(record);
  fs.writeFileSync(record, "{");
  const orphans = [damaged, sound].map((one) => join(homeOf(one), "history/blobs", sha256("Orphan.")));
  for (const orphan of orphans) fs.writeFileSync(orphan, "Orphan.");

  const { status, stderr } = await run(place, ["gc"], ownCache(place));
  assert.deepEqual([status, stderr.includes(record), orphans.map(fs.existsSync)], [1, true, [true, false]]);
  fs.writeFileSync(record, good);
  await succeed(place, ["gc"], ownCache(place));
  assert.deepEqual(orphans.filter(fs.existsSync), []);
  assert.equal((await client.restore(edited, damaged.currentVersionId)).revision, damaged.revision);
});

test("remove asks first, and takes only yes for an answer", async (t) => {
  const { place, client, titles } = await setUp(t);
  const { projectId } = await client.create({ title: "Launch" });
  const before = snapshot(place.data);
  for (const input of ["", "\n", "n\n", "yesterday\n", "no\ny\n"]) {
    await fail(place, ["remove", projectId], /^Delete "Launch".*\[y\/N\].*nothing was removed/, { input });
  }
  assert.deepEqual(snapshot(place.data), before);

  for (const input of ["y\n", "YES\r\n"]) {
    const other = await client.create({ title: "Draft" });
    const { status, stdout, stderr } = await run(place, ["remove", other.projectId], { input });
    assert.deepEqual([status, stdout], [0, 'Removed "Draft".\n']);
    assert.match(stderr, /^Delete "Draft"/);
  }
  assert.deepEqual(await titles(), ["Launch"]);
  assert.equal(await succeed(place, ["remove", projectId, "--yes"]), 'Removed "Launch".\n');
  assert.deepEqual(await titles(), []);
});

test("remove deletes one project whole, follows no link, and a running server carries on", async (t) => {
  const { place, client, titles } = await setUp(t);
  const older = await client.create({ title: "older" });
  const { sessionId } = older;
  const input = creating({ title: "doomed", sessionId });
  const doomed = await client.call("motion_create_project", input);
  await client.create({ title: "newer", sessionId });
  await client.write(doomed, { "notes.md": "Only in the doomed project." });
  fs.symlinkSync(writeFiles(place.workspace, { "mine.txt": "Kept." }), join(doomed.project.directory, "linked"));
  const before = [snapshot(place.workspace), snapshot(homeOf(older))];

  await succeed(place, ["remove", doomed.projectId, "--yes"]);
  assert.equal(fs.existsSync(homeOf(doomed)), false);
  assert.ok(!Object.values(snapshot(place.data)).includes(sha256("Only in the doomed project.")));
  assert.deepEqual([snapshot(place.workspace), snapshot(homeOf(older))], before);
  await client.refused("PROJECT_NOT_FOUND", "motion_get_project", { projectId: doomed.projectId });
  for (const filter of [{}, { sessionId }]) assert.deepEqual(await titles(filter), ["newer", "older"]);
  assert.notEqual((await client.call("motion_create_project", input)).projectId, doomed.projectId);
});

test("remove takes only a project's id, and removes a project whose records are damaged", async (t) => {
  const place = makePlace(t);
  const created = await createOnce(place);
  const { projectId } = created;
  writeFiles(homeOf(created), { "project.json": "{", "history/head.json": "{" });
  const before = snapshot(place.data);
  for (const id of [randomUUID(), "Film", "", ".", ".index", `${projectId}/film`, projectId.slice(0, 8)]) {
    await fail(place, ["remove", id, "--yes"], /there is no project/);
  }
  assert.deepEqual(snapshot(place.data), before);
  await succeed(place, ["remove", projectId, "--yes"]);
  assert.equal(fs.existsSync(homeOf(created)), false);
});

test("during an export, gc spares it and remove refuses its project, but not another", async (t) => {
  const { place, client } = await setUp(t, (place) => {
    const [hold, reached] = ["hold", "reached"].map((name) => join(place.root, name));
    fs.writeFileSync(hold, "");
    const wait = `touch "${reached}"; while [ -e "${hold}" ]; do sleep 0.05; done`;
    const ffprobe = writeScript(
      place,
      "held-ffprobe",
      `${wait}\nexec "${place.env.MOTIONBOX_FFPROBE ?? "ffprobe"}" "$@"`,
    );
    return { args: ["--unconfined-ffmpeg", "--ffprobe", ffprobe] };
  });
  const [busy, idle] = [await client.create(), await client.create()];
  const job = await client.startExport(await client.write(busy, { "index.html": SHORT }), { quality: "draft" });
  await until("the export is being verified", () => fs.existsSync(join(place.root, "reached")));
  await fail(place, ["remove", busy.projectId, "--yes"], new RegExp(job.id));
  await succeed(place, ["remove", idle.projectId, "--yes"]);
  await succeed(place, ["gc"], ownCache(place));

  fs.rmSync(join(place.root, "hold"));
  const { state, path, sha256: hash } = await client.ended(job);
  assert.deepEqual([state, sha256(fs.readFileSync(path))], ["completed", hash]);
  await succeed(place, ["remove", busy.projectId, "--yes"]);
  assert.equal(fs.existsSync(path), false);
  const next = await client.write(await client.create(), { "index.html": SHORT });
  assert.equal((await client.export(next, { quality: "draft" })).state, "completed");
});
