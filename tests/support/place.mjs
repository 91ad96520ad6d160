// A temporary place for one test, and the binary run in it with a cleared environment.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = process.env.MOTIONBOX_BIN ?? join(ROOT, "target/debug/motionbox");

/** Whether this is `make test-all`, in which sweeps have their whole breadth. */
export const WIDE = Boolean(process.env.WIDE);

/** A test that is too large for every run, and is part of `make test-all`. */
export const wideTest = (...parts) => WIDE && test(...parts);

/** For the end of a test's name. `make test` leaves those with `@slow` to `make test-all`. */
export const slowIf = (isSlow) => (isSlow ? " @slow" : "");

/** The path of the first of these programs that is on PATH. */
export function located(names) {
  const script = `for name in ${names}; do command -v $name && exit; done; echo "${names} is missing" >&2; exit 1`;
  return execFileSync("sh", ["-c", script], { encoding: "utf8" }).trim();
}

export const CHROMIUM = process.env.MOTIONBOX_CHROMIUM ?? located("chromium google-chrome chromium-browser");
export const HEADLESS_SHELL = located("chromium-headless-shell chrome-headless-shell");

/** For a test that needs a whole Chromium. Unless the run is wide, the others take the shell, which starts sooner. */
export const WINDOWED = { browser: CHROMIUM };

/** Shared, so that each component is compiled once for the whole run. */
export const CACHE = join(ROOT, "target/test-cache");

/**
 * Makes `data`, `workspace`, `home` and `tmp` folders, which go when the test `t` ends.
 * `defer(work)` runs work before that, the last given first.
 */
export function makePlace(t, { browser = WIDE ? CHROMIUM : HEADLESS_SHELL } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "mb-")));
  const [data, workspace, home, tmp] = ["data", "workspace", "home", "tmp"].map((name) => join(root, name));
  for (const folder of [workspace, home, tmp]) mkdirSync(folder);
  const engine = Object.entries(process.env).filter(([name]) =>
    /^(MOTIONBOX_(XVFB|FFMPEG|FFPROBE)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/.test(name),
  );
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: tmp,
    XDG_CACHE_HOME: CACHE,
    // Tests that compare two renders of a film need both to happen.
    MOTIONBOX_RENDER_CACHE_MB: "0",
    MOTION_DATA_DIR: data,
    MOTIONBOX_CHROMIUM: browser,
    ...Object.fromEntries(engine),
  };
  const deferred = [];
  t.after(async () => {
    // One that fails must not leave the others' processes to keep the run alive.
    const failures = [];
    for (const work of deferred.reverse())
      await Promise.resolve()
        .then(work)
        .catch((error) => failures.push(error));
    rmSync(root, { recursive: true, force: true, maxRetries: 20 });
    if (failures.length > 0) throw failures[0];
  });
  return { root, data, workspace, home, tmp, env, defer: (work) => deferred.push(work) };
}

/** Gives a place a cache that is empty but for the compiled components. */
export function useOwnCache(place) {
  place.env.XDG_CACHE_HOME = join(place.home, ".cache");
  const [own, shared] = [place.env.XDG_CACHE_HOME, CACHE].map((top) => join(top, "motionbox/components"));
  for (const folder of [dirname(own), shared]) mkdirSync(folder, { recursive: true });
  symlinkSync(shared, own);
}

/** Leaves a place only these programs, in its `bin`, and no memory of others. */
export function withoutPrograms(place, ...kept) {
  useOwnCache(place);
  place.env.PATH = join(place.root, "bin");
  mkdirSync(place.env.PATH);
  for (const name of kept) symlinkSync(located(name), join(place.env.PATH, name));
  for (const name of ["CHROMIUM", "FFMPEG", "FFPROBE"]) delete place.env[`MOTIONBOX_${name}`];
  return place;
}

/** The `through` of a run that has its own mounts. `$run` in the shell `script` is the binary. */
export const withMounts = (script) => [
  ...["unshare", "--map-root-user", "--mount"],
  ...["sh", "-ec", script.replace("$run", '"$@"'), "sh"],
];

/** Writes `{ path: content }` under `folder`, and returns the folder. */
export function writeFiles(folder, files, options) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, options);
  }
  return folder;
}

/** Writes an executable shell script in the place, and returns its path. */
export function writeScript(place, name, body) {
  return join(writeFiles(place.root, { [name]: `#!/bin/sh\n${body}\n` }, { mode: 0o755 }), name);
}

/**
 * Starts the binary. `ended` resolves to `{ status, signal, stdout, stderr }`.
 * `through` is a command line that runs it, such as strace's.
 */
export function start(place, args, { env = {}, input = "", through = [], cwd = place.workspace } = {}) {
  const [program, ...rest] = [...through, BINARY, ...args];
  const child = spawn(program, rest, { cwd, env: { ...place.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  child.stdin.on("error", () => {}).end(input);
  place.defer(() => child.kill("SIGKILL"));
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => resolve({ status, signal, ...output }));
  });
  return { child, ended };
}

export const run = (place, args, options) => start(place, args, options).ended;

/** Polls until `check` gives something truthy, and returns that. The limit only ends a hang. */
export async function until(what, check, limitMs = 120_000) {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await sleep(20);
  }
}

/** The live processes that were started in this place: `{ pid, command }`. Reads Linux's /proc. */
export function processesOf(place) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const [command, environment] = ["cmdline", "environ"].map((name) =>
          readFileSync(`/proc/${pid}/${name}`, "utf8"),
        );
        return (command + environment).includes(place.root)
          ? [{ pid: Number(pid), command: command.replaceAll("\0", " ") }]
          : [];
      } catch {
        return [];
      }
    });
}

/** State, parent, group, session and so on, or nothing if the process has gone. */
export function statOf(path) {
  try {
    return readFileSync(`/proc/${path}/stat`, "utf8").split(") ").at(-1).split(" ");
  } catch {
    return [];
  }
}

export const isAlive = (pid) => ![undefined, "Z", "X"].includes(statOf(pid)[0]);

/** All the items in a wide run. Otherwise the first, the last, and one in every `step` between, from `offset`. */
export const sample = (items, step, offset = 0) =>
  items.filter((_, index) => WIDE || index % step === offset || index === 0 || index === items.length - 1);

/** Mulberry32: a function that gives a whole number below its argument. */
export function seeded(seed) {
  return (limit) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) % limit;
  };
}

/** Copies a film into a folder, with the files that its links stand for. */
export const copyFilm = (film, folder) => execFileSync("cp", ["-RL", `${film}/.`, folder]);
