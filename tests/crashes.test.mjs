// Saves that are killed, run out of disk or meet an editor, at each step that writes.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { connect, expecting } from "./support/client.mjs";
import { checkpoint, fillDiskAt, killAt, pauseAfter, stepsOf } from "./support/faults.mjs";
import { fill, film, synthesize } from "./support/media.mjs";
import { WIDE, makePlace, sample, seeded, slowIf, writeFiles } from "./support/place.mjs";

const FIRST = { "index.html": film(fill("#f00")), "style.css": "/* first */", "old/gone.js": "// first" };
const SECOND = { "index.html": film(fill("#00f")), "style.css": "/* second */", "new/added.js": "// second" };
const THIRD = "/* typed in an editor */";

/** `{ path: bytes }` of a folder, with one character for each byte. An empty folder shows as null. */
function contentOf(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) => {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) return [[relative(folder, path), readFileSync(path, "latin1")]];
    return readdirSync(path).length ? [] : [[relative(folder, path), null]];
  });
  return Object.fromEntries(entries);
}

async function versionsOf(client, { projectId }) {
  const versions = [];
  for (let cursor, page; page?.hasMore !== false; cursor = page.nextCursor) {
    page = await client.call("motion_list_versions", { projectId, cursor });
    versions.unshift(...page.versions.reverse());
  }
  return versions;
}

/** All that the data folder shows, oldest project first, without the ids and times that differ from run to run. */
async function observe({ place, client }) {
  const { projects } = await client.call("motion_get_project");
  const shown = [];
  for (const listed of projects.reverse()) {
    const { title, requirements, revision, assets, project, recoveryConflict } = await client.get(listed);
    const versions = await versionsOf(client, listed);
    shown.push({
      title,
      requirements,
      revision,
      recoveryConflict,
      files: contentOf(project.directory),
      assets: assets.map(({ path, sha256 }) => [path, sha256]),
      versions: versions.map(({ source, revision, restorable }) => ({ source, revision, restorable })),
    });
  }
  const folders = readdirSync(join(place.data, "projects"));
  assert.equal(folders.length, projects.length + 1, "each project's folder is listed");
  for (const name of folders) {
    const stage = join(place.data, "projects", name, name === ".index" ? "stage" : "history/stage");
    assert.deepEqual(existsSync(stage) ? readdirSync(stage) : [], [], "recovery leaves nothing staged");
  }
  return shown;
}

/** Restores each `{ projectId, versionId, files }` in turn, and compares the folder with it. */
async function assertRestorable(client, saved) {
  for (const version of saved) {
    const current = await client.get(version, { include: ["project"] });
    await client.restore(current, version.versionId);
    assert.deepEqual(contentOf(current.project.directory), version.files);
  }
}

const savedAs = ({ projectId, version }, files) => ({ projectId, versionId: version.versionId, files });

/** Says which step a failure belongs to. */
async function at(step, work) {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`at ${step.name} (call ${step.when}): ${cause.message}`, { cause });
  }
}

/** A project that holds FIRST, and a client that stays to look at it. */
async function begin(t) {
  const place = makePlace(t);
  const client = await connect(place);
  const created = await client.create({ fromDirectory: writeFiles(join(place.workspace, "first"), FIRST) });
  const { projectId, project } = created;
  return { place, client, created, projectId, folder: project.directory, saved: [savedAs(created, FIRST)] };
}

const picture = (place, name, colour) =>
  synthesize(join(place.root, `${name}.png`), `color=${colour}:s=16x16`, "-frames:v", "1");

const editTo = (from, before, after, input) => ({
  tool: "motion_edit_project",
  input: {
    projectId: from.projectId,
    requestId: "interrupted",
    ...expecting(from),
    files: Object.entries(after).map(([path, content]) => ({ path, content })),
    deleteFiles: Object.keys(before).filter((path) => !(path in after)),
    ...input,
  },
});

/** Each gives a call, and the files that it should leave in the newest project. */
const SAVES = {
  create: ({ place, created: { sessionId } }) => ({
    tool: "motion_create_project",
    input: {
      requestId: "interrupted",
      projectType: "natural_language",
      title: "Another",
      requirements: "Another.",
      sessionId,
      fromDirectory: writeFiles(join(place.workspace, "second"), SECOND),
    },
    files: SECOND,
  }),
  edit: ({ created }) => ({ ...editTo(created, FIRST, SECOND, { requirements: "Blue." }), files: SECOND }),
  import({ place, projectId }) {
    const sourcePath = picture(place, "logo", "red");
    return {
      tool: "motion_import_assets",
      input: { projectId, requestId: "interrupted", items: [{ itemId: "logo", sourcePath }] },
      files: { ...FIRST, "assets/logo.png": readFileSync(sourcePath, "latin1") },
    };
  },
  async restore(scene) {
    const { client, created, projectId, saved } = scene;
    const media = SAVES.import(scene);
    const imported = await client.call(media.tool, { ...media.input, requestId: "import" });
    const { tool, input } = editTo(imported, FIRST, SECOND, { requestId: "edit", requirements: "Blue." });
    const edited = await client.call(tool, input);
    saved.push(savedAs(edited, { ...SECOND, "assets/logo.png": media.files["assets/logo.png"] }));
    return {
      tool: "motion_restore_version",
      input: { projectId, requestId: "interrupted", versionId: created.currentVersionId, ...expecting(edited) },
      files: FIRST,
    };
  },
};

/** Makes a call with no fault, to learn its steps and the states on either side of it. */
async function rehearse(scene, call) {
  const before = await observe(scene);
  const rewind = checkpoint(scene.place);
  // This compiles the tool's component, which must not happen in the trace.
  await scene.client.call(call.tool, call.input);
  const steps = await stepsOf(scene.place, call, rewind);
  const after = await observe(scene);
  assert.deepEqual(after.at(-1).files, call.files);
  return { before, after, steps, rewind };
}

/** Checks that an interrupted call is whole or absent, and that a retry has it once. Gives whether it was whole. */
async function assertAtomic(scene, call, { before, after }) {
  const found = await observe(scene);
  const isNew = !isDeepStrictEqual(found, before);
  if (isNew) assert.deepEqual(found, after, "the project is wholly old or wholly new");
  const retried = await scene.client.call(call.tool, call.input);
  assert.equal(retried.replayed ?? false, isNew, "a retry is a replay exactly if the call had its effect");
  assert.deepEqual(await observe(scene), after);
  return { isNew, version: savedAs(retried, call.files) };
}

/** The edit from FIRST to SECOND, ready to be interrupted. */
async function beginEdit(t) {
  const scene = await begin(t);
  const call = SAVES.edit(scene);
  const { steps, rewind } = await rehearse(scene, call);
  await rewind();
  const committed = steps.findIndex(({ name }) => /^renameat2 .* journal\.json$/.test(name)) + 1;
  const swap = steps.findIndex(({ name }) => name.endsWith("/film style.css"));
  assert.ok(committed > 0 && swap > committed);
  const read = { tool: "motion_get_project", input: { projectId: scene.projectId } };
  return { ...scene, call, read, steps, rewind, committed, swap };
}

/** Checks that THIRD is still at `path`, and that it is a version once the conflict is resolved. */
async function assertKeptAsConflict({ client, created, folder }, path) {
  const current = await client.get(created);
  assert.deepEqual(current.recoveryConflict?.paths, [path]);
  assert.equal(readFileSync(join(current.recoveryConflict.copies, "found", path), "utf8"), THIRD);
  assert.deepEqual(contentOf(folder), { ...SECOND, [path]: THIRD });
  await assertRestorable(client, [savedAs(created, FIRST)]);
  const version = (await versionsOf(client, created)).at(-2);
  await assertRestorable(client, [savedAs({ ...created, version }, { ...SECOND, [path]: THIRD })]);
}

describe("an interrupted save", () => {
  for (const [name, prepare] of Object.entries(SAVES)) {
    test(`${name}, killed at any step, is whole or absent, and a retry applies it once${slowIf(!["edit", "import"].includes(name))}`, async (t) => {
      const scene = await begin(t);
      const call = await prepare(scene);
      const rehearsal = await rehearse(scene, call);
      // A flush changes nothing that a process can see, so a kill there is a kill at the next step.
      const steps = rehearsal.steps.filter(({ syscall }) => syscall !== "fsync");
      let outcomes = "";
      for (const step of sample(steps, 4)) {
        await at(step, async () => {
          await rehearsal.rewind();
          await killAt(scene.place, call, step);
          const { isNew, version } = await assertAtomic(scene, call, rehearsal);
          await assertRestorable(scene.client, [...scene.saved, version]);
          outcomes += isNew ? "n" : "o";
        });
      }
      assert.match(outcomes, /^o+n+$/, "one step divides the old outcomes from the new");
      t.diagnostic(`${steps.length} steps`);
    });

    test(`${name}, with the disk full at any step, says so truthfully, and a retry applies it once${slowIf(name !== "edit")}`, async (t) => {
      const scene = await begin(t);
      const call = await prepare(scene);
      const rehearsal = await rehearse(scene, call);
      const claims = new Set();
      const locks = rehearsal.steps.filter(({ name }) => name.endsWith("/stage/* lock"));
      for (const step of sample(rehearsal.steps, 6, 2)) {
        await at(step, async () => {
          await rehearsal.rewind();
          const { error } = await fillDiskAt(scene.place, call, step);
          const { isNew, version } = await assertAtomic(scene, call, rehearsal);
          await assertRestorable(scene.client, [...scene.saved, version]);
          // Only tidying up, the cache of hashes, and recovery's look at a live batch's lock may fail unreported.
          const isOptional = /^unlinkat|^\w+ \/\*\/history \.\*\.partial/.test(step.name) || locks.indexOf(step) > 0;
          if (!error) return assert.ok(isNew && isOptional);
          assert.equal(error.code, "DISK_FULL", error.message);
          assert.match(error.message, /No space left on device.*Free some space/);
          assert.equal(error.applied !== false, isNew, `applied is ${error.applied}`);
          claims.add(isNew);
        });
      }
      assert.equal(claims.size, 2, "the disk was full both before and after the point of no return");
      t.diagnostic(`${rehearsal.steps.length} steps`);
    });
  }

  test("a seeded run of kills, in saves and in their recovery, loses no acknowledged version", async (t) => {
    const scene = await begin(t);
    const { place, client, projectId, saved } = scene;
    const random = seeded(20_260_101);
    const pick = (items) => items[random(items.length)];
    const read = { tool: "motion_get_project", input: { projectId } };
    const choices = {
      edit(current, files, requestId) {
        const kept = Object.entries(files).filter(([path]) => path.startsWith("assets/"));
        const paths = ["a.css", "b/c.js", "b/d/e.md", "f/g.txt"].filter(() => random(2));
        const written = Object.fromEntries(paths.map((path) => [path, `/* ${random(3)} */`]));
        written["index.html"] = film(requestId);
        const after = { ...Object.fromEntries(kept), ...written };
        const deleteFiles = Object.keys(files).filter((path) => !(path in after));
        return { ...editTo(current, {}, written, { requestId, deleteFiles }), files: after };
      },
      import(current, files, requestId) {
        const sourcePath = picture(place, requestId, pick(["red", "green", "blue"]));
        return {
          tool: "motion_import_assets",
          input: { projectId, requestId, items: [{ itemId: requestId, sourcePath }] },
          files: { ...files, [`assets/${requestId}.png`]: readFileSync(sourcePath, "latin1") },
        };
      },
      restore(current, files, requestId) {
        const target = pick(saved.filter((version) => !isDeepStrictEqual(version.files, files)));
        return {
          tool: "motion_restore_version",
          input: { projectId, requestId, versionId: target.versionId, ...expecting(current) },
          files: target.files,
        };
      },
    };
    const kills = { edit: 0, import: 0, restore: 0, recovery: 0 };
    for (let round = 0; round < (WIDE ? 12 : 5); round++) {
      const kind = round ? pick(Object.keys(choices)) : "edit";
      const call = choices[kind](await client.get(scene), saved.at(-1).files, `round-${round}`);
      const rehearsal = await rehearse(scene, call);
      const step = pick(rehearsal.steps.filter(({ syscall }) => syscall !== "fsync").slice(round % 2 ? -16 : 0));
      await at(step, async () => {
        await rehearsal.rewind();
        await killAt(place, call, step);
        kills[kind]++;
        for (let again = 0; again < 2; again++) {
          const rewind = checkpoint(place);
          const steps = await stepsOf(place, read, rewind);
          await rewind();
          if (!steps.length) break;
          await killAt(place, read, pick(steps));
          kills.recovery++;
        }
        saved.push((await assertAtomic(scene, call, rehearsal)).version);
      });
    }
    assert.ok(Object.values(kills).every(Boolean), JSON.stringify(kills));
    assert.deepEqual(
      (await versionsOf(client, scene)).map(({ versionId }) => versionId),
      saved.map(({ versionId }) => versionId),
    );
    await assertRestorable(client, saved);
    t.diagnostic(`kills: ${JSON.stringify(kills)}`);
  });

  test("third content after a kill is a conflict that blocks writes until a restore saves it", async (t) => {
    const { place, client, created, projectId, folder, call, steps, swap } = await beginEdit(t);
    await killAt(place, call, steps[swap]);
    writeFiles(folder, { "style.css": THIRD });

    const current = await client.get(created, { file: { path: "style.css" } });
    assert.equal(current.file.content, THIRD);
    const { paths, copies } = current.recoveryConflict;
    const kept = {
      "found/style.css": THIRD,
      "old/style.css": FIRST["style.css"],
      "new/style.css": SECOND["style.css"],
    };
    assert.deepEqual([paths, contentOf(copies)], [["style.css"], kept]);
    assert.ok((await versionsOf(client, created)).every(({ restorable }) => restorable));

    const items = [{ itemId: "logo", sourcePath: picture(place, "logo", "red") }];
    const writes = (from) => [
      ["motion_edit_project", editTo(from, {}, { "style.css": "/* later */" }, { requestId: "edit" }).input],
      ["motion_import_assets", { projectId, requestId: "import", items }],
    ];
    for (const [tool, input] of [...writes(current), ["motion_export_request", client.exportInput(current)]]) {
      const error = await client.refused("RECOVERY_CONFLICT", tool, input);
      assert.deepEqual([error.paths, error.copies], [paths, copies]);
      assert.match(error.message, /motion_restore_version/);
    }
    const { error } = await client.attempt(call.tool, call.input);
    assert.deepEqual([error.code, error.applied], ["RECOVERY_CONFLICT", "unknown"]);
    assert.deepEqual(contentOf(folder), { ...SECOND, "style.css": THIRD });

    const restored = await client.restore(current, created.currentVersionId);
    assert.equal((await client.get(created)).recoveryConflict, undefined);
    const unknown = (await client.attempt(call.tool, call.input)).error;
    assert.deepEqual([unknown.code, unknown.applied], ["REQUEST_STATE_UNKNOWN", "unknown"]);
    assert.deepEqual([contentOf(folder), contentOf(copies)], [FIRST, kept]);
    const version = (await versionsOf(client, created)).at(-2);
    for (const [tool, input] of writes(restored)) await client.call(tool, input);
    await assertRestorable(client, [savedAs({ projectId, version }, { ...SECOND, "style.css": THIRD })]);
  });

  test("the save's own content, or another file, written after a kill is no conflict", async (t) => {
    const { place, client, created, folder, call, steps, swap } = await beginEdit(t);
    await killAt(place, call, steps[swap]);
    writeFiles(folder, { "style.css": SECOND["style.css"], "notes.md": THIRD });
    const retried = await client.call(call.tool, call.input);
    assert.deepEqual([retried.replayed, retried.version.versionNumber], [true, 2]);
    const current = await client.get(created);
    assert.deepEqual([current.recoveryConflict, current.currentVersionNumber], [undefined, 3]);
    await assertRestorable(client, [savedAs(retried, SECOND), savedAs(current, { ...SECOND, "notes.md": THIRD })]);
  });

  test("recovery that meets third content keeps it, at whichever step it is killed", async (t) => {
    const scene = await beginEdit(t);
    const { place, call, read } = scene;
    await killAt(place, call, scene.steps[scene.swap]);
    writeFiles(scene.folder, { "style.css": THIRD });
    const rewind = checkpoint(place);
    const steps = (await stepsOf(place, read, rewind)).filter(({ syscall }) => syscall === "renameat2");
    assert.ok(steps.some(({ name }) => name.includes("conflicts")));
    for (const step of steps) {
      await at(step, async () => {
        await rewind();
        await killAt(place, read, step);
        await assertKeptAsConflict(scene, "style.css");
        assert.equal((await scene.client.attempt(call.tool, call.input)).error?.code, "REQUEST_STATE_UNKNOWN");
      });
    }
    t.diagnostic(`${steps.length} steps`);
  });

  const EDITORS = {
    "in place": (path) => writeFiles(dirname(path), { [relative(dirname(path), path)]: THIRD }),
    "by a rename": (path) => {
      writeFileSync(`${path}~`, THIRD);
      renameSync(`${path}~`, path);
    },
  };
  for (const [fate, path, how] of [
    ["replaces", "style.css", "in place"],
    ["replaces", "style.css", "by a rename"],
    ["deletes", "old/gone.js", "in place"],
    ["adds", "new/added.js", "in place"],
  ]) {
    test(`an editor that saves ${how}, after the scan, a file that the save ${fate} loses no bytes`, async (t) => {
      const scene = await beginEdit(t);
      const { place, call, steps, committed, folder } = scene;
      const { error } = await pauseAfter(place, call, steps[committed], () => EDITORS[how](join(folder, path)));
      assert.deepEqual([error?.code, error?.applied, error?.paths], ["RECOVERY_CONFLICT", "unknown", [path]]);
      await assertKeptAsConflict(scene, path);
    });
  }

  test("an editor's bytes that were swapped out just before a kill come back", async (t) => {
    const scene = await beginEdit(t);
    const { place, call, steps, committed, swap, folder } = scene;
    const swapBack = { ...steps[swap], when: steps[swap].when + 1 };
    await pauseAfter(place, call, steps[committed], () => writeFiles(folder, { "style.css": THIRD }), swapBack);
    assert.equal(contentOf(folder)["style.css"], SECOND["style.css"]);
    await assertKeptAsConflict(scene, "style.css");
  });

  test("an editor that saves just after the swap makes the next version, with no conflict", async (t) => {
    const { place, client, created, folder, call, steps, swap } = await beginEdit(t);
    const edited = await pauseAfter(place, call, steps[swap], () => writeFiles(folder, { "style.css": THIRD }));
    assert.equal(edited.error, undefined);
    const current = await client.get(created);
    assert.deepEqual([current.recoveryConflict, current.currentVersionNumber], [undefined, 3]);
    await assertRestorable(client, [savedAs(edited, SECOND), savedAs(current, { ...SECOND, "style.css": THIRD })]);
  });
});
