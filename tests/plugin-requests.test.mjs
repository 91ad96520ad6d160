// What a third-party tool may ask of a server and of another tool: methods, secrets, arguments, paths and jobs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { connect } from "./support/client.mjs";
import { png } from "./support/effects.mjs";
import { samples, toneLevel, wav } from "./support/media.mjs";
import { makePlace, run, until, writeFiles } from "./support/place.mjs";
import { GRANTS, add, auditOf, builtModule, entry, listen, serve, writeRegistry } from "./support/plugins.mjs";

const KEY = "sk-0123456789";
const STARS = "*".repeat(KEY.length);

test("a secret goes only under its endpoint, and reaches neither the guest, a redirect nor a log", async (t) => {
  const seen = [];
  const origin = await listen(t, async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, body: await text(request) });
    const echo = `bad key ${headers["x-key"]}`;
    if (url === "/v1/moved") response.writeHead(302, { location: `/v1/there?${headers["x-key"]?.slice(4)}` }).end();
    else
      response.writeHead(url.includes("there") ? 200 : 401, { echo, "content-encoding": "gzip" }).end(gzipSync(echo));
  });
  const grants = { ...GRANTS, scratch: true, http: [{ endpoint: "mock", methods: ["PUT"], secret: "X-Key: Key {}" }] };
  const labels = { secrets: { mock: { file: "private/key.txt" } } };
  const { place, client, act, denied } = await serve(t, {
    grants,
    labels,
    endpoints: { mock: `${origin}/v1` },
    env: { MOTIONBOX_LOG: "trace" },
  });
  const sending = (method, path, ...flags) => ({
    label: "work",
    path: "inside.txt",
    subcommand: [method],
    text: origin + path,
    flags,
    count: 999,
  });
  assert.match(
    (await client.attempt("fixture", { act: "send", ...sending("PUT", "/v1/a") })).error.message,
    /key.txt.*missing/,
  );
  writeFiles(place.root, { "private/key.txt": `\uFEFF${KEY}\r\n` });

  const answer = await act(
    "send",
    sending("PUT", "/v1/a", "X-Key: mine", "Own: yes", "Host: other", "Range: bytes=0-3"),
  );
  assert.deepEqual(
    [answer.status, answer.body, answer.headers.echo],
    [401, `bad key Key ${STARS}`, `bad key Key ${STARS}`],
  );
  const { method, body, headers } = seen.pop();
  assert.deepEqual(
    [method, body, headers["x-key"], headers.own, headers.host, headers.range],
    ["PUT", "inside+inside", `Key ${KEY}`, "yes", new URL(origin).host, undefined],
  );
  for (const path of ["/v10", "/v1/../other", "/v1/%2e%2e/other"]) await act("send", sending("PUT", path));
  await act("get", { label: "work", path: "got", text: `${origin}/v1/moved`, count: 999 });
  assert.deepEqual(
    seen.splice(0).map(({ url, headers }) => `${url} ${"x-key" in headers}`),
    ["/v10 false", "/other false", "/other false", "/v1/moved true", `/v1/there?${STARS} false`],
  );
  for (const method of ["POST", "TRACE", "put"])
    assert.match(await denied("send", sending(method, "/v1/a")), new RegExp(`${method} at`));
  assert.match(
    (await client.attempt("fixture", { act: "send", ...sending("PUT", "/v1/a", "A: b\r\nC: d") })).error.message,
    /malformed/,
  );
  assert.deepEqual([seen, (client.stderr() + JSON.stringify(auditOf(place))).includes(KEY)], [[], false]);
});

test("a secret that a tool could read, or that would travel in the clear, is refused", async (t) => {
  const place = makePlace(t);
  const keyed = (name, secret, url = "https://mock.invalid") =>
    entry(name, { labels: { secrets: { mock: secret }, endpoints: { mock: url } } });
  const registry = writeRegistry(place, [
    keyed("in_a_folder", { file: "reference/key" }),
    keyed("for_a_program", { env: "GRANTED" }),
    keyed("clear", { env: "KEY" }, "http://mock.invalid"),
    keyed("fine", { env: "KEY" }),
  ]);
  const { stdout } = await run(place, ["plugin", "list", ...registry]);
  assert.match(
    stdout,
    /refused in_a_folder: .*could read.*\nrefused for_a_program: .*could read.*\nrefused clear: .*HTTPS\nok +fine/,
  );
  assert.match(stdout, /have the environment variable "KEY" sent under "https:\/\/mock.invalid\/"/);
});

test("a tool gives another only the arguments that are granted, and only paths that it reaches itself", async (t) => {
  const place = makePlace(t);
  const reader = { name: "inner", arguments: { act: ["read", "uuid"], label: ["work", null], path: true } };
  const calling = (name, ...tools) => entry(name, { grants: { ...GRANTS, tools } });
  const args = writeRegistry(place, [
    entry("inner"),
    calling("narrow", reader, "motion_import_assets"),
    calling("wide", { name: "motion_import_assets", anyPath: true }),
  ]);
  const client = await connect(place, { args });
  const through = (caller, text, given, more) =>
    client.attempt(caller, { act: "call", text, arguments: given, ...more });
  assert.deepEqual(await through("narrow", "inner", { act: "read", label: "work", path: "inside.txt" }), {
    value: { value: "inside" },
  });
  assert.ok((await through("narrow", "inner", { act: "uuid" })).value.value);
  for (const [given, name] of [
    [{ act: "write" }, "act"],
    [{}, "act"],
    [{ act: "read", label: "reference" }, "label"],
    [{ act: "uuid", text: "" }, "text"],
  ])
    assert.match((await through("narrow", "inner", given)).error.message, new RegExp(`not granted .*"${name}"`));

  const paths = ["work/a.png", "workspace/named.png", "workspace/other.png", "private/b.png"];
  writeFiles(place.root, Object.fromEntries(paths.map((path, n) => [path, png(2, 2, () => [n, 0, 0])])));
  const { projectId } = await client.create();
  for (const [caller, expected] of [
    ["narrow", [true, true, false, false]],
    ["wide", [true, true, true, true]],
  ]) {
    const items = paths.map((path) => ({ itemId: caller + path, sourcePath: join(place.root, path) }));
    const { value } = await through(
      caller,
      "motion_import_assets",
      { projectId, requestId: caller, items },
      { path: items[1].sourcePath },
    );
    assert.deepEqual(
      value.items.map(({ path }) => Boolean(path)),
      expected,
      JSON.stringify(value),
    );
  }
});

test("the cloud voice goes on as a job, is paid for once, and lands its sound in the project", async (t) => {
  const place = makePlace(t);
  const asked = [];
  const origin = await listen(t, async (request, response) =>
    asked.push({ request, body: JSON.parse(await text(request)), response }),
  );
  const flags = ["--endpoint", `api=${origin}/v1`, "--limits", '{"jobAfterMs": 100}'];
  const module = builtModule("example_cloud_voice");
  const lacking = await run(place, ["plugin", "add", module, "--registry", join(place.root, "r.json"), ...flags]);
  assert.match(lacking.stdout + lacking.stderr, /send POST.*needs --secret "api"=file:PATH/s);
  const client = await connect(place, {
    args: await add(place, module, ...flags, "--secret", "api=env:KEY"),
    env: { KEY },
  });
  const { projectId, project } = await client.create();
  const input = { projectId, text: 'Say "好"', voice: "low" };
  const speak = (more) => client.attempt("cloud_voice", { ...input, ...more });
  const ended = (more) => until("the job has ended", () => speak(more).then((own) => !own.job && own));

  await until("the job says what it waits for", async () => (await speak()).job.progress && asked.length);
  assert.equal((await client.call("cloud_voice", { voice: "low", text: input.text, projectId })).job.state, "running");
  const [{ request, body, response }] = asked;
  assert.deepEqual(
    [request.url, request.headers.authorization, body.input],
    ["/v1/audio/speech", `Bearer ${KEY}`, input.text],
  );
  response.end(wav(1, (time) => 0.5 * Math.sin(2 * Math.PI * 440 * time)));
  const saved = join(project.directory, (await ended()).path);
  assert.ok(asked.length === 1 && Math.abs(toneLevel(samples(saved), 440, 0.1, 0.9) + 6) < 0.1);

  await until("another text is asked for", async () => (await speak({ text: "No" })).job && asked.length === 2);
  assert.equal((await speak({ text: "No", cancelJob: true })).job.state, "cancelled");
  await until("it is logged", () =>
    auditOf(place).some(({ tool, outcome }) => tool === "cloud_voice" && outcome === "CANCELLED"),
  );
  assert.equal((await speak({ text: "No", cancelJob: true })).error.code, "INVALID_ARGUMENT");
  assert.deepEqual([(await ended({ projectId: "absent" })).error.applied, asked.length], [false, 2]);
  assert.ok(!readFileSync(join(place.root, "operator/registry.json"), "utf8").includes(KEY));
});
