// Tells the study how a browser game's trial goes, whatever becomes of the connection or of this page.
//
// By the trial's note, a page that is loaded later can tell a game in another tab from one that was
// closed, and can send a log that waits.

import { pause, say } from "../playing/stage.js";
import { REPORT_PATH, asForm, asText, deliver, forget, keep, post } from "./trial-notes.js";
import { _ } from "../words.js";

/** @import { Fields } from "./trial-notes.js" */

const [BEAT_MS, ASK_AGAIN_MS] = [500, 30];

/**
 * Tries until the study answers.
 * @param {Fields} fields
 */
async function insist(fields) {
  for (;;) {
    try {
      return await post(fields);
    } catch {
      say(
        fields.log
          ? _("The study cannot be reached. Your result is kept, and is sent as soon as it can be. Please stay on this page.")
          : _("The study cannot be reached. Trying again…"),
      );
      await pause(1000);
    }
  }
}

export class TrialReport {
  #begun = false;
  #watching = new AbortController();

  /** @param {string} ticket */
  constructor(ticket) {
    this.ticket = ticket;
  }

  /** Until its log is safe, other tabs leave the trial alone, and closing this one ends it. */
  watch() {
    const { ticket } = this;
    const beat = () => keep({ ticket, at: Date.now(), begun: this.#begun });
    const timer = setInterval(beat, BEAT_MS);
    const onClose = () => {
      this.#watching.abort();
      keep({ ticket, begun: this.#begun });
      navigator.sendBeacon(REPORT_PATH, asForm(this.#fields({ closed: "" })));
    };
    beat();
    this.#watching.signal.addEventListener("abort", () => clearInterval(timer));
    addEventListener("pagehide", onClose, { signal: this.#watching.signal });
  }

  /** If this news is lost, the log or the note has it too. */
  begin() {
    this.#begun = true;
    post(this.#fields({})).catch(() => {});
  }

  /** @param {boolean} begun */
  async close(begun) {
    this.#begun = begun;
    this.#watching.abort();
    await insist(this.#fields({ closed: "" }));
    forget(this.ticket);
  }

  /**
   * A log that does not fit into the browser's storage is safe only while this page stays open.
   * @param {Blob} log
   */
  async send(log) {
    if (keep({ ticket: this.ticket, log: await asText(log) })) this.#watching.abort();
    const reply = await deliver(this.ticket, log, insist);
    this.#watching.abort();
    return reply.pending ? this.outcome() : reply;
  }

  /** Waits until the attempt has ended. A game's server may take a moment longer than its page. */
  async outcome() {
    this.#watching.abort();
    for (let waitMs = ASK_AGAIN_MS; ; waitMs = Math.min(1.2 * waitMs, BEAT_MS)) {
      await pause(waitMs);
      const reply = await insist({ ticket: this.ticket, outcome: "" });
      if (!reply.pending) return reply;
    }
  }

  /** @param {Fields} more */
  #fields(more) {
    return { ticket: this.ticket, ...(this.#begun && { begun: "" }), ...more };
  }
}
