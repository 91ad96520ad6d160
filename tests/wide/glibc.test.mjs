// The packaged binary, loaded with a glibc that is older than Ubuntu 22.04's 2.35.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { RED, assertColour, fill, film, frames } from "../support/media.mjs";
import { ROOT, makePlace, run } from "../support/place.mjs";
import { makeFilm } from "../support/render.mjs";

test("it exports a film on glibc 2.34", async (t) => {
  const [place, tools] = [makePlace(t), join(ROOT, ".tools/glibc")];
  const libraries = join(tools, "x86_64-conda-linux-gnu/sysroot/lib64");
  const loader = join(libraries, "ld-linux-x86-64.so.2");
  assert.match(execFileSync(loader, ["--version"], { encoding: "utf8" }), /version 2\.34\./);
  const through = [loader, "--inhibit-cache", "--library-path", `${libraries}:${tools}/lib`];
  const { status, stderr } = await run(place, ["render", makeFilm(place, film(fill("#f00"))), "--out", "a.mp4"], {
    through,
  });
  assert.deepEqual([status, stderr], [0, ""]);
  assertColour(frames(join(place.workspace, "a.mp4"))[29].at(9, 9), RED);
});
