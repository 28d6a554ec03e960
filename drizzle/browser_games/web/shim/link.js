// The shim's messages to the host. What is logged goes in batches, so that it costs a frame little.

/** @import { LocalImpairments } from "../../../clients/web/protocol.js" */
/** @typedef {string | number | boolean | null} Value */
/**
 * What the shim is told, in the frame's name. That is the one thing that it can read at once, and
 * that is not in an address. `carried` is what an earlier page of the same trial left.
 * @typedef {object} Trial
 * @property {number} seed
 * @property {number} seconds
 * @property {Record<string, Value>} options
 * @property {LocalImpairments} local
 * @property {"auto" | "ready"} start
 * @property {boolean} has_server
 * @property {number} settle_ms
 * @property {number} seat from 1
 * @property {number} players
 * @property {number} bots how many of them the server plays
 * @property {Record<string, string>} [copies]
 * @property {string[]} [server_names]
 * @property {boolean} [isChecked] whether `check --play` is the player
 * @property {string} [folder] the address of the game's files, in a frame that has no origin
 * @property {string} [key] marks its messages. One from a page that is being left has no sender.
 * @property {{ beganAt?: number, isUncovered: boolean, draws: number, stored: [string, string][][] }} [carried]
 */
/**
 * What was done, which key or button, whether it went down, where, how far, and with what.
 * @typedef {[kind: string, name: string | null, pressed: boolean | null, x?: number | null,
 *   y?: number | null, dx?: number | null, dy?: number | null, pointerType?: string | null]} Given
 */
/**
 * What has happened since the last batch. drizzle/browser_games/log.py describes each part.
 * @typedef {object} Batch
 * @property {[at: number, name: string, fields: Record<string, Value>][]} events
 * @property {[at: number, lagMs: number, ...Given][]} inputs
 * @property {number[]} frames
 * @property {number[]} refreshes_ms
 * @property {number[]} sound_lags_ms
 * @property {number[]} sound_outputs_ms
 * @property {Record<string, Value>} metrics
 * @property {Record<string, number>} counts
 * @property {number} gap_max_ms
 * @property {number} [score]
 * @property {string} [error]
 */
/**
 * @typedef {{ type: "began", at: number }
 *   | { type: "ended", at: number, reason: string }
 *   | { type: "failed", reason: "bad_results", detail: string }
 *   | { type: "failing", detail: string }
 *   | { type: "drew" | "reached" | "uncovered" }
 *   | { type: "settled" | "loaded" | "unloaded" | "idle" }
 *   | { type: "blocked" | "missing", url: string }
 *   | { type: "batch", batch: Batch }
 *   | { type: "needs", width: number, height: number }
 *   | { type: "download", url: string }
 *   | { type: "input", how: "listens" | "heard" }
 *   | { type: "escape" | "focus" | "blur" }} FromShim
 */
/**
 * "wait" says that another seat is still getting ready, and "settled" and "start" that all have come so far.
 * @typedef {{ type: "wait" } | { type: "settled" } | { type: "start", agoMs: number } | { type: "end", reason: string }} ToShim
 */

export const NAME_PREFIX = "drizzle:";
const BATCH_MS = 250;

/** Milliseconds on a clock that all pages of a trial share. */
export const clock = () => performance.timeOrigin + performance.now();

/** @returns {Batch} */
export function emptyBatch() {
  return { events: [], inputs: [], frames: [], refreshes_ms: [], sound_lags_ms: [], sound_outputs_ms: [], metrics: {}, counts: {}, gap_max_ms: 0 };
}

export class Link {
  batch = emptyBatch();
  #host = parent; // A game's own `var parent` would replace it.
  #timer = setInterval(() => this.flush(), BATCH_MS);
  #isOpen = true;

  /** @param {Trial["key"]} key */
  constructor(key) {
    this.key = key;
  }

  /** @param {string} name */
  count(name) {
    this.batch.counts[name] = (this.batch.counts[name] ?? 0) + 1;
  }

  /**
   * @param {FromShim} message
   * @param {MessagePort[]} ports
   */
  send(message, ports = []) {
    if (this.#isOpen) this.#host.postMessage({ drizzle: message, key: this.key }, "*", ports);
  }

  /** @param {(message: ToShim) => void} hear */
  listen(hear) {
    addEventListener("message", (event) => {
      if (event.source !== this.#host || event.data?.key !== this.key) return;
      event.stopImmediatePropagation();
      hear(event.data);
    });
  }

  flush() {
    this.send({ type: "batch", batch: this.batch });
    this.batch = emptyBatch();
  }

  /** @param {FromShim} last */
  close(last) {
    this.flush();
    this.send(last);
    this.#isOpen = false;
    clearInterval(this.#timer);
  }
}
