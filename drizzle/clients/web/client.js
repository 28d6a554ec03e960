// The browser's thin client: it draws the frames it is sent, and sends input back.

import { VERSION, decode, encodeControl } from "./protocol.js";
import { Screen } from "./screen.js";

const SILENCE_MS = 10000;

// Resolves to true when the game ends, and to false when the connection is lost or given up.
export function play(url, canvas, keyboard, onFirstFrame) {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  const listeners = new AbortController();
  let screen, watchdog, finish;
  let newest = null; // only the newest frame is drawn, so a stall never ends in a burst
  let onScreen = null;

  function send(message) {
    if (socket.readyState === WebSocket.OPEN) socket.send(encodeControl(message));
  }

  function start(message) {
    if (message.version !== VERSION) return finish(false);
    screen = new Screen(canvas, message);
    keyboard.onchange = (key, pressed) => {
      if (!message.keys.includes(key)) return;
      send({ type: "input", stamp: onScreen ?? -1, event: { type: "key", key, pressed } });
    };
    keyboard.onblur = () => send({ type: "blur" });
    for (const key of keyboard.held.values()) keyboard.onchange(key, true);
    leaveIfHidden();
  }

  function draw() {
    const { tick, content, receivedAt } = newest;
    newest = null;
    screen.draw(content);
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
    else {
      if (!newest) requestAnimationFrame(draw);
      newest = { tick: message.tick, content: new Uint16Array(message.payload.buffer), receivedAt };
    }
    expectMore();
  };
  socket.onclose = () => finish(false);
  const { signal } = listeners;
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
