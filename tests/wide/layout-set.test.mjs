// Recall and precision of the findings on text, over the model-labelled scenes of tests/layout-set.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LABELS, SET, labelledTimes, notesIn, score } from "../layout-set/score.mjs";
import { makePlace, run } from "../support/place.mjs";

const COMMANDS = {
  check: () => ["--json"],
  look: (place, entry) => ["--at", labelledTimes(entry).join(), "--out", place.tmp],
  render: (place) => ["--fps", "12", "--quality", "draft", "--out", `${place.root}/out.mp4`],
};

for (const [command, flags] of Object.entries(COMMANDS)) {
  test(`${command} finds 95% of the broken scenes, and 90% of those that it reports are broken`, async (t) => {
    const all = { found: [], missed: [], falseAlarms: [] };
    for (const entry of Object.keys(LABELS)) {
      const place = makePlace(t);
      const { status, stdout, stderr } = await run(place, [command, SET, "--entry", entry, ...flags(place, entry)]);
      assert.equal(status, 0, stderr);
      const scored = score(entry, command === "check" ? JSON.parse(stdout) : notesIn(stderr));
      for (const [name, scenes] of Object.entries(scored)) all[name].push(...scenes);
    }
    const { found, missed, falseAlarms } = all;
    const summary = `found ${found.length}; missed [${missed}]; false alarms [${falseAlarms}]`;
    t.diagnostic(summary);
    assert.ok(found.length >= 0.95 * (found.length + missed.length), summary);
    assert.ok(found.length >= 0.9 * (found.length + falseAlarms.length), summary);
  });
}
