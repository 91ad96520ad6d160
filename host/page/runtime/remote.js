// Lets the Studio drive the film and ask about it. The Studio has another origin, so they speak by messages.
import "./load.js";
import { findBlurred } from "./animation/shutter.js";
import { outline } from "./studio/outline.js";
import { find, pick } from "./studio/pick.js";

const prelude = window.__motionbox;
const { num, den, callsPlay } = prelude.setup;

/** @param {unknown} id @param {unknown} answer */
function tell(id, answer) {
  const { decks, recordings } = prelude.media;
  const state = {
    problems: [...new Set(prelude.problems)],
    mayHaveSound: callsPlay || decks.size + recordings.length > 0,
    hasBlur: findBlurred() !== null,
    // The name for the frame of a later load, which so knows from its start what this one has learnt.
    lessons: prelude.nextName(),
    mustReload: prelude.mustReload,
  };
  window.parent.postMessage({ id, answer, ...state }, "*");
}

/** @param {unknown} error */
const note = (error) => void prelude.problems.push(error instanceof Error ? error.message : String(error));

/** @param {import("./film.js").Film} film */
function serve(film) {
  let last = -1;
  /** @type {Record<string, (request: any) => unknown>} */
  const answers = {
    async show({ frame, playing }) {
      try {
        // As in an export, each frame is reached once and in order, so a jump ahead gives the same picture as playing.
        if (frame === last) return await film.repaint(playing);
        for (last++; last < frame; last++) await film.pass(last);
        await film.show(frame, playing);
      } catch (error) {
        note(error);
      }
      last = frame;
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

// Only a script that never ends keeps this from being answered.
window.addEventListener(
  "message",
  ({ source, data }) => source === window.parent && data?.type === "ping" && tell(-1, null),
);

const film = await prelude.film?.catch(note);
if (!prelude.mustReload) await film?.rehearse().catch(note);
if (film) serve(film);
tell(0, { fps: num / den, duration: film?.length ?? 0 });
