// On the game's page of a party: waits until all are ready. Only someone who can see the page is.

import { callBack } from "../call-back.js";
import { party } from "../party.js";
import { explain, form, reload, say } from "../playing/stage.js";
import { _ } from "../words.js";

export class Company {
  /** @type {"idle" | "ready" | "withdrawn" | "match"} A match may be made before "withdrawn" is heard. */
  #doing = "idle";
  #begin = () => {};

  constructor() {
    party.say("no"); // A page that was reloaded is not ready.
    party.onOutlook((outlook) => this.#take(outlook));
    party.addEventListener("unreached", () => this.#doing === "ready" && say(_("The study cannot be reached. Trying again…")));
    document.addEventListener("visibilitychange", () => this.#withdrawIfHidden());
  }

  /** @param {() => void} begin called once the match is made, unless they have looked away by then */
  whenAllAreReady(begin) {
    [this.#doing, this.#begin] = ["ready", begin];
    party.say("yes");
    this.#withdrawIfHidden();
  }

  /** This page has a match, and follows it to its end. */
  join() {
    this.#doing = "match";
    party.say("match");
  }

  /** The match is another browser's. */
  leave() {
    this.#doing = "idle";
    party.say("no");
  }

  /** @param {boolean} isInPlay */
  setInPlay(isInPlay) {
    party.isInPlay = isInPlay;
    party.say("match");
  }

  #withdrawIfHidden() {
    if (!document.hidden || this.#doing !== "ready") return;
    this.#doing = "withdrawn";
    party.say("no");
    explain({ text: _("You left this tab, so the game waits for you. Please start again when you are ready."), mayRetry: true });
  }

  /** @param {import("../party.js").Outlook & { said: string }} outlook */
  async #take({ state, not_ready, said }) {
    if (this.#doing === "match") return;
    if (state === "playing" && this.#doing !== "idle") {
      form.hidden = true;
      say(_("Get ready"));
      this.join();
      return this.#begin();
    }
    if (state === "over" && document.hidden) await callBack(_("The study goes on"));
    if (state === "over" || state === "moved") return reload({});
    if (this.#doing === "withdrawn" && said === "no") this.#doing = "idle";
    if (this.#doing === "ready") say(_("You are ready. Players who are not ready yet: %(count)s. Please stay on this page.", { count: not_ready }));
  }
}
