// Lets the Studio drive the film and ask about it. The Studio has another origin, so they speak by messages.
import "./load.js";
import { speaker } from "./media/playback.js";
import { outline } from "./studio/outline.js";
import { find, pick } from "./studio/pick.js";

const prelude = window.__motionbox;
const { width, height, num, den } = prelude.setup;

/** @param {unknown} id @param {unknown} answer */
const tell = (id, answer) => window.parent.postMessage({ id, answer, problems: [...new Set(prelude.problems)] }, "*");

/** @param {unknown} error */
const note = (error) => void prelude.problems.push(error instanceof Error ? error.message : String(error));

/** Sound that is further than this from the picture, in seconds, leads it. Past the second limit it is sought. */
const [LEADS, LOST] = [0.1, 2];

/** @param {import("./film.js").Film} film @param {number} time @returns {number} How far the sound is behind. */
function soundLag(film, time) {
  const { timing, sources } = film.parts();
  const { real } = prelude.media;
  const heard = sources.find(({ element, gain }) => {
    const { paused, seeking, loop } = real(element);
    return !gain.isMuted && !loop && !paused && !seeking && timing.covers(element, time);
  });
  const lag = heard ? (heard.deck.position(time) - real(heard.element).currentTime) / heard.deck.rate : 0;
  return Math.abs(lag) < LOST && time - lag < film.length ? lag : 0;
}

/** @param {import("./film.js").Film} film */
function serve(film) {
  let last = -1;
  /** @type {Record<string, (request: any) => unknown>} */
  const answers = {
    async show({ frame: asked, time, playing, muted }) {
      speaker.isMuted = muted;
      const lag = playing && asked >= last ? soundLag(film, time) : 0;
      // Where a seek is slow, seeking the sound would only leave it behind again.
      const isLed = Math.abs(lag) > LEADS;
      const frame = isLed ? Math.max(0, Math.floor(((time - lag) * num) / den)) : asked;
      try {
        // As in an export, skipped frames are replayed, so a jump ahead gives the same picture as playing.
        for (last++; last < frame; last++) await film.pass(last);
        await film.show(frame, playing);
      } catch (error) {
        note(error);
      }
      last = frame;
      return { lag, isLed };
    },
    async paint() {
      const { nextPaint } = window.__motionboxStudio;
      // A hidden tab is never painted.
      await Promise.race([nextPaint().then(nextPaint), window.__motionboxClock.sleep(250)]);
    },
    outline: () => outline(film),
    pick: (point) => pick(point, (last * den) / num),
    find: (picked) => find(picked, (last * den) / num),
  };
  let queue = Promise.resolve();
  window.addEventListener("message", ({ source, data }) => {
    if (source !== window.parent || !Object.hasOwn(answers, data?.type)) return;
    const answer = async () => tell(data.id, await answers[data.type](data));
    queue = queue.then(answer).catch(() => tell(data.id, null));
  });
}

const film = await prelude.film?.catch(note);
await film?.rehearse().catch(note);
if (prelude.mustReload) {
  window.name = prelude.nextName();
  location.reload();
} else {
  if (film) serve(film);
  tell(0, { fps: num / den, width, height, duration: film?.length ?? 0 });
}
