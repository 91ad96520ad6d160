// motion_create_project and motion_get_project.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { film } from "./support/media.mjs";
import { makePlace, writeFiles } from "./support/place.mjs";
import { sha256 } from "./support/web.mjs";

const [CREATE, GET] = ["motion_create_project", "motion_get_project"];
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const MIB = 2 ** 20;
const PAGE = film("<p>Hello</p>");
const REFERENCE = "https://video.invalid/clip.mp4";

const creating = (input) => ({
  requestId: randomUUID(),
  projectType: "natural_language",
  title: "Film",
  requirements: "A test.",
  ...input,
});
const titles = ({ projects }) => projects.map(({ title }) => title);
const numbered = (count, name) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), "Some text."]));

async function setUp(t) {
  const place = makePlace(t);
  const client = await connect(place);
  return {
    place,
    client,
    /** Makes a film's folder in the workspace. */
    folder: (name, files) => writeFiles(join(place.workspace, name), { "index.html": PAGE, ...files }),
    /** Asserts that a call is refused for the value of `field`. */
    invalid: async (field, tool, input) =>
      assert.equal((await client.refused("INVALID_ARGUMENT", tool, input)).field, field),
    /** The titles on each page of a list. */
    async pages(filter) {
      const all = [];
      for (let page = { hasMore: true }; page.hasMore; all.push(titles(page))) {
        page = await client.call(GET, { ...filter, cursor: page.nextCursor });
        assert.equal(Boolean(page.nextCursor), page.hasMore);
      }
      return all;
    },
  };
}

/** A project whose folder has been given `files` directly. */
async function setUpFiles(t, files) {
  const scene = await setUp(t);
  const { client } = scene;
  const created = await client.create();
  const reading = (path, range) => ({ projectId: created.projectId, include: [], file: { path, ...range } });
  const read = async (path, range) => (await client.call(GET, reading(path, range))).file;
  /** The content of each read, following nextOffset to the end. */
  async function parts(path, length) {
    const all = [];
    for (let part = { nextOffset: 0 }; part.nextOffset !== null; all.push(part.content)) {
      part = await read(path, { offset: part.nextOffset, length });
      assert.ok(part.content, "a read made no progress");
    }
    return all;
  }
  return { ...scene, created, directory: writeFiles(created.project.directory, files), reading, read, parts };
}

test("a new project is at v1, and its revision is the hash of its requirements and files", async (t) => {
  const { place, client } = await setUp(t);
  const created = await client.create({ title: "Launch", requirements: "Ten seconds.\nNo sound." });
  const { projectId, sessionId, currentVersionId, previewUrl, version } = created;
  const directory = join(place.data, "projects", projectId, "film");
  const html = join(directory, "index.html");
  const revision = sha256(JSON.stringify(["Ten seconds.\nNo sound.", { "index.html": sha256(fs.readFileSync(html)) }]));
  assert.deepEqual(created, {
    projectId,
    sessionId,
    title: "Launch",
    project: { directory, html, files: ["index.html"] },
    revision,
    version: {
      versionId: currentVersionId,
      versionNumber: 1,
      createdAt: new Date(version.createdAt).toISOString(),
      source: "create",
      summary: version.summary,
      revision,
      restorable: true,
      unavailableFiles: [],
      filePaths: ["index.html"],
    },
    currentVersionId,
    currentVersionNumber: 1,
    requirements: "Ten seconds.\nNo sound.",
    source: { type: "natural_language" },
    previewUrl,
    creationComplete: true,
    filmComplete: false,
  });
  for (const id of [projectId, sessionId]) assert.match(id, UUID);
  assert.equal((await fetch(previewUrl)).status, 200);

  const twin = await client.create({ title: "Launch", requirements: created.requirements });
  assert.equal(twin.revision, revision);
  for (const id of ["projectId", "sessionId", "currentVersionId"]) assert.notEqual(twin[id], created[id]);
});

test("each type takes its own source, and refuses any other and makes nothing", async (t) => {
  const { client, folder, invalid, pages } = await setUp(t);
  const sources = {
    templateId: "blank",
    referenceVideoId: "clip",
    referenceUrl: REFERENCE,
    fromDirectory: folder("ad"),
  };
  for (const [projectType, own, others] of [
    ["natural_language", {}, ["templateId", "referenceVideoId", "referenceUrl"]],
    ["template", { templateId: "blank" }, ["referenceVideoId", "referenceUrl", "fromDirectory"]],
    ["reference_video", { referenceUrl: REFERENCE }, ["templateId", "fromDirectory"]],
  ]) {
    const input = creating({ projectType, title: projectType, ...own });
    for (const field of others) await invalid(field, CREATE, { ...input, [field]: sources[field] });
    for (const field of Object.keys(own)) await invalid(field, CREATE, { ...input, [field]: undefined });
    assert.deepEqual((await client.call(CREATE, input)).source, { type: projectType, ...own });
  }
  const both = { projectType: "reference_video", referenceVideoId: "clip", referenceUrl: REFERENCE };
  await invalid("referenceUrl", CREATE, creating(both));
  assert.deepEqual(await pages(), [["reference_video", "template", "natural_language"]]);
});

test("a title, the requirements and a requestId are bounded in characters, not in bytes", async (t) => {
  const { client, invalid } = await setUp(t);
  for (const [field, limit] of Object.entries({ title: 100, requirements: 8000, requestId: 100 })) {
    for (const text of ["", "x".repeat(limit + 1)]) await invalid(field, CREATE, creating({ [field]: text }));
    for (const text of ["x", "🎬".repeat(limit)]) {
      const input = creating({ [field]: text });
      const { title, requirements } = await client.get(await client.call(CREATE, input));
      assert.deepEqual([title, requirements], [input.title, input.requirements]);
    }
  }
});

test("the carrier passes lint whatever the title, which stays text", async (t) => {
  const { client } = await setUp(t);
  const markup = '</title></h1><img src="absent.png"><script src="absent.js"> & <!--';
  for (const source of [{}, { projectType: "reference_video", referenceUrl: REFERENCE }]) {
    for (const title of ["Launch", "封面 صورة 🎬", "url(absent.png) Math.random() $& {{title}}", markup]) {
      const { projectId, project } = await client.create({ title, ...source });
      const { preflight } = await client.call("motion_open_preview", { projectId });
      assert.deepEqual(preflight, { passed: true, findings: [], findingsTotal: 0 }, title);
      const [, shown] = fs.readFileSync(project.html, "utf8").match(/<h1[^>]*>([^<]*)<\/h1>/);
      assert.equal(shown.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&"), title);
    }
  }
});

test("a project joins a session only if that exists, after a restart too", async (t) => {
  const { place, client, invalid, pages } = await setUp(t);
  const { sessionId, projectId } = await client.create({ title: "first" });
  await invalid("sessionId", CREATE, creating({ sessionId: "chat-42" }));
  for (const unknown of [randomUUID(), projectId]) {
    await client.refused("SESSION_NOT_FOUND", CREATE, creating({ sessionId: unknown }));
    await client.refused("SESSION_NOT_FOUND", GET, { sessionId: unknown });
  }
  assert.equal((await (await connect(place)).create({ title: "second", sessionId })).sessionId, sessionId);
  assert.deepEqual(await pages(), [["second", "first"]]);
});

test("a create replays its first result and conflicts with other input, after an edit and a restart", async (t) => {
  const { place, client } = await setUp(t);
  const input = creating({ requestId: "../launch/1" });
  const first = await client.call(CREATE, input);
  assert.deepEqual(await client.call(CREATE, input), { ...first, replayed: true });
  const edited = await client.edit(first, { requirements: "Longer.", files: [{ path: "notes.md", content: "" }] });
  await client.close();

  const restarted = await connect(place);
  for (const other of [{ title: "Other" }, { requirements: "A test. " }, { sessionId: first.sessionId }]) {
    await restarted.refused("REQUEST_ID_CONFLICT", CREATE, { ...input, ...other });
  }
  const again = await restarted.call(CREATE, Object.fromEntries(Object.entries(input).reverse()));
  assert.deepEqual(again, { ...first, previewUrl: again.previewUrl, replayed: true });
  assert.equal((await restarted.get(first)).revision, edited.revision);
  assert.equal((await restarted.call(GET)).projects.length, 1);
});

test("a create's requestId is scoped to the data folder, and a refusal does not use it up", async (t) => {
  const { place, client } = await setUp(t);
  const input = creating();
  await client.refused("TEMPLATE_NOT_FOUND", CREATE, { ...input, projectType: "template", templateId: "absent" });
  const created = await client.call(CREATE, input);
  const edited = await client.edit(created, { requestId: input.requestId, requirements: "Longer." });
  const elsewhere = await (
    await connect(place, { args: ["--data-dir", join(place.root, "other")] })
  ).call(CREATE, input);
  assert.deepEqual([created.replayed, edited.replayed, elsewhere.replayed], [undefined, undefined, undefined]);
  assert.notEqual(elsewhere.projectId, created.projectId);
});

test("fromDirectory copies every byte, and then neither folder reaches the other", async (t) => {
  const { client, folder } = await setUp(t);
  const files = {
    ".gitignore": "out\n",
    "empty.css": "",
    "fonts/My Font.woff2": Buffer.from([0, 0xff, 0xfe, 0x80]),
    "index.html": PAGE,
    "scenes/out/封面.html": "\ufeff<p>One</p>\r\n",
  };
  const fromDirectory = folder("my film", files);
  const input = creating({ fromDirectory });
  const created = await client.call(CREATE, input);
  const { project, source, skipped, skippedTotal } = created;
  assert.deepEqual([project.files, skipped, skippedTotal], [Object.keys(files), [], 0]);
  assert.deepEqual(source, { type: "natural_language", fromDirectory });
  for (const [path, content] of Object.entries(files)) {
    assert.deepEqual(fs.readFileSync(join(project.directory, path)), Buffer.from(content), path);
  }

  fs.appendFileSync(join(fromDirectory, "empty.css"), "p {}");
  assert.equal((await client.get(created)).revision, created.revision);
  fs.appendFileSync(project.html, "<!-- Changed. -->");
  assert.equal(fs.readFileSync(join(fromDirectory, "index.html"), "utf8"), PAGE);
  fs.rmSync(fromDirectory, { recursive: true });
  assert.deepEqual(await client.call(CREATE, input), { ...created, replayed: true });
});

test("fromDirectory reports what it skips: reserved folders, links, special files and unusable names", async (t) => {
  const { place, client, folder } = await setUp(t);
  const reserved = [".git", "node_modules", "out", "renders", "scenes/.cache", "scenes/node_modules"];
  const [longest, unusable] = [
    `${"n".repeat(236)}.txt`,
    [`${"n".repeat(237)}.txt`, "back\\slash.txt", "two\nlines.txt"],
  ];
  const kept = [longest, "outtakes/a.txt", "scenes/renders/a.txt"];
  const paths = [...kept, ...unusable, ...reserved.map((name) => `${name}/a.txt`), "huge.mp4"];
  const fromDirectory = folder("ad", Object.fromEntries(paths.map((path) => [path, "Some text."])));
  const outside = writeFiles(join(place.root, "outside"), { "private.txt": "Not the film's." });
  const links = { "file.txt": join(outside, "private.txt"), folder: outside, "own.html": "index.html", loop: "loop" };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(fromDirectory, name));
  execFileSync("mkfifo", [join(fromDirectory, "pipe")]);
  fs.truncateSync(join(fromDirectory, "huge.mp4"), 500_000_001);

  const { project, skipped, skippedTotal } = await client.create({ fromDirectory });
  const expected = [...reserved, ...unusable, ...Object.keys(links), "pipe", "huge.mp4"];
  assert.deepEqual([skipped.map(({ path }) => path).sort(), skippedTotal], [expected.sort(), expected.length]);
  assert.deepEqual(
    skipped.filter(({ reason }) => !reason),
    [],
  );
  assert.deepEqual(project.files, ["index.html", ...kept]);
  assert.deepEqual(fs.readdirSync(project.directory).sort(), ["index.html", longest, "outtakes", "scenes"]);
});

test("fromDirectory keeps one of the names that differ only in case or Unicode form, and keeps index.html", async (t) => {
  const { client, folder } = await setUp(t);
  const fromDirectory = folder("ad", {
    "INDEX.html": PAGE,
    "Index.html": PAGE,
    "caf\u00e9.txt": "",
    "cafe\u0301.txt": "",
  });
  const { project, skipped } = await client.create({ fromDirectory });
  assert.deepEqual(
    project.files.map((path) => path.normalize()),
    ["caf\u00e9.txt", "index.html"],
  );
  assert.deepEqual([...project.files, ...skipped.map(({ path }) => path)].sort(), fs.readdirSync(fromDirectory).sort());
});

test("fromDirectory shows at most 100 of what it skips, with the total", async (t) => {
  const { client, folder } = await setUp(t);
  const fromDirectory = folder(
    "ad",
    numbered(101, (index) => `.cache-${index}/a.txt`),
  );
  const { skipped, skippedTotal } = await client.create({ fromDirectory });
  assert.deepEqual([skipped.length, skippedTotal], [100, 101]);
});

test("fromDirectory must be a film's folder, named absolutely, that really lies in a workspace", async (t) => {
  const { place, client, folder, invalid, pages } = await setUp(t);
  const [own, at] = [folder("ad"), (name) => join(place.workspace, name)];
  const sibling = writeFiles(`${place.workspace}-2`, { "index.html": PAGE });
  fs.symlinkSync(sibling, at("leads-out"));
  fs.symlinkSync(own, at("leads-in"));
  for (const fromDirectory of ["ad", "", sibling, `${own}/../../workspace-2`, at("leads-out"), `${sibling}/absent`]) {
    await client.refused("PATH_NOT_ALLOWED", CREATE, creating({ fromDirectory }));
  }
  await client.refused("FILE_NOT_FOUND", CREATE, creating({ fromDirectory: at("absent") }));
  writeFiles(place.workspace, { "notes/a.txt": "", "linked/a.txt": "" });
  fs.symlinkSync(join(sibling, "index.html"), at("linked/index.html"));
  for (const name of ["notes", "linked"]) await invalid("fromDirectory", CREATE, creating({ fromDirectory: at(name) }));
  assert.deepEqual(await pages(), [[]]);

  for (const fromDirectory of [own, `${own}/`, at("leads-in")]) {
    assert.deepEqual((await client.create({ fromDirectory })).project.files, ["index.html"]);
  }
});

test("fromDirectory takes 100 text files and 8 MiB of text, and no more", async (t) => {
  const { client, folder, pages } = await setUp(t);
  const many = folder("many", { ...numbered(99, (index) => `${index}.txt`), "not-text.bin": "" });
  const large = folder("large", { "data.csv": "x".repeat(8 * MIB - PAGE.length), "not-text.bin": "x" });
  for (const [title, fromDirectory, extra] of [
    ["many", many, ""],
    ["large", large, "x"],
  ]) {
    await client.create({ title, fromDirectory });
    writeFiles(fromDirectory, { "extra.txt": extra });
    await client.refused("LIMIT_EXCEEDED", CREATE, creating({ fromDirectory }));
  }
  assert.deepEqual(await pages(), [["large", "many"]]);
});

test("fromDirectory refuses more than 10,000 files, not counting those in a folder that it skips", async (t) => {
  const { client, folder } = await setUp(t);
  const fromDirectory = folder("ad", { "frames/0.bin": "" });
  const frame = (number) => join(fromDirectory, `frames/${number}.bin`);
  for (let number = 1; number < 10_000; number++) fs.linkSync(frame(0), frame(number));
  await client.refused("LIMIT_EXCEEDED", CREATE, creating({ fromDirectory }));
  fs.renameSync(join(fromDirectory, "frames"), join(fromDirectory, "renders"));
  assert.deepEqual((await client.create({ fromDirectory })).project.files, ["index.html"]);
});

test("the list has five a page, newest created first, and selects and creates nothing", async (t) => {
  const { client, pages } = await setUp(t);
  assert.deepEqual(await pages(), [[]]);
  const oldest = await client.create({ title: "a" });
  for (const title of "bcde") await client.create({ title });
  assert.deepEqual(await pages(), [[..."edcba"]]);
  for (const title of "fghijk") await client.create({ title });
  await client.edit(oldest, { requirements: "Edited last." });
  assert.deepEqual(await pages(), [[..."kjihg"], [..."fedcb"], ["a"]]);
  await client.refused("PROJECT_NOT_BOUND", "motion_open_preview", {});

  const { projectId, sessionId, project } = oldest;
  const [listed] = (await client.call(GET, { sessionId })).projects;
  const createdAt = new Date(listed.createdAt).toISOString();
  const about = { title: "a", projectType: "natural_language", createdAt, directory: project.directory };
  assert.deepEqual(listed, { projectId, sessionId, ...about });
});

test("a project made between two pages moves nothing on the second", async (t) => {
  const { client } = await setUp(t);
  for (const title of "abcdefg") await client.create({ title });
  const { nextCursor: cursor } = await client.call(GET);
  await client.create({ title: "h" });
  assert.deepEqual(titles(await client.call(GET, { cursor })), ["b", "a"]);
});

test("sessionId and query filter the list before it is paged, alone or together", async (t) => {
  const { client, pages } = await setUp(t);
  const { sessionId } = await client.create({ title: "Ad 0" });
  for (const number of [1, 2, 3, 4, 5]) {
    await client.create({ title: `Intro ${number}` });
    await client.create({ title: number === 3 ? "Intro again" : `Ad ${number}`, sessionId });
  }
  assert.deepEqual(await pages({ sessionId }), [["Ad 5", "Ad 4", "Intro again", "Ad 2", "Ad 1"], ["Ad 0"]]);
  assert.deepEqual(await pages({ query: "Intro" }), [
    ["Intro 5", "Intro 4", "Intro again", "Intro 3", "Intro 2"],
    ["Intro 1"],
  ]);
  assert.deepEqual(await pages({ query: "Ad" }), [["Ad 5", "Ad 4", "Ad 2", "Ad 1", "Ad 0"]]);
  assert.deepEqual(await pages({ sessionId, query: "Intro" }), [["Intro again"]]);
});

test("query is plain words, found in the title in any order, case, width or accents", async (t) => {
  const { client, pages } = await setUp(t);
  for (const title of ["Caf\u00e9 Launch", "ПРИВЕТ 封面", "50% (v2.*)"]) await client.create({ title });
  for (const [query, ...found] of [
    ["aUNC", "Caf\u00e9 Launch"],
    ["CAFE\u0301", "Caf\u00e9 Launch"],
    ["launch cafe", "Caf\u00e9 Launch"],
    ["Ｖ２ ５０", "50% (v2.*)"],
    ["launch 50"],
    ["привет 封", "ПРИВЕТ 封面"],
    [".*", "50% (v2.*)"],
    ["%", "50% (v2.*)"],
    ["A test"],
  ]) {
    assert.deepEqual(await pages({ query }), [found], query);
  }
});

test("a project reads as create returned it, with its assets, exports, reviews and display", async (t) => {
  const { client, invalid } = await setUp(t);
  const [created, other] = [await client.create(), await client.create()];
  const { projectId, sessionId } = created;
  const previewDisplay = { status: "pending", isCurrentVersion: false, liveVisibilityVerified: false };
  const whole = { ...created, assets: [], exports: [], reviews: [], comments: [], previewDisplay };
  assert.deepEqual(await client.get(created), whole);
  await invalid("sessionId", GET, { projectId, sessionId: other.sessionId });
  assert.deepEqual(await client.get(created, { sessionId }), whole);
  for (const id of [randomUUID(), sessionId]) await client.refused("PROJECT_NOT_FOUND", GET, { projectId: id });
  for (const id of ["", `../projects/${projectId}`, `${projectId}\n`])
    await invalid("projectId", GET, { projectId: id });
});

test("include picks the parts, and ids, the revision and a file always come", async (t) => {
  const { client } = await setUp(t);
  const created = await client.create();
  const whole = await client.get(created, { file: { path: "index.html" } });
  const always = ["projectId", "sessionId", "title", "revision", "currentVersionId", "currentVersionNumber", "file"];
  const parts = ["project", "version", "requirements", "assets", "exports", "reviews", "previewDisplay", "comments"];
  const withProject = ["source", "previewUrl", "creationComplete", "filmComplete"];
  for (const include of [[], ...parts.map((part) => [part]), ["reviews", "version"], parts]) {
    const fields = [...always, ...include, ...(include.includes("project") ? withProject : [])];
    const expected = Object.fromEntries(fields.map((field) => [field, whole[field]]));
    assert.deepEqual(await client.get(created, { include, file: { path: "index.html" } }), expected);
  }
});

test("expectedRevision pins a read against a tool's edit and a direct one", async (t) => {
  const { client, created, directory, reading } = await setUpFiles(t, {});
  const pinned = ({ revision }) => ({ ...reading("notes.md"), expectedRevision: revision });
  const edited = await client.write(created, { "notes.md": "One" });
  const stale = await client.refused("VERSION_CONFLICT", GET, pinned(created));
  assert.deepEqual(
    [stale.currentRevision, stale.currentVersionId, stale.changedPaths],
    [edited.revision, edited.version.versionId, ["notes.md"]],
  );
  assert.equal((await client.call(GET, pinned(edited))).file.content, "One");

  writeFiles(directory, { "notes.md": "Two" });
  const { currentRevision } = await client.refused("VERSION_CONFLICT", GET, pinned(edited));
  assert.equal((await client.call(GET, pinned({ revision: currentRevision }))).file.content, "Two");
});

test("a read keeps a byte order mark and every line ending, and changes no source", async (t) => {
  const content = "\ufeffone\r\ntwo\rthree\n\0\u2028 \t";
  const { client, created, directory, read } = await setUpFiles(t, { "direct.txt": content });
  const saved = await client.write(await client.get(created), { "written.txt": content });
  for (const path of ["direct.txt", "written.txt"]) {
    const totalBytes = Buffer.byteLength(content);
    assert.deepEqual(await read(path), { path, content, offset: 0, nextOffset: null, totalBytes });
    assert.equal((await read(path, { offset: 3, length: 4 })).content, "one\r");
    assert.equal(fs.readFileSync(join(directory, path), "utf8"), content);
  }
  assert.deepEqual((await client.get(created)).version, saved.version);
});

test("at every range, an offset inside a character is refused and an end inside one is moved back", async (t) => {
  const text = "a\u00e9封🎬z";
  const { invalid, reading, read, parts } = await setUpFiles(t, { "a.txt": text });
  const [bytes, boundaries] = [Buffer.from(text), [0, 1, 3, 6, 10, 11]];
  for (let offset = 0; offset < bytes.length; offset++) {
    for (let length = 1; offset + length <= bytes.length + 1; length++) {
      const end = boundaries.findLast((boundary) => boundary <= offset + length);
      if (!boundaries.includes(offset)) await invalid("file.offset", GET, reading("a.txt", { offset, length }));
      else if (end === offset) await invalid("file.length", GET, reading("a.txt", { offset, length }));
      else {
        assert.deepEqual(await read("a.txt", { offset, length }), {
          path: "a.txt",
          content: String(bytes.subarray(offset, end)),
          offset,
          nextOffset: end === bytes.length ? null : end,
          totalBytes: bytes.length,
        });
      }
    }
  }
  assert.deepEqual(await parts("a.txt", 4), ["a\u00e9", "封", "🎬", "z"]);
});

test("a read at the end is empty, and one past it or of no length is refused", async (t) => {
  const { invalid, reading, read } = await setUpFiles(t, { "a.txt": "abc", "empty.txt": "" });
  for (const [path, size] of Object.entries({ "a.txt": 3, "empty.txt": 0 })) {
    const nothing = { path, content: "", offset: size, nextOffset: null, totalBytes: size };
    assert.deepEqual(await read(path, { offset: size }), nothing);
    for (const offset of [size + 1, 2 ** 32, 2 ** 64]) await invalid("file.offset", GET, reading(path, { offset }));
    await invalid("file.length", GET, reading(path, { length: 0 }));
  }
});

test("a read gives 32,000 bytes, or if asked 2 MiB and not a byte more, from a file of any size", async (t) => {
  const { client, reading, read, parts } = await setUpFiles(t, {
    "exact.txt": "x".repeat(2 * MIB),
    "split.txt": `${"x".repeat(2 * MIB - 1)}\u00e9`,
    "over-the-source-limit.txt": `${"x".repeat(8 * MIB)}end`,
  });
  const sizes = async (...range) => (await parts(...range)).map((part) => Buffer.byteLength(part));
  assert.deepEqual(await sizes("exact.txt"), [...Array(65).fill(32_000), 2 * MIB - 65 * 32_000]);
  assert.deepEqual(await sizes("exact.txt", 2 * MIB), [2 * MIB]);
  assert.deepEqual(await sizes("split.txt", 2 * MIB), [2 * MIB - 1, 2]);
  for (const length of [2 * MIB + 1, 2 ** 32 + 1]) {
    await client.refused("LIMIT_EXCEEDED", GET, reading("exact.txt", { length }));
  }
  assert.equal((await read("over-the-source-limit.txt", { offset: 8 * MIB })).content, "end");
});

test("2 MiB of text that JSON must escape can be read without losing the connection", async (t) => {
  // A reply holds the text twice, escaped once and twice, and the official client drops a line over 10 MiB.
  const text = '"",""\r\n'.repeat(299_000);
  const { parts } = await setUpFiles(t, { "sparse.csv": text });
  assert.equal(sha256((await parts("sparse.csv", 2 * MIB)).join("")), sha256(text));
});

test("a file that is not UTF-8 gives an error that says so, and its UTF-8 twin reads", async (t) => {
  const files = {
    "latin-1.txt": Buffer.from("caf\u00e9 noir", "latin1"),
    "utf-16.txt": Buffer.from("\ufeffcaf\u00e9", "utf16le"),
    "cut-short.txt": Buffer.from("a🎬").subarray(0, -1),
    "no-first-byte.txt": Buffer.from("🎬a").subarray(1),
    "surrogate.txt": Buffer.from([0xed, 0xa0, 0x80]),
    "picture.png": Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
  };
  const { client, reading, read } = await setUpFiles(t, { ...files, "utf-8.bin": "caf\u00e9 \ufffd" });
  for (const path of Object.keys(files)) {
    const { message } = await client.refused("FILE_NOT_UTF8", GET, reading(path));
    assert.ok(message.includes(path) && message.includes("not UTF-8"), message);
  }
  assert.equal((await read("utf-8.bin")).content, "caf\u00e9 \ufffd");
});

test("a read reaches the film's own files, and no link, reserved folder or path outside it", async (t) => {
  const reserved = [".git/config", "node_modules/a.js", "out/a.txt", "renders/a.txt"];
  const allowed = ["scenes/out/a.txt", "a..b.txt", `${"n".repeat(236)}.txt`];
  const files = Object.fromEntries([...reserved, ...allowed].map((path) => [path, path]));
  const { place, client, directory, reading, read } = await setUpFiles(t, files);
  const outside = writeFiles(join(place.root, "outside"), { "a.txt": "Not the film's." });
  const links = { "link.txt": join(outside, "a.txt"), linked: outside, "own.html": "index.html" };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(directory, name));
  const malformed = ["", "../project.json", "scenes/../index.html", "scenes\\a.txt", `${"n".repeat(237)}.txt`];
  for (const path of [
    ...malformed,
    join(directory, "index.html"),
    ...reserved,
    "link.txt",
    "linked/a.txt",
    "own.html",
  ]) {
    await client.refused("PATH_NOT_ALLOWED", GET, reading(path));
  }
  await client.refused("FILE_NOT_FOUND", GET, reading("absent.txt"));
  for (const path of allowed) assert.equal((await read(path)).content, path);
});
