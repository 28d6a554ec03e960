// Keeps the whole game in view. The stylesheet scales it to the window, so what is left is to
// scroll to it, and to notice when scaling is not enough.

import { _ } from "../words.js";

const NARROWEST_PX = 320; // of the screen's own pixels, which gives each of the 80 columns four

/**
 * @param {HTMLElement} picture
 * @returns {string | null} what the participant must do before the game can start, if anything
 */
export function whyNotInView(picture) {
  const { width, height } = picture.getBoundingClientRect();
  // Zooming in with two fingers shrinks what is visible, and the stylesheet cannot know of it.
  if (visualViewport && (width > visualViewport.width + 1 || height > visualViewport.height + 1)) {
    return _("Part of the game would be out of view. Please zoom out, then try again.");
  }
  if (width * devicePixelRatio < NARROWEST_PX) {
    return _("This window is too small for the game. Please make it larger, then try again.");
  }
  return null;
}

/**
 * Scrolls to the game, and holds the page there until `signal` aborts.
 * @param {HTMLElement} stage
 * @param {HTMLElement} picture
 * @param {AbortSignal} signal
 */
export function keepInView(stage, picture, signal) {
  const show = () => picture.scrollIntoView({ block: "nearest", inline: "nearest" });
  stage.classList.add("playing");
  show();
  for (const type of ["resize", "scroll"]) addEventListener(type, show, { signal });
  signal.addEventListener("abort", () => stage.classList.remove("playing"));
}
