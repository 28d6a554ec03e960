// Asks for the game that follows the one under way, so that its server is ready by its turn.

import { fieldsOf } from "./game-request.js";

/**
 * The game that comes next, and what the page shows during it. `leads_on` is true if yet another follows it.
 * @typedef {{ heading: string, progress: number, leads_on: boolean, url: string }} Upcoming
 */

const POLL_MS = 100;

export class NextGame {
  /** The attempt that was requested last. */
  attempt = "";

  /**
   * @param {string} url where it is requested
   * @param {HTMLFormElement} form
   * @param {import("./pause.js").PauseButton} pause
   */
  constructor(url, form, pause) {
    this.url = url;
    this.form = form;
    this.pause = pause;
  }

  /** @returns {Promise<Upcoming | null>} once the next game's server is ready; null if it will not be */
  async prepare() {
    this.attempt = "";
    try {
      const upcoming = await (await fetch(this.url, { method: "POST", body: fieldsOf(this.form) })).json();
      this.attempt = String(upcoming?.attempt ?? "");
      while (upcoming) {
        const { state, url } = await (await fetch(upcoming.state_url)).json();
        if (state === "over" || this.pause.asked.aborted) break;
        if (state === "ready") return { ...upcoming, url };
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    } catch {
      // The study cannot be reached. The page that follows this game explains whatever is wrong.
    }
    return null;
  }

  async callOff(attempt = this.attempt) {
    const body = fieldsOf(this.form);
    body.set("call_off", attempt);
    // If this fails, the game's server gives up by itself when it has no client.
    await fetch(this.url, { method: "POST", body, keepalive: true }).catch(() => {});
  }
}
