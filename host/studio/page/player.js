// One load of a film, in a frame of its own origin. `remote.js` of the page runtime answers on the other side.
import { listOf, numberOf, outlineOf, pickedOf, textOf } from "./facts.js";

/** The runtime gives up on a film well before this, so the frame has no runtime. */
const LOAD_LIMIT_MS = 60_000;

export class Player {
  element = document.createElement("iframe");
  /** @type {string[]} What went wrong in the film so far. */
  problems = [];
  fps = 30;
  frames = 0;
  #origin;
  #closed = new AbortController();
  /** @type {Map<number, (answer: any) => void>} By request. The load is request 0. */
  #waiting = new Map();
  #lastId = 0;

  /** @param {Description} film @param {string} url */
  constructor(film, url) {
    /** The save that this is a load of. */
    this.film = film;
    this.#origin = new URL(url).origin;
    // The film measures itself as it loads, so its frame has its size from the start.
    const { width, height } = film;
    Object.assign(this.element, { src: url, width, height, className: "loading", allow: "autoplay", tabIndex: -1 });
    this.element.title = film.title;
    this.element.sandbox.add("allow-scripts", "allow-same-origin");
    /** @param {MessageEvent} event */
    const listen = ({ source, data }) => {
      const resolve = source === this.element.contentWindow && this.#waiting.get(data?.id);
      if (!resolve) return;
      this.#waiting.delete(data.id);
      this.problems = listOf(data.problems).map((problem) => textOf(problem, 2000));
      resolve(data.answer);
    };
    window.addEventListener("message", listen, { signal: this.#closed.signal });
  }

  /** @returns {number} In seconds. */
  get duration() {
    return this.frames / this.fps;
  }

  /** Leaves `frames` at 0 if the film does not load. @param {HTMLElement} parent */
  async load(parent) {
    parent.prepend(this.element);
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
  #ask(type, fields) {
    if (this.#closed.signal.aborted) return Promise.resolve(null);
    const id = ++this.#lastId;
    this.element.contentWindow?.postMessage({ id, type, ...fields }, this.#origin);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /**
   * @param {{ frame: number, time?: number, playing?: boolean, muted?: boolean }} moment
   * @returns {Promise<{ lag: number, isLed: boolean }>} Once the film has moved: how many seconds its sound was behind
   *   `time`, and whether the film therefore went to the sound's frame.
   */
  async show(moment) {
    const answer = await this.#ask("show", moment);
    return { lag: numberOf(answer?.lag, -2, 2), isLed: answer?.isLed === true };
  }

  /** Resolves once the browser has drawn the frame. */
  painted() {
    return this.#ask("paint");
  }

  async outline() {
    return outlineOf(await this.#ask("outline"));
  }

  /** @param {{ x: number, y: number }} point @param {boolean} [isBrief] Whether its box and name are enough. */
  async pick(point, isBrief = false) {
    return pickedOf(await this.#ask("pick", { ...point, isBrief }));
  }

  /** @param {{ selector: string, region?: string | null }} picked @param {boolean} [isBrief] */
  async find({ selector, region }, isBrief = false) {
    return pickedOf(await this.#ask("find", { selector, region, isBrief }));
  }

  close() {
    this.#closed.abort();
    this.element.remove();
    for (const resolve of this.#waiting.values()) resolve(null);
  }
}
