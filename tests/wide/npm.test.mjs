// The npm packages of `make package`, installed by npx from a local registry, with no checkout and no Rust in reach.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { connect } from "../support/client.mjs";
import { BLUE, RED, assertColour, assertNear, film, frames, level, samples, synthesize } from "../support/media.mjs";
import {
  BINARY,
  CHROMIUM,
  ROOT,
  makePlace,
  processesOf,
  until,
  withoutPrograms,
  writeScript,
} from "../support/place.mjs";
import { useRegistry } from "../support/registry.mjs";

test("`npx motionbox connect claude` is the whole set-up", async (t) => {
  const place = withoutPrograms(makePlace(t), "node", "npx", "sh", "ffmpeg", "ffprobe", "Xvfb");
  writeScript(place, "bin/google-chrome", `PATH=/usr/bin:/bin exec ${CHROMIUM} "$@"`);
  delete place.env.MOTION_DATA_DIR;
  const output = { env: { ...process.env, MOTIONBOX_BIN: BINARY }, encoding: "utf8" };
  execFileSync(join(ROOT, "scripts/check-glibc.sh"), [BINARY]);
  const packed = execFileSync(join(ROOT, "scripts/package-npm.sh"), [place.root], output).trim().split("\n");
  const releases = packed.map((path) => {
    const manifest = JSON.parse(execFileSync("tar", ["-xzOf", path, "--occurrence", "package/package.json"]));
    return { name: manifest.name, version: manifest.version, manifest, tarball: readFileSync(path) };
  });
  const registry = await useRegistry(place, releases);
  const env = { ...place.env, npm_config_audit: "false", npm_config_update_notifier: "false" };
  const npx = (...args) => promisify(execFile)("npx", ["-y", "motionbox", ...args], { cwd: place.workspace, env });

  const { stdout } = await npx("connect", "claude");
  assert.match(stdout, /^FFmpeg: .*, version .*\nBrowser: \S+google-chrome$/m);
  assert.equal(registry.take().filter((path) => path.endsWith(".tgz")).length, 2, "only this platform's binary");
  await assert.rejects(npx("render", "nowhere"), { code: 1, stderr: /cannot open the folder/ });

  // The launcher passes a signal on, and ends as the binary does.
  const serving = npx("serve");
  const launcher = await until("it serves", () => {
    const running = processesOf(place).filter(({ command }) => /motionbox serve $/.test(command));
    return (
      running.some(({ command }) => command.startsWith("/")) && running.find(({ command }) => /^node /.test(command))
    );
  });
  process.kill(launcher.pid, "SIGTERM");
  await assert.rejects(serving);
  await until("the binary has gone", () => processesOf(place).length === 0);

  // The client needs neither npm's cache nor Node.
  for (const path of [join(place.home, ".npm"), join(place.root, "bin/node")]) rmSync(path, { recursive: true });
  const { command, args } = JSON.parse(readFileSync(join(place.home, ".claude.json"), "utf8")).mcpServers.motionbox;
  const client = await connect(place, { binary: command, args: args.slice(1) });
  const { projectId } = await client.create();
  const clip =
    "color=red:s=320x180:d=1,drawbox=c=blue:t=fill:enable='gte(t,0.4)'[out0];aevalsrc=0.25*sin(3000*t):d=1[out1]";
  const items = [{ itemId: "clip", sourcePath: synthesize(join(place.root, "clip.mp4"), clip) }];
  const imported = await client.call("motion_import_assets", { projectId, requestId: "clip", items });
  const page = film(`<video src="${imported.items[0].path}"></video>`, { root: { fps: 2 } });
  const job = await client.export(await client.write(imported, { "index.html": page }));
  assert.deepEqual([job.state, job.error, job.notices], ["completed", undefined, undefined]);
  assertColour(
    frames(job.path).flatMap((frame) => frame.at(99, 99)),
    [...RED, ...BLUE],
  );
  assertNear(level(samples(job.path), 0.1, 0.9), -12, 0.5, "the tone");
});
