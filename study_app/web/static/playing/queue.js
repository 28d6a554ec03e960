// Waits for a game's server, and says so if the study is busy.

import { pause, say } from "./stage.js";
import { _ } from "../words.js";

/**
 * What the study says about an attempt. `place` is its place in the queue.
 * @typedef {{ state: "waiting", place: number | null }
 *   | { state: "ready", url: string }
 *   | { state: "playing" | "over" }} AttemptState
 */

const FRONT_OF_THE_QUEUE = 4;
const SILENT_MS = 2000;

export class Queue {
  began = performance.now();
  #wasTold = false;

  /**
   * @param {string} usualText what the page says unless it is in the queue
   * @param {number} leastMs between two asks
   */
  constructor(usualText, leastMs) {
    this.usualText = usualText;
    this.leastMs = leastMs;
  }

  /**
   * Resolves when it is time to ask again. A long wait means a busy machine, and asking often would
   * slow the games that are running.
   * @param {AttemptState} attempt
   */
  async wait(attempt) {
    const waitedMs = attempt.state === "waiting" ? performance.now() - this.began : 0;
    const place = (attempt.state === "waiting" && waitedMs > SILENT_MS && attempt.place) || 0;
    if (place) say(_("The study is busy. You are number %(place)s in the queue, and your game starts by itself. Please stay on this page.", { place }));
    else if (this.#wasTold) say(this.usualText);
    this.#wasTold = place > 0;
    await pause(Math.max(this.leastMs, Math.min(waitedMs / 4, place > FRONT_OF_THE_QUEUE ? 3000 : 1000)));
  }

  /** The wait is over. */
  leave() {
    if (this.#wasTold) say(this.usualText);
    this.#wasTold = false;
  }
}
