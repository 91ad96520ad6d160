// How much work describing may take. It is counted and not timed, so that all browsers give up on the same frames.

/** The unit is the reading of one computed value. */
export const COST = { value: 1, box: 3, query: 20 };
const AT_FIRST = 100_000;
const PER_FRAME = 3000;

let left = AT_FIRST;

export const refill = () => void (left = AT_FIRST);

/** @param {number} cost */
export const spend = (cost) => void (left -= cost);

/** @returns {boolean} Whether another frame may be described. */
export const affordsFrame = () => (left += PER_FRAME) > 0;
