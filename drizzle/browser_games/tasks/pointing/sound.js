// A tone for each click, in a study that delays sound. Any other has the task in silence.

const HIT_HZ = 1320;
const MISS_HZ = 330;
const ATTACK_S = 0.002; // Without it, a tone begins with a crack.
const LENGTH_S = 0.08;

export class Speaker {
  #audio = new AudioContext({ latencyHint: "interactive" });

  /** @param {boolean} hit */
  click(hit) {
    const audio = this.#audio;
    // Some browsers allow sound only after a press within the frame. Tones that waited would all sound together.
    if (audio.state !== "running") return void audio.resume().catch(() => {});
    const from = audio.currentTime;
    const [tone, level] = [new OscillatorNode(audio, { type: "triangle", frequency: hit ? HIT_HZ : MISS_HZ }), new GainNode(audio)];
    level.gain.setValueAtTime(0, from).linearRampToValueAtTime(0.3, from + ATTACK_S).exponentialRampToValueAtTime(0.002, from + LENGTH_S);
    tone.connect(level).connect(audio.destination);
    tone.start(from);
    tone.stop(from + LENGTH_S);
  }
}
