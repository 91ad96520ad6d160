// The rules that every tool shares: the list, schemas, validation, the forms of a reply, and `motionbox call`.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, expecting } from "./support/client.mjs";
import { comment } from "./support/comments.mjs";
import { BLUE, RED, fill, film, frames, synthesize } from "./support/media.mjs";
import { ROOT, makePlace, run, writeFiles } from "./support/place.mjs";
import { sha256 } from "./support/web.mjs";

const READERS = ["motion_get_project", "motion_get_template", "motion_list_templates", "motion_list_versions"];
const WRITERS = [
  "motion_create_project",
  "motion_edit_project",
  "motion_export_cancel",
  "motion_export_request",
  "motion_import_assets",
  "motion_open_preview",
  "motion_restore_version",
];
const NEW_PROJECT = { requestId: "new", projectType: "natural_language", title: "Film", requirements: "A test." };

const names = ({ tools }) => tools.map(({ name }) => name);
const numbered = (count, name) => Array.from({ length: count }, (_, index) => name(String(index).padStart(3, "0")));
const notes = (count) => numbered(count, (number) => `notes/${number}.txt`);
const holding = (content, paths) => Object.fromEntries(paths.map((path) => [path, content]));
const picture = (place) => synthesize(join(place.root, "dot.png"), "color=red:s=16x16", "-frames:v", "1");
const reviewOf = (versionId) => ({
  objectId: "film",
  versionId,
  conclusion: "passed",
  evidence: "Seen.",
  source: "user",
});

/** A schema and all those inside it, each as `[where, schema]`. */
function* schemasIn(schema, where) {
  yield [where, schema];
  for (const [name, inner] of Object.entries(schema.properties ?? {})) yield* schemasIn(inner, `${where}.${name}`);
  if (schema.items) yield* schemasIn(schema.items, `${where}[]`);
}

/** Each value in an input, the input first. `put(other)` gives the whole input with that value replaced. */
function* valuesIn(value, schema, field = "", put = (other) => other) {
  yield { field, value, schema, put };
  if (schema.type === "array") {
    for (const [index, item] of value.entries()) {
      yield* valuesIn(item, schema.items, `${field}[${index}]`, (other) => put(value.with(index, other)));
    }
  } else if (schema.type === "object") {
    for (const [name, item] of Object.entries(value)) {
      yield* valuesIn(item, schema.properties[name], inside(field, name), (other) => put({ ...value, [name]: other }));
    }
  }
}

const inside = (field, name) => (field ? `${field}.${name}` : name);

async function assertInvalid(client, tool, input, field) {
  const { error } = await client.attempt(tool, input);
  const context = `${tool} ${JSON.stringify(input)}`;
  assert.deepEqual([error?.code, error?.applied, error?.field], ["INVALID_ARGUMENT", false, field], context);
  assert.ok(error.message.includes(field), error.message);
}

/**
 * Takes every tool through a call that works and that fills every object of its schema. Before each call, it sends
 * what `spoil` makes of each value in the input, as `[field, input]`, and asserts a refusal that names the field.
 */
async function spoilEveryCall(t, spoil) {
  const place = makePlace(t);
  const client = await connect(place);
  const reached = new Set();
  async function call(tool, input) {
    const { inputSchema } = client.tools.find(({ name }) => name === tool);
    for (const found of valuesIn(input, inputSchema)) {
      reached.add(found.schema);
      for (const [field, spoilt] of spoil(found)) await assertInvalid(client, tool, spoilt, field);
    }
    const result = await client.call(tool, input);
    assert.equal(result.replayed, undefined, `a refused call of ${tool} was remembered`);
    return result;
  }

  await call("motion_list_templates", {});
  await call("motion_get_template", { templateId: "blank" });
  const created = await call("motion_create_project", NEW_PROJECT);
  const { projectId, revision, currentVersionId: versionId, previewUrl } = created;
  const request = (input) => ({ projectId, requestId: randomUUID(), ...input });
  await call("motion_get_project", {
    projectId,
    file: { path: "index.html", offset: 0, length: 9 },
    include: ["assets"],
  });
  await call("motion_open_preview", { projectId, embedded: true, presentation: "now", stills: [] });
  await call("motion_open_preview", { projectId, stills: [0], variables: {} });
  const display = { revision, versionId, previewUrl, visibility: "visible", contentVerified: true, evidence: "Seen." };
  await call("motion_open_preview", request({ action: "record_display", display }));
  const review = { ...reviewOf(versionId), range: { start: 0, end: 0.1 } };
  await call("motion_open_preview", request({ action: "record_review", review }));
  const imported = await call(
    "motion_import_assets",
    request({ items: [{ itemId: "dot", sourcePath: picture(place), name: "dot" }] }),
  );
  writeFiles(place.workspace, { "logo.svg": "<svg/>" });
  const edited = await call(
    "motion_edit_project",
    request({
      ...expecting(imported),
      files: [
        { path: "index.html", content: film("old", { root: { duration: 0.1 } }) },
        { path: "notes.md", content: "" },
      ],
      replacements: [{ path: "index.html", find: "old", replace: "new" }],
      variables: {},
      retime: [{ path: "index.html", id: "film", duration: 0.2, ripple: false }],
      deleteFiles: ["assets/dot.png"],
      copyFiles: [{ path: "logo.svg", sourcePath: join(place.workspace, "logo.svg") }],
      resolveComments: [{ id: comment(created.project.directory, { t: null }), note: "Done." }],
    }),
  );
  const { job } = await call(
    "motion_export_request",
    client.exportInput(edited, { quality: "draft", range: { start: 0, end: 0.1 }, variables: {} }),
  );
  assert.equal((await client.ended(job)).state, "completed");
  const verdict = { ...review, versionId: job.versionId };
  await call("motion_export_request", request({ action: "record_review", jobId: job.id, review: verdict }));
  await call("motion_export_cancel", request({ jobId: job.id }));
  await call("motion_restore_version", request({ versionId, ...expecting(edited) }));
  const { versions } = await call("motion_list_versions", { projectId });

  assert.deepEqual(
    versions.map(({ source }) => source),
    ["restore", "edit", "import", "create"],
  );
  assert.equal((await client.call("motion_get_project")).projects.length, 1);
  const all = client.tools.flatMap(({ name, inputSchema }) => [...schemasIn(inputSchema, name)]);
  const missed = all.filter(([, schema]) => schema.type === "object" && !reached.has(schema));
  assert.deepEqual(
    missed.map(([where]) => where),
    // A row's fields are the film's variables, which no schema names. rows.test.mjs spoils those.
    ["motion_export_request.rows[]"],
    "no call above fills these objects",
  );
}

test("the default server lists exactly the eleven motion tools, in a stable order", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  assert.deepEqual(names(client).sort(), [...READERS, ...WRITERS].sort());
  await client.create();
  assert.deepEqual(await client.mcp.listTools().then(({ tools }) => tools), client.tools);
  assert.deepEqual((await connect(place, { args: ["--profile", "phase1"] })).tools, client.tools);
  await assert.rejects(client.mcp.listTools({ cursor: "1" }), { code: -32602 });
});

test("no tool is destructive or open-world, so none needs approval, and only readers are read-only", async (t) => {
  const { tools } = await connect(makePlace(t));
  assert.deepEqual(
    tools.map(({ name, annotations }) => [name, annotations]),
    tools.map(({ name }) => [
      name,
      { readOnlyHint: READERS.includes(name), destructiveHint: false, idempotentHint: true, openWorldHint: false },
    ]),
  );
});

test("names, descriptions and schemas fit the tightest client's limits", async (t) => {
  const { mcp, tools } = await connect(makePlace(t));
  const assertFits = (text, limit, what) =>
    assert.ok(text.length > 0 && Buffer.byteLength(text) <= limit, `${what} has ${text.length}, not 1 to ${limit}`);
  assertFits(mcp.getInstructions(), 2048, "the instructions");
  for (const { name, description, inputSchema, outputSchema } of tools) {
    assert.match(`mcp__motionbox__${name}`, /^\w{1,60}$/);
    assertFits(description, 2048, `the description of ${name}`);
    // Codex strips the descriptions from a larger one.
    assertFits(JSON.stringify(inputSchema), 5000, `the schema of ${name}`);
    assert.deepEqual([inputSchema.type, outputSchema.type], ["object", "object"], name);
    for (const field of Object.keys(inputSchema.properties)) assert.match(field, /^[\w.-]{1,64}$/);
  }
});

test("the list of tools is under 30,000 bytes, and names every field of every input, and two levels of each result", async (t) => {
  const { tools } = await connect(makePlace(t));
  assert.ok(Buffer.byteLength(JSON.stringify({ tools })) < 30_000, `${JSON.stringify({ tools }).length} bytes`);
  function fields(schema, depth, root = schema) {
    if (depth === 0) return [];
    const { properties = {}, items = {} } =
      schema.$ref
        ?.split("/")
        .slice(1)
        .reduce((at, name) => at[name], root) ?? schema;
    const inner = Object.keys(items).length ? fields(items, depth, root) : [];
    return [...inner, ...Object.entries(properties).map(([name, field]) => [name, fields(field, depth - 1, root)])];
  }
  const whole = JSON.parse(readFileSync(join(ROOT, "shared/tool-descriptions.json"), "utf8"));
  for (const tool of tools) {
    const own = whole.find(({ name }) => name === tool.name);
    for (const [schema, depth] of Object.entries({ inputSchema: Infinity, outputSchema: 2 }))
      assert.deepEqual(fields(tool[schema], depth), fields(own[schema], depth), `${tool.name}'s ${schema}`);
  }
});

test("stills return their contact sheet as an image, if that is asked for", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const page = film(fill("#f00", 0, 0.5) + fill("#00f", 0.5, 0.5));
  const { projectId } = await client.write(await client.create(), { "index.html": page });
  const open = (input) => client.mcp.callTool({ name: "motion_open_preview", arguments: { projectId, ...input } });
  const { content, structuredContent } = await open({ stills: [0, 0.7], image: true });
  const [, { type, mimeType, data }] = content;
  assert.deepEqual(
    [type, mimeType, data],
    ["image", "image/png", readFileSync(structuredContent.contactSheet, "base64")],
  );
  const [sheet] = frames(structuredContent.contactSheet);
  assert.deepEqual([sheet.at(99, 99), sheet.at(599, 99)], [RED, BLUE]);
  assert.equal((await open({ stills: [0] })).content.length, 1);
  const refusal = await client.refused("INVALID_ARGUMENT", "motion_open_preview", { projectId, image: true });
  assert.equal(refusal.field, "image");
});

test("input schemas are closed and typed at every depth, with nothing that a client rejects", async (t) => {
  const { tools } = await connect(makePlace(t), { args: ["--profile", "phase1,om"] });
  for (const [where, schema] of tools.flatMap(({ name, inputSchema }) => [...schemasIn(inputSchema, name)])) {
    assert.ok(["object", "array", "string", "integer", "number", "boolean"].includes(schema.type), where);
    assert.deepEqual(
      ["$ref", "$defs", "oneOf", "anyOf", "allOf"].filter((keyword) => keyword in schema),
      [],
      where,
    );
    assert.ok(
      (schema.enum ?? []).every((choice) => typeof choice === "string"),
      where,
    );
    if (schema.type === "array") assert.equal(typeof schema.items, "object", where);
    if (schema.type === "object") {
      // The film, and not the tool, names its variables.
      assert.equal(schema.additionalProperties, /\.(variables|rows\[\])$/.test(where), where);
      assert.deepEqual(
        (schema.required ?? []).filter((name) => !Object.hasOwn(schema.properties, name)),
        [],
        where,
      );
    }
  }
});

test("a default or an upper bound is also in the description, since Codex drops the keyword", async (t) => {
  const { tools } = await connect(makePlace(t), { args: ["--profile", "phase1,om"] });
  const stated = tools
    .flatMap(({ name, inputSchema }) => [...schemasIn(inputSchema, name)])
    .flatMap(([where, schema]) => ["default", "maximum", "maxItems"].map((keyword) => [where, schema, schema[keyword]]))
    .filter(([, , value]) => value !== undefined && value !== Number.MAX_SAFE_INTEGER);
  assert.ok(stated.some(([where]) => where === "motion_get_project.waitSeconds"));
  for (const [where, { description = "" }, value] of stated) assert.ok(description.includes(value), where);
});

test("an undeclared field, or a required one left out, is refused by name at every depth", (t) =>
  spoilEveryCall(t, ({ field, value, schema, put }) => {
    if (schema.type !== "object" || field === "variables") return [];
    const changes = [
      ...["colour", "constructor", "__proto__", "toString"].map((name) => [name, {}]),
      ...(schema.required ?? []).map((name) => [name, undefined]),
    ];
    // A computed key makes __proto__ a property of its own.
    return changes.map(([name, other]) => [inside(field, name), put({ ...value, [name]: other })]);
  }));

test("a wrong type, null, or a choice that is not offered is refused by name at every depth", (t) =>
  spoilEveryCall(t, ({ field, value, schema, put }) => {
    const wrong = {
      string: [7, true, [value], {}, ...(schema.enum ? ["other", value.toUpperCase()] : [])],
      integer: [String(value), 1.5, -1, true],
      number: [String(value), true, [value]],
      boolean: [String(value), 1],
      array: [JSON.stringify(value), {}],
      object: [JSON.stringify(value), []],
    };
    return field ? [null, ...wrong[schema.type]].map((other) => [field, put(other)]) : [];
  }));

test("a field that does not apply to the chosen action is refused by name", async (t) => {
  const client = await connect(makePlace(t));
  const { projectId, revision, currentVersionId } = await client.create();
  const recording = { projectId, requestId: "one", action: "record_review", review: reviewOf(currentVersionId) };
  for (const [tool, input, strays] of [
    ["motion_get_project", {}, { expectedRevision: revision, file: { path: "index.html" }, include: [] }],
    ["motion_get_project", { projectId }, { query: "Film", cursor: "1" }],
    ["motion_open_preview", { projectId }, { review: recording.review }],
    ["motion_open_preview", recording, { stills: [0], embedded: true }],
  ]) {
    for (const [field, value] of Object.entries(strays)) {
      await assertInvalid(client, tool, { ...input, [field]: value }, field);
    }
    await client.call(tool, input);
  }
});

test("a cursor works only as it was issued and for its own list, after a restart too", async (t) => {
  const place = makePlace(t);
  const first = await connect(place);
  const projects = [await first.create()];
  const { sessionId } = projects[0];
  while (projects.length < 6) projects.push(await first.create({ sessionId }));
  for (let state of projects.slice(0, 2)) {
    for (const requirements of "abcde") state = await first.edit(state, { requirements });
  }
  const lists = [
    ...[{}, { sessionId }, { query: "Film" }].map((filter) => ["motion_get_project", filter]),
    ...projects.slice(0, 2).map(({ projectId }) => ["motion_list_versions", { projectId }]),
  ];
  const cursors = [];
  for (const list of lists) cursors.push((await first.call(...list)).nextCursor);
  await first.close();

  const client = await connect(place);
  for (const [index, [tool, input]] of lists.entries()) {
    const own = cursors[index];
    const altered = [own.slice(0, -1), `${own}0`, `0${own}`, ` ${own}`, own.replace(/^./, "2")];
    const madeUp = ["", "0", "5", "-1", "next", "4294967296.0", randomUUID()];
    for (const cursor of [5, null, true, [own], { own }, ...altered, ...madeUp, ...cursors.toSpliced(index, 1)]) {
      await assertInvalid(client, tool, { ...input, cursor }, "cursor");
    }
    const page = await client.call(tool, { ...input, cursor: own });
    assert.deepEqual([(page.projects ?? page.versions).length, page.hasMore], [1, false]);
  }
});

test("a success is structured with the same JSON as text, and every kind of failure has one form", async (t) => {
  const client = await connect(makePlace(t));
  const success = await client.mcp.callTool({ name: "motion_create_project", arguments: NEW_PROJECT });
  assert.ok(!success.isError);
  assert.deepEqual([success.content[0].type, JSON.parse(success.content[0].text)], ["text", success.structuredContent]);
  const withoutArguments = await client.mcp.callTool({ name: "motion_get_project" });
  assert.equal(withoutArguments.structuredContent.projects[0].projectId, success.structuredContent.projectId);

  // The registry, the schema and the tool itself each refuse one. The message says what to do next.
  for (const [name, input, code, advice] of [
    ["motion_delete_project", {}, "MCP_TOOL_NOT_EXPOSED", /tools\/list/],
    ["motion_create_project", { ...NEW_PROJECT, projectType: "film" }, "INVALID_ARGUMENT", /natural_language/],
    ["motion_list_versions", { projectId: randomUUID() }, "PROJECT_NOT_FOUND", /motion_get_project/],
  ]) {
    const { isError, structuredContent, content } = await client.mcp.callTool({ name, arguments: input });
    const { error, ...rest } = JSON.parse(content[0].text);
    assert.deepEqual([isError, structuredContent, content[0].type, rest], [true, undefined, "text", {}]);
    assert.deepEqual([error.code, error.applied], [code, false]);
    assert.match(error.message, advice);
  }
});

test("a refusal stays small, however large the input that it refuses", async (t) => {
  const client = await connect(makePlace(t));
  const { projectId } = await client.create();
  const long = "x".repeat(100_000);
  for (const [code, tool, input] of [
    ["MCP_TOOL_NOT_EXPOSED", long, {}],
    ["INVALID_ARGUMENT", "motion_get_project", { [long]: 1 }],
    ["INVALID_ARGUMENT", "motion_get_project", holding(1, notes(1000))],
    ["INVALID_ARGUMENT", "motion_get_project", { projectId: long }],
    ["INVALID_ARGUMENT", "motion_get_project", { projectId, include: [long] }],
    ["INVALID_ARGUMENT", "motion_create_project", { ...NEW_PROJECT, title: long }],
    ["PATH_NOT_ALLOWED", "motion_get_project", { projectId, file: { path: long } }],
    ["PATH_NOT_ALLOWED", "motion_create_project", { ...NEW_PROJECT, fromDirectory: long }],
  ]) {
    const text = JSON.stringify(await client.refused(code, tool, input));
    // Claude Code cuts an error's text at about this length, which would leave no valid JSON.
    assert.ok(text.length < 11_000, `${text.length} characters: ${text.slice(0, 100)}`);
  }
  await client.call("motion_create_project", NEW_PROJECT);
});

/** Asserts that `holder[name]` is `shown` of `whole`, beside the total and a path whose content names them all. */
function assertCut(holder, name, shown, whole) {
  const { total, path } = holder[`${name}Truncated`];
  assert.deepEqual([holder[name].length, total], [shown, whole.length], name);
  const files = statSync(path).isDirectory() ? readdirSync(path).map((file) => join(path, file)) : [path];
  const kept = files.map((file) => readFileSync(file, "utf8")).join();
  const absent = whole.filter((item) => !kept.includes(JSON.stringify(item)));
  assert.equal(absent.length, 0, `${path} lacks ${absent.length} of the ${name}, such as ${absent[0]}`);
}

test("a list of files is whole at 100, and then cut, with its total and the path of the whole", async (t) => {
  const client = await connect(makePlace(t));
  const created = await client.create();
  const { projectId, project } = created;
  writeFiles(project.directory, holding("A note.", notes(99)));
  const full = await client.get(created);
  assert.deepEqual([full.project.files.length, full.version.filePaths.length], [100, 100]);
  assert.doesNotMatch(JSON.stringify(full), /Truncated/);

  writeFiles(project.directory, holding("A note.", notes(100)));
  const [over, whole] = [await client.get(created), ["index.html", ...notes(100)]];
  assertCut(over.project, "files", 100, whole);
  assertCut(over.version, "filePaths", 100, whole);
  assertCut((await client.call("motion_list_versions", { projectId })).versions[0], "filePaths", 100, whole);
});

test("a long list of changed files is cut, and the whole names the deleted ones", async (t) => {
  const client = await connect(makePlace(t));
  const created = await client.create();
  writeFiles(created.project.directory, holding("A note.", notes(201)));
  const full = await client.edit(await client.get(created), { deleteFiles: notes(201).slice(101) });
  assert.deepEqual([full.changedFiles.length, full.changedFilesTruncated], [100, undefined]);
  assertCut(await client.edit(full, { deleteFiles: notes(101) }), "changedFiles", 100, notes(101));
});

test("a long list of unavailable files is cut", async (t) => {
  const client = await connect(makePlace(t));
  const created = await client.create();
  const { projectId, project } = created;
  writeFiles(project.directory, holding("A note.", notes(101)));
  await client.edit(await client.get(created), { deleteFiles: notes(101) });
  const withNotes = async () => (await client.call("motion_list_versions", { projectId })).versions[1];
  assert.deepEqual((await withNotes()).unavailableFiles, []);
  rmSync(join(project.directory, "../history/blobs", sha256("A note.")));
  assertCut(await withNotes(), "unavailableFiles", 100, notes(101));
});

test("long lists of assets and reviews are cut", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const created = await client.create();
  const { projectId, currentVersionId } = created;
  const evidence = numbered(11, (number) => `Viewing ${number}.`);
  const record = (text) =>
    client.call("motion_open_preview", {
      projectId,
      requestId: text,
      action: "record_review",
      review: { ...reviewOf(currentVersionId), evidence: text },
    });
  for (const text of evidence.slice(0, 10)) await record(text);
  assert.doesNotMatch(JSON.stringify(await client.get(created)), /Truncated/);
  await record(evidence[10]);
  const items = [{ itemId: "dot", sourcePath: picture(place) }];
  await client.call("motion_import_assets", { projectId, requestId: "dot", items });
  // Each import runs FFprobe and FFmpeg, so the other assets are copies of this one's entry.
  const index = join(created.project.directory, "../history/assets.json");
  const [entry] = JSON.parse(readFileSync(index));
  const ids = numbered(51, () => randomUUID());
  const copies = ids.map((assetId) => ({ ...entry, itemId: assetId, asset: { ...entry.asset, assetId } }));
  writeFileSync(index, JSON.stringify(copies));

  const result = await client.get(created);
  assertCut(result, "reviews", 10, evidence);
  assert.deepEqual(
    result.reviews.map((review) => review.evidence),
    evidence.slice(1).reverse(),
  );
  assertCut(result, "assets", 50, ids);
});

/** Runs `motionbox call`, and gives its exit status with what it printed. */
async function callOnce(place, args, options) {
  const { status, stdout, stderr } = await run(place, ["call", ...args], options);
  assert.equal(stderr, "");
  return [status, JSON.parse(stdout)];
}

test("motionbox call gives what the server gives, and exits with 1 on a refusal", async (t) => {
  const place = makePlace(t);
  const client = await connect(place);
  const { projectId } = await client.create();
  const outside = writeFiles(join(place.root, "outside"), { "index.html": film("") });
  const copying = { ...NEW_PROJECT, fromDirectory: outside };
  for (const [code, tool, input] of [
    [undefined, "motion_list_versions", { projectId }],
    ["PROJECT_NOT_FOUND", "motion_list_versions", { projectId: randomUUID() }],
    ["MCP_TOOL_NOT_EXPOSED", "om_render", {}],
    ["INVALID_ARGUMENT", "motion_list_versions", { projectId, cursor: 5 }],
    ["INVALID_ARGUMENT", "motion_get_project", { projectId, file: { path: "index.html", ["__proto__"]: {} } }],
    ["PATH_NOT_ALLOWED", "motion_create_project", copying],
  ]) {
    const served = await client.attempt(tool, input);
    assert.equal(served.error?.code, code);
    assert.deepEqual(await callOnce(place, [tool, JSON.stringify(input)]), [code ? 1 : 0, served]);
  }

  const [status, made] = await callOnce(place, [
    "motion_create_project",
    JSON.stringify(copying),
    "--workspace",
    outside,
  ]);
  const again = await client.call("motion_create_project", copying);
  assert.deepEqual([status, again.projectId, again.replayed], [0, made.projectId, true]);
});

test("motionbox call takes one JSON object, from its argument or from stdin", async (t) => {
  const place = makePlace(t);
  for (const text of ["", "{", "[]", "null", '"{}"', "{} {}"]) {
    const [status, { error }] = await callOnce(place, ["motion_get_project", text]);
    assert.deepEqual([status, error.code, error.applied], [1, "INVALID_ARGUMENT", false], text);
  }
  const input = `\ufeff${JSON.stringify({ ...NEW_PROJECT, title: "封面" })}\r\n`;
  assert.equal((await callOnce(place, ["motion_create_project", "-"], { input }))[0], 0);
  const [status, { projects }] = await callOnce(place, ["motion_get_project"]);
  assert.deepEqual([status, projects.map(({ title }) => title)], [0, ["封面"]]);
});

test("a whole number written as 9.0 is an integer, as the schema says, and 9.5 is not", async (t) => {
  const place = makePlace(t);
  const [, { projectId }] = await callOnce(place, ["motion_create_project", JSON.stringify(NEW_PROJECT)]);
  // Python writes a float so, and JSON.stringify cannot.
  const read = (length) =>
    callOnce(place, [
      "motion_get_project",
      `{"projectId":"${projectId}","file":{"path":"index.html","length":${length}}}`,
    ]);
  assert.equal((await read("9.5"))[1].error.field, "file.length");
  const [, { error, file }] = await read("9.0");
  assert.deepEqual([error, file?.nextOffset], [undefined, 9]);
});
