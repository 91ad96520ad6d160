// Typesetting and choreography over the Web Animations API. The film itself is in index.html.
const vars = __hyperframes.getVariables();
const OUT = "cubic-bezier(.16, 1, .3, 1)",
  IN = "cubic-bezier(.6, 0, .9, .4)";
const SMOOTH = "cubic-bezier(.65, 0, .25, 1)",
  SPRING = "cubic-bezier(.3, 1.45, .5, 1)";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Appends an HTML element. Its text is never read as markup. */
const add = (parent, tag, className = "", textContent = "") =>
  parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));

/** Appends an SVG element. */
function draw(parent, tag, attributes = {}) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return parent.appendChild(shape);
}

/** The items of "one; two; three". */
const list = (text) =>
  String(text)
    .split(/[;；\n]/)
    .map((item) => item.trim())
    .filter(Boolean);

/** Wraps each word in a .word, also in scripts without spaces. Text between *asterisks* becomes an <em>. */
function splitWords(element) {
  const runs = element.textContent.split("*"),
    segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
  let word = null,
    isOpen = false;
  element.replaceChildren();
  runs.forEach((run, n) => {
    for (const { segment, isWordLike } of segmenter.segment(run)) {
      if (!segment.trim()) {
        element.append(segment);
        word = null;
        continue;
      }
      // Punctuation stays with its word, so that no line starts with a comma.
      const begins = isWordLike || /^[\p{Ps}\p{Pi}]/u.test(segment);
      if (!word || (begins && !isOpen)) {
        word = add(element, "span", "word");
        isOpen = true;
      }
      if (isWordLike) isOpen = false;
      word.style.display = "inline-block";
      add(word, n % 2 ? "em" : "span", "", segment);
    }
  });
}

/** Shrinks an element's text until it fits its width, and a height in pixels. */
function fit(element, height) {
  const { style } = element,
    full = parseFloat(getComputedStyle(element).fontSize);
  // Tight leading and tracking suit Latin letters only.
  if (/(?!\p{Script=Latin})\p{L}/u.test(element.textContent))
    Object.assign(style, { lineHeight: 1.25, letterSpacing: 0 });
  for (let size = full; size > 8; size *= 0.96) {
    style.fontSize = `${size}px`;
    if (size < full / 2) style.overflowWrap = "anywhere";
    if (element.offsetHeight <= height && element.scrollWidth <= element.clientWidth + 1) return;
  }
}

/** Applies data-words and data-fit="HEIGHT". Call it once all text is in place, and before any scene. */
function typeset() {
  $$("[data-words]").forEach(splitWords);
  for (const element of $$("[data-fit]")) fit(element, Number(element.dataset.fit));
}

/** A clip's start in seconds, whether data-start is a number or "other - 0.5". */
function startOf(clip) {
  const [, id, sign = "+", offset = 0] = /^([a-z][\w-]*)\s*(?:([+-])\s*([\d.]+))?$/i.exec(clip.dataset.start) ?? [];
  const other = id && document.getElementById(id);
  return other ? startOf(other) + Number(other.dataset.duration) + Number(sign + offset) : Number(clip.dataset.start);
}

/**
 * Choreographs each clip that matches, in seconds from that clip's start. `end` is its length.
 *   from(targets, styles, at, seconds, easing, spread)   from these styles to the element's own
 *   to(targets, styles, at, seconds, easing, spread)     from wherever it is to these styles, and stays
 *   tick(at, seconds, callback)                          calls back on each frame with progress from 0 to 1
 * Targets are a selector inside the clip, or any elements. `spread` is the time from the first one's start to the
 * last one's, so a longer text takes no longer. `styles` may be a function of the target's index.
 */
function scene(selector, choreograph) {
  $$(selector).forEach((clip, index) => {
    const trimmed = Number(clip.dataset.trimmed ?? 0);
    const start = startOf(clip) - trimmed;
    const tween =
      (offset, fill) =>
      (targets, styles, at, seconds, easing = OUT, spread = 0) => {
        const all = typeof targets === "string" ? $$(targets, clip) : [targets].flat();
        all.forEach((target, i) => {
          const delay = (start + at + (spread * i) / Math.max(1, all.length - 1)) * 1000;
          const keyframe = { ...(typeof styles === "function" ? styles(i) : styles), offset };
          target.animate([keyframe], { delay, duration: seconds * 1000, easing, fill });
        });
      };
    const tick = (at, seconds, callback) => {
      const show = (time) => callback(Math.min(1, Math.max(0, (time - start - at) / seconds)));
      addEventListener("hf-seek", ({ detail }) => show(detail.time));
      show(0);
    };
    choreograph({
      clip,
      index,
      end: Number(clip.dataset.duration) + trimmed,
      from: tween(0, "backwards"),
      to: tween(1, "forwards"),
      tick,
    });
  });
}
