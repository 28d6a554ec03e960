// Tells an outage from a game's own fault. A frame that cannot load says nothing and never tries again,
// and a game that has lost a file fails in any number of ways. So this asks whoever serves the game
// whether it is there: throughout the loading, at each new page, and when the game fails.

import { hasOrigin } from "./frame.js";

/** @import { Log } from "./host.js" */

const ASK_EVERY_MS = 500;
const NO_ANSWER_MS = 5000;
const NO_WORD_MS = 1500; // The shim sends a batch several times in this.
const LONGEST_OUTAGE_MS = 10_000; // After that the trial is given up, and the page says why.
const QUICK_FAILURE_MS = 10_000;
const MOST_LOADS = 3;
const LOST = { stopped: "disconnected", detail: "The game could not be loaded, because the study could not be reached." };

/**
 * The log of a trial whose frame was never made.
 * @param {string} origin where the games are
 */
export const unreached = (origin) => ({ ...LOST, detail: `The browser could not reach ${origin}. A firewall or a proxy may be in the way.` });

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {string} url the game's
 * @param {AbortSignal} [signal]
 */
async function isReachable(url, signal) {
  const [asked, method] = hasOrigin(url) ? [new URL("/.ready", url), "GET"] : [url, "HEAD"];
  const response = await fetch(asked, { method, signal, cache: "no-store", credentials: "omit" }).catch(() => null);
  return response !== null && response.status < 500;
}

/** It watches one loading of a game, and the play that follows. */
export class OutageWatch {
  hasSeenOutage = false;
  hasHeardShim = false;
  #isInUse = false;
  #isLoading = true;
  #words = 0;
  /** @type {(ending: typeof LOST) => void} */
  #stop = () => {};
  /** @type {Promise<typeof LOST>} It resolves if the game is to be given up. */
  stopped = new Promise((resolve) => (this.#stop = resolve));

  /** @param {string} url */
  constructor(url) {
    this.url = url;
    this.#askWhileLoading();
  }

  /** @param {import("./shim/link.js").FromShim} message */
  take({ type }) {
    this.#words++;
    this.hasHeardShim = true;
    this.#isInUse ||= type === "uncovered" || type === "began";
    this.#isLoading &&= type !== "began";
    if (this.#isLoading && (type === "missing" || type === "failing")) this.#ask();
  }

  /** The frame has loaded a page, which may be the browser's own about an error. */
  async paged() {
    const words = this.#words;
    await Promise.all([this.#ask(), pause(NO_WORD_MS)]);
    if (this.hasSeenOutage && this.#words === words) this.#stop(LOST);
  }

  /**
   * @param {Log} log
   * @returns {Promise<Log>} in which the game is not blamed for an outage
   */
  async judged(log) {
    this.#isLoading = false;
    if (log.stopped !== "game_error") return log;
    await this.#ask(AbortSignal.timeout(NO_ANSWER_MS));
    return this.hasSeenOutage ? { ...log, ...LOST } : log;
  }

  /**
   * A game that nobody has seen yet is given up at once, since it could start without some of its files.
   * @param {AbortSignal} [signal]
   */
  async #ask(signal) {
    if (await isReachable(this.url, signal)) return;
    this.hasSeenOutage = true;
    if (!this.#isInUse) this.#stop(LOST);
  }

  async #askWhileLoading() {
    for (await pause(ASK_EVERY_MS); this.#isLoading; await pause(ASK_EVERY_MS)) await this.#ask();
  }
}

/** @param {string} url */
async function comesBack(url) {
  const signal = AbortSignal.timeout(LONGEST_OUTAGE_MS);
  while (!signal.aborted && !(await isReachable(url, signal))) await pause(ASK_EVERY_MS);
  return !signal.aborted;
}

/**
 * Loads a game again after an outage. An outage may also be too short to be seen, and cost one file.
 * So a game that fails at once, or says nothing, is believed only the second time.
 * @param {{ url: string, has_server?: boolean }} game A server may have taken its player in, so such a game loads once.
 * @param {(watch: OutageWatch) => Promise<Log>} play
 */
export async function despiteOutages({ url, has_server }, play) {
  for (let loads = 1; ; loads++) {
    const [watch, openedMs] = [new OutageWatch(url), performance.now()];
    const log = await watch.judged(await play(watch));
    if (log.started || has_server || loads === MOST_LOADS) return log;
    const isQuick = performance.now() - openedMs < QUICK_FAILURE_MS;
    const isDoubtful = loads === 1 && log.stopped === "game_error" && (isQuick || !watch.hasHeardShim);
    if (!(isDoubtful || (log.stopped === LOST.stopped && (await comesBack(url))))) return log;
  }
}
