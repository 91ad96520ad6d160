// The history of a film in a plain folder, and who may open its Studio.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { closeSync, existsSync, openSync, readdirSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { film } from "./support/media.mjs";
import { BINARY, makePlace, run, start, until, withMounts, writeFiles } from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";
import { newPage, open, startStudio } from "./support/studio.mjs";

test("a video that is copied in slowly becomes one version, which du shows and gc keeps", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film(""));
  await open(await newPage(place), (await startStudio(place, folder)).url);
  const projects = join(folder, ".motionbox/history/projects");
  const [id] = readdirSync(projects).filter((name) => !name.startsWith("."));
  const blobs = join(projects, id, "history/blobs");
  const large = () =>
    readdirSync(blobs)
      .flatMap((name) => statSync(join(blobs, name)).size)
      .filter((size) => size > 9999);
  const file = openSync(join(folder, "clip.mp4"), "w");
  for (const pause of [80, 80, 1200, 80, 80, 0]) {
    writeSync(file, randomBytes(500_000));
    await sleep(pause);
  }
  closeSync(file);
  await until("the whole file is in the history", () => large().includes(3_000_000));
  assert.deepEqual(large(), [3_000_000]);

  writeFiles(blobs, { ["0".repeat(64)]: Buffer.alloc(1_000_000) });
  writeFiles(folder, { ".om/look/old/frame.png": Buffer.alloc(1_000_000) });
  assert.match((await run(place, ["du", folder])).stdout, /^ +3\.00 MB +4\.00 MB .*Cache: 1\.00 MB/ms);
  assert.equal((await run(place, ["gc", folder])).stdout, "Freed 2.00 MB.\n");
  assert.deepEqual([large(), existsSync(join(folder, ".om/look/old"))], [[3_000_000], false]);
  assert.match((await run(place, ["du", makeFilm(place, film(""))])).stderr, /has no history/);
});

test("the Studio gives its key only to a visitor who is proved to be its user", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film(""));
  const visit = (url) => fetch(url, { redirect: "manual" }).then(({ status }) => status);
  assert.equal(await visit((await startStudio(place, folder)).url), 307);
  const through = withMounts(`mount -t tmpfs none /proc; mkdir /proc/self; ln -s ${BINARY} /proc/self/exe; exec $run`);
  const { child } = start(place, ["studio", folder, "--port", "0", "--no-open"], { through });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  assert.equal(await visit((await until("it listens", () => /^studio {2}(\S+)\n/m.exec(printed)))[1]), 403);
  assert.equal(await visit((await until("it names the way in", () => /you, open (\S+)\n/.exec(printed)))[1]), 200);
});
