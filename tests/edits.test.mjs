// motion_edit_project, and edits made directly in a project's folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { film } from "./support/media.mjs";
import { makePlace, writeFiles } from "./support/place.mjs";
import { sha256 } from "./support/web.mjs";

const TOOL = "motion_edit_project";
const MAX_SOURCE_BYTES = 8 * 2 ** 20;
const NOT_UTF8 = Buffer.from([0xff, 0xfe, 0x61, 0x00, 0x80]);

const files = (contents) => ({ files: Object.entries(contents).map(([path, content]) => ({ path, content })) });
const replacing = (path, ...pairs) => ({ replacements: pairs.map(([find, replace]) => ({ path, find, replace })) });
const numbered = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`parts/${n}.txt`, `${n}`]));

/** Everything under a folder: a file's hash, or else its kind. */
function snapshot(folder, top = folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return [`${relative(top, path)}/`, ...snapshot(path, top)];
    return `${relative(top, path)} ${entry.isFile() ? sha256(fs.readFileSync(path)) : "special"}`;
  });
}

async function serve(t) {
  const place = makePlace(t);
  return { place, client: await connect(place) };
}

/** For every test that restarts no server. */
const shared = await serve({ after });

/** A new project. `edit` and `refuse` quote the current pair, unless their input has another. */
async function setUp({ place, client } = shared) {
  const created = await client.create();
  const { projectId } = created;
  const { directory } = created.project;
  const history = () => client.call("motion_list_versions", { projectId });
  const input = (from, change) => ({ projectId, requestId: randomUUID(), ...expecting(from), ...change });
  const edit = async (change) => client.call(TOOL, input(await history(), change));
  return {
    place,
    client,
    created,
    history,
    input,
    edit,
    write: (contents) => edit(files(contents)),
    /** Asserts the refusal, and that neither the folder nor the history changed. */
    async refuse(code, change) {
      const [before, folder] = [await history(), snapshot(directory)];
      const body = await client.attempt(TOOL, input(before, change));
      const said = `${JSON.stringify(change).slice(0, 400)} gave ${JSON.stringify(body).slice(0, 600)}`;
      assert.deepEqual([body.error?.code, body.error?.applied], [code, false], said);
      assert.deepEqual([await history(), snapshot(directory)], [before, folder], said);
      return body.error;
    },
    inFilm: (path) => join(directory, path),
    read: (path) => fs.readFileSync(join(directory, path), "utf8"),
    direct: (contents) => writeFiles(directory, contents),
    /** Makes a file in the workspace, and gives the change that copies it to each path. */
    copying(content, ...paths) {
      const name = randomUUID();
      const sourcePath = join(writeFiles(place.workspace, { [name]: content }), name);
      return { copyFiles: paths.map((path) => ({ path, sourcePath })) };
    },
  };
}

test("an edit is one version, whose revision is the hash of the requirements and the files", async () => {
  const { client, created, edit, history, read } = await setUp();
  const page = read("index.html");
  const saved = await edit({ ...files({ "b/c.js": "1;", "a.css": "", "index.html": page }), summary: "Two files" });
  const hashes = { "a.css": sha256(""), "b/c.js": sha256("1;"), "index.html": sha256(page) };
  const { versionId, createdAt, ...version } = saved.version;
  assert.deepEqual(version, {
    versionNumber: 2,
    source: "edit",
    summary: "Two files",
    revision: sha256(JSON.stringify([created.requirements, hashes])),
    restorable: true,
    unavailableFiles: [],
    filePaths: ["a.css", "b/c.js", "index.html"],
  });
  assert.equal(new Date(createdAt).toISOString(), createdAt);
  assert.deepEqual(
    [saved.projectId, saved.revision, saved.changed, saved.changedFiles, saved.previewSync, saved.replayed],
    [created.projectId, version.revision, true, ["a.css", "b/c.js"], "no_preview_open", undefined],
  );
  assert.deepEqual([saved.previewHandoff.versionId, saved.previewHandoff.revision], [versionId, saved.revision]);
  assert.deepEqual([read("a.css"), read("b/c.js")], ["", "1;"]);
  assert.deepEqual((await history()).versions, [saved.version, created.version]);
  assert.deepEqual(expecting(await client.get(created)), expecting(saved));
});

test("the revision and the version id are each checked, and a conflict says what changed since", async () => {
  const { write, edit, refuse, read } = await setUp();
  const old = await write({ "changed.txt": "1", "deleted.txt": "1", "kept.txt": "1", "undone.txt": "1" });
  await write({ "changed.txt": "2", "undone.txt": "2" });
  const now = await edit({ ...files({ "added.txt": "1", "undone.txt": "1" }), deleteFiles: ["deleted.txt"] });
  const { expectedRevision, expectedVersionId } = expecting(old);
  const change = files({ "kept.txt": "2" });
  for (const stale of [{ expectedRevision, expectedVersionId }, { expectedRevision }, { expectedVersionId }]) {
    const error = await refuse("VERSION_CONFLICT", { ...change, ...stale });
    assert.deepEqual(
      [error.currentRevision, error.currentVersionId, error.changedPaths],
      [now.revision, now.version.versionId, ["added.txt", "changed.txt", "deleted.txt"]],
    );
  }
  const unknown = { expectedRevision: sha256("no revision"), expectedVersionId: randomUUID() };
  const error = await refuse("VERSION_CONFLICT", { ...change, ...unknown });
  await edit({ ...change, expectedRevision: error.currentRevision, expectedVersionId: error.currentVersionId });
  assert.equal(read("kept.txt"), "2");
});

test("a pair from before an edit and its undoing is stale, though the revision is the same", async () => {
  const { created, write, edit, refuse } = await setUp();
  await write({ "a.txt": "1" });
  const undone = await edit({ deleteFiles: ["a.txt"] });
  assert.equal(undone.revision, created.revision);
  const error = await refuse("VERSION_CONFLICT", { ...files({ "b.txt": "1" }), ...expecting(created) });
  assert.deepEqual([error.currentVersionId, error.changedPaths], [undone.version.versionId, []]);
  assert.equal((await write({ "b.txt": "1" })).version.versionNumber, 4);
});

test("a request replays its first result after later edits and a restart, and conflicts with other input", async (t) => {
  const { place, client, created, input, write, read } = await setUp(await serve(t));
  const request = input(created, files({ "index.html": film('<img src="logo.svg">'), "a.txt": "first" }));
  const first = await client.call(TOOL, request);
  assert.equal(first.findings.length, 1);
  const later = await write({ "a.txt": "later", "logo.svg": "<svg/>" });

  async function assertRemembered(server) {
    const again = await server.call(TOOL, Object.fromEntries(Object.entries(request).reverse()));
    assert.deepEqual({ ...again, previewHandoff: null }, { ...first, previewHandoff: null, replayed: true });
    assert.equal(again.previewHandoff.versionId, later.version.versionId);
    for (const other of [files({ "a.txt": "other" }), { summary: "Other" }, expecting(later)]) {
      await server.refused("REQUEST_ID_CONFLICT", TOOL, { ...request, ...other });
    }
    assert.deepEqual([expecting(await server.get(created)), read("a.txt")], [expecting(later), "later"]);
  }
  await assertRemembered(client);
  await client.close();
  await assertRemembered(await connect(place));
});

test("a request id is checked before the versions, and belongs to one project", async () => {
  const { client, created, edit, refuse } = await setUp();
  await edit({ requestId: "one", ...files({ "a.txt": "1" }) });
  const stale = { ...files({ "a.txt": "2" }), ...expecting(created) };
  await refuse("REQUEST_ID_CONFLICT", { requestId: "one", ...stale });
  await refuse("VERSION_CONFLICT", { requestId: "two", ...stale });
  const elsewhere = await client.edit(await client.create(), { requestId: "one", ...files({ "a.txt": "2" }) });
  assert.deepEqual([elsewhere.changed, elsewhere.replayed], [true, undefined]);
});

test("a refusal is not remembered, so its id serves the corrected request or the same one", async () => {
  const { created, edit, write, refuse, copying, read } = await setUp();
  await write({ "a.txt": "1" });
  const requestId = "again";
  await refuse("VERSION_CONFLICT", { requestId, ...files({ "a.txt": "2" }), ...expecting(created) });
  await refuse("PATH_NOT_ALLOWED", { requestId, ...files({ "a.exe": "2" }) });
  await refuse("LIMIT_EXCEEDED", { requestId, ...files(numbered(100)) });
  await refuse("INVALID_ARGUMENT", { requestId, ...replacing("a.txt", ["absent", "2"]) });
  const copy = { requestId, ...copying("2", "a.txt") };
  const [{ sourcePath }] = copy.copyFiles;
  fs.rmSync(sourcePath);
  await refuse("FILE_NOT_FOUND", copy);
  fs.writeFileSync(sourcePath, "2");
  assert.deepEqual([(await edit(copy)).replayed, read("a.txt")], [undefined, "2"]);
});

test("the same content is changed: false with no new version, and is remembered like any result", async () => {
  const { client, created, input, edit, write, refuse, history, copying, read } = await setUp();
  const saved = await write({ "a.txt": "one" });
  const [same, { requirements }] = [files({ "a.txt": "one" }), created];
  const roundTrip = replacing("a.txt", ["one", "two"], ["two", "one"]);
  for (const change of [same, { requirements }, roundTrip, copying("one", "a.txt"), { ...same, summary: "New" }]) {
    const result = await edit(change);
    assert.deepEqual([result.changed, result.changedFiles, result.version], [false, [], saved.version]);
  }
  await refuse("VERSION_CONFLICT", { ...same, ...expecting(created) });

  const request = input(saved, same);
  await client.call(TOOL, request);
  await write({ "a.txt": "two" });
  const again = await client.call(TOOL, request);
  assert.deepEqual([again.replayed, again.changed, again.version], [true, false, saved.version]);
  assert.deepEqual([(await history()).currentVersionNumber, read("a.txt")], [3, "two"]);
});

test("requirements alone make a version, and stay through an edit of files", async () => {
  const { client, created, edit, write, refuse } = await setUp();
  const requirements = "十五秒,竖屏。\nNo music.";
  const saved = await edit({ requirements });
  assert.deepEqual([saved.changed, saved.changedFiles, saved.version.versionNumber], [true, [], 2]);
  assert.notEqual(saved.revision, created.revision);
  const error = await refuse("VERSION_CONFLICT", { requirements: "Other.", ...expecting(created) });
  assert.deepEqual([error.changedPaths, error.requirementsChanged], [[], true]);
  await write({ "a.txt": "1" });
  assert.equal((await client.get(created)).requirements, requirements);
});

test("malformed input names its field, and lengths count characters up to their edges", async () => {
  const { edit, refuse } = await setUp();
  const good = files({ "a.txt": "1" });
  for (const [field, change] of [
    ["files", {}],
    ["files", { summary: "Nothing else" }],
    ["files", { files: { "a.txt": "1" } }],
    ["files[0].content", { files: [{ path: "a.txt" }] }],
    ["files[0].content", { files: [{ path: "a.txt", content: 1 }] }],
    ["files[1].mode", { files: [...good.files, { path: "b.txt", content: "", mode: 420 }] }],
    ["expectedRevision", { ...good, expectedRevision: undefined }],
    ["expectedVersionId", { ...good, expectedVersionId: undefined }],
    ["requestId", { ...good, requestId: "" }],
    ["requestId", { ...good, requestId: "x".repeat(101) }],
    ["requirements", { requirements: "" }],
    ["requirements", { requirements: "x".repeat(8001) }],
    ["summary", { ...good, summary: "x".repeat(301) }],
    ["presentation", { ...good, presentation: "later" }],
  ]) {
    assert.equal((await refuse("INVALID_ARGUMENT", change)).field, field);
  }
  await refuse("PROJECT_NOT_FOUND", { ...good, projectId: randomUUID() });
  const [requestId, summary, requirements] = [100, 300, 8000].map((length) => "🎬".repeat(length));
  const saved = await edit({ ...good, requestId, summary, requirements, presentation: "background" });
  assert.deepEqual([saved.version.summary, saved.previewHandoff.presentation], [summary, "background"]);
});

test("a replacement is plain text that must match exactly once", async () => {
  const { write, edit, refuse, direct, read } = await setUp();
  await write({ "a.txt": "red, red; aaa; 猫猫猫; a.c abc" });
  for (const find of ["blue", "RED,", "red", "aa", "猫猫", ""]) {
    assert.equal((await refuse("INVALID_ARGUMENT", replacing("a.txt", [find, "x"]))).field, "replacements[0].find");
  }
  await refuse("FILE_NOT_FOUND", replacing("b.txt", ["red;", "x"]));
  direct({ "utf16.txt": NOT_UTF8 });
  await refuse("FILE_NOT_UTF8", replacing("utf16.txt", ["a", "x"]));
  const saved = await edit(
    replacing("a.txt", ["red;", "blue;"], [" aaa;", ""], ["猫猫猫", "犬"], ["a.c", "$& $1 \\0"]),
  );
  assert.deepEqual([saved.changedFiles, read("a.txt")], [["a.txt"], "red, blue; 犬; $& $1 \\0 abc"]);
});

test("replacements apply in order after files, 200 at most", async () => {
  const { edit, refuse, read } = await setUp();
  const counting = (count) => ({
    ...replacing("a.txt", ...Array.from({ length: count }, (_, n) => [`<${n}>`, `<${n + 1}>`])),
    ...files({ "a.txt": "<0>" }),
  });
  await refuse("LIMIT_EXCEEDED", counting(201));
  await edit(counting(200));
  assert.equal(read("a.txt"), "<200>");
  const error = await refuse("INVALID_ARGUMENT", replacing("a.txt", ["<200>", "x"], ["<200>", "y"]));
  assert.equal(error.field, "replacements[1].find");
});

test("deleteFiles removes files of any type, and the folders that it empties", async () => {
  const { created, edit, refuse, direct, inFilm } = await setUp();
  direct({ "a/b/c.txt": "1", "media/clip.mp4": NOT_UTF8, "media/kept.txt": "1" });
  await refuse("FILE_NOT_FOUND", { deleteFiles: ["a/b/d.txt"] });
  await refuse("PATH_NOT_ALLOWED", { deleteFiles: ["a/b"] });
  const saved = await edit({ deleteFiles: ["media/clip.mp4", "a/b/c.txt"] });
  assert.deepEqual(saved.changedFiles, ["a/b/c.txt", "media/clip.mp4"]);
  assert.deepEqual(saved.version.filePaths, ["index.html", "media/kept.txt"]);
  const left = fs.readdirSync(created.project.directory, { recursive: true });
  assert.deepEqual(left.sort(), ["index.html", "media", "media/kept.txt"]);
  const bare = await edit({ deleteFiles: ["index.html", "media/kept.txt"] });
  assert.deepEqual([bare.version.filePaths, fs.readdirSync(inFilm(""))], [[], []]);
});

test("copyFiles copies any type from a workspace, and from nowhere else", async () => {
  const { place, client, input, created, edit, refuse, history, copying, inFilm } = await setUp();
  const outside = join(writeFiles(place.root, { "outside.woff2": "outside" }), "outside.woff2");
  fs.symlinkSync(outside, join(place.workspace, "link.woff2"));
  const from = (sourcePath) => ({ copyFiles: [{ path: "fonts/a.woff2", sourcePath }] });
  const copy = copying(NOT_UTF8, "fonts/a.woff2", "LICENSE");
  const [{ sourcePath }] = copy.copyFiles;
  for (const path of [outside, `${place.workspace}/../outside.woff2`, join(place.workspace, "link.woff2")]) {
    await refuse("PATH_NOT_ALLOWED", from(path));
  }
  await refuse("FILE_NOT_FOUND", from(relative(place.workspace, sourcePath)));
  await refuse("PATH_NOT_ALLOWED", from(relative(created.project.directory, outside)));
  await refuse("PATH_NOT_ALLOWED", from(place.workspace));

  const request = input(created, copy);
  const saved = await client.call(TOOL, request);
  assert.deepEqual(saved.changedFiles, ["LICENSE", "fonts/a.woff2"]);
  fs.writeFileSync(sourcePath, "changed later");
  assert.deepEqual(fs.readFileSync(inFilm("fonts/a.woff2")), NOT_UTF8);
  assert.deepEqual((await history()).versions[0], saved.version);
  assert.deepEqual((await edit(from(sourcePath))).changedFiles, ["fonts/a.woff2"]);
  fs.rmSync(sourcePath);
  assert.deepEqual((await client.call(TOOL, request)).version, saved.version);
});

test("an edit copies 100 files and not 101, nor one of 500,000,001 bytes", async () => {
  const { edit, refuse, copying } = await setUp();
  const fonts = (count) => copying("font", ...Array.from({ length: count }, (_, n) => `fonts/${n}.ttf`));
  await refuse("LIMIT_EXCEEDED", fonts(101));
  const huge = copying("", "huge.bin");
  fs.truncateSync(huge.copyFiles[0].sourcePath, 500_000_001);
  await refuse("LIMIT_EXCEEDED", huge);
  assert.equal((await edit(fonts(100))).changedFiles.length, 100);
});

test("findings come with the save and never block it", async () => {
  const { write, edit, read } = await setUp();
  const brief = ({ findings }) => findings.map(({ severity, code, file, line }) => [severity, code, file, line]);
  const broken = film('<img src="logo.svg">', { root: { width: 321 } });
  const saved = await write({ "index.html": broken });
  assert.deepEqual(brief(saved), [
    ["error", "missing_local_asset", "index.html", 4],
    ["warning", "root_odd_dimensions", "index.html", 3],
  ]);
  assert.ok(saved.findings.every(({ message, fix }) => message && fix));
  assert.deepEqual([saved.changed, read("index.html")], [true, broken]);
  assert.deepEqual((await write({ "index.html": broken })).findings, saved.findings);
  assert.deepEqual((await write({ "index.html": broken.replace("321", "320"), "logo.svg": "<svg/>" })).findings, []);

  const many = await write({ "index.html": film(Array.from({ length: 31 }, (_, n) => `<img src="${n}.png">`)) });
  assert.deepEqual([many.findings.length, many.findingsTotal], [30, 31]);
  const gone = await edit({ deleteFiles: ["index.html"] });
  assert.deepEqual([gone.changed, gone.findings.map(({ code }) => code)], [true, ["missing_entry"]]);
});

test("a batch with one bad part saves nothing, and without it is one version", async () => {
  const { client, created, write, edit, refuse, copying, inFilm, read } = await setUp();
  await write({ "written.txt": "old", "replaced.txt": "old", "deleted.txt": "old", "other.txt": "old" });
  fs.symlinkSync("other.txt", inFilm("z-link.txt"));
  const batch = {
    ...files({ "written.txt": "new", "new/added.txt": "new" }),
    ...replacing("replaced.txt", ["old", "new"]),
    ...copying("new", "copied.ttf"),
    deleteFiles: ["deleted.txt"],
    requirements: "New.",
  };
  for (const [code, bad] of [
    ["PATH_NOT_ALLOWED", files({ "z.exe": "" })],
    ["PATH_NOT_ALLOWED", files({ "z-link.txt": "" })],
    ["LIMIT_EXCEEDED", files(numbered(100))],
    ["INVALID_ARGUMENT", replacing("other.txt", ["absent", ""])],
    ["FILE_NOT_FOUND", { deleteFiles: ["absent.txt"] }],
    ["PATH_NOT_ALLOWED", copying("", "OTHER.txt")],
  ]) {
    const [[field, items]] = Object.entries(bad);
    await refuse(code, { ...batch, [field]: [...batch[field], ...items] });
  }
  assert.equal((await client.get(created)).requirements, created.requirements);
  const saved = await edit(batch);
  const written = ["copied.ttf", "new/added.txt", "replaced.txt", "written.txt"];
  assert.deepEqual([saved.version.versionNumber, saved.changedFiles], [3, [...written, "deleted.txt"].sort()]);
  assert.deepEqual(written.map(read), ["new", "new", "new", "new"]);
  assert.equal((await client.get(created)).requirements, "New.");
});

test("a batch may write, copy or delete a path only once", async () => {
  const { write, edit, refuse, copying } = await setUp();
  await write({ "a.txt": "1", "b.txt": "1" });
  const changes = (path) => [
    files({ "a.txt": "2", [`./${path}`]: "2" }),
    { ...files({ "a.txt": "3" }), ...copying("3", path) },
    { ...replacing("a.txt", ["3", "4"]), ...copying("4", path) },
    { ...files({ "a.txt": "5" }), deleteFiles: [path] },
  ];
  for (const change of changes("a.txt"))
    assert.match((await refuse("INVALID_ARGUMENT", change)).message, /second time/);
  for (const change of changes("b.txt")) assert.deepEqual((await edit(change)).changedFiles, ["a.txt", "b.txt"]);
});

/** The four ways to name a path of the project. */
const everyUse = (path, copying) => [
  files({ [path]: "new" }),
  replacing(path, ["old", "new"]),
  copying("new", path),
  { deleteFiles: [path] },
];

test("an absolute path, .. and other paths that are not plainly inside are refused in every list", async () => {
  const { place, write, refuse, copying, inFilm } = await setUp();
  await write({ "a/b.txt": "old" });
  const outside = join(writeFiles(place.root, { "outside.txt": "old" }), "outside.txt");
  const leaving = [outside, inFilm("a/b.txt"), relative(inFilm(""), outside), "../project.json", "a/../a/b.txt"];
  const malformed = ["", "a//b.txt", "a/./b.txt", "a/b.txt/", "C:/b.txt", "a\\b.txt", "a\0.txt", "a\n.txt"];
  for (const path of [...leaving, ...malformed]) {
    for (const change of everyUse(path, copying)) await refuse("PATH_NOT_ALLOWED", change);
  }
  assert.equal(fs.readFileSync(outside, "utf8"), "old");
  const saved = await write({ "./a/b.txt": "new", "a..b.txt": "", "..c.txt": "", "d../e.txt": "" });
  assert.deepEqual(saved.changedFiles, ["..c.txt", "a..b.txt", "a/b.txt", "d../e.txt"]);
});

test("a link, a path through one and a FIFO are refused, wherever the link leads", async () => {
  const { place, write, refuse, copying, inFilm } = await setUp();
  await write({ "real/a.txt": "old" });
  const outside = writeFiles(join(place.root, "outside"), { "a.txt": "old" });
  const links = {
    "out.txt": join(outside, "a.txt"),
    "dangling.txt": join(outside, "b.txt"),
    "in.txt": "real/a.txt",
    away: outside,
    near: "real",
  };
  for (const [path, target] of Object.entries(links)) fs.symlinkSync(target, inFilm(path));
  execFileSync("mkfifo", [inFilm("fifo.txt")]);
  const before = snapshot(outside);
  const paths = ["away/a.txt", "away/new/b.txt", "dangling.txt", "fifo.txt", "in.txt", "near/a.txt", "out.txt"];
  for (const path of paths) for (const change of everyUse(path, copying)) await refuse("PATH_NOT_ALLOWED", change);
  for (const path of [...Object.keys(links), "fifo.txt"]) fs.unlinkSync(inFilm(path));
  assert.deepEqual((await write(Object.fromEntries(paths.map((path) => [path, "new"])))).changedFiles, paths);
  assert.deepEqual(snapshot(outside), before);
});

test("reserved folders are refused in any case, and names that only resemble them are not", async () => {
  const { write, refuse, copying, direct } = await setUp();
  const present = [
    ".git/a.txt",
    "a/.cache/a.txt",
    "node_modules/a.js",
    "a/node_modules/a.js",
    "out/a.txt",
    "renders/a.txt",
  ];
  direct(Object.fromEntries(present.map((path) => [path, "old"])));
  for (const path of [...present, "./out/a.txt", "OUT/a.txt", "Node_Modules/a.js"]) {
    for (const change of everyUse(path, copying)) await refuse("PATH_NOT_ALLOWED", change);
  }
  const allowed = [
    ".a.json",
    "a/out/a.txt",
    "a/renders/a.txt",
    "history/head.json",
    "out.txt",
    "outro/a.txt",
    "project.json",
  ];
  assert.deepEqual((await write(Object.fromEntries(allowed.map((path) => [path, ""])))).changedFiles, allowed);
});

test("text is written only to the allowed types", async () => {
  const { write, edit, refuse, direct, read } = await setUp();
  for (const path of ["a.png", "a.sh", "a.ts", "a.htm", "a.html.exe", "a.txt ", "a.", "html", "a.txt/b", ".env"]) {
    await refuse("PATH_NOT_ALLOWED", files({ [path]: "" }));
  }
  direct({ "b.xml": "old", "b.svg": "old" });
  await refuse("PATH_NOT_ALLOWED", files({ "b.xml": "new" }));
  await refuse("PATH_NOT_ALLOWED", replacing("b.xml", ["old", "new"]));
  await edit(replacing("b.svg", ["old", "new"]));
  assert.equal(read("b.svg"), "new");
  const types = ["html", "css", "js", "mjs", "json", "svg", "md", "txt", "srt", "vtt", "csv", "glsl"];
  const allowed = [...types.map((type) => `a.${type}`), "B.HTML", "c.exe.txt"].sort();
  assert.deepEqual((await write(Object.fromEntries(allowed.map((path) => [path, ""])))).changedFiles, allowed);
});

test("a name that differs from another only in case or Unicode form is refused, unless the other goes", async () => {
  const { write, edit, refuse, copying } = await setUp();
  for (const [name, twin] of [
    ["title.css", "Title.css"],
    ["notes.md", "notes.MD"],
    ["scenes/a.html", "Scenes/b.html"],
    ["caf\u00e9.txt", "cafe\u0301.txt"],
    ["E\u0301te\u0301.txt", "\u00e9t\u00e9.txt"],
    ["한글.txt", "한글.txt".normalize("NFD")],
    ["сцена.txt", "СЦЕНА.txt"],
    ["οδος.txt", "οδοσ.txt"],
  ]) {
    await refuse("PATH_NOT_ALLOWED", files({ [name]: "1", [twin]: "1" }));
    await write({ [name]: "1" });
    await refuse("PATH_NOT_ALLOWED", files({ [twin]: "1" }));
    await refuse("PATH_NOT_ALLOWED", copying("1", twin));
    const { filePaths } = (await edit({ ...files({ [twin]: "1" }), deleteFiles: [name] })).version;
    assert.deepEqual([filePaths.includes(name), filePaths.includes(twin)], [false, true]);
  }
  assert.deepEqual((await write({ "cafe.txt": "1", "Scenes/c.html": "1" })).changedFiles, [
    "Scenes/c.html",
    "cafe.txt",
  ]);
});

test("a file and a folder cannot share a name, but one batch can swap them", async () => {
  const { write, edit, refuse, read } = await setUp();
  await refuse("PATH_NOT_ALLOWED", files({ "lib.js": "file", "lib.js/a/b.js": "nested" }));
  await write({ "lib.js": "file" });
  await refuse("PATH_NOT_ALLOWED", files({ "lib.js/a/b.js": "nested" }));
  await edit({ ...files({ "lib.js/a/b.js": "nested" }), deleteFiles: ["lib.js"] });
  assert.equal(read("lib.js/a/b.js"), "nested");
  await refuse("PATH_NOT_ALLOWED", files({ "lib.js": "file" }));
  await edit({ ...files({ "lib.js": "file" }), deleteFiles: ["lib.js/a/b.js"] });
  assert.equal(read("lib.js"), "file");
});

test("a file does not take the place of a folder that holds something unversioned, at any depth", async () => {
  const { edit, refuse, direct, inFilm, read } = await setUp();
  direct({ "lib.js/a.js": "1", "lib.js/deep/b.js": "1" });
  const swap = { ...files({ "lib.js": "file" }), deleteFiles: ["lib.js/a.js", "lib.js/deep/b.js"] };
  for (const folder of ["lib.js/.git", "lib.js/deep/.git"]) {
    direct({ [`${folder}/HEAD`]: "kept" });
    await refuse("PATH_NOT_ALLOWED", swap);
    fs.rmSync(inFilm(folder), { recursive: true });
  }
  await edit(swap);
  assert.equal(read("lib.js"), "file");
});

test("a path may have 240 characters, however many bytes they take, and a name 255 bytes", async () => {
  const { write, refuse, read } = await setUp();
  const ofLength = (letter, length) => `${`${letter.repeat(59)}/`.repeat(3)}${letter.repeat(length - 184)}.txt`;
  for (const [longest, tooLong] of [
    [`${"a".repeat(236)}.txt`, `${"a".repeat(237)}.txt`],
    ...["b", "影", "🎬"].map((letter) => [ofLength(letter, 240), ofLength(letter, 241)]),
    [`${"影".repeat(83)}ab.txt`, `${"影".repeat(83)}abc.txt`],
  ]) {
    await refuse("PATH_NOT_ALLOWED", files({ [tooLong]: "1" }));
    assert.deepEqual([(await write({ [longest]: "1" })).changedFiles, read(longest)], [[longest], "1"]);
  }
});

test("names in any script are saved, read and deleted as they are spelt", async () => {
  const { client, created, write, edit, read } = await setUp();
  const scripts = ["场景/开场.html", "مشهد.txt", "דף.md", "दृश्य.css", "ฉาก.js", "👩‍🎤.svg", "re\u0301sume\u0301.txt"];
  const names = [...scripts, "two words.txt", "-rf.txt", "%2e%2e%2f#?&'\"$(x).txt", "__proto__/constructor.json"];
  const saved = await write(Object.fromEntries(names.map((name) => [name, name])));
  assert.deepEqual(saved.changedFiles.toSorted(), names.toSorted());
  for (const path of names) {
    assert.deepEqual([read(path), (await client.get(created, { file: { path } })).file.content], [path, path]);
  }
  assert.equal((await edit({ deleteFiles: names })).revision, created.revision);
});

test("a BOM, line ends and Unicode form are kept byte for byte, and each is a change", async () => {
  const { client, created, write, inFilm } = await setUp();
  for (const content of ["é\n", "é\r\n", "\ufeffé\r\n", "e\u0301\n", "é", "é\r", "é\r\n\n\0\t \u2028"]) {
    assert.equal((await write({ "a.srt": content })).changed, true);
    assert.deepEqual(fs.readFileSync(inFilm("a.srt")), Buffer.from(content));
    assert.equal((await client.get(created, { file: { path: "a.srt" } })).file.content, content);
  }
});

test("a replacement keeps a BOM and CRLF, and leaves mixed line ends as they are", async () => {
  const { write, edit, read } = await setUp();
  await write({ "crlf.srt": "\ufeffone\r\ntwo\r\nthree\r\n", "mixed.srt": "one\r\ntwo\nthree\r\n" });
  await edit(replacing("crlf.srt", ["one\ntwo", "1\n2"], ["three\r\n", "3\r\n4\n"]));
  await edit(replacing("mixed.srt", ["two\n", "2\n2\n"]));
  assert.deepEqual([read("crlf.srt"), read("mixed.srt")], ["\ufeff1\r\n2\r\n3\r\n4\r\n", "one\r\n2\n2\nthree\r\n"]);
});

test("source may be 100 text files and not 101, counted after the batch", async () => {
  const { write, edit, refuse, copying } = await setUp();
  await refuse("LIMIT_EXCEEDED", files(numbered(100)));
  assert.equal((await write(numbered(99))).version.filePaths.length, 100);
  await refuse("LIMIT_EXCEEDED", files({ "more.txt": "" }));
  await refuse("LIMIT_EXCEEDED", copying("", "more.svg"));
  assert.equal((await edit(copying("", "more.ttf"))).changed, true);
  assert.equal((await write({ "parts/0.txt": "changed" })).changed, true);
  assert.equal((await edit({ ...files({ "more.txt": "" }), deleteFiles: ["parts/0.txt"] })).changed, true);
});

test("pictures in assets/ are no source, though they are SVG", async () => {
  const { write, direct } = await setUp();
  direct(Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`assets/${n}.svg`, "<svg/>"])));
  assert.equal((await write({ "more.txt": "" })).changed, true);
});

test("source may be 8 MiB in all, in bytes, and not one more", async () => {
  const { write, edit, refuse, copying, inFilm } = await setUp();
  const room = MAX_SOURCE_BYTES - fs.statSync(inFilm("index.html")).size - "small".length;
  const big = "影".repeat(Math.floor(room / 3)) + "x".repeat(room % 3);
  await refuse("LIMIT_EXCEEDED", files({ "big.txt": big, "small.txt": "small!" }));
  await write({ "big.txt": big, "small.txt": "small" });
  assert.equal(fs.statSync(inFilm("big.txt")).size, room);
  await refuse("LIMIT_EXCEEDED", replacing("small.txt", ["a", "á"]));
  await refuse("LIMIT_EXCEEDED", copying("1", "more.js"));
  for (const change of [replacing("small.txt", ["a", "e"]), files({ "empty.txt": "" }), copying("1", "more.ttf")]) {
    assert.equal((await edit(change)).changed, true);
  }
});

for (const [limit, excess] of [
  ["100 files", { ...numbered(99), "extra.txt": "extra", "last.txt": "last" }],
  ["8 MiB", { "extra.txt": "extra", "last.txt": "last".padEnd(MAX_SOURCE_BYTES + 1) }],
]) {
  test(`past ${limit} a direct edit is captured, and all but growing works`, async () => {
    const { client, created, write, edit, refuse, history, direct, read } = await setUp();
    direct(excess);
    const over = await history();
    assert.deepEqual([over.versions[0].source, over.versions[0].restorable], ["direct_edit", true]);
    assert.equal((await client.get(created, { file: { path: "last.txt", length: 4 } })).file.content, "last");
    await refuse("LIMIT_EXCEEDED", files({ "new.txt": "new" }));
    await refuse("LIMIT_EXCEEDED", files({ "extra.txt": "x".repeat(MAX_SOURCE_BYTES) }));
    await write({ "extra.txt": "a longer text" });
    await edit(replacing("last.txt", ["last", "the last"]));
    assert.equal((await edit({ requirements: "Less." })).changed, true);
    assert.equal((await edit({ deleteFiles: ["extra.txt"] })).changed, true);
    await refuse("LIMIT_EXCEEDED", files({ "new.txt": "new" }));
    await edit({ deleteFiles: ["last.txt"] });
    const restored = await client.restore(await write({ "index.html": film("") }), over.currentVersionId);
    assert.deepEqual([restored.revision, sha256(read("last.txt"))], [over.revision, sha256(excess["last.txt"])]);
  });
}

test("a long list of changed files is cut, with its total and the path of the whole", async () => {
  const { created, edit, refuse, direct } = await setUp();
  const paths = Object.keys(numbered(101));
  direct(numbered(101));
  const error = await refuse("VERSION_CONFLICT", { requirements: "New.", ...expecting(created) });
  assert.deepEqual([error.changedPaths.length, error.changedPathsTotal], [100, 101]);
  const { changedFiles, changedFilesTruncated } = await edit({ deleteFiles: paths });
  assert.deepEqual([changedFiles.length, changedFilesTruncated.total], [100, 101]);
  const whole = fs.readFileSync(changedFilesTruncated.path, "utf8");
  assert.equal(paths.filter((path) => whole.includes(`"${path}"`)).length, 101, "paths in the file of the whole");
});

test("a direct edit becomes a version, and an edit that has not seen it cannot overwrite it", async () => {
  const { client, input, write, history, direct, inFilm, read } = await setUp();
  const seen = await write({ "changed.txt": "1", "deleted.txt": "1", "old-name.txt": "1" });
  direct({ "changed.txt": "mine", "new/clip.mp4": NOT_UTF8 });
  fs.rmSync(inFilm("deleted.txt"));
  fs.renameSync(inFilm("old-name.txt"), inFilm("renamed.txt"));
  const error = await client.refused("VERSION_CONFLICT", TOOL, input(seen, files({ "changed.txt": "theirs" })));
  assert.deepEqual(error.changedPaths, ["changed.txt", "deleted.txt", "new/clip.mp4", "old-name.txt", "renamed.txt"]);
  assert.equal(read("changed.txt"), "mine");
  const [captured] = (await history()).versions;
  assert.deepEqual(
    [captured.versionId, captured.revision, captured.versionNumber, captured.source],
    [error.currentVersionId, error.currentRevision, 3, "direct_edit"],
  );
  const overwritten = await write({ "changed.txt": "theirs" });
  assert.deepEqual([overwritten.version.versionNumber, read("changed.txt")], [4, "theirs"]);
  await client.restore(overwritten, captured.versionId);
  assert.equal(read("changed.txt"), "mine");
});

test("a direct edit that keeps the size and the modification time is seen, and a touch is no edit", async () => {
  const { write, history, inFilm } = await setUp();
  await write({ "a.txt": "0" });
  const rewrite = (content) => {
    fs.writeFileSync(inFilm("a.txt"), content);
    fs.utimesSync(inFilm("a.txt"), 1e9, 1e9);
  };
  for (let count = 1; count <= 5; count++) {
    rewrite(`${count}`);
    const seen = await history();
    assert.equal(seen.currentVersionNumber, 2 + count);
    rewrite(`${count}`);
    fs.chmodSync(inFilm("a.txt"), 0o600);
    assert.deepEqual(await history(), seen);
    assert.ok(seen.versions.every(({ restorable }) => restorable));
  }
});

test("reserved folders, links and empty folders make no version, and an edit leaves them alone", async () => {
  const { client, created, direct, inFilm } = await setUp();
  direct({ ".git/HEAD": "1", "node_modules/a.js": "1", "out/a.mp4": "1", "renders/a.mp4": "1", "a/.cache/b": "1" });
  fs.symlinkSync("index.html", inFilm("link.html"));
  fs.mkdirSync(inFilm("empty"));
  const before = snapshot(inFilm(""));
  const saved = await client.write(created, { "a/b.txt": "1" });
  assert.deepEqual([saved.version.versionNumber, saved.version.filePaths], [2, ["a/b.txt", "index.html"]]);
  await client.edit(saved, { deleteFiles: ["a/b.txt"] });
  assert.deepEqual(snapshot(inFilm("")), before);
});

test("names that a tool may not write are captured when made directly, and can be deleted", async () => {
  const { created, write, edit, history, direct } = await setUp();
  const names = ["back\\slash.txt", "line\nbreak.txt", "run.sh", `${"x".repeat(240)}.txt`];
  direct(Object.fromEntries(names.map((name) => [name, "1"])));
  assert.deepEqual((await history()).versions[0].filePaths, [...names, "index.html"].sort());
  assert.deepEqual((await write({ "a.txt": "1" })).changedFiles, ["a.txt"]);
  assert.equal((await edit({ deleteFiles: [...names, "a.txt"] })).revision, created.revision);
});

test("variables sets defaults as text, and refuses a value that an export would", async (t) => {
  const client = await connect(makePlace(t));
  const declared = (title, logo) => [
    { id: "title", type: "string", label: "Title", default: title },
    { id: "logo", type: "image", label: "Logo", default: logo },
    { id: "tint", type: "color", label: "Tint", default: "#000" },
  ];
  const page = film("").replace("<html", `<html data-composition-variables='${JSON.stringify(declared("", ""))}'`);
  const written = await client.write(await client.create(), { "index.html": page });
  const input = { projectId: written.projectId, requestId: "one", ...expecting(written) };
  for (const [variables, cause] of [
    [{ titel: "" }, /no variable "titel", only \[title, logo, tint\]/],
    [{ title: "Fine", tint: "nocolour" }, /"tint" \(color\) cannot be/],
    [{ logo: "logo.svg" }, /"logo" \(image\) cannot be/],
  ])
    assert.match(
      (await client.refused("INVALID_ARGUMENT", "motion_edit_project", { ...input, variables })).message,
      cause,
    );
  const variables = { title: `It's "<b>" & 好`, logo: "logo.svg" };
  await client.edit(written, { variables, files: [{ path: "logo.svg", content: "<svg/>" }] });
  const { content } = (await client.get(written, { file: { path: "index.html" } })).file;
  const json = /variables='(.*?)'/
    .exec(content)[1]
    .replace(/&#(39|x27);|&apos;/g, "'")
    .replaceAll("&amp;", "&");
  assert.deepEqual(JSON.parse(json), declared(variables.title, "logo.svg"));
});
