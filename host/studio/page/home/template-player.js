// Playing a template, or a reference video, before a project is made of it.
import { ask } from "../api.js";
import { control, fill, make, part } from "../dom.js";
import { icon } from "../icons.js";
import { reasonOf } from "../messages.js";
import { Player } from "../player.js";
import { nameControl, say } from "../words.js";

const [screen, scrub] = [part("trial-screen"), control("trial-scrub")];
/** Sound that is further than this from the picture, in seconds, is sought. */
const LOST = 0.25;
const wantsStillness = matchMedia("(prefers-reduced-motion)");

/** Keeps a frame of the film's own size in the middle of the screen. @param {Player} player @param {AbortSignal} closed */
function keepFitted({ element, film: { width, height } }, closed) {
  const observer = new ResizeObserver(() => {
    const scale = Math.min(screen.clientWidth / width, screen.clientHeight / height);
    element.style.scale = String(scale);
    element.style.translate = `${(screen.clientWidth - width * scale) / 2}px ${(screen.clientHeight - height * scale) / 2}px`;
  });
  observer.observe(screen);
  closed.addEventListener("abort", () => observer.disconnect());
}

/**
 * The film plays silently until the server has mixed its sound.
 * @param {string} url
 * @param {AbortSignal} closed
 * @returns {(time: number, isPlaying: boolean) => void} Keeps the sound with the picture.
 */
function soundAt(url, closed) {
  const audio = screen.appendChild(new Audio());
  fetch(url, { signal: closed })
    .then((response) => (response.ok ? response.json() : null))
    .then((hash) => hash && (audio.src = `${url}/${hash}`))
    .catch(() => {});
  return (time, isPlaying) => {
    if (!isPlaying || !(time < audio.duration)) return audio.pause();
    if (!audio.seeking && Math.abs(audio.currentTime - time) > LOST) audio.currentTime = time;
    if (audio.paused) audio.play().catch(() => {});
  };
}

/** Plays round and round, and obeys the controls. @param {Player} player @param {string} soundUrl @param {AbortSignal} closed */
async function run(player, soundUrl, closed) {
  const followSound = player.mayHaveSound ? soundAt(soundUrl, closed) : () => {};
  // `position` is in seconds, at the moment `since`.
  let [position, since, isPlaying, shown] = [0, 0, false, ""];
  const time = () => (position + (isPlaying ? (performance.now() - since) / 1000 : 0)) % player.duration;
  /** @param {number} seconds @param {boolean} plays */
  const go = (seconds, plays) => {
    [position, since, isPlaying] = [seconds, performance.now(), plays];
    fill(part("trial-play"), icon(plays ? "pause" : "play"));
    nameControl(part("trial-play"), plays ? say("Pause") : say("Play"));
  };
  part("trial-play").onclick = () => go(time(), !isPlaying);
  scrub.max = String(player.frames - 1);
  scrub.oninput = () => go(Number(scrub.value) / player.fps, false);
  part("trial-controls").inert = false;
  go(wantsStillness.matches ? player.duration / 2 : 0, !wantsStillness.matches);
  while (!closed.aborted) {
    // A hidden page hardly moves, and its sound would run on alone.
    if (document.hidden) go(time(), false);
    const moment = { frame: Math.floor(time() * player.fps + 1e-6), playing: isPlaying };
    followSound(time(), isPlaying);
    if (shown !== `${moment.frame} ${isPlaying}`) {
      shown = `${moment.frame} ${isPlaying}`;
      scrub.value = String(moment.frame);
      part("trial-time").textContent = `${(moment.frame / player.fps).toFixed(1)} / ${player.duration.toFixed(1)}`;
      await player.show(moment);
      player.element.className = "";
    }
    await new Promise((resolve) => setTimeout(resolve, 500 / player.fps));
  }
}

/** @param {string} templateId @param {AbortSignal} closed Ends it, at any stage. */
export async function playTemplate(templateId, closed) {
  const note = make("p", "dim", say("Loading the film…"));
  fill(screen, note);
  fill(part("trial-play"), icon("play"));
  scrub.value = "0";
  part("trial-time").textContent = "";
  part("trial-controls").inert = true;
  closed.addEventListener("abort", () => fill(screen));
  try {
    const film = await ask("templates/play", { templateId });
    if (closed.aborted) return;
    if (film.videoUrl) {
      const video = make("video", {
        src: film.videoUrl,
        controls: true,
        loop: true,
        autoplay: !wantsStillness.matches,
      });
      video.onerror = () => video.replaceWith(make("p", "dim", say("It cannot be played here.")));
      return fill(screen, video);
    }
    const player = new Player({ ...film, title: part("create-source").textContent }, film.url);
    closed.addEventListener("abort", () => player.close());
    keepFitted(player, closed);
    await player.load(screen);
    if (player.frames === 0) return void (note.textContent = say("It cannot be played here."));
    note.remove();
    await run(player, film.soundUrl, closed);
  } catch (error) {
    note.textContent = `${say("It cannot be played here.")} ${reasonOf(error)}`;
  }
}
