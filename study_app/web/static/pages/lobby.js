// Waits for other players. Each ask shows the study that this person is still there, so it goes on
// in a hidden tab too. The study keeps the time and does the seating.

import { allowSound, callBack, chime } from "../call-back.js";
import { find } from "../elements.js";
import { sleep } from "../steady-timer.js";

const ASK_EVERY_MS = 1000;
const PATIENCE_MS = 5000;

const { stateUrl = "", leaveUrl = "", csrf = "" } = find("#lobby", HTMLElement).dataset;

/**
 * Null means that the study did not answer. A page in place of JSON says that this browser is now
 * someone else's, which a reload will show.
 * @returns {Promise<{ words?: Record<string, string>, call?: string } | null>}
 */
async function ask() {
  try {
    const response = await fetch(stateUrl, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok) return null;
    return response.headers.get("Content-Type")?.includes("json") ? await response.json() : {};
  } catch {
    return null;
  }
}

async function wait() {
  for (;;) {
    await sleep(ASK_EVERY_MS);
    const state = await ask();
    find("#unreached", HTMLElement).hidden = state !== null;
    if (state && !state.words) return state.call;
    for (const [id, text] of Object.entries(state?.words ?? {})) {
      const element = find(`#${id}`, HTMLElement);
      if (element.textContent !== text) element.textContent = text; // A screen reader would repeat it.
    }
  }
}

async function checkSound() {
  find("#silent", HTMLElement).hidden = await allowSound();
}

find("#try-sound", HTMLButtonElement).addEventListener("click", chime);
for (const type of ["click", "keydown"]) addEventListener(type, checkSound);
addEventListener("pagehide", () => navigator.sendBeacon(leaveUrl, new URLSearchParams({ csrf_token: csrf })));

checkSound();
const call = await wait();
if (call) await callBack(call);
// A reload would cost the next page its leave to make a sound, which a click on an earlier page gave.
location.replace(location.pathname + location.search);
