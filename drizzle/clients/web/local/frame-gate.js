// Which of the screen's refreshes a browser game may draw in. It has no clock.
//
// Under a cap, frames are planned at even times, and each is drawn in the refresh nearest its time.
// So the mean rate is the cap's on any screen that is at least so fast. A cap of 60 draws in four of
// every five refreshes at 75 Hz, and in every second or third at 144 Hz.

import { holdMs } from "./frame-jitter.js";

/** @import { LocalImpairments } from "../protocol.js" */

// The plan gives way to the screen by up to this share. So 30 at 59.94 Hz is an even 29.97, with no hitch.
const GIVE = 0.005;

export class FrameGate {
  #lastMs = NaN;
  #plannedMs = -Infinity;
  #frames = 0;
  /** @type {number[]} */
  #dueMs = [];

  /** @param {Pick<LocalImpairments, "frame_cap_fps" | "frame_jitter_ms" | "seed">} local */
  constructor(local) {
    this.local = local;
    this.apartMs = local.frame_cap_fps ? 1000 / local.frame_cap_fps : 0;
  }

  /**
   * Ask once for each refresh, in order.
   * @param {number} timeMs
   */
  admits(timeMs) {
    const { apartMs, local } = this;
    const halfMs = Math.min(timeMs - this.#lastMs, apartMs || Infinity) / 2 || 0;
    this.#lastMs = timeMs;
    if (this.#plannedMs <= timeMs + halfMs) {
      // Frames that a stall has cost are not made up for.
      if (timeMs - this.#plannedMs >= apartMs) this.#plannedMs = timeMs;
      this.#dueMs.push(this.#plannedMs + holdMs(local.frame_jitter_ms, local.seed, this.#frames++));
      const mostMs = GIVE * apartMs;
      this.#plannedMs += apartMs + Math.min(Math.max(timeMs - this.#plannedMs, -mostMs), mostMs);
    }
    const due = this.#dueMs.filter((dueMs) => dueMs <= timeMs + halfMs);
    // Where jitter brings two frames into one refresh, a cap's rate is kept by drawing one in the next.
    this.#dueMs = [...due.slice(1, apartMs ? 2 : 1), ...this.#dueMs.filter((dueMs) => dueMs > timeMs + halfMs)];
    return due.length > 0;
  }
}
