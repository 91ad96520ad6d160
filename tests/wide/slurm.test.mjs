// Exports on a real Slurm cluster, and a plan as a Kubernetes Job.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { connect } from "../support/client.mjs";
import { BLUE, GREEN, RED, assertColour, fill, film, frames, level, samples, synthesize } from "../support/media.mjs";
import { BINARY, ROOT, makePlace, run, start, until, writeFiles, writeScript } from "../support/place.mjs";
import { makeFilm } from "../support/render.mjs";
import { CARD } from "../support/rows.mjs";
import { NODES, startSlurm } from "../support/slurm.mjs";

/** No two of its frames are alike, and each depends on all before it. */
const COUNTING = film('<p id="p" style="font: 40px sans-serif"></p><audio src="tone.wav" data-start="0"></audio>', {
  root: { duration: 4, fps: 10, fonts: "local" },
  after:
    "<script>let sum = 0; addEventListener('hf-seek', ({ detail }) => (p.textContent = sum += Math.round(detail.time * 10)))</script>",
});

/** A cluster whose FFmpeg first runs the shell code in the file `hook`, if there is one. */
async function begin(t) {
  const place = makePlace(t);
  const [hook, shared] = [join(place.root, "hook"), join(place.root, "shared 100%")];
  const ffmpeg = writeScript(place, "ffmpeg", `if [ -e ${hook} ]; then . ${hook}; fi\nexec ffmpeg "$@"`);
  const flags = ["--cluster", "slurm", "--cluster-dir", shared, "--segment-seconds", "1"];
  /** Holds the encoders on these nodes. Gives a function that waits until one is held. */
  const hold = (nodes) => {
    const held = join(place.root, "held");
    rmSync(held, { force: true });
    const wait = `touch ${held}; while [ -e ${hook} ]; do sleep 0.1; done`;
    writeFiles(place.root, { hook: `case "$SLURMD_NODENAME $*" in ${nodes}*pipe:0*segment-*) ${wait} ;; esac` });
    return () => until("a task is held", () => existsSync(held));
  };
  const slurm = await startSlurm(place);
  const assertNothingLeft = () =>
    until(
      "nothing is left",
      () => !slurm.ask("squeue", "-h") && NODES.flatMap(slurm.tasksOn).length + readdirSync(shared).length === 0,
    );
  return { place, slurm, hook, hold, assertNothingLeft, flags: [...flags, "--unconfined-ffmpeg", "--ffmpeg", ffmpeg] };
}

test("a node dies in mid-render, and the export has the frames and the sound of a local one", async (t) => {
  const { place, slurm, hold, flags } = await begin(t);
  const folder = makeFilm(place, COUNTING);
  synthesize(join(folder, "tone.wav"), "sine=d=4");
  const render = (out, ...more) =>
    start(place, ["render", folder, "--format", "png", "--opaque", "--out", out, ...more]);
  const held = hold("n2");
  const { ended } = render("cluster", ...flags);
  await held();
  assert.match(slurm.ask("squeue", "-h", "--format=%T %E"), /PENDING afterok:\d+/);
  slurm.killNode("n2");
  const { status, stderr } = await ended;
  assert.deepEqual([status, stderr], [0, "note: 1 of the cluster's tasks had to run again.\n"]);
  await render("local").ended;
  const [ours, local] = ["cluster", "local"].map((name) =>
    readdirSync(join(place.workspace, name)).map((file) => readFileSync(join(place.workspace, name, file))),
  );
  assert.deepEqual([ours.length, new Set(ours.map(String)).size], [41, 41]);
  assert.ok(ours.every((bytes, index) => bytes.equals(local[index])));
  assert.ok(level(samples(join(place.workspace, "cluster/sound.wav")), 0, 4) > -30);
});

test("a server's job shows its progress, is cancelled, and leaves out a node with another FFmpeg", async (t) => {
  const { place, hook, hold, flags, assertNothingLeft } = await begin(t);
  const client = await connect(place, { args: flags });
  const page = film(fill("#f00", 0, 1) + fill("#00f", 1, 2), { root: { duration: 3, fps: 10 } });
  const project = await client.write(await client.create(), { "index.html": page });
  const held = hold("n2");
  const job = await client.startExport(project);
  await held();
  await until("the other node's frames are told", async () => (await client.job(job)).progress > 0.5);
  await client.call("motion_export_cancel", { projectId: job.projectId, requestId: "stop", jobId: job.id });
  assert.equal((await client.ended(job)).state, "cancelled");
  await assertNothingLeft();

  const another = (nodes) =>
    writeFiles(dirname(hook), {
      hook: `case "$SLURMD_NODENAME $*" in ${nodes}" -encoders") ffmpeg "$@" 2>&1 | sed 's/^ffmpeg version /&0./'; exit ;; esac`,
    });
  another("n1");
  const done = await client.export(project);
  assert.match(String(done.notices ?? done.error.message), /The node n1 was left out: this machine's FFmpeg is 0\./);
  frames(done.path).forEach(({ at }, index) => assertColour(at(9, 9), index < 10 ? RED : BLUE));
  assert.ok(done.verification.length > 5 && done.verification.every(({ passed }) => passed));
  another("n?");
  const { error } = await client.export(project);
  assert.deepEqual([error.code, /no node is left/.test(error.message)], ["NODE_MISMATCH", true], error.message);
  await assertNothingLeft();
});

test("rows go out as an array, a second run sends nothing, and a killed command leaves no job", async (t) => {
  const { place, slurm, hook, hold, flags, assertNothingLeft } = await begin(t);
  const rows = Array.from({ length: 12 }, (_, at) => `${at === 2 ? "boom" : at},${at < 11 ? "#f00" : "#0f0"}`);
  writeFiles(place.workspace, { "rows.csv": ["name,tint", ...rows].join("\n") });
  const args = ["render", makeFilm(place, CARD), "--rows", "rows.csv", "--out", "out/{name}.mp4", ...flags];
  const held = hold("n");
  const { child } = start(place, args);
  await held();
  child.kill("SIGKILL");
  await assertNothingLeft();
  rmSync(hook);

  const { stderr } = await run(place, args);
  assert.match(stderr, /row 3: .*it went off[^]*11 made, 0 there already, 1 failed/);
  assertColour(frames(join(place.workspace, "out/11.mp4"))[9].at(9, 9), GREEN);
  assertColour(frames(join(place.workspace, "out/0.mp4"))[9].at(9, 9), RED);
  writeFiles(place.workspace, { "rows.csv": ["name,tint", ...rows.toSpliced(2, 1)].join("\n") });
  slurm.ask("scontrol", "update", "PartitionName=all", "State=INACTIVE");
  assert.match((await run(place, args)).stderr, /0 made, 11 there already, 0 failed/);
  assert.match((await run(place, [...args, "--no-cache"])).stderr, /CLUSTER_FAILED: sbatch failed: .*partition/);
});

test("a plan's Kubernetes Job fits the schema, and its command renders the film from the plan's folder alone", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, film(fill("#f00", 0, 1) + fill("#00f", 1, 1), { root: { duration: 2, fps: 5 } }));
  await run(place, [
    "render",
    folder,
    "--plan",
    "plan",
    "--segment-seconds",
    "1",
    "--kubernetes",
    "example/motionbox:1",
  ]);
  rmSync(folder, { recursive: true });
  const mounted = join(place.root, "mounted");
  renameSync(join(place.workspace, "plan"), mounted);
  const text = readFileSync(join(mounted, "job.json"), "utf8");
  const isValid = (json) => {
    const path = join(writeFiles(place.root, { "job.yaml": json }), "job.yaml");
    return spawnSync(join(ROOT, ".tools/python/bin/kubernetes-validate"), ["--strict", path]).status === 0;
  };
  assert.deepEqual([text, text.replace("completionMode", "mode")].map(isValid), [true, false]);
  assert.match(readFileSync(join(mounted, "Containerfile"), "utf8"), /^FROM /m);

  const { completions, template } = JSON.parse(text).spec;
  const [{ command, args, env }] = template.spec.containers;
  const own = { ...place.env, ...Object.fromEntries(env.map(({ name, value }) => [name, value])) };
  own.PATH = `${dirname(BINARY)}:${own.PATH}`;
  for (let index = 0; index < completions; index++)
    execFileSync(command[0], [...command.slice(1), ...args], {
      cwd: mounted,
      env: { ...own, JOB_COMPLETION_INDEX: index },
    });
  frames(join(mounted, "film.mp4")).forEach(({ at }, index) => assertColour(at(9, 9), index < 5 ? RED : BLUE));
});
