// Passes the words of a match's stages between the game's shim and the seat's line.

/** @import { Line } from "./line.js" */
/** @import { FromShim, ToShim } from "./shim/link.js" */

const ASK_AGAIN_MS = 100;

/**
 * @param {Line} line
 * @param {(message: ToShim) => void} tell the shim, which hears nothing between two of the game's pages
 * @param {AbortSignal} signal the game is over
 * @returns {(message: FromShim) => void} to be given all that the shim says
 */
export function relay(line, tell, signal) {
  let [haveSettled, hasBegun] = [false, false];

  /**
   * @param {() => ToShim} message
   * @param {() => boolean} isHeard
   */
  async function insist(message, isHeard) {
    while (!signal.aborted && !isHeard()) {
      tell(message());
      await new Promise((again) => setTimeout(again, ASK_AGAIN_MS));
    }
  }

  line.listen((word) => {
    const heardMs = performance.now();
    haveSettled ||= word === "settled";
    if (word === "settled" || word === "wait") tell({ type: word });
    if (word === "start") insist(() => ({ type: word, agoMs: performance.now() - heardMs }), () => hasBegun);
  });
  // The shim ends the game, so that its log is whole.
  line.ended.then((reason) => insist(() => ({ type: "end", reason }), () => reason !== "server_exit"));

  return ({ type }) => {
    hasBegun ||= type === "began";
    if (type === "began" || type === "loaded") line.load(true);
    else if (type === "unloaded") line.load(false);
    else if (type === "idle") line.idle();
    else if (type === "settled" && haveSettled) tell({ type });
    else if (type === "settled") line.settle();
  };
}
