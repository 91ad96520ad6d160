// Pointing and commenting in the Studio.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { comment as logComment, events } from "./support/comments.mjs";
import { BLUE, RED, assertColour, assertNear, fill, film, frames } from "./support/media.mjs";
import { makePlace, run, until, writeFiles, wideTest } from "./support/place.mjs";
import {
  BADGE,
  at,
  clickFilm,
  clipboard,
  comment,
  goToFrame,
  newPage,
  open,
  openProject,
  pointOf,
  press,
  reloaded,
  says,
  startStudio,
  storedComments,
  withVariables,
} from "./support/studio.mjs";

test("a click picks the smallest thing that can be seen, and finds the line that made it", async (t) => {
  const body = [
    `<div id="covered" style="${at(10, 10, 10, 10)};background:#00f"></div>`,
    `<div id="card" data-om-id="card" style="${at(0, 0, 150, 90)};background:#222">`,
    `<i class="deaf" style="${at(40, 10, 20, 20)};background:#f00;pointer-events:none"></i>`,
    `<i id="unseen" style="${at(80, 10, 10, 10)};background:#f00;opacity:0"></i></div>`,
    `<div id="part" data-composition-id="part" data-composition-src="scenes/part.html" data-start="0" data-duration="1" data-no-timeline style="${at(160, 0, 160, 90)}"></div>`,
    `<canvas style="${at(160, 100, 160, 80)}"></canvas>`,
    `<div id="veil" style="${at(0, 0, 320, 180)};background:#ffffff10"></div>`,
    `<script>`,
    `const made = document.createElement("div");`,
    `made.style = "${at(10, 120, 40, 40)};background:#0f0";`,
    `film.append(made);`,
    `window.__om = { hitTest: (x) => (x > 160 && x < 200 ? { id: "moon", box: [160, 100, 40, 80] } : null) };`,
    `</script>`,
  ];
  const part = withVariables(
    [{ id: "word", type: "string", label: "Word", default: "Inner" }],
    `<p data-var-text="word" style="${at(10, 10, 80, 30)};margin:0;background:#555"></p>`,
    { root: { "composition-id": "part", width: 160, height: 90 } },
  );
  const files = { "index.html": film(body.join("\n"), { root: { engine: "hyperframes" } }), "scenes/part.html": part };
  const { page } = await openProject(t, files);

  await page.mouse.move(...(await pointOf(page, 50, 20)));
  await says(page, "#hovered", "i.deaf");
  const outline = await page.locator("#hovered").boundingBox();
  assertNear([outline.x, outline.y], await pointOf(page, 40, 10), 1);
  const picks = [
    [[15, 15], /^#card<div>index\.html:5/],
    [[50, 20], /^i\.deafindex\.html:6/],
    [[85, 15], /^#card/],
    [[200, 25], /^pInnerscenes\/part\.html:4/],
    [[30, 140], /^divindex\.html:12/],
    [[180, 140], /^#moon<canvas>index\.html:9/],
    [[100, 140], /^#veil/],
  ];
  for (const [point, description] of picks) {
    await clickFilm(page, ...point);
    await says(page, "#selection", description);
  }
  await page.keyboard.press("Escape");
  await page.locator("#selected").waitFor({ state: "hidden" });

  await comment(page, [50, 20], "i.deaf", "one");
  await comment(page, [200, 25], "part.html:4", "two");
  await comment(page, [180, 140], "#moon", "three");
  await page.locator(".clip.part").click();
  await press(page, "Comment on this");
  await says(page, "#subject", "#part");
  await page.keyboard.type("four");
  await press(page, "Send");
  const [deaf, inner, region, host] = await storedComments(page, 4);
  assert.deepEqual([deaf.target, deaf.x, deaf.y, deaf.selector], ["card", 50, 20, "#card > i:nth-of-type(1)"]);
  assert.deepEqual([inner.source, inner.variables], [{ file: "scenes/part.html", line: 4 }, { word: "Inner" }]);
  assert.equal(region.target, "moon");
  assert.doesNotMatch(host.element, /data-motionbox/);
});

wideTest("comments have pins and marks, lead to their time, and can be cancelled and reopened", async (t) => {
  const labels = `<script>window.__timelines.main = { seek() {}, duration: () => 3, labels: { "scene:dawn": 0, beat: 1, "scene:dusk": 1.5 } }</script>`;
  const html = film(fill("#f00", 0, 3) + labels, { root: { duration: 3, "no-timeline": null } });
  const { client, created, page } = await openProject(t, { "index.html": html });
  assert.deepEqual(await page.locator(".scene").allTextContents(), ["dawn", "dusk"]);
  await comment(page, [60, 60], "dawn", "first");
  await page.keyboard.press("ArrowDown");
  await says(page, "#time", "1.50 /");
  await comment(page, [200, 60], "dusk", "second");
  await says(page, "#status", "2 comments waiting");
  assert.deepEqual(await page.locator(".comment > .text").allTextContents(), ["second", "first"]);
  assert.deepEqual(await page.locator("#marks .pin").allTextContents(), ["1", "2"]);
  assert.equal(await page.locator("#open-count").textContent(), "2");
  for (const [frame, pins] of [
    [62, ["2"]],
    [64, []],
    [18, ["1"]],
    [19, []],
  ]) {
    await goToFrame(page, frame);
    assert.deepEqual(await page.locator("#pins .pin").allTextContents(), pins);
  }
  await page.getByText("second", { exact: true }).click();
  await says(page, "#time", "1.50 /");

  await page.keyboard.press("c");
  await page.keyboard.press("Enter");
  await says(page, "#subject", "This frame");
  await page.keyboard.type("dropped");
  await page.keyboard.press("Escape");
  await page.locator("#select-tool[aria-pressed=true]").waitFor();

  await says(page, "#hint", "No agent has picked this up");
  await press(page, "Copy");
  assert.match(await clipboard(page), new RegExp(`motion_get_project.*${created.projectId}`));
  await page.locator(".comment", { hasText: "second" }).getByRole("button", { name: "Cancel" }).click();
  await says(page, ".comment.cancelled", "second");
  const state = await client.get(created);
  assert.deepEqual(
    state.comments.map(({ text }) => text),
    ["first"],
  );
  await client.edit(state, { resolveComments: [{ id: state.comments[0].id, note: "Darker now." }] });
  await page.getByLabel("Reply to reopen").fill("Darker still");
  await press(page, "Reopen");
  await says(page, ".comment.pending", /Darker now\..*Darker still/);
  const [{ thread }] = (await client.get(created, { waitSeconds: 45 })).comments;
  assert.deepEqual([thread.at(-1).who, thread.at(-1).text], ["user", "Darker still"]);
});

wideTest(
  "what is written while the server is away is kept, can be copied, and is sent to the next server",
  async (t) => {
    const place = makePlace(t);
    const folder = writeFiles(join(place.workspace, "it's a film"), { "index.html": BADGE });
    const first = await startStudio(place, folder);
    const page = await open(await newPage(place), first.url);
    await first.stop();
    await says(page, "#status", "The server has stopped");
    await goToFrame(page, 18);
    await comment(page, [110, 50], "#badge", "Written offline");
    await says(page, ".comment", "Not sent");
    await page.keyboard.press("c");
    await clickFilm(page, 20, 20);
    await says(page, "#subject", "#second");
    await page.keyboard.type("Half a thought");
    await press(page, "Copy unsent text");
    assert.equal(
      await clipboard(page),
      "[0.60 s, index.html:6] Written offline\n[0.60 s, index.html:5] Half a thought",
    );

    await startStudio(place, folder, first.port);
    await says(page, ".comment.pending", "Written offline");
    await says(page, "#subject", "#second");
    assert.equal(await page.locator("#comment-text").inputValue(), "Half a thought");
    assert.deepEqual(
      (await storedComments(page, 1)).map(({ text }) => text),
      ["Written offline"],
    );
    await says(page, "#hint", `motionbox inbox '${folder.replace("'", "'\\''")}' --wait`);
  },
);

test("a comment keeps its frame, follows its element's line for every reader, and says when that has gone @slow", async (t) => {
  /** Only the frame at 1/30 s is blue. */
  const html = (above, badge, fps = 30) =>
    film(`${above}${fill("#f00")}${fill("#00f", 0.033, 0.03)}\n${badge}`, { root: { fps } });
  const badge = `<b style="${at(100, 40, 120, 100)};background:#0f0">Badge</b>`;
  const { place, client, created, page, save } = await openProject(t, { "index.html": html("", badge) });
  const folder = created.project.directory;
  const command = async (...args) => (await run(place, args, { cwd: folder })).stdout;
  const read = async () => (await client.get(created, { include: ["comments"] })).comments;
  await goToFrame(page, 1);
  await page.keyboard.press("c");
  await clickFilm(page, 200, 120);
  await says(page, "#subject", "index.html:5");
  await page.keyboard.insertText("Rounder");
  await page.locator("#send").dblclick();
  const [stored] = await storedComments(page, 1);
  assert.deepEqual([stored.frame, stored.fps, stored.t], [1, 30, 0.0333]);
  const old = logComment(folder, { t: 0.0333, text: "Has only a rounded time" });
  for (const { framePath } of await read()) assertColour(frames(framePath)[0].at(5, 5), BLUE);
  const lookAt = async (id) => frames(/\/.*\.png/.exec(await command("look", id))[0])[0].at(5, 5);
  assertColour(await lookAt(old), BLUE);
  assertColour(await lookAt(logComment(folder, { t: 0.033, text: "Is truly earlier" })), RED);

  const edited = badge.replace("Badge", "Another word");
  await reloaded(page, () => save({ "index.html": html("<hr>\n<hr>\n", edited, 60) }));
  const card = page.locator(".comment", { hasText: "Rounder" });
  await says(card, ".foot", "index.html:7");
  assert.equal((await read())[0].line, 7);
  assert.match(await command("inbox"), /frame 1 at 30 fps.*\n {2}“Rounder”\n {2}index\.html:7\n {2}<b style=/);
  for (const one of [card, page.locator(".comment", { hasText: "rounded time" })]) {
    await page.keyboard.press("End");
    await says(page, "#time", "0.98 /");
    await one.locator(".heading").click();
    await says(page, "#time", /0\.0[23] \//);
    assert.equal(await page.locator("#scrub").inputValue(), "2");
  }
  assertColour(await lookAt(stored.id), BLUE);

  await save({ "index.html": html("<hr>\n<hr>\n", "<hr>") });
  await says(card, ".removed", "This element is no longer in index.html.");
  const [{ file, line, removed }] = await read();
  assert.deepEqual([file, line, removed], ["index.html", null, true]);
  assert.match(await command("inbox", "--wait"), /the element is no longer in index\.html; it was on line 5/);
  await command("cancel", stored.id, "--note", "The badge had to go");
  await says(card, ".note.agent", "The badge had to go");
  assert.match(await command("inbox", "--all"), /^cancelled .*\n.*\n {2}agent: “The badge had to go”/);
  assert.equal(events(folder).filter(({ text }) => text === "Rounder").length, 1);
});

test("replies and cancellations arrive once, and a restart keeps the entry, the playhead and the focus", async (t) => {
  const place = makePlace(t);
  const faulty = BADGE.replace("</section>", `</section><script>setTimeout(() => missing(), 100)</script>`);
  const folder = writeFiles(join(place.workspace, "film"), { "index.html": film(""), "cut.html": faulty });
  const [replied, lost, typed, unwanted] = [1, 2, 3, 4].map((n) => logComment(folder, { text: `Comment ${n}` }));
  for (const id of [replied, lost, typed]) await run(place, ["done", id, folder]);
  const first = await startStudio(place, folder);
  const page = await open(await newPage(place, { width: 1100, height: 900 }), `${first.url}?entry=cut.html`);
  const logged = (wanted) => events(folder).filter(({ type }) => type === wanted);
  const card = (id) => page.locator(`#comment-${id}`);
  async function reply(id, text) {
    await card(id).getByRole("textbox").fill(text);
    await card(id).getByRole("button", { name: "Reopen" }).dblclick();
  }

  await goToFrame(page, 20);
  await page.locator("#report").dblclick();
  await says(page, ".comment.pending", "Please fix these");
  // The server takes the reply, and its answer is lost.
  await page.route("**/reopen", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await reply(lost, "Answer lost");
  await says(page, ".comment.pending", "Answer lost");

  await first.stop();
  await says(page, "#status", "The server has stopped");
  await reply(replied, "Written offline");
  await says(card(replied), ".chip", "Not sent");
  await card(unwanted).getByRole("button", { name: "Cancel" }).dblclick();
  await says(card(unwanted), ".chip", "Cancelling…");
  await card(typed).getByRole("textbox").fill("Half thought");
  for (let count = 0; count < "thought".length; count++) await page.keyboard.press("ArrowLeft");

  await startStudio(place, folder, first.port);
  await says(page, ".comment.pending", "Written offline");
  await says(page, ".comment.cancelled", "Comment 4");
  await says(page, "#time", "0.67 /");
  assert.equal(await page.locator("#entry").inputValue(), "cut.html");
  await card(typed).locator("textarea:focus").waitFor();
  await page.keyboard.type("a ");
  assert.equal(await card(typed).getByRole("textbox").inputValue(), "Half a thought");
  await until("nothing is unsent", async () => (await page.locator(".comment.unsent").count()) === 0);
  assert.deepEqual(
    [logged("comment").length, logged("reopen").map(({ note }) => note), logged("cancel").map(({ id }) => id)],
    [5, ["Answer lost", "Written offline"], [unwanted]],
  );
});
