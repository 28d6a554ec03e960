// Puts a slider in the place of a box for a number. The box stays in the form, and holds the answer.
//
// A browser's slider always has a value. So this one has no name, and shows no handle, and its value
// reaches the box only once it has been touched.

import { find } from "../elements.js";
import { readNumber } from "./numerals.js";
import { _ } from "../words.js";

const TOUCHING_KEYS = /^( |Arrow.*|Page(Up|Down)|Home|End)$/;

/** @param {Element} slider */
export function makeSlider(slider) {
  const box = find("[type=text]", HTMLInputElement, slider);
  const range = find("[type=range]", HTMLInputElement, slider);
  const none = /** @type {HTMLInputElement | null} */ (slider.querySelector("[type=radio]"));
  const shown = slider.querySelector(".value");
  const { required } = box;

  function show() {
    // The box may hold what was typed into it before this script ran. A slider rounds to its nearest stop.
    const typed = readNumber(box.value);
    range.value = String(typed);
    const untouched = Number(range.value) !== typed;
    box.value = untouched ? "" : range.value;
    if (untouched) range.value = String((Number(range.min) + Number(range.max)) / 2);
    range.classList.toggle("untouched", untouched);
    range.ariaValueText = untouched ? _("Not answered yet") : null;
    range.setCustomValidity(untouched && required ? _("Please answer this.") : "");
    // The page's other numbers have these digits too.
    const number = typed.toLocaleString(document.documentElement.lang, { maximumFractionDigits: 10, numberingSystem: "latn" });
    if (shown) shown.textContent = untouched ? "" : number;
    if (none && !untouched) none.checked = false;
  }

  /** @param {string} value */
  function answer(value) {
    box.value = value;
    show();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  box.required = false;
  range.id = box.id; // An error's link leads here.
  box.removeAttribute("id");
  for (const part of slider.children) part.toggleAttribute("hidden");
  show();

  // A click or a key that leaves the value where it was is an answer too, but gives no input event.
  for (const type of ["input", "click"]) range.addEventListener(type, () => answer(range.value));
  range.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !TOUCHING_KEYS.test(event.key)) return;
    if (event.key === " ") event.preventDefault();
    answer(range.value);
  });
  box.addEventListener("change", show);
  none?.addEventListener("input", () => answer(""));
}
