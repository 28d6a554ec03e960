// Counts a rest down. The page works without this, and the server keeps the time.

import { find } from "../elements.js";
import { _ } from "../words.js";

const note = find("#wait", HTMLElement);
const button = find("#answers button", HTMLButtonElement);
const end = performance.now() + 1000 * Number(note.dataset.seconds);

function show() {
  const left = end - performance.now();
  button.disabled = left > 0;
  if (left > 0) {
    note.textContent = _("You can go on in %(seconds)s s.", { seconds: Math.ceil(left / 1000) });
    setTimeout(show, left % 1000);
  } else {
    note.setAttribute("role", "status");
    note.textContent = _("You can go on when you are ready.");
  }
}

show();
