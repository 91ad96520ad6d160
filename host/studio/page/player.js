// One load of a film, in a frame of its own origin. `remote.js` of the page runtime answers on the other side.

/** @typedef {{ width: number, height: number, num: number, den: number, duration: number }} Loaded */

export class Player {
  element = document.createElement("iframe");
  /** @type {string[]} What went wrong in the film so far. */
  problems = [];
  width = 0;
  height = 0;
  fps = 30;
  frames = 0;
  #origin;
  #closed = new AbortController();
  /** @type {(message: any) => void} */
  #receive = () => {};

  /** @param {string} url */
  constructor(url) {
    this.#origin = new URL(url).origin;
    Object.assign(this.element, { src: url, title: "The film", className: "loading", allow: "autoplay", tabIndex: -1 });
    this.element.sandbox.add("allow-scripts", "allow-same-origin");
    /** @param {MessageEvent} event */
    const listen = ({ source, data }) => {
      if (source !== this.element.contentWindow || !Array.isArray(data?.problems)) return;
      this.problems = data.problems.map(String);
      this.#receive(data);
    };
    window.addEventListener("message", listen, { signal: this.#closed.signal });
  }

  /**
   * @param {HTMLElement} screen
   * @param {number} width
   * @param {number} height The film measures itself as it loads, so its frame has its size from the start.
   * @returns {Promise<void>}
   */
  async load(screen, width, height) {
    Object.assign(this, { width, height });
    Object.assign(this.element, { width, height });
    screen.append(this.element);
    /** @type {Loaded | null} */
    const loaded = await new Promise((resolve) => (this.#receive = resolve));
    if (!loaded?.duration) return;
    this.fps = loaded.num / loaded.den;
    this.frames = Math.max(1, Math.ceil(loaded.duration * this.fps - 0.001));
  }

  /** @param {number} frame @param {boolean} playing @returns {Promise<unknown>} Resolves once the film has moved. */
  show(frame, playing) {
    this.element.contentWindow?.postMessage({ type: "show", frame, playing }, this.#origin);
    return new Promise((resolve) => (this.#receive = resolve));
  }

  /** @param {HTMLElement} screen */
  fit(screen) {
    this.element.style.scale = String(Math.min(screen.clientWidth / this.width, screen.clientHeight / this.height));
  }

  close() {
    this.#closed.abort();
    this.element.remove();
    this.#receive(null);
  }
}
