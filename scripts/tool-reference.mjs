// The built-in tools as their components describe them, and the reference page made from that.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @typedef {{ name: string, description: string, inputSchema: Schema, outputSchema?: Schema }} Descriptor */
/** @typedef {Record<string, any>} Schema */

const BINARY = process.env.MOTIONBOX_BIN ?? fileURLToPath(new URL("../target/debug/motionbox", import.meta.url));

/** Objects that many results hold. Each is described once, and is known by its fields. */
const SHARED = {
  Version: "restorable",
  Job: "stage",
  Handoff: "visibilitySync",
  Review: "verifiedUserAdoption",
  Display: "liveVisibilityVerified",
  Specs: "hasAudio",
  Finding: "fix",
  Truncated: "total",
};

/** @returns {{ name: string, grants: Record<string, any> }[]} */
function listedTools() {
  const { profiles } = JSON.parse(readFileSync(new URL("../shared/mcp-profiles.json", import.meta.url), "utf8"));
  return Object.values(profiles).flat();
}

/** @returns {Descriptor[]} */
export function describeBuiltInTools() {
  return listedTools().map(
    ({ name }) => JSON.parse(execFileSync(BINARY, ["plugin", "inspect", name], { encoding: "utf8" })).descriptor,
  );
}

/**
 * @param {Schema} schema An object's.
 * @param {string} prefix
 * @param {Map<string, Schema>} shared Gets the shared objects that are met.
 * @returns {string[]} A table row for each field, at every depth.
 */
function rows(schema, prefix, shared) {
  return Object.entries(/** @type {Record<string, Schema>} */ (schema.properties ?? {})).flatMap(([name, field]) => {
    const inner = field.items ?? field;
    const known = Object.entries(SHARED).find(([, mark]) => inner.properties?.[mark])?.[0];
    if (known && !shared.has(known)) shared.set(known, inner);
    const types = [inner.type ?? []].flat().filter((type) => type !== "null");
    const choices = inner.enum
      ?.filter((/** @type {unknown} */ choice) => choice !== null)
      .map((/** @type {string} */ choice) => `\`${choice}\``);
    const kind = known ? `[${known}](#${known.toLowerCase()})` : (choices ?? types).join(", ");
    const isRequired = schema.required?.includes(name);
    const type = `${field.items ? "list of " : ""}${kind}${isRequired && [field.type].flat().includes("null") ? " or null" : ""}`;
    const row = `| \`${prefix}${name}\`${isRequired ? "*" : ""} | ${type} | ${field.description ?? ""} |`;
    return [row, ...(known ? [] : rows(inner, `${prefix}${name}${field.items ? "[]" : ""}.`, shared))];
  });
}

/** @param {string} title @param {Schema} schema @param {Map<string, Schema>} shared @returns {string} */
function table(title, schema, shared) {
  const lines = rows(schema, "", shared);
  return lines.length === 0 ? `${title}: none.` : [`| ${title} | Type | |`, "| --- | --- | --- |", ...lines].join("\n");
}

/** @param {Record<string, any>} grants @returns {string} */
function describeGrants(grants) {
  const {
    folders = {},
    arguments: paths = {},
    programs = {},
    media = [],
    http = [],
    connection = [],
    ...small
  } = grants;
  /** @type {string[]} */
  const commands = Object.entries(programs).flatMap(([label, { commands }]) =>
    commands.length === 0
      ? `stopping \`${label}\``
      : commands.map((/** @type {Schema} */ one) => `\`${label} ${one.subcommand}\``),
  );
  return [
    ...Object.entries(folders).map(([label, access]) => `${access} \`${label}\``),
    ...Object.entries(paths).map(([pointer, grant]) => `the ${grant.as} at \`${pointer}\` (${grant.within})`),
    ...new Set(commands),
    ...media.map((/** @type {string} */ operation) => `media ${operation}`),
    ...http.map((/** @type {string} */ label) => `HTTP to the ${label}`),
    ...connection.map((/** @type {string} */ key) => `the connection's \`${key}\``),
    ...Object.keys(small),
  ].join(", ");
}

/** @param {Descriptor[]} descriptors @returns {string} */
export function toolReference(descriptors) {
  const grants = new Map(listedTools().map((tool) => [tool.name, tool.grants]));
  /** @type {Map<string, Schema>} */
  const shared = new Map();
  const parts = [
    "# Tools",
    "`make generate` writes this page from the tools' own schemas. `*` marks a field that is required, or always returned. [contract.md](contract.md) has the rules that all tools share, and the error codes.",
  ];
  for (const { name, description, inputSchema, outputSchema } of descriptors) {
    parts.push(`## ${name}`, description, `Grants: ${describeGrants(grants.get(name) ?? {})}.`);
    parts.push(
      table("Input", inputSchema, shared),
      outputSchema ? table("Result", outputSchema, shared) : "Result: JSON text and an image, with no schema.",
    );
  }
  parts.push("## Shared objects");
  for (const [name, schema] of shared) parts.push(`### ${name}`, table("Field", schema, shared));
  return `${parts.join("\n\n")}\n`;
}
