// A decoder for each streaming mode, in the order of drizzle/streaming/__init__.py, where the
// formats are described. A decoder is given every payload, and passes on cells or a picture.

import { spriteDecoder } from "./sprites.js";

const VIDEO = { codec: "avc1.42E01F", optimizeForLatency: true, hardwareAcceleration: "prefer-software" };

export async function canPlayVideo() {
  return "VideoDecoder" in window && (await VideoDecoder.isConfigSupported(VIDEO)).supported;
}

function graphics(layout, deliver) {
  return (frame) => deliver(frame, new Uint16Array(frame.payload.buffer));
}

function characters({ columns, rows }, deliver) {
  return (frame) => {
    const cells = new Uint16Array(columns * rows);
    const view = new DataView(frame.payload.buffer);
    for (let at = 0; at < view.byteLength; at += 10) {
      const [x, y] = [view.getUint32(at + 2, true), view.getUint32(at + 6, true)];
      cells[y * columns + x] = view.getUint16(at, true);
    }
    deliver(frame, cells);
  };
}

function image(layout, deliver, fail) {
  return (frame) =>
    createImageBitmap(new Blob([frame.payload], { type: "image/jpeg" })).then(
      (bitmap) => deliver(frame, bitmap),
      fail,
    );
}

function video(layout, deliver, fail) {
  const waiting = [];
  const decoder = new VideoDecoder({ output: (picture) => deliver(waiting.shift(), picture), error: fail });
  decoder.configure(VIDEO);
  let count = 0;
  return (frame) => {
    waiting.push(frame);
    const type = count ? "delta" : "key";
    decoder.decode(new EncodedVideoChunk({ type, timestamp: 33333 * count++, data: frame.payload }));
  };
}

export const DECODERS = [graphics, characters, spriteDecoder, image, video];
