// Brand colours, fitted text, scene lengths and narration, for each element with class="kit". It goes with kit.css.
// All of it is applied at the load. A script that adds text calls kit.typeset() before it measures anything.
const kit = (() => {
  /** @type {Record<string, any>} */
  const values = __hyperframes.getVariables();

  /** @param {string} selector @param {ParentNode} [within] @returns {HTMLElement[]} */
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  /**
   * Appends an element. Its text is never read as markup.
   * @param {Element} parent @param {string} tag @param {string} [className] @param {string} [textContent]
   * @returns {HTMLElement}
   */
  const add = (parent, tag, className = "", textContent = "") =>
    parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));

  /** @param {string} text @returns {string[]} The items of "one; two; three". */
  const list = (text) =>
    String(text)
      .split(/[;；\n]/)
      .map((item) => item.trim())
      .filter(Boolean);

  /** A block takes each variable that the film has too, unless its host gives it a value. @param {HTMLElement} host */
  function handDown(host) {
    const given = JSON.parse(host.dataset.variableValues ?? "{}");
    for (const [id, value] of Object.entries(values).filter(([id]) => !(id in given))) {
      const name = CSS.escape(id);
      if (id.startsWith("brand")) host.style.setProperty(`--${id}`, value?.name ?? value);
      for (const text of all(`[data-var-text="${name}"]`, host)) text.textContent = value;
      for (const picture of value ? all(`[data-picture="${name}"]`, host) : []) picture.src = value.url ?? value;
    }
  }

  /** @param {number[]} colour Red, green and blue, from 0 to 1. @returns {number} */
  const luminance = (colour) =>
    colour
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
      .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  /** @param {number[]} a @param {number[]} b @returns {number} WCAG's ratio. */
  const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));
  /** @param {number[]} a @param {number[]} b @param {number} share Of `b`. @returns {number[]} */
  const mix = (a, b, share) => a.map((part, at) => part + (b[at] - part) * share);

  /** @param {HTMLElement} within @param {string} colour Any CSS colour. @returns {number[]} Its parts, from 0 to 1. */
  function rgb(within, colour) {
    const probe = add(within, "i");
    probe.style.color = `color-mix(in srgb, ${colour}, ${colour})`;
    const parts = getComputedStyle(probe).color.match(/-?[\d.]+(e-\d+)?/g);
    probe.remove();
    return parts.slice(0, 3).map((part) => Math.min(1, Math.max(0, Number(part))));
  }

  /** Derives colours that can be read, whatever the brand's three are. @param {HTMLElement} root */
  function paint(root) {
    const [ground, text, colour] = ["Background", "Text", "Color"].map((id) => rgb(root, `var(--brand${id})`));
    const [black, white] = [
      [0.04, 0.04, 0.05],
      [1, 1, 1],
    ];
    const plainOn = (back) => (contrast(white, back) >= 3.6 ? white : black);
    const ink = contrast(text, ground) >= 4.5 ? text : plainOn(ground);
    const raised = (from, ratio, front = ink, back = ground) => {
      let share = 0;
      while (share < 1 && contrast(mix(from, front, share), back) < ratio) share += 0.05;
      return mix(from, front, Math.min(1, share));
    };
    const isDark = luminance(ground) < luminance(ink);
    const brand = contrast(colour, ground) >= 1.25 ? colour : ink;
    const colours = {
      ground,
      ink,
      brand,
      "on-brand": plainOn(brand),
      accent: raised(brand, 3.6),
      "accent-on-ink": raised(brand, 3.6, ground, ink),
      muted: raised(mix(ink, ground, 0.38), 5),
      panel: mix(ground, ink, 0.06),
      card: isDark ? mix(ground, ink, 0.09) : mix(ground, white, 0.85),
      line: mix(ground, ink, 0.16),
    };
    for (const [name, parts] of Object.entries(colours))
      root.style.setProperty(`--${name}`, `rgb(${parts.map((part) => Math.round(part * 255)).join(" ")})`);
    root.classList.add(isDark ? "dark" : "light");
    // A name such as Source Sans 3 needs quotes.
    const font = getComputedStyle(root).getPropertyValue("--brandFont").trim();
    if (font && !CSS.supports("font-family", font)) root.style.setProperty("--brandFont", JSON.stringify(font));
  }

  /** A logo with no picture shows the root's data-mark, or else the name's initial. @param {HTMLElement} root */
  function drawLogos(root) {
    const [brand, onBrand, name] = ["brand", "on-brand", "brandName"].map((id) =>
      getComputedStyle(root).getPropertyValue(`--${id}`),
    );
    const mark = root.closest("[data-mark]")?.dataset.mark;
    const initial = (/[\p{L}\p{N}]/u.exec(name)?.[0] ?? "").toUpperCase();
    const drawing = mark
      ? `<path d="${mark}" fill="${brand}" fill-rule="evenodd"/>`
      : `<rect width="100" height="100" rx="28" fill="${brand}"/>
         <text x="50" y="71" text-anchor="middle" fill="${onBrand}" style="font: 700 60px sans-serif">${initial}</text>`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="800" viewBox="0 0 100 100">${drawing}</svg>`;
    for (const logo of all("img.logo:not([src])", root)) logo.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  }

  /**
   * Wraps each word in `.word > span`, also in scripts without spaces. Its --n counts from 0, and its --i goes from
   * 0 to 1, so that a longer text need take no longer. Text between *asterisks* becomes an <em>.
   * @param {HTMLElement} element
   */
  function split(element) {
    const runs = element.textContent.trim().split("*");
    const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
    let word = null;
    let hasLetters = false;
    element.replaceChildren();
    runs.forEach((run, n) => {
      for (const { segment, isWordLike } of segmenter.segment(run)) {
        if (!segment.trim()) {
          element.append(segment);
          word = null;
          continue;
        }
        // Punctuation stays with its word, so that no line starts with a comma.
        if (!word || (hasLetters && (isWordLike || /^[\p{Ps}\p{Pi}]/u.test(segment)))) {
          word = add(add(element, "span", "word"), "span");
          hasLetters = false;
        }
        hasLetters ||= isWordLike;
        if (n % 2) add(word, "em", "", segment);
        else word.append(segment);
      }
    });
    all(".word", element).forEach(({ style }, n, { length }) => {
      style.setProperty("--n", n);
      style.setProperty("--i", n / Math.max(1, length - 1));
    });
  }

  /** Shrinks an element's text until it fits its width and its max-height. @param {HTMLElement} element */
  function fit(element) {
    const { style } = element;
    Object.assign(style, { fontSize: "", overflowWrap: "" });
    const { fontSize, maxHeight } = getComputedStyle(element);
    const [full, height] = [parseFloat(fontSize), maxHeight.endsWith("px") ? parseFloat(maxHeight) : Infinity];
    const moving = all("*", element);
    // What is on its way in would count as overflow.
    for (const part of moving) part.classList.add("kit-still");
    style.maxHeight = "none";
    for (let size = full; size > 8; size *= 0.96) {
      if (size < full) style.fontSize = `${size}px`;
      if (size < full / 3) style.overflowWrap = "anywhere";
      if (element.offsetHeight <= height + 1 && element.scrollWidth <= element.clientWidth + 1) break;
    }
    style.maxHeight = "";
    for (const part of moving) part.classList.remove("kit-still");
  }

  /** Applies data-words and data-fit. It may be called again. */
  function typeset() {
    for (const root of all(".kit")) {
      const logo = root.querySelector("img.logo");
      root.classList.toggle("wordmark", logo?.naturalWidth > 2.2 * logo?.naturalHeight);
    }
    for (const text of all(".kit :is([data-words], [data-fit])")) {
      text.dir ||= "auto";
      text.classList.toggle("not-latin", /(?!\p{Script=Latin})\p{L}/u.test(text.textContent));
    }
    all(".kit [data-words]:not(:has(.word))").forEach(split);
    all(".kit [data-fit]").forEach(fit);
  }

  /** @param {HTMLElement} clip @returns {{ start: number, end: number }} In the film's seconds. */
  function span(clip) {
    const host = clip.parentElement?.closest("[data-composition-id]");
    const zero = host?.dataset.compositionSrc ? span(host).start - seconds(host.dataset.mediaStart) : 0;
    const time = (text = "0") => {
      const [, id, sign = "+", offset] = /^([a-z][\w-]*?)\s*(?:([+-])\s*([\d.]+m?s?))?$/i.exec(text.trim()) ?? [];
      if (!id) return zero + seconds(text);
      const named = (name) => (host ?? document).querySelector(`[id="${name}"], [data-composition-id="${name}"]`);
      const whole = named(text.trim());
      const other = whole ?? named(id);
      // Only the page knows how long narration or footage lasts.
      const end = other?.span ? zero + other.span.end : other ? span(other).end : zero;
      return whole ? end : end + (sign === "-" ? -1 : 1) * seconds(offset);
    };
    const start = time(clip.dataset.start);
    const { duration, end } = clip.dataset;
    return { start, end: duration ? start + seconds(duration) : end ? time(end) : host ? span(host).end : Infinity };
  }

  /** @param {string} [text] Such as 2, 0.5s, 500ms or 1:02.5. @returns {number} */
  const seconds = (text = "0") =>
    text.split(":").reduce((sum, part) => sum * 60 + parseFloat(part), 0) / (text.endsWith("ms") ? 1000 : 1);

  /** @param {HTMLElement} clip @returns {{ zero: number, length: number }} Its own clock, with what is trimmed off. */
  function clock(clip) {
    const { start, end } = span(clip);
    const zero = start - seconds(clip.dataset.trimmed ?? clip.dataset.mediaStart);
    return { zero, length: end - zero };
  }

  /**
   * Calls back on each frame with the time and the length of the clip that an element lies in.
   * @param {Element} element @param {(time: number, length: number) => void} callback
   */
  function tick(element, callback) {
    const { zero, length } = clock(element.closest("[data-start], [data-composition-id]"));
    addEventListener("hf-seek", ({ detail }) => callback(detail.time - zero, length));
  }

  /** @type {Record<string, (x: number) => number>} */
  const EASES = {
    linear: (x) => x,
    out: (x) => 1 - (1 - x) ** 4,
    in: (x) => x ** 3,
    smooth: (x) => x * x * x * (x * (6 * x - 15) + 10),
    snap: (x) => (x < 0.5 ? 8 * x ** 4 : 1 - 8 * (1 - x) ** 4),
    spring: (x) => 1 + 2.7 * (x - 1) ** 3 + 1.7 * (x - 1) ** 2,
  };

  /**
   * @param {number} time @param {number} start @param {number} length @param {string} [kind] A key of EASES.
   * @returns {number} How far a move has come, from 0 to 1.
   */
  const ease = (time, start, length, kind = "out") => EASES[kind](Math.min(1, Math.max(0, (time - start) / length)));

  /**
   * Numbers that move. Each move takes over from wherever the earlier ones have got to, so they may overlap.
   * @param {Record<string, number>} first
   * @param {[start: number, length: number, to: Record<string, number>, ease?: string][]} moves In order of time.
   * @returns {(time: number) => Record<string, number>}
   */
  const track = (first, moves) => (time) => {
    const now = { ...first };
    for (const [start, length, to, kind = "smooth"] of moves)
      for (const key in to) now[key] += (to[key] - now[key]) * ease(time, start, length, kind);
    return now;
  };

  /** Puts the narration and its captions into the film. @param {HTMLTemplateElement} template */
  function narrate(template) {
    for (const { dataset } of all("[data-say]", template.content))
      dataset.say = dataset.say.replace(/\{(\w+)\}/g, (whole, id) => values[id] ?? whole).replaceAll("*", "");
    template.replaceWith(template.content);
  }

  if (values.narrate) all("template[data-narration]").forEach(narrate);
  all("[data-composition-src]:has(> .kit)").forEach(handDown);
  all(".kit").forEach(paint);
  all(".kit").reverse().forEach(drawLogos);
  for (const clip of all(".kit [data-start]:not(audio), [data-composition-src]:has(> .kit)")) {
    const { length } = clock(clip);
    if (Number.isFinite(length)) clip.style.setProperty("--length", `${length}s`);
  }
  typeset();
  // By the load, every script has added its text, and a font or a logo that was handed down is on its way.
  const ready = new Promise((resolve) => addEventListener("load", resolve)).then(async () => {
    typeset();
    await Promise.allSettled([document.fonts.ready, ...all(".kit img[src]").map((picture) => picture.decode())]);
    typeset();
  });
  window.__hf.buildReady.kit = ready;

  return { values, all, add, list, rgb, typeset, ready, span, clock, tick, ease, track };
})();
