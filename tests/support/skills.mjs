// The pages of the skills, and a reader that does what their code blocks say.
//
// | A block's info string         | Is                                                          |
// | ----------------------------- | ----------------------------------------------------------- |
// | `json TOOL`                   | A call. With `fails CODE` after it, one that is refused.    |
// | `sh`                          | Commands, run in the workspace                              |
// | `text`                        | What the commands before it print, apart from exact figures |
// | `LANGUAGE FOLDER/NAME`        | A file, written in the workspace                            |
// | `LANGUAGE NAME`, or `html`    | A file that a call sends as `<NAME>` or `<the html above>`  |
//
// Any other `<a.b.0>` is that field of the latest result that has it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT, writeFiles } from "./place.mjs";

export const SKILLS = join(ROOT, "skills");
export const PAGES = readdirSync(SKILLS, { recursive: true })
  .filter((path) => path.endsWith(".md"))
  .sort();

const FENCE = /^```(.*)\n([^]*?)^```$/gm;

export const sourceOf = (page) => readFileSync(join(SKILLS, page), "utf8");
export const proseOf = (page) => sourceOf(page).replace(FENCE, "");

export const blocksOf = (page) =>
  [...sourceOf(page).matchAll(FENCE)].map(([, info, body]) => {
    const [language, name, , failure] = info.split(" ");
    const isCall = language === "json" && /^\w+$/.test(name ?? "");
    return { info, language, name, failure, body, step: isCall ? name : language === "sh" ? "sh" : undefined };
  });

/** Runs `sh` in the place's workspace, and gives `{ status, stdout, stderr }`. */
export async function shell(place, args, env = {}) {
  const options = { cwd: place.workspace, env: { ...place.env, ...env }, stdio: ["ignore", "pipe", "pipe"] };
  const child = spawn("/bin/sh", args, options);
  const [[status], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { status, stdout, stderr };
}

const withoutFigures = (lines) => lines.replace(/#[\da-f]{6}|\d+(\.\d+)?/g, "N");

/** A reader of `page`. `values` holds what the page leaves to its reader, by the name in the angle brackets. */
export function read(page, place, client) {
  const blocks = blocksOf(page);
  const unused = new Set(blocks);
  const values = { workspace: place.workspace, skill: join(SKILLS, page.split("/")[0]) };
  const results = [];
  let position = 0;

  function valueOf(name) {
    const file = blocks
      .slice(0, position)
      .findLast((block) => name === (block.name ?? `the ${block.language} above`) && !block.step);
    if (file) unused.delete(file);
    const field = (result) =>
      name === "versionId"
        ? (result.currentVersionId ?? result.version?.versionId)
        : name.split(".").reduce((value, key) => value?.[key], result);
    const value = file?.body ?? values[name] ?? results.map(field).findLast((one) => one !== undefined);
    assert.equal(typeof value, "string", `nothing gives <${name}>`);
    return value;
  }
  const filled = (template) => template.replace(/<([\w. ]+)>/g, (_, name) => valueOf(name));

  async function runCommands({ body }) {
    const { status, stdout, stderr } = await shell(place, ["-ec", filled(body)]);
    assert.deepEqual([status, stderr], [0, ""], body);
    if (blocks[position]?.info === "text") {
      assert.equal(withoutFigures(stdout), withoutFigures(filled(blocks[position].body)), stdout);
      unused.delete(blocks[position]);
    }
    return stdout;
  }

  async function callTool({ name, failure, body }) {
    const input = JSON.parse(body, (_, value) => (typeof value === "string" ? filled(value) : value));
    // A low rate, where the page names none, keeps the tests short.
    if (name === "motion_export_request") input.fps ??= "2";
    reader.input = input;
    if (failure) return { error: await client.refused(failure, name, input) };
    if (name === "om_look") {
      const { content, isError } = await client.mcp.callTool({ name, arguments: input });
      assert.ok(!isError, content[0].text);
      return JSON.parse(content[0].text);
    }
    let result = await client.call(name, input);
    while (result.running) result = await client.call(name, input);
    if (result.job) {
      result.job = await client.ended(result.job);
      assert.deepEqual([result.job.state, result.job.notices], ["completed", undefined], JSON.stringify(result.job));
    }
    const findings = [result, result.preflight, result.page, result.job].flatMap((part) => part?.findings ?? []);
    if (name !== "om_qa") assert.deepEqual(findings, [], `${name} has findings`);
    for (const item of result.items ?? []) assert.equal(item.error, undefined);
    return result;
  }

  const reader = {
    values,
    /** The input of the last call. */
    input: undefined,
    /** Takes a result that was got outside the page. */
    learn: (result) => (results.push(result), result),
    /** Does every block up to the next call of `step`, or the next "sh", and gives that one's result. */
    async through(step) {
      for (;;) {
        const block = blocks[position++];
        assert.ok(block, `${page} has no further ${step}`);
        if (block.name?.includes("/")) writeFiles(place.workspace, { [block.name]: block.body });
        else if (!block.step) continue;
        unused.delete(block);
        const result = block.step && reader.learn(await (block.step === "sh" ? runCommands : callTool)(block));
        if (block.step === step) return result;
      }
    },
    /** The blocks that nothing ran, sent or compared. */
    unused: () => [...unused].map(({ info, body }) => `${info}: ${body.slice(0, 80)}`),
  };
  return reader;
}
