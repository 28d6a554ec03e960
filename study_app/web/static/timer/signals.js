// Reaches someone who is looking at another screen, and keeps this one from going to sleep.

/** @type {AudioContext | undefined} */
let audio;

/** A browser allows sound only after a press, and a tablet takes it away again while it sleeps. */
export function allowSound() {
  audio ??= new AudioContext();
  audio.resume().catch(() => {});
}

/** @param {number[]} pitchesHz tones that follow each other */
export function signal(pitchesHz) {
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(pitchesHz.flatMap(() => [250, 100]));
  // Tones that waited for a press would sound at the wrong time.
  if (audio?.state !== "running") return;
  for (const [index, frequency] of pitchesHz.entries()) {
    const at = audio.currentTime + 0.35 * index;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0 })];
    volume.gain.setTargetAtTime(0.5, at, 0.005);
    volume.gain.setTargetAtTime(0, at + 0.25, 0.02);
    tone.connect(volume).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 0.35);
  }
}

/** Browsers offer this only at an https or localhost address, and end it when the page is hidden. */
export function keepAwake() {
  const ask = () => document.hidden || navigator.wakeLock?.request("screen").catch(() => {});
  document.addEventListener("visibilitychange", ask);
  ask();
}
