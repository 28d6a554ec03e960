// Plays the two groups of beeps that the check of the sound asks a participant to count.

import { find } from "../elements.js";

const LEAD_S = 0.8; // Wireless headphones lose the first moment while they wake.
const BEEP_S = 0.18;
const APART_S = 0.45;
const PAUSE_S = 1.2;
const PITCHES_HZ = [523, 784];
const FADE_S = 0.01;

/** @param {HTMLElement} box */
export function offerBeeps(box) {
  const counts = String(box.dataset.beeps).split(",").map(Number);
  // The note stays as long for few beeps as for many, so that their number cannot be seen.
  const longestS = LEAD_S + PAUSE_S + counts.length * Number(box.dataset.most) * APART_S;
  const note = find("#playing", HTMLElement, box);
  /** @type {AudioContext | undefined} */
  let audio;
  let noting = 0;

  find("button", HTMLButtonElement, box).addEventListener("click", () => {
    audio?.close();
    audio = new AudioContext();
    let at = audio.currentTime + LEAD_S;
    for (const [group, count] of counts.entries()) {
      for (let beep = 0; beep < count; beep++, at += APART_S) playBeep(audio, at, PITCHES_HZ[group]);
      at += PAUSE_S;
    }
    note.hidden = false;
    clearTimeout(noting);
    noting = setTimeout(() => (note.hidden = true), 1000 * longestS);
  });
}

/**
 * @param {AudioContext} audio
 * @param {number} at
 * @param {number} frequency
 */
function playBeep(audio, at, frequency) {
  const [tone, level, until] = [new OscillatorNode(audio, { frequency }), new GainNode(audio), at + BEEP_S];
  level.gain.setValueAtTime(0, at).linearRampToValueAtTime(0.2, at + FADE_S).setValueAtTime(0.2, until - FADE_S).linearRampToValueAtTime(0, until);
  tone.connect(level).connect(audio.destination);
  tone.start(at);
  tone.stop(until);
}
