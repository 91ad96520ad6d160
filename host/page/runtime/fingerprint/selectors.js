// A rule's selectors in the form that `querySelectorAll` takes.

const LITERAL = /"(?:\\.|[^"\\])*"|\\./gs;
/** These can change only with the tree. Nothing is pointed at, and a frame with a focus or a target is opaque. */
const STEADY =
  /:(is|where|not|has|root|scope|host(-context)?|(nth|first|last|only)-[\w-]+|hover|active|visited|target|focus[\w-]*)(?![\w-])/g;

/** @param {string} text @returns {string} As long, with nothing in its strings and escapes that could be syntax. */
const masked = (text) => text.replace(LITERAL, (found) => "_".repeat(found.length));

/** @param {string} list @param {string} outer What `&` stands for. @returns {string} */
export function unnested(list, outer) {
  const mask = masked(list);
  return list.replaceAll("&", (sign, at) => (mask[at] === "&" ? `:is(${outer})` : sign));
}

/** @param {string} list @returns {string[]} */
function split(list) {
  const selectors = [];
  let [depth, from] = [0, 0];
  for (const { 0: sign, index } of masked(`${list},`).matchAll(/[(),]/g)) {
    if (sign !== ",") depth += sign === "(" ? 1 : -1;
    if (sign !== "," || depth > 0) continue;
    selectors.push(list.slice(from, index).trimStart());
    from = index + 1;
  }
  return selectors;
}

/**
 * @param {string} list As the browser writes it.
 * @returns {{ selector: string, pseudo: string, isVolatile: boolean }[]} What a volatile one matches can change with
 *   a text, an inline style, or a state that no attribute holds.
 */
export function subjectsOf(list) {
  return split(list).map((whole) => {
    const mask = masked(whole);
    const end = mask.includes("::") ? mask.indexOf("::") : mask.length;
    const own = mask.slice(0, end);
    return {
      selector: whole.slice(0, end) + (/(^| )$/.test(own) ? "*" : ""),
      pseudo: whole.slice(end),
      isVolatile: /:|[[|]style\b/i.test(own.replace(STEADY, "")),
    };
  });
}

const nothing = document.createDocumentFragment();

/** @param {string} selector @returns {boolean} Whether a script may ask for it. */
export function isQuery(selector) {
  try {
    return nothing.querySelector(selector) === null;
  } catch {
    return false;
  }
}
