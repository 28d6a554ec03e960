// Helps with a page of questions. The page works without this, and the server judges every answer.

import { followBranches } from "./branches.js";
import { keepDraft } from "../draft.js";
import { find } from "../elements.js";
import { makeSlider } from "./slider.js";
import { _ } from "../words.js";

const form = find("#answers", HTMLFormElement);

/**
 * The field that takes the focus.
 * @param {Element} question
 */
const firstField = (question) =>
  /** @type {HTMLInputElement} */ (question.querySelector("[type=range]") ?? question.querySelector("[name]"));

/** @param {Element} question */
function isOpen(question) {
  if (question.querySelector(":checked")) return false;
  const field = /** @type {HTMLInputElement} */ (question.querySelector("[name]"));
  return ["radio", "checkbox"].includes(field.type) || !field.value.trim();
}

/**
 * Enter sends the form only from the last question, once all have an answer, and never from a box
 * that is one of several to tick. Otherwise it goes to the next open question, or to the button.
 * @param {KeyboardEvent} event
 */
function onEnter(event) {
  const field = event.target;
  if (event.key !== "Enter" || event.isComposing || event.defaultPrevented) return;
  if (!(field instanceof HTMLInputElement)) return;
  const questions = [...form.querySelectorAll(".question:not([hidden])")];
  const later = questions.slice(questions.findIndex((each) => each.contains(field)) + 1);
  if (!later.length && !questions.some(isOpen) && field.type !== "checkbox") return;
  event.preventDefault();
  if (event.repeat) return;
  const next = later.find(isOpen) ?? questions.find((each) => isOpen(each) && !firstField(each).validity.valid);
  (next ? firstField(next) : find("button", HTMLButtonElement, form)).focus();
}

/**
 * Shows a text's length once it nears the limit.
 * @param {HTMLTextAreaElement} field
 */
function showLength(field) {
  // Like the server, this counts code points, and a line break as one.
  const [length, most] = [[...field.value].length, Number(field.dataset.most)];
  const note = find(".length", HTMLElement, field.parentElement ?? form);
  const text =
    length > most
      ? _("This has %(length)s of at most %(most)s characters. Please shorten it.", { length, most })
      : _("This has %(length)s of at most %(most)s characters.", { length, most });
  note.textContent = length > 0.9 * most ? text : "";
  // The server refuses a text that is too long, but one this long might not even reach it.
  field.setCustomValidity(length > 5 * most ? text : "");
}

keepDraft(form);
followBranches(form);
form.querySelectorAll(".slider").forEach(makeSlider);
form.addEventListener("keydown", onEnter);
// An Enter that has just moved the focus to the button must not press it by repeating.
find("button", HTMLButtonElement, form).addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});
for (const field of form.querySelectorAll("textarea")) {
  for (const type of ["input", "change"]) field.addEventListener(type, () => showLength(field));
  showLength(field);
}
