// Files that `make generate` writes are current.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { describeBuiltInTools, toolReference } from "../scripts/tool-reference.mjs";
import { CACHE, ROOT } from "./support/place.mjs";

test("the tools' descriptions and their reference page are what the components say", () => {
  process.env.XDG_CACHE_HOME = CACHE;
  const descriptors = describeBuiltInTools();
  const read = (path) => readFileSync(join(ROOT, path), "utf8");
  assert.deepEqual(JSON.parse(read("shared/tool-descriptions.json")), descriptors, "run `make generate`");
  assert.equal(read("docs/tools.md"), toolReference(descriptors), "run `make generate`");
});
