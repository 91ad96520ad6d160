// An npm registry and a proxy on loopback, and packages to publish there.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { ROOT, writeFiles } from "./place.mjs";

const tar = (folder, ...names) => execFileSync("tar", ["-czf", "-", "-C", folder, ...names], { maxBuffer: 2 ** 30 });

/** A release made of `{ path: content }`. `manifest` adds to its package.json. */
export function pack(place, name, version, files, manifest = {}) {
  const folder = mkdtempSync(join(place.root, "pack-"));
  writeFiles(join(folder, "package"), { ...files, "package.json": JSON.stringify({ name, version, ...manifest }) });
  return { name, version, tarball: tar(folder, "package") };
}

/** The installed GSAP's main builds, as a release of that version. */
export function gsapRelease(version) {
  const files = ["package.json", "dist/gsap.js", "dist/gsap.min.js"].map((path) => `gsap/${path}`);
  return { name: "gsap", version, tarball: tar(join(ROOT, "node_modules"), ...files) };
}

/** The bytes of an installed font. */
export const systemFont = (pattern) =>
  readFileSync(execFileSync("fc-match", ["-f", "%{file}", pattern], { encoding: "utf8" }));

/** A package laid out as Fontsource's are. `faces` maps a sheet's name, such as `700-italic` or `wght`, to a font. */
export function fontRelease(place, name, faces) {
  const files = Object.entries(faces).flatMap(([sheet, bytes]) => {
    const rule = `@font-face {
  font-family: 'Its Own Name';
  font-style: ${sheet.endsWith("italic") ? "italic" : "normal"};
  font-display: swap;
  font-weight: ${parseInt(sheet) || "100 900"};
  src: url(./files/latin-${sheet}.woff2) format('woff2'), url(./files/latin-${sheet}.woff) format('woff');
  unicode-range: U+0000-00FF;
}`;
    return [
      [`${sheet}.css`, rule],
      [`files/latin-${sheet}.woff2`, bytes],
    ];
  });
  return pack(place, name, "5.1.0", Object.fromEntries(files));
}

async function listen(place, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  place.defer(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/**
 * Serves `releases` at `url`, whose path is /npm/. A release may have a `dist` and a `manifest` of its own to state.
 * - `take()` gives the paths asked for since the last call, sorted, each followed by its Authorization header if any.
 * - `routes` maps a path to a function that answers instead, and is given the usual answer's bytes.
 * - While `isDown`, every connection is dropped.
 * - `tls` is `{ key, cert }`.
 */
export async function serveRegistry(place, releases, tls) {
  const log = [];
  const registry = { releases, routes: new Map(), isDown: false, take: () => log.splice(0).sort() };
  const pathOf = ({ name, version }) => `/tarballs/${name}-${version}.tgz`;

  function bytesAt(path) {
    const own = releases.filter(({ name }) => path === `/npm/${name}`);
    if (own.length === 0) return releases.find((release) => path === pathOf(release))?.tarball;
    const versions = own.map((release) => {
      const integrity = `sha512-${createHash("sha512").update(release.tarball).digest("base64")}`;
      const dist = { tarball: new URL(pathOf(release), registry.url), integrity, ...release.dist };
      return [release.version, { ...release.manifest, dist }];
    });
    const tags = own.map(({ tag = "latest", version }) => [tag, version]);
    return JSON.stringify({
      name: own[0].name,
      "dist-tags": Object.fromEntries(tags),
      versions: Object.fromEntries(versions),
    });
  }

  const server = (tls ? createTlsServer(tls) : createServer()).on("request", (request, response) => {
    if (registry.isDown) return request.socket.destroy();
    const path = decodeURIComponent(request.url);
    log.push([path, request.headers.authorization].filter(Boolean).join(" "));
    const bytes = bytesAt(path);
    if (registry.routes.has(path)) registry.routes.get(path)(response, bytes);
    else response.writeHead(bytes ? 200 : 404).end(bytes);
  });
  registry.host = await listen(place, server);
  registry.url = `${tls ? "https" : "http"}://${registry.host}/npm/`;
  return registry;
}

/**
 * A proxy that tunnels to the `hosts` given, each `127.0.0.1:PORT`, and refuses any other.
 * `take()` gives the hosts asked for since the last call, each once, followed by the user and password if any.
 */
export async function serveProxy(place, hosts) {
  const log = [];
  const server = createServer().on("connect", ({ url, headers }, socket) => {
    const login = atob(headers["proxy-authorization"]?.replace("Basic ", "") ?? "");
    log.push(`${url} ${login}`.trim());
    socket.on("error", () => {});
    if (!hosts.includes(url)) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const far = connect(Number(url.split(":")[1]), "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    socket.pipe(far.on("error", () => socket.destroy())).pipe(socket);
    place.defer(() => [socket, far].forEach((one) => one.destroy()));
  });
  const host = await listen(place, server);
  return { host, url: `http://${host}`, take: () => [...new Set(log.splice(0))] };
}

/**
 * Gives the place a registry and an empty package cache. A request for any host but loopback goes to a proxy that
 * refuses it, so not even a fault can reach a real one.
 */
export async function useRegistry(place, releases) {
  const registry = await serveRegistry(place, releases);
  Object.assign(place.env, {
    npm_config_registry: registry.url,
    HTTPS_PROXY: (await serveProxy(place, [])).url,
    NO_PROXY: "127.0.0.1",
    MOTIONBOX_PACKAGE_CACHE: join(place.root, "packages"),
  });
  return registry;
}
