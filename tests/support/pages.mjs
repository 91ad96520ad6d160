// Running the commands that a page of the docs shows.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { BINARY, ROOT } from "./place.mjs";

export const blocksOf = (page, language) =>
  [...readFileSync(join(ROOT, page), "utf8").matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(
    ([, code]) => code,
  );

/** Runs a script in the workspace, with the binary and the toolchains at hand. Gives its stdout. */
export async function shell(place, script, { cwd = place.workspace, env = {} } = {}) {
  const rust = { CARGO_HOME: join(homedir(), ".cargo"), RUSTUP_HOME: join(homedir(), ".rustup") };
  const inherited = Object.entries(process.env).filter(([name]) => /^(CARGO_|RUSTUP_|\w+_proxy$)/i.test(name));
  const PATH = [dirname(BINARY), join(ROOT, ".tools/python/bin"), place.env.PATH].join(":");
  const all = { ...rust, ...Object.fromEntries(inherited), ...place.env, PATH, ...env };
  return (await promisify(execFile)("sh", ["-ec", script], { cwd, env: all, maxBuffer: 2 ** 26 })).stdout;
}
