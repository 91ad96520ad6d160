// Lottie and anime.js players, and the libraries that load things of their own.
const clock = window.__motionboxClock;

/** @returns {any[]} */
const lotties = () => [
  ...new Set([...(window.__hfLottie ?? []), ...(window.lottie?.getRegisteredAnimations?.() ?? [])]),
];

/** @param {any} player @returns {number} In seconds. */
const lottieLength = (player) => (player.frameRate ? player.totalFrames / player.frameRate : player.duration) || 0;

/** @param {any} player @param {import("./timing.js").Timing} timing @returns {number} When its composition starts. */
function lottieStart(player, timing) {
  const host = (player.wrapper ?? player.canvas)?.closest?.("[data-composition-id]");
  return host ? timing.start(host) : 0;
}

/** @param {import("./timing.js").Timing} timing @returns {number[]} */
export const playerEnds = (timing) => lotties().map((player) => lottieStart(player, timing) + lottieLength(player));

/** @type {Set<any>} anime.js takes a paused player off its running list. */
const animes = new Set();

/** @param {import("./timing.js").Timing} timing @param {number} time */
export function seekPlayers(timing, time) {
  for (const player of lotties()) {
    const [length, played] = [lottieLength(player), Math.max(0, time - lottieStart(player, timing))];
    if (!length) continue;
    const share = player.loop === true ? ((played + 1e-9) % length) / length : played / length;
    const frame = Math.min(share * player.totalFrames, player.totalFrames - 1);
    if (player.goToAndStop) {
      player.goToAndStop(frame, true);
    } else {
      player.pause();
      player.setFrame(frame);
    }
  }
  for (const player of [...(window.__hfAnime ?? []), ...(window.anime?.running ?? [])]) animes.add(player);
  for (const player of animes) {
    player.seek(time * 1000);
    player.pause();
  }
}

/** @returns {boolean} */
function isLoading() {
  const maps = [window.__hfMapbox, window.__hfMaplibre].flatMap((list) => list ?? []);
  return (
    lotties().some((player) => player.isLoaded === false) ||
    maps.some((map) => map.loaded?.() === false) ||
    (window.__hfLeaflet ?? []).some((/** @type {any} */ map) =>
      Object.values(map._layers).some((layer) => layer.isLoading?.()),
    )
  );
}

/** @param {() => boolean} hasFailed @returns {Promise<void>} */
export async function playersLoaded(hasFailed) {
  await Promise.all((window.__hfD3 ?? []).map((/** @type {any} */ transition) => transition.end?.()));
  while (isLoading() && !hasFailed()) await clock.sleep(10);
}
