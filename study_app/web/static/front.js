// What the page must know of the front, the origin that web games have to themselves.

import { answerTo, reload, stage } from "./stage.js";

/**
 * This page may frame only the front that it was served with, and a restart may have moved that.
 * @param {string} url the game's
 */
export async function followFront(url) {
  if (new URL(url, location.href).origin === (stage.dataset.front ?? location.origin)) return;
  reload({});
  await new Promise(() => {});
}

/** A frame that cannot load says nothing and never tries again, so it is made only once this is done. */
export async function reachFront() {
  const { front, trialUrl = "" } = stage.dataset;
  await answerTo(front ? `${front}/.ready` : trialUrl);
}
