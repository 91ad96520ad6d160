// Lets the page that embeds a preview drive the film. That page has another origin, so they speak by messages.
import "./load.js";

const prelude = window.__motionbox;

/** @param {object} message */
const tell = (message) => window.parent.postMessage({ ...message, problems: [...new Set(prelude.problems)] }, "*");

/** @param {unknown} error */
const note = (error) => prelude.problems.push(error instanceof Error ? error.message : String(error));

const film = await prelude.film?.catch((error) => void note(error));
let last = -1;
window.addEventListener("message", async ({ source, data }) => {
  if (source !== window.parent || data?.type !== "show" || !film) return;
  try {
    // As in an export, skipped frames are replayed, so a jump ahead gives the same picture as playing.
    for (last++; last < data.frame; last++) await film.pass(last);
    await film.show(data.frame, data.playing);
  } catch (error) {
    note(error);
  }
  last = data.frame;
  tell({ type: "shown", frame: data.frame });
});
const { width, height, num, den } = prelude.setup;
tell({ type: "loaded", width, height, num, den, duration: film?.length ?? 0 });
