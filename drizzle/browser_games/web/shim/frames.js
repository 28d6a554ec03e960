// Gives the game its animation frames as the cap and the jitter allow, and measures them.

import { FrameGate } from "../../../clients/web/local/frame-gate.js";

/** @import { LocalImpairments } from "../../../clients/web/protocol.js" */
/** @import { Link } from "./link.js" */

const SAMPLED = 5; // One in so many of the screen's refreshes is timed.
const USUAL_REFRESH_MS = 1000 / 60;
const DRAWING = ["clearRect", "fillRect", "drawImage", "putImageData", "clear"];

export class Frames {
  #request = requestAnimationFrame.bind(window);
  /** @type {Map<number, FrameRequestCallback>} */
  #callbacks = new Map();
  #lastId = 0;
  #refreshes = 0;
  #refreshedMs = NaN;
  #waitingSinceMs = NaN; // It is a number once play has begun.
  #isInFrame = false;
  #drewOutside = false;
  #isStopped = false;

  /**
   * @param {LocalImpairments} local
   * @param {Link} link
   * @param {(nextMs: number) => void} beforeRefresh it is told when the refresh after this one is expected
   * @param {() => void} onFrame called in every frame that is let through
   */
  constructor(local, link, beforeRefresh, onFrame) {
    this.gate = new FrameGate(local);
    this.link = link;
    this.beforeRefresh = beforeRefresh;
    this.onFrame = onFrame;
    /** @param {FrameRequestCallback} callback */
    const request = (callback) => (this.#callbacks.set(++this.#lastId, callback), this.#lastId);
    /** @param {number} id */
    const cancel = (id) => void this.#callbacks.delete(id);
    Object.assign(window, { requestAnimationFrame: request, cancelAnimationFrame: cancel });
    Object.assign(window, { webkitRequestAnimationFrame: request, webkitCancelAnimationFrame: cancel });
    this.#watchDrawing();
    this.#request((timeMs) => this.#refresh(timeMs));
  }

  /** @returns {Promise<number>} at the screen's next refresh, whatever the cap */
  refreshed() {
    return new Promise(this.#request);
  }

  measure() {
    this.#waitingSinceMs = performance.now();
  }

  stop() {
    this.#isStopped = true;
    this.#noteWait(performance.now());
  }

  /** A game that draws from a timer escapes the cap. Its frames are counted all the same. */
  #watchDrawing() {
    const note = () => (this.#drewOutside ||= !this.#isInFrame);
    const kinds = [window.CanvasRenderingContext2D, window.WebGLRenderingContext, window.WebGL2RenderingContext];
    for (const { prototype } of kinds.filter(Boolean)) {
      for (const name of DRAWING.filter((each) => each in prototype)) {
        const real = Reflect.get(prototype, name);
        Reflect.set(prototype, name, function (/** @type {unknown[]} */ ...values) {
          note();
          // @ts-expect-error `this` is the context that the game drew on.
          return real.apply(this, values);
        });
      }
    }
  }

  /** @param {number} nowMs */
  #noteWait(nowMs) {
    if (Number.isNaN(this.#waitingSinceMs)) return;
    this.link.batch.gap_max_ms = Math.max(this.link.batch.gap_max_ms, nowMs - this.#waitingSinceMs);
    this.#waitingSinceMs = nowMs;
  }

  /** @param {number} timeMs */
  #refresh(timeMs) {
    this.beforeRefresh(timeMs + Math.min(timeMs - this.#refreshedMs, USUAL_REFRESH_MS));
    if (this.#isStopped) return;
    this.#request((nextMs) => this.#refresh(nextMs));
    const hasBegun = !Number.isNaN(this.#waitingSinceMs);
    // An engine may load a little in each frame, and how long that takes must not tell the cap.
    const isAdmitted = !hasBegun || this.gate.admits(timeMs);
    if (hasBegun) this.#log(timeMs, isAdmitted);
    this.#refreshedMs = timeMs;
    this.#drewOutside = false;
    if (!isAdmitted) return;
    this.#isInFrame = true;
    for (const [id, callback] of [...this.#callbacks]) {
      try {
        if (this.#callbacks.delete(id)) callback(timeMs);
      } catch (error) {
        reportError(error);
      }
    }
    this.#isInFrame = false;
    this.onFrame();
  }

  /**
   * A game that draws only when something changes is not waiting meanwhile, so that is no gap.
   * @param {number} timeMs
   * @param {boolean} isAdmitted
   */
  #log(timeMs, isAdmitted) {
    const [{ link }, nowMs, isAsked] = [this, performance.now(), this.#callbacks.size > 0];
    const isDrawn = (isAsked && isAdmitted) || this.#drewOutside;
    link.count(isAsked ? "asked_refreshes" : "unasked_refreshes");
    if (this.#drewOutside && !isAdmitted) link.count("frames_over_cap");
    if (isDrawn) link.batch.frames.push(performance.timeOrigin + nowMs);
    if (isDrawn || !isAsked) this.#noteWait(nowMs);
    if (this.#refreshes++ % SAMPLED === 0 && timeMs > this.#refreshedMs) link.batch.refreshes_ms.push(timeMs - this.#refreshedMs);
  }
}
