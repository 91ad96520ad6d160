// Makes HyperFrames' video of a film, with no network, and reuses it while nothing has changed.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { runHyperFrames, setUpHyperFrames } from "../hyperframes.mjs";
import { timeProcess } from "../measure.mjs";
import { hashFolder, WORK } from "./files.mjs";
import { vendorCdnFiles } from "./packages.mjs";

/** @typedef {import("../hyperframes.mjs").HyperFrames & { browserVersion: string }} Reference */

const ENVIRONMENT = {
  NODE_OPTIONS: `--import=${new URL("offline.mjs", import.meta.url)}`,
  NODE_COMPILE_CACHE: join(WORK, "compiled"),
};

const LOCAL_HOSTS_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";

/** @returns {Promise<Reference>} HyperFrames, with a browser that resolves no host name but localhost. */
export async function setUpReference() {
  const hyperframes = setUpHyperFrames(join(WORK, "home"));
  const browser = join(hyperframes.home, basename(hyperframes.browser));
  const command = [hyperframes.browser, LOCAL_HOSTS_ONLY].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  writeFileSync(browser, `#!/bin/sh\nexec ${command.join(" ")} "$@"\n`, { mode: 0o755 });
  const { stdout } = await timeProcess(browser, ["--version"]);
  return { ...hyperframes, browser, browserVersion: stdout.trim() };
}

/**
 * @param {Reference} reference
 * @param {string} film The film's folder, which is left as it is.
 * @param {string} dir Takes the video, the log and the copy of the film that HyperFrames reads.
 * @returns {Promise<string>} The path of the video.
 */
export async function renderReference(reference, film, dir) {
  const video = join(dir, "hyperframes.mp4");
  const keyFile = join(dir, "hyperframes.key");
  const key = `${reference.version}\n${reference.browserVersion}\n${hashFolder(film)}\n`;
  if (existsSync(video) && existsSync(keyFile) && readFileSync(keyFile, "utf8") === key) return video;

  const copy = join(dir, "hyperframes-film");
  for (const stale of [keyFile, video, copy]) rmSync(stale, { recursive: true, force: true });
  cpSync(film, copy, { recursive: true });
  await vendorCdnFiles(copy);
  // One worker makes one ascending pass, which is what defines the picture of a film that depends on its history.
  const args = ["render", copy, "--output", video, "--workers", "1", "--no-low-memory-mode"];
  const { stdout, stderr } = await runHyperFrames(reference, args, ENVIRONMENT);
  writeFileSync(join(dir, "hyperframes.log"), stdout + stderr);
  if (!existsSync(video)) throw new Error("HyperFrames wrote no file.");
  writeFileSync(keyFile, key);
  return video;
}
