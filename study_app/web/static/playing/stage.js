// The box in which a game is played: its start button, its messages, and the page's heading above it.

import { find } from "../elements.js";
import { whyNotInView } from "./in-view.js";
import { _ } from "../words.js";

export const stage = find("#stage", HTMLElement);
export const form = find("form", HTMLFormElement, stage);
export const cover = find(".cover", HTMLElement, stage);
export const picture = find(".picture", HTMLElement, stage);
/** Where to measure the participant's own round trip before a game, if the study wants it. */
export const echoUrl = "echo" in stage.dataset && stage.dataset.origin ? `${stage.dataset.origin}/echo` : null;
const status = find("#status", HTMLElement);

/**
 * What this page noted just before it reloaded itself. It is wiped, so that it is used only once.
 * @type {{ paused?: boolean, goOnTo?: string }}
 */
const noted = history.state ?? {};
history.replaceState(null, "");

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {string} text */
export function say(text) {
  if (status.textContent !== text) status.textContent = text; // A screen reader would say it again.
  cover.hidden = false;
}

/**
 * Asks until the study answers. It may be restarting, and nothing is lost by waiting.
 * @param {string} url
 * @param {AbortSignal} [signal] gives up the asking, and the answer is then undefined
 */
export async function answerTo(url, signal) {
  while (!signal?.aborted) {
    try {
      const response = await fetch(url, { signal });
      if (response.ok) return await response.json();
    } catch {
      // The message below covers it.
    }
    say(_("The study cannot be reached. Trying again…"));
    await pause(500);
  }
}

/** @param {import("./game-request.js").Refusal} refusal */
export function explain({ text, mayRetry }) {
  say(text);
  form.hidden = !mayRetry;
  find("#go-on", HTMLElement).hidden = mayRetry;
  find(mayRetry ? "#start button" : "#go-on a", HTMLElement).focus({ preventScroll: true });
  status.scrollIntoView({ block: "nearest" });
}

/** @param {{ heading: string, progress: number }} game that has followed another by itself */
export function announce({ heading, progress }) {
  const title = find("h1", HTMLElement);
  document.title = heading + document.title.slice(title.textContent?.length);
  title.textContent = heading;
  find("progress", HTMLProgressElement).value = progress;
}

/**
 * The server then decides which page comes next.
 * @param {typeof noted} note
 */
export function reload(note) {
  history.replaceState(note, "");
  location.reload();
}

/**
 * Acts on each press of the start button, and on one that start-button.js has noted already.
 * @param {() => void} start
 */
export function offerStart(start) {
  function pressed() {
    const { startedBy } = form.dataset;
    delete form.dataset.startedBy;
    if (!startedBy || form.hidden) return;
    // The stylesheet shows this notice only where the device seems to have no keyboard.
    const looksTouchOnly = Boolean(document.getElementById("no-keyboard")?.offsetParent);
    const obstacle =
      looksTouchOnly && startedBy !== "key"
        ? _("A tap cannot start this game, because it is played with keys.")
        : stage.dataset.client === "browser" && whyNotInView(picture);
    if (obstacle) explain({ text: obstacle, mayRetry: true });
    else start();
  }

  form.addEventListener("start", pressed);
  if (!("readyFor" in stage.dataset)) {
    if (noted.paused) status.textContent = _("The study is paused. Take as long as you like.");
  } else if (noted.paused || "paused" in stage.dataset) status.textContent = _("The study is paused for all players.");
  if (noted.goOnTo && noted.goOnTo === stage.dataset.turn) start();
  else pressed();
}
