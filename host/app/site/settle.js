// Runs in a site's page. It brings the page to what a visitor sees who has scrolled through it and closed its banner.

/** @returns {Promise<{ status: number, height: number }>} The server's answer, and the page's height. */
export async function settle() {
  /** @param {number} milliseconds */
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  const loaded = new Promise((resolve) => addEventListener("load", resolve));
  if (document.readyState !== "complete") await Promise.race([loaded, pause(15000)]);
  await pause(500);
  // Pictures and entrances often wait to be scrolled to.
  const height = () => Math.min(document.documentElement.scrollHeight, 10000);
  for (let top = innerHeight; top < height(); top += innerHeight) {
    scrollTo({ top, behavior: "instant" });
    await pause(120);
  }
  scrollTo({ top: 0, behavior: "instant" });
  const pictures = [...document.images].filter((one) => one.checkVisibility()).map((one) => one.decode());
  await Promise.race([Promise.allSettled([document.fonts.ready, ...pictures]), pause(5000)]);
  await pause(200);
  for (const animation of document.getAnimations())
    if (animation.playbackRate && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();

  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("body *"))) {
    if (getComputedStyle(element).position !== "fixed" || element.querySelector("h1, main, nav")) continue;
    const names = `${element.id} ${element.getAttribute("class")} ${element.textContent?.slice(0, 600)}`;
    if (/cookie|consent|gdpr/i.test(names)) element.style.setProperty("display", "none", "important");
  }
  const [answer] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return { status: answer?.responseStatus ?? 0, height: height() };
}
