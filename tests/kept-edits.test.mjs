// The person's edits, made through the Studio's routes with no page open, beside an agent that writes from old copies.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { BLUE, assertColour, frames } from "./support/media.mjs";
import { WIDE, makePlace, run, seeded, writeFiles } from "./support/place.mjs";
import { makeFilm, render } from "./support/render.mjs";
import { startStudio, withVariables } from "./support/studio.mjs";

const DEFAULTS = { title: "Hello", tint: "#ff0000", size: 20, logo: "", side: "l", bold: false };
const RULES = {
  tint: { type: "color" },
  size: { type: "number", min: 10, max: 60 },
  logo: { type: "image" },
  side: { type: "enum", options: ["l", "r"] },
  bold: { type: "boolean" },
};

/** The film with some other defaults, which are all on one line, and another text in its body. */
function page({ body = "Body", ...values } = {}) {
  const declare = ([id, value]) => ({ id, type: "string", ...RULES[id], default: value });
  const content = `<div style="position:absolute;inset:0;background:var(--tint)"></div>\n<p hidden>${body}</p>`;
  return withVariables(Object.entries({ ...DEFAULTS, ...values }).map(declare), content, { root: { duration: 0.1 } });
}

/** What the page at `url` would ask of its server. */
function personAt(url) {
  const history = async () => (await fetch(`${url}/history`)).json();
  async function post(route, body, head) {
    const { versionId, revision } = head ?? (await history()).head;
    const json = JSON.stringify({ requestId: randomUUID(), versionId, revision, ...body });
    return (await fetch(`${url}/${route}`, { method: "POST", body: json })).json();
  }
  const attempt = (variable, value, head) => post("edit", { file: "index.html", change: { variable, value } }, head);
  return {
    history,
    attempt,
    async set(values) {
      for (const [id, value] of Object.entries(values)) assert.equal((await attempt(id, value)).error, undefined);
    },
    step: (to) => post("restore", { to }),
    places: async () => (await history()).disputes.flatMap(({ places }) => places),
    choose: async (keepsYours) => post("settle", { dispute: (await history()).disputes[0].versionNumber, keepsYours }),
  };
}

const place = makePlace({ after });
const client = await connect(place);

async function setUp(files = {}) {
  const created = await client.create();
  const { directory } = created.project;
  writeFiles(directory, { "index.html": page(), ...files });
  const now = () => client.get(created, { include: ["version"] });
  return {
    created,
    now,
    person: personAt(created.previewUrl.split("?")[0]),
    source: () => readFileSync(join(directory, "index.html"), "utf8"),
    replace: async (find, replace) =>
      client.edit(await now(), { replacements: [{ path: "index.html", find, replace }] }),
    /** Each writes the whole file, and gives the version that the agent then sees. */
    writers: {
      "through the tool": async (html) => (await client.write(await now(), { "index.html": html })).version,
      "on disk": async (html) => (writeFiles(directory, { "index.html": html }), (await now()).version),
    },
  };
}

const EDITS = { title: "Mine", tint: "#0000ff" };

for (const way of ["through the tool", "on disk"]) {
  test(`a write ${way} from an old copy is merged with the person's edits, each time`, async () => {
    const { created, now, person, source, writers, replace } = await setUp();
    const read = await now();
    await person.set(EDITS);
    const stale = { projectId: created.projectId, requestId: "stale", files: [{ path: "index.html", content: "" }] };
    await client.refused("VERSION_CONFLICT", "motion_edit_project", { ...stale, ...expecting(read) });
    const merged = await writers[way](page({ size: 30 }));
    assert.equal(source(), page({ ...EDITS, size: 30 }));
    assert.deepEqual([merged.role, merged.versionNumber, await person.places()], ["merge", 6, []]);
    assert.match(merged.notice, /v5 lacked edits/);

    await replace("Body", "Next");
    await writers[way](page({ size: 40, body: "Next" }));
    assert.equal(source(), page({ ...EDITS, size: 40, body: "Next" }));
    await person.step("undo");
    assert.equal(source(), page({ ...EDITS, size: 30, body: "Next" }));
  });

  test(`a write ${way} that touches an edit keeps the other, and waits for the person's choice`, async () => {
    for (const keepsYours of [true, false]) {
      const { created, now, person, source, writers, replace } = await setUp();
      await person.set(EDITS);
      const { notice } = await writers[way](page({ title: "Theirs" }));
      assert.equal(source(), page({ ...EDITS, title: "Theirs" }));
      assert.match(notice, /index\.html:2 has "Theirs" where they had "Mine"/);
      await replace("Body", "Later");
      await person.set({ size: 50 });
      assert.equal((await run(place, ["gc"])).status, 0);
      assert.deepEqual(await person.places(), [{ label: "title", yours: "Mine", theirs: "Theirs" }]);
      await person.choose(keepsYours);
      assert.equal(source(), page({ ...EDITS, title: keepsYours ? "Mine" : "Theirs", size: 50, body: "Later" }));
      await client.edit(await client.get(created), { requirements: "Other." });
      await replace(keepsYours ? "Mine" : "Theirs", "Third");
      assert.deepEqual([await person.places(), (await now()).version.notice], [[], undefined]);
    }
  });

  test(`an agent that means to change an edit back ${way} can, and is not fought`, async () => {
    const { person, source, writers, replace } = await setUp();
    const stands = async (values, disputed) => {
      await writers[way](page(values));
      assert.deepEqual([source(), (await person.places()).map(({ label }) => label)], [page(values), disputed]);
    };
    // It has the later edit, so it has read the earlier one.
    await person.set(EDITS);
    await stands({ tint: EDITS.tint, body: "One" }, []);
    await person.set({ title: "Mine" });
    await stands({ tint: EDITS.tint, title: "Mine, and more", body: "One" }, []);
    await person.set({ size: 50 });
    assert.equal((await replace(":50", ":20")).version.notice, undefined);
    await stands({ tint: EDITS.tint, title: "Mine, and more", body: "Two" }, []);

    await person.set({ size: 55 });
    const again = { tint: EDITS.tint, title: "Mine, and more", body: "Three" };
    await writers[way](page(again));
    assert.equal(source(), page({ ...again, size: 55 }));
    await stands(again, ["size"]);
    await person.set({ size: 33 });
    assert.deepEqual(await person.places(), []);
  });

  test(`work that the person undid may be done again ${way}, and their own undo is kept`, async () => {
    const { person, source, writers } = await setUp();
    await writers[way](page({ size: 30, body: "First try" }));
    await person.step("undo");
    await writers[way](page({ size: 30, body: "Second try" }));
    assert.equal(source(), page({ size: 30, body: "Second try" }));
    await person.choose(false);

    await person.set(EDITS);
    await person.step("undo");
    await writers[way](page({ size: 30, body: "Third try" }));
    assert.deepEqual([source(), await person.places()], [page({ title: "Mine", size: 30, body: "Third try" }), []]);
  });
}

test("whichever copy the agent writes from, each value is the last that anyone set", async () => {
  const ids = ["a", "b", "c", "d", "e", "f"];
  for (let seed = 1; seed <= (WIDE ? 30 : 2); seed++) {
    const random = seeded(seed);
    const pick = (items) => items[random(items.length)];
    const truth = Object.fromEntries(ids.map((id) => [id, "v0"]));
    const { person, source, writers } = await setUp({ "index.html": page(truth) });
    const write = pick(Object.values(writers));
    let copy = { ...truth };
    for (let step = 1; step <= 14; step++) {
      const deed = pick(["person", "person", "write", "write", "read"]);
      const change = { [pick(deed === "person" ? ids.slice(0, 3) : ids.slice(3))]: `v${step}` };
      if (deed === "read") copy = { ...truth };
      else await (deed === "person" ? person.set(change) : write(page(Object.assign(copy, change))));
      if (deed !== "read") Object.assign(truth, change);
      assert.deepEqual([source(), await person.places()], [page(truth), []], `seed ${seed}, step ${step}`);
    }
  }
});

test("a plain folder's render has the person's edits, though the Studio had stopped before the write @slow", async () => {
  const folder = makeFilm(place, { "index.html": page() });
  const studio = await startStudio(place, folder);
  await personAt((await fetch(studio.url)).url).set(EDITS);
  await studio.stop();
  writeFiles(folder, { "index.html": page({ body: "Agent" }) });
  const video = await render(place, folder);
  assertColour(frames(video)[0].at(160, 90), BLUE);
  assert.equal(readFileSync(join(folder, "index.html"), "utf8"), page({ ...EDITS, body: "Agent" }));
});

test("an edit of a version that the agent has moved past is merged, unless it touches the agent's change", async () => {
  const { person, source, replace } = await setUp();
  const { head } = await person.history();
  await replace("#ff0000", "#00ff00");
  assert.equal((await person.attempt("tint", "blue", head)).error.code, "VERSION_CONFLICT");
  assert.equal((await person.attempt("title", "Mine", head)).version.role, "person");
  assert.equal(source(), page({ title: "Mine", tint: "#00ff00" }));
});

test("undo and redo walk the history, whoever made it", async () => {
  const { person, source, replace } = await setUp();
  const [stack, random] = [[page()], seeded(3)];
  let at = 0;
  for (let step = 0; step < 24; step++) {
    const deed = ["person", "agent", "undo", "undo", "redo", "redo"][random(6)];
    if (deed === "undo" && at > 0) (await person.step(deed), at--);
    else if (deed === "redo") assert.equal((await person.step(deed)) !== null, at < stack.length - 1 && ++at > 0);
    else {
      const [find, text] = deed === "agent" ? [/(?<=hidden>)\w+/, `b${step}`] : [/Hello|t\d+(?=")/, `t${step}`];
      await (deed === "agent"
        ? replace(`hidden>${find.exec(stack[at])[0]}`, `hidden>${text}`)
        : person.set({ title: text }));
      stack.splice(at + 1, Infinity, stack[at++].replace(find, text));
    }
    assert.deepEqual(
      [source(), (await person.history()).canRedo],
      [stack[at], at < stack.length - 1],
      `${step} ${deed}`,
    );
  }
});

test("a value is saved only if it fits its variable, in a film of any number of files", async () => {
  const parts = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`parts/${n}.txt`, `${n}`]));
  const { person, source } = await setUp({ ...parts, "标志 1.svg": "<svg/>" });
  const saved = {};
  for (const [id, wrong, typed, value = typed] of [
    ["tint", ["ff000", "reddish", "", 7], " FF0000 ", "#FF0000"],
    ["size", [9.9, 61, "big", null], 60],
    ["logo", ["absent.png", "file:///a.png", 1], "标志 1.svg"],
    ["side", ["up"], "r"],
    ["bold", ["yes"], true],
    ["title", [[], null], "61"],
  ]) {
    for (const one of wrong) assert.equal((await person.attempt(id, one)).error?.declaration.id, id, `${one}`);
    assert.equal(source(), page(saved));
    await person.set({ [id]: typed });
    assert.equal(source(), page(Object.assign(saved, { [id]: value })));
  }
});
