// A live page has no motion blur, so a frame that rests is covered by the one that an export would have.
import { BASE } from "./api.js";
import { make, part } from "./dom.js";
import { FILM_QUERY, state, watch } from "./state.js";

/** How long the playhead must rest before its frame is drawn. */
const REST_MS = 300;

let cancel = () => {};

watch(["player", "frame", "speed", "failure"], () => {
  cancel();
  const { player, frame, speed, failure } = state;
  if (!player || speed !== 0 || failure) return;
  const picture = make("img", { id: "blurred", alt: "", onload: () => part("surface").before(picture) });
  const timer = setTimeout(() => {
    // A browser keeps a picture by its URL.
    const query = new URLSearchParams({ ...FILM_QUERY, save: crypto.randomUUID(), time: String(frame / player.fps) });
    if (player.hasBlur) picture.src = `${BASE}/still?${query}`;
  }, REST_MS);
  cancel = () => {
    clearTimeout(timer);
    picture.onload = null;
    // This ends the request, and so the drawing.
    picture.removeAttribute("src");
    picture.remove();
  };
});
