// The socket on which the server says what has changed, and finding the server again after it has gone.
import { BASE, Refusal, ask } from "./api.js";
import { setting } from "./kept.js";
import { keepPlace } from "./resume.js";
import { state, update } from "./state.js";

const RETRY_MS = 1000;

/** @typedef {Record<string, () => unknown>} Handlers What to do for each message. */

/** @param {Handlers} handlers */
export function connect(handlers) {
  const socket = new WebSocket(`ws://${location.host}${BASE}/changes`);
  socket.addEventListener("message", ({ data }) => {
    update({ link: "online" });
    if (Object.hasOwn(handlers, data)) handlers[data]();
  });
  socket.addEventListener("close", () => {
    update({ link: "offline" });
    setTimeout(retry, RETRY_MS, handlers);
  });
}

/** @returns {Promise<boolean>} Whether a server is on this port whose `/` leads to a Studio. */
const hasNewServer = () =>
  fetch("/api/health")
    .then((response) => response.json())
    .then((health) => health.root === true)
    .catch(() => false);

/** @param {Handlers} handlers */
async function retry(handlers) {
  try {
    await ask("film");
    return connect(handlers);
  } catch (error) {
    const isKeyDead = error instanceof Refusal && [403, 404].includes(error.details.status);
    // The server gives its key to no frame.
    if (isKeyDead && window.top === window && (await hasNewServer())) {
      if (state.film?.kind === "project") setting("resume", state.film.project?.projectId ?? null);
      keepPlace();
      return location.replace(`/${location.search}`);
    }
  }
  setTimeout(retry, RETRY_MS, handlers);
}
