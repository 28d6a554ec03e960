// A context of our own, through which some of a game's <audio> and <video> elements play.
//
// Chromium frees no element whose context is running, and plays none once it has 1000. A game that makes a
// new one for each shot would fall silent. So a mixer takes only so many, and then rests while none of them plays.

const MOST_ELEMENTS = 200;
const QUIET_MS = 2000; // before it rests, beyond the lag

export class Mixer {
  context = new AudioContext({ latencyHint: "interactive" });
  #taken = 0;
  /** @type {Set<HTMLMediaElement>} */
  #playing = new Set();
  #lagMs;
  #resting = 0;

  /** @param {number} lagMs */
  constructor(lagMs) {
    this.#lagMs = lagMs;
  }

  get isFull() {
    return this.#taken >= MOST_ELEMENTS;
  }

  /**
   * @param {HTMLMediaElement} element
   * @param {typeof MediaElementAudioSourceNode} Source the browser's own
   */
  take(element, Source) {
    const source = new Source(this.context, { mediaElement: element });
    source.connect(this.context.destination);
    this.#taken++;
    for (const type of ["pause", "emptied", "error"]) element.addEventListener(type, () => this.#stopped(element));
    return source;
  }

  /** @param {HTMLMediaElement} element one that it has taken */
  plays(element) {
    this.#playing.add(element);
    clearTimeout(this.#resting);
    this.wake();
  }

  wake() {
    const isNeeded = !this.isFull || this.#playing.size;
    if (isNeeded && this.context.state === "suspended") this.context.resume().catch(() => {});
  }

  /** @param {HTMLMediaElement} element */
  #stopped(element) {
    if (element.paused || element.error) this.#playing.delete(element); // It may have been started again since.
    if (this.#playing.size || !this.isFull) return;
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => this.context.suspend(), this.#lagMs + QUIET_MS);
  }
}
