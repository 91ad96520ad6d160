// A component that imports all of WASI (tests/wasi-fixture) gets only its granted folders through it.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "../support/client.mjs";
import { shell } from "../support/pages.mjs";
import { ROOT, makePlace, until, writeFiles } from "../support/place.mjs";
import { add, listen } from "../support/plugins.mjs";

test("WASI gives no environment, socket or other folder, and grants still work", async (t) => {
  const place = makePlace(t);
  const received = [];
  const origin = await listen(t, ({ url }, response) => response.end(`${received.push(url)}`));
  const datagrams = createSocket("udp4").on("message", () => received.push("udp"));
  await new Promise((resolve) => datagrams.bind(0, "127.0.0.1", resolve));
  t.after(() => datagrams.close());
  for (const folder of ["wit", "tests/wasi-fixture"])
    cpSync(join(ROOT, folder), join(place.workspace, folder), { recursive: true });
  const world = "-d wit -d tests/wasi-fixture/world.wit -w test:wasi-fixture/wasi-fixture";
  await shell(place, `componentize-py ${world} componentize -p tests/wasi-fixture wasi_fixture -o wasi.wasm`);
  const work = writeFiles(join(place.root, "work"), { "inside.txt": "inside" });
  const grants = ["--grants", '{"folders": {"work": "write"}, "http": ["mock"]}', "--limits", '{"wallMs": 5000}'];
  const args = await add(place, "wasi.wasm", ...grants, "--folder", `work=${work}`, "--endpoint", `mock=${origin}`);
  const client = await connect(place, { args, env: { SECRET: "secret" } });
  const act = (act, given) => client.call("wasi_fixture", { act, with: given });

  assert.deepEqual(await act("environment"), { value: {} });
  const attempts = [
    ["read", args[1]],
    ["write", join(place.workspace, "new.txt")],
    ["list", "/"],
    ["list", "."],
    ["tcp", Number(new URL(origin).port)],
    ["udp", datagrams.address().port],
  ];
  for (const attempt of attempts) assert.match((await act(...attempt)).failed, /FileNotFound|Permission/, `${attempt}`);
  assert.deepEqual(await act("read", join(work, "inside.txt")), { value: "inside" });
  await act("write", "/work/new.txt");
  assert.deepEqual(readdirSync(work), ["inside.txt", "new.txt"]);
  assert.deepEqual(await act("granted-read", "inside.txt"), { value: "inside" });
  await act("granted-get", `${origin}/granted`);
  assert.deepEqual(received, ["/granted"]);

  await act("print", '{"jsonrpc": "2.0"}');
  await until("it is on stderr, and so not in the protocol", () =>
    client.stderr().includes('wasi_fixture: {"jsonrpc"'),
  );
  assert.match((await client.attempt("wasi_fixture", { act: "sleep", with: 3600 })).error.message, /wall time/);
  assert.match((await client.attempt("wasi_fixture", { act: "other" })).error.message, /KeyError/);
  await act("sleep", 0.01);
});
