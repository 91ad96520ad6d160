// What Landlock and seccomp let FFmpeg and granted programs do. The kernel must have it.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { synthesize } from "./support/media.mjs";
import { makePlace, processesOf, run, until, writeFiles, writeScript } from "./support/place.mjs";
import { GRANTS, entry, listen, serve, writeRegistry } from "./support/plugins.mjs";

const WITHOUT_LANDLOCK = ["strace", "-f", "-o", "/dev/null", "--inject=landlock_create_ruleset:error=ENOSYS"];
const running = (...positionals) => ({ label: "shell", subcommand: ["-e"], positionals, count: 60_000 });

test("a granted program writes to its granted folders and its scratch folder, and nowhere else", async (t) => {
  const { place, act, work } = await serve(t);
  writeFiles(work, { "do.sh": 'PATH=/usr/bin:/bin; eval "$1"' });
  const status = async (code) => (await act("run", running("@do.sh", code))).exitCode;
  const refused = [
    ...["../private", "../reference", "../workspace", "../data/projects", "../tmp"].map((to) => `echo x > ${to}/new`),
    "echo x >> ../registry.json",
    "truncate -s 0 ../private/secret.txt",
    "rm ../private/secret.txt",
    "mv ../private/secret.txt .",
    "ln ../private/secret.txt hard",
    "ln -s ../private link",
    "sh -c 'mkdir ../private/by-a-child'",
  ];
  for (const code of refused) assert.notEqual(await status(code), 0, code);
  assert.equal(readFileSync(join(place.root, "private/secret.txt"), "utf8"), "secret");
  const allowed =
    'echo x > "$TMPDIR/a"; ln -s a "$TMPDIR/l"; mkdir b; mv "$TMPDIR/a" b/; truncate -s 1 b/a; rm inside.txt';
  assert.equal(await status(allowed), 0);
  assert.deepEqual(
    [readdirSync(work), readFileSync(join(work, "b/a"), "utf8"), readdirSync(place.tmp)],
    [["b", "do.sh"], "x", []],
  );
});

const withShell = (more) => ({ ...GRANTS, programs: { shell: { ...GRANTS.programs.shell, ...more } } });

test("a granted program reads its tool's folders and the system, and has sockets only by a grant", async (t) => {
  const place = makePlace(t);
  const [udp, unix] = [createSocket("udp4").bind(0, "127.0.0.1"), createServer().listen(join(place.root, "agent"))];
  await Promise.all([once(udp, "listening"), once(unix, "listening")]);
  t.after(() => [udp, unix].forEach((own) => own.close()));
  const { port } = new URL(await listen(t, (_, response) => response.end()));
  const socket = (code) => `perl -MSocket -e '${code} or die'`;
  const address = `pack_sockaddr_un("${place.root}/agent")`;
  const tries = {
    granted: "cat ../reference/a.txt inside.txt",
    system: "python3 -c 'import json, random'",
    secret: "cat ../private/secret.txt",
    key: "cat ../home/.ssh/id",
    list: "ls ../workspace",
    server: "cat /proc/$PPID/environ",
    tcp: `bash -c 'echo > /dev/tcp/127.0.0.1/${port}'`,
    udp: `bash -c 'echo > /dev/udp/127.0.0.1/${udp.address().port}'`,
    unix: socket(`socket(S, AF_UNIX, SOCK_STREAM, 0) and connect(S, ${address})`),
    datagrams: socket("socketpair(A, B, AF_UNIX, SOCK_DGRAM, 0)"),
    pipe: socket("socketpair(A, B, AF_UNIX, SOCK_STREAM, 0)"),
  };
  const lines = Object.entries(tries).map(([name, code]) => `${code} >/dev/null 2>&1 && echo ${name}`);
  writeFiles(place.root, {
    "work/try.sh": `export PATH=/usr/bin:/bin\n${lines.join("\n")}\ntrue`,
    "home/.ssh/id": "key",
  });
  const kinds = { sealed: {}, online: { network: true }, free: { unconfined: true } };
  const args = writeRegistry(
    place,
    Object.entries(kinds).map(([name, more]) => entry(name, { grants: withShell(more) })),
  );
  const input = { act: "run", ...running("@try.sh") };
  const reach = async (client, name) => (await client.call(name, input)).value.stdout.trim().split("\n");
  const client = await connect(place, { args });
  assert.deepEqual(await reach(client, "sealed"), ["granted", "system", "pipe"]);
  assert.deepEqual(await reach(client, "online"), ["granted", "system", "tcp", "udp", "pipe"]);
  assert.deepEqual(await reach(client, "free"), Object.keys(tries));

  const bare = await connect(place, { args, through: WITHOUT_LANDLOCK });
  assert.match((await bare.attempt("sealed", input)).error.message, /cannot be confined.*--unconfined/);
  assert.deepEqual(await reach(bare, "free"), Object.keys(tries));
});

test("a program that passes a limit is ended, and so is a child that detaches itself", async (t) => {
  const limits = { programMemoryBytes: 60e6, programCpuMs: 1500, programProcesses: 8 };
  const { place, client, act, work } = await serve(t, { limits });
  writeFiles(work, { "do.sh": 'export PATH=/usr/bin:/bin; eval "$1"' });
  const hold = (megabytes, seconds) =>
    `perl -e '$a = "x"; $a x= ${megabytes}e6; select undef, undef, undef, ${seconds}'`;
  const sleepers = (count, seconds) => `for n in $(seq ${count}); do sleep ${seconds} & done; wait`;
  for (const [code, cause] of [
    [`${hold(40, 50)} & ${hold(40, 50)}`, /bytes of memory/],
    ["while :; do sh -c 'seq 100000 > /dev/null'; done", /ms of CPU/],
    [sleepers(9, 50), /8 processes/],
  ])
    assert.match((await client.attempt("fixture", { act: "run", ...running("@do.sh", code) })).error.message, cause);
  assert.equal((await act("run", running("@do.sh", `${hold(20, 0.3)} & ${sleepers(4, 0.3)}`))).exitCode, 0);

  const detach = "setsid -f sh -c 'touch up; exec sleep 987' >/dev/null 2>&1; until [ -e up ]; do sleep 0.01; done";
  assert.equal((await act("run", running("@do.sh", detach))).exitCode, 0);
  await until("the child has gone", () => !JSON.stringify(processesOf(place)).includes("sleep"), 20_000);
});

test("a program makes its destination and nothing beside it, and only if it succeeds", async (t) => {
  const { place, act, work } = await serve(t);
  writeFiles(work, { "make.sh": 'echo made > "$1"; echo stray > "$1.stray"', "fail.sh": 'echo half > "$1"; exit 1' });
  await act("run", { ...running("@make.sh", ">"), output: join(place.workspace, "made 好.txt") });
  await act("run", { ...running("@fail.sh", ">"), output: join(place.workspace, "half.txt") });
  assert.deepEqual(readdirSync(place.workspace), ["made 好.txt"]);
  assert.equal(readFileSync(join(place.workspace, "made 好.txt"), "utf8"), "made\n");
});

test("a program's file and its output are cut at their limits", async (t) => {
  const { act, work } = await serve(t, { limits: { diskBytes: 100_000, resultBytes: 2 << 20 } });
  writeFiles(work, { "fill.sh": '/usr/bin/head -c "$1" /dev/zero > full', "shout.sh": "/usr/bin/seq 2000000" });
  assert.notEqual((await act("run", running("@fill.sh", "100001"))).exitCode, 0);
  assert.equal(statSync(join(work, "full")).size, 100_000);
  assert.equal((await act("run", running("@fill.sh", "100000"))).exitCode, 0);
  const { stdout } = await act("run", running("@shout.sh"));
  assert.deepEqual([stdout.length, stdout.endsWith("\n2000000\n")], [1 << 20, true]);
});

test("a playlist named .mp4 is refused, and what it names is not fetched", async (t) => {
  let requests = 0;
  const origin = await listen(t, (_, response) => response.end(`${++requests}`));
  const { place, client, act, work } = await serve(t);
  synthesize(join(place.root, "private/clip.ts"), "testsrc=d=0.2:s=64x64");
  synthesize(join(work, "real.mp4"), "testsrc=d=0.2:s=64x64");
  const playlist = (url) => `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${url}\n#EXT-X-ENDLIST\n`;
  const files = {
    "local.mp4": playlist(join(place.root, "private/clip.ts")),
    "remote.mp4": playlist(`${origin}/clip.ts`),
    "concat.mp4": "ffconcat version 1.0\nfile real.mp4\n",
  };
  writeFiles(work, files);
  for (const path of Object.keys(files))
    await client.refused("MEDIA_UNREADABLE", "fixture", { act: "probe", label: "work", path });
  assert.deepEqual([await act("probe", { label: "work", path: "real.mp4" }), requests], ["mov", 0]);
});

for (const program of ["ffmpeg", "ffprobe"]) {
  test(`an ${program} that is taken over sees only its input`, async (t) => {
    let requests = 0;
    const origin = await listen(t, (_, response) => response.end(`${++requests}`));
    const place = makePlace(t);
    const video = join(writeFiles(place.workspace, { "secret.txt": "secret" }), "video.mp4");
    synthesize(video, "testsrc=d=0.2:s=64x64");
    const tries = {
      input: "head -c 1 /dev/stdin",
      read: `cat ${place.workspace}/secret.txt`,
      list: `ls ${place.workspace}`,
      write: `touch ${place.workspace}/new`,
      spoil: "sh -c 'echo >> /dev/stdin'",
      connect: `bash -c 'echo > /dev/tcp/127.0.0.1/${new URL(origin).port}'`,
    };
    const lines = Object.entries(tries).map(([name, code]) => `${code} >/dev/null 2>&1 && printf '<${name}>' >&2`);
    const script = writeScript(
      place,
      "taken",
      `[ "$1" != -encoders ] || exec ffmpeg "$1"\n${lines.join("\n")}\nexit 1`,
    );
    const reach = async (...flags) =>
      (await run(place, ["qa", video, `--${program}`, script, ...flags])).stderr.match(/(?<=<)\w+(?=>)/g);
    assert.deepEqual([await reach(), existsSync(join(place.workspace, "new")), requests], [["input"], false, 0]);
    assert.deepEqual(await reach("--unconfined-ffmpeg"), Object.keys(tries));
  });
}

test("another om writes only in the workspaces, unless it is let out", async (t) => {
  const place = makePlace(t);
  const om = writeScript(place, "om", `touch ${place.workspace}/inside ${place.home}/outside; echo '[]'`);
  const written = async (...flags) => {
    await run(place, ["call", "om_templates", "{}", "--profile", "om", "--om", om, ...flags]);
    return [...readdirSync(place.workspace), ...readdirSync(place.home)];
  };
  assert.deepEqual(await written(), ["inside"]);
  assert.deepEqual(await written("--unconfined-om"), ["inside", "outside"]);
});

test("doctor says what is enforced", async (t) => {
  const place = makePlace(t);
  const line = async (flags, through) =>
    /^.*Confinement.*/m.exec((await run(place, ["doctor", "--chromium", "none", ...flags], { through })).stdout)[0];
  assert.match(await line([]), /^ok .*Landlock \d+\. FFmpeg and FFprobe see only their inputs and outputs/);
  assert.match(await line(["--unconfined-ffmpeg"]), /FFprobe are unconfined/);
  assert.match(await line([], WITHOUT_LANDLOCK), /^optional .*no Landlock.* all your rights.* refused/);
});
