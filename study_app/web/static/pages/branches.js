// Shows and hides the questions that depend on answers further up the page. The server decides
// which count, so without this script they all show, each with a line that says when to answer it.

import { readNumber } from "./numerals.js";
import { _ } from "../words.js";

/** @typedef {(string | number)[] | { min?: number, max?: number }} Answers */

const plain = (/** @type {unknown} */ text) => String(text).toLowerCase().trim().split(/\s+/).join(" ");

/**
 * Whether what a field holds is among a rule's answers. It is null if only the server can tell.
 * @param {string} type of the field
 * @param {string} value
 * @param {Answers} answers
 */
export function matches(type, value, answers) {
  if (!value.trim()) return false;
  if (Array.isArray(answers)) {
    if (type === "textarea") return answers.map(plain).includes(plain(value));
    if (typeof answers[0] === "string") return answers.includes(value);
  }
  const number = readNumber(value);
  if (Number.isNaN(number)) return /\p{Nd}/u.test(value) ? null : false;
  if (Array.isArray(answers)) return answers.includes(number);
  return (answers.min ?? -Infinity) <= number && number <= (answers.max ?? Infinity);
}

/** @param {ParentNode} part */
const fieldsIn = (part, which = "input, textarea") => /** @type {HTMLInputElement[]} */ ([...part.querySelectorAll(which)]);

/**
 * Call it before anything else reads whether a field is required. Without it, none of a branch is.
 * @param {HTMLFormElement} form
 */
export function followBranches(form) {
  const branches = /** @type {HTMLElement[]} */ ([...form.querySelectorAll("[data-show-if]")]);
  if (!branches.length) return;
  const status = Object.assign(document.createElement("p"), { className: "spoken", role: "status" });
  form.append(status);
  for (const field of fieldsIn(form, "[data-required] [name]:not([type=checkbox])")) field.required = true;
  const rulesOf = (/** @type {HTMLElement} */ branch) =>
    Object.entries(/** @type {Record<string, Answers>} */ (JSON.parse(branch.dataset.showIf ?? "{}")));
  // The server has asked for these, so they show until an answer that decides a branch changes.
  const wanted = new Set(branches.filter((each) => each.matches(".refused")));

  /** @param {[string, Answers]} rule */
  function verdict([name, answers]) {
    const given = fieldsIn(form, `[name="${name}"]:enabled`).filter((each) => each.checked || !each.matches("[type=radio], [type=checkbox]"));
    const found = given.map((each) => matches(each.type, each.value, answers));
    return found.includes(null) ? null : found.includes(true);
  }

  /** Returns whether any question has appeared. */
  function update() {
    const before = branches.filter((each) => each.hidden);
    for (const branch of branches) {
      const verdicts = rulesOf(branch).map(verdict);
      branch.hidden = verdicts.includes(false) && !wanted.has(branch);
      branch.classList.toggle("decided", !verdicts.includes(null));
      branch.classList.add("followed");
      // A disabled field is neither sent nor checked, and keeps its answer in case it shows again.
      for (const field of fieldsIn(branch)) field.disabled = Boolean(branch.hidden);
    }
    for (const table of form.querySelectorAll("table")) table.hidden = !table.querySelector(".question:not([hidden])");
    return before.some((each) => !each.hidden);
  }

  form.addEventListener("input", (event) => {
    const { name } = /** @type {HTMLInputElement} */ (event.target);
    if (!name) return; // A slider's box has the name, and its own event.
    if (branches.some((each) => rulesOf(each).some(([on]) => on === name))) wanted.clear();
    status.textContent = update() ? _("There is a further question below.") : "";
  });
  form.addEventListener("change", update, true); // A draft fills a field without bubbling.
  update();
}
