// Lifts each step's lines out of the editor, moves the editor from scene to scene, and fills the terminal.
/* global kit */
(() => {
  /** @typedef {{ turn: number, tilt: number, roll: number, scale: number, scroll: number, dim: number }} Pose */

  const { add, all, values } = kit;
  const [editor] = all("#editor");
  const [view, code] = all(".view, .listing", editor);
  const lines = all(".line", code);
  const steps = all(".step");

  /** Copies a step's lines into its card. @param {HTMLElement} step @returns {number} How far the editor scrolls. */
  function lift(step) {
    const range = String(values[step.dataset.lines]);
    const [first, last = first] = range.match(/\d+/g)?.map(Number) ?? [];
    const chosen = first ? lines.slice(first - 1, last) : [];
    if (chosen.length === 0)
      throw new Error(
        `${step.dataset.lines}: "${range}" should be like "3-5", within the code's ${lines.length} lines`,
      );

    const stage = add(step, "div", "stage");
    const card = add(stage, "div", "console lift");
    const copy = add(card, "div", "listing");
    const indent = Math.min(...chosen.map(({ lastChild }) => lastChild.textContent.search(/\S/)).filter((n) => n >= 0));
    for (const line of chosen) {
      const text = document.createTreeWalker(copy.appendChild(line.cloneNode(true)).lastChild, NodeFilter.SHOW_TEXT);
      let left = indent;
      while (left > 0 && text.nextNode()) {
        const { data } = text.currentNode;
        text.currentNode.data = data.slice(left);
        left -= data.length;
      }
    }
    const columns = Math.max(...chosen.map(({ style }) => style.getPropertyValue("--letters"))) - indent;
    card.style.setProperty("--columns", Math.max(1, columns));
    for (let size = parseFloat(getComputedStyle(copy).fontSize); card.offsetHeight > stage.offsetHeight && size > 8;)
      copy.style.fontSize = `${(size *= 0.95)}px`;

    const middle = (chosen[0].offsetTop + chosen.at(-1).offsetTop + chosen.at(-1).offsetHeight) / 2;
    const scroll = Math.max(0, Math.min(middle - view.offsetHeight / 2, code.offsetHeight - view.offsetHeight));
    const top = view.offsetTop + middle - scroll - card.offsetHeight / 2;
    card.style.top = `${Math.max(0, Math.min(top, stage.offsetHeight - card.offsetHeight))}px`;
    return scroll;
  }

  /** @param {HTMLElement} step @param {number} n */
  function number(step, n) {
    const [pips] = all(".pips", step);
    add(pips, "b", "", String(n + 1).padStart(2, "0"));
    steps.forEach((_, other) => add(add(pips, "i"), "i", other < n ? "done" : other === n ? "done now" : ""));
  }

  /** @param {Pose} a @param {Pose} b @param {number} share @returns {Pose} */
  const mix = (a, b, share) =>
    Object.fromEntries(Object.keys(a).map((key) => [key, a[key] + (b[key] - a[key]) * share]));
  /** @param {number} share @returns {number} */
  const clamp = (share) => Math.min(1, Math.max(0, share));

  // The editor drifts between two poses in each scene, and swings from one scene's to the next's.
  const shots = all("#intro, .step").map((scene) => {
    const rest = { turn: -9, tilt: 3, roll: 0, scale: 1, scroll: 0, dim: 0 };
    if (!steps.includes(scene))
      return { ...kit.span(scene), from: { ...rest, turn: -30, tilt: 16, roll: 4, scale: 0.94 }, to: rest };
    const side = steps.indexOf(scene) % 2 ? 1 : -1;
    const from = { turn: 10 * side, tilt: 10, roll: -1.5 * side, scale: 0.93, scroll: lift(scene), dim: 1 };
    return { ...kit.span(scene), from, to: { ...from, turn: 16 * side, scale: 0.9 } };
  });
  addEventListener("hf-seek", ({ detail: { time } }) => {
    const { turn, tilt, roll, scale, scroll, dim } = shots.reduce((pose, { start, end, from, to }) => {
      const own = mix(from, to, Math.sin((clamp((time - start) / (end - start)) * Math.PI) / 2));
      return pose ? mix(pose, own, (1 - Math.cos(clamp((time - start + 0.25) / 0.8) * Math.PI)) / 2) : own;
    }, null);
    editor.style.transform = `perspective(220cqmin) rotateY(${turn}deg) rotateX(${tilt}deg) rotate(${roll}deg) scale(${scale})`;
    code.style.translate = `0 ${-scroll}px`;
    code.style.opacity = 1 - 0.66 * dim;
  });

  steps.forEach(number);
  for (const shell of all("#shell")) {
    const command = add(shell, "p", "command");
    const output = values.outputCode.trimEnd().split("\n");
    const parts = [
      [...values.commandCode].map((letter) => add(command, "span", "", letter)),
      output.map((text) => add(shell, "p", "output", text || " ")),
    ];
    for (const part of parts) part.forEach(({ style }, n) => style.setProperty("--i", (n + 1) / part.length));
  }
  kit.typeset();
})();
