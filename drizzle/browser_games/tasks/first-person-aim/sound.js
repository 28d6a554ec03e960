// The sound of a shot, in a study that delays sound. Any other has the task in silence.

/** @type {Record<"hit" | "miss", [fromHz: number, toHz: number]>} */
const SWEEPS = { hit: [990, 1480], miss: [700, 140] };
const LENGTH_S = 0.1;

export class Speaker {
  #audio = new AudioContext({ latencyHint: "interactive" });

  /** Some browsers allow sound only after a press within the frame. */
  wake() {
    if (this.#audio.state !== "running") this.#audio.resume().catch(() => {});
  }

  /** @param {boolean} hit */
  shot(hit) {
    const [audio, [fromHz, toHz]] = [this.#audio, SWEEPS[hit ? "hit" : "miss"]];
    if (audio.state !== "running") return; // or they would all sound together once it is allowed
    const [from, until] = [audio.currentTime, audio.currentTime + LENGTH_S];
    const [tone, level] = [new OscillatorNode(audio, { type: "square" }), new GainNode(audio)];
    tone.frequency.setValueAtTime(fromHz, from).exponentialRampToValueAtTime(toHz, until);
    level.gain.setValueAtTime(0.15, from).exponentialRampToValueAtTime(0.002, until);
    tone.connect(level).connect(audio.destination);
    tone.start(from);
    tone.stop(until);
  }
}
