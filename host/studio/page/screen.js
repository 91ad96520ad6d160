// Loads each save beside the film that shows, and swaps it in at the same time of the film.
import { Refusal, ask } from "./api.js";
import { part } from "./dom.js";
import { isOffline, reasonOf } from "./messages.js";
import { Player } from "./player.js";
import { frameIn } from "./playhead.js";
import { FILM_QUERY, noteHead, state, update, watch } from "./state.js";
import { say } from "./words.js";

const [screen, picture] = [part("screen"), part("picture")];
/** @type {Player | null} A newer load, unseen until it shows the same time. */
let incoming = null;
let loads = 0;

/** @returns {number} The page's pixels for one of the film's. */
export function scale() {
  const { width = 1, height = 1 } = state.player?.film ?? {};
  return Math.min(screen.clientWidth / width, screen.clientHeight / height);
}

/** The edges fall on whole pixels, or the white behind the film would show along them. */
function fit() {
  if (!state.player) return;
  const { film, element } = state.player;
  const [width, height] = [film.width, film.height].map((length) => Math.round(length * scale()));
  const [left, top] = [screen.clientWidth - width, screen.clientHeight - height].map((room) => Math.floor(room / 2));
  for (const [name, pixels] of Object.entries({ left, top, width, height })) {
    picture.style.setProperty(name, `${pixels}px`);
  }
  element.style.scale = `${width / film.width} ${height / film.height}`;
}

export async function reload() {
  const load = ++loads;
  incoming?.close();
  /** @type {Description} */
  let film;
  try {
    film = await ask(`film?${new URLSearchParams(FILM_QUERY)}`);
  } catch (error) {
    const isGone = error instanceof Refusal && error.details.status === 404;
    if (load === loads && !isOffline(error))
      update({ failure: [isGone ? say("The project is gone.") : reasonOf(error)] });
    return;
  }
  if (load !== loads) return;
  update({ film });
  noteHead(film.project);
  if (!film.url) return update({ failure: film.kind === "home" ? null : [] });

  const next = (incoming = new Player(film, film.url));
  next.onSilence = (isSilent) => {
    const failure = [say("The film is not answering. One of its scripts may be running for ever.")];
    if (load === loads && (isSilent || next === state.player)) update({ failure: isSilent ? failure : null });
  };
  await next.load(picture);
  if (load !== loads) return;
  if (next.frames === 0) {
    next.close();
    const failure = next.problems.length > 0 ? next.problems : [say("The film did not load.")];
    return update({ failure });
  }
  next.element.style.scale = String(Math.min(screen.clientWidth / film.width, screen.clientHeight / film.height));
  const frame = frameIn(next);
  const [, , outline] = await Promise.all([next.show({ frame }), next.painted(), next.outline()]);
  if (load !== loads) return;
  incoming = null;
  next.element.className = "";
  state.player?.close();
  update({ player: next, outline, frame, failure: null, problems: next.problems });
  fit();
}

new ResizeObserver(fit).observe(screen);

watch(["player", "failure", "lang"], () => {
  // With nothing to replace it, the last good film stays, dimmed.
  document.body.classList.toggle("stale", state.failure !== null);
  picture.classList.toggle("filled", state.player !== null);
  part("placeholder").hidden = state.player !== null;
  part("placeholder").textContent = state.failure ? say("The film cannot be shown yet.") : say("Loading the film…");
});

// A film's script can take the focus, which would swallow what the person is typing.
/** @type {EventTarget | null} */
let leaving = null;
window.addEventListener("focusout", ({ target }) => {
  leaving = target;
  setTimeout(() => leaving === target && (leaving = null), 100);
});
window.addEventListener("blur", () => {
  const field = leaving;
  setTimeout(() => {
    if (!(document.activeElement instanceof HTMLIFrameElement)) return;
    (field instanceof HTMLElement ? field : screen).focus({ preventScroll: true });
  });
});
