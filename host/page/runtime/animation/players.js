// Lottie and anime.js players, and the libraries that load things of their own.

/** @returns {any[]} */
const lotties = () => [
  ...new Set([...(window.__hfLottie ?? []), ...(window.lottie?.getRegisteredAnimations?.() ?? [])]),
];

/** @param {any} player @returns {number} In seconds. */
const lottieLength = (player) => (player.frameRate ? player.totalFrames / player.frameRate : player.duration) || 0;

/** @param {any} player @param {import("../composition/timing.js").Timing} timing @returns {number} When its composition starts. */
function lottieStart(player, timing) {
  const host = (player.wrapper ?? player.canvas)?.closest?.("[data-composition-id]");
  return host ? timing.zero(host) : 0;
}

/** @param {import("../composition/timing.js").Timing} timing @returns {number[]} */
export const playerEnds = (timing) => lotties().map((player) => lottieStart(player, timing) + lottieLength(player));

/** @type {Set<any>} anime.js takes a paused player off its running list. */
const animes = new Set();

export const hasPlayers = () => animes.size + lotties().length > 0;

/** @param {import("../composition/timing.js").Timing} timing @param {number} time */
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

/** @returns {string[]} The names of the players and maps that are still loading. */
export function loadingPlayers() {
  const maps = [window.__hfMapbox, window.__hfMaplibre].flatMap((list) => list ?? []);
  const layers = (window.__hfLeaflet ?? []).flatMap((/** @type {any} */ map) => Object.values(map._layers));
  return [
    ...lotties()
      .filter((player) => player.isLoaded === false)
      .map((player) => `the Lottie animation ${player.fileName ?? ""}`.trim()),
    ...maps.filter((map) => map.loaded?.() === false).map(() => "a map"),
    ...layers.filter((/** @type {any} */ layer) => layer.isLoading?.()).map(() => "a map's layer"),
  ];
}
