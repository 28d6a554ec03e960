// Lets the participant pause between games that follow one another by themselves.

import { find } from "../elements.js";
import { _ } from "../words.js";

export class PauseButton {
  row = find("#pause", HTMLElement);
  #asking = new AbortController();
  /** It aborts when a pause is asked for. */
  asked = this.#asking.signal;
  /** Whether another game follows the one that is under way. */
  offered = false;

  /** @param {boolean} inBrowser false if the game has a window of its own, which takes the focus */
  constructor(inBrowser) {
    const ask = () => this.ask();
    find("button", HTMLButtonElement, this.row).addEventListener("click", ask);
    addEventListener("keydown", (event) => event.key === "Escape" && ask());
    // No game may start while the participant is elsewhere.
    addEventListener("pagehide", ask);
    // Firefox says where the focus has gone only after the event.
    const askUnlessInGame = () => document.activeElement instanceof HTMLIFrameElement || ask();
    if (inBrowser) addEventListener("blur", () => setTimeout(askUnlessInGame));
  }

  /** @param {boolean} offered */
  offer(offered) {
    this.offered = offered;
    this.row.hidden = !offered;
  }

  ask() {
    if (!this.offered) return;
    find("button", HTMLButtonElement, this.row).hidden = true;
    find("[role=status]", HTMLElement, this.row).textContent = _("The study will pause after this game.");
    this.#asking.abort();
  }
}
