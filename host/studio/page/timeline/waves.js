// The waveform of each clip that is heard. Only the part that can be seen is drawn, so any zoom is sharp.
import { BASE, coalesced } from "../api.js";
import { make, part } from "../dom.js";
import { state, watch } from "../state.js";
import { drawn } from "./layout.js";

const PEAKS_PER_SECOND = 100;
const timeline = part("timeline");

/** @type {Map<string, Uint8Array>} By the file's path. */
const known = new Map();

/** @param {HTMLElement} element @param {Clip} clip @param {Uint8Array} peaks */
function drawWave(element, { inPoint, rate, loops }, peaks) {
  const [box, view] = [element.getBoundingClientRect(), timeline.getBoundingClientRect()];
  const left = Math.max(0, view.left - box.left);
  const width = Math.max(0, Math.min(box.right, view.right) - box.left - left);
  const canvas = element.querySelector("canvas") ?? element.appendChild(make("canvas", "wave"));
  Object.assign(canvas.style, { left: `${left}px`, width: `${width}px` });
  Object.assign(canvas, { width: width * devicePixelRatio, height: box.height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.fillStyle = getComputedStyle(element).color;
  const first = Math.round((inPoint ?? 0) * PEAKS_PER_SECOND);
  const perPixel = ((state.player?.duration ?? 1) / part("tracks").clientWidth) * rate * PEAKS_PER_SECOND;
  for (let x = 0; x < canvas.width; x++) {
    const [from, to] = [x, x + 1].map((edge) => Math.floor((left + edge / devicePixelRatio) * perPixel));
    let peak = -1;
    for (let at = from; at < Math.max(to, from + 1); at++) {
      peak = Math.max(peak, peaks[first + (loops ? at % (peaks.length - first) : at)] ?? -1);
    }
    // The root makes quiet speech large enough to cut by.
    const height = peak < 0 ? 0 : Math.max(1, Math.sqrt(peak / 255) * (canvas.height - 2));
    pen.fillRect(x, (canvas.height - height) / 2, 1, height);
  }
}

const draw = coalesced(async () => {
  await new Promise(requestAnimationFrame);
  for (const [at, clip] of drawn.clips.entries()) {
    const [element, peaks] = [part("lanes").children[at], known.get(clip.sound ?? "")];
    if (element instanceof HTMLElement && peaks?.length) drawWave(element, clip, peaks);
  }
});

/** A file may have changed with any save, and the server knows whether it has. */
const load = coalesced(async () => {
  const paths = new Set(state.outline.clips.flatMap(({ sound }) => sound ?? []));
  for (const path of known.keys()) if (!paths.has(path)) known.delete(path);
  for (const path of paths) {
    try {
      const response = await fetch(`${BASE}/peaks?${new URLSearchParams({ path })}`);
      known.set(path, new Uint8Array(response.ok ? await response.arrayBuffer() : new ArrayBuffer(0)));
    } catch {
      // A server that has gone is shown elsewhere.
      return;
    }
    draw();
  }
});

timeline.addEventListener("scroll", draw);
part("tracks").addEventListener("laid-out", draw);
new ResizeObserver(draw).observe(part("tracks"));
watch(["player"], load);
