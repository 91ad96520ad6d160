// motion_list_versions and motion_restore_version, and every kind of save against a model.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { connect, expecting } from "./support/client.mjs";
import { synthesize } from "./support/media.mjs";
import { makePlace, seeded, writeFiles } from "./support/place.mjs";
import { sha256 } from "./support/web.mjs";

const LIST = "motion_list_versions";
const RESTORE = "motion_restore_version";

const idOf = (result) => result.version.versionId;
const numbers = ({ versions }) => versions.map(({ versionNumber }) => versionNumber);

/** The regular files under a folder, as `{ path: bytes }`. */
function contentOf(folder) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), fs.readFileSync(path)]));
}

async function serve(t) {
  const place = makePlace(t);
  return { place, client: await connect(place) };
}

/** For every test that restarts no server. */
const shared = await serve({ after });

/** A new project. */
async function setUp({ place, client } = shared) {
  const created = await client.create();
  const { projectId } = created;
  const { directory } = created.project;
  const list = (cursor) => client.call(LIST, { projectId, cursor });
  const input = (from, versionId) => ({ projectId, requestId: randomUUID(), versionId, ...expecting(from) });
  const content = () => contentOf(directory);
  return {
    place,
    client,
    created,
    list,
    input,
    content,
    async allVersions() {
      const pages = [await list()];
      while (pages.at(-1).hasMore) pages.push(await list(pages.at(-1).nextCursor));
      return pages.flatMap(({ versions }) => versions);
    },
    /** Asserts that a restore is refused, and that neither the folder nor the history changed. */
    async refuse(code, request) {
      const before = [await list(), content()];
      const error = await client.refused(code, RESTORE, request);
      assert.deepEqual([await list(), content()], before);
      return error;
    },
    inFilm: (path) => join(directory, path),
    direct: (contents) => writeFiles(directory, contents),
    blobOf: (bytes) => join(place.data, "projects", projectId, "history/blobs", sha256(bytes)),
    png: (colour) => synthesize(join(place.root, `${colour}.png`), `color=${colour}:s=16x16`, "-frames:v", "1"),
    bring: (sourcePath, itemId = "item", name = undefined) =>
      client.call("motion_import_assets", {
        projectId,
        requestId: randomUUID(),
        items: [{ itemId, sourcePath, name }],
      }),
  };
}

test("versions come newest first, five a page, with a cursor only while more remain", async () => {
  const { client, created, list, allVersions } = await setUp();
  const saves = [created];
  while (saves.length <= 11) {
    const { versions, nextCursor, ...page } = await list();
    assert.deepEqual(page, {
      projectId: created.projectId,
      revision: saves[0].revision,
      currentVersionId: idOf(saves[0]),
      currentVersionNumber: saves.length,
      pageSize: 5,
      hasMore: saves.length > 5,
    });
    assert.equal(nextCursor === null, saves.length <= 5);
    const expected = saves.map(({ version }) => version);
    assert.deepEqual([versions, await allVersions()], [expected.slice(0, 5), expected]);
    saves.unshift(await client.write(saves[0], { "a.txt": `${saves.length}` }));
  }
});

test("a cursor keeps its place through new versions and a restart, and works only in its own list", async (t) => {
  const { place, client, created, list } = await setUp(await serve(t));
  let [mine, other] = [created, await client.create()];
  for (let count = 0; count < 6; count++) {
    mine = await client.write(mine, { "a.txt": `${count}` });
    other = await client.write(other, { "a.txt": `${count}` });
  }
  const { projectId } = created;
  const { nextCursor } = await list();
  const foreign = (await client.call(LIST, { projectId: other.projectId })).nextCursor;
  for (const cursor of [foreign, "", "2", 2, null, `${nextCursor}0`, `1${nextCursor.slice(1)}`, idOf(created)]) {
    assert.equal((await client.refused("INVALID_ARGUMENT", LIST, { projectId, cursor })).field, "cursor");
  }
  await client.refused("PROJECT_NOT_FOUND", LIST, { projectId: randomUUID() });
  await client.write(mine, { "a.txt": "newer" });
  await client.close();
  const page = await (await connect(place)).call(LIST, { projectId, cursor: nextCursor });
  assert.deepEqual([numbers(page), page.currentVersionNumber, page.hasMore, page.nextCursor], [[2, 1], 8, false, null]);
});

const DAMAGE = {
  missing: (path) => fs.rmSync(path),
  "cut short": (path) => fs.truncateSync(path, 1),
  "corrupt at the same size and time"(path) {
    const { atime, mtime } = fs.statSync(path);
    fs.writeFileSync(path, fs.readFileSync(path).reverse());
    fs.utimesSync(path, atime, mtime);
  },
};

for (const [how, damage] of Object.entries(DAMAGE)) {
  test(`a blob that is ${how} stops only its versions from being restored, until it is put back`, async () => {
    const { client, created, list, input, refuse, content, blobOf } = await setUp();
    const v2 = await client.write(created, { "a.txt": "fine", "b.txt": "lost", "copy/b.txt": "lost" });
    const wanted = content();
    const v3 = await client.edit(v2, { deleteFiles: ["copy/b.txt"] });
    const v4 = await client.edit(v3, { deleteFiles: ["a.txt", "b.txt"], requirements: "New." });
    const sound = await list();
    damage(blobOf("lost"));
    assert.deepEqual(
      (await list()).versions.map(({ restorable, unavailableFiles }) => [restorable, unavailableFiles]),
      [
        [true, []],
        [false, ["b.txt"]],
        [false, ["b.txt", "copy/b.txt"]],
        [true, []],
      ],
    );
    const request = input(v4, idOf(v2));
    assert.deepEqual((await refuse("VERSION_NOT_RESTORABLE", request)).unavailableFiles, ["b.txt", "copy/b.txt"]);

    fs.writeFileSync(blobOf("lost"), "lost");
    assert.deepEqual(await list(), sound);
    const restored = await client.call(RESTORE, request);
    assert.deepEqual([restored.revision, restored.replayed, content()], [v2.revision, undefined, wanted]);
  });
}

test("a restore checks the bytes itself, media too, and an intact version still restores", async () => {
  const { client, created, input, content, blobOf, png, bring } = await setUp();
  const source = png("red");
  const imported = await bring(source);
  const now = await client.edit(imported, {
    deleteFiles: ["assets/red.png"],
    files: [{ path: "a.txt", content: "1" }],
  });
  const before = content();
  DAMAGE["corrupt at the same size and time"](blobOf(fs.readFileSync(source)));
  const error = await client.refused("VERSION_NOT_RESTORABLE", RESTORE, input(now, idOf(imported)));
  assert.deepEqual([error.unavailableFiles, content()], [["assets/red.png"], before]);
  assert.equal((await client.restore(now, idOf(created))).revision, created.revision);
});

test("a damaged blob leaves the film's copy good, and a save that drops that copy repairs the blob", async () => {
  const { client, created, list, content, blobOf } = await setUp();
  const saved = await client.write(created, { "a.txt": "replaced", "b.txt": "deleted" });
  const wanted = content();
  DAMAGE["cut short"](blobOf("replaced"));
  DAMAGE.missing(blobOf("deleted"));
  const { versions } = await list();
  assert.deepEqual([versions.length, versions[0].unavailableFiles, content()], [2, ["a.txt", "b.txt"], wanted]);
  const next = await client.edit(saved, { files: [{ path: "a.txt", content: "new" }], deleteFiles: ["b.txt"] });
  assert.deepEqual((await list()).versions[1], saved.version);
  await client.restore(next, idOf(saved));
  assert.deepEqual(content(), wanted);
});

test("restoring v3 at v5 makes v6 with v3's revision, media and requirements, and keeps v4 and v5", async () => {
  const { client, created, allVersions, content, png, bring } = await setUp();
  await client.edit(created, { files: [{ path: "a.srt", content: "\ufeffone\r\n" }], requirements: "Red." });
  const v3 = await bring(png("red"));
  const atV3 = [content(), (await client.get(created)).assets];
  const v4 = await bring(png("blue"), "other item");
  const v5 = await client.edit(v4, {
    files: ["a.srt", "new/b.txt"].map((path) => ({ path, content: "two" })),
    deleteFiles: ["assets/red.png"],
    requirements: "Blue.",
  });
  const [atV5, earlier] = [content(), await allVersions()];

  const v6 = await client.restore(v5, idOf(v3), { presentation: "background" });
  assert.deepEqual(
    [v6.changed, v6.revision, v6.restoredFromVersionId, v6.previewSync],
    [true, v3.revision, idOf(v3), "no_preview_open"],
  );
  assert.deepEqual(
    [v6.version.versionNumber, v6.version.source, v6.version.revision, v6.version.filePaths],
    [6, "restore", v3.revision, ["a.srt", "assets/red.png", "index.html"]],
  );
  assert.ok(earlier.every(({ versionId }) => versionId !== idOf(v6)));
  assert.deepEqual([v6.previewHandoff.versionId, v6.previewHandoff.presentation], [idOf(v6), "background"]);
  const { assets, requirements } = await client.get(created);
  assert.deepEqual([content(), assets, requirements], [...atV3, "Red."]);
  assert.deepEqual(await allVersions(), [v6.version, ...earlier]);

  assert.deepEqual([(await client.restore(v6, idOf(v5))).revision, content()], [v5.revision, atV5]);
});

test("restoring content that is already there is changed: false, and requirements alone are a change", async () => {
  const { client, created, list } = await setUp();
  const v2 = await client.edit(created, { requirements: "New." });
  const v3 = await client.restore(v2, idOf(created));
  assert.deepEqual([v3.changed, (await client.get(created)).requirements], [true, created.requirements]);
  for (const target of [idOf(v3), idOf(created)]) {
    const { changed, version, restoredFromVersionId } = await client.restore(v3, target);
    assert.deepEqual([changed, version, restoredFromVersionId], [false, v3.version, target]);
  }
  assert.deepEqual(numbers(await list()), [3, 2, 1]);
});

test("an id that is not one of this project's versions is VERSION_NOT_FOUND", async () => {
  const { client, created, input, refuse } = await setUp();
  const [now, other] = [await client.write(created, { "a.txt": "1" }), await client.create()];
  const renumbered = ["00000000", "00000002", "00000003", "ffffffff"].map((end) => idOf(created).slice(0, -8) + end);
  for (const versionId of [idOf(other), randomUUID(), ...renumbered, created.revision, "v1", "1", "../head"]) {
    await refuse("VERSION_NOT_FOUND", input(now, versionId));
  }
  const request = input(now, idOf(created));
  await refuse("PROJECT_NOT_FOUND", { ...request, projectId: randomUUID() });
  for (const field of ["versionId", "requestId", "expectedRevision", "expectedVersionId"]) {
    assert.equal((await refuse("INVALID_ARGUMENT", { ...request, [field]: undefined })).field, field);
  }
  assert.equal((await client.call(RESTORE, request)).revision, created.revision);
});

test("a restore checks both halves of the pair, and makes the pair of the version that it repeats stale", async () => {
  const { client, created, input, refuse } = await setUp();
  const v2 = await client.write(created, { "a.txt": "1" });
  for (const stale of [{ expectedRevision: created.revision }, { expectedVersionId: idOf(created) }]) {
    const error = await refuse("VERSION_CONFLICT", { ...input(v2, idOf(created)), ...stale });
    assert.deepEqual(
      [error.currentRevision, error.currentVersionId, error.changedPaths],
      [v2.revision, idOf(v2), ["a.txt"]],
    );
  }
  const v3 = await client.restore(v2, idOf(created));
  const edit = { projectId: created.projectId, requestId: "edit", requirements: "New." };
  for (const error of [
    await refuse("VERSION_CONFLICT", input(created, idOf(v2))),
    await refuse("VERSION_CONFLICT", input(created, idOf(created))),
    await client.refused("VERSION_CONFLICT", "motion_edit_project", { ...edit, ...expecting(created) }),
  ]) {
    assert.deepEqual(
      [error.currentRevision, error.currentVersionId, error.changedPaths],
      [created.revision, idOf(v3), []],
    );
  }
  assert.equal((await client.edit(v3, edit)).version.versionNumber, 4);
});

test("a restore replays after later edits and a restart without restoring again", async (t) => {
  const { place, client, created, input, content } = await setUp(await serve(t));
  const v2 = await client.edit(created, { requestId: "edit", files: [{ path: "a.txt", content: "1" }] });
  const request = input(v2, idOf(created));
  await client.refused("REQUEST_ID_CONFLICT", RESTORE, { ...request, requestId: "edit" });
  const first = await client.call(RESTORE, request);
  const later = await client.write(first, { "a.txt": "later" });
  const wanted = content();

  async function assertRemembered(server) {
    const again = await server.call(RESTORE, request);
    assert.deepEqual({ ...again, previewHandoff: null }, { ...first, previewHandoff: null, replayed: true });
    assert.equal(again.previewHandoff.versionId, idOf(later));
    for (const other of [{ versionId: idOf(v2) }, { versionId: randomUUID() }, expecting(later)]) {
      await server.refused("REQUEST_ID_CONFLICT", RESTORE, { ...request, ...other });
    }
    assert.deepEqual([expecting(await server.get(created)), content()], [expecting(later), wanted]);
  }
  await assertRemembered(client);
  await client.close();
  await assertRemembered(await connect(place));
});

test("a restore neither overwrites a direct edit that it has not seen nor loses one that it has", async () => {
  const { client, created, list, input, content, direct } = await setUp();
  const seen = await client.write(created, { "a.txt": "1" });
  direct({ "a.txt": "mine", "odd\\name.bin": Buffer.from([0xff, 0]) });
  const mine = content();
  const error = await client.refused("VERSION_CONFLICT", RESTORE, input(seen, idOf(created)));
  assert.deepEqual([error.changedPaths, content()], [["a.txt", "odd\\name.bin"], mine]);
  const restored = await client.restore(await list(), idOf(created));
  assert.deepEqual(Object.keys(content()), ["index.html"]);
  await client.restore(restored, error.currentVersionId);
  assert.deepEqual(content(), mine);
});

test("a restore brings back a film whose whole folder was deleted", async () => {
  const { client, created, list, content, inFilm } = await setUp();
  const saved = await client.write(created, { "a/b/c.txt": "1" });
  const wanted = content();
  fs.rmSync(inFilm(""), { recursive: true });
  const emptied = await list();
  assert.deepEqual([emptied.versions[0].source, emptied.versions[0].filePaths], ["direct_edit", []]);
  await client.restore(emptied, idOf(saved));
  assert.deepEqual(content(), wanted);
});

test("a restore leaves what is not versioned alone, and writes through no link", async () => {
  const { place, client, created, list, input, refuse, content, direct, inFilm } = await setUp();
  const saved = await client.write(created, { "a.txt": "1", "scenes/b.txt": "1" });
  direct({ ".git/HEAD": "kept", "out/film.mp4": "kept", "lib/node_modules/a.js": "kept" });
  const wanted = content();
  direct({ "lib/later.js": "1" });
  const outside = writeFiles(join(place.root, "outside"), { "b.txt": "outside" });
  for (const [path, target] of Object.entries({ "a.txt": join(outside, "b.txt"), scenes: outside })) {
    fs.rmSync(inFilm(path), { recursive: true });
    fs.symlinkSync(target, inFilm(path));
    await refuse("PATH_NOT_ALLOWED", input(await list(), idOf(saved)));
    fs.unlinkSync(inFilm(path));
  }
  await client.restore(await list(), idOf(saved));
  assert.deepEqual([content(), contentOf(outside)], [wanted, { "b.txt": Buffer.from("outside") }]);
});

test("a restore puts a file where a folder now is, though that holds an empty folder", async () => {
  const { client, created, list, content, direct, inFilm } = await setUp();
  const saved = await client.write(created, { "lib.js": "file" });
  const wanted = content();
  fs.rmSync(inFilm("lib.js"));
  direct({ "lib.js/a.js": "nested" });
  fs.mkdirSync(inFilm("lib.js/empty"));
  await client.restore(await list(), idOf(saved));
  assert.deepEqual(content(), wanted);
});

const STEPS = 30;
/** Few paths and texts, so that contents recur and some saves change nothing. */
const PATHS = ["index.html", "a.css", "scenes/b.js", "scenes/deep/c.json", "字幕/一.srt"];
const TEXTS = ["", "one\n", "\ufeffone\r\n", "二"];

function revisionOf({ requirements, files }) {
  const paths = Object.keys(files).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const hashes = Object.fromEntries(paths.map((path) => [path, sha256(files[path])]));
  return { filePaths: paths, revision: sha256(JSON.stringify([requirements, hashes])) };
}

for (const seed of [1, 2]) {
  test(`edits, direct edits, imports and restores keep the folder and history of a model, seed ${seed}`, async () => {
    const { client, created, list, allVersions, content, direct, inFilm, png, bring } = await setUp();
    const random = seeded(seed);
    const pick = (items) => items[random(items.length)];
    const pictures = [png("red"), png("blue")];
    /** The model: each version's `{ source, requirements, files }`, newest first. */
    const model = [{ source: "create", requirements: created.requirements, files: content() }];
    let listed = [created.version];

    // Each action does the same to the project and to `next`, a copy of the model's newest version.
    const actions = {
      edit(next, from) {
        const change = { files: [], deleteFiles: [] };
        for (const path of new Set([pick(PATHS), pick([...PATHS, ...Object.keys(next.files).sort()])])) {
          if (!PATHS.includes(path) || (path in next.files && random(3) === 0)) {
            change.deleteFiles.push(path);
            delete next.files[path];
          } else {
            change.files.push({ path, content: pick(TEXTS) });
            next.files[path] = Buffer.from(change.files.at(-1).content);
          }
        }
        if (random(4) === 0) change.requirements = next.requirements = pick(["Short.", "Long."]);
        return client.edit(from, change);
      },
      direct_edit(next) {
        const path = pick([...PATHS, "raw.bin", ...Object.keys(next.files).sort()]);
        if (path in next.files && random(3) === 0) {
          fs.rmSync(inFilm(path));
          delete next.files[path];
        } else {
          next.files[path] = Buffer.from(pick([...TEXTS, [0xff, random(256)]]));
          direct({ [path]: next.files[path] });
        }
      },
      async import(next) {
        const [source, name] = [pick(pictures), `picture-${model.length}`];
        next.files[`assets/${name}.png`] = fs.readFileSync(source);
        await bring(source, name, name);
      },
      restore(next, from) {
        const index = random(model.length);
        Object.assign(next, { requirements: model[index].requirements, files: model[index].files });
        return client.restore(from, listed[index].versionId);
      },
    };

    for (let step = 1; step <= STEPS; step++) {
      const source = pick(["edit", "edit", "edit", "direct_edit", "direct_edit", "import", "restore", "restore"]);
      const next = { source, requirements: model[0].requirements, files: { ...model[0].files } };
      const where = `step ${step}, ${source}`;
      const result = await actions[source](next, await list());
      const changed = !isDeepStrictEqual({ ...model[0], source }, next);
      if (changed) model.unshift(next);
      if (result) assert.equal(result.changed, changed, where);

      const versions = await allVersions();
      assert.deepEqual(content(), next.files, where);
      assert.deepEqual(changed ? versions.slice(1) : versions, listed, where);
      const expected = { ...revisionOf(next), source: model[0].source, versionNumber: model.length, restorable: true };
      assert.deepEqual(versions[0], { ...versions[0], ...expected }, where);
      listed = versions;
    }
    assert.deepEqual(new Set(model.map(({ source }) => source)), new Set(["create", ...Object.keys(actions)]));
    assert.equal(new Set(listed.map(({ versionId }) => versionId)).size, model.length);

    let now = await list();
    for (const [index, { versionId }] of listed.entries()) {
      now = await client.restore(now, versionId);
      assert.deepEqual([now.revision, content()], [revisionOf(model[index]).revision, model[index].files]);
    }
  });
}
