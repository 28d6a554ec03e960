// Plays games one after another on this page. While one is being played, the next is requested and
// connected. Its server holds it until its turn, and it then takes the screen from the one before.

import { play } from "../../client/client.js";
import { NextGame } from "./next-game.js";
import { ShownPing } from "./shown-ping.js";
import { announce } from "./stage.js";

/** @typedef {Parameters<typeof play>[1]} Devices */

/**
 * `started` is false if the game was over before it took the screen. `done` is as for `play`.
 * @param {string} url
 * @param {Devices} devices
 * @param {ShownPing} ping
 * @param {() => void} onFirstFrame
 * @param {() => void} [takeOver]
 */
function connect(url, devices, ping, onFirstFrame, takeOver) {
  const leaving = new AbortController();
  /** @type {(started: boolean) => void} */
  let settle = () => {};
  /** @type {Promise<boolean>} */
  const started = new Promise((resolve) => (settle = resolve));
  const onStart = () => {
    takeOver?.();
    settle(true);
  };
  const done = play(url, devices, () => (onFirstFrame(), ping.show()), { onStart, leave: leaving.signal });
  done.then(() => (ping.hide(), settle(false)));
  return { started, done, leave: () => leaving.abort() };
}

export class Chain extends NextGame {
  /**
   * Plays this game and all that follow it, until a page is due, a pause is asked for or one fails.
   * @param {string} url
   * @param {Devices} devices
   * @param {() => void} onFirstFrame
   * @param {() => void} onWait called if a game is over while the next is not yet there
   * @returns {Promise<boolean>} whether the last of them reached its end
   */
  async play(url, devices, onFirstFrame, onWait) {
    let game = connect(url, devices, await ShownPing.of(), onFirstFrame);
    while ((await game.started) && this.pause.offered && !this.pause.asked.aborted) {
      const [last, waiting] = [game, new AbortController()];
      last.done.then(() => waiting.signal.aborted || onWait());
      // The request goes round the added latency, so the server knows before the game can begin.
      this.pause.asked.addEventListener("abort", () => this.callOff(), { signal: waiting.signal });
      const upcoming = await this.prepare();
      if (upcoming) {
        const next = connect(upcoming.url, devices, await ShownPing.of(this.attempt), onFirstFrame, () => {
          waiting.abort();
          last.leave();
          devices.speaker.take({ type: "music", name: null });
          announce(upcoming);
          this.pause.offer(upcoming.leads_on);
        });
        this.pause.asked.addEventListener("abort", next.leave, { signal: waiting.signal });
        if (this.pause.asked.aborted) next.leave();
        if (await next.started) game = next;
      }
      waiting.abort();
      if (game === last) {
        await this.callOff();
        break;
      }
    }
    return game.done;
  }
}
