// Which rules reach which elements, as the browser says. Conditions are ignored, so a rule may reach too many.
import { COST, spend } from "./budget.js";

/** @typedef {import("./styles.js").Rule} Rule */

export class Matches {
  /** @type {Map<Rule, Element[]>} */
  #found = new Map();
  /** @type {WeakMap<Element, Set<Rule>>} */
  #rules = new WeakMap();

  /** @param {Element} element @returns {Iterable<Rule>} In no order. */
  of(element) {
    return this.#rules.get(element) ?? [];
  }

  /** @param {Rule[]} rules @returns {Set<Element>} Those that one of the rules has begun or ceased to reach. */
  update(rules) {
    const changed = new Set();
    spend(rules.length * COST.query);
    for (const rule of rules) {
      const [before, nodes] = [this.#found.get(rule) ?? [], document.querySelectorAll(rule.selector)];
      if (before.length === nodes.length && before.every((element, index) => element === nodes[index])) continue;
      const [now, gone] = [[...nodes], new Set(before)];
      this.#found.set(rule, now);
      for (const element of now) {
        if (gone.delete(element)) continue;
        this.#rules.set(element, (this.#rules.get(element) ?? new Set()).add(rule));
        changed.add(element);
      }
      for (const element of gone) {
        this.#rules.get(element)?.delete(rule);
        changed.add(element);
      }
    }
    return changed;
  }
}
