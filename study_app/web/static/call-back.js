// Calls someone back to a tab that they have left: with a chime, and with its title until they look.
//
// The page usually moves on just then. So the call is noted for this tab, and each page of a study
// of several players loads this file and takes it up.

import { sleep } from "./steady-timer.js";

const NOTE = `call ${import.meta.url}`;
const BLINK_MS = 1000;
const CHIME_HZ = [660, 880, 1320];
const TONE_S = 0.22;

/** @type {AudioContext | undefined} */
let audio;
/** @type {{ text: string, usualTitle: string } | null} */
let call = null;

const isLookedAt = () => !document.hidden && document.hasFocus();

/** @template T @param {() => T} action */
function withStorage(action) {
  try {
    return action();
  } catch {
    return null; // Storage is forbidden. The call then ends with its page.
  }
}

/**
 * Resolves to whether the browser lets this page make a sound. Some do only after a click or a key
 * on this very page, so call it then.
 */
export async function allowSound() {
  audio ??= new AudioContext();
  await Promise.race([audio.resume(), sleep(500)]); // A refusal is never answered.
  return audio.state === "running";
}

/** Resolves when it has been heard, so that leaving the page does not cut it off. */
export async function chime() {
  if (!(await allowSound()) || !audio) return;
  for (const [index, frequency] of CHIME_HZ.entries()) {
    const at = audio.currentTime + index * TONE_S;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.3, at).exponentialRampToValueAtTime(0.01, at + TONE_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(at);
    tone.stop(at + TONE_S);
  }
  await sleep(1000 * TONE_S * (CHIME_HZ.length + 1));
}

/** @param {string} text */
async function callByTitle(text) {
  if (isLookedAt()) return stopCalling();
  withStorage(() => sessionStorage.setItem(NOTE, text));
  const own = (call = { text, usualTitle: call?.usualTitle ?? document.title });
  for (let lit = true; call === own; lit = !lit) {
    document.title = `${lit ? "●" : "○"} ${text}`;
    await sleep(BLINK_MS);
    if (isLookedAt()) stopCalling(); // A game's frame may have taken the focus, unheard by this window.
  }
}

/** Gives the tab its usual title back. */
export function stopCalling() {
  withStorage(() => sessionStorage.removeItem(NOTE));
  if (call) document.title = call.usualTitle;
  call = null;
}

/**
 * Resolves when the chime is over. The title calls only if the tab is not being looked at.
 * @param {string} text for the title, in the study's language
 */
export async function callBack(text) {
  callByTitle(text);
  await chime().catch(() => {}); // A computer with no sound still goes on.
}

addEventListener("focus", stopCalling);
const noted = withStorage(() => sessionStorage.getItem(NOTE));
if (noted) callByTitle(noted);
