// The browser's thin client: it draws the frames it is sent, and sends input back.

import { Pointer } from "./pointer.js";
import { VERSION, decode, encodeControl } from "./protocol.js";
import { Screen } from "./screen.js";
import { DECODERS } from "./streams.js";

const SILENCE_MS = 20000;

// Resolves to true when the game ends, and to false when the connection is lost or given up.
export function play(url, { canvas, keyboard, speaker }, onFirstFrame) {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  const listeners = new AbortController();
  const { signal } = listeners;
  let layout, screen, pointer, decoder, watchdog, finish;
  let newest = null; // only the newest frame is drawn, so a stall never ends in a burst
  let decoded = -Infinity;
  let onScreen = null;

  function send(message) {
    if (socket.readyState === WebSocket.OPEN) socket.send(encodeControl(message));
  }

  function sendInput(event) {
    send({ type: "input", stamp: onScreen ?? -1, event });
  }

  function start(message) {
    if (message.version !== VERSION) return finish(false);
    layout = message;
    screen = new Screen(canvas, layout);
    pointer = layout.pointer ? new Pointer(canvas, layout, sendInput, signal) : null;
    keyboard.onchange = (key, pressed) => {
      if (layout.keys.includes(key)) sendInput({ type: "key", key, pressed });
    };
    keyboard.onblur = () => send({ type: "blur" });
    if (keyboard.blurred && !document.hasFocus()) keyboard.onblur();
    for (const key of keyboard.held.values()) keyboard.onchange(key, true);
    leaveIfHidden();
  }

  function deliver({ tick, receivedAt }, content) {
    if (tick < decoded) return content.close?.(); // Images may finish decoding out of order.
    decoded = tick;
    if (newest) newest.content.close?.();
    else requestAnimationFrame(draw);
    newest = { tick, receivedAt, content };
  }

  function draw() {
    const { tick, content, receivedAt } = newest;
    newest = null;
    pointer?.flush();
    screen.draw(content);
    content.close?.();
    if (onScreen === null) onFirstFrame();
    onScreen = tick;
    send({ type: "shown", tick, wait_ms: Math.round((performance.now() - receivedAt) * 10) / 10 });
  }

  function leaveIfHidden() {
    if (!document.hidden) return;
    send({ type: "leave", reason: "hidden" });
    finish(false);
  }

  function expectMore() {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => finish(false), SILENCE_MS);
  }

  socket.onmessage = ({ data }) => {
    const receivedAt = performance.now();
    const message = decode(data);
    if (message.type === "echo") socket.send(data);
    else if (message.type === "start") start(message);
    else if (message.type === "end") return finish(true);
    else if (message.type === "frame") {
      decoder ??= DECODERS[message.mode](layout, deliver, () => finish(false));
      decoder({ ...message, receivedAt });
    } else speaker.take(message);
    expectMore();
  };
  socket.onclose = () => finish(false);
  document.addEventListener("visibilitychange", leaveIfHidden, { signal });
  addEventListener("pagehide", () => send({ type: "leave", reason: "closed" }), { signal });
  expectMore();

  return new Promise((resolve) => {
    finish = (ended) => {
      clearTimeout(watchdog);
      listeners.abort();
      socket.close();
      resolve(ended);
    };
  });
}
