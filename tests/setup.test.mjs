// `motionbox setup`, on a machine with no browser, against a local stand-in for the download's host.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RED, assertColour, fill, film, frames } from "./support/media.mjs";
import { BINARY, HEADLESS_SHELL, makePlace, run, withoutPrograms, writeFiles, writeScript } from "./support/place.mjs";
import { serveProxy } from "./support/registry.mjs";
import { attemptRender, makeFilm } from "./support/render.mjs";
import { serveFolder, sha256 } from "./support/web.mjs";

/** Requests for any host but loopback reach a proxy that refuses them. */
async function setUp(t) {
  const place = withoutPrograms(makePlace(t), "ffmpeg", "ffprobe");
  const proxy = await serveProxy(place, []);
  Object.assign(place.env, { HTTPS_PROXY: proxy.url, NO_PROXY: "127.0.0.1" });
  // Laid out as Google's ZIP is.
  writeScript(place, "web/chrome-headless-shell-linux64/chrome-headless-shell", `exec ${HEADLESS_SHELL} "$@"`);
  const served = writeFiles(join(place.root, "web"), { "chrome-headless-shell-linux64/locales/en-US.pak": "a" });
  execFileSync("zip", ["-qr", "shell.zip", "."], { cwd: served });
  const web = await serveFolder(place, served);
  const mirror = ["--from", `${web.url}shell.zip`];
  const own = [...mirror, "--sha256", sha256(readFileSync(join(served, "shell.zip")))];
  return { place, proxy, web, mirror, own, browsers: join(place.env.XDG_CACHE_HOME, "motionbox/browsers") };
}

test("nothing is downloaded unasked, and a yes goes to the pinned host", async (t) => {
  const { place, proxy } = await setUp(t);
  assert.match((await attemptRender(place, makeFilm(place, film("")))).stderr, /Run `motionbox setup`/);
  for (const args of [["doctor"], ["connect", "claude"]])
    assert.match((await run(place, args, { input: "y\n" })).stdout, /Run `motionbox setup`/);
  for (const input of ["", "n\n"]) {
    const { status, stderr } = await run(place, ["setup"], { input });
    assert.equal(status, 1);
    assert.match(
      stderr,
      /from https:\/\/storage\.googleapis\.com\/\S+\/\d+(\.\d+){3}\/\S+\.zip.*nothing was downloaded/s,
    );
  }
  assert.deepEqual(proxy.take(), []);
  assert.match((await run(place, ["setup"], { input: "y\n" })).stderr, /cannot fetch/);
  assert.deepEqual(proxy.take(), ["storage.googleapis.com:443"]);
});

test("connect offers the download on a terminal, and connects whatever the answer", async (t) => {
  const { place, proxy } = await setUp(t);
  const through = [execFileSync("which", ["script"], { encoding: "utf8" }).trim(), "-qec"];
  const connect = (input) =>
    run(place, ["/dev/null"], {
      through: ["/bin/sh", "-c", `exec ${through.join(" ")} "$0 connect claude" $1`],
      input,
    });
  const declined = await connect("n\n");
  assert.match(declined.stdout, /Download Chrome's headless shell.*nothing was downloaded.*Restart the agent/s);
  assert.deepEqual([declined.status, proxy.take()], [0, []]);
  assert.ok(readFileSync(join(place.home, ".claude.json"), "utf8").includes(BINARY));
  await connect("y\n");
  assert.deepEqual(proxy.take(), ["storage.googleapis.com:443"]);
});

test("a ZIP with another hash is not kept, and the right one becomes the browser, once", async (t) => {
  const { place, web, mirror, own, browsers } = await setUp(t);
  const refused = await run(place, ["setup", "--yes", ...mirror]);
  assert.match(refused.stderr, new RegExp(`has the SHA-256 ${own.at(-1)}, not [0-9a-f]{64}, so nothing was kept`));
  assert.deepEqual([refused.status, existsSync(browsers), web.take()], [1, false, ["200 /shell.zip"]]);

  for (const requests of [["200 /shell.zip"], []]) {
    const { status, stdout, stderr } = await run(place, ["setup", ...own], { input: "y\n" });
    assert.deepEqual([status, web.take()], [0, requests], stderr);
    assert.ok(stdout.endsWith(`Browser: ${browsers}/headless-shell/chrome-headless-shell\n`), stdout);
  }
  assert.deepEqual([readdirSync(browsers), readdirSync(place.tmp)], [["choice", "headless-shell"], []]);
  const { out, stderr } = await attemptRender(place, makeFilm(place, film(fill("#f00"), { root: { duration: 0.1 } })));
  assert.equal(stderr, "");
  assertColour(frames(out)[0].at(9, 9), RED);
});

test("with a browser that works it fetches none, and says how to get FFmpeg", async (t) => {
  const { place, web, own } = await setUp(t);
  writeScript(place, "bin/google-chrome", `exec ${HEADLESS_SHELL} "$@"`);
  rmSync(join(place.root, "bin/ffmpeg"));
  const { status, stdout } = await run(place, ["setup", "--yes", ...own]);
  assert.match(stdout, /^FFmpeg: .*not found.*\(sudo apt-get install ffmpeg\).*\nBrowser: \S+google-chrome\n$/);
  assert.deepEqual([status, web.take()], [1, []]);
});
