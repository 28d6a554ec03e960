// Turns messages into bytes and back. drizzle/match/protocol.py describes the format.

/**
 * What the server sends. A layout gives the screen's size in cells, its colours, and in
 * base 64 the glyphs that the game's language needs beyond the sheet's.
 * @typedef {{ columns: number, rows: number, palette: string[], glyphs?: string }} Layout
 * @typedef {Layout & { type: "start", version: number, title: string, keys: string[], pointer: boolean, cue?: Cue,
 *   local?: LocalImpairments }} Start
 * @typedef {{ input_lag_ms: number, cursor: "system" | "local" | "delayed", frame_cap_fps: number,
 *   frame_jitter_ms: number, frame_loss_percent: number, audio_lag_ms?: number, routes_sound?: boolean,
 *   seed: number, [factor: string]: any }} LocalImpairments
 * @typedef {[number, number]} Place in cells
 * @typedef {{ keys: boolean, sound: string, color: string, thickness: number,
 *   lit_ms: number, most_flashes: number, within_ms: number }} Cue how to answer a press at once
 * @typedef {{ type: "frame", tick: number, mode: number, payload: Uint8Array<ArrayBuffer> }} Frame
 * @typedef {{ type: "asset", name: string, wav: Uint8Array<ArrayBuffer> }
 *   | { type: "play", name: string }
 *   | { type: "music", name: string | null }} AudioMessage
 * @typedef {Start | Frame | AudioMessage | { type: "cursor", place: Place } | { type: "echo" } | { type: "end" }} FromServer
 */

/**
 * What the client sends. An input's stamp is the tick of the frame that was on screen when
 * its lag was over. Each `at_ms` is by `performance.now()`.
 * @typedef {"left" | "middle" | "right"} Button
 * @typedef {"mouse" | "touch" | "pen"} PointerType
 * @typedef {{ type: "key", key: string, pressed: boolean }
 *   | { type: "pointer", x: number, y: number, button?: Button, pressed?: boolean, pointer_type?: PointerType }} PlayerEvent
 * @typedef {{ width_px: number, height_px: number, pixel_ratio: number }} PictureSize
 * @typedef {{ type: "input", stamp: number, event: PlayerEvent, at_ms: number, lag_ms: number }
 *   | { type: "shown", tick: number, wait_ms: number, size?: PictureSize, at_ms: number, refresh_ms?: number,
 *     heard?: import("./local/audio-lag.js").Heard }
 *   | { type: "blur" }
 *   | { type: "leave", reason: "hidden" | "closed" }} FromClient
 */

export const VERSION = 1;

const CONTROL = 0;
const FRAME = 1;
const ECHO = 2;
const ASSET = 3;

/** @param {FromClient} message */
export function encodeControl(message) {
  return new Uint8Array([CONTROL, ...new TextEncoder().encode(JSON.stringify(message))]);
}

/**
 * @param {ArrayBuffer} buffer
 * @returns {FromServer}
 */
export function decode(buffer) {
  const bytes = new Uint8Array(buffer);
  switch (bytes[0]) {
    case CONTROL:
      return JSON.parse(new TextDecoder().decode(bytes.subarray(1)));
    case FRAME: {
      const tick = new DataView(buffer).getInt32(1, true);
      return { type: "frame", tick, mode: bytes[5], payload: bytes.slice(6) };
    }
    case ASSET: {
      const end = bytes.indexOf(0);
      const name = new TextDecoder().decode(bytes.subarray(1, end));
      return { type: "asset", name, wav: bytes.slice(end + 1) };
    }
    case ECHO:
      return { type: "echo" };
    default:
      throw new Error(`Unknown message ${bytes[0]}`);
  }
}
