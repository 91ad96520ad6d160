// Runs the audio contexts on film time, feeds them their media elements, and gives what they made to the mix.
import { handOver, hostUrl } from "../host.js";

/** @typedef {import("./media-clip.js").MediaClip} MediaClip */

const { recordings } = window.__motionbox.media;
const SAMPLE_RATE = 48000;
/** How many seconds of an element's sound are decoded at once. */
const PIECE = 20;

/** @type {WeakMap<MediaRun, { next: number, source?: AudioBufferSourceNode }>} How far each has been fed. */
const voices = new WeakMap();

/** @param {MediaRun} run @param {number} from @param {number} seconds @returns {Promise<AudioBuffer>} */
async function decoded({ file: { url }, rate, keepsPitch }, from, seconds) {
  const response = await fetch(hostUrl("samples", { url, from, rate, keepsPitch, seconds }));
  const pairs = new Float32Array(await response.arrayBuffer());
  const length = Math.max(1, pairs.length / 2);
  const buffer = new AudioBuffer({ numberOfChannels: 2, sampleRate: SAMPLE_RATE, length });
  const channels = [buffer.getChannelData(0), buffer.getChannelData(1)];
  for (let at = 0; at < pairs.length; at++) channels[at & 1][at >> 1] = pairs[at];
  return buffer;
}

/** @param {Recording} recording @param {MediaClip} clip @param {GainNode} node @param {number} until */
async function feed(recording, clip, node, until) {
  const [{ deck }, { context, reachedAt }] = [clip, recording];
  node.gain.setValueAtTime(clip.gainAt(reachedAt), recording.timeAt(reachedAt));
  node.gain.linearRampToValueAtTime(clip.gainAt(until), recording.timeAt(until));
  for (const run of deck.runs.filter(({ rate }) => rate > 0)) {
    const voice = voices.get(run) ?? { next: Math.max(run.start, reachedAt) };
    voices.set(run, voice);
    while (voice.next < Math.min(until, run.end)) {
      const from = deck.position(voice.next, run);
      const seconds = Math.min(PIECE, ((run.file.facts?.duration ?? 0) - from) / run.rate);
      if (seconds < 1e-4) break;
      voice.source = new AudioBufferSourceNode(context, { buffer: await decoded(run, from, seconds) });
      voice.source.connect(node);
      voice.source.start(recording.timeAt(voice.next));
      voice.next += seconds;
    }
    if (run.end > until) continue;
    voice.source?.stop(recording.timeAt(run.end));
    voice.source = undefined;
  }
}

/** @param {Recording} recording @param {MediaClip[]} clips @param {number} until */
async function feedAll(recording, clips, until) {
  for (const { deck, node } of recording.state === "running" ? recording.feeds : []) {
    const clip = clips.find((one) => one.deck === deck);
    if (clip) await feed(recording, clip, node, until);
  }
}

/** @param {MediaClip[]} clips @param {number} time @returns {Promise<unknown>} */
export const runAudio = (clips, time) =>
  Promise.all(recordings.map((one) => feedAll(one, clips, time).then(() => one.runTo(time))));

/** @param {AudioBuffer} buffer @returns {Blob | null} Its samples up to the last that is not silent, if there is one. */
function wave(buffer) {
  const channels = [buffer.getChannelData(0), buffer.getChannelData(1)];
  const length = Math.max(...channels.map((channel) => channel.findLastIndex(Boolean))) + 1;
  if (length === 0) return null;
  const pairs = Float32Array.from({ length: 2 * length }, (_, at) => channels[at & 1][at >> 1] || 0);
  const words = (/** @type {number[]} */ ...values) => new Uint32Array(values);
  // 32-bit floats in two channels, so 8 bytes for each moment.
  const format = words(16, 3 | (2 << 16), buffer.sampleRate, 8 * buffer.sampleRate, 8 | (32 << 16));
  return new Blob(["RIFF", words(36 + 8 * length), "WAVEfmt ", format, "data", words(8 * length), pairs]);
}

/**
 * Runs each context to the film's end. No frame can follow.
 * @param {MediaClip[]} clips
 * @param {number} filmLength
 * @returns {Promise<import("./media-clip.js").SoundClip[]>}
 */
export async function recordedSound(clips, filmLength) {
  const sounds = [];
  for (const recording of recordings) {
    await feedAll(recording, clips, filmLength);
    const file = wave(await recording.finish());
    if (!file) continue;
    const plain = { url: await handOver(file), rate: 1, keepsPitch: true, loops: false, loopFrom: 0 };
    for (const { start, end } of recording.spans.filter((span) => span.end > span.start))
      sounds.push({ ...plain, start, end: Math.min(end, filmLength), from: recording.timeAt(start) });
  }
  return sounds;
}
