// Holds the events of all devices for the input lag, in one order, and logs how long each waited.

import { InputLag } from "../../../clients/web/local/input-lag.js";
import { wakeAt } from "../../../clients/web/local/wake.js";

/** @import { Given, Link } from "./link.js" */

export class DelayQueue {
  /** @type {InputLag<{ deliver: () => void, given: Given | null }>} */
  #lag;
  /** @type {number[]} */
  #dueMs = [];
  #isStopped = false;
  nextRefreshMs = NaN;

  /**
   * @param {number} lagMs
   * @param {Link} link
   */
  constructor(lagMs, link) {
    this.#lag = new InputLag(lagMs);
    this.link = link;
  }

  /**
   * @param {number} atMs when the device gave it
   * @param {() => void} deliver
   * @param {Given | null} given what to log. One press causes several events, and only one is logged.
   */
  hold(atMs, deliver, given) {
    if (this.#dueMs.push(this.#lag.hold(atMs, { deliver, given })) === 1) this.#wake();
  }

  /** Delivers whatever is due. */
  release() {
    for (const { atMs, event } of this.#lag.release(performance.now())) {
      if (this.#isStopped) return;
      const nowMs = performance.now();
      if (event.given) this.link.batch.inputs.push([performance.timeOrigin + nowMs, nowMs - atMs, ...event.given]);
      event.deliver();
    }
  }

  /**
   * After a press or a release, Chromium runs no timer and no message until its next frame. So this
   * waits, within that event, for whatever falls due before then.
   */
  releaseUntilRefresh() {
    for (const dueMs of this.#dueMs.filter((each) => each < this.nextRefreshMs)) {
      while (performance.now() < dueMs);
      this.release();
    }
  }

  stop() {
    this.#isStopped = true;
  }

  /** Waking on time is costly, so only one timer runs. */
  #wake() {
    wakeAt(this.#dueMs[0], () => {
      const nowMs = performance.now();
      this.release();
      this.#dueMs = this.#dueMs.filter((dueMs) => dueMs > nowMs);
      if (this.#dueMs.length) this.#wake();
    });
  }
}
