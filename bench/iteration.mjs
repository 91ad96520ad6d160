// What a person waits for between edits: a re-export, a still and a check.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runHyperFrames } from "./hyperframes.mjs";
import { MOTIONBOX, medianSeconds, timeProcess } from "./measure.mjs";
import { Server } from "./server.mjs";

/** @typedef {[what: string, theirs: number, ours: number, least: number]} Timed */

const [STILL_AT, WARM_SECONDS] = [7, 0.2];
/** All over `launch`, and in no order. */
const WARM_STILLS = [7, 19, 1, 13, 4, 16, 10, 8];

/** @type {Record<string, [what: string, old: string, fresh: (count: number) => string, least: number][]>} Each changes a quarter of its film. */
const EDITS = {
  launch: [
    ["one word", "Friday", (count) => `Day ${count}`, 15],
    ["one scene's CSS rule", "#5eead4", (count) => `#5e${count}0d4`, 10],
  ],
  particles: [
    [
      "one scene's canvas code",
      "4 + (i % 9)",
      (count) => `(clock.t >= 2.5 && clock.t < 5 ? ${4 + count} : 4) + (i % 9)`,
      5,
    ],
  ],
};

/**
 * @param {string} film
 * @param {string} cache
 * @returns {Promise<number>} The seconds of a server's stills after its first.
 */
async function timeWarmStill(film, cache) {
  const server = await new Server(`${film}-data`, cache, ["--workspace", film]).connect();
  try {
    const about = { requestId: "one", projectType: "natural_language", title: "Launch", requirements: "A benchmark." };
    const { projectId } = await server.call("motion_create_project", { ...about, fromDirectory: film });
    let count = 0;
    const still = async () => {
      // An agent reads one still before it asks for the next.
      await sleep(500);
      const start = performance.now();
      await server.call("motion_open_preview", { projectId, stills: [WARM_STILLS[count++]] });
      return { seconds: (performance.now() - start) / 1000 };
    };
    await still();
    return await medianSeconds(7, still);
  } finally {
    await server.close();
  }
}

/** @param {string} cache @param {string[]} args */
const ours = (cache, args) => timeProcess(MOTIONBOX, args, { env: { ...process.env, XDG_CACHE_HOME: cache } });

/**
 * @param {string} name
 * @param {string} source The film's folder, which is left as it is.
 * @param {number} theirExport Seconds. HyperFrames renders every frame each time.
 * @param {number} runs
 * @returns {Promise<Timed[]>}
 */
export async function timeEdits(name, source, theirExport, runs) {
  if (!EDITS[name]) return [];
  const [film, count] = [`${source}-edited`, Math.max(3, runs)];
  cpSync(source, film, { recursive: true });
  const page = readFileSync(join(film, "index.html"), "utf8");
  const render = () => ours(`${film}-cache`, ["render", film, "--out", `${film}.mp4`]);
  await render();
  /** @type {Timed[]} */
  const rows = [];
  for (const [what, old, fresh, least] of EDITS[name]) {
    let edits = 0;
    const seconds = await medianSeconds(count, () => {
      writeFileSync(join(film, "index.html"), page.replace(old, fresh(++edits)));
      return render();
    });
    rows.push([`re-export after ${what}`, theirExport, seconds, least]);
  }
  return [...rows, ["re-export, no change", theirExport, await medianSeconds(count, render), 15]];
}

/**
 * @param {string} film `launch`.
 * @param {import("./hyperframes.mjs").HyperFrames} hyperframes
 * @param {number} runs
 * @returns {Promise<Timed[]>}
 */
export async function timeLooks(film, hyperframes, runs) {
  const [cache, count, still] = [`${film}-looks`, Math.max(3, runs), ["--at", String(STILL_AT)]];
  const own = (/** @type {string[]} */ ...args) => medianSeconds(count, () => ours(cache, args));
  const theirs = (/** @type {string[]} */ ...args) => medianSeconds(count, () => runHyperFrames(hyperframes, args));
  const theirStill = await theirs("snapshot", film, ...still, "--no-end");
  return [
    ["a still, cold", theirStill, await own("look", film, ...still, "--out", `${film}-stills`), 3],
    ["a still, warm", theirStill, await timeWarmStill(film, cache), Math.min(20, theirStill / WARM_SECONDS)],
    ["check", await theirs("check", film, "--no-cache"), await own("check", film), 3],
  ];
}
