// A data folder as a release wrote it opens whole. The folders in stored/ are never changed.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, RED, assertColour, frames } from "./support/media.mjs";
import { ROOT, makePlace } from "./support/place.mjs";

test("format 1 opens with its versions, assets, exports, notes and ledger", async (t) => {
  const [place, stored] = [makePlace(t), join(ROOT, "tests/stored/format-1")];
  cpSync(join(stored, "data"), place.data, { recursive: true });
  const client = await connect(place);
  const [listed] = (await client.call("motion_get_project")).projects;
  for (const { tool, input } of JSON.parse(readFileSync(join(stored, "requests.json"), "utf8"))) {
    assert.equal((await client.call(tool, input)).replayed, true, input.requestId);
  }
  const { versions } = await client.call("motion_list_versions", { projectId: listed.projectId });
  assert.deepEqual(
    versions.map(({ source, restorable }) => restorable && source),
    ["restore", "direct_edit", "edit", "import", "create"],
  );
  const project = await client.get(listed);
  const { title, assets, reviews, previewDisplay, exports } = project;
  assert.deepEqual(
    [title, assets[0].path, reviews[0].evidence, previewDisplay.visibility],
    ["Stored", "assets/tone.wav", "Not viewed.", "queued"],
  );
  assert.equal((await client.call("motion_open_preview", { sessionId: listed.sessionId })).projectId, listed.projectId);
  assertColour(frames(exports[0].path)[0].at(9, 9), RED);

  const restored = await client.restore(project, versions[1].versionId);
  assert.equal(restored.revision, versions[1].revision);
  assertColour(frames((await client.export(restored, { audio: "required" })).path)[0].at(9, 9), BLUE);
});
