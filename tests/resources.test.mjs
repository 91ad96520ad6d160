// Renders on a machine with little to spare.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import {
  BLUE,
  RED,
  WHITE,
  assertColour,
  assertNear,
  fill,
  film,
  frames,
  samples,
  synthesize,
} from "./support/media.mjs";
import {
  WINDOWED,
  makePlace,
  processesOf,
  run,
  start,
  until,
  withMounts,
  writeScript,
  wideTest,
} from "./support/place.mjs";
import { gsapRelease, useRegistry } from "./support/registry.mjs";
import { makeFilm, render, withTimeline } from "./support/render.mjs";
import { clickAt, colourIn, firstSound, tile } from "./support/tiles.mjs";

const series = (count, value) => Array.from({ length: count }, (_, index) => value(index));

/** Shows a run the files of a container with this much memory. */
const inContainer = (bytes) =>
  withMounts(`mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/memory
    echo ${bytes} | tee /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes; exec $run`);

const countOf = (place, word) => processesOf(place).filter(({ command }) => command.includes(word)).length;

wideTest(
  "40 cuts in a small container take one worker and few decoders, and no click drifts from its flash",
  async (t) => {
    const place = makePlace(t, WINDOWED);
    const starts = series(40, (index) => Number((index * 0.173).toFixed(3)));
    const body = starts.map((time) =>
      tile(0, `src="a.mp4" data-start="${time}" data-media-start="1" data-duration="0.173"`),
    );
    const folder = makeFilm(place, film(body.join(""), { root: { duration: 6.92 } }));
    const flash = "color=s=64x64:r=30:d=2,geq=lum=if(between(N\\,30\\,31)\\,235\\,16):cb=128:cr=128";
    synthesize(join(folder, "a.mp4"), `${flash}[out0];${clickAt(1)}[out1]`);
    const out = join(place.root, "cuts.mp4");
    const { ended } = start(place, ["render", folder, "--out", out], { through: inContainer(600e6) });
    const most = { Xvfb: 0, tpad: 0, aresample: 0 };
    const sample = () => Object.keys(most).forEach((word) => (most[word] = Math.max(most[word], countOf(place, word))));
    const sampler = setInterval(sample, 200);
    const { status, stderr } = await ended.finally(() => clearInterval(sampler));
    assert.equal(status, 0, stderr);
    // The other is the reference browser's.
    assert.equal(most.Xvfb, 2);
    for (const word of ["tpad", "aresample"]) assertNear(most[word], 2.5, 1.5, `the most decoders with ${word}`);

    const sound = samples(out);
    const isLit = frames(out).map((frame) => colourIn(frame, 0)[1] > 128);
    const flashes = isLit.flatMap((lit, n) => (lit && !isLit[n - 1] ? [n] : []));
    assert.deepEqual(
      flashes,
      starts.map((time) => Math.ceil(time * 30)),
    );
    assertNear(
      starts.map((time) => firstSound(sound, Math.max(0, time - 0.05))),
      starts,
      0.001,
      "the clicks' times",
    );

    const roomy = start(place, ["render", folder, "--out", out], { through: inContainer(8e9) });
    const browsers = 1 + Math.min(2, availableParallelism());
    await until(
      "a roomy container runs more",
      () => roomy.child.exitCode !== null || countOf(place, "Xvfb") === browsers,
    );
    assert.equal(roomy.child.exitCode, null);
  },
);

test("a render needs less scratch space than its frames, and with too little says how much and leaves nothing @slow", async (t) => {
  const place = makePlace(t);
  // As pictures for the encoder, its frames come to 104 MB.
  const folder = makeFilm(place, film(fill("#f00", 0, 10), { root: { width: 640, height: 360, duration: 10 } }));
  const out = join(place.workspace, "out", "film.mp4");
  const attempt = (size) => {
    const through = withMounts(
      `mount -t tmpfs -o size=${size} none "$TMPDIR"; $run || echo "exit $?"; ls -A "$TMPDIR"`,
    );
    return run(place, ["render", folder, "--out", out, "--workers", "1"], { through });
  };
  const cramped = await attempt("1M");
  assert.deepEqual([cramped.stdout, readdirSync(join(out, ".."))], ["exit 1\n", []], cramped.stderr);
  assert.match(cramped.stderr, /DISK_FULL.*needs \d\d MB.*has 1 MB free/);
  const roomy = await attempt("30M");
  assert.equal(roomy.stdout, `${out}\n`, roomy.stderr);
  const decoded = frames(out, "select=eq(n\\,299)");
  assertColour(decoded[0].at(9, 9), RED);
});

test("a film that needs a package renders with a read-only home", async (t) => {
  const place = makePlace(t);
  await useRegistry(place, [gsapRelease("3.14.2")]);
  for (const name of ["XDG_CACHE_HOME", "MOTION_DATA_DIR", "MOTIONBOX_PACKAGE_CACHE"]) delete place.env[name];
  const head = '<script src="https://cdn.jsdelivr.net/npm/gsap@3.14.2/dist/gsap.min.js"></script>';
  const build = 'tl.set("body", { background: "#00f" }, 0.5)';
  const folder = makeFilm(place, film("", { ...withTimeline(build, { fps: 2 }), head }));
  const through = withMounts('mount -t tmpfs -o ro none "$HOME"; exec $run');
  const out = join(place.workspace, "film.mp4");
  const { status, stderr } = await run(place, ["render", folder, "--out", out], { through });
  assert.equal(status, 0, stderr);
  frames(out).forEach((frame, n) => assertColour(frame.at(9, 9), [WHITE, BLUE][n]));
  assert.deepEqual(readdirSync(place.tmp), []);
  const fetched = await run(place, ["packages", "fetch", folder], { through });
  assert.equal(fetched.status, 1, "a fetch would keep nothing");
  assert.match(fetched.stderr, /Read-only file system/);
});

test("killing a render leaves another's browser alone @slow", async (t) => {
  const [place, other] = [makePlace(t), makePlace(t)];
  const gate = join(other.root, "gate");
  const held = writeScript(
    other,
    "held",
    `case "$*" in *libx264*) until [ -e ${gate} ]; do sleep 0.1; done;; esac; exec ffmpeg "$@"`,
  );
  const endless = makeFilm(place, film(fill("#f00"), { root: { duration: 600 } }));
  const doomed = start(place, ["render", endless, "--out", join(place.root, "never.mp4"), "--workers", "1"]);
  const spared = render(other, makeFilm(other, film(fill("#00f"))), "--unconfined-ffmpeg", "--ffmpeg", held);
  await until("both are rendering", () => countOf(place, "libx264") > 0 && countOf(other, "libx264") > 0);
  doomed.child.kill("SIGKILL");
  await until("its children have gone", () => processesOf(place).length === 0);
  writeFileSync(gate, "");
  assertColour(
    frames(await spared)
      .at(-1)
      .at(9, 9),
    BLUE,
  );
});
