// Several server processes on one data folder, asked for the same thing at once.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { makePlace, writeScript } from "./support/place.mjs";

const SERVERS = 8;
const NEW_PROJECT = { projectType: "natural_language", title: "Film", requirements: "A test." };

/** The servers start together, so they also race to set up the data folder. */
const connectAll = (place, options) => Promise.all(Array.from({ length: SERVERS }, () => connect(place, options)));

const race = (clients, tool, inputOf) =>
  Promise.all(clients.map((client, index) => client.attempt(tool, inputOf(index))));

/** Asserts that one result is a success and that the rest were refused with `code`. */
function oneWinner(results, code) {
  const errors = results.flatMap(({ error }) => error ?? []);
  assert.deepEqual(
    errors.map((error) => [error.code, error.applied]),
    Array(SERVERS - 1).fill([code, false]),
  );
  const index = results.findIndex(({ error }) => !error);
  return { index, winner: results[index], errors };
}

/** Asserts that all results are one and the same, and that only one is not a replay. */
function assertOnce(results, idOf) {
  assert.deepEqual(
    results.flatMap(({ error }) => error ?? []),
    [],
  );
  assert.equal(new Set(results.map(idOf)).size, 1);
  assert.equal(results.filter(({ replayed }) => !replayed).length, 1);
}

/** Follows a listing's cursors to its end. */
async function listAll(client, tool, input, field) {
  const items = [];
  for (let cursor, page; page?.hasMore !== false; cursor = page.nextCursor) {
    page = await client.call(tool, { ...input, cursor });
    items.push(...page[field]);
  }
  return items;
}

test("of eight writers from one version exactly one wins, and no version is lost", async (t) => {
  const clients = await connectAll(makePlace(t));
  const created = await clients[0].create();
  const { projectId, project } = created;
  const onDisk = () => ["a.txt", "b/c.txt"].map((path) => readFileSync(join(project.directory, path), "utf8"));
  const won = [];
  let current = created;
  for (let round = 0; round < 25; round++) {
    const text = (index) => `round ${round}, server ${index}`;
    const results = await race(clients, "motion_edit_project", (index) => ({
      projectId,
      requestId: text(index),
      ...expecting(current),
      files: ["a.txt", "b/c.txt"].map((path) => ({ path, content: text(index) })),
    }));
    const { index, winner, errors } = oneWinner(results, "VERSION_CONFLICT");
    for (const { currentVersionId, currentRevision, changedPaths } of errors) {
      assert.deepEqual(
        [currentVersionId, currentRevision, changedPaths],
        [winner.version.versionId, winner.revision, ["a.txt", "b/c.txt"]],
      );
    }
    assert.deepEqual(onDisk(), [text(index), text(index)]);
    won.push({ version: winner.version, text: text(index) });
    current = winner;
  }

  const versions = await listAll(clients[1], "motion_list_versions", { projectId }, "versions");
  assert.deepEqual(versions.reverse(), [created.version, ...won.map(({ version }) => version)]);
  for (const [index, { version, text }] of won.entries()) {
    current = await clients[index % SERVERS].restore(current, version.versionId);
    assert.deepEqual(onDisk(), [text, text]);
  }
});

test("writers that read again after a conflict all get their changes in", async (t) => {
  const clients = await connectAll(makePlace(t));
  const { projectId } = await clients[0].write(await clients[0].create(), { "log.txt": "" });
  const read = (client) => client.get({ projectId }, { file: { path: "log.txt" }, include: [] });
  const linesOf = (index) => [0, 1, 2].map((turn) => `${index}.${turn}`);
  const append = async (client, line) => {
    for (;;) {
      const current = await read(client);
      const files = [{ path: "log.txt", content: `${current.file.content}${line}\n` }];
      const input = { projectId, requestId: line, ...expecting(current), files };
      const { error } = await client.attempt("motion_edit_project", input);
      if (!error) return;
      assert.equal(error.code, "VERSION_CONFLICT", error.message);
    }
  };
  await Promise.all(
    clients.map(async (client, index) => {
      for (const line of linesOf(index)) await append(client, line);
    }),
  );
  const { file, currentVersionNumber } = await read(clients[0]);
  const lines = clients.flatMap((_, index) => linesOf(index));
  assert.deepEqual([file.content.trim().split("\n").sort(), currentVersionNumber], [lines, 2 + lines.length]);
});

test("one requestId from eight processes makes one project or one version; eight ids make eight", async (t) => {
  const place = makePlace(t);
  const clients = await connectAll(place);
  const ids = [];
  for (let round = 0; round < 10; round++) {
    const results = await race(clients, "motion_create_project", () => ({ ...NEW_PROJECT, requestId: `r${round}` }));
    assertOnce(results, ({ projectId }) => projectId);
    const [created] = results;
    const input = { projectId: created.projectId, requestId: "edit", ...expecting(created), requirements: "New." };
    assertOnce(await race(clients, "motion_edit_project", () => input), ({ version }) => version.versionId);
    assert.equal((await clients[0].get(created)).currentVersionNumber, 2);
    ids.push(created.projectId);
  }

  const { sessionId } = await clients[0].get({ projectId: ids[0] });
  const own = (await Promise.all(clients.map((client) => client.create({ sessionId })))).map((one) => one.projectId);
  const listed = async (input) =>
    (await listAll(clients[0], "motion_get_project", input, "projects")).map(({ projectId }) => projectId).sort();
  assert.deepEqual(await listed({ sessionId }), [ids[0], ...own].sort());
  assert.deepEqual(await listed({}), [...ids, ...own].sort());
  assert.deepEqual(readdirSync(join(place.data, "projects")).sort(), [".index", ...ids, ...own].sort());
});

test("export requests at once each get their own place, until the queue is full @slow", async (t) => {
  const place = makePlace(t);
  // This browser never answers, so a job runs until it is cancelled. It ends by itself once the place has gone.
  const browser = writeScript(place, "browser", `while [ -e "$0" ]; do sleep 0.1; done`);
  const clients = await connectAll(place, { args: ["--chromium", browser, "--capture", "screenshot"] });
  const [client] = clients;
  const projects = await Promise.all(clients.map((one) => one.create()));
  const cancel = ({ projectId, id }) => client.call("motion_export_cancel", { projectId, requestId: id, jobId: id });
  const request = (spread) =>
    race(clients, "motion_export_request", (index) => client.exportInput(projects[index % spread]));
  const input = client.exportInput(projects[0]);
  const same = await race(clients, "motion_export_request", () => input);
  assertOnce(same, ({ job }) => job.id);
  const jobs = [same[0].job];
  for (let round = 0; round < 12; round++)
    jobs.push(...(await request([1, SERVERS, 2][round % 3])).map(({ job }) => job));
  jobs.push(await client.startExport(projects[0]), await client.startExport(projects[0]));

  const { winner, errors } = oneWinner(await request(SERVERS), "EXPORT_BUSY");
  for (const error of errors) assert.deepEqual([error.jobId, error.projectId], [jobs[0].id, jobs[0].projectId]);
  const queue = [...jobs, winner.job].sort((a, b) => (a.queuePlace ?? 0) - (b.queuePlace ?? 0));
  assert.deepEqual(
    queue.map(({ queuePlace }) => queuePlace ?? 0),
    [...Array(100).keys()],
  );
  for (const job of queue.toReversed()) await cancel(job);
  assert.equal((await client.ended(jobs[0])).state, "cancelled");
  assert.equal((await client.ended((await cancel(await client.startExport(projects[0]))).job)).state, "cancelled");
});
