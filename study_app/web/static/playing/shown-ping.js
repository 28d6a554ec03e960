// Shows a game's ping, which the study makes up, and tells the study how many readings were on screen.

import { find } from "../elements.js";
import { fieldsOf } from "./game-request.js";
import { _ } from "../words.js";

const EACH_MS = 1000;
const line = document.getElementById("ping"); // Only a study that shows a ping has it.

/** The page's address for this already has a query, which says whose page it is. @param {string | number} [attempt] */
function urlOf(attempt) {
  const url = new URL(line?.dataset.url ?? "", location.href);
  if (attempt) url.searchParams.set("attempt", String(attempt));
  return url;
}

export class ShownPing {
  /** @type {AbortController | null} */
  #showing = null;

  /** @param {{ attempt?: number, readings?: number[], shown?: number }} game `shown` counts those before a reload */
  constructor({ attempt = 0, readings = [], shown = 0 }) {
    this.attempt = attempt;
    this.readings = readings;
    this.shown = shown;
  }

  /**
   * It asks in every condition, so that no game starts sooner. A game that gets no answer shows none, and is flagged.
   * @param {string} [attempt] unless it is the live one at the participant's step
   */
  static async of(attempt) {
    const answer = line && fetch(urlOf(attempt)).then((response) => response.json());
    return new ShownPing((await answer?.catch(() => null)) ?? {});
  }

  show() {
    if (!line || !this.readings.length || this.#showing) return;
    const { signal } = (this.#showing = new AbortController());
    const next = () => {
      if (document.hidden) return; // as behind a game that has a window of its own
      const reading = this.readings[this.shown++ % this.readings.length];
      line.textContent = _("Ping: %(time)s ms", { time: String(reading) });
    };
    const timer = setInterval(next, EACH_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    addEventListener("pagehide", () => this.hide(), { signal });
    next();
  }

  async hide() {
    if (!line || !this.#showing) return;
    this.#showing.abort();
    this.#showing = null;
    line.textContent = "";
    const body = fieldsOf(find("#start", HTMLFormElement));
    body.set("shown", String(this.shown));
    await fetch(urlOf(this.attempt), { method: "POST", body, keepalive: true }).catch(() => {});
  }
}
