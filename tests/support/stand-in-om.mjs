#!/usr/bin/env node
// Stands in for huashu-motion's `om`: its documented output, exit codes and parser traps. It draws no film.
// It logs each call to OM_LOG, and takes the scripted parts of its answers from the JSON in OM_SCRIPT.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [command, ...words] = process.argv.slice(2);
const [flags, positionals] = [{}, []];
for (let at = 0; at < words.length; at++) {
  const [name, joined] = words[at].slice(2).split("=");
  if (!words[at].startsWith("--")) positionals.push(words[at]);
  else flags[name] = joined ?? (words[at + 1] && !words[at + 1].startsWith("--") ? words[++at] : true);
}
const log = (entry) => appendFileSync(process.env.OM_LOG, `${JSON.stringify(entry)}\n`);
log({ command, flags, positionals, cwd: process.cwd(), environment: Object.keys(process.env) });
const script = JSON.parse(readFileSync(process.env.OM_SCRIPT, "utf8"));
const json = (value) => console.log(JSON.stringify(value, null, 2));

function fail(message) {
  console.error(`om: ${message}`);
  process.exit(1);
}

const takesId = command === "done" || (command === "look" && !flags.at);
const dir = resolve(positionals[takesId ? 1 : 0] ?? ".");
const inbox = join(dir, ".om/inbox.jsonl");
const append = (event) => appendFileSync(inbox, `${JSON.stringify({ at: new Date().toISOString(), ...event })}\n`);

function comments() {
  const all = new Map();
  for (const line of existsSync(inbox) ? readFileSync(inbox, "utf8").trim().split("\n") : []) {
    const { type, id, ...fields } = JSON.parse(line);
    const status = { comment: "pending", claim: "working", done: "done" }[type];
    all.set(id, { thread: [], ...all.get(id), id, ...fields, status });
  }
  return [...all.values()];
}

function draw(path, ...options) {
  mkdirSync(join(path, ".."), { recursive: true });
  execFileSync("ffmpeg", ["-v", "error", "-y", "-f", "lavfi", "-i", "color=red:64x36:d=2", ...options, path]);
  return path;
}

const commands = {
  "--version": () => console.log("0.6.0"),
  templates: () => json([{ id: "blank" }, { id: "whiteboard", summary: "Drawn by hand" }]),
  new() {
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, "index.html"), String(flags.template));
    console.log(`created ${dir}\nnext: om studio ${positionals[0]}`);
  },
  async studio() {
    process.on("SIGTERM", () => (log({ signal: "SIGTERM" }), process.exit(143)));
    process.stdout.write("studio  http://localhost:4");
    await sleep(100);
    console.log(`851/\nproject ${dir}\n\nAgent loop: om inbox --wait`);
    await sleep(600_000);
  },
  async inbox() {
    if (!flags.wait) return json(comments().filter(({ status }) => flags.all || status !== "done"));
    const next = comments().find(({ status }) => status === "pending");
    if (!next) {
      await sleep(Number(flags.timeout) * 1000);
      console.log("no comments before timeout");
      process.exit(3);
    }
    append({ type: "claim", id: next.id, agent: flags.agent });
    if (script.hangsAfterClaim) await sleep(600_000);
    json(next);
  },
  scan: () => json({ objects: [{ id: "box", line: 42 }] }),
  look() {
    const [frame, zoom] = ["frame", "zoom"].map((name) =>
      draw(join(dir, `.om/look/c-1/${name}.png`), "-frames:v", "1"),
    );
    console.log(`frame at ${Number(flags.at ?? 0.7).toFixed(2)}s — look\n  ${frame}`);
    if (!flags.at) console.log(`  ${zoom}   (close-up 16×9 at 2x around x=1 y=2)`);
  },
  done() {
    if (!comments().some(({ id }) => id === positionals[0])) fail(`no comment ${positionals[0]}`);
    append({ type: "done", id: positionals[0], note: flags.note });
    console.log(`done ${positionals[0]}`);
  },
  check() {
    if (script.crashes) throw new Error("the check broke");
    json(script.findings);
    process.exitCode = script.findings.some(({ level }) => level === "error") ? 1 : 0;
  },
  qa() {
    const hasVideo = dir.endsWith(".mp4") || (existsSync(join(dir, "out")) && readdirSync(join(dir, "out")).length > 0);
    if (!hasVideo) fail("nothing rendered yet — run om render");
    json({ file: dir, pops: [], cuts: [], dead: [], motion: { perSecond: [1, 2], mean: 1.5 }, ...script.qa });
  },
  async render() {
    console.error("rendering in your Chrome…\nwarning  no soundtrack");
    while (script.gate && !existsSync(script.gate)) await sleep(20);
    console.log(draw(join(dir, `out/${basename(dir)}-v1.mp4`)));
  },
  share() {
    const gif = `out/share/${basename(dir)}-v1.gif`;
    mkdirSync(join(dir, "out/share"), { recursive: true });
    writeFileSync(join(dir, gif), Buffer.alloc(script.gifBytes));
    writeFileSync(join(dir, "out/share/share.md"), "notes");
    console.log(`share    ${join(dir, "out/share")}\n  ${gif.padEnd(34)} 0-2s, 400px 10 fps, 10.0 MB`);
    console.log(`  ${"out/share/share.md".padEnd(34)} paste from share.md`);
  },
};
await commands[command]();
