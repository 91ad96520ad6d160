// Shows the speech in #captions, a few words at a time, and punches in on the footage at each stressed word.
/* global kit */
(() => {
  /** @typedef {{ text: string, isStressed: boolean, start: number, end: number }} Word In the film's seconds. */

  /** About the most letters on one page. A Chinese character counts as two. */
  const PAGE_WIDTH = 17;
  /** The most seconds that a word stays lit, so that the captions clear in a pause. */
  const LINGER = 0.9;
  const WIDE = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\u3000-\u303f\uff00-\uff60]/gu;

  const { add, all, values } = kit;
  const [[box], [camera], [footage]] = [all("#captions"), all("#camera"), all("#footage")];
  /** @param {string} text @returns {number} */
  const widthOf = (text) => text.replace(WIDE, "xx").length;
  /** @param {string} text @returns {boolean} */
  const isWide = (text) => widthOf(text) > text.length;
  /** @param {string} text @returns {string} */
  const bare = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

  /** Finds the words of Chinese or Japanese. Punctuation stays with the word before. @param {string} text @returns {string[]} */
  function splitUnspaced(text) {
    const words = [];
    text.split("*").forEach((run, n) => {
      for (const { segment, isWordLike } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(run)) {
        if (isWordLike || words.length === 0) words.push(n % 2 ? `*${segment}` : segment);
        else words[words.length - 1] += segment;
      }
    });
    return words;
  }

  /** Times come from the narration, the footage's transcript or `timesData`, and else are even. @returns {Word[]} */
  function readWords() {
    let texts = values.transcript.match(/\S+/g) ?? [];
    const heard = all("#voice, #footage[data-transcript]").at(-1)?.words;
    if (heard) {
      const stressed = texts.filter((text) => text.includes("*")).map(bare);
      return heard.map((word) => ({ ...word, isStressed: stressed.includes(bare(word.text)) }));
    }
    const { start: from, end: to } = kit.span(box);
    const times = (values.timesData.match(/[\d.]+/g) ?? []).map(Number);
    const isTimed = times.length === texts.length;
    if (!isTimed) texts = texts.flatMap((text) => (isWide(text) ? splitUnspaced(text) : text));
    const starts = isTimed ? times : texts.map((_, n) => from + ((to - from) * n) / texts.length);
    return texts.map((text, n) => ({
      text: text.replaceAll("*", ""),
      isStressed: text.includes("*"),
      start: starts[n],
      end: Math.min(starts[n + 1] ?? to, isTimed ? starts[n] + LINGER : Infinity),
    }));
  }

  /** A phrase ends at punctuation and at a pause. A long one is cut into even pages. @param {Word[]} words @returns {Word[][]} */
  function paginate(words) {
    const phrases = [];
    words.forEach((word, n) => {
      const last = words[n - 1];
      if (!last || /[.,!?;:。，！？；：]$/.test(last.text) || last.end + 0.1 < word.start) phrases.push([]);
      phrases.at(-1).push(word);
    });
    return phrases.flatMap((phrase) => {
      const widths = phrase.map(({ text }) => widthOf(text) + 1);
      const total = widths.reduce((a, b) => a + b);
      const pages = Array.from({ length: Math.ceil(total / PAGE_WIDTH) }, () => []);
      let before = 0;
      phrase.forEach((word, n) => {
        pages[Math.floor(((before + widths[n] / 2) / total) * pages.length)].push(word);
        before += widths[n];
      });
      return pages.filter((page) => page.length > 0);
    });
  }

  /** @param {Word[]} words */
  function setPage(words) {
    const line = add(add(box, "div", "page"), "p");
    line.dataset.fit = "";
    const parts = words.map(({ text, isStressed }, n) => {
      if (n > 0 && !(isWide(text) && isWide(words[n - 1].text))) line.append(" ");
      return add(line, "span", isStressed ? "term stressed" : "term", text);
    });
    return { line, words, parts };
  }

  /** @param {number} seconds @returns {number} From 1, with an overshoot, to 0. */
  const spring = (seconds) => Math.exp(-14 * seconds) * Math.cos(22 * seconds);

  let pages;
  // Narration has its words, and footage its size, only once the film has loaded.
  addEventListener("hf-seek", ({ detail: { time } }) => {
    if (!pages) {
      box.closest(".kit").classList.toggle("upright", footage.videoHeight > footage.videoWidth);
      pages = paginate(readWords()).map(setPage);
      kit.typeset();
    }
    let punch = 0;
    for (const { line, words, parts } of pages) {
      const shows = time >= words[0].start && time < words.at(-1).end;
      line.style.visibility = shows ? "" : "hidden";
      if (!shows) continue;
      line.style.scale = 1 - 0.16 * spring(time - words[0].start);
      words.forEach(({ start, end, isStressed }, n) => {
        const isSaid = time >= start;
        parts[n].classList.toggle("lit", isSaid && (isStressed || time < end));
        parts[n].style.translate = `0 ${isSaid ? -0.16 * spring(time - start) : 0}em`;
        if (isSaid && isStressed) punch = Math.max(punch, 1 - Math.exp(-18 * (time - start)));
      });
    }
    camera.style.setProperty("--punch", 1 + 0.14 * punch);
  });
})();
