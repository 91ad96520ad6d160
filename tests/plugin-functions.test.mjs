// A component that knows nothing of motionbox (tests/plain-fixture): its functions as tools, and WASI under their grants.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { makePlace, run, writeFiles } from "./support/place.mjs";
import { add, auditOf, builtModule, listen } from "./support/plugins.mjs";

const PLAIN = builtModule("motionbox_plain_fixture");

test("only the functions that the operator lists are tools, with schemas from their types", async (t) => {
  const place = makePlace(t);
  for (const [flags, cause] of [
    [[], /Name each --function.*divide/],
    [["--function", "absent"], /not one function of/],
    [["--function", "[constructor]pen"], /cannot be a tool.*resource/],
  ])
    assert.match(
      (await run(place, ["plugin", "add", PLAIN, "--registry", join(place.root, "r.json"), ...flags])).stderr,
      cause,
    );
  const client = await connect(place, {
    args: await add(place, PLAIN, "--function", "echo", "--function", "halve=divide"),
  });
  assert.deepEqual(
    client.tools.map(({ name }) => name).filter((name) => !name.startsWith("motion_")),
    ["echo", "halve"],
  );
  await client.refused("MCP_TOOL_NOT_EXPOSED", "fetch", {});

  assert.deepEqual(
    [await client.call("halve", { a: -9 }), await client.call("halve", { a: 9, by: 3 })],
    [{ result: -4 }, { result: 3 }],
  );
  assert.equal((await client.refused("TOOL_FAILED", "halve", { a: 1, by: 0 })).message, "it cannot divide by 0");
  const shape = {
    name: '圆 "a"',
    initial: "🎬",
    "is-round": true,
    size: 0.1,
    depth: -(2 ** 52),
    id: 2 ** 52,
    unit: "em",
    edges: ["top", "left"],
    fills: [{ none: null }, { grey: 255 }, { rgb: [1, 2, 3] }],
    note: null,
    state: { err: "no" },
  };
  for (const own of [shape, { ...shape, note: "", state: { ok: 7 }, edges: [], fills: [] }])
    assert.deepEqual(await client.call("echo", { shape: own }), { result: own });
  const wrong = [
    { fills: [{ grey: 256 }] },
    { fills: [{ rgb: [1, 2] }] },
    { unit: "pt" },
    { initial: "ab" },
    { id: -1 },
    { depth: 1e30 },
    { more: 1 },
  ];
  for (const change of wrong) await client.refused("INVALID_ARGUMENT", "echo", { shape: { ...shape, ...change } });
});

test("wasi:http reaches the granted origin by the granted methods, and nothing without the grant", async (t) => {
  const place = makePlace(t);
  const seen = [];
  const handler = async (request, response) => {
    seen.push(`${request.method} ${request.url} ${await text(request)}`.trim());
    response.end(request.url === "/large" ? Buffer.alloc(9e6) : `${request.headers.authorization}`);
  };
  const [origin, other] = [await listen(t, handler), await listen(t, handler)];
  const endpoint = ["--endpoint", `api=${origin}`];
  await add(place, PLAIN, "--function", "bare=fetch");
  await add(place, PLAIN, "--function", "reads=fetch", ...endpoint, "--limits", '{"memoryBytes": 8000000}');
  const grants = ["--grants", '{"http": [{"endpoint": "api", "methods": ["POST"]}]}', "--secret", "api=env:KEY"];
  const client = await connect(place, {
    args: await add(place, PLAIN, "--function", "posts=fetch", ...endpoint, ...grants),
    env: { KEY: "key" },
  });
  const fetch = async (tool, method, url, body = "") => {
    const { host: authority, pathname: path } = new URL(url);
    const { result, error } = await client.attempt(tool, { method, authority, path, body });
    return result ?? error.message;
  };
  assert.deepEqual(await fetch("reads", "GET", `${origin}/a`), [200, "undefined"]);
  assert.deepEqual(await fetch("posts", "POST", `${origin}/b`, "好"), [200, "Bearer ***"]);
  for (const refused of [
    ["bare", "GET", origin],
    ["reads", "POST", origin],
    ["posts", "POST", other],
  ])
    assert.match(await fetch(...refused), /HttpRequestDenied/);
  assert.deepEqual(
    [seen, auditOf(place).map(({ deniedTotal }) => deniedTotal)],
    [
      ["GET /a", "POST /b 好"],
      [0, 0, 1, 1, 1],
    ],
  );
  assert.match(await fetch("reads", "GET", `${origin}/large`), /HttpResponseBodySize/);
});

test("wasi:filesystem has the granted folders, with no way out, no links and a limit", async (t) => {
  const place = makePlace(t);
  const work = writeFiles(join(place.root, "work"), { "inside.txt": "inside" });
  writeFiles(place.home, { "secret.txt": "secret" });
  symlinkSync("../home", join(work, "out"));
  const folder = ["--folder", `work=${work}`];
  await add(place, PLAIN, "--function", "bare=file");
  await add(place, PLAIN, "--function", "reads=file", ...folder);
  const terms = ["--grants", '{"folders": {"work": "write"}}', "--limits", '{"diskBytes": 50000}'];
  const client = await connect(place, {
    args: await add(place, PLAIN, "--function", "writes=file", ...folder, ...terms),
  });
  const act = async (tool, act, path = "", folder = "/work") =>
    (await client.attempt(tool, { act, folder, path })).result;
  assert.deepEqual([await act("bare", "list"), await act("reads", "list")], ["", `/work ${work}`]);
  assert.deepEqual(
    [await act("reads", "read", "inside.txt", work), await act("writes", "write", "new")],
    ["inside", ""],
  );
  for (const refused of [
    ["reads", "write", "other"],
    ["writes", "link", "link"],
    ["writes", "write", "out/new"],
    ...["../home/secret.txt", "out/secret.txt", `${place.home}/secret.txt`].map((path) => ["writes", "read", path]),
  ])
    assert.equal(await act(...refused), undefined, String(refused));
  assert.deepEqual([readdirSync(work), readFileSync(join(work, "new")).length], [["inside.txt", "new", "out"], 1000]);
  assert.match(
    (await client.attempt("writes", { act: "flood", folder: "/work", path: "full" })).error.message,
    /bytes written/,
  );
  assert.ok(statSync(join(work, "full")).size <= 50000);
});

test("plugin test runs cases in a copy of the fixtures, under the grants, and fails on a wrong one", async (t) => {
  const place = makePlace(t);
  const at = (act, path) => ({ act, folder: "/notes", path });
  const cases = [
    { name: "reads", input: at("read", "name.txt"), result: { result: "b.txt" }, keep: { NAME: "/result" } },
    { name: "writes", input: at("write", "${NAME}"), files: { "notes/b.txt": "x".repeat(1000) } },
    { name: "stays in", input: at("read", "../cases.json"), error: "TOOL_FAILED" },
  ];
  const tried = async (all, access) => {
    writeFiles(place.workspace, {
      "fixtures/notes/name.txt": "b.txt",
      "fixtures/cases.json": `\uFEFF${JSON.stringify(all)}`,
    });
    const { status, stdout } = await run(place, [
      "plugin",
      "test",
      PLAIN,
      "--function",
      "file",
      "--grants",
      `{"folders": {"notes": "${access}"}}`,
    ]);
    return [status, ...(stdout.match(/(?<=^FAILED )[^:]+/gm) ?? [])];
  };
  assert.deepEqual(await tried(cases, "write"), [0]);
  assert.deepEqual(readdirSync(join(place.workspace, "fixtures/notes")), ["name.txt"]);
  const wrong = [
    { ...cases[0], name: "other", result: { result: "c" } },
    { ...cases[0], name: "no error", error: "TOOL_FAILED" },
  ];
  assert.deepEqual(await tried([...cases, ...wrong], "read"), [1, "writes", "other", "no error"]);
});
