// The preview page: plays the film, and swaps in each save at the same time of the film.
import { Player } from "./player.js";

/** @typedef {{ severity: string, file: string, line: number, message: string, fix: string }} Finding */

/** @param {string} id @returns {HTMLElement} */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const screen = part("screen");
const play = /** @type {HTMLButtonElement} */ (part("play"));
const scrub = /** @type {HTMLInputElement} */ (part("scrub"));
const { classList } = document.body;

/** @type {Player | null} */
let player = null;
/** @type {Player | null} A newer load, unseen until it shows the same time. */
let incoming = null;
/** @type {Finding[]} */
let findings = [];
/** @type {string[] | null} Why the newest save is not the film that shows. */
let failure = null;
/** Where the playhead is while paused, or was at `playingSince`. In seconds. */
let position = 0;
/** @type {number | null} */
let playingSince = null;
let loads = 0;

/** @param {Player} film @returns {number} */
function frameOf(film) {
  const played = playingSince === null ? 0 : (performance.now() - playingSince) / 1000;
  const frame = Math.floor((position + played) * film.fps + 1e-6);
  return playingSince === null ? Math.min(frame, film.frames - 1) : frame % film.frames;
}

/** @param {number} frame @param {boolean} playing */
function goTo(frame, playing) {
  if (!player) return;
  position = Math.min(Math.max(frame, 0), player.frames - 1) / player.fps;
  playingSince = playing ? performance.now() : null;
  classList.toggle("playing", playing);
  play.ariaLabel = playing ? "Pause" : "Play";
}

function showProblems() {
  const problems = failure ?? player?.problems ?? [];
  // With nothing to replace it, the last good film stays, dimmed.
  classList.toggle("stale", failure !== null);
  const lines = [
    ...findings.map(({ severity, file, line, message, fix }) => [severity, `${file}:${line}: ${message}. ${fix}`]),
    ...problems.map((text) => ["error", text]),
  ];
  const list = part("problems");
  if (list.textContent === lines.map(([, text]) => text).join("")) return;
  list.replaceChildren();
  for (const [className, textContent] of lines) {
    list.append(Object.assign(document.createElement("li"), { className, textContent }));
  }
  list.hidden = lines.length === 0;
}

/** Keeps a film at the playhead until another takes its place. @param {Player} film */
async function follow(film) {
  let shown = "";
  while (player === film) {
    const [frame, playing] = [frameOf(film), playingSince !== null];
    if (shown !== `${frame} ${playing}`) {
      shown = `${frame} ${playing}`;
      await film.show(frame, playing);
      if (player !== film) return;
      if (frame === frameOf(film) || playing) scrub.value = String(frame);
      part("time").textContent = `${(frame / film.fps).toFixed(2)} / ${(film.frames / film.fps).toFixed(2)} s`;
      showProblems();
    }
    await new Promise(requestAnimationFrame);
  }
}

async function reload() {
  const load = ++loads;
  incoming?.close();
  const response = await fetch(`${location.pathname}/film${location.search}`);
  /** @type {{ title: string, url: string | null, width: number, height: number, findings: Finding[] } | null} */
  const film = response.ok ? await response.json() : null;
  if (load !== loads) return;
  findings = film?.findings ?? [];
  if (film) document.title = part("title").textContent = film.title;
  if (!film?.url) {
    failure = film ? [] : ["The project is gone."];
    return showProblems();
  }

  const next = (incoming = new Player(film.url));
  await next.load(screen, film.width, film.height);
  if (load === loads && next.frames > 0) await next.show(frameOf(next), false);
  if (load !== loads) return;
  incoming = null;
  failure = next.frames === 0 ? next.problems : null;
  if (failure) {
    next.close();
    return showProblems();
  }
  next.fit(screen);
  next.element.className = "";
  player?.close();
  player = next;
  showProblems();
  part("format").textContent = `${next.width}×${next.height} · ${Number(next.fps.toFixed(2))} fps`;
  Object.assign(scrub, { max: next.frames - 1, disabled: false });
  play.disabled = false;
  await follow(next);
}

const toggle = () => player && goTo(frameOf(player), playingSince === null);
play.addEventListener("click", toggle);
scrub.addEventListener("input", () => goTo(scrub.valueAsNumber, false));
window.addEventListener("keydown", (event) => {
  if (!player || event.altKey || event.ctrlKey || event.metaKey) return;
  const step = event.shiftKey ? Math.round(player.fps) : 1;
  const frame = frameOf(player);
  const target = { ArrowLeft: frame - step, ArrowRight: frame + step, Home: 0, End: Infinity }[event.key];
  if (target !== undefined) goTo(target, false);
  else if (event.key === " " && event.target !== play) toggle();
  else return;
  event.preventDefault();
});
new ResizeObserver(() => player?.fit(screen)).observe(screen);
classList.toggle("embedded", new URLSearchParams(location.search).has("embedded"));

/** @param {boolean} isOnline */
function showConnection(isOnline) {
  classList.toggle("offline", !isOnline);
  part("status").textContent = isOnline ? "Live" : "The server has stopped. Ask for a new preview.";
}

const changes = new WebSocket(`ws://${location.host}${location.pathname}/changes`);
changes.addEventListener("close", () => showConnection(false));
changes.addEventListener("message", () => {
  showConnection(true);
  reload().catch(() => showConnection(false));
});
