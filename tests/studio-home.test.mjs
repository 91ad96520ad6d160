// The Studio's list of projects and its gallery of templates.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { CHINESE } from "../host/studio/page/words-zh.js";
import { connect } from "./support/client.mjs";
import { BLUE, GREEN, RED, assertColour, assertNear, fill, film, frames, probe, synthesize } from "./support/media.mjs";
import { ROOT, makePlace, processesOf, until, writeFiles } from "./support/place.mjs";
import {
  MARKUP,
  at,
  clickFilm,
  clipboard,
  comment,
  filmFrame,
  goToFrame,
  newPage,
  open,
  openProject,
  pointOf,
  press,
  reloaded,
  says,
  showTab,
  shows,
  startStudio,
  storedComments,
  withVariables,
} from "./support/studio.mjs";

const AWKWARD = `--make it "blue" = $(echo x) & 'bold' 蓝色`;
const BADGE = film(
  `<section id="first" data-start="0" data-duration="0.5" style="inset:0;background:#111"></section>
<section id="second" data-start="0.5" data-duration="0.5" style="inset:0;background:#111">
<div id="badge" style="${at(100, 40, 120, 100)};background:#f00"></div>
</section>`,
);

test("the home page lists and searches projects, and makes one from a template", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const page = await newPage(place);
  await page.goto((await startStudio(place, "--projects")).url);
  await says(page, "#projects", "No projects yet");
  const poster = page.locator('[src$="/blank.jpg"]');
  await until("the poster has loaded", () => poster.evaluate(({ naturalWidth }) => naturalWidth === 640));
  for (const title of [MARKUP, ..."abcdef"]) await client.create({ title });
  await page.reload();
  await says(page, ".project", MARKUP);
  assert.equal(await page.locator(".project").count(), 7);
  await page.getByLabel("Search").fill("ONERROR");
  await until("one project is left", async () => (await page.locator(".project").count()) === 1);
  await page.getByLabel("Search").fill("");

  await page.locator('.template:has([src$="/blank.jpg"])').click();
  await page.getByLabel("Title", { exact: true }).fill("From the gallery");
  await press(page, "Create");
  await says(page, "#title", "From the gallery");
  await page.locator("#play:enabled").waitFor();
  const [newest] = (await client.call("motion_get_project", {})).projects;
  assert.equal((await client.get(newest)).source.templateId, "blank");
  await press(page, "Projects and templates");
  await page.locator(".project", { hasText: MARKUP }).click();
  await says(page, "#title", MARKUP);
});
