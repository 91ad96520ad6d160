// The main job, from a new project to a verified video.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "./support/client.mjs";
import {
  BLUE,
  RED,
  WHITE,
  assertColour,
  assertNear,
  fill,
  film,
  frames,
  level,
  probe,
  samples,
  synthesize,
} from "./support/media.mjs";
import { WINDOWED, makePlace } from "./support/place.mjs";

test("a client creates, edits and exports, and the video is what the film says", async (t) => {
  const place = makePlace(t, WINDOWED);
  const client = await connect(place);
  const { projectId } = await client.create();
  const sourcePath = synthesize(join(place.root, "tone.wav"), "aevalsrc=0.5*sin(2*PI*440*t):s=48000:d=1");
  const imported = await client.call("motion_import_assets", {
    projectId,
    requestId: "tone",
    items: [{ itemId: "tone", sourcePath }],
  });
  const head =
    "<style>@keyframes slide { to { left: 300px } } #box { position: absolute; left: 0; top: 80px; width: 20px; height: 20px; background: #fff; animation: slide 2s linear both }</style>";
  const body = `${fill("#f00", 0, 1)}${fill("#00f", 1, 1)}<div id="box"></div><audio src="${imported.items[0].path}" data-start="0.5"></audio>`;
  const job = await client.export(
    await client.write(imported, { "index.html": film(body, { head, root: { duration: 2 } }) }),
    { audio: "required" },
  );

  assert.equal(job.state, "completed", JSON.stringify(job.error));
  assert.deepEqual(job.expected, { width: 320, height: 180, fps: 30, duration: 2, frames: 60, audio: "required" });
  const decoded = frames(job.path);
  assert.equal(decoded.length, 60);
  for (const [index, frame] of decoded.entries()) {
    const background = index < 30 ? RED : BLUE;
    assertColour(frame.at(160, 20), background, `frame ${index}'s background`);
    const lit = Array.from({ length: 320 }, (_, x) => x).filter((x) => frame.at(x, 90)[1] > 128);
    assert.deepEqual([lit[0], lit.length], [index * 5, 20], `frame ${index}'s box`);
    assertNear(frame.at(index * 5 + 10, 90), WHITE, 12);
  }
  const sound = samples(job.path);
  assertNear(level(sound, 0.55, 1.45), -6, 0.5, "the tone");
  assert.ok(level(sound, 0, 0.45) < -60 && level(sound, 1.55, 2) < -60);
  const { video, audio } = probe(job.path);
  assert.deepEqual(
    [video.codec_name, video.pix_fmt, video.color_space, video.color_range, audio.codec_name],
    ["h264", "yuv420p", "bt709", "tv", "aac"],
  );
  assert.deepEqual(
    [video.start_time, video.duration, audio.start_time, audio.duration],
    ["0.000000", "2.000000", "0.000000", "2.000000"],
  );
});
