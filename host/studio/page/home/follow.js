// A socket on which the server tells of a value, at first and whenever it changes.
import { BASE } from "../api.js";

const RETRY_MS = 1000;

/**
 * @param {string} route
 * @param {(value: any) => unknown} onValue
 * @returns {(isWanted: boolean) => void} Opens or closes it.
 */
export function follower(route, onValue) {
  /** @type {WebSocket | null} */
  let socket = null;

  function open() {
    const own = (socket = new WebSocket(`ws://${location.host}${BASE}/${route}`));
    own.onmessage = ({ data }) => onValue(JSON.parse(data));
    own.onclose = () => setTimeout(() => socket === own && open(), RETRY_MS);
  }

  return (isWanted) => {
    if (isWanted) return void (socket ?? open());
    socket?.close();
    socket = null;
  };
}
