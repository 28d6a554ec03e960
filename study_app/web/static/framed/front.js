// What the page must know of the front, the origin that web games have to themselves.

import { unreached } from "../../browser-games/outage.js";
import { answerTo, reload, stage } from "../playing/stage.js";

const PATIENCE_MS = 15_000;

/**
 * This page may frame only the front that it was served with, and a restart may have moved that.
 * @param {string} url the game's
 */
export async function followFront(url) {
  if (new URL(url, location.href).origin === (stage.dataset.front ?? location.origin)) return;
  reload({});
  await new Promise(() => {});
}

/**
 * A frame that cannot load says nothing and never tries again, so it is made only once this is done.
 * @returns {Promise<object | null>} the trial's log, if the front cannot be reached
 */
export async function reachFront() {
  const { front, trialUrl = "" } = stage.dataset;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  await answerTo(front ? `${front}/.ready` : trialUrl, signal);
  return signal.aborted ? unreached(front ?? location.origin) : null;
}
