// Captions from subtitle files and transcripts: their times, their places, and the subtitle file of an export.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readCues, textOf } from "../host/page/runtime/captions/subtitles.js";
import { captionsOf, wordsOf } from "../host/page/runtime/captions/words.js";
import { connect } from "./support/client.mjs";
import { film, frames, wav } from "./support/media.mjs";
import { makePlace, seeded, writeFiles, wideTest } from "./support/place.mjs";
import { attemptRender, makeFilm, render } from "./support/render.mjs";

const SRT =
  "1\n00:00:00,400 --> 00:00:01,600\nEvery order,\nin one place.\n\n2\n00:00:02,000 --> 00:00:03,000\n7 < 8\n";
const cuesIn = (bytes) => readCues(textOf(Buffer.from(bytes))).map(({ start, end, text }) => [start, end, text]);

test("a subtitle file reads the same however it was saved, and a broken one is refused with its line", () => {
  const wanted = [
    [0.4, 1.6, "Every order, in one place."],
    [2, 3, "7 < 8"],
  ];
  for (const saved of [
    SRT,
    `\ufeff${SRT.replaceAll("\n", "\r\n")}`,
    SRT.replaceAll("\n", "\r"),
    Buffer.from(`\ufeff${SRT}`, "utf16le"),
    Buffer.from(`\ufeff${SRT}`, "utf16le").swap16(),
    SRT.replace("\n\n", "\n").trimEnd(),
    `\n\n${SRT.replace("\n\n", " \n \n\n")}\n\n`,
    SRT.replace("Every", '{\\an8}<font color="red"><I>Every</I></font>').replace("1,600", "1,6 X1:40 X2:600"),
    SRT.split("\n\n").reverse().join("\n\n"),
    `WEBVTT - x\n\nSTYLE\n::cue { color: red }\n\nNOTE a -> b\n\nintro\n00:00.400 --> 00:01.600 line:0\n<v Ann>Every <c.x>order</c>, in one place.\n\nNOTE x\n\n00:02.000 --> 00:03.000\n7 < 8`,
  ])
    assert.deepEqual(cuesIn(saved), wanted, JSON.stringify(String(saved)));
  assert.deepEqual(cuesIn(SRT.replace("Every", "E\u0301té")), cuesIn(SRT.replace("Every", "Été")));
  assert.throws(() => cuesIn(SRT.replace("00:00:03,000", "soon")), /line 7 has no times/);
  assert.throws(() => cuesIn(SRT.replace("03,000", "01,000")), /line 7 ends before it begins/);
  assert.throws(() => cuesIn(Buffer.from(SRT.replace("order", "café"), "latin1")), /not UTF-8/);
  assert.throws(() => cuesIn("Every order"), /neither SRT nor WebVTT/);
});

const captionsIn = (text, room) =>
  captionsOf(wordsOf(readCues(`00:00.000 --> 00:09.000\n${text}`)), room).map((words) =>
    words
      .map(({ gap, text }) => gap + text)
      .join("")
      .trim(),
  );

test("a long cue parts at a pause, Chinese between its words, and no word is lost", () => {
  assert.deepEqual(captionsIn("Pack it and print the label, and it is on its way to you.", 10), [
    "Pack it and print the label,",
    "and it is on its way to you.",
  ]);
  assert.deepEqual(captionsIn("让每一个想法都动起来，\n用画面讲好「你的故事」。", 7), [
    "让每一个想法都动起来，",
    "用画面讲好「你的故事」。",
  ]);
  const random = seeded(5);
  for (let round = 0; round < 200; round++) {
    const pick = () => ["a ", "motion ", "box, ", "视频", "制作", "，", "。", "「好」"][random(8)];
    const text = `go ${Array.from({ length: random(60) }, pick).join("")}`.replace(/ (?=[，。])/g, "").trim();
    const parts = captionsIn(text, 6 + random(20));
    assert.equal(parts.join("").replaceAll(" ", ""), text.replaceAll(" ", ""));
    assert.deepEqual(
      parts.filter((part) => /^[，。」]|「$/.test(part)),
      [],
      text,
    );
  }
});

/** The box around the pixels of a colour, if there are any. */
function boxOf(frame, [red, green, blue]) {
  const [xs, ys] = [[], []];
  for (let at = 0; at < frame.bytes.length; at += 3) {
    if ([red, green, blue].some((value, channel) => Math.abs(frame.bytes[at + channel] - value) > 60)) continue;
    xs.push((at / 3) % frame.width);
    ys.push(Math.floor(at / 3 / frame.width));
  }
  return xs.length > 20 ? { left: Math.min(...xs), right: Math.max(...xs), top: ys[0], bottom: ys.at(-1) } : null;
}

const MARKED = `<style>html { background: #000 } [data-caption] { background: #00f }
  [data-word] { color: transparent } [data-word=current] { background: #f00 }</style>`;
const VTT = `WEBVTT\n\n00:00.000 --> 00:02.200\nCut <00:01.000>one <00:01.400>two <00:01.800>&amp;\n\n00:03.000 --> 00:03.800\nمرحبا <00:03.400>بالعالم\n`;

test("captions follow their clip's trim and rate, mark the word, run right to left, and make the subtitle file", async (t) => {
  const place = makePlace(t);
  const body = `<audio id="talk" src="talk.wav" data-transcript="对话.vtt" data-start="0.2" data-media-start="1" data-playback-rate="2"></audio>
    <div data-captions-for="talk"></div>`;
  const page = film(body, { root: { fps: 10, duration: 2, fonts: "local" }, head: MARKED });
  const folder = makeFilm(place, { "index.html": page, "对话.vtt": VTT, "talk.wav": wav(5, () => 0) });
  const file = join(place.root, "film.SRT");
  const all = frames(await render(place, folder, "--captions", file, "--quality", "high"));
  const shown = all.map((frame) => Number(boxOf(frame, [0, 0, 255]) !== null)).join("");
  assert.equal(shown, "00111111110011111100");
  const lefts = all.map((frame) => boxOf(frame, [255, 0, 0])?.left);
  const moves = lefts.map((left, at) =>
    left === undefined
      ? "-"
      : lefts[at - 1] === undefined
        ? "+"
        : "<=>"[Math.sign(Math.round((left - lefts[at - 1]) / 4)) + 1],
  );
  assert.equal(moves.join(""), "--+=>=>=----+=<=----");
  const cues = "1\n00:00:00,200 --> 00:00:01,000\none two &\n\n2\n00:00:01,200 --> 00:00:01,800\nمرحبا بالعالم\n\n";
  assert.equal(readFileSync(file, "utf8"), cues);

  assert.match((await attemptRender(place, folder, "--captions", "a.txt")).stderr, /must name an \.srt or a \.vtt/);
  writeFiles(folder, { "index.html": page.replace(' data-transcript="对话.vtt"', "") });
  assert.match(
    (await attemptRender(place, folder)).stderr,
    /data-captions-for="talk" has no words.*motionbox transcribe/,
  );
});

wideTest(
  "a vertical film's captions keep to two lines in the safe area, and a job writes those of its range",
  async (t) => {
    const place = makePlace(t);
    const client = await connect(place);
    const created = await client.create();
    const long = `1\n00:00:00,000 --> 00:00:04,000\n${"让每一个想法都动起来，用画面讲好你的故事。".repeat(2)}\n\n2\n00:00:04,000 --> 00:00:06,000\nWe make every moment of your working week a little more wonderful\n`;
    const root = { width: 360, height: 640, fps: 2, duration: 6, fonts: "local" };
    writeFiles(created.project.directory, {
      "index.html": film('<div data-captions-src="a.srt"></div>', { root, head: MARKED }),
      "a.srt": long,
    });
    const job = await client.export(await client.get(created), {
      captions: "vtt",
      range: { start: 1 },
      quality: "high",
    });
    for (const frame of frames(job.path)) {
      const { left, right, top, bottom } = boxOf(frame, [0, 0, 255]);
      assert.ok(left >= 45 && right <= 315 && bottom <= 474 && bottom - top < 60, String([left, right, top, bottom]));
    }
    const cues = cuesIn(readFileSync(job.captions));
    assert.deepEqual([cues[0], cues.at(-1)[1]], [[0, 1, "让每一个想法都动起来，用画面讲好你的故事。"], 5]);
  },
);

test("a long run of carriage returns is read, and a cue past its limit is refused", () => {
  const cue = (text) => `00:01.000 --> 00:02.000\n${text}`;
  assert.deepEqual(cuesIn(cue(`One${"\r".repeat(1e6)}x`)), [[1, 2, "One"]]);
  assert.throws(() => cuesIn(cue("<b ".repeat(1e5))), /line 1 has over 10000 characters/);
  assert.equal(cuesIn(cue("a".repeat(10_000)))[0][2].length, 10_000);
});
