// Notices a game's errors, in a page or in a worker. A tag for analytics or adverts is blocked, and
// what it throws for that is none of the game's.

import { addressOf, isElsewhere } from "./requests.js";

/** @import { Tell } from "./requests.js" */

// How a browser refuses sound, full screen, pointer lock or storage. Games go on without them.
const REFUSALS = ["NotAllowedError", "SecurityError", "AbortError", "WrongDocumentError"];
const UNREACHED = /failed to fetch|network ?error|load failed|error loading dynamically|importing a module script failed/i;
const AFTERMATH_MS = 100;

/** @param {ErrorEvent} event */
export const textOfError = ({ message, filename, lineno }) => `${message} (${filename}, line ${lineno})`;

/**
 * @param {Tell} tell
 * @returns {Tell} for the other watchers, so that this hears what was blocked
 */
export function watchFaults(tell) {
  let [hasBlocked, justBlocked] = [false, 0];

  /** A loader may reject with any words, but it does so at once. */
  function noteBlocked() {
    hasBlocked = true;
    justBlocked++;
    setTimeout(() => justBlocked--, AFTERMATH_MS);
  }

  /** @param {Event} event */
  function onError(event) {
    const { target } = event;
    if (event instanceof ErrorEvent) {
      if (!event.message.startsWith("ResizeObserver loop")) tell({ type: "error", text: textOfError(event) });
    } else if (target instanceof Element && isElsewhere(addressOf(target.getAttribute("src") ?? target.getAttribute("href") ?? ""))) {
      noteBlocked();
    } else if (target instanceof HTMLScriptElement) {
      tell({ type: "error", text: `The script ${target.src || "in the page"}, or one that it imports, could not be loaded.` });
    }
  }

  /** @param {any} reason */
  function isOfBlocked(reason) {
    const isOfCode = reason instanceof ReferenceError || reason instanceof SyntaxError || reason instanceof TypeError;
    const [named] = String(reason?.message).match(/https?:\S+/) ?? [];
    if (UNREACHED.test(reason?.message)) return named ? isElsewhere(addressOf(named)) : hasBlocked;
    return (justBlocked > 0 && !isOfCode) || (hasBlocked && reason instanceof Event);
  }

  if (self.document) addEventListener("error", onError, { capture: true }); // A worker's reach its page.
  addEventListener("unhandledrejection", ({ reason }) => {
    if (!REFUSALS.includes(reason?.name) && !isOfBlocked(reason)) tell({ type: "error", text: `Uncaught (in promise) ${reason}` });
  });
  return (sign) => {
    if (sign.type === "blocked") noteBlocked();
    tell(sign);
  };
}
