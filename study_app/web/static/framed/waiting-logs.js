// Delivers the logs of browser games that ended while the study could not be reached.
//
// The page that tells someone of a move also says what became of theirs.

import { deliverWaiting, notes } from "./trial-notes.js";

const RETRY_MS = 3000;

/** @param {string} id of a notice that the page may have @param {boolean} shown */
const show = (id, shown) => document.getElementById(id)?.toggleAttribute("hidden", !shown);

async function tryAll() {
  if ((await deliverWaiting()).some((reply) => reply.too_late)) show("log-too-late", true);
  const waits = notes().some((note) => note.log);
  show("log-waits", waits);
  if (waits) setTimeout(tryAll, RETRY_MS);
}

tryAll();
