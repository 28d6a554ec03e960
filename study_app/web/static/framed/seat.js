// Gets the page its seat in each match of a web game that has a server, and its line to that seat.

import { openLine } from "../../browser-games/line.js";
import { NextGame } from "../playing/next-game.js";
import { Queue } from "../playing/queue.js";
import { answerTo, form, stage } from "../playing/stage.js";
import { _ } from "../words.js";

/** @import { Line } from "../../browser-games/line.js" */

const ASK_AGAIN_MS = 50;

export class Seats {
  /** @type {Map<string, Line>} A line can be opened only once. */
  #lines = new Map();
  /** @type {Promise<unknown> | null} */
  #ahead = null;
  #next;

  /** @param {import("../playing/pause.js").PauseButton} pause */
  constructor(pause) {
    this.#next = new NextGame(stage.dataset.nextUrl ?? "", form, pause);
  }

  /** @returns {Promise<Line | null>} once the live attempt's server is ready; null if it will not be */
  async take() {
    this.#ahead = null;
    const queue = new Queue(_("Get ready"), ASK_AGAIN_MS);
    for (let attempt; (attempt = await answerTo(stage.dataset.stateUrl ?? "")).state !== "over"; await queue.wait(attempt)) {
      if (attempt.state !== "ready") continue;
      queue.leave();
      return this.#lineTo(attempt.url);
    }
    return null;
  }

  /** Has the next match's server started and its delay checked, while this game is being played. */
  prepareNext() {
    const { offered, asked } = this.#next.pause;
    if (offered && !asked.aborted) this.#ahead = this.#next.prepare().then((next) => next && this.#lineTo(next.url));
  }

  /**
   * Gives up the match that was made ready, if there is one.
   * @param {boolean} inParty whether another player's page may have asked for it
   */
  async callOffNext(inParty) {
    await this.#ahead;
    if (inParty) await this.#next.callOff("any");
    else if (this.#ahead && this.#next.attempt) await this.#next.callOff();
  }

  /** @param {string} url */
  #lineTo(url) {
    const line = this.#lines.get(url) ?? openLine(url);
    this.#lines = new Map([[url, line]]);
    return line;
  }
}
