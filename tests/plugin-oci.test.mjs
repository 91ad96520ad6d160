// `plugin add`, `update` and `publish`, against a real OCI registry, oras and cosign.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { ROOT, makePlace, run, until, wideTest, writeFiles } from "./support/place.mjs";
import { builtModule, listen } from "./support/plugins.mjs";
import { sha256 } from "./support/web.mjs";

const CONFIG = "application/vnd.wasm.config.v0+json";
const [CAPTIONS, VOICE, PLAIN] = ["example_captions", "example_cloud_voice", "motionbox_plain_fixture"].map(
  builtModule,
);
/** bcrypt's hash of the password "pass". */
const LOGIN = "me:$2y$04$mF4d78skB4EV.x6SxDbbT.bgpmN7JVtMIPebgpVbm8027aMpNcbbS";

/** A registry on loopback, which wants a password if `isPrivate`. */
async function setUp(t, isPrivate) {
  const place = makePlace(t);
  const [store, passwords] = ["store", "passwords"].map((name) => join(place.root, name));
  const auth = isPrivate ? { htpasswd: { realm: "test", path: passwords } } : undefined;
  const settings = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: store } },
    http: { addr: "127.0.0.1:0" },
    auth,
  };
  writeFiles(place.root, { "store.json": JSON.stringify(settings), passwords: LOGIN, "workspace/config.json": "{}" });
  const server = spawn("docker-registry", ["serve", join(place.root, "store.json")], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  place.defer(() => server.kill());
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const host = await until("the registry listens", () => /listening on ([\d.:]+)/.exec(log)?.[1]);
  const env = { ...place.env, COSIGN_PASSWORD: "" };
  const tool = (name, ...args) =>
    String(execFileSync(join(ROOT, ".tools/oci/bin", name), args, { env, cwd: place.workspace, stdio: "pipe" }));
  const registry = join(place.root, "operator/registry.json");
  async function plugin(command, args, input) {
    const { status, stdout, stderr } = await run(
      place,
      ["plugin", command, ...args, ...(command === "publish" ? [] : ["--registry", registry])],
      { input },
    );
    return `${stdout}${stderr}exit ${status}`;
  }
  const publish = async (module, name) =>
    /sha256:\w+/.exec(await plugin("publish", [module, `oci://${host}/${name}`]))[0];
  return {
    place,
    server,
    store,
    host,
    tool,
    registry,
    plugin,
    publish,
    entries: () => JSON.parse(readFileSync(registry)).tools,
  };
}

test("oras pulls what is published, and what oras pushes is pinned and works offline, with Docker's login", async (t) => {
  const { place, server, store, host, tool, registry, plugin, publish, entries } = await setUp(t, true);
  assert.match(await plugin("publish", [PLAIN, `oci://${host}/me/plain:1`]), /401.*docker login.*exit 1/s);
  tool("oras", "login", host, "--plain-http", "--username", "me", "--password", "pass");
  const digest = await publish(PLAIN, "me/plain:1");
  const oras = (...args) => tool("oras", ...args, "--plain-http");
  const manifest = oras("manifest", "fetch", `${host}/me/plain:1`);
  const { config, layers } = JSON.parse(manifest);
  assert.deepEqual(
    [`sha256:${sha256(manifest)}`, config.mediaType, layers.map(({ mediaType }) => mediaType)],
    [digest, CONFIG, ["application/wasm"]],
  );
  const { os, layerDigests, component } = JSON.parse(oras("manifest", "fetch-config", `${host}/me/plain:1`));
  assert.deepEqual([os, layerDigests, component.exports.includes("divide")], ["wasip2", [layers[0].digest], true]);

  oras("pull", `${host}/me/plain:1`);
  oras("push", `${host}/theirs:1`, "--config", `config.json:${CONFIG}`, "plain.wasm:application/wasm");
  oras("push", `${host}/theirs:other`, "plain.wasm");
  const add = (name) => plugin("add", [`oci://${host}/${name}`, "--function", "divide", "--yes", "--replace"]);
  assert.match(await add("theirs:other"), /no Wasm artifact/);
  assert.match(await add("theirs:absent"), /no such name or tag/);
  assert.match(await add(`me/plain@${digest}`), /exit 0/);
  assert.match(await add("theirs:1"), /no signature checked.*exit 0/s);
  assert.equal(entries()[0].source.digest, oras("resolve", `${host}/theirs:1`).trim());

  const [blob] = globSync(`${store}/**/blobs/**/${layers[0].digest.slice(7)}/data`);
  writeFileSync(blob, readFileSync(blob).fill(1, 5000, 5001).fill(0xff, 5001, 5009));
  assert.match(await add("theirs:1"), /other bytes than/);
  server.kill();
  await once(server, "exit");
  assert.deepEqual(await (await connect(place, { args: ["--registry", registry] })).call("divide", { a: 8 }), {
    result: 4,
  });
});

test("an update shows what it newly asks for, and with a key needs that key's signature each time", async (t) => {
  const { host, tool, plugin, publish, entries } = await setUp(t);
  for (const name of ["own", "other"]) tool("cosign", "generate-key-pair", "--output-key-prefix", name);
  for (const kind of ["signing-config", "trusted-root"]) tool("cosign", kind, "create", "--out", `${kind}.json`);
  const bundle = ["--signing-config", "signing-config.json", "--trusted-root", "trusted-root.json"];
  const tagged = ["--new-bundle-format=false", "--use-signing-config=false", "--tlog-upload=false"];
  const cosign = (action, key, digest, flags) =>
    tool("cosign", action, "--yes", "--allow-http-registry", "--key", `${key}.key`, ...flags, `${host}/tool@${digest}`);
  const add = (...flags) => plugin("add", [`oci://${host}/tool:1`, "--yes", "--replace", ...flags]);

  const first = await publish(CAPTIONS, "tool:1");
  assert.match(await add("--key", "own.pub"), /has no cosign signature.*exit 1/s);
  assert.match(await add("--key", "own.key"), /no public key/);
  cosign("sign", "other", first, bundle);
  cosign("attest", "own", first, [...bundle, "--predicate", "config.json", "--type", "https://example.com/faulty"]);
  assert.match(await add("--key", "own.pub"), /no signature by that key/);
  cosign("sign", "own", first, bundle);
  assert.match(await add("--key", "own.pub"), /signed by that key.*exit 0/s);
  assert.match(await add(), /must be signed/);
  assert.match(await plugin("update", []), /up to date.*exit 0/s);

  const second = await publish(VOICE, "tool:1");
  const flags = ["--endpoint", "api=https://voice.invalid", "--secret", "api=env:KEY"];
  cosign("sign", "other", second, tagged);
  assert.match(await plugin("update", ["--yes", ...flags]), /stays as it was.*no signature by that key.*exit 1/s);
  cosign("sign", "own", second, tagged);
  const declined = await plugin("update", flags, "n\n");
  assert.match(
    declined,
    /no longer: read the file.*NEW: send POST to the server of "https:\/\/voice.invalid".*nothing was updated/s,
  );
  assert.doesNotMatch(declined, /random ids/);
  assert.equal(entries()[0].source.digest, first);
  assert.match(await plugin("update", flags, "y\n"), /Updated add_captions.*exit 0/s);
  const [{ source, grants }] = entries();
  assert.deepEqual([source.digest, source.key.includes("PUBLIC KEY"), grants.scratch], [second, true, true]);
});

wideTest(
  "a token is fetched with the login and goes only to the registry, and an update keeps the operator's grants",
  async (t) => {
    const { place, host, plugin, publish, entries } = await setUp(t);
    await publish(PLAIN, "plain:1");
    const pass = (incoming, response) =>
      request(`http://${host}${incoming.url}`, { headers: { accept: incoming.headers.accept } }, (own) =>
        own.pipe(response.writeHead(own.statusCode)),
      ).end();
    const seen = [];
    const storage = await listen(
      t,
      (incoming, response) => (seen.push(incoming.headers.authorization), pass(incoming, response)),
    );
    const front = await listen(t, (incoming, response) => {
      const { url, headers } = incoming;
      if (url.startsWith("/token"))
        return (seen.push(decodeURIComponent(url), headers.authorization), response.end('{"token": "t"}'));
      if (headers.authorization !== "Bearer t")
        response.writeHead(401, { "www-authenticate": `Bearer realm="${front}/token",service="s"` }).end();
      else if (url.includes("/blobs/")) response.writeHead(307, { location: storage + url }).end();
      else pass(incoming, response);
    });
    writeFiles(place.home, {
      ".docker/config.json": JSON.stringify({ auths: { [new URL(front).host]: { auth: btoa("me:pass") } } }),
    });
    const flags = ["--function", "mine=echo", "--grants", '{"clock": true}', "--yes"];
    assert.match(await plugin("add", [`${front.replace("http", "oci")}/plain:1`, ...flags]), /exit 0/);
    assert.deepEqual(seen, ["/token?service=s&scope=repository:plain:pull", `Basic ${btoa("me:pass")}`, undefined]);

    const changed = join(place.root, "changed.wasm");
    writeFileSync(changed, Buffer.concat([readFileSync(PLAIN), Buffer.from([0, 2, 1, 120])]));
    const digest = await publish(changed, "plain:1");
    assert.match(await plugin("update", ["mine", "--yes"]), /stay the same.*exit 0/s);
    assert.deepEqual(
      entries().map(({ source, grants, descriptor }) => [source.digest, grants, descriptor.name]),
      [[digest, { clock: true }, "mine"]],
    );
  },
);
