// Plays the game's sounds. Create a Speaker while handling a key press or a click: a browser
// mutes audio that a page starts by itself.

import { AudioLag, READ_EVERY_MS } from "./local/audio-lag.js";

/** @import { AudioMessage } from "./protocol.js" */

export class Speaker {
  context = new AudioContext({ latencyHint: "interactive" });
  /** @type {Map<string, Promise<AudioBuffer | null>>} */
  sounds = new Map();
  /** @type {AudioBufferSourceNode | null} */
  music = null;
  /** @type {Map<number, AudioLag>} Each level has its own, so a chained game leaves the last one's sounds their lag. */
  #lags = new Map();
  /** @type {AudioLag | undefined} */
  #lag;
  #readAtMs = -Infinity;

  /** @param {number} lagMs for the sounds that start from now on */
  delayBy(lagMs) {
    this.#lag = this.#lags.get(lagMs) ?? new AudioLag(this.context, lagMs);
    this.#lags.set(lagMs, this.#lag);
    this.#readAtMs = -Infinity;
  }

  /**
   * What is measured of the delay, now and then.
   * @param {number} nowMs
   */
  heard(nowMs) {
    if (nowMs - this.#readAtMs < READ_EVERY_MS) return undefined;
    this.#readAtMs = nowMs;
    return this.#lag?.read();
  }

  /** @param {AudioMessage} message */
  async take(message) {
    if (message.type === "asset") {
      this.sounds.set(message.name, this.context.decodeAudioData(message.wav.buffer).catch(() => null));
      return;
    }
    const { type, name } = message;
    const buffer = await (name === null ? null : this.sounds.get(name));
    if (type === "music") this.music?.stop();
    // A suspended context would keep sounds back, and then play them all at once.
    if (!buffer || this.context.state !== "running") return;
    const source = new AudioBufferSourceNode(this.context, { buffer, loop: type === "music" });
    source.connect(this.#lag?.input ?? this.context.destination);
    source.start();
    if (source.loop) this.music = source;
  }

  close() {
    this.context.close();
  }
}
