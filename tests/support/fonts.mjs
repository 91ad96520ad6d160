// Real fonts in each of the four types.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { ROOT } from "./place.mjs";

export const ARCHIVO_WOFF2 = join(
  ROOT,
  "node_modules/@fontsource-variable/archivo/files/archivo-latin-wght-normal.woff2",
);

/** The file of an installed font. */
export const installed = (pattern) => execFileSync("fc-match", ["-f", "%{file}", pattern], { encoding: "utf8" });

/** A TrueType or OpenType file packed as WOFF. */
export function asWoff(path) {
  const font = readFileSync(path);
  const count = font.readUInt16BE(4);
  const [header, tables] = [Buffer.alloc(44 + 20 * count), []];
  let [end, unpacked] = [header.length, 12 + 16 * count];
  for (let index = 0; index < count; index++) {
    const [tag, sum, offset, length] = [0, 4, 8, 12].map((at) => font.readUInt32BE(12 + 16 * index + at));
    const plain = font.subarray(offset, offset + length);
    const [packed] = [plain, deflateSync(plain)].sort((one, other) => one.length - other.length);
    for (const [at, value] of [tag, end, packed.length, length, sum].entries())
      header.writeUInt32BE(value, 44 + 20 * index + 4 * at);
    tables.push(packed, Buffer.alloc(-packed.length & 3));
    [end, unpacked] = [end + ((packed.length + 3) & ~3), unpacked + ((length + 3) & ~3)];
  }
  header.write("wOFF");
  for (const [at, value] of [font.readUInt32BE(0), end, count << 16, unpacked].entries())
    header.writeUInt32BE(value, 4 + 4 * at);
  return Buffer.concat([header, ...tables]);
}
