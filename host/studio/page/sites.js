// Loads of a film that live at once have different sites, and so different processes. A script that never ends then
// stops neither this page nor another load.

/** Holds an empty frame of each site. It keeps the site's process, in which a later load is much quicker. */
const keepers = document.body
  .appendChild(Object.assign(document.createElement("div"), { hidden: true }))
  .attachShadow({ mode: "closed" });
/** @type {HTMLIFrameElement[]} Those whose sites have no load. */
const idle = [];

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

/**
 * @param {string} url A film's, as the server gives it.
 * @returns {Promise<{ url: URL, release: (isAnswering: boolean) => void }>} A site that may be stuck is not used again.
 */
export async function takeSite(url) {
  if (!(await checkSites(url))) return { url: new URL(url), release() {} };
  let keeper = idle.pop();
  if (!keeper) {
    keeper = document.createElement("iframe");
    keeper.sandbox.add("allow-same-origin");
    keepers.appendChild(keeper).src = new URL("/.motionbox/token", onNewSite(url)).href;
  }
  const [own, { hostname }] = [keeper, new URL(keeper.src)];
  return {
    url: Object.assign(new URL(url), { hostname }),
    release: (isAnswering) => (isAnswering ? void idle.push(own) : own.remove()),
  };
}
