// Asks the server for a game, and finds out why if it refuses.

import { ownRoundTrip } from "../../client/echo.js";
import { _ } from "../words.js";

/**
 * `mayRetry` is false if this page is of no more use.
 * @typedef {{ text: string, mayRetry: boolean }} Refusal
 */

const UNREACHABLE = _("The study cannot be reached just now. Please try again in a moment.");
const STALE = _("This page is out of date, so no game was started. The study has moved on, perhaps in another tab.");

/** @param {HTMLFormElement} form */
export function fieldsOf(form) {
  return new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/**
 * @param {HTMLFormElement} form
 * @param {string | null} echoUrl where to measure the participant's own round trip, if the study wants it
 * @returns {Promise<Refusal | null>} null if the game is on its way
 */
export async function requestGame(form, echoUrl) {
  const body = fieldsOf(form);
  body.set("from_script", "yes");
  if (echoUrl) body.set("rtt_ms", String((await ownRoundTrip(echoUrl)) ?? ""));
  try {
    const response = await fetch(location.href, { method: "POST", body, redirect: "manual" });
    if (response.status === 204) return null;
    if (response.type === "opaqueredirect") return { text: STALE, mayRetry: false };
    const mayRetry = response.status >= 500 || response.status === 429;
    return { text: reasonIn(await response.text()) || (mayRetry ? UNREACHABLE : STALE), mayRetry };
  } catch {
    return { text: UNREACHABLE, mayRetry: true };
  }
}

/**
 * The heading and the first paragraph of one of the study's pages. A proxy's error page gives "".
 * @param {string} html
 */
function reasonIn(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const [heading, text] = ["main h1", "main p"].map((selector) => page.querySelector(selector)?.textContent?.trim());
  return heading && text ? _("%(heading)s. %(text)s", { heading, text }) : heading || text || "";
}
