// Renames the keys in the instructions to what is printed on this keyboard. Only Chromium tells
// that, and only at an https or localhost address. Elsewhere a note says where the keys are.

import { find } from "../elements.js";
import { describePlaces, lettersIn, printedAt } from "./key-names.js";

/** @typedef {{ keyboard?: { getLayoutMap(): Promise<ReadonlyMap<string, string>> } }} WithLayout */

const { keyboard } = /** @type {WithLayout} */ (navigator);
const layout = (await keyboard?.getLayoutMap().catch(() => null)) ?? new Map();
/** @type {string[]} */
const unknown = [];
for (const code of document.querySelectorAll("main code")) {
  const letters = lettersIn(code.textContent ?? "");
  const printed = letters.map((letter) => printedAt(letter, layout));
  if (printed.includes(undefined)) unknown.push(...letters);
  else if (letters.length) code.textContent = printed.join("");
}
if (unknown.length) {
  const note = Object.assign(document.createElement("p"), { className: "notice", textContent: describePlaces(unknown) });
  find("main form", HTMLElement).before(note);
}
