// Tests the keyboard, the mouse, the frame rate, the round trip, the video decoder and the sound.
// The server decides whether the results are good enough for the study.

import { ownRoundTrip } from "../../client/echo.js";
import { canPlayVideo } from "../../client/streams.js";
import { offerBeeps } from "./beeps.js";
import { find } from "../elements.js";
import { _ } from "../words.js";

const COUNTING_MS = 2000;
const form = find("#check", HTMLFormElement);
const button = find("[type=submit]", HTMLButtonElement, form);
const sound = document.getElementById("sound");

/** @param {string} name */
const field = (name) => find(`[name=${name}]`, HTMLInputElement, form);

/** @returns {Promise<number>} */
const nextFrame = () => new Promise(requestAnimationFrame);

/**
 * Marks an item of the checklist as done. After the last one, the participant can continue.
 * @param {Element} item
 * @param {string} text
 */
function markDone(item, text) {
  item.classList.add("done");
  find("span", HTMLElement, item).textContent = text;
  if (form.querySelector("li:not(.done)")) return;
  field("keyboard").value = String(form.querySelector("[data-key]") !== null);
  button.disabled = false;
  if (!sound) button.focus();
  else if (!sound.contains(document.activeElement)) find("button", HTMLButtonElement, sound).focus();
}

/**
 * A hidden tab gets no frames and its timers run slowly. If the tab was hidden during a
 * measurement, the measurement is taken again.
 * @param {string} name
 * @param {() => Promise<number | boolean | null>} take
 */
async function measure(name, take) {
  let value, wasHidden;
  document.addEventListener("visibilitychange", () => (wasHidden = true));
  do {
    await nextFrame();
    wasHidden = false;
    value = await take();
  } while (wasHidden);
  field(name).value = String(value ?? "");
  markDone(find(`#${name}`, HTMLElement), _("measured"));
}

async function frameRate() {
  const first = await nextFrame();
  let [frames, last] = [0, first];
  for (; last - first < COUNTING_MS; frames++) last = await nextFrame();
  return Math.round((10000 * frames) / (last - first)) / 10;
}

// After a failed check, the page gives advice. Wait until the participant has followed it and
// asks for another check.
const again = document.getElementById("again");
if (again) {
  await new Promise((resolve) => again.addEventListener("click", resolve));
  again.remove();
  find("#steps", HTMLElement).hidden = button.hidden = false;
}

addEventListener("keydown", (event) => {
  const item = form.querySelector(`[data-key="${CSS.escape(event.code)}"]:not(.done)`);
  // The last key moves the focus to the button. If that key is Space, it must not press the button.
  if (item || (event.repeat && event.code === "Space")) event.preventDefault();
  if (item) markDone(item, _("seen"));
});

if (sound) offerBeeps(sound);

const mouse = document.getElementById("mouse");
if (mouse) {
  const see = () => {
    if (field("mouse").value) return;
    field("mouse").value = "true";
    markDone(mouse, _("seen"));
  };
  // Some phones claim a fine pointer, so where there is a touch screen a mouse has to move.
  if (!navigator.maxTouchPoints && matchMedia("(pointer: fine)").matches) see();
  addEventListener("pointermove", (event) => event.pointerType === "mouse" && see());
}

if (document.getElementById("video")) await measure("video", canPlayVideo);
if (form.dataset.origin) await measure("rtt_ms", () => ownRoundTrip(`${form.dataset.origin}/echo`));
await measure("frame_rate_fps", frameRate);
