// Messages to bytes and back. drizzle/protocol.py describes the format.

export const VERSION = 1;

const CONTROL = 0;
const FRAME = 1;
const ECHO = 2;

export function encodeControl(message) {
  return new Uint8Array([CONTROL, ...new TextEncoder().encode(JSON.stringify(message))]);
}

export function decode(buffer) {
  const bytes = new Uint8Array(buffer);
  switch (bytes[0]) {
    case CONTROL:
      return JSON.parse(new TextDecoder().decode(bytes.subarray(1)));
    case FRAME:
      return { type: "frame", tick: new DataView(buffer).getInt32(1, true), payload: bytes.slice(5) };
    case ECHO:
      return { type: "echo" };
    default:
      throw new Error(`Unknown message ${bytes[0]}`);
  }
}
