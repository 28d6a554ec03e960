// Holds the events of all devices for the input lag, in one order, and logs how long each waited.
// A press comes as soon as it is due. Moves come as a browser gives them: before a frame, or before a press.

import { InputLag } from "../../../../clients/web/local/input-lag.js";
import { wakeAt } from "../../../../clients/web/local/wake.js";

/** @import { Given, Link } from "../link.js" */
/** @import { Sample } from "./moves.js" */
/**
 * @typedef {object} Held
 * @property {(samples: Sample[], log: (given: Given | null) => void) => void} deliver
 * @property {string} [stream] Those of one stream that are due together are delivered as one.
 * @property {Sample} [sample]
 */

export class DelayQueue {
  /** @type {InputLag<Held>} */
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
    const dueMs = this.#lag.hold(atMs, { deliver: (_, log) => (log(given), deliver()) });
    if (this.#dueMs.push(dueMs) === 1) this.#wake();
  }

  /**
   * @param {number} atMs
   * @param {Held & { stream: string }} move
   */
  holdMove(atMs, move) {
    this.#lag.hold(atMs, move, (held) => held.stream !== undefined);
  }

  /** Delivers whatever is due. */
  release() {
    /** @type {Map<string, { atMs: number, move: Held, samples: Sample[] }>} in the order of their last samples */
    const streams = new Map();
    const deliverMoves = () => {
      for (const { atMs, move, samples } of streams.values()) this.#deliver(atMs, move, samples);
      streams.clear();
    };
    for (const { atMs, event } of this.#lag.release(performance.now())) {
      const { stream, sample } = event;
      if (stream && sample) {
        const samples = streams.get(stream)?.samples ?? [];
        samples.push(sample);
        streams.delete(stream);
        streams.set(stream, { atMs, move: event, samples });
      } else {
        if (stream === undefined) deliverMoves();
        this.#deliver(atMs, event, []);
      }
    }
    deliverMoves();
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

  /**
   * @param {number} atMs
   * @param {Held} held
   * @param {Sample[]} samples
   */
  #deliver(atMs, { deliver }, samples) {
    if (this.#isStopped) return;
    const nowMs = performance.now();
    deliver(samples, (given) => given && this.link.batch.inputs.push([performance.timeOrigin + nowMs, nowMs - atMs, ...given]));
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
