// Changing a film in the Studio: variables, clips, history, assets and exports, alone and at once with an agent.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, fill, film, synthesize } from "./support/media.mjs";
import { makePlace, writeFiles, wideTest } from "./support/place.mjs";
import { makeFilm } from "./support/render.mjs";
import {
  MARKUP,
  at,
  clickFilm,
  clipboard,
  filmFrame,
  newPage,
  open,
  openProject,
  press,
  reloaded,
  says,
  showTab,
  shows,
  startStudio,
  storedComments,
  withVariables,
} from "./support/studio.mjs";

const TITLED = withVariables(
  [
    { id: "title", type: "string", label: "Headline", default: "Hello" },
    { id: "tint", type: "color", label: "Tint", default: "#ff0000" },
  ],
  `<div style="${at(0, 0, 320, 180)};background:var(--tint)"></div>
<h1 data-var-text="title" style="${at(10, 10, 200, 30)};margin:0;font:24px serif"></h1>`,
);

const headline = (page) => page.getByLabel("Headline");

/** Puts the caret at the end of the Headline field. */
async function enterHeadline(page) {
  await showTab(page, "Variables");
  await headline(page).click();
  await page.keyboard.press("End");
}

test("each type of variable is saved as a version that changes only its default's bytes", async (t) => {
  const declarations = `[\r
  {"id":"title", "type":"string", "label":"Headline", "default" : "Tom &amp; Jerry", "group":"Words"},\r
  {"id":"size","type":"number","label":"Size","default":20,"min":10,"max":60,"unit":"px","group":"Look"},\r
  {"id":"tint","type":"color","label":"Tint","default":"#ff0000","group":"Look"},\r
  {"id":"bold","type":"boolean","label":"Bold &#38; big","default":false,"group":"Words"},\r
  {"id":"side","type":"enum","label":"Side","default":"l","options":[{"value":"l","label":"Left"},{"value":"r","label":"Right"}]}\r
]`;
  let html = `\ufeff${TITLED.replaceAll("\n", "\r\n").replace(/'\[.*\]'/, `'${declarations}' LANG=en`)}`;
  const { client, created, page, source, versionNumber } = await openProject(t, { "index.html": html });
  await showTab(page, "Variables");
  assert.deepEqual(await page.locator("#variables :is(h3, label)").allTextContents(), [
    "Side",
    "Words",
    "Headline",
    "Bold & big",
    "Look",
    "Size",
    "Tint",
  ]);
  const enter = async (field, text) => (await field.fill(text), field.press("Enter"));
  // In Firefox, `fill` does not replace a number.
  const type = async (field, keys) => (await field.press("Control+a"), field.pressSequentially(keys));
  const edits = [
    [() => type(page.locator("#variable-size"), "42\n"), '"default":20', '"default":42'],
    [() => enter(page.locator("#variable-tint"), "0000ff"), "#ff0000", "#0000ff"],
    [() => page.getByLabel("Bold").check(), "false", "true"],
    [() => page.locator("#variable-side").selectOption("Right"), '"default":"l"', '"default":"r"'],
    [() => enter(headline(page), "Plain 字"), "Tom &amp; Jerry", "Plain 字"],
  ];
  let number = await versionNumber();
  for (const [act, before, after] of edits) {
    await reloaded(page, act);
    assert.equal(source(), (html = html.replace(before, after)));
    assert.equal(await versionNumber(), ++number);
  }
  await shows(page, BLUE);

  const awkward = `it's "x" &amp; \\ ${MARKUP}`;
  await reloaded(page, () => enter(headline(page), awkward));
  assert.equal(await (await filmFrame(page)).locator("h1").textContent(), awkward);
  const [head, tail] = html.split("Plain 字");
  assert.ok(source().startsWith(head) && source().endsWith(tail));
  assert.match((await client.get(created)).version.summary, /Headline/);

  await enter(page.locator("#variable-tint"), "reddish");
  await says(page, ".field-note.bad", "Enter a colour such as");
  await enter(page.locator("#variable-size"), "61");
  await says(page, ".field-note.bad", "Enter a number from 10 to 60.");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator("#variable-size").inputValue(), "42");
  assert.equal(await versionNumber(), number + 1);
});

test("a click shows an element's variables, and a double click edits its text, in a sub-composition too", async (t) => {
  const host = `<div data-composition-id="part" data-composition-src="part.html" data-start="0" data-duration="1" data-no-timeline style="${at(0, 120, 320, 60)}"></div>`;
  const part = withVariables(
    [{ id: "title", type: "string", label: "Inner", default: "Below" }],
    `<p data-var-text="title" style="margin:0;font:24px serif"></p>`,
    { root: { "composition-id": "part", height: 60 } },
  );
  const html = TITLED.replace("</h1>", `</h1>${host}`);
  const { page, source } = await openProject(t, { "index.html": html, "part.html": part });
  await showTab(page, "Variables");
  await clickFilm(page, 250, 80);
  await says(page, ".variable.linked", "Tint");
  await clickFilm(page, 30, 24);
  await says(page, ".variable.linked", "Headline");
  assert.equal(await page.locator(".linked").count(), 1);

  async function retype(x, y, text, key) {
    await clickFilm(page, x, y, { clickCount: 2 });
    await page.locator("#inline-text").waitFor();
    await page.keyboard.type(text);
    await page.keyboard.press(key);
  }
  await retype(30, 24, "Dropped", "Escape");
  await reloaded(page, () => retype(30, 24, "Click jkl", "Enter"));
  assert.equal(await headline(page).inputValue(), "Click jkl");
  await reloaded(page, () => retype(20, 134, "Under", "Enter"));
  assert.deepEqual(
    [source(), source("part.html")],
    [html.replace("Hello", "Click jkl"), part.replace("Below", "Under")],
  );
  await clickFilm(page, 250, 80, { clickCount: 2 });
  await says(page, ".message", "not bound to a variable");
});

wideTest(
  "a title typed while the agent changes a colour survives with it, and either can be restored later",
  async (t) => {
    const { place, client, created, page, replace, source } = await openProject(t, { "index.html": TITLED });
    const seen = await client.get(created);
    await enterHeadline(page);
    await page.keyboard.type(", wor");
    const agents = await reloaded(page, () => replace("#ff0000", "#0000ff"));
    await page.keyboard.type("ld");
    await reloaded(page, () => page.keyboard.press("Enter"));
    const both = TITLED.replace("#ff0000", "#0000ff").replace("Hello", "Hello, world");
    assert.equal(source(), both);
    const persons = await client.get(created);

    const stale = { projectId: seen.projectId, requestId: "stale", files: [{ path: "index.html", content: TITLED }] };
    const expected = { expectedRevision: seen.revision, expectedVersionId: seen.currentVersionId };
    await client.refused("VERSION_CONFLICT", "motion_edit_project", { ...stale, ...expected });
    // A write straight to the file passes no check.
    writeFiles(created.project.directory, { "index.html": TITLED.replace("#ff0000", "#00ff00") });
    await says(page, ".message", "Your edits were kept");
    await shows(page, GREEN);
    assert.equal(source(), both.replace("#0000ff", "#00ff00"));
    await showTab(page, "History");
    await says(page, ".version.current", /Kept your edits, which v5 lacked.*Merged/);
    await reloaded(page, () => press(page, "Use only the agent’s"));
    assert.equal(source(), TITLED.replace("#ff0000", "#00ff00"));

    await client.close();
    const later = await connect(place);
    for (const [{ version }, content] of [
      [agents, TITLED.replace("#ff0000", "#0000ff")],
      [persons, both],
    ]) {
      await later.restore(await later.get(created), version.versionId);
      assert.equal(source(), content);
    }
  },
);

test("an edit that meets the agent's shows a conflict, keeps what was typed, and can be applied again", async (t) => {
  const { client, created, page, replace, source } = await openProject(t, { "index.html": TITLED });
  await enterHeadline(page);
  await page.keyboard.type("!");
  // The agent's save lands while the person's is on its way.
  await page.route("**/edit", async (route) => (await replace("Hello", "Hi"), route.continue()), { times: 1 });
  await reloaded(page, () => page.keyboard.press("Enter"));
  await says(page, ".message", /“Headline” was not saved.*Someone else/);
  assert.deepEqual([await headline(page).inputValue(), source()], ["Hello!", TITLED.replace("Hello", "Hi")]);
  await reloaded(page, () => press(page, "Apply again"));
  assert.match(source(), /"Hello!"/);

  await enterHeadline(page);
  await page.keyboard.type("?");
  await reloaded(page, () => replace("Hello!", "Theirs"));
  await page.keyboard.press("Enter");
  await press(page, "Dismiss");
  await page.reload();
  await showTab(page, "Variables");
  await says(page, ".variable.dirty", "Not saved");
  assert.equal(await headline(page).inputValue(), "Hello!?");
  assert.match(source(), /Theirs/);
  await says(page, ".field-note", "The agent changed this to “Theirs”");
  await reloaded(page, () => press(page, "Keep mine"));
  assert.match(source(), /"Hello!\?"/);

  await client.edit(await client.get(created), { requirements: "A version that changes no file." });
  await page.locator("#variable-tint").fill("#00ff00");
  await page.keyboard.press("Enter");
  await shows(page, GREEN);
});

wideTest(
  "a write that replaces the person's edit asks every tab, across reloads, until one side is taken",
  async (t) => {
    const { place, page, save, source } = await openProject(t, { "index.html": TITLED });
    const other = await open(await newPage(place), page.url());
    await page.bringToFront();
    for (const [theirs, choice, result] of [
      ["First", "Keep mine", "Hello!"],
      [MARKUP.replaceAll('"', ""), "Keep the agent’s"],
    ]) {
      await enterHeadline(page);
      await page.keyboard.type("!");
      await reloaded(page, () => page.keyboard.press("Enter"));
      await save({ "index.html": TITLED.replace("Hello", theirs) });
      await page.reload();
      const shown = theirs.replace("&amp;", "&");
      for (const tab of [page, other]) await says(tab, ".dispute", `${result ? "HeadlineHello!" : "Hello!!"}${shown}`);
      await page.locator("#play:enabled").waitFor();
      await (result ? reloaded(page, () => press(page, choice)) : press(page, choice));
      for (const tab of [page, other]) await tab.locator(".dispute").waitFor({ state: "detached" });
      assert.equal(source(), TITLED.replace("Hello", result ?? theirs));
    }
  },
);

test("typing goes on when the agent renames the variable, and is kept when it removes it @slow", async (t) => {
  const { page, save, source } = await openProject(t, { "index.html": TITLED });
  const rename = (id, label) =>
    source()
      .replaceAll(/"(title|heading|top)"/g, `"${id}"`)
      .replace(/Headline|Heading/, label);
  await enterHeadline(page);
  await page.keyboard.type(" wd");
  await page.keyboard.press("ArrowLeft");
  await reloaded(page, () => save({ "index.html": rename("heading", "Heading") }));
  await page.keyboard.type("orl");
  await reloaded(page, () => page.keyboard.press("Enter"));
  assert.match(source(), /"id":"heading","type":"string","label":"Heading","default":"Hello world"/);

  await clickFilm(page, 30, 24, { clickCount: 2 });
  await page.locator("#inline-text").waitFor();
  await page.keyboard.type("On the");
  await reloaded(page, () => save({ "index.html": rename("top", "Top") }));
  await page.keyboard.type(" frame");
  await reloaded(page, () => page.keyboard.press("Enter"));
  assert.match(source(), /"id":"top",[^}]*"default":"On the frame"/);

  await page.locator("#variable-top").fill("Not");
  await reloaded(page, () => save({ "index.html": film(fill("#00f")) }));
  await page.keyboard.type(" lost");
  await open(page, page.url());
  await showTab(page, "Variables");
  await says(page, ".field-note", "The agent removed this variable");
  await press(page, "Copy");
  assert.equal(await clipboard(page), "Not lost");
  await press(page, "Discard");
  await says(page, "#variables", "No variables");
});

test("undo and redo go on where they were, on a new port and after a reload @slow", async (t) => {
  const place = makePlace(t);
  const folder = makeFilm(place, { "index.html": TITLED });
  const [first, page] = [await startStudio(place, folder), await newPage(place)];
  const title = () => /"Headline","default":"(\w+)"/.exec(readFileSync(join(folder, "index.html"), "utf8"))[1];
  const step = async (name) => (await reloaded(page, () => press(page, name)), title());
  await open(page, first.url);
  await showTab(page, "Variables");
  for (const text of ["One", "Two"])
    await reloaded(page, async () => (await headline(page).fill(text), page.keyboard.press("Enter")));
  assert.equal(await step("Undo"), "One");
  await open(page, (await startStudio(place, folder)).url);
  assert.equal(await step("Undo"), "Hello");
  await open(page, page.url());
  await page.locator("#redo:enabled").waitFor();
  assert.equal(await page.locator("#undo").isDisabled(), true);
  assert.deepEqual([await step("Redo"), await step("Redo")], ["One", "Two"]);
  await page.locator("#redo:disabled").waitFor();
});

wideTest(
  "an image variable takes one of the film's pictures, or an upload, and no file that is not there",
  async (t) => {
    const flat = (colour) =>
      `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><path d="M0 0h16v9H0z" fill="${colour}"/></svg>`;
    const html = withVariables(
      [{ id: "logo", type: "image", label: "Logo", default: "red.svg" }],
      `<img data-var-src="logo" style="${at(0, 0, 320, 180)}">`,
    );
    const files = { "index.html": html, "red.svg": flat("#f00"), "图/blue #1 100%.svg": flat("#00f") };
    const { place, page, source } = await openProject(t, files);
    await showTab(page, "Variables");
    await press(page, "Choose a picture for Logo");
    await says(page, '.pictures [aria-pressed="true"]', "red.svg");
    await page.waitForFunction(
      '[...document.querySelectorAll(".picture img")].filter((one) => one.naturalWidth).length === 3',
    );
    await press(page, "blue #1 100%.svg");
    await shows(page, BLUE);

    await press(page, "Choose a picture for Logo");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Upload")]);
    await chooser.setFiles(synthesize(join(place.root, "green.png"), "color=0x00ff00:32x18", "-frames:v", "1"));
    await shows(page, GREEN);
    await page.locator("#variable-logo").fill("absent.png");
    await page.keyboard.press("Enter");
    await says(page, ".field-note.bad", "The film has no such picture");
    assert.equal(source(), html.replace("red.svg", "assets/green.png"));
  },
);

test("keys only type in a field, nothing is saved while the film fails, and undo gives the exact bytes @slow", async (t) => {
  const html = `\ufeff${TITLED.replaceAll("\n", "\r\n")}`;
  const { page, replace, source, versionNumber } = await openProject(t, { "index.html": html });
  await clickFilm(page, 30, 24);
  await enterHeadline(page);
  await page.keyboard.type(" cjl");
  for (const key of [...Array(6).fill("Backspace"), "ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
  assert.equal(await page.locator("#select-tool").getAttribute("aria-pressed"), "true");
  assert.equal(await page.locator("#time").textContent(), "0.00 / 1.00 s");
  await reloaded(page, () => page.keyboard.press("Enter"));
  const shortened = html.replace("Hello", "Hel");
  assert.equal(source(), shortened);

  await replace("<h1", '<img src="gone.png"><h1');
  await says(page, "#findings", /1 error.*gone\.png/s);
  const [broken, number] = [source(), await versionNumber()];
  await page.keyboard.type("p");
  await page.keyboard.press("Enter");
  await says(page, ".message", "Nothing is saved while the film fails to load");
  assert.deepEqual([source(), await versionNumber(), await headline(page).inputValue()], [broken, number, "Help"]);
  await press(page, "Dismiss");
  await press(page, "Ask the agent to fix");
  assert.match((await storedComments(page, 1))[0].text, /index\.html:5: .*gone\.png/);

  const steps = [
    ["Control+z", shortened],
    ["Control+z", html],
    ["Control+Shift+z", shortened],
    ["Control+z", html],
  ];
  for (const [key, content] of steps) {
    await reloaded(page, () => page.keyboard.press(key));
    assert.equal(source(), content);
  }
  assert.equal(await versionNumber(), number + steps.length);
});

wideTest("the history restores any version, and a refused restore shows once, whoever asked", async (t) => {
  const { place, client, created, page, save } = await openProject(t, { "index.html": film(fill("#f00")) });
  const lost = film(fill("#0f0"));
  const { version } = await save({ "index.html": lost });
  for (let count = 0; count < 9; count++) await save({ "index.html": film(fill("#00f")), "n.txt": `${count}` });
  await client.edit(await client.get(created), { requirements: "Other", summary: MARKUP });
  const other = await open(await newPage(place), (await client.create()).previewUrl);
  await page.bringToFront();
  await showTab(page, "History");
  await says(page, ".version.current", `v13${MARKUP}`);
  await press(page, "Show older versions");
  await press(page, "Restore v2");
  await shows(page, RED);
  await says(page, ".version.current", "v14");

  rmSync(
    join(place.data, "projects", created.projectId, "history/blobs", createHash("sha256").update(lost).digest("hex")),
  );
  const now = await client.get(created);
  const expected = { expectedRevision: now.revision, expectedVersionId: now.currentVersionId };
  const input = { projectId: now.projectId, requestId: "lost", versionId: version.versionId, ...expected };
  await client.refused("VERSION_NOT_RESTORABLE", "motion_restore_version", input);
  await says(page, ".message", /cannot be restored.*project is unchanged.*index\.html/);
  await says(page, ".version", "Missing or damaged: index.html");
  assert.equal(await other.locator(".message").count(), 0);
  await press(page, "Dismiss");
  await press(page, "Restore v3");
  await says(page, ".message", "cannot be restored");
  await page.reload();
  await says(page, ".message", "cannot be restored");
  await press(page, "Undo");
  await shows(page, BLUE);
  await page.getByText("cannot be restored").waitFor({ state: "hidden" });
});
