// Times the server's start and the store's calls, and how they grow with the store. Exits with 1 on a missed target.
// Usage: node bench/store.mjs
// It needs 5 GB in the temporary folder. MOTIONBOX_BIN names the program to time.
// The report goes to stdout and progress to stderr.
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { createReadStream, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { machineLine, median, printTable, withTempDir } from "./measure.mjs";
import { Server } from "./server.mjs";

/** @typedef {() => Promise<unknown>} Work */
/** @typedef {{ name: string, result: string, target?: string, isMet?: boolean }} Row */
/** @typedef {() => Promise<Server>} Serve Starts a server on a new data folder. */

const MAX_START_MS = 50;
const MAX_READ_MS = 2;
const MAX_EDIT_MS = 20;
/** A store ten times the size may cost this many times as much. */
const MAX_GROWTH = 2;

const SAMPLES = 41;
/** For calls that hash all of a project's media. */
const SLOW_SAMPLES = 3;
const TEXT_FILES = 20;
const MEDIA_FILES = 10;
const MAX_ITEM_BYTES = 500_000_000;
/** Longer than a file takes to become old enough for the store to cache its hash. */
const SETTLE_MS = 50;

/** A project of TEXT_FILES files, and its current version. */
class Project {
  /**
   * @param {Server} server
   * @param {any} created What motion_create_project returned.
   */
  constructor(server, created) {
    this.server = server;
    /** @type {string} */
    this.id = created.projectId;
    /** @type {string} */
    this.directory = created.project.directory;
    /** @type {{ versionId: string, versionNumber: number, revision: string }} */
    this.version = created.version;
  }

  /**
   * @param {Server} server
   * @returns {Promise<Project>}
   */
  static async create(server) {
    const project = new Project(server, await createBlank(server));
    const files = Array.from({ length: TEXT_FILES - 1 }, (_, index) => stylesheet(index));
    await project.save("motion_edit_project", { files });
    return project;
  }

  /**
   * @param {string} tool
   * @param {object} input
   * @returns {Promise<void>}
   */
  async save(tool, input) {
    const expected = { expectedRevision: this.version.revision, expectedVersionId: this.version.versionId };
    const result = await this.server.call(tool, { projectId: this.id, requestId: randomUUID(), ...expected, ...input });
    if (!result.changed) throw new Error(`${tool} changed nothing.`);
    this.version = result.version;
  }

  /**
   * Imports a new WAV file, made in `dir`.
   * @param {string} dir
   * @param {number} bytes
   * @returns {Promise<string>} Its path in the film's folder.
   */
  async importSound(dir, bytes) {
    const [itemId, sourcePath] = [randomUUID(), join(dir, "sound.wav")];
    writeWav(sourcePath, bytes);
    const input = { projectId: this.id, requestId: itemId, items: [{ itemId, sourcePath, name: itemId }] };
    const { items, version } = await this.server.call("motion_import_assets", input);
    if (items[0].error) throw new Error(`The import failed: ${items[0].error.message}`);
    this.version = version;
    return join(this.directory, items[0].path);
  }

  listProjects = () => this.server.call("motion_get_project", {});
  read = () => this.server.call("motion_get_project", { projectId: this.id });
  edit = () => this.save("motion_edit_project", { files: [stylesheet(0)] });
  listVersions = () => this.server.call("motion_list_versions", { projectId: this.id });
}

/**
 * @param {Server} server
 * @returns {Promise<unknown>}
 */
function createBlank(server) {
  const input = { requestId: randomUUID(), projectType: "natural_language", title: "Film", requirements: "A film." };
  return server.call("motion_create_project", input);
}

/**
 * @param {number} index
 * @returns {{ path: string, content: string }} About 4 KB, never the same twice.
 */
function stylesheet(index) {
  return { path: `styles/${index}.css`, content: `/* ${randomUUID()} */\n${".title { color: #fff; }\n".repeat(170)}` };
}

/**
 * Writes 48 kHz 16-bit stereo: a moment of noise, so that no two files are equal, and then silence.
 * @param {string} path
 * @param {number} bytes The whole file's size.
 * @returns {void}
 */
function writeWav(path, bytes) {
  const header = Buffer.from("RIFF____WAVEfmt \x10\0\0\0\x01\0\x02\0________\x04\0\x10\0data____", "latin1");
  header.writeUInt32LE(bytes - 8, 4);
  header.writeUInt32LE(48_000, 24);
  header.writeUInt32LE(48_000 * 4, 28);
  header.writeUInt32LE(bytes - header.length, 40);
  writeFileSync(path, Buffer.concat([header, randomBytes(4096)]));
  truncateSync(path, bytes);
}

/**
 * @param {string[]} paths
 * @returns {Promise<void>}
 */
async function hashFiles(paths) {
  for (const path of paths) {
    const hash = createHash("sha256");
    for await (const block of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(block);
    hash.digest();
  }
}

/**
 * Times each piece of work, warm. They take turns, so that a change in the machine's load meets them all.
 * @param {Work[]} works
 * @param {number} [samples]
 * @returns {Promise<number[]>} The median of each, in milliseconds.
 */
async function timeInTurn(works, samples = SAMPLES) {
  await sleep(SETTLE_MS);
  for (const work of works) await work();
  const times = works.map(() => /** @type {number[]} */ ([]));
  for (let sample = 0; sample < samples; sample++) {
    for (const [index, work] of works.entries()) {
      const start = performance.now();
      await work();
      times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** @type {(ms: number) => string} */
const showMs = (ms) => `${ms.toFixed(ms < 100 ? 2 : 0)} ms`;

/** @type {(name: string, ms: number, limit: number) => Row} */
const limited = (name, ms, limit) => ({ name, result: showMs(ms), target: `${limit} ms`, isMet: ms <= limit });

/** @type {(name: string, times: number[]) => Row} */
const compared = (name, [ms, base]) => ({
  name,
  result: `${showMs(ms)} / ${showMs(base)} = ${(ms / base).toFixed(2)}x`,
});

/**
 * @param {string} sizes What the two projects differ in.
 * @param {Project[]} projects The large one, then the small one.
 * @param {Record<string, (project: Project) => Work>} calls
 * @returns {Promise<Row[]>}
 */
async function compareSizes(sizes, projects, calls) {
  const rows = [];
  for (const [name, workOf] of Object.entries(calls)) {
    const times = await timeInTurn(projects.map(workOf));
    const isMet = times[0] <= times[1] * MAX_GROWTH;
    rows.push({ ...compared(`${name}: ${sizes}`, times), target: `${MAX_GROWTH}x`, isMet });
  }
  return rows;
}

/** @type {Record<string, (project: Project) => Work>} */
const EVERYDAY_CALLS = {
  "List projects": (project) => project.listProjects,
  Read: (project) => project.read,
  Edit: (project) => project.edit,
};

/**
 * @param {Serve} _serve
 * @param {string} dir
 * @returns {Promise<Row[]>}
 */
async function coldStart(_serve, dir) {
  const times = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    const cache = mkdtempSync(join(dir, "cache-"));
    const start = performance.now();
    const server = new Server(join(dir, `data-${sample}`), cache);
    try {
      await server.connect();
      times.push(performance.now() - start);
    } finally {
      await server.close();
    }
  }
  return [limited("Process start to tools/list, cold cache", median(times), MAX_START_MS)];
}

/**
 * @param {Serve} serve
 * @returns {Promise<Row[]>}
 */
async function smallProject(serve) {
  const project = await Project.create(await serve());
  const [[read], [edit]] = [await timeInTurn([project.read]), await timeInTurn([project.edit])];
  return [
    limited(`Read a project of ${TEXT_FILES} files`, read, MAX_READ_MS),
    limited(`Edit one of its files`, edit, MAX_EDIT_MS),
  ];
}

/**
 * @param {Serve} serve
 * @returns {Promise<Row[]>}
 */
async function manyProjects(serve) {
  const projects = [];
  for (const count of [1000, 100]) {
    const server = await serve();
    projects.push(await Project.create(server));
    for (let made = 1; made < count; made++) await createBlank(server);
  }
  return compareSizes("1,000 / 100 projects", projects, EVERYDAY_CALLS);
}

/**
 * Both projects have the same number of files, since each call looks at every file for direct edits.
 * @param {Serve} serve
 * @param {string} dir
 * @returns {Promise<Row[]>}
 */
async function longHistory(serve, dir) {
  const sizes = [
    { project: await Project.create(await serve()), versions: 1000, bytes: 2e9, label: "2 GB" },
    { project: await Project.create(await serve()), versions: 100, bytes: 2e8, label: "200 MB" },
  ];
  const projects = sizes.map(({ project }) => project);
  for (const { project, versions } of sizes) {
    while (project.version.versionNumber < versions) await project.edit();
  }
  const rows = await compareSizes("1,000 / 100 versions, no media", projects, {
    "List versions": (project) => project.listVersions,
  });

  /** @type {string[][]} */
  const media = sizes.map(() => []);
  for (const [index, { project, bytes }] of sizes.entries()) {
    while (media[index].length < MEDIA_FILES) media[index].push(await project.importSound(dir, bytes / MEDIA_FILES));
  }
  rows.push(...(await compareSizes("1,000 versions, 2 GB / 100, 200 MB", projects, EVERYDAY_CALLS)));

  for (const [index, { project, label }] of sizes.entries()) {
    let previous = project.version;
    await project.edit();
    /** @type {Work} Goes back and forth between two versions that differ in one text file. */
    const restore = () => {
      const { versionId } = previous;
      previous = project.version;
      return project.save("motion_restore_version", { versionId });
    };
    const works = [project.listVersions, restore, () => hashFiles(media[index])];
    const [listing, restoring, hashing] = await timeInTurn(works, SLOW_SAMPLES);
    rows.push(compared(`List versions / hash its ${label}`, [listing, hashing]));
    rows.push(compared(`Restore / hash its ${label}`, [restoring, hashing]));
  }
  return rows;
}

/**
 * @param {Serve} serve
 * @param {string} dir
 * @returns {Promise<Row[]>}
 */
async function largeImport(serve, dir) {
  // Another server compiles the components, which takes more memory than using them.
  await (await Project.create(await serve())).importSound(dir, 100_000);
  const project = await Project.create(await serve());
  /** @type {() => string} */
  const peak = () => {
    const bytes = project.server.peakMemory();
    return bytes ? `${(bytes / 1e6).toFixed(1)} MB` : "unknown";
  };
  const before = peak();
  await project.importSound(dir, MAX_ITEM_BYTES);
  return [{ name: "Server's peak memory, importing a 500 MB WAV", result: `${peak()}, from ${before}` }];
}

/**
 * @param {string} root
 * @returns {Promise<void>}
 */
async function main(root) {
  /** @type {Row[]} */
  const rows = [];
  for (const measure of [coldStart, smallProject, manyProjects, longHistory, largeImport]) {
    console.error(`Measuring ${measure.name}`);
    const dir = mkdtempSync(join(root, "part-"));
    /** @type {Server[]} */
    const servers = [];
    /** @type {Serve} */
    const serve = () => {
      const server = new Server(join(dir, `data-${servers.length}`), join(root, "cache"));
      servers.push(server);
      return server.connect();
    };
    try {
      rows.push(...(await measure(serve, dir)));
    } finally {
      for (const server of servers) await server.close();
    }
    rmSync(dir, { recursive: true });
  }

  console.log(machineLine());
  console.log(`Times: at the client, median of ${SAMPLES}, or of ${SLOW_SAMPLES} beside hashing.\n`);
  /** @type {(row: Row) => string} */
  const verdict = ({ isMet }) => (isMet === undefined ? "" : isMet ? "met" : "MISSED");
  printTable(
    ["Measure", "Result", "At most", "Target"],
    rows.map((row) => [row.name, row.result, row.target ?? "", verdict(row)]),
  );
  if (rows.some(({ isMet }) => isMet === false)) process.exitCode = 1;
}

try {
  await withTempDir(main);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
