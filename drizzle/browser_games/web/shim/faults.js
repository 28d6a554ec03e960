// A game that throws before play begins has failed. Later errors are counted, and the first is kept.

/** @import { Link } from "./link.js" */

// How a browser refuses sound, full screen, pointer lock or storage. Games go on without them.
const REFUSALS = ["NotAllowedError", "SecurityError", "AbortError", "WrongDocumentError"];

/**
 * @param {Link} link
 * @param {() => boolean} hasBegun
 */
export function watchFaults(link, hasBegun) {
  const folder = new URL(".", location.href).href;

  /** @param {string} text */
  function note(text) {
    const detail = text.replaceAll(folder, "").slice(0, 2000);
    if (!hasBegun()) return link.close({ type: "failed", reason: "game_error", detail });
    link.count("errors");
    link.batch.error ??= detail;
  }

  /** @param {Event} event */
  function onError(event) {
    if (event instanceof ErrorEvent) {
      const isNotice = event.message.startsWith("ResizeObserver loop");
      if (!isNotice) note(`${event.message} (${event.filename}, line ${event.lineno})`);
    } else if (event.target instanceof HTMLScriptElement) {
      note(`The script ${event.target.src || "in the page"}, or one that it imports, could not be loaded.`);
    }
  }

  addEventListener("error", onError, { capture: true });
  addEventListener("unhandledrejection", ({ reason }) => {
    if (!REFUSALS.includes(reason?.name)) note(`Uncaught (in promise) ${reason}`);
  });
}
