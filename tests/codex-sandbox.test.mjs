// The server inside Codex's workspace-write sandbox, where no port can be opened and Chromium does not start.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { CODEX, makeCodexHome } from "./support/codex.mjs";
import { PAGE, comment, events } from "./support/comments.mjs";
import { frames, synthesize } from "./support/media.mjs";
import { makePlace, writeFiles } from "./support/place.mjs";

const CHROMIUM = /The command was: .*chrom.* --user-data-dir=/i;
const REMEDY = /sandbox.*outside/;

/** Asserts that `text` has the command that was tried, and says what to do. */
function assertExplains(text, command = CHROMIUM) {
  assert.match(text, command);
  assert.match(text, REMEDY);
}

test("in Codex's sandbox", async (t) => {
  const place = makePlace(t);
  const { env } = await makeCodexHome(place);
  const data = join(place.workspace, "data");
  const client = await connect(place, {
    through: [CODEX, "sandbox", "-P", ":workspace", "-C", place.workspace, "--"],
    args: ["--profile", "phase1,om"],
    env: { ...env, MOTION_DATA_DIR: data },
  });
  const calls = t.mock.method(client.mcp, "callTool");
  const newProject = async () => client.write(await client.create(), { "index.html": PAGE });
  const newFolder = (name) => writeFiles(join(place.workspace, name), { "index.html": PAGE });

  await t.test("a project is made from a template, edited, given sound and restored", async () => {
    const { indexPath } = await client.call("motion_list_templates");
    const { templateId } = JSON.parse(readFileSync(indexPath, "utf8").split("\n")[0]);
    const { files } = await client.call("motion_get_template", { templateId });
    const created = await client.create({ projectType: "template", templateId });
    const { projectId, project } = created;
    assert.deepEqual(project.files, files.map(({ path }) => path).sort());
    assert.ok(project.directory.startsWith(data), project.directory);
    const edited = await client.write(created, { "index.html": PAGE });
    const sourcePath = synthesize(join(place.root, "tone.wav"), "sine=d=1");
    const items = [{ itemId: "tone", sourcePath }];
    const imported = await client.call("motion_import_assets", { projectId, requestId: "tone", items });
    assert.equal(imported.items[0].specs?.duration, 1, JSON.stringify(imported));
    await client.restore(imported, edited.version.versionId);
    const { versions } = await client.call("motion_list_versions", { projectId });
    assert.deepEqual(
      versions.map(({ source }) => source),
      ["restore", "import", "edit", "create"],
    );
    assert.equal((await client.get(created, { file: { path: "index.html" } })).file.content, PAGE);
  });

  await t.test("a preview lints the film, and gives the remedy in place of a URL", async () => {
    const { projectId } = await newProject();
    const { preflight, previewUrl, previewHandoff } = await client.call("motion_open_preview", { projectId });
    assert.deepEqual([preflight.passed, previewUrl], [true, null]);
    assert.match(previewHandoff.instruction, REMEDY);
  });

  await t.test("a project's comment is read without its frame, and answered", async () => {
    const saved = await newProject();
    const id = comment((await client.get(saved)).project.directory);
    const [open] = (await client.get(saved)).comments;
    assert.deepEqual([open.id, open.framePath], [id, null]);
    assert.deepEqual((await client.edit(saved, { resolveComments: [{ id }] })).resolvedComments, [id]);
    assertExplains(open.frameError);
  });

  await t.test("a folder is made from a template, and its comment is claimed and answered", async () => {
    const [template] = (await client.call("om_templates")).templates;
    const { path } = await client.call("om_new", { path: "new", template });
    assert.ok(existsSync(join(path, "index.html")));
    const id = comment(path);
    assert.equal((await client.call("om_inbox_next", { path })).comment.id, id);
    assert.equal((await client.call("om_done", { path, message: "Larger." })).done, id);
    assert.equal(events(path).at(-1).note, "Larger.");
    assert.equal((await client.call("om_studio_stop", { path })).stopped, false);
  });

  await t.test("a video that was rendered outside is analysed and shared", async () => {
    const path = newFolder("rendered");
    mkdirSync(join(path, "out"));
    const video = synthesize(join(path, "out/rendered-v1.mp4"), "testsrc2=s=320x180:r=30:d=1", "-pix_fmt", "yuv420p");
    assert.equal((await client.call("om_qa", { path })).video, video);
    assert.ok(frames((await client.call("om_share", { path })).gif).length > 1);
  });

  await t.test("an export fails with the command and the remedy, and a cancellation leaves it so", async () => {
    const job = await client.export(await newProject());
    assert.deepEqual([job.state, job.error?.code], ["failed", "BROWSER_UNAVAILABLE"], JSON.stringify(job));
    const cancelling = { projectId: job.projectId, requestId: "cancel", jobId: job.id };
    assert.equal((await client.call("motion_export_cancel", cancelling)).job.state, "failed");
    assertExplains(job.error.message);
  });

  await t.test("stills fail with the command and the remedy", async () => {
    const { projectId } = await newProject();
    const error = await client.refused("BROWSER_UNAVAILABLE", "motion_open_preview", { projectId, stills: [0] });
    assertExplains(error.message);
  });

  for (const [name, input] of Object.entries({ om_look: { at: 0 }, om_qa: {}, om_render: {} })) {
    await t.test(`${name} fails with the command and the remedy`, async () => {
      assertExplains((await client.refused("BROWSER_UNAVAILABLE", name, { path: newFolder(name), ...input })).message);
    });
  }

  await t.test("om_check does not pass, and its finding has the command and the remedy", async () => {
    const { passed, findings } = await client.call("om_check", { path: newFolder("checked") });
    assert.deepEqual([passed, findings.map(({ code }) => code)], [false, ["page"]]);
    assertExplains(findings[0].message);
  });

  await t.test("om_studio_start fails with the command and the remedy", async () => {
    const error = await client.refused("OM_FAILED", "om_studio_start", { path: newFolder("shown"), open: false });
    assertExplains(error.message, /motionbox\S* studio /);
  });

  await t.test("the tools tried are those listed", () => {
    const tried = new Set(calls.mock.calls.map((call) => call.arguments[0].name));
    assert.deepEqual([...tried].sort(), client.tools.map(({ name }) => name).sort());
  });
});
