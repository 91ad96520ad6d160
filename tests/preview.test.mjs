// motion_open_preview, and the HTTP server behind its URL.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { BLUE, GREEN, RED, assertNear, fill, film, frames } from "./support/media.mjs";
import { makePlace, run, writeFiles } from "./support/place.mjs";
import { ask } from "./support/web.mjs";

const TOOL = "motion_open_preview";
const COLOURS = film(fill("#f00", 0) + fill("#0f0", 1) + fill("#00f", 2), { root: { duration: 3 } });

/** A server and a project. `open` and `refused` are about that project. */
async function setUp(t) {
  const place = makePlace(t);
  const client = await connect(place);
  const created = await client.create();
  const { projectId } = created;
  const open = (input) => client.call(TOOL, { projectId, ...input });
  const refused = (code, input) => client.refused(code, TOOL, { projectId, ...input });
  return { place, client, created, open, refused };
}

/** The input that records what a result's handoff asked to be shown. */
function showing({ previewHandoff: { revision, versionId, previewUrl } }, more) {
  const seen = { visibility: "visible", contentVerified: true, evidence: "The title card shows." };
  const display = { revision, versionId, previewUrl, ...seen, ...more };
  return { action: "record_display", requestId: randomUUID(), display };
}

/** Where the page loads the film from. */
const filmUrl = async (previewUrl) => JSON.parse((await ask(previewUrl.replace(/\?|$/, "/film$&"))).text).url;

/** The addresses, in /proc's hexadecimal, on which a process listens. */
function listening(pid) {
  const target = (fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return "closed meanwhile";
    }
  };
  const held = readdirSync(`/proc/${pid}/fd`).map(target);
  const tables = readdirSync(`/proc/${pid}/net`).filter((name) => /^tcp6?$/.test(name));
  const lines = tables.flatMap((name) => readFileSync(`/proc/${pid}/net/${name}`, "utf8").split("\n"));
  const rows = lines.map((line) => line.trim().split(/\s+/));
  const own = rows.filter((row) => row[3] === "0A" && held.includes(`socket:[${row[9]}]`));
  return own.map((row) => row[1].split(":")[0]);
}

test("with nothing bound it neither guesses a project nor creates one", async (t) => {
  const client = await connect(makePlace(t));
  await client.refused("PROJECT_NOT_BOUND", TOOL, {});
  await client.refused("PROJECT_NOT_FOUND", TOOL, { projectId: randomUUID() });
  await client.refused("SESSION_NOT_FOUND", TOOL, { sessionId: randomUUID() });
  assert.deepEqual((await client.call("motion_get_project")).projects, []);

  const created = await client.create();
  const { projectId, sessionId } = created;
  await client.write(await client.get(created), { "notes.md": "Creating, reading and editing bind nothing." });
  assert.match((await client.refused("PROJECT_NOT_BOUND", TOOL, {})).message, /projectId/);
  await client.refused("PROJECT_NOT_BOUND", TOOL, { sessionId });
  await client.call(TOOL, { projectId });
  assert.equal((await client.call(TOOL, {})).projectId, projectId);
});

test("opening by id binds the session for every connection, and this connection alone", async (t) => {
  const { place, client, created: a } = await setUp(t);
  const [b, elsewhere] = [await client.create({ sessionId: a.sessionId }), await client.create()];
  const other = await connect(place);
  async function assertOpens(who, input, project, source) {
    const { projectId, selectionSource } = await who.call(TOOL, input);
    assert.deepEqual([projectId, selectionSource], [project.projectId, source]);
  }
  await assertOpens(client, { projectId: a.projectId }, a, "explicit");
  await assertOpens(client, {}, a, "connection");
  await client.refused("PROJECT_NOT_BOUND", TOOL, { sessionId: elsewhere.sessionId });
  await assertOpens(other, { sessionId: a.sessionId }, a, "session");
  await other.refused("PROJECT_NOT_BOUND", TOOL, {});

  await assertOpens(other, { projectId: b.projectId, sessionId: a.sessionId }, b, "explicit");
  await assertOpens(client, { sessionId: a.sessionId }, b, "session");
  await assertOpens(client, {}, a, "connection");
  await client.refused("INVALID_ARGUMENT", TOOL, { projectId: elsewhere.projectId, sessionId: a.sessionId });
  await assertOpens(client, { projectId: elsewhere.projectId }, elsewhere, "explicit");
  await assertOpens(client, {}, elsewhere, "connection");
  await assertOpens(client, { sessionId: a.sessionId }, b, "session");
});

test("the expected revision and version are each checked, and a refused open binds nothing", async (t) => {
  const { client, created, open, refused } = await setUp(t);
  const edited = await client.write(created, { "index.html": COLOURS });
  const conflict = await refused("VERSION_CONFLICT", { expectedRevision: created.revision });
  for (const part of Object.values(expecting(edited))) assert.ok(JSON.stringify(conflict).includes(part));
  const restored = await client.restore(edited, created.currentVersionId);
  await refused("VERSION_CONFLICT", expecting(created));
  await client.refused("PROJECT_NOT_BOUND", TOOL, {});
  assert.equal((await open({ expectedRevision: created.revision })).currentVersionNumber, 3);
  await open(expecting(restored));
  writeFileSync(created.project.html, COLOURS);
  await refused("VERSION_CONFLICT", expecting(restored));
  assert.equal((await open()).currentVersionNumber, 4);
});

test("lint errors refuse it with code, file, line and fix, and warnings pass", async (t) => {
  const { client, created, open, refused } = await setUp(t);
  const head = '<link rel="stylesheet" href="a.css">';
  const broken = await client.write(created, {
    "index.html": film('<img src="gone.svg">\n<p data-start="soon"></p>', { head }),
    "a.css": '\n@import "b.css";',
  });
  const places = (findings) => findings.map(({ severity, code, file, line }) => `${severity} ${code} ${file}:${line}`);
  const warning = "warning invalid_start index.html:5";
  const { findings } = await refused("PROJECT_VALIDATION_FAILED");
  const errors = ["error missing_local_asset a.css:2", "error missing_local_asset index.html:4"];
  assert.deepEqual(places(findings), [...errors, warning]);
  for (const { fix } of findings) assert.match(fix, /\w+ \w+/);
  assert.deepEqual(findings, broken.findings);

  await client.write(broken, { "gone.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>', "b.css": "" });
  const { preflight } = await open();
  assert.deepEqual([preflight.passed, places(preflight.findings)], [true, [warning]]);
});

test("the handoff names a live URL, the version and how to present it", async (t) => {
  const { created, open, refused } = await setUp(t);
  const opened = await open();
  const { previewUrl, versionId, revision, hostTabId, instruction } = opened.previewHandoff;
  assert.deepEqual([opened.previewUrl, previewUrl], [created.previewUrl, created.previewUrl]);
  assert.deepEqual([versionId, revision], [created.currentVersionId, created.revision]);
  assert.deepEqual([opened.openedByHost, hostTabId], [false, undefined]);
  assert.match(instruction, /at most.*record_display.*Queued is not confirmed/);
  const page = await ask(previewUrl);
  assert.deepEqual([page.status, page.headers["content-type"]], [200, "text/html; charset=utf-8"]);

  const modes = [
    ["foreground", true, true],
    ["now", true, false],
    ["background", false, false],
  ];
  for (const [presentation, show, queueWhileInactive] of [[undefined, true, true], ...modes]) {
    const { previewHandoff } = await open({ presentation });
    assert.equal(previewHandoff.presentation, presentation ?? "foreground");
    assert.deepEqual(previewHandoff.visibilitySync, { scope: "calling_chat", show, queueWhileInactive });
    assert.equal(/^Give the user previewUrl/.test(previewHandoff.instruction), show);
  }
  await refused("INVALID_ARGUMENT", { presentation: "later" });
});

test("a single call from the command line gives no URL, since nothing would serve it", async (t) => {
  const { place, created } = await setUp(t);
  const { stdout } = await run(place, ["call", TOOL, JSON.stringify({ projectId: created.projectId })]);
  const { previewUrl, previewHandoff } = JSON.parse(stdout);
  assert.deepEqual([previewUrl, previewHandoff.previewUrl, previewHandoff.visibilitySync.show], [null, null, false]);
});

test("only a display that is visible and verified is confirmed, and it is always host_reported", async (t) => {
  const { client, created, open } = await setUp(t);
  const opened = await open();
  assert.equal((await client.get(created)).previewDisplay.status, "pending");
  for (const visibility of ["unavailable", "hidden", "queued", "visible"]) {
    for (const contentVerified of [false, true]) {
      const { previewDisplay } = await open(showing(opened, { visibility, contentVerified }));
      const status = visibility === "visible" && contentVerified ? "confirmed" : "pending";
      const claims = { status, visibility, source: "host_reported", isCurrentVersion: true };
      assert.deepEqual(previewDisplay, { ...previewDisplay, ...claims, liveVisibilityVerified: false });
      assert.deepEqual((await client.get(created)).previewDisplay, previewDisplay);
    }
  }
  await client.write(created, { "index.html": COLOURS });
  assert.equal((await client.get(created)).previewDisplay.isCurrentVersion, false);
});

test("a recorded hostTabId is a hint in that project's later handoffs, across restarts", async (t) => {
  const { place, client, created, open } = await setUp(t);
  await open(showing(await open(), { hostTabId: "tab-7" }));
  await open(showing(await open(), { visibility: "hidden" }));
  assert.equal((await client.write(created, { "index.html": COLOURS })).previewHandoff.hostTabId, "tab-7");
  const restarted = await connect(place);
  const hint = async ({ projectId }) => (await restarted.call(TOOL, { projectId })).previewHandoff.hostTabId;
  assert.deepEqual([await hint(created), await hint(await client.create())], ["tab-7", undefined]);
});

test("a display of a foreign URL is refused, on a retry too", async (t) => {
  const { place, client, created, open, refused } = await setUp(t);
  const opened = await open();
  const url = opened.previewUrl;
  const foreign = [(await client.create()).previewUrl, new URL(url).origin, `${url}0`, url.replace(/:\d+/, ":1"), ""];
  for (const previewUrl of foreign) {
    assert.match((await refused("INVALID_ARGUMENT", showing(opened, { previewUrl }))).message, /display\.previewUrl/);
  }
  assert.equal((await client.get(created)).previewDisplay.status, "pending");
  const input = { projectId: created.projectId, ...showing(await open({ embedded: true })) };
  assert.equal((await open(input)).previewDisplay.status, "confirmed");
  await client.close();
  await (await connect(place)).refused("INVALID_ARGUMENT", TOOL, input);
});

test("a display of a stale version is refused, on a retry and after a restore of the same content too", async (t) => {
  const { client, created, open, refused } = await setUp(t);
  const input = showing(await open());
  const first = await open(input);
  assert.deepEqual(await open(input), { ...first, replayed: true });
  await refused("REQUEST_ID_CONFLICT", { ...input, display: { ...input.display, visibility: "hidden" } });

  const edited = await client.write(created, { "index.html": COLOURS });
  await refused("VERSION_CONFLICT", input);
  await refused("VERSION_CONFLICT", showing(edited, { revision: created.revision }));
  const restored = await client.restore(edited, created.currentVersionId);
  assert.equal(restored.revision, input.display.revision);
  await refused("VERSION_CONFLICT", input);
  await refused("VERSION_CONFLICT", { ...input, requestId: "new" });
  assert.equal((await client.get(created)).previewDisplay.isCurrentVersion, false);
  assert.equal((await open(showing(restored))).previewDisplay.isCurrentVersion, true);
});

test("a review is stored once and as claimed, is never adoption, and changes no source", async (t) => {
  const { client, created, open, refused } = await setUp(t);
  const edited = await client.write(created, { "index.html": COLOURS });
  const claim = { objectId: "film", conclusion: "passed", evidence: "They said 好.", source: "user" };
  const review = { ...claim, versionId: created.currentVersionId, range: { start: 0, end: 1.5 } };
  const reviewing = (more) => ({ action: "record_review", requestId: "one", review: { ...review, ...more } });
  await refused("VERSION_NOT_FOUND", reviewing({ versionId: (await client.create()).currentVersionId }));
  const invalid = [{ verifiedUserAdoption: true }, { conclusion: "fine" }, { evidence: "" }, { source: undefined }];
  for (const more of [...invalid, { range: { start: 2, end: 1 } }]) {
    assert.match((await refused("INVALID_ARGUMENT", reviewing(more))).message, new RegExp(Object.keys(more)[0]));
  }
  const first = await open(reviewing());
  assert.deepEqual(first.review, { ...first.review, ...review, verifiedUserAdoption: false });
  assert.deepEqual(await open(reviewing()), { ...first, replayed: true });
  await refused("REQUEST_ID_CONFLICT", reviewing({ conclusion: "failed" }));
  const now = await client.get(created);
  assert.deepEqual([now.reviews, expecting(now)], [[first.review], expecting(edited)]);
});

test("a record names its project and request even on a bound connection, and needs its action", async (t) => {
  const { client, created, open } = await setUp(t);
  const review = { objectId: "film", versionId: created.currentVersionId, conclusion: "unable_to_view" };
  const reviewing = { action: "record_review", requestId: "r", review: { ...review, evidence: "-", source: "agent" } };
  for (const [field, record] of [
    ["display", showing(await open())],
    ["review", reviewing],
  ]) {
    const input = { projectId: created.projectId, ...record };
    for (const name of ["projectId", "requestId", field, "action"]) {
      const { message } = await client.refused("INVALID_ARGUMENT", TOOL, { ...input, [name]: undefined });
      assert.match(message, new RegExp(name));
    }
    await client.call(TOOL, input);
  }
});

test("stills are the frames at the times asked for, and the contact sheet has them in order of time", async (t) => {
  const { client, created, open, refused } = await setUp(t);
  const edited = await client.write(created, { "index.html": COLOURS });
  const { stills, contactSheet, revision } = await open({ stills: [3, 0.999, 1, 0.999] });
  assertNear(
    stills.map(({ time }) => time),
    [89 / 30, 29 / 30, 1, 29 / 30],
    1e-6,
  );
  const pictures = stills.map(({ path }) => frames(path)[0]);
  const seen = pictures.map(({ width, height, at }) => [width, height, at(0, 0), at(319, 179)]);
  assert.deepEqual(
    seen,
    [BLUE, RED, GREEN, RED].map((colour) => [320, 180, colour, colour]),
  );
  for (const path of [stills[0].path, contactSheet]) assert.equal(readFileSync(path).toString("latin1", 1, 4), "PNG");
  const [{ width, height, at }] = frames(contactSheet);
  const cell = (column, row) => at(Math.round((width * (column + 0.5)) / 2), Math.round((height * (row + 0.5)) / 2));
  assertNear([cell(0, 0), cell(1, 0), cell(0, 1)].flat(), [RED, GREEN, BLUE].flat(), 4, "the sheet");
  assert.deepEqual([revision, (await client.get(created)).revision], [edited.revision, edited.revision]);

  const times = (length) => Array.from({ length }, (_, index) => index / 4);
  for (const stills of [times(13), [-1], [3.1]]) {
    assert.match((await refused("INVALID_ARGUMENT", { stills })).message, /stills/);
  }
  await client.write(edited, { "index.html": COLOURS.replace("#f00", "#00f") });
  const twelve = (await open({ stills: times(12) })).stills;
  assert.equal(new Set(twelve.map(({ path }) => path)).size, 12);
  assert.deepEqual(
    [twelve[0], stills[1]].map(({ path }) => frames(path)[0].at(0, 0)),
    [BLUE, RED],
  );
});

test("entry picks another top-level film file for lint, stills and the URL", async (t) => {
  const { client, created, open, refused } = await setUp(t);
  const portrait = film(fill("#0f0"), { root: { width: 180, height: 320 } });
  await client.write(created, {
    "index.html": "no root",
    "竖 版&.html": portrait,
    "in/deep.html": portrait,
    "a.md": "",
  });
  await refused("PROJECT_VALIDATION_FAILED");
  const { previewUrl, stills } = await open({ entry: "竖 版&.html", stills: [0] });
  const [{ width, height, at }] = frames(stills[0].path);
  assert.deepEqual([width, height, at(90, 300)], [180, 320, GREEN]);
  assert.match((await ask(await filmUrl(previewUrl))).text, /data-height="320"/);
  const { findings } = await refused("PROJECT_VALIDATION_FAILED", { entry: "absent.html" });
  assert.equal(findings[0].code, "missing_entry");
  for (const entry of ["in/deep.html", "a.md"]) await refused("INVALID_ARGUMENT", { entry });
  for (const entry of ["../index.html", created.project.html]) await refused("PATH_NOT_ALLOWED", { entry });
});

test("no port is bound before a URL is needed, and then only on loopback", async (t) => {
  const client = await connect(makePlace(t));
  await client.call("motion_list_templates");
  await client.call("motion_get_project");
  assert.deepEqual(listening(client.pid), []);
  await client.create();
  await client.create();
  assert.deepEqual(listening(client.pid), ["0100007F", "0100007F"]);
});

test("the health route gives the protocol and the tools, and nothing of a project", async (t) => {
  const { client, created } = await setUp(t);
  const { text } = await ask(new URL("/api/health", created.previewUrl));
  const { apiProtocol, tools } = JSON.parse(text);
  assert.deepEqual([apiProtocol, tools.sort()], [1, client.tools.map(({ name }) => name).sort()]);
  assert.ok(!text.includes(created.projectId) && !text.includes(created.previewUrl.split("/").at(-1)));
});

test("both origins refuse a foreign Host header and a wrong key", async (t) => {
  const { created } = await setUp(t);
  const [page, entry] = [created.previewUrl, await filmUrl(created.previewUrl)];
  const status = async (url, headers) => (await ask(url, { headers })).status;
  assert.notEqual(new URL(page).origin, new URL(entry).origin);
  for (const url of [page, `${page}/film`, new URL("/api/health", page), entry]) {
    const hosts = ["127.0.0.1", "localhost", "films.test", "localhost.films.test", "127.0.0.1.films.test"];
    const statuses = await Promise.all(hosts.map((host) => status(url, { host: `${host}:${new URL(url).port}` })));
    assert.deepEqual(statuses, [200, 200, 403, 403, 403]);
    assert.equal((await ask(url, { headers: { origin: "null" } })).headers["access-control-allow-origin"], undefined);
  }
  const KEY = /[0-9a-f]{32}/;
  for (const [url, other] of [
    [page, entry],
    [`${page}/film`, entry],
    [`${page}/changes`, entry],
    [entry, page],
  ]) {
    for (const key of ["0".repeat(32), created.projectId, other.match(KEY)[0]]) {
      assert.equal(await status(url.replace(KEY, key)), 404);
    }
  }
  assert.equal(await status(new URL("/index.html", entry)), 404);
});

test("the film's origin serves the film's files, and no dot-folder, link or path outside it", async (t) => {
  const { place, created } = await setUp(t);
  const { directory } = created.project;
  const outside = writeFiles(join(place.root, "outside"), { "a.txt": "private", "a.html": COLOURS });
  writeFiles(directory, { "in/a b.txt": "public", ".git/a.txt": "private", "in/.hidden/a.txt": "private" });
  writeFiles(directory, { "node_modules/a.txt": "private", "../beside.txt": "private" });
  symlinkSync(join(outside, "a.txt"), join(directory, "link.txt"));
  symlinkSync(outside, join(directory, "linked"));
  const entry = await filmUrl(created.previewUrl);
  const get = (path, headers) => ask(entry, { path: new URL(".", entry).pathname + path, headers });
  assert.equal((await get("in/a%20b.txt")).text, "public");
  const part = await get("in/a%20b.txt", { range: "bytes=1-3" });
  assert.deepEqual([part.status, part.text], [206, "ubl"]);
  const hidden = [".git/a.txt", "%2egit/a.txt", ".git%2fa.txt", "in/../.git/a.txt", "in/.hidden/a.txt"];
  const beyond = ["../beside.txt", "%2e%2e/beside.txt", "..%2fbeside.txt", "..%5cbeside.txt", `${outside}/a.txt`];
  const others = ["node_modules/a.txt", "link.txt", "linked/a.txt", encodeURIComponent(`${outside}/a.txt`), "in", ""];
  for (const path of [...hidden, ...beyond, ...others]) assert.equal((await get(path)).status, 404, path);
  for (const name of ["linked/a.html", `${outside}/a.html`]) {
    assert.equal(await filmUrl(`${created.previewUrl}?entry=${encodeURIComponent(name)}`), null);
  }
});

test("no URL is stored in the data folder, so a replay after a restart has a live one", async (t) => {
  const { place, client, created, open } = await setUp(t);
  const files = [{ path: "index.html", content: COLOURS }];
  const input = { projectId: created.projectId, requestId: "edit", ...expecting(created), files };
  const edited = await client.call("motion_edit_project", input);
  await open(showing(edited, { evidence: "Three colours." }));
  const keys = [created.previewUrl, await filmUrl(created.previewUrl)].map((url) => url.match(/[0-9a-f]{32}/)[0]);
  await client.close();
  const all = readdirSync(place.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = all.map((file) => readFileSync(join(file.parentPath, file.name), "utf8")).join();
  const sought = ["Three colours.", "127.0.0.1", ...keys];
  assert.deepEqual(
    sought.filter((text) => stored.includes(text)),
    ["Three colours."],
  );
  const { previewUrl } = (await (await connect(place)).call("motion_edit_project", input)).previewHandoff;
  assert.notEqual(previewUrl, created.previewUrl);
  assert.equal((await ask(previewUrl)).status, 200);
});
