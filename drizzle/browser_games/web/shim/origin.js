// Fits the game to its frame, which has the front's origin or none.

import { ownCookies } from "./cookies.js";
import { fitSandbox, isSandboxed } from "./sandbox.js";
import { emptyStorage } from "./storage.js";

/** A browser may also deny it to a front that is of another site than the study. */
function hasStorage() {
  try {
    return Boolean(localStorage);
  } catch {
    return false;
  }
}

/**
 * @param {[string, string][][]} [carried] what an earlier page of this trial stored
 * @returns {() => [string, string][][]} what to carry to the next
 */
export function fitOrigin(carried) {
  if (isSandboxed) fitSandbox();
  else ownCookies();
  // One would outlive the trial, so the front refuses it. A game that tests for this does without.
  Reflect.deleteProperty(Navigator.prototype, "serviceWorker");
  // The policy would refuse a link to another host too, but by putting an error page in the game's place.
  const { origin } = location;
  Reflect.get(window, "navigation")?.addEventListener("navigate", (/** @type {Event & { destination: { url: string } }} */ event) => {
    if (new URL(event.destination.url).origin !== origin) event.preventDefault();
  });
  return hasStorage() ? () => [] : emptyStorage(carried);
}
