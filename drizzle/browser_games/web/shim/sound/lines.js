// Delays a game's Web Audio. Whatever it connects to a context's destination goes to that context's *line*
// instead, which delays it and counts its sounds. The game keeps the real context and the real destination,
// so a library that checks their types or reads their channels finds what it expects.

import { AudioLag, READ_EVERY_MS, samplesOf } from "../../../../clients/web/local/audio-lag.js";

/** @import { Link } from "../link.js" */

const SILENCE = 1e-4; // 80 dB under the loudest
const PAUSE_S = 0.03; // So much silence parts two sounds.
const KEPT_SAMPLES = 32_768; // the most that an analyser keeps, which is 0.7 s at 48 kHz
const DRAINING_MS = 100; // for the last of a sound to leave the browser

class Line {
  #meter;
  #samples = new Float32Array(KEPT_SAMPLES);
  #readAt;
  /** When it was last loud, by its context's clock. */
  loudAt = -Infinity;

  /**
   * @param {AudioContext} context
   * @param {number} lagMs
   * @param {(output: AudioNode) => void} toLoudspeaker
   */
  constructor(context, lagMs, toLoudspeaker) {
    this.lag = new AudioLag(context, lagMs, toLoudspeaker);
    this.#meter = this.lag.input.connect(new AnalyserNode(context, { fftSize: KEPT_SAMPLES }));
    this.#readAt = context.currentTime;
  }

  /** How many sounds have begun since the last call. */
  newSounds() {
    const { currentTime, sampleRate } = this.lag.context;
    const samples = samplesOf(/** @type {AnalyserNode} */ (this.#meter), this.#samples);
    let count = 0;
    for (let age = Math.min(Math.round((currentTime - this.#readAt) * sampleRate), KEPT_SAMPLES); age > 0; age--) {
      if (!(Math.abs(samples[KEPT_SAMPLES - age]) > SILENCE)) continue;
      const at = currentTime - age / sampleRate;
      if (at - this.loudAt > PAUSE_S) count++;
      this.loudAt = at;
    }
    this.#readAt = currentTime;
    return count;
  }
}

export class Lines {
  /** @type {Map<BaseAudioContext, Line>} */
  #open = new Map();
  #connect = AudioNode.prototype.connect;
  #isCounting = false;

  /**
   * @param {number} lagMs
   * @param {Link} link
   */
  constructor(lagMs, link) {
    this.lagMs = lagMs;
    this.link = link;
    link.batch.counts.delayed_sounds = 0; // It tells a game that was silent from one whose sound was left alone.
    for (const name of /** @type {const} */ (["connect", "disconnect"])) {
      /** @type {any} */ (AudioNode.prototype)[name] = new Proxy(AudioNode.prototype[name], {
        apply: (real, node, all) => {
          const [to, ...rest] = all;
          // An OfflineAudioContext only works out a sound, which is delayed when it is played.
          if (!(to instanceof AudioDestinationNode && to.context instanceof AudioContext)) return Reflect.apply(real, node, all);
          return Reflect.apply(real, node, [this.#lineOf(to.context).lag.input, ...rest]) && to;
        },
      });
    }
    AudioContext.prototype.close = new Proxy(AudioContext.prototype.close, {
      apply: (real, context) => this.#drain(context, () => Reflect.apply(real, context, [])),
    });
    setInterval(() => this.read(), READ_EVERY_MS);
  }

  /** A menu's sounds do not count, but its music does if it goes on into the game. */
  begin() {
    for (const line of this.#open.values()) {
      line.newSounds();
      line.loudAt = -Infinity;
    }
    this.#isCounting = true;
  }

  read() {
    if (this.#isCounting) for (const line of this.#open.values()) this.#read(line);
  }

  /** Notes a sound that did not get its lag. */
  missed() {
    if (this.#isCounting) this.link.count("undelayed_sounds");
  }

  /** @param {Line} line */
  #read(line) {
    line.lag.fitChannels();
    for (let count = line.newSounds(); count; count--) this.link.count("delayed_sounds");
    if (line.loudAt === -Infinity) return;
    const { lags_ms, output_ms } = line.lag.read();
    this.link.batch.sound_lags_ms.push(...lags_ms);
    if (output_ms) this.link.batch.sound_outputs_ms.push(output_ms);
  }

  /** @param {AudioContext} context */
  #lineOf(context) {
    let line = this.#open.get(context);
    if (line) return line;
    const made = (line = new Line(context, this.lagMs, (output) => Reflect.apply(this.#connect, output, [context.destination])));
    this.#open.set(context, line);
    context.addEventListener("statechange", () => {
      if (context.state === "running") return;
      if (context.state === "closed") return void this.#open.delete(context);
      // A game that suspends its context stops the delay's clock too. What that holds then waits for longer.
      this.read();
      if (context.currentTime - made.loudAt < this.lagMs / 1000) this.missed();
    });
    return line;
  }

  /**
   * Some games close a context as soon as its one sound is over, which is before that has been heard.
   * @param {AudioContext} context
   * @param {() => Promise<void>} close
   */
  #drain(context, close) {
    const line = this.#open.get(context);
    if (!line || context.state !== "running") return close();
    line.lag.input.gain.value = 0;
    setTimeout(() => {
      this.read();
      if (context.state !== "closed") close();
    }, this.lagMs + DRAINING_MS);
    return Promise.resolve(); // at once, so that a game which waits for it is no slower under lag
  }
}
