// Times the Studio's two waits: a save until it shows, and a comment until the agent has it. Exits with 1 on a miss.
// Usage: node bench/studio.mjs
// MOTIONBOX_BIN names the program to time, and MOTIONBOX_CHROMIUM the browser.
// The report goes to stdout and progress to stderr.
/* global document, MutationObserver */
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { machineLine, median, printTable, withTempDir } from "./measure.mjs";
import { Server } from "./server.mjs";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ name: string, times: number[], limit: number }} Row */

const MAX_SAVE_MS = 300;
const MAX_COMMENT_MS = 100;
const SAMPLES = 20;
/** Long enough for the last sample's work to end, and for a new waiter to start. */
const SETTLE_MS = 500;

/** The same clock in this process and in the page. */
const now = () => performance.timeOrigin + performance.now();

/** @param {number} sample @returns {string} Four scenes on a GSAP timeline, at 1080p. */
function film(sample) {
  const scenes = [0, 1, 2, 3].map(
    (at) => `<section data-start="${at * 3}" data-duration="3"><h1>Scene ${at}, take ${sample}</h1></section>`,
  );
  return `<!doctype html>
<script src="gsap.min.js"></script>
<style>section { inset: 0; display: grid; place-items: center; background: #10131c; color: white; font: 60px serif }</style>
<div data-composition-id="main" data-width="1920" data-height="1080" data-duration="12">${scenes.join("\n")}</div>
<script>
  window.__timelines.main = gsap.timeline({ paused: true }).from("h1", { y: 80, opacity: 0, duration: 1, stagger: 3 });
</script>`;
}

/**
 * From the file's write until the new film, already painted at the playhead, takes the old one's place.
 * @param {Page} page
 * @param {string} path The film's folder.
 * @param {number} sample
 * @returns {Promise<number>}
 */
async function timeSave(page, path, sample) {
  const watch = await page.evaluateHandle(() => {
    const old = /** @type {HTMLElement} */ (document.querySelector("iframe"));
    const swapped = new Promise((resolve) => {
      const check = () => old.isConnected || resolve(performance.timeOrigin + performance.now());
      new MutationObserver(check).observe(/** @type {Node} */ (old.parentNode), { childList: true });
    });
    return { swapped };
  });
  await sleep(SETTLE_MS);
  const start = now();
  writeFileSync(join(path, "index.html"), film(sample));
  return (await watch.evaluate(({ swapped }) => swapped)) - start;
}

/**
 * From the key that sends the comment until the tool's result is at the client.
 * @param {Page} page
 * @param {Server} server
 * @param {string} path
 * @returns {Promise<number>}
 */
async function timeComment(page, server, path) {
  const arrival = server.call("om_inbox_next", { path, timeout_s: 60 }).then((result) => ({ result, time: now() }));
  await page.keyboard.press("c");
  await page.locator("#surface").click();
  await page.locator("#subject", { hasText: "index.html" }).waitFor();
  await page.keyboard.insertText("Make this larger.");
  await page.keyboard.down("Control");
  await sleep(SETTLE_MS);
  const start = now();
  await page.keyboard.press("Enter");
  const { result, time } = await arrival;
  await page.keyboard.up("Control");
  if (!result.comment) throw new Error("The comment did not arrive.");
  await server.call("om_done", { path, message: "Done." });
  return time - start;
}

/**
 * @param {string} name
 * @param {number} limit
 * @param {(sample: number) => Promise<number>} time
 * @returns {Promise<Row>} Without a first run, which warms up.
 */
async function measure(name, limit, time) {
  console.error(`Measuring: ${name}`);
  const times = [];
  for (let sample = 1; sample <= SAMPLES + 1; sample++) times.push(await time(sample));
  return { name, limit, times: times.slice(1) };
}

/** @param {Row[]} rows */
function report(rows) {
  /** @type {(row: Row) => boolean} */
  const isMet = ({ times, limit }) => median(times) <= limit;
  console.log(machineLine());
  console.log(
    `Times: ${SAMPLES} samples each, on a 12 s 1080p GSAP film paused at 4 s. The target is for the median.\n`,
  );
  printTable(
    ["Measure", "Median", "Worst", "At most", "Target"],
    rows.map((row) => [
      row.name,
      ...[median(row.times), Math.max(...row.times), row.limit].map((ms) => `${ms.toFixed(0)} ms`),
      isMet(row) ? "met" : "MISSED",
    ]),
  );
  if (!rows.every(isMet)) process.exitCode = 1;
}

/**
 * @param {string} root
 * @returns {Promise<void>}
 */
async function main(root) {
  const path = join(root, "film");
  mkdirSync(path);
  copyFileSync(new URL("../node_modules/gsap/dist/gsap.min.js", import.meta.url), join(path, "gsap.min.js"));
  writeFileSync(join(path, "index.html"), film(0));
  const executablePath = process.env.MOTIONBOX_CHROMIUM ?? String(execFileSync("which", ["chromium"])).trim();
  const browser = await chromium.launch({ executablePath });
  const server = new Server(join(root, "data"), join(root, "cache"), ["--profile", "om", "--workspace", path]);
  try {
    await server.connect();
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto((await server.call("om_studio_start", { path, open: false })).url);
    await page.locator("#scrub").fill("120");
    report([
      await measure("A save shows in the open preview", MAX_SAVE_MS, (sample) => timeSave(page, path, sample)),
      await measure("A comment reaches a waiting om_inbox_next", MAX_COMMENT_MS, () => timeComment(page, server, path)),
    ]);
  } finally {
    await browser.close();
    await server.close();
  }
}

try {
  await withTempDir(main);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
