// Delays all of a game's sound that can be delayed, and counts the rest.

import { delayElements } from "./elements.js";
import { Lines } from "./lines.js";

/**
 * @param {number} lagMs
 * @param {import("../link.js").Link} link
 */
export function delaySound(lagMs, link) {
  const lines = new Lines(lagMs, link);
  delayElements(lines);
  // The system speaks by itself, where no script can reach the signal.
  const speech = window.SpeechSynthesis?.prototype;
  if (speech) {
    speech.speak = new Proxy(speech.speak, {
      apply(real, target, all) {
        Reflect.apply(real, target, all);
        if (all[0].text.trim() && all[0].volume) lines.missed();
      },
    });
  }
  return lines;
}
