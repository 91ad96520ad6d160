// The Studio's server. The page's own path holds the token.

export const BASE = location.pathname;

export class Refusal extends Error {
  /** @param {{ code: string, message: string } & Record<string, any>} details */
  constructor(details) {
    super(details.message);
    this.code = details.code;
    this.details = details;
  }
}

/** @returns {Refusal} */
const unreachable = () => new Refusal({ code: "OFFLINE", message: "the server cannot be reached" });

/** @param {number} status @param {string} text @returns {any} */
export function answerOf(status, text) {
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    throw new Refusal({ code: `HTTP_${status}`, message: text.slice(0, 300) || `HTTP ${status}`, status });
  }
  if (status >= 300) throw new Refusal({ code: `HTTP_${status}`, message: `HTTP ${status}`, ...body?.error, status });
  return body;
}

/** A GET, or a POST if there is a body. @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function ask(path, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response, text;
  try {
    response = await fetch(`${BASE}/${path}`, body && post);
    text = await response.text();
  } catch {
    throw unreachable();
  }
  return answerOf(response.status, text);
}

/** @param {string} name @param {object} input @returns {Promise<any>} */
export const read = (name, input) => ask(`tools/${name}`, input);

/** @param {string} name @param {object} input @returns {Promise<any>} */
export const write = (name, input) => ask(`tools/${name}`, { requestId: crypto.randomUUID(), ...input });

/** @param {File} file @param {(share: number) => void} onProgress @returns {Promise<any>} */
export async function upload(file, onProgress) {
  // Only this interface reports how much has been sent.
  const request = new XMLHttpRequest();
  request.open("PUT", `${BASE}/assets?name=${encodeURIComponent(file.name)}`);
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  await new Promise((resolve, reject) => {
    Object.assign(request, { onload: resolve, onerror: () => reject(unreachable()) }).send(file);
  });
  return answerOf(request.status, request.responseText);
}

/**
 * Runs `work` one at a time. Calls that come meanwhile lead to one more run.
 * @param {() => Promise<unknown>} work
 * @returns {() => Promise<void>}
 */
export function coalesced(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
