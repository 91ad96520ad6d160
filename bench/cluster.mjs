// Times the steps of a plan and Slurm's own overhead, and projects large jobs from them.
// Usage: node bench/cluster.mjs
// It needs a Slurm whose nodes share the temporary folder. MOTIONBOX_BIN names the program to time.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GSAP, prepareFilm } from "./films.mjs";
import { MOTIONBOX, machineLine, printTable, timeProcess, withTempDir } from "./measure.mjs";

const [NODES, SEGMENT, LAUNCH, LONG] = [100, 10, 20, 300];
const TINY = `<div data-composition-id="main" data-no-timeline data-fonts="local" data-width="64" data-height="64"
  data-fps="2" data-duration="2">.</div>`;

await withTempDir(async (root) => {
  const env = { ...process.env, MOTIONBOX_RENDER_CACHE_MB: "0" };
  /** @param {string[]} flags @returns {Promise<number>} */
  const render = async (...flags) => (await timeProcess(MOTIONBOX, ["render", ...flags], { env, cwd: root })).seconds;

  const film = prepareFilm("launch", root, GSAP);
  const plan = await render(film, "--plan", "plan");
  const task =
    ((await render("--plan", "plan", "--segment", "0")) + (await render("--plan", "plan", "--segment", "1"))) / 2;
  const joining = await render("--plan", "plan", "--join", "--out", "launch.mp4");

  // Past its end the film stands still, so two such tasks differ only in how much they replay.
  const page = join(film, "index.html");
  writeFileSync(page, readFileSync(page, "utf8").replace(`data-duration="${LAUNCH}"`, `data-duration="${LONG}"`));
  const last = LONG / SEGMENT - 1;
  await render(film, "--plan", "long");
  const [early, late] = [
    await render("--plan", "long", "--segment", "3"),
    await render("--plan", "long", "--segment", `${last}`),
  ];
  const replay = (late - early) / ((last - 3) * SEGMENT);

  mkdirSync(join(root, "tiny"));
  writeFileSync(join(root, "tiny/index.html"), TINY);
  const cluster = ["--cluster", "slurm", "--cluster-dir", join(root, "shared"), "--segment-seconds", "1"];
  const slurm = (await render("tiny", "--out", "far.mp4", ...cluster)) - (await render("tiny", "--out", "near.mp4"));

  const rounds = Math.ceil(3600 / SEGMENT / NODES);
  /** @type {[string, number][]} */
  const rows = [
    ["Planning launch", plan],
    [`A task of ${SEGMENT} s`, task],
    [`Joining and verifying its ${LAUNCH} s`, joining],
    ["Replaying a minute of it", 60 * replay],
    ["A tiny film on Slurm, over a local export", slurm],
    [
      `Projected: the tasks of an hour on ${NODES} nodes`,
      rounds * (task + slurm / 2) + (replay * 3600 * (rounds + 1)) / 2,
    ],
    ["Projected: its join", (joining * 3600) / LAUNCH],
  ];
  console.log(`${machineLine()}\nOne run of each.\n`);
  printTable(
    ["Step", "Seconds"],
    rows.map(([name, seconds]) => [name, seconds.toFixed(1)]),
  );
});
