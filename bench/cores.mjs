// Measures the share of an export that more cores do not speed up, and predicts its time on 16 by Amdahl's law.
// Usage: node bench/cores.mjs
// MOTIONBOX_BIN names the program to time. It needs Linux's taskset, and two cores. The report goes to stdout.
import { availableParallelism } from "node:os";
import { GSAP, prepareFilm } from "./films.mjs";
import { MOTIONBOX, machineLine, mediansInTurn, printTable, timeProcess, withTempDir } from "./measure.mjs";

const PREDICTED_CORES = 16;

await withTempDir(async (dir) => {
  /** @type {string[][]} */
  const rows = [];
  const cores = availableParallelism();
  for (const name of /** @type {const} */ (["launch", "particles", "footage"])) {
    const film = prepareFilm(name, dir, GSAP);
    const render = [MOTIONBOX, "render", film, "--out", `${film}.mp4`, "--no-cache"];
    const [one, all] = await mediansInTurn(3, [
      () => timeProcess("taskset", ["--cpu-list", "0", ...render]),
      () => timeProcess(render[0], render.slice(1)),
    ]);
    const serial = (all / one - 1 / cores) / (1 - 1 / cores);
    const predicted = one * (serial + (1 - serial) / PREDICTED_CORES);
    const [first, second, third] = [one, all, predicted].map((seconds) => `${seconds.toFixed(1)} s`);
    rows.push([name, first, second, `${Math.round(100 * serial)}%`, third]);
  }
  console.log(`${machineLine()}\n`);
  printTable(["Film", "1 core", `${cores} cores`, "Serial share", `${PREDICTED_CORES} cores, predicted`], rows);
});
