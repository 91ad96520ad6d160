// What became of the person's edits when the agent wrote a file from an older copy. The server keeps each choice open.
import { button, make, part, showList } from "../dom.js";
import { inTurn, noteSaved, post } from "./edits.js";
import { reasonOf, tell } from "../messages.js";
import { textOf } from "./values.js";
import { say } from "../words.js";

const list = part("messages").appendChild(make("div", { id: "disputes" }));

/** @param {Dispute} dispute @param {Head} head @param {boolean} keepsYours */
const settle = ({ versionNumber }, head, keepsYours) =>
  inTurn(async () => {
    const summary = say("Kept my edits over v{number}", { number: versionNumber });
    try {
      const saved = await post("settle", head, { dispute: versionNumber, keepsYours, summary });
      if (saved) noteSaved(saved.version);
    } catch (error) {
      tell("settle", { title: say("Your choice was not saved"), text: reasonOf(error) });
    }
  });

/** @param {unknown} value @returns {HTMLElement} */
const cell = (value) => (textOf(value) ? make("td", "", textOf(value)) : make("td", "dim", say("(nothing)")));

/** @param {Dispute} dispute @param {(keepsYours: boolean) => unknown} choose @returns {HTMLElement} */
function card({ places, more }, choose) {
  const heads = make("tr", "", make("td", ""), make("th", "", say("Yours")), make("th", "", say("The agent’s")));
  const rows = places.map(({ label, yours, theirs }) =>
    make("tr", "", make("th", "", String(label)), cell(yours), cell(theirs)),
  );
  return make(
    "div",
    { className: "message dispute", role: "alert" },
    make(
      "div",
      "",
      make("strong", "", say("The agent changed what you had edited")),
      make("table", "", heads, ...rows),
      make(
        "p",
        "",
        more > 0 && `${say("And {count} more.", { count: more })} `,
        say("The film has the agent’s until you choose."),
      ),
      make(
        "div",
        "choices",
        button(say("Keep mine"), () => choose(true), "primary"),
        button(say("Keep the agent’s"), () => choose(false)),
      ),
    ),
  );
}

/** @type {Head} The version that the cards describe. */
let described;

/** @param {Standing} standing @param {() => unknown} reload */
export function showDisputes({ disputes, head }, reload) {
  described = head;
  showList(list, disputes, (one) => card(one, (keepsYours) => settle(one, described, keepsYours).then(reload)));
}
