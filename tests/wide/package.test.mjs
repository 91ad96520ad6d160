// The ZIP of `make package`, unpacked elsewhere and driven by a real client. What happened is kept in out/evidence.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { connect, expecting } from "../support/client.mjs";
import { PAGE, comment } from "../support/comments.mjs";
import {
  BLUE,
  RED,
  assertColour,
  assertNear,
  fill,
  film,
  frames,
  level,
  samples,
  synthesize,
} from "../support/media.mjs";
import { BINARY, ROOT, makePlace, writeFiles } from "../support/place.mjs";
import { auditOf } from "../support/plugins.mjs";

const EVIDENCE = join(ROOT, "out/evidence");
const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), "utf8"));
const sha256 = (path) => createHash("sha256").update(readFileSync(path)).digest("hex");
const listing = (folder) => readdirSync(folder, { recursive: true }).sort();

/** For each profile, a whole job. It gives the video, which is red and then blue. */
const JOBS = {
  async phase1(client, place) {
    await client.call("motion_list_templates");
    await client.call("motion_get_template", { templateId: "blank" });
    const { projectId } = await client.create({ projectType: "template", templateId: "blank" });
    const items = [
      { itemId: "tone", sourcePath: synthesize(join(place.root, "tone.wav"), "aevalsrc=0.5*sin(3000*t):d=1") },
    ];
    const imported = await client.call("motion_import_assets", { projectId, requestId: "tone", items });
    const page = film(
      `${fill("red", 0, 0.5)}${fill("blue", 0.5, 0.5)}<audio src="${imported.items[0].path}" data-start="0"></audio>`,
    );
    const wanted = await client.write(imported, { "index.html": page });
    const long = await client.write(wanted, { "index.html": film(fill("lime"), { root: { duration: 600 } }) });
    const doomed = await client.startExport(long);
    await client.call("motion_export_cancel", { projectId, requestId: "stop", jobId: doomed.id });
    assert.equal((await client.ended(doomed)).state, "cancelled");
    await client.call("motion_list_versions", { projectId });
    const restored = await client.restore(long, expecting(wanted).expectedVersionId);
    await client.call("motion_open_preview", { projectId, ...expecting(restored), stills: [0.2] });
    const { path } = await client.export(restored, { audio: "required" });
    assertNear(level(samples(path), 0.1, 0.9), -6, 0.5, "the tone");
    return path;
  },
  async om(client) {
    await client.call("om_templates");
    const { path } = await client.call("om_new", { path: "film" });
    writeFiles(path, { "index.html": PAGE });
    assert.equal((await fetch((await client.call("om_studio_start", { path, open: false })).url)).status, 200);
    comment(path);
    await client.call("om_inbox_next", { path });
    assert.equal((await client.mcp.callTool({ name: "om_look", arguments: { path } })).content[1].type, "image");
    await client.call("om_done", { path, message: "Done." });
    await client.call("om_studio_stop", { path });
    await client.call("om_check", { path });
    const { video } = await client.call("om_render", { path });
    await client.call("om_qa", { path });
    await client.call("om_share", { path });
    return video;
  },
};

test("the package makes a film with every tool of each profile", async (t) => {
  rmSync(EVIDENCE, { recursive: true, force: true });
  const place = makePlace(t);
  const zip = execFileSync(join(ROOT, "scripts/package.sh"), [place.tmp], {
    encoding: "utf8",
    env: { ...process.env, MOTIONBOX_BIN: BINARY, ZIPOPT: "-1" },
  }).trim();
  const checksum = readFileSync(`${zip}.sha256`, "utf8");
  assert.equal(checksum, `${sha256(zip)}  ${basename(zip)}\n`);
  execFileSync("unzip", ["-q", zip, "-d", join(place.root, "my 应用")]);
  const top = join(place.root, "my 应用", basename(zip, ".zip"));
  const [binary, release, scope, unpacked] = [
    join(top, "motionbox"),
    readJson(top, "release.json"),
    readJson(top, "scope.json"),
    listing(top),
  ];
  const commit = execFileSync("git", ["rev-parse", "HEAD"], { cwd: ROOT, encoding: "utf8" }).trim();
  writeFiles(EVIDENCE, {
    "commit.txt": `${commit}\n`,
    [`${basename(zip)}.sha256`]: checksum,
    "release.json": JSON.stringify(release),
  });
  assert.deepEqual([release.commit, release.binarySha256], [commit, sha256(binary)]);
  assert.deepEqual(listing(join(top, "skills")), listing(join(ROOT, "skills")));
  for (const name of ["claude.json", "codex.toml", "cursor.json", "opencode.json"]) {
    const paths = readFileSync(join(top, "clients", name), "utf8").match(/(?<=")\/[^"]*/g);
    assert.deepEqual(paths, [`/PATH/TO/${basename(top)}/motionbox`, "/PATH/TO/DATA"]);
  }

  const { profiles } = readJson(ROOT, "shared/mcp-profiles.json");
  for (const [profile, listed] of Object.entries(profiles)) {
    await t.test(profile, async (t) => {
      const own = makePlace(t);
      // The usual data folder, and the usual profile where it is the package's.
      delete own.env.MOTION_DATA_DIR;
      delete own.env.MOTIONBOX_RENDER_CACHE_MB;
      own.data = join(own.home, ".local/share/motionbox");
      const client = await connect(own, { binary, args: profile === scope.profile ? [] : ["--profile", profile] });
      const [results, callTool] = [[], client.mcp.callTool.bind(client.mcp)];
      client.mcp.callTool = async (request, ...rest) => {
        const result = await callTool(request, ...rest);
        results.push({ request, result });
        return result;
      };
      own.defer(() =>
        writeFiles(join(EVIDENCE, profile), {
          "results.json": JSON.stringify(results, null, 1),
          "audit.json": JSON.stringify(auditOf(own), null, 1),
          "stderr.log": client.stderr(),
        }),
      );
      const video = await JOBS[profile](client, own);
      cpSync(video, join(EVIDENCE, profile, "film.mp4"));
      const decoded = frames(video);
      assert.equal(decoded.length, 30);
      decoded.forEach((frame, index) => assertColour(frame.at(10, 10), index < 15 ? RED : BLUE));
      const names = listed.map(({ name }) => name);
      const succeeded = results.filter(({ result }) => !result.isError).map(({ request }) => request.name);
      assert.deepEqual(
        [new Set(succeeded), new Set(auditOf(own).map(({ tool }) => tool))],
        [new Set(names), new Set(names)],
      );
      assert.deepEqual(
        [client.tools.map(({ name }) => name), scope.otherProfiles[profile] ?? scope.tools],
        [names, names],
      );
    });
  }
  assert.deepEqual(listing(top), unpacked);
});
