// The render's stage and page runtime in a browser that the test drives, with no encoder and no cache.
import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { HEADLESS_SHELL, ROOT } from "./place.mjs";

const RUNTIME = join(ROOT, "host/page/runtime");
const { always, render } = JSON.parse(readFileSync(join(RUNTIME, "classic-scripts.json"), "utf8"));
const CLASSIC = [...always, ...render];
const ORIGIN = "https://film.invalid";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
/** The engine's own, as far as they bear on pixels. */
const FLAGS = [
  ...["--disable-gpu", "--disable-lcd-text", "--font-render-hinting=none", "--disable-partial-raster"],
  ...["--disable-threaded-animation", "--disable-checker-imaging", "--host-resolver-rules=MAP * ~NOTFOUND"],
];

/** The entry file as the engine serves it. */
function entryPage(html, rate) {
  const [width, height, duration] = ["width", "height", "duration"].map((name) =>
    Number(new RegExp(`data-${name}="(.*?)"`).exec(html)[1]),
  );
  const declared = JSON.parse(/data-composition-variables='(.*?)'/s.exec(html)?.[1] ?? "[]");
  const rules = { epochMs: 0, stuckMs: 10_000 };
  const setup = { mode: "render", rules, entry: "index.html", width, height, duration, declared };
  setup.ownSize = [width, height];
  Object.assign(setup, { num: rate, den: 1, parts: {}, values: {}, registering: [], hasScripts: true });
  const runtime = `<script>window.__motionboxSetup = ${JSON.stringify(setup)}</script>
    ${CLASSIC.map((name) => `<script src="/.motionbox/${name}"></script>`).join("")}
    <script type="module" src="/.motionbox/load.js"></script>`;
  const held = html.replace(/<body.*/s, (body) => body.replaceAll("<script", '<script type="motionbox/classic"'));
  return { width, height, html: held.replace(/<!doctype html>/i, (doctype) => doctype + runtime) };
}

/**
 * Gives `load(files, rate)`, which opens a film. That gives the tab, the film's frame in it, and `call(name, ...args)`
 * for a function of `stage.js`. Files are found by path, on any host, and no request leaves the browser.
 */
export async function startStage(t) {
  const browser = await chromium.launch({ executablePath: HEADLESS_SHELL, args: FLAGS });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const session = await page.context().newCDPSession(page);
  let served = {};
  session.on("Fetch.requestPaused", ({ requestId, request }) => {
    const path = new URL(request.url).pathname.slice(1);
    const own = path.replace(/^\.motionbox\//, "");
    const body = served[path] ?? (own === path ? undefined : readFileSync(join(RUNTIME, own)));
    const responseHeaders = Object.entries({
      "Content-Type": `${TYPES[extname(path)] ?? "application/octet-stream"}; charset=utf-8`,
      "Access-Control-Allow-Origin": "*",
      "Cache-Control": own === path ? "no-store" : "max-age=86400",
    }).map(([name, value]) => ({ name, value }));
    const reply = { responseCode: body === undefined ? 404 : 200, body: Buffer.from(body ?? "").toString("base64") };
    // A page that has been left takes no reply.
    session.send("Fetch.fulfillRequest", { requestId, responseHeaders, ...reply }).catch(() => {});
  });
  await session.send("Fetch.enable");

  async function call(name, ...args) {
    const expression = `import("/.motionbox/stage.js").then((stage) => stage.${name}(...${JSON.stringify(args)}))`;
    const { value, problems } = await page.evaluate(expression);
    if (problems.length > 0) throw new Error(problems.join("\n"));
    return value;
  }

  return async (files, rate) => {
    const { width, height, html } = entryPage(files["index.html"], rate);
    served = { ...files, "index.html": html };
    await page.setViewportSize({ width, height });
    await page.goto(`${ORIGIN}/.motionbox/stage.html`);
    await call("prepare", height, 0, false);
    await call("open", "/index.html", width, height);
    return { page, session, frame: page.frames()[1], call };
  };
}
