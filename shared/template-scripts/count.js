// Counts up the first number in each element with data-count, and leaves the rest of its text, as in "$1,200 a year".
// The attribute's value is the second of its scene at which the count starts. It goes after kit.js.
/* global kit */
for (const figure of kit.all(".kit [data-count]:not(:has(.counted))")) {
  const SECONDS = 1.6;
  const text = figure.textContent;
  const [digits, decimals = ""] = /\d+(?:,\d{3})*(?:\.(\d+))?/.exec(text) ?? [];
  if (!digits) continue;
  const { format } = new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals.length,
    maximumFractionDigits: decimals.length,
    useGrouping: digits.includes(","),
  });
  // An unseen copy of the last value holds the room, so that nothing around it moves.
  figure.replaceChildren();
  const box = kit.add(figure, "span", "counted");
  const [room, shown] = [kit.add(box, "span", "", text), kit.add(box, "span")];
  box.style.cssText = "display: block; position: relative";
  room.style.opacity = "0";
  shown.style.cssText = "position: absolute; inset: 0";
  kit.tick(figure, (time) => {
    const share = 1 - (1 - Math.min(1, Math.max(0, (time - Number(figure.dataset.count)) / SECONDS))) ** 3;
    const now = share < 1 ? text.replace(digits, format(Number(digits.replaceAll(",", "")) * share)) : text;
    if (shown.textContent !== now) shown.textContent = now;
  });
}
