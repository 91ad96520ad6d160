// A running `motionbox serve`, and the least client that can drive it, so that the times are the server's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { MOTIONBOX } from "./measure.mjs";

export class Server {
  /** @type {Map<number, { resolve: (result: any) => void, reject: (error: Error) => void }>} */
  #pending = new Map();
  #lastId = 0;
  #child;
  /** @type {Error | undefined} */
  #failure;

  /**
   * @param {string} data The data folder.
   * @param {string} cache The cache folder.
   * @param {string[]} [flags] For `serve`.
   */
  constructor(data, cache, flags = []) {
    const env = { ...process.env, MOTION_DATA_DIR: data, XDG_CACHE_HOME: cache };
    this.#child = spawn(MOTIONBOX, ["serve", ...flags], { env, stdio: ["pipe", "pipe", "inherit"] });
    this.#child.on("error", (error) => this.#fail(`Cannot run ${MOTIONBOX}: ${error.message}`));
    this.#child.on("close", (code, signal) => this.#fail(`The server ended (${signal ?? `exit code ${code}`}).`));
    // A write to a server that has gone is reported by "close".
    this.#child.stdin.on("error", () => {});
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      const { id, result, error } = JSON.parse(line);
      if (error) this.#pending.get(id)?.reject(new Error(error.message));
      else this.#pending.get(id)?.resolve(result);
      this.#pending.delete(id);
    });
  }

  /**
   * Shakes hands and lists the tools.
   * @returns {Promise<this>}
   */
  async connect() {
    const clientInfo = { name: "motionbox-bench", version: "1" };
    await this.#request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    this.#send({ method: "notifications/initialized" });
    const { tools } = await this.#request("tools/list", {});
    if (!tools.length) throw new Error("The server lists no tools.");
    return this;
  }

  /**
   * Rejects if the tool fails.
   * @param {string} name
   * @param {object} input
   * @returns {Promise<any>}
   */
  async call(name, input) {
    const result = await this.#request("tools/call", { name, arguments: input });
    if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);
    return result.structuredContent;
  }

  /** @returns {number | undefined} The most bytes that it has had in memory, where the OS tells. */
  peakMemory() {
    if (process.platform !== "linux") return undefined;
    return Number(/VmHWM:\s*(\d+) kB/.exec(readFileSync(`/proc/${this.#child.pid}/status`, "utf8"))?.[1]) * 1024;
  }

  /** @returns {Promise<void>} */
  async close() {
    if (this.#failure) return;
    this.#child.stdin.end();
    await once(this.#child, "close");
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<any>}
   */
  #request(method, params) {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#pending.set(++this.#lastId, { resolve, reject });
      this.#send({ id: this.#lastId, method, params });
    });
  }

  /**
   * @param {object} message
   * @returns {void}
   */
  #send(message) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /**
   * @param {string} message
   * @returns {void}
   */
  #fail(message) {
    this.#failure ??= new Error(message);
    for (const { reject } of this.#pending.values()) reject(this.#failure);
  }
}
