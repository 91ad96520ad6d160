// A static HTTP server on loopback, and plain requests to the product's own.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

/**
 * Serves `folder` at `url`, with ETags. `routes` maps a decoded path to a function that answers instead.
 * `take()` gives the requests since the last call, each as "STATUS PATH".
 */
export async function serveFolder(place, folder) {
  const [routes, log] = [new Map(), []];
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(request.url.split("?")[0]);
    const bytes = await readFile(join(folder, path)).catch(() => null);
    const etag = bytes && `"${sha256(bytes)}"`;
    if (routes.has(path)) routes.get(path)(response);
    else if (!bytes) response.writeHead(404).end();
    else if (request.headers["if-none-match"] === etag) response.writeHead(304).end();
    else response.writeHead(200, { etag }).end(bytes);
    log.push(`${response.statusCode} ${path}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  place.defer(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    routes,
    take: () => log.splice(0),
    /** Drops every connection from now on. The port stays taken, so that no other test's server can get it. */
    goOffline: () => server.on("connection", (socket) => socket.destroy()).closeAllConnections(),
  };
}

/** A GET that follows no redirect. Unlike fetch, it sends `path` and a Host header exactly as given. */
export async function ask(url, options = {}) {
  const [response] = await once(get(url, { agent: false, ...options }), "response");
  return { status: response.statusCode, headers: response.headers, text: String(await buffer(response)) };
}
