"""Taps what a page really sends to the loudspeaker, and times it on the audio thread."""

# It runs before any script of ours. Each context gets a recorder, which hears at one input all that
# the game's sources give out, and at the other all that reaches the real destination.
TAP = """(() => {
  const RECORDER = `registerProcessor("onsets", class extends AudioWorkletProcessor {
    frames = 0;
    lastLoud = [-Infinity, -Infinity];
    process(inputs) {
      inputs.forEach(([samples], input) => samples?.forEach((sample, index) => {
        if (Math.abs(sample) < 0.005) return;
        const ms = (1000 * (this.frames + index)) / sampleRate;
        if (ms - this.lastLoud[input] > 30) this.port.postMessage([input, ms]);
        this.lastLoud[input] = ms;
      }));
      this.frames += 128;
      return true;
    }
  });`;
  const { connect } = AudioNode.prototype, taps = new Map();
  async function record(context, { inputs, onsets }) {
    await context.audioWorklet.addModule(`data:text/javascript,${encodeURIComponent(RECORDER)}`);
    const recorder = new AudioWorkletNode(context, "onsets", { numberOfInputs: 2 });
    recorder.port.onmessage = ({ data: [input, ms] }) => onsets[input].push(ms);
    inputs.forEach((each, input) => connect.call(each, recorder, 0, input));
    connect.call(recorder, context.destination);
  }
  window.AudioContext = new Proxy(AudioContext, {
    construct(real, all, kind) {
      const context = Reflect.construct(real, all, kind);
      const tap = { inputs: [new GainNode(context), new GainNode(context)], onsets: [[], []] };
      taps.set(context, Object.assign(tap, { ready: record(context, tap) }));
      return context;
    },
  });
  const SOURCES = [OscillatorNode, AudioBufferSourceNode, MediaElementAudioSourceNode];
  AudioNode.prototype.connect = function (to, ...rest) {
    const [made, played] = taps.get(this.context)?.inputs ?? [];
    if (made && SOURCES.some((each) => this instanceof each)) connect.call(this, made);
    if (played && to === this.context.destination) connect.call(this, played);
    return connect.call(this, to, ...rest);
  };
  window.tapped = () => Promise.all([...taps.values()].map((tap) => tap.ready));
  // How long after each sound was made it was played, one context after another.
  window.lags = () =>
    [...taps.values()].flatMap(({ onsets: [made, played] }) => played.map((ms, n) => ms - made[n]));
})()"""
