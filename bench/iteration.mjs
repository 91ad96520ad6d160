// What a person waits for between edits of `launch`: a re-export, a still and a check.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runHyperFrames } from "./hyperframes.mjs";
import { MOTIONBOX, medianSeconds, timeProcess } from "./measure.mjs";
import { Server } from "./server.mjs";

const [WORD, STILL_AT, WARM_SECONDS] = ["Friday", 7, 0.2];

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
    // Each is of another frame, so that none is answered from a file.
    const still = async () => {
      const start = performance.now();
      await server.call("motion_open_preview", { projectId, stills: [STILL_AT + count++ / 30] });
      return { seconds: (performance.now() - start) / 1000 };
    };
    await still();
    return await medianSeconds(7, still);
  } finally {
    await server.close();
  }
}

/**
 * @param {string} source The film's folder, which is left as it is.
 * @param {import("./hyperframes.mjs").HyperFrames} hyperframes
 * @param {number} theirExport Seconds. HyperFrames renders every frame each time.
 * @param {number} runs
 * @returns {Promise<[what: string, theirs: number, ours: number, least: number][]>}
 */
export async function timeIteration(source, hyperframes, theirExport, runs) {
  const [film, cache] = [`${source}-edited`, `${source}-edited-cache`];
  cpSync(source, film, { recursive: true });
  const [page, count] = [readFileSync(join(film, "index.html"), "utf8"), Math.max(3, runs)];
  const ours = (/** @type {string[]} */ ...args) =>
    timeProcess(MOTIONBOX, args, { env: { ...process.env, XDG_CACHE_HOME: cache } });
  const render = () => ours("render", film, "--out", `${film}.mp4`);
  await render();
  let edits = 0;
  const edited = await medianSeconds(count, () => {
    writeFileSync(join(film, "index.html"), page.replace(WORD, `Day ${++edits}`));
    return render();
  });
  const still = ["--at", String(STILL_AT)];
  const theirs = (/** @type {string[]} */ ...args) => medianSeconds(count, () => runHyperFrames(hyperframes, args));
  return [
    ["re-export, one word changed", theirExport, edited, 8],
    ["re-export, no change", theirExport, await medianSeconds(count, render), 15],
    [
      "a still, cold",
      await theirs("snapshot", film, ...still, "--no-end"),
      await medianSeconds(count, () => ours("look", film, ...still, "--out", `${film}-stills`)),
      3,
    ],
    ["a still, warm, against its target", WARM_SECONDS, await timeWarmStill(film, cache), 1],
    ["check", await theirs("check", film, "--no-cache"), await medianSeconds(count, () => ours("check", film)), 2],
  ];
}
