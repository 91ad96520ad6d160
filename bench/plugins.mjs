// Times a server's start with many third-party tools, and a call of one. Exits with 1 on a missed target.
// Usage: node bench/plugins.mjs
// MOTIONBOX_BIN names the program to time.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { MOTIONBOX, machineLine, median, printTable, timeProcess, withTempDir } from "./measure.mjs";
import { Server } from "./server.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const TOOLS = 100;
const SAMPLES = 41;
const MAX_MS = 50;

/** @param {() => Promise<unknown>} work @returns {Promise<number>} Milliseconds. */
async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A registry of that many different components, each the tests' fixture with a mark. @param {string} root */
async function writeRegistry(root) {
  const built = join(ROOT, "target/debug/build/motionbox-plugins/wasm32-unknown-unknown/plugin-dev");
  const [registry, file] = [join(root, "tools/registry.json"), join(built, "motionbox_plain_fixture.wasm")];
  const env = { ...process.env, XDG_CACHE_HOME: join(root, "cache") };
  await timeProcess(
    MOTIONBOX,
    ["plugin", "add", file, "--function", "echo", "--function", "divide", "--registry", registry, "--yes"],
    { env },
  );
  const listed = JSON.parse(readFileSync(registry, "utf8")).tools;
  const whole = readFileSync(join(root, "tools", listed[0].component));
  const tools = Array.from({ length: TOOLS }, (_, n) => {
    const [bytes, component] = [Buffer.concat([whole, Buffer.from([0, 3, 1, 120, n])]), `${n}.wasm`];
    writeFileSync(join(root, "tools", component), bytes);
    const own = listed[n % 2];
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    return { ...own, component, sha256, descriptor: { ...own.descriptor, name: `tool_${n}` } };
  });
  writeFileSync(registry, JSON.stringify({ tools }, null, 2));
  return registry;
}

await withTempDir(async (root) => {
  mkdirSync(join(root, "workspace"));
  const flags = ["--registry", await writeRegistry(root), "--workspace", join(root, "workspace")];
  /** @param {(server: Server) => Promise<number>} [measure] @returns {Promise<number>} Its time, or the start's. */
  async function served(measure) {
    const start = performance.now();
    const server = await new Server(join(root, "data"), join(root, "cache"), flags).connect();
    const time = measure ? await measure(server) : performance.now() - start;
    return server.close().then(() => time);
  }
  /** @param {Server} server */
  const call = (server) => timed(() => server.call(`tool_${TOOLS - 1}`, { a: 8 }));
  /** @param {() => Promise<number>} work */
  async function typical(work) {
    const times = [];
    while (times.length < SAMPLES) times.push(await work());
    return median(times);
  }

  rmSync(join(root, "cache"), { recursive: true });
  /** @type {[string, number, boolean?][]} With whether the target holds for it. */
  const rows = [
    ["The first start with an empty cache, which checks every component", await served()],
    ["A tool's first call ever, which compiles it", await served(call)],
    [`Start to the tools/list answer, with ${TOOLS} tools`, await typical(() => served()), true],
    ["A tool's first call in a server", await typical(() => served(call)), true],
    ["A later call", await served((server) => typical(() => call(server))), true],
  ];
  console.log(`${machineLine()}\nTimes at the client. Those with a target are medians of ${SAMPLES}.\n`);
  const verdict = (/** @type {number} */ time) => (time < MAX_MS ? "met" : "MISSED");
  printTable(
    ["Measure", "ms", `Under ${MAX_MS} ms`],
    rows.map(([name, time, hasTarget]) => [name, time.toFixed(1), hasTarget ? verdict(time) : ""]),
  );
  if (rows.some(([, time, hasTarget]) => hasTarget && time >= MAX_MS)) process.exitCode = 1;
});
