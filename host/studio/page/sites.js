// Each load of a film gets a site of its own, and so a process and a storage of its own. A script that never ends then
// stops neither this page nor the next load.

/** @type {Promise<boolean> | undefined} */
let hasSites;

/** @param {string} url @returns {URL} */
const onNewSite = (url) => Object.assign(new URL(url), { hostname: `${crypto.randomUUID().slice(0, 8)}.localhost` });

/** @param {string | URL} url @returns {Promise<string>} */
async function tokenAt(url) {
  return (await fetch(new URL("/.motionbox/token", url), { signal: AbortSignal.timeout(5000) })).text();
}

/**
 * Chromium and Firefox send every name under `localhost` to this machine. Other browsers ask the system, and may get
 * another machine, which must not see the film's key.
 * @param {string} url A film's, as the server gives it.
 * @returns {Promise<boolean>}
 */
const checkSites = (url) =>
  (hasSites ??= Promise.all([url, onNewSite(url)].map(tokenAt)).then(
    ([own, other]) => own === other,
    () => false,
  ));

/** @param {string} url A film's, as the server gives it. @returns {Promise<URL>} */
export const urlForLoad = async (url) => ((await checkSites(url)) ? onNewSite(url) : new URL(url));
