// The machines that people have: who runs motionbox, where its programs lie, and which of their browsers work.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { PAGE } from "./support/comments.mjs";
import { BLUE, RED, assertColour, assertNear, fill, film, frames, level } from "./support/media.mjs";
import { samples, synthesize } from "./support/media.mjs";
import { BINARY, CHROMIUM, HEADLESS_SHELL, WINDOWED, located, makePlace, processesOf } from "./support/place.mjs";
import { run, until, withMounts, withoutPrograms, writeScript } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

const SHORT = film(fill("#f00"), { root: { duration: 0.1 } });
const assertRed = (path) => assertColour(frames(path)[0].at(9, 9), RED);

/** The path of a still of a red film. */
async function look(place, options) {
  const { status, stdout, stderr } = await run(place, ["look", makeFilm(place, SHORT), "--at", "0"], options);
  assert.equal(status, 0, stderr);
  return stdout.split("\n")[1].trim();
}

test("a user's film runs inside Chromium's sandbox, and Chrome is told to leave no copy of itself", async (t) => {
  const place = makePlace(t, WINDOWED);
  assert.notEqual(process.geteuid(), 0, "run this through scripts/test.sh");
  const client = await connect(place);
  const project = await client.write(await client.create(), { "index.html": film("", { root: { duration: 600 } }) });
  const job = await client.startExport(project);
  await until("it renders", async () => (await client.job(job)).progress > 0);
  const processes = processesOf(place);
  const renderers = processes.filter(({ command }) => command.includes("--type=renderer"));
  assert.notDeepEqual(renderers, []);
  for (const { pid } of renderers) {
    assert.match(readFileSync(`/proc/${pid}/status`, "utf8"), /^Seccomp:\t2$/m);
    assert.notEqual(readlinkSync(`/proc/${pid}/ns/net`), readlinkSync("/proc/self/ns/net"));
  }
  const { command } = processes.find(
    (one) => /--remote-debugging-pipe/.test(one.command) && !/--type=/.test(one.command),
  );
  // Chromium reads only the last of these flags.
  assert.match(command.match(/--disable-features=\S+/g).at(-1), /[=,]MacAppCodeSignClone(,|$)/);
  await client.call("motion_export_cancel", { projectId: job.projectId, requestId: "stop", jobId: job.id });
  await client.ended(job);
  assert.equal(client.stderr(), "");
});

test("root is told that Chromium has no sandbox", async (t) => {
  const place = makePlace(t);
  const [through, warning] = [["unshare", "--map-root-user"], /As root, Chromium runs without its sandbox/];
  const client = await connect(place, { through });
  const job = await client.export(await client.write(await client.create(), { "index.html": SHORT }));
  const folder = makeFilm(place, SHORT);
  const printed = async (...args) =>
    Object.values(await run(place, [...args, "--chromium", "none"], { through })).join();
  const said = [String(job.notices), client.stderr(), await printed("doctor")];
  said.push(await printed("look", folder, "--at", "0"), await printed("check", folder));
  for (const text of said) assert.match(text, warning);
  assert.doesNotMatch(await printed("check", folder, "--source"), warning);
});

test("where a user may make no namespace, the error says how to allow it, and the sandbox stays on", async (t) => {
  const place = makePlace(t);
  // The one namespace that is left makes root a user again.
  const limited = 'echo 1 >/proc/sys/user/max_user_namespaces; exec unshare --map-user=1000 --map-group=1000 "$@"';
  const through = ["unshare", "--map-root-user", "sh", "-ec", limited, "sh"];
  const { status, stderr } = await run(place, ["look", makeFilm(place, SHORT), "--at", "0"], { through });
  assert.equal(status, 1);
  assert.match(stderr, /BROWSER_UNAVAILABLE.*No usable sandbox.*\n.*\/etc\/apparmor\.d\/motionbox.*userns,/s);
});

test("a TMPDIR of any length will do, and is left empty @slow", async (t) => {
  const place = makePlace(t, WINDOWED);
  // As on macOS, and longer than any socket's path.
  for (const name of ["var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/", "临时 ".repeat(30)]) {
    const TMPDIR = join(place.root, name);
    mkdirSync(TMPDIR, { recursive: true });
    assertRed(await look(place, { env: { TMPDIR } }));
    await until("nothing is left", () => readdirSync(TMPDIR).length === 0);
  }
  place.env.TMPDIR = join(place.root, "临时 ".repeat(30));
  assertRed(await render(place, makeFilm(place, SHORT), "--capture", "framebuffer"));
});

/** A place whose only browsers are these scripts. `started()` gives the names of those run since the last call. */
function withBrowsers(t, scripts) {
  const place = withoutPrograms(makePlace(t), "ffmpeg", "ffprobe");
  const log = join(place.root, "started");
  const write = (name, body) =>
    writeScript(place, `bin/${name}`, `echo ${name} >>${log}; PATH=${process.env.PATH}\n${body}`);
  for (const [name, body] of Object.entries(scripts)) write(name, body);
  const started = () => {
    const names = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
    rmSync(log, { force: true });
    return names;
  };
  return { place, write, started };
}

const WORKS = `exec ${HEADLESS_SHELL} "$@"`;
const SNAP = '# exec /snap/bin/chromium "$@"\necho "/user.slice/x.scope is not a snap cgroup" >&2; exit 1';

test("the first browser that draws is used, and remembered until one of them changes @slow", async (t) => {
  const scriptless = `exec ${HEADLESS_SHELL} "$@" --blink-settings=scriptEnabled=false`;
  const scripts = { chromium: "exit 1", "chromium-browser": scriptless, "google-chrome": WORKS };
  const { place, write, started } = withBrowsers(t, scripts);
  assertRed(await look(place));
  assert.deepEqual(started(), ["chromium", "chromium-browser", "google-chrome", "google-chrome"]);
  assertRed(await look(place));
  assert.deepEqual(started(), ["google-chrome"]);
  write("chromium", WORKS);
  assertRed(await look(place));
  assert.deepEqual(started(), ["chromium", "chromium"]);
});

test("a snap comes after an installed Chrome, and alone it is explained", async (t) => {
  const { place, write, started } = withBrowsers(t, { "chromium-browser": SNAP });
  symlinkSync(write("snap", SNAP), join(place.root, "bin/chromium"));
  const { stderr } = await attemptRender(place, makeFilm(place, SHORT));
  assert.match(stderr, /BROWSER_UNAVAILABLE: no browser on this machine draws\. Run `motionbox setup`/);
  assert.equal(stderr.match(/not a snap cgroup\nIt is a snap/g).length, 2);
  assert.deepEqual(started(), ["snap", "chromium-browser"]);
  write("google-chrome", WORKS);
  assertRed(await look(place));
  assert.deepEqual(started(), ["google-chrome", "google-chrome"]);
});

test("a client that was started from the Dock finds Homebrew's FFmpeg, and Chrome in Applications", async (t) => {
  const place = withoutPrograms(makePlace(t));
  const chrome = "home/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
  const args = ["render", makeFilm(place, SHORT), "--out", "film.mp4"];
  const brewing = (...programs) => ({
    through: withMounts(`mount -t tmpfs none /opt; mkdir -p /opt/homebrew/bin
      for program in ${programs.map(located).join(" ")}; do ln -s $program /opt/homebrew/bin; done
      PATH=${place.env.PATH} exec $run`),
    env: { PATH: process.env.PATH },
  });
  writeScript(place, chrome, WORKS);
  assert.match((await run(place, args, brewing())).stderr, /FFMPEG_UNAVAILABLE: FFmpeg was not found/);
  const { status, stderr } = await run(place, args, brewing("ffmpeg", "ffprobe"));
  assert.equal(status, 0, stderr);
  assertRed(join(place.workspace, "film.mp4"));
});

test("with no Xvfb, no Landlock and no /proc, as on macOS, a film is previewed and exported", async (t) => {
  const place = makePlace(t);
  // Linux's builds of these need /proc themselves. Under Landlock the scripts could not uncover it.
  const args = Object.entries({ chromium: CHROMIUM, ffmpeg: "ffmpeg", ffprobe: "ffprobe" }).flatMap(([name, real]) => [
    `--${name}`,
    writeScript(place, name, `exec unshare --mount sh -ec 'umount -n /proc; exec "$@"' sh ${real} "$@"`),
  ]);
  // macOS tells a program its own path by other means.
  const hidden = withMounts(`mount -t tmpfs none /proc; mkdir /proc/self; ln -s ${BINARY} /proc/self/exe; exec $run`);
  const noLandlock = ["-e", "trace=landlock_create_ruleset", "--inject=landlock_create_ruleset:error=ENOSYS"];
  const through = ["strace", "-f", "--seccomp-bpf", "-o", "/dev/null", ...noLandlock, ...hidden];
  const client = await connect(place, { args: [...args, "--xvfb", "/no/xvfb"], through });
  const { projectId } = await client.create();
  const clip = "color=lime:s=64x64:d=1[out0];aevalsrc=0.25*sin(3000*t):d=1[out1]";
  const items = [{ itemId: "clip", sourcePath: synthesize(join(place.root, "clip.mp4"), clip) }];
  const imported = await client.call("motion_import_assets", { projectId, requestId: "clip", items });
  const video = `<video src="${imported.items[0].path}" style="position:absolute;left:100px;top:0"></video></body>`;
  const project = await client.write(imported, { "index.html": PAGE.replace("</body>", video) });
  const { previewUrl } = await client.call("motion_open_preview", { projectId });
  assert.equal((await fetch(previewUrl)).status, 200);
  const job = await client.export(project, { fps: "2" });
  assert.equal(job.state, "completed", JSON.stringify(job.error));
  assertColour(
    frames(job.path).flatMap((frame) => [...frame.at(9, 9), frame.at(130, 30)[1]]),
    [...RED, 255, ...BLUE, 255],
  );
  assertNear(level(samples(job.path), 0.1, 0.9), -12, 0.5, "the tone");
});

test("a binary that needs a newer glibc than Ubuntu 22.04's is not packaged", (t) => {
  const place = makePlace(t);
  const check = (version) => {
    writeScript(place, "bin/objdump", `printf '    0x0 0x00 0%s GLIBC_%s\\n' 1 2.4 2 ${version} 3 2.2.5`);
    const env = { PATH: `${place.root}/bin:${process.env.PATH}` };
    return execFileSync("scripts/check-glibc.sh", [BINARY], { env, stdio: "pipe", encoding: "utf8" });
  };
  assert.equal(check("2.35"), "");
  assert.throws(() => check("2.39"), /needs glibc 2\.39, and Ubuntu 22\.04 has 2\.35/);
});
