// From cues to words, and from words to captions that can be read at a glance.
import { valueAt } from "../media/lanes.js";

/**
 * @typedef {object} Word
 * @property {string} text With its punctuation.
 * @property {string} gap The space before it, if there is one.
 * @property {number} start
 * @property {number} end
 * @property {boolean} isFirst Whether it begins a cue.
 * @property {boolean} isTimed Whether its cue gives its words' times. If not, the cue's own end is its author's choice.
 */

/** @type {Intl.Segmenter | undefined} Making it takes a tenth of a film's load. */
let segmenter;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff00-\uffef\p{Extended_Pictographic}]/u;
const OPENING = /^[\p{Ps}\p{Pi}]+$/u;
const PAUSING = /[,;:.!?，、；：。！？،؛؟…—]\P{L}*$/u;
/** In ems: a letter's width in bold type, and the longest line that reads well. */
const [LETTER, LONGEST] = [0.58, 24];

/** @param {string} run Text without a space. @returns {string[]} No line begins with a full stop, or ends with a bracket. */
function cut(run) {
  if (!UNSPACED.test(run)) return [run];
  const parts = [""];
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  for (const { segment, isWordLike } of segmenter.segment(run)) {
    const last = parts[parts.length - 1];
    if ((isWordLike || OPENING.test(segment)) && /[\p{L}\p{N}]/u.test(last)) parts.push(segment);
    else parts[parts.length - 1] += segment;
  }
  return parts;
}

/** @param {import("./subtitles.js").Cue[]} cues @returns {Word[]} */
export const wordsOf = (cues) =>
  cues.flatMap(({ text, marks, end }) => {
    /** @type {[number, number][]} */
    const line = [...marks, [text.length, end]];
    const words = [...text.matchAll(/[^ ]+/g)].flatMap(({ 0: run, index }) => {
      let offset = index;
      return cut(run).map((part) => {
        const word = {
          text: part,
          gap: offset === index ? " " : "",
          start: valueAt(line, offset),
          isFirst: offset === 0,
        };
        offset += part.length;
        return word;
      });
    });
    return words.map((word, at) => ({ ...word, end: words[at + 1]?.start ?? end, isTimed: marks.length > 1 }));
  });

/** @param {Word} word @returns {number} In ems. */
const widthOf = ({ text, gap }) =>
  [...(gap + text).replace(/\p{M}/gu, "")].reduce((sum, one) => sum + (WIDE.test(one) ? 1 : LETTER), 0);

/** @param {Word[]} words @param {number} room @returns {Word[][]} As few as fit, about equal, and parted at a pause. */
function parted(words, room) {
  const count = (/** @type {Word[]} */ part) => {
    let [lines, used] = [1, 0];
    for (const width of part.map(widthOf))
      [lines, used] = used > 0 && used + width > room ? [lines + 1, width] : [lines, used + width];
    return lines;
  };
  const parts = Math.ceil(count(words) / 2);
  if (parts === 1) return [words];
  const aim = (words.reduce((sum, word) => sum + widthOf(word), 0) * Math.floor(parts / 2)) / parts;
  let used = 0;
  const costs = words
    .slice(0, -1)
    .map((word) => Math.abs((used += widthOf(word)) - aim) - (PAUSING.test(word.text) ? 0.4 * room : 0));
  const at = 1 + costs.indexOf(costs.reduce((a, b) => Math.min(a, b)));
  return [...parted(words.slice(0, at), room), ...parted(words.slice(at), room)];
}

/** @param {Word[]} words @param {number} room A line's, in ems. @returns {Word[][]} Each fills at most two lines. */
export function captionsOf(words, room) {
  /** @type {Word[][]} */
  const cues = [];
  for (const word of words) {
    if (word.isFirst || cues.length === 0) cues.push([]);
    cues[cues.length - 1].push(word);
  }
  return cues.flatMap((cue) => parted(cue, Math.min(room, LONGEST)));
}
