// Draws each element with data-chart="dots", "line", "bars" or "ring" from its own text, on the clock of its scene.
// It goes after kit.js, and charts.css has the looks.
/* global kit */
(() => {
  /** @typedef {{ label: string, before: number, value: number }} Row */

  const { add } = kit;
  /** @param {number} share @returns {number} */
  const clamp = (share) => Math.min(1, Math.max(0, share));
  /** @param {number} a @param {number} b @param {number} share @returns {number} */
  const mix = (a, b, share) => a + (b - a) * share;
  /** @param {number} share @returns {number} */
  const easeOut = (share) => 1 - (1 - clamp(share)) ** 3;
  /** @param {number} share @returns {number} */
  const easeBoth = (share) => (1 - Math.cos(clamp(share) * Math.PI)) / 2;

  /** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes @returns {SVGElement} */
  function draw(parent, tag, attributes) {
    const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
    return shape;
  }

  /** Adds a text that shrinks to fit. @param {Element} parent @param {string} className @param {string} text */
  function write(parent, className, text) {
    const element = add(parent, "p", className, text);
    element.dataset.fit = "";
    return element;
  }

  /** Adds a figure with room for the longest of its texts. @param {Element} parent @param {string[]} texts */
  function addFigure(parent, texts) {
    const figure = write(parent, "figure", "");
    add(
      figure,
      "span",
      "room",
      texts.reduce((a, b) => (b.length > a.length ? b : a)),
    );
    return add(figure, "span", "shown");
  }

  /** Reads "label: 12; label: 3 > 4". @param {HTMLElement} chart @param {string} text @returns {Row[]} */
  function rowsOf(chart, text) {
    const name = chart.dataset.varText ?? `the ${chart.dataset.chart} chart`;
    const rows = kit.list(text).map((item) => {
      const [, label, numbers = ""] = /^(.*)[:：](.*)$/.exec(item) ?? [];
      const values = numbers.split(">").map((one) => (one.trim() ? Number(one.replaceAll(",", "")) : NaN));
      if (!values.every(Number.isFinite)) throw new Error(`${name}: "${item}" should be "label: number"`);
      if (chart.dataset.chart !== "line" && Math.min(...values) < 0) throw new Error(`${name}: "${item}" is negative`);
      return { label: label.trim(), before: values[0], value: values.at(-1) };
    });
    if (rows.length < 2) throw new Error(`${name} needs at least two items, separated by ";"`);
    chart.style.setProperty("--rows", rows.length);
    return rows;
  }

  /** @param {number[]} values @returns {(value: number) => string} It writes as many decimals as these have. */
  function formatOf(values) {
    const digits = Math.min(3, Math.max(...values.map((value) => String(value).split(".")[1]?.length ?? 0)));
    return new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }).format;
  }

  /** @param {number[]} values @returns {number[]} Round levels that take in 0 and every value. */
  function levelsOf(values) {
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    const rough = (high - low || 1) / 5;
    const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
    const first = Math.floor(low / step);
    const length = Math.max(1, Math.ceil(high / step) - first) + 1;
    return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(12)));
  }

  /** A hundred dots, of which a percentage fill from the foot. @param {HTMLElement} chart @param {string} text */
  function dots(chart, text) {
    const filled = Math.round(parseFloat(text));
    for (let n = 0; n < 100; n++) {
      const order = 90 - n + 2 * (n % 10);
      const dot = add(chart, "i");
      if (order < filled) add(dot, "b").style.setProperty("--i", order / filled);
    }
  }

  /** The axes pull back as the line grows, and its value rides on its head. @param {HTMLElement} chart @param {string} text */
  function line(chart, text) {
    const rows = rowsOf(chart, text);
    const values = rows.map(({ value }) => value);
    const [last, levels, format] = [rows.length - 1, levelsOf(values), formatOf(values)];
    const [low, high] = [levels[0], levels.at(-1)];
    // The lowest top to start from that keeps every point in sight.
    const tops = values.slice(0, -1).map((value, n) => (value - (high * n) / last) / (1 - n / last));
    const firstTop = Math.max(mix(low, high, 0.5), ...tops, 0);

    const plot = add(chart, "div", "plot");
    const rules = levels.map((level) => add(plot, "div", level ? "level" : "level zero"));
    rules.forEach((rule, n) => write(rule, "", formatOf(levels)(levels[n])));
    const every = Math.ceil(rows.length / (chart.offsetWidth > 1.6 * chart.offsetHeight ? 12 : 6));
    const steps = rows.map(({ label }, n) => (n % every ? null : write(plot, "step", label)));
    plot.style.setProperty("--step", `${Math.min(22, (94 * every) / last)}%`);
    const area = add(plot, "i", "area");
    const path = draw(draw(plot, "svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }), "path", {});

    const noted = Number(chart.parentElement.querySelector(".note-point")?.textContent) - 1;
    const note = chart.parentElement.querySelector(".note");
    const pin = note?.textContent.trim() && rows[noted] ? add(plot, "div", "pin") : null;
    if (pin) pin.append(note);
    else note?.remove();
    pin?.classList.toggle("hangs", values[noted] > mix(low, high, 0.55));
    pin?.classList.toggle("leads", noted < last * 0.33);

    const head = add(plot, "div", "head");
    const figure = addFigure(head, values.map(format));
    kit.tick(chart, (time, length) => {
      const share = easeBoth((time - 0.3) / Math.max(0.5, length - 2.2));
      const [reach, top] = [share * last, mix(firstTop, high, share)];
      const x = (n) => (100 * n) / last / mix(0.35, 1, share);
      const y = (value) => (100 * (top - value)) / (top - low);
      const passed = Math.min(last - 1, Math.floor(reach));
      const value = mix(values[passed], values[passed + 1], reach - passed);
      const points = [...values.slice(0, passed + 1).map((one, n) => [x(n), y(one)]), [x(reach), y(value)]];
      const outline = [...points, [x(reach), y(0)], [0, y(0)]];
      path.setAttribute("d", `M${points.join("L")}`);
      area.style.clipPath = `polygon(${outline.map(([left, down]) => `${left}% ${down}%`)})`;
      head.style.cssText = `left: ${x(reach)}%; top: ${y(value)}%; --along: ${x(reach) / 100}`;
      figure.textContent = format(value);
      rules.forEach(({ style }, n) => {
        style.cssText = `top: ${Math.max(-5, y(levels[n]))}%; opacity: ${clamp(1 + y(levels[n]) / 5)}`;
      });
      steps.forEach((step, n) => {
        if (step) Object.assign(step.style, { left: `${Math.min(104, x(n))}%`, opacity: clamp((104 - x(n)) / 4) });
      });
      const shown = noted < last ? easeOut((reach - noted) / Math.min(last - noted, last / 4)) : share ** 40;
      if (pin) pin.style.cssText = `left: ${Math.min(100, x(noted))}%; top: ${y(values[noted])}%; --shown: ${shown}`;
    });
  }

  /** Bars grow to their first values, race to the second, and change places. @param {HTMLElement} chart @param {string} text */
  function bars(chart, text) {
    const rows = rowsOf(chart, text);
    const values = rows.flatMap(({ before, value }) => [before, value]);
    const [format, most] = [formatOf(values), Math.max(...values) || 1];
    const leader = rows.reduce((a, b) => (b.value > a.value ? b : a));
    const parts = rows.map((row) => {
      const element = add(chart, "div", row === leader ? "row leader" : "row");
      write(element, "name", row.label);
      const bar = add(add(element, "div", "track"), "div", "bar");
      return { row, element, figure: addFigure(bar, [format(most)]) };
    });
    kit.tick(chart, (time, length) => {
      const valueAt = (row, at) => mix(row.before, row.value, easeBoth((at - 1.3) / Math.max(0.5, length - 3)));
      const rankAt = (row, at) => rows.toSorted((a, b) => valueAt(b, at) - valueAt(a, at)).indexOf(row);
      for (const { row, element, figure } of parts) {
        const value = valueAt(row, time) * easeOut(time - 0.2 - (0.4 * rankAt(row, 0)) / rows.length);
        // A rank averaged over the moments just past turns a jump into a glide.
        const ranks = Array.from({ length: 24 }, (_, n) => rankAt(row, time - n / 90));
        element.style.cssText = `--rank: ${ranks.reduce((a, b) => a + b) / ranks.length}; --share: ${value / most}`;
        figure.textContent = format(value);
      }
    });
  }

  /** A ring sweeps round, and its first share swells. @param {HTMLElement} chart @param {string} text */
  function ring(chart, text) {
    const rows = rowsOf(chart, text);
    const total = rows.reduce((sum, { value }) => sum + value, 0) || 1;
    const shares = rows.map(({ value }) => (100 * value) / total);
    const [legend, disc] = [add(chart, "div", "legend"), add(chart, "div", "disc")];
    const svg = draw(disc, "svg", { viewBox: "-50 -50 100 100" });
    const arcs = rows.map(({ label }, n) => {
      const tint = 100 - (90 * (n - 1)) / (rows.length - 1);
      const colour = n ? `color-mix(in srgb, var(--ink) ${tint}%, var(--ground))` : "var(--brand)";
      const entry = add(legend, "div", "entry");
      entry.style.setProperty("--i", n / rows.length);
      add(entry, "i").style.background = colour;
      write(entry, "name", label);
      add(entry, "b", "", `${Math.round(shares[n])}%`);
      return draw(svg, "circle", { pathLength: 100, style: `stroke: ${colour}` });
    });
    const centre = add(disc, "div", "centre");
    const figure = addFigure(centre, [`${Math.round(shares[0])}%`]);
    write(centre, "name", rows[0].label);
    kit.tick(chart, (time) => {
      const swept = easeOut((time - 0.2) / 1.7);
      let begun = 0;
      arcs.forEach((arc, n) => {
        const width = n ? 13 : mix(13, 22, easeOut((time - 1.5) / 0.6));
        arc.setAttribute("r", 28 + width / 2);
        arc.setAttribute("stroke-width", width);
        arc.setAttribute("stroke-dashoffset", -begun);
        arc.setAttribute("stroke-dasharray", `${Math.max(0, Math.min(shares[n] - 0.4, 100 * swept - begun))} 200`);
        begun += shares[n];
      });
      figure.textContent = `${Math.round(shares[0] * swept)}%`;
    });
  }

  for (const chart of kit.all(".kit [data-chart]:not(:has(*))")) {
    const text = chart.textContent;
    chart.replaceChildren();
    ({ dots, line, bars, ring })[chart.dataset.chart](chart, text);
  }
  kit.typeset();
})();
