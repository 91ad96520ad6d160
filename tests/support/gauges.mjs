// Many facts in one small film: each has a row with a white bar on black, whose width says a number.
import assert from "node:assert/strict";
import { film, frames } from "./media.mjs";

const [ROW, HEIGHT] = [6, 360];

/** A width of 100 from the frame `first` until just before `end`. */
export const during = (first, end) => (frame) => (frame >= first && frame < end ? 100 : 0);

export class Gauges {
  #expected = new Map();

  /** Takes the next row, and gives its top in pixels. `width` is a number, or a function of the frame. */
  row(name, width) {
    assert.ok(!this.#expected.has(name) && this.#expected.size < HEIGHT / ROW, `there is no row for ${name}`);
    this.#expected.set(name, width);
    return (this.#expected.size - 1) * ROW;
  }

  /** The style that puts an element in a new row. */
  place(name, width) {
    return `position:absolute;left:0;top:${this.row(name, width)}px;height:${ROW}px;`;
  }

  /** A bar in a new row, with its name as its id. */
  bar(id, width, attributes = "", style = "") {
    return `<div id="${id}" ${attributes} style="${this.place(id, width)}background:#fff;${style}"></div>`;
  }

  /** As `film`, at 10 frames a second. Scripts get `size(id, width)`, and `holds(id, fact)` for a width of 100. */
  film(body, { root, head = "", after } = {}) {
    const common = `<style>html { background: #000 }</style><script>
      const size = (id, width) => { document.getElementById(id).style.width = width + "px" };
      const holds = (id, fact) => size(id, fact ? 100 : 1);</script>`.replace(/\n */g, "");
    return film(body, { root: { height: HEIGHT, fps: 10, ...root }, head: common + head, after });
  }

  /** Asserts that `video` has `count` frames, and that each row has its width in each. */
  assertIn(video, count = 10) {
    const decoded = frames(video);
    assert.equal(decoded.length, count, "the number of frames");
    const wrong = [...this.#expected].flatMap(([name, width], row) => {
      const isLit = (frame, x) => frame.at(x, row * ROW + ROW / 2)[1] > 128;
      const got = decoded.map((frame) => Array.from({ length: frame.width }, (_, x) => isLit(frame, x)));
      const widths = String(got.map((line) => line.filter(Boolean).length));
      const wanted = String(decoded.map((_, frame) => (typeof width === "function" ? width(frame) : width)));
      return widths === wanted ? [] : [`${name} is ${widths}, not ${wanted}`];
    });
    assert.deepEqual(wrong, []);
  }
}
