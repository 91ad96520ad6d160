// One load of a film, in a frame of another origin. `remote.js` of the page runtime answers on the other side.
import { listOf, numberOf, textOf } from "./facts.js";
import { withoutKeys } from "./reasons.js";
import { takeSite } from "./sites.js";

/** The runtime gives up on a film well before this, so the frame has no runtime. */
const LOAD_LIMIT_MS = 60_000;
const PING_MS = 1000;
const SILENT_PINGS = 5;

export class FilmFrame {
  element = document.createElement("iframe");
  /** @type {string[]} What went wrong in the film so far. */
  problems = [];
  fps = 30;
  /** 0 unless the film has loaded. */
  frames = 0;
  /** The frame that it was last sent to. */
  frame = -1;
  /** Whether it is in the state that an export has at that frame. Scripts cannot be undone, so going back ends that. */
  isExact = true;
  mayHaveSound = false;
  hasBlur = false;
  /** What a later load should know from its start. */
  lessons = "";
  /** @type {(isSilent: boolean) => void} Told when the film stops answering, and when it answers again. */
  onSilence = () => {};
  #origin = "";
  #closed = new AbortController();
  /** @type {Map<number, (answer: any) => void>} By request. The load is request 0. */
  #waiting = new Map();
  #lastId = 0;
  #unanswered = 0;

  /** @param {{ width: number, height: number, title: string }} film */
  constructor({ width, height, title }) {
    // The film measures itself as it loads, so its frame has its size from the start.
    Object.assign(this.element, { width, height, title, className: "loading", tabIndex: -1 });
    this.element.sandbox.add("allow-scripts", "allow-same-origin");
    window.addEventListener("message", (event) => this.#hear(event), { signal: this.#closed.signal });
  }

  /** @returns {boolean} */
  get isClosed() {
    return this.#closed.signal.aborted;
  }

  /** @param {MessageEvent} event */
  #hear({ source, data }) {
    if (source !== this.element.contentWindow) return;
    if (this.#unanswered > SILENT_PINGS) this.onSilence(false);
    this.#unanswered = 0;
    const resolve = this.#waiting.get(data?.id);
    if (!resolve) return;
    this.#waiting.delete(data.id);
    this.problems = listOf(data.problems).map((problem) => withoutKeys(textOf(problem, 2000)));
    [this.mayHaveSound, this.lessons] = [data.mayHaveSound === true, textOf(data.lessons, 100_000)];
    this.hasBlur = data.hasBlur === true;
    this.isExact &&= data.mustReload !== true;
    resolve(data.answer);
  }

  #ping() {
    if (this.#waiting.size === 0) return;
    if (this.#unanswered++ === SILENT_PINGS) this.onSilence(true);
    this.element.contentWindow?.postMessage({ type: "ping" }, "*");
  }

  /** @param {HTMLElement} parent @param {string} url @param {string} lessons Those of an earlier load. */
  async load(parent, url, lessons) {
    const site = await takeSite(url);
    if (this.isClosed) return site.release(true);
    this.#closed.signal.addEventListener("abort", () => site.release(this.#waiting.size === 0));
    this.#origin = site.url.origin;
    parent.prepend(Object.assign(this.element, { src: site.url.href, name: lessons }));
    const pinging = setInterval(() => this.#ping(), PING_MS);
    this.#closed.signal.addEventListener("abort", () => clearInterval(pinging));
    const loaded = await new Promise((resolve) => {
      this.#waiting.set(0, resolve);
      setTimeout(resolve, LOAD_LIMIT_MS);
    });
    const duration = numberOf(loaded?.duration, 0, 3600);
    if (duration === 0) return;
    this.fps = numberOf(loaded.fps, 1, 240);
    this.frames = Math.max(1, Math.ceil(duration * this.fps - 0.001));
  }

  /** @param {string} type @param {object} [fields] @returns {Promise<any>} Null once the frame is closed. */
  ask(type, fields) {
    if (this.isClosed) return Promise.resolve(null);
    const id = ++this.#lastId;
    this.element.contentWindow?.postMessage({ id, type, ...fields }, this.#origin);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** While it rests on an export's frame, its element says which in `data-frame`. @param {Moment} moment */
  async show({ frame, playing = false }) {
    this.isExact &&= frame >= this.frame;
    this.frame = frame;
    delete this.element.dataset.frame;
    await this.ask("show", { frame, playing });
    if (this.isExact && !playing && this.frame === frame) this.element.dataset.frame = String(frame);
  }

  close() {
    this.#closed.abort();
    this.element.remove();
    for (const resolve of this.#waiting.values()) resolve(null);
  }
}
