// Plays the game's sounds. Make it in answer to a key or click, or the browser keeps it silent.

export class Speaker {
  context = new AudioContext({ latencyHint: "interactive" });
  sounds = new Map();
  music = null;

  async take({ type, name, wav }) {
    if (type === "asset") {
      this.sounds.set(name, this.context.decodeAudioData(wav.buffer).catch(() => null));
      return;
    }
    const buffer = await this.sounds.get(name);
    if (type === "music") this.music?.stop();
    // A suspended context would keep sounds back, and then play them all at once.
    if (!buffer || this.context.state !== "running") return;
    const source = new AudioBufferSourceNode(this.context, { buffer, loop: type === "music" });
    source.connect(this.context.destination);
    source.start();
    if (source.loop) this.music = source;
  }

  close() {
    this.context.close();
  }
}
