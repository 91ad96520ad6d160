// The commands of docs/plugins.md. Each set builds a component from nothing.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "../support/client.mjs";
import { synthesize } from "../support/media.mjs";
import { blocksOf, shell } from "../support/pages.mjs";
import { ROOT, makePlace, writeFiles } from "../support/place.mjs";

const [FIRST_STEPS, NEXT_STEPS, PYTHON_STEPS, ...UNRUN] = blocksOf("docs/plugins.md", "sh");

test("the docs lead from nothing to a tool that an agent can call", async (t) => {
  const place = makePlace(t);
  const printed = await shell(place, FIRST_STEPS + NEXT_STEPS);
  assert.deepEqual([UNRUN, printed.includes(blocksOf("docs/plugins.md", "text")[0])], [[], true]);
  assert.deepEqual(JSON.parse(/^\{.*^\}/ms.exec(printed)[0]), { words: 5, seconds: 2 });
  assert.match(printed, /3 of 3 passed/);
  const { command, args } = JSON.parse(readFileSync(join(place.home, ".claude.json"), "utf8")).mcpServers.motionbox;
  const client = await connect(place, { binary: command, args: args.slice(1) });
  const path = join(place.workspace, "reading-time/fixtures/script.txt");
  assert.deepEqual(await client.call("reading_time", { path, wordsPerMinute: 60 }), { words: 5, seconds: 5 });
  await client.refused("CAPABILITY_DENIED", "reading_time", { path: join(place.home, ".claude.json") });
});

for (const language of ["python", "js"]) {
  test(`a new tool in ${language} builds, passes its cases and runs from its README`, async (t) => {
    const place = makePlace(t);
    await shell(place, `motionbox plugin new my-tool --lang ${language}`);
    const cwd = join(place.workspace, "my-tool");
    const [, steps] = /```sh\n(.*?)```/s.exec(readFileSync(join(cwd, "README.md"), "utf8"));
    const settings = Object.entries(process.env).filter(([name]) => /^(HOME$|PIP_|npm_config_)/i.test(name));
    writeFiles(place.root, { "steps.sh": `echo y | {\n${steps}}` });
    // componentize-js keeps a cache in the account's home, which the tests' user in a namespace may not own.
    const asOwner = userInfo().homedir === homedir() ? "" : "unshare --map-root-user";
    const printed = await shell(place, `${asOwner} sh -e ${place.root}/steps.sh`, {
      cwd,
      env: Object.fromEntries(settings),
    });
    assert.match(printed, /3 of 3 passed/);
    assert.deepEqual(JSON.parse(/^\{.*^\}/ms.exec(printed)[0]), { words: 5, seconds: 2 });
  });
}

test("the Python example times a script to a voice", async (t) => {
  const place = makePlace(t);
  for (const folder of ["wit", "examples"])
    cpSync(join(ROOT, folder), join(place.workspace, folder), { recursive: true });
  await shell(place, PYTHON_STEPS);
  const client = await connect(place, { args: ["--registry", "tools/registry.json"] });
  const voice = "aevalsrc='0.5*sin(2000*t)*(between(t,0.5,1.5)+between(t,2.5,5))':d=6";
  const [audioPath, outputPath] = ["voice.wav", "cues.vtt"].map((name) => join(place.workspace, name));
  const input = {
    audioPath: synthesize(audioPath, voice),
    script: "A short one. Then a longer one, with 1 < 2.",
    outputPath,
  };
  assert.deepEqual(await client.call("voice_cues", input), { path: outputPath, cues: 2 });
  const written = readFileSync(outputPath, "utf8");
  assert.deepEqual(
    written.match(/(?<=00:00:)[\d.]+/g).map((time) => Math.round(time * 4) / 4),
    [0.5, 1.5, 2.5, 5],
  );
  assert.match(written, /^WEBVTT\n\n.*\nA short one\.\n\n.*\nThen a longer one, with 1 &lt; 2\.\n$/);
  await client.refused("OUTPUT_EXISTS", "voice_cues", input);
  await client.refused("CAPABILITY_DENIED", "voice_cues", { ...input, outputPath: join(place.home, "cues.vtt") });
  await client.refused("MEDIA_UNREADABLE", "voice_cues", {
    ...input,
    audioPath: outputPath,
    outputPath: `${outputPath}2`,
  });
});
