// Audio lag: all of a context's sound goes through one delay, on the audio thread, so a busy page cannot move it.
//
// The delay is measured on a *probe*, which is a signal that rises with the audio clock. It takes a spare channel
// through the same delay, and never reaches the loudspeaker. What goes in, less what comes out, gives the lag.
//
//   input ── split ──┬─ merge ── delay ── split ──┬─ merge ── destination
//   probe ─────┬─────┘                            └─ arrived ── × -1 ──┬── behind
//              └───────────────────────────────────────────────────────┘

/** @typedef {{ can_play: boolean, lags_ms: number[], output_ms?: number }} Heard as in drizzle/match/protocol.py */

export const READ_EVERY_MS = 250;
const RISE = 2 ** -24; // of the probe in a second. It is so faint that it could not be heard anywhere.
const LONGEST_S = 86_400;
const PROBE_SAMPLES = 256;
const MOST_CHANNELS = 31; // A node has up to 32.

/** @param {import("../protocol.js").LocalImpairments} [local] */
export const routesSound = (local) => Boolean(local?.audio_lag_ms || local?.routes_sound);

/** @param {AnalyserNode} analyser */
export function samplesOf(analyser, samples = new Float32Array(analyser.fftSize)) {
  analyser.getFloatTimeDomainData(samples);
  return samples;
}

export class AudioLag {
  #output;
  #arrived;
  #behind;

  /**
   * @param {AudioContext} context
   * @param {number} lagMs
   * @param {(output: AudioNode) => void} toLoudspeaker
   */
  constructor(context, lagMs, toLoudspeaker = (output) => void output.connect(context.destination)) {
    const { destination, sampleRate, currentTime } = context;
    const channels = Math.min(Math.max(destination.maxChannelCount, destination.channelCount), MOST_CHANNELS);
    // Between two samples, a delay would also dull the sound.
    const delayTime = Math.round((lagMs * sampleRate) / 1000) / sampleRate;
    /** @type {AudioNodeOptions} A delay forgets what it holds if its number of channels changes. */
    const fixed = { channelCountMode: "explicit", channelInterpretation: "discrete" };
    const delay = new DelayNode(context, { ...fixed, channelCount: channels + 1, delayTime, maxDelayTime: delayTime + 0.1 });
    const [splitIn, splitOut] = [channels, channels + 1].map((numberOfOutputs) => new ChannelSplitterNode(context, { numberOfOutputs }));
    const [mergeIn, mergeOut] = [channels + 1, channels].map((numberOfInputs) => new ChannelMergerNode(context, { numberOfInputs }));
    this.context = context;
    /** Connect sounds to this, in place of the destination. */
    this.input = new GainNode(context, { channelCountMode: "explicit" });
    this.#output = new GainNode(context, fixed);
    this.fitChannels();
    this.input.connect(splitIn);
    mergeIn.connect(delay).connect(splitOut);
    for (let channel = 0; channel < channels; channel++) {
      splitIn.connect(mergeIn, channel, channel);
      splitOut.connect(mergeOut, channel, channel);
    }
    toLoudspeaker(mergeOut.connect(this.#output));

    const probe = new ConstantSourceNode(context, { offset: RISE });
    probe.offset.setValueAtTime(RISE, currentTime).linearRampToValueAtTime(RISE * (1 + LONGEST_S), currentTime + LONGEST_S);
    this.#arrived = new AnalyserNode(context, { fftSize: PROBE_SAMPLES });
    this.#behind = new AnalyserNode(context, { fftSize: PROBE_SAMPLES });
    probe.connect(mergeIn, 0, channels);
    probe.connect(this.#behind);
    splitOut.connect(this.#arrived, channels).connect(new GainNode(context, { gain: -1 })).connect(this.#behind);
    probe.start();
  }

  /** Mixes sounds as the destination would, whose channels a game may change. */
  fitChannels() {
    const { channelCount, channelInterpretation } = this.context.destination;
    Object.assign(this.input, { channelCount, channelInterpretation });
    this.#output.channelCount = channelCount;
  }

  /** @returns {Heard} There is no lag to give until the probe has come through. */
  read() {
    const { state, baseLatency, outputLatency } = this.context;
    if (state !== "running") return { can_play: false, lags_ms: [] };
    const hasArrived = samplesOf(this.#arrived).every((each) => each > 0);
    const lagMs = (1000 * samplesOf(this.#behind).reduce((sum, each) => sum + each)) / PROBE_SAMPLES / RISE;
    /** @param {number} ms */
    const rounded = (ms) => Math.max(Math.round(100 * ms) / 100, 0);
    return {
      can_play: true,
      lags_ms: hasArrived ? [rounded(lagMs)] : [],
      output_ms: outputLatency ? rounded(1000 * (baseLatency + outputLatency)) : undefined,
    };
  }
}
