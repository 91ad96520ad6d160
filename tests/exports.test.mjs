// Export jobs: what they make, what they refuse, and how they end when cancelled, killed or left alone.
import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import {
  copyFileSync,
  existsSync,
  readFileSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, test } from "node:test";
import { connect } from "./support/client.mjs";
import {
  BLUE,
  GREEN,
  RED,
  assertColour,
  assertNear,
  fill,
  film,
  frames,
  level,
  probe,
  samples,
  synthesize,
} from "./support/media.mjs";
import { BINARY, makePlace, processesOf, slowIf, statOf, until, writeFiles, writeScript } from "./support/place.mjs";

const FRAMES = 6;
const short = (body, { root, ...rest } = {}) => film(body, { root: { duration: FRAMES / 30, ...root }, ...rest });
const BROKEN = "<!doctype html><p>This page has no root.</p>";

/**
 * Wraps the browser, FFmpeg and FFprobe in scripts, which first run the shell code given for their stage:
 * `loading`, `encoding`, `joining` or `verifying`.
 */
function wrapPrograms(place) {
  place.env.MOTIONBOX_UNCONFINED_FFMPEG = "1";
  const path = (name) => join(place.root, name);
  const wrap = (program, chooseStage) => {
    const real = place.env[`MOTIONBOX_${program.toUpperCase()}`] ?? program;
    const script = [
      `real="${real}"`,
      chooseStage,
      `if [ -e "${path("hook")}-$stage" ]; then . "${path("hook")}-$stage"; fi`,
      `exec "$real" "$@"`,
    ];
    // A headless shell is known by its name.
    return [`--${program}`, writeScript(place, `wrapped/${basename(real)}`, script.join("\n"))];
  };
  const hook = (stage, code) => {
    writeFileSync(path(`hook-${stage}`), code);
    return () => rmSync(path(`hook-${stage}`));
  };
  return {
    args: [
      ...wrap("chromium", "stage=loading"),
      ...wrap("ffmpeg", `case "$*" in *libx264*) stage=encoding ;; *concat*) stage=joining ;; esac`),
      ...wrap("ffprobe", "stage=verifying"),
    ],
    /** Gives a function that takes the code away again. */
    hook,
    /** Holds a stage until `open()`. `reached()` waits for it, and gives the held process's id. */
    gate(stage) {
      const marker = path(`reached-${stage}`);
      const open = hook(stage, `echo $$ >> "${marker}"; while [ -e "${path("hook")}-$stage" ]; do sleep 0.05; done`);
      const held = () => existsSync(marker) && parseInt(readFileSync(marker, "utf8"));
      return { open, held, reached: () => until(`the export reaches ${stage}`, held) };
    },
  };
}

/** A server with wrapped programs, and a project whose current version, `red`, is a short red film. */
async function begin(t, { title = "Film", options = () => ({}) } = {}) {
  const place = makePlace(t);
  // Workers outlive their servers, and a failed test may have left one held.
  place.defer(() => {
    for (const { pid } of processesOf(place)) {
      try {
        process.kill(pid, "SIGKILL");
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
    }
  });
  const { args, hook, gate } = wrapPrograms(place);
  const client = await connect(place, { args, ...options(place) });
  const created = await client.create({ title });
  const red = await client.write(created, { "index.html": short(fill("#f00")) });
  return { place, client, created, red, folder: created.project.directory, hook, gate };
}

/** Starts an export of `red`, and waits until it is held at a stage. */
async function holdAt({ client, red, gate }, stage, input) {
  const { open, reached } = gate(stage);
  const request = client.exportInput(red, input);
  const { job } = await client.call("motion_export_request", request);
  return { job, request, open, pid: await reached() };
}

function assertVideo(job, colour) {
  assert.equal(job.state, "completed", JSON.stringify(job.error));
  const decoded = frames(job.path);
  assert.equal(decoded.length, FRAMES);
  for (const frame of decoded) assertColour(frame.at(90, 90), colour);
}

const jobsFolder = (place, { projectId }) => join(place.data, "projects", projectId, "exports");

/** Asserts how a project's only job ended, and that it has no video. */
function assertNoVideo(place, job, state, code) {
  assert.deepEqual([job.state, job.error?.code], [state, code], job.error?.message);
  assert.deepEqual([job.path, job.downloadUrl, job.outputPath], [undefined, undefined, undefined]);
  const names = readdirSync(jobsFolder(place, job), { recursive: true });
  assert.deepEqual(
    names.filter((name) => name.endsWith(".mp4")),
    [],
  );
}

const exportProcesses = (place) => processesOf(place).filter(({ command }) => !/^\S+ serve /.test(command));

async function assertNothingLeft(place) {
  await until("the export's processes have gone", () => exportProcesses(place).length === 0);
  assert.deepEqual([readdirSync(place.tmp), readdirSync(place.workspace)], [[], []]);
}

/** A child that has forked but not yet started its program has the worker's command line, but not its session. */
const workerOf = (place) =>
  processesOf(place).find(({ pid, command }) => / export-worker /.test(command) && statOf(pid)[3] === String(pid))?.pid;

async function stop(pid) {
  process.kill(pid, "SIGSTOP");
  const isStopped = (thread) => statOf(`${pid}/task/${thread}`)[0] === "T";
  await until("every thread has stopped", () => readdirSync(`/proc/${pid}/task`).every(isStopped));
}

const cancelInput = (job) => ({ projectId: job.projectId, requestId: randomUUID(), jobId: job.id });
const cancel = async (client, job) => (await client.call("motion_export_cancel", cancelInput(job))).job;

describe("an export", () => {
  test("returns before it renders, names its version, and has a verified file only once completed", async (t) => {
    const scene = await begin(t);
    const { client, red } = scene;
    const { job, open } = await holdAt(scene, "verifying");
    const expected = { width: 320, height: 180, fps: 30, duration: 0.2, frames: FRAMES, audio: "optional" };
    const identity = [job.id, red.projectId, red.version.versionId, red.revision, expected];
    const identityOf = (one) => [one.id, one.projectId, one.versionId, one.revision, one.expected];
    assert.match(job.state, /^(pending|running)$/);

    const running = await until("the stage is reported", async () => {
      const now = await client.job(job);
      return now.stage === "verifying" && now;
    });
    assert.equal(running.state, "running");
    assert.ok(job.progress <= running.progress && running.progress > 0 && running.progress < 1);
    for (const early of [job, running]) {
      assert.deepEqual(identityOf(early), identity);
      assert.deepEqual([early.path, early.downloadUrl, early.error], [undefined, undefined, undefined]);
    }

    open();
    const done = await client.ended(job);
    assertVideo(done, RED);
    assert.deepEqual([identityOf(done), done.stage, done.progress, done.error], [identity, "done", 1, undefined]);
    const bytes = readFileSync(done.path);
    assert.deepEqual([done.bytes, done.sha256], [bytes.length, createHash("sha256").update(bytes).digest("hex")]);
    const passed = done.verification.filter((check) => check.passed && check.detail).map(({ name }) => name);
    assert.equal(passed.length, done.verification.length);
    for (const name of ["size", "frame_rate", "duration", "sound_track", "picture_decodes", "sampled_frames"]) {
      assert.ok(passed.includes(name), name);
    }
    assert.equal(probe(done.path).audio, undefined, "a film without sound has no sound track");
    assert.equal((await client.get(red)).currentVersionId, red.version.versionId);
    await assertNothingLeft(scene.place);
  });

  test("takes only the current version, even when an older one has the same revision", async (t) => {
    const { client, created, red, folder } = await begin(t);
    const blue = await client.write(red, { "index.html": short(fill("#00f")) });
    const again = await client.restore(blue, red.version.versionId);
    assert.equal(again.revision, red.revision);
    for (const input of [
      client.exportInput(blue),
      client.exportInput(red),
      client.exportInput(again, { expectedRevision: blue.revision }),
    ]) {
      const error = await client.refused("VERSION_CONFLICT", "motion_export_request", input);
      assert.deepEqual([error.currentVersionId, error.currentRevision], [again.version.versionId, again.revision]);
    }
    for (const field of ["versionId", "expectedRevision"]) {
      const input = client.exportInput(again, { [field]: undefined });
      assert.match((await client.refused("INVALID_ARGUMENT", "motion_export_request", input)).message, RegExp(field));
    }
    writeFiles(folder, { "index.html": short(fill("#0f0")) });
    await client.refused("VERSION_CONFLICT", "motion_export_request", client.exportInput(again));
    const current = await client.get(created);
    assert.deepEqual(current.exports, []);
    assertVideo(await client.export(current), GREEN);
  });

  test("is frozen: later edits, by a tool or in the folder, do not reach it", async (t) => {
    const scene = await begin(t);
    const { client, folder } = scene;
    const page = short(fill("var(--colour)"), { head: '<link rel="stylesheet" href="colour.css">' });
    const red = await client.write(scene.red, { "index.html": page, "colour.css": ":root { --colour: #f00 }" });
    const { job, open } = await holdAt({ ...scene, red }, "loading");
    writeFiles(folder, { "colour.css": ":root { --colour: #00f }" });
    await client.edit(await client.get(red), { deleteFiles: ["index.html"] });
    open();
    const done = await client.ended(job);
    assertVideo(done, RED);
    assert.equal(done.versionId, red.version.versionId);
  });

  test("fails on a lint error before a browser starts, and works once the film is mended", async (t) => {
    const { place, client, red, hook } = await begin(t);
    const marker = join(place.root, "browser-started");
    hook("loading", `touch "${marker}"`);
    const broken = await client.write(red, { "index.html": BROKEN });
    const job = await client.export(broken);
    assertNoVideo(place, job, "failed", "PROJECT_VALIDATION_FAILED");
    assert.match(job.error.message, /index\.html/);
    assert.equal(existsSync(marker), false);
    assertVideo(await client.export(await client.restore(broken, red.version.versionId)), RED);
    assert.equal(existsSync(marker), true);
  });

  /** Gives a version whose film plays a sine of that amplitude. */
  async function withTone({ place, client, red }, amplitude) {
    const sourcePath = synthesize(join(place.root, "tone.wav"), `aevalsrc=${amplitude}*sin(2*PI*440*t):s=48000:d=1`);
    const input = { projectId: red.projectId, requestId: "tone", items: [{ itemId: "tone", sourcePath }] };
    const imported = await client.call("motion_import_assets", input);
    const sound = `<audio src="${imported.items[0].path}" data-start="0"></audio>`;
    return client.write(imported, { "index.html": short(fill("#f00") + sound) });
  }

  test("keeps a film's sound with audio required or optional, and has no track with silent @slow", async (t) => {
    const scene = await begin(t);
    const version = await withTone(scene, 0.5);
    for (const audio of ["required", undefined]) {
      const job = await scene.client.export(version, { audio });
      assertVideo(job, RED);
      assert.equal(job.expected.audio, audio ?? "optional");
      assertNear(level(samples(job.path), 0.04, 0.16), -6, 1, "the tone");
      assert.ok(job.verification.some(({ name, passed }) => name === "sound_decodes" && passed));
    }
    const silent = await scene.client.export(version, { audio: "silent" });
    assertVideo(silent, RED);
    assert.equal(probe(silent.path).audio, undefined);
  });

  test("fails with audio required when there is no sound or only silence, but not with optional @slow", async (t) => {
    const scene = await begin(t);
    const { place, client, red } = scene;
    const assertFails = async (version) => {
      const job = await client.export(version, { audio: "required" });
      assertNoVideo(place, job, "failed", "VERIFICATION_FAILED");
      assert.match(job.error.message, /audible/);
    };
    await assertFails(red);
    const hushed = await withTone(scene, 0);
    await assertFails(hushed);
    assertVideo(await client.export(hushed, { audio: "optional" }), RED);
  });

  test("comes closer to the film with each step of quality, and standard is the default @slow", async (t) => {
    const { place, client, red } = await begin(t);
    const grain = "nullsrc=s=320x180,format=gray,geq=lum=96+64*random(1)";
    const sourcePath = synthesize(join(place.workspace, "grain.png"), grain, "-frames:v", "1");
    const version = await client.edit(red, {
      copyFiles: [{ path: "grain.png", sourcePath }],
      files: [{ path: "index.html", content: short(fill("url(grain.png)")) }],
    });
    const [source] = frames(sourcePath);
    const [names, errors] = [[], []];
    for (const quality of ["draft", undefined, "high"]) {
      const job = await client.export(version, { quality });
      assert.equal(job.state, "completed", JSON.stringify(job.error));
      names.push(job.quality);
      errors.push(frames(job.path)[0].bytes.reduce((sum, value, at) => sum + Math.abs(value - source.bytes[at]), 0));
    }
    assert.deepEqual(names, ["draft", "standard", "high"]);
    assert.ok(errors[0] > errors[1] && errors[1] > errors[2], `the errors are ${errors}`);
    await client.refused("INVALID_ARGUMENT", "motion_export_request", client.exportInput(version, { quality: "best" }));
  });

  test("renders the entry that it is given, which must be a top-level film of the project @slow", async (t) => {
    const { client, red } = await begin(t);
    const portrait = short(fill("#00f"), { root: { width: 180, height: 320 } });
    const version = await client.write(red, { "portrait.html": portrait, "parts/inner.html": portrait });
    for (const [entry, code] of [
      ["../portrait.html", "PATH_NOT_ALLOWED"],
      ["parts/inner.html", "INVALID_ARGUMENT"],
    ]) {
      await client.refused(code, "motion_export_request", client.exportInput(version, { entry }));
    }
    const missing = await client.export(version, { entry: "square.html" });
    assert.deepEqual([missing.state, missing.error.code], ["failed", "PROJECT_VALIDATION_FAILED"]);
    assert.match(missing.error.message, /square\.html/);
    const job = await client.export(version, { entry: "portrait.html" });
    assertVideo(job, BLUE);
    const { width, height } = probe(job.path).video;
    assert.deepEqual([width, height, job.expected.width, job.expected.height], [180, 320, 180, 320]);
  });

  test("copies to an outputPath only if that is a new file in a workspace", async (t) => {
    const { place, client, red, folder } = await begin(t);
    const inside = (name) => join(place.workspace, name);
    writeFiles(place.workspace, { "taken.mp4": "mine" });
    symlinkSync(place.home, inside("away"));
    symlinkSync(join(place.home, "target.mp4"), inside("dangling.mp4"));
    for (const outputPath of [
      inside("taken.mp4"),
      inside("away/film.mp4"),
      inside("dangling.mp4"),
      `${place.workspace}/../home/film.mp4`,
      join(place.home, "film.mp4"),
      join(folder, "film.mp4"),
      "film.mp4",
    ]) {
      await client.refused("PATH_NOT_ALLOWED", "motion_export_request", client.exportInput(red, { outputPath }));
    }
    assert.deepEqual([(await client.get(red)).exports, readdirSync(place.home)], [[], []]);

    const input = client.exportInput(red, { outputPath: inside("new folder/film.mp4") });
    const job = await client.ended((await client.call("motion_export_request", input)).job);
    assertVideo(job, RED);
    assert.deepEqual([job.outputPath, readdirSync(inside("new folder"))], [input.outputPath, ["film.mp4"]]);
    assert.deepEqual(readFileSync(job.outputPath), readFileSync(job.path));
    assert.equal((await client.call("motion_export_request", input)).replayed, true, "its own copy is no obstacle");
    writeFileSync(job.outputPath, "changed in place");
    assertVideo(job, RED);
    assert.equal(readFileSync(inside("taken.mp4"), "utf8"), "mine");
  });

  test("leaves a file that appears at its outputPath meanwhile, and says so @slow", async (t) => {
    const scene = await begin(t);
    const outputPath = join(scene.place.workspace, "film.mp4");
    const { job, open } = await holdAt(scene, "verifying", { outputPath });
    writeFileSync(outputPath, "mine");
    open();
    const done = await scene.client.ended(job);
    assertVideo(done, RED);
    assert.equal(done.outputPath, undefined);
    assert.match(done.outputError.message, /film\.mp4/);
    assert.deepEqual([readFileSync(outputPath, "utf8"), readdirSync(scene.place.workspace)], ["mine", ["film.mp4"]]);
  });

  test("is served at its downloadUrl, whole or in ranges, under a name that a title cannot abuse", async (t) => {
    const { client, red } = await begin(t, { title: '../é"; x=1\r\nSet-Cookie: a=b\\#?%' });
    const job = await client.export(red);
    const bytes = readFileSync(job.path);
    const whole = await fetch(job.downloadUrl);
    assert.deepEqual([whole.status, whole.headers.get("content-type")], [200, "video/mp4"]);
    assert.deepEqual(Buffer.from(await whole.arrayBuffer()), bytes);
    assert.equal(whole.headers.get("set-cookie"), null);
    const [, name] = /^attachment; filename\*=UTF-8''([\w%.-]+)$/.exec(whole.headers.get("content-disposition"));
    assert.match(decodeURIComponent(name), /^[^/\\\r\n]*é[^/\\\r\n]*\.mp4$/);

    const range = (wanted) => fetch(job.downloadUrl, { headers: { range: `bytes=${wanted}` } });
    const part = await range("100-199");
    assert.deepEqual([part.status, part.headers.get("content-range")], [206, `bytes 100-199/${bytes.length}`]);
    assert.deepEqual(Buffer.from(await part.arrayBuffer()), bytes.subarray(100, 200));
    assert.deepEqual(Buffer.from(await (await range("-10")).arrayBuffer()), bytes.subarray(-10));
    assert.equal((await range(`${bytes.length}-`)).status, 416);
    assert.equal((await fetch(job.downloadUrl.replace(/[0-9a-f]{32}/, "0".repeat(32)))).status, 404);
  });

  test("reports how far it is within the making of a GIF @slow", async (t) => {
    const { place, client, red, hook } = await begin(t);
    // Each of FFmpeg's two passes does its work, and then waits for its file.
    const go = (name) => join(place.root, `go-${name}`);
    hook("joining", `"$real" "$@"; for last; do :; done; until [ -e "${go("$last")}" ]; do sleep 0.05; done; exit`);
    const job = await client.startExport(red, { format: "gif" });
    for (const [output, progress] of [
      ["palette.png", 0.61],
      ["film.gif", 0.85],
    ]) {
      await until(`${output} is reported`, async () => (await client.job(job)).progress >= progress);
      const held = await client.job(job);
      assert.deepEqual([held.stage, held.progress], ["joining", progress]);
      writeFileSync(go(output), "");
    }
    assertVideo(await client.ended(job), RED);
  });

  test("has others wait their turn, in any project and through any server, and those can be cancelled", async (t) => {
    const scene = await begin(t);
    const { place, client, red } = scene;
    const second = await connect(place);
    const page = short(fill("var(--tint)"), { after: "<script></script>" });
    const other = await second.write(await second.create(), { "index.html": page });
    const { job, open } = await holdAt(scene, "loading");
    const waiting = [];
    for (const tint of ["#000", "#00f", "#0f0"]) waiting.push(await second.startExport(other, { variables: { tint } }));
    await second.close();
    const places = async () =>
      (await Promise.all(waiting.map((one) => client.job(one)))).map((one) => one.queuePlace ?? one.state);
    assert.deepEqual(await places(), [1, 2, 3]);
    assert.deepEqual(
      [waiting[1].state, waiting[1].variables, waiting[1].size],
      ["pending", { tint: "#00f" }, "320x180"],
    );
    await cancel(client, waiting[0]);
    assert.deepEqual(await places(), ["cancelled", 1, 2]);
    open();
    const ended = [await client.ended(waiting[2]), await client.job(waiting[1]), await client.job(job)];
    [GREEN, BLUE, RED].forEach((colour, index) => assertVideo(ended[index], colour));
    assert.equal((await client.get(red)).exports.length, 1);
  });

  test("that waits is taken over by the next server, after the machine has restarted", async (t) => {
    const scene = await begin(t);
    const { place, client, red } = scene;
    const { job } = await holdAt(scene, "loading");
    const outputPath = join(place.workspace, "later.mp4");
    const waiting = await client.startExport(red, { outputPath });
    await until("its worker waits", () => existsSync(join(jobsFolder(place, job), "2/progress.json")));
    const workers = processesOf(place).filter(({ command }) => command.includes("export-worker"));
    for (const signal of ["SIGSTOP", "SIGKILL"]) workers.forEach(({ pid }) => process.kill(pid, signal));
    await client.close();
    await until("all have gone", () => processesOf(place).length === 0);
    const next = await connect(place);
    assertVideo({ ...(await next.ended(waiting)), path: outputPath }, RED);
    assert.equal((await next.job(job)).error.code, "WORKER_LOST");
  });

  test("tells the time that it has left @slow", async (t) => {
    const { client, red } = await begin(t);
    const long = await client.write(red, { "index.html": film(fill("#f00"), { root: { duration: 3000 } }) });
    const job = await client.startExport(long);
    await until("there is an estimate", async () => (await client.job(job)).secondsLeft > 0);
    await cancel(client, job);
    assert.equal((await client.ended(job)).secondsLeft, undefined);
  });

  test("is replayed with its state refreshed, after an edit and a restart too, and never runs twice", async (t) => {
    const scene = await begin(t);
    const { place, client, red } = scene;
    const { job, request, open } = await holdAt(scene, "loading");
    const replay = async (through) => {
      const again = await through.call("motion_export_request", request);
      assert.deepEqual([again.replayed, again.job.id], [true, job.id]);
      return again.job;
    };
    assert.equal((await replay(client)).state, "running");
    await client.refused("REQUEST_ID_CONFLICT", "motion_export_request", { ...request, quality: "high" });
    open();
    await client.ended(job);
    await client.write(red, { "index.html": BROKEN });
    await client.close();

    const next = await connect(place);
    const done = await replay(next);
    assertVideo(done, RED);
    assert.deepEqual(Buffer.from(await (await fetch(done.downloadUrl)).arrayBuffer()), readFileSync(done.path));
    assert.equal((await next.get(red)).exports.length, 1);
  });

  test("takes a review only once completed, in its own project and for its own version @slow", async (t) => {
    const scene = await begin(t);
    const { client, red } = scene;
    const { job, open } = await holdAt(scene, "loading");
    const { projectId, versionId } = job;
    const review = {
      objectId: "film",
      versionId,
      conclusion: "passed",
      evidence: "It is red.",
      source: "user",
      range: { start: 0, end: 0.1 },
    };
    const input = { action: "record_review", projectId, requestId: "review", jobId: job.id, review };
    const refused = async (code, field, change) =>
      assert.match((await client.refused(code, "motion_export_request", { ...input, ...change })).message, field);
    await refused("INVALID_ARGUMENT", /jobId/);
    open();
    await client.ended(job);
    const broken = await client.write(red, { "index.html": BROKEN });
    const failed = await client.export(broken);
    const later = { ...review, versionId: failed.versionId };
    await refused("INVALID_ARGUMENT", /jobId/, { jobId: failed.id, review: later });
    await refused("INVALID_ARGUMENT", /versionId/, { review: later });
    await refused("INVALID_ARGUMENT", /jobId/, { jobId: undefined });
    await refused("INVALID_ARGUMENT", /review/, { review: undefined });
    await refused("INVALID_ARGUMENT", /verifiedUserAdoption/, { review: { ...review, verifiedUserAdoption: true } });
    await refused("JOB_NOT_FOUND", /job/, { projectId: (await client.create()).projectId });

    const stored = (await client.call("motion_export_request", input)).review;
    assert.deepEqual(stored, { ...stored, ...review, jobId: job.id, verifiedUserAdoption: false });
    const again = await client.call("motion_export_request", input);
    assert.deepEqual([again.replayed, again.review], [true, stored]);
    const after = await client.get(red);
    assert.deepEqual([after.reviews, after.exports.length, after.currentVersionId], [[stored], 2, failed.versionId]);
  });

  test("is found however old, after a restore too, but never through another project @slow", async (t) => {
    const { client, created, red } = await begin(t);
    const first = await client.export(red);
    const broken = await client.write(red, { "index.html": BROKEN });
    for (let count = 0; count < 11; count++) await client.export(broken);
    await client.restore(broken, created.currentVersionId);
    const { exports, exportsTruncated } = await client.get(red);
    assert.deepEqual([exports.some(({ id }) => id === first.id), exportsTruncated.total], [false, 12]);
    assert.deepEqual(await client.job(first), first);
    assertVideo(first, RED);

    // Its first job has the same number.
    const own = await client.export(await client.write(await client.create(), { "index.html": BROKEN }));
    for (const id of [first.id, randomUUID()]) {
      await client.refused("JOB_NOT_FOUND", "motion_get_project", { projectId: own.projectId, exportJobId: id });
      await client.refused("JOB_NOT_FOUND", "motion_export_cancel", cancelInput({ ...own, id }));
    }
    assert.deepEqual(await cancel(client, own), own, "a failed job stays failed");
  });

  test("is waited for with waitSeconds, which sends progress and does not hold up edits", async (t) => {
    const scene = await begin(t);
    const { client, red } = scene;
    const { job, open } = await holdAt(scene, "verifying");
    const input = { projectId: job.projectId, exportJobId: job.id, include: [] };
    await client.refused("INVALID_ARGUMENT", "motion_get_project", { ...input, waitSeconds: 46 });
    assert.equal((await client.job(job, { waitSeconds: 0.1 })).state, "running");

    const reports = [];
    const onprogress = (report) => reports.push(report);
    const waiting = client.call("motion_get_project", { ...input, waitSeconds: 45 }, { onprogress });
    await until("two reports have come", () => reports.length >= 2);
    assert.match(reports[1].message, /verifying/);
    assert.ok(reports[1].progress > reports[0].progress);
    const edited = await client.write(red, { "notes.md": "Written during the wait." });
    open();
    const result = await waiting;
    assertVideo(result.job, RED);
    assert.equal(result.revision, edited.revision);
  });

  test("that is pending is cancelled at once, and its worker renders nothing @slow", async (t) => {
    const { place, client, red, gate } = await begin(t);
    const browser = gate("loading");
    // The server starts through a link, so strace stops only the worker, as soon as that has started.
    const binary = join(place.root, "link");
    symlinkSync(BINARY, binary);
    const through = ["strace", "-f", "-o", "/dev/null", "-P", realpathSync(BINARY), "--inject=execve:signal=SIGSTOP"];
    const traced = await connect(place, { binary, through, args: wrapPrograms(place).args });
    const job = await traced.startExport(red);
    assert.deepEqual([job.state, job.stage, job.progress], ["pending", "queued", 0]);
    assertNoVideo(place, await cancel(client, job), "cancelled");

    const worker = await until("the worker is there", () => workerOf(place));
    await until("the worker has gone", () => {
      try {
        return !process.kill(worker, "SIGCONT");
      } catch {
        return true;
      }
    });
    assertNoVideo(place, await client.job(job), "cancelled");
    assert.equal(browser.held(), false);
    browser.open();
    assertVideo(await client.export(red), RED);
  });

  test("is cancelling, and holds up the next, for as long as its processes live @slow", async (t) => {
    const scene = await begin(t);
    const { place, client, red } = scene;
    const { job, pid } = await holdAt(scene, "encoding");
    const worker = workerOf(place);
    await stop(worker);
    const input = cancelInput(job);
    assert.equal((await client.call("motion_export_cancel", input)).job.state, "cancelling");
    assert.equal((await cancel(client, job)).state, "cancelling");
    assert.ok(existsSync(`/proc/${pid}`));
    const next = await client.startExport(red);
    assert.equal(next.queuePlace, 1);
    await cancel(client, next);

    process.kill(worker, "SIGCONT");
    assertNoVideo(place, await client.ended(job), "cancelled");
    const again = await client.call("motion_export_cancel", input);
    assert.deepEqual([again.replayed, again.job.state], [true, "cancelled"]);
    await client.refused("REQUEST_ID_CONFLICT", "motion_export_cancel", { ...input, jobId: randomUUID() });
  });

  for (const stage of ["loading", "encoding", "joining", "verifying"]) {
    test(`cancelled while ${stage} leaves no process and no partial file, and the next works${slowIf(stage !== "encoding")}`, async (t) => {
      const scene = await begin(t);
      const { place, client, red } = scene;
      const { job, open, pid } = await holdAt(scene, stage, { outputPath: join(place.workspace, "film.mp4") });
      assert.match((await cancel(client, job)).state, /^cancell(ing|ed)$/);
      assertNoVideo(place, await client.ended(job), "cancelled");
      assert.equal(existsSync(`/proc/${pid}`), false, "cancelled comes after the held program's exit");
      await assertNothingLeft(place);
      assert.deepEqual(
        readdirSync(jobsFolder(place, job), { recursive: true }).filter((name) => name.endsWith(".partial")),
        [],
      );
      open();
      const next = await client.export(red);
      assert.deepEqual(await cancel(client, next), next, "a completed job stays completed");
      assertVideo(await client.job(next), RED);
    });
  }

  test("fails clearly without a browser, and a server that has one exports the same version", async (t) => {
    const options = (place) => ({ args: ["--chromium", join(place.root, "no-such-browser")] });
    const { place, client, red } = await begin(t, { options });
    const job = await client.export(red);
    assertNoVideo(place, job, "failed", "BROWSER_UNAVAILABLE");
    assert.match(job.error.message, /no-such-browser.*--chromium/s);
    assertVideo(await (await connect(place)).export(red), RED);
  });

  for (const [what, stage, code, message, script] of [
    ["a failed encoder", "encoding", "ENCODER_FAILED", /out of ink/, "echo 'out of ink' >&2; exit 1"],
    [
      "a file cut short by an encoder that exits with 0",
      "joining",
      "VERIFICATION_FAILED",
      /picture_decodes/,
      `"$real" "$@"; for last; do :; done; truncate -s -40 "$last"; exit 0`,
    ],
  ]) {
    test(`fails clearly on ${what}, and loses neither source nor an earlier video${slowIf(stage === "joining")}`, async (t) => {
      const { place, client, red, hook } = await begin(t);
      const earlier = await client.export(red);
      const blue = await client.write(red, { "index.html": short(fill("#00f")) });
      const mend = hook(stage, script);
      const job = await client.export(blue, { outputPath: join(place.workspace, "film.mp4") });
      assert.deepEqual([job.state, job.error?.code, job.path, job.downloadUrl], ["failed", code, undefined, undefined]);
      assert.match(job.error.message, message);
      assert.equal(
        job.verification.some(({ passed }) => !passed),
        code === "VERIFICATION_FAILED",
      );
      await assertNothingLeft(place);
      assertVideo(await client.job(earlier), RED);
      mend();
      assertVideo(await client.export(blue), BLUE);
    });
  }

  for (const [what, leave] of [
    ["its client's exit", (client) => client.close()],
    ["SIGKILL of its server's process group", (client) => process.kill(-client.pid, "SIGKILL")],
  ]) {
    test(`survives ${what}, and another client finds it`, async (t) => {
      const scene = await begin(t, { options: () => ({ through: ["setsid"] }) });
      const { place, client, red } = scene;
      const { job, open } = await holdAt(scene, "encoding");
      await leave(client);
      await until("the server has gone", () => !existsSync(`/proc/${client.pid}`));
      const next = await connect(place);
      const [found] = (await next.get(red)).exports;
      assert.deepEqual([found.id, found.state], [job.id, "running"]);
      open();
      assertVideo(await next.ended(found), RED);
      await assertNothingLeft(place);
    });
  }

  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`whose worker gets ${signal} is failed, leaves no children, and frees the queue${slowIf(signal === "SIGTERM")}`, async (t) => {
      const scene = await begin(t);
      const { place, client, red } = scene;
      const { job, open } = await holdAt(scene, "encoding");
      process.kill(workerOf(place), signal);
      const lost = await client.ended(job);
      assertNoVideo(place, lost, "failed", "WORKER_LOST");
      assert.match(lost.error.message, /again/);
      await assertNothingLeft(place);
      open();
      assertVideo(await client.export(red), RED);
      assert.deepEqual(await client.job(job), lost);
    });
  }

  test("whose worker has long been silent is failed, frees the queue, and stays failed if it wakes @slow", async (t) => {
    const scene = await begin(t);
    const { place, client, red } = scene;
    const { job, open } = await holdAt(scene, "verifying");
    const worker = workerOf(place);
    await stop(worker);
    const path = join(jobsFolder(place, job), "1/progress.json");
    const lastHeard = (reportedMs) =>
      writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), reportedMs }));
    lastHeard(Date.now());
    assert.equal((await client.job(job)).state, "running");
    lastHeard(Date.now() - 31_000);
    const stalled = await client.job(job);
    assertNoVideo(place, stalled, "failed", "WORKER_STALLED");

    open();
    const next = await client.export(red);
    assertVideo(next, RED);
    process.kill(worker, "SIGCONT");
    await assertNothingLeft(place);
    assert.deepEqual(await client.job(job), stalled);
    assert.equal(existsSync(join(dirname(path), "film.mp4")), false);
  });

  test("finishes when the binary is replaced, and the connection keeps its binding and request ids @slow", async (t) => {
    const options = (place) => {
      copyFileSync(BINARY, join(place.root, "motionbox"));
      return { binary: join(place.root, "motionbox") };
    };
    const scene = await begin(t, { options });
    const { place, client, red } = scene;
    const { previewUrl } = await client.call("motion_open_preview", { projectId: red.projectId });
    await client.create();
    const { job, request, open } = await holdAt(scene, "encoding");
    renameSync(writeScript(place, "upgrade", "exit 1"), join(place.root, "motionbox"));
    open();
    assertVideo(await client.ended(job), RED);

    const bound = await client.call("motion_open_preview", {});
    assert.deepEqual([bound.projectId, bound.previewUrl], [red.projectId, previewUrl]);
    assert.equal((await fetch(previewUrl)).status, 200);
    const again = await client.call("motion_export_request", request);
    assert.deepEqual([again.replayed, again.job.id], [true, job.id]);
    assertVideo(await client.export(await client.write(red, { "index.html": short(fill("#00f")) })), BLUE);
  });
});
