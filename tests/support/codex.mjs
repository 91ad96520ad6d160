// The real Codex, with a home of its own, no login and no model.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { ROOT, writeFiles } from "./place.mjs";

export const CODEX = join(ROOT, "node_modules/.bin/codex");

/** The features that go to the network unasked, or that run the person's shell. */
const OFF = ["apps", "plugins", "remote_plugin", "daemon_updates", "api_key_model_discovery", "shell_snapshot"];

/**
 * Makes a CODEX_HOME that holds only settings, and gives the `env` that selects it.
 * The model's address and the proxy are one local server, which refuses everything and lists it in `requests`.
 */
export async function makeCodexHome(place) {
  const requests = [];
  const refuse = ({ method, url, socket }) => (requests.push(`${method} ${url}`), socket.destroy());
  const server = createServer(refuse).on("connect", refuse).listen(0, "127.0.0.1");
  await once(server, "listening");
  place.defer(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const config = `
model = "none"
model_provider = "none"
model_providers.none = { name = "none", base_url = "${url}" }
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }

[features]
${OFF.map((name) => `${name} = false`).join("\n")}
`;
  const home = writeFiles(join(place.root, "codex"), { "config.toml": config });
  return { env: { CODEX_HOME: home, HTTP_PROXY: url, HTTPS_PROXY: url }, requests };
}
