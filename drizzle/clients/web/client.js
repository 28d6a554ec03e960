// The browser's thin client: it draws the frames it is sent, and sends input back.

import { Controls } from "./controls.js";
import { Flash } from "./flash.js";
import { routesSound } from "./local/audio-lag.js";
import { Pacer } from "./local/pacer.js";
import { RefreshTimer } from "./local/refresh.js";
import { wakeAt } from "./local/wake.js";
import { VERSION, decode, encodeControl } from "./protocol.js";
import { Screen } from "./screen.js";
import { DECODERS } from "./streams.js";

/** @import { Keyboard } from "./keyboard.js" */
/** @import { FromClient, Frame, Place, PlayerEvent, Start } from "./protocol.js" */
/** @import { Speaker } from "./speaker.js" */
/** @import { Content, Decoder } from "./streams.js" */
/** @typedef {Frame & { receivedAt: number, holdMs: number | null, cursor: Place | null }} Received */

const SILENCE_MS = 20000; // After this long without a message, the connection counts as lost.
const CROSS = `url("${new URL("cursor.svg", import.meta.url)}") 10 10, crosshair`;

/**
 * Frees a picture's memory at once. A video decoder stalls if its pictures stay open.
 * @param {Content} content
 */
function release(content) {
  if ("close" in content) content.close();
}

/**
 * Plays one game. It leaves the devices alone until its server starts it, so it can connect while
 * another game is being played.
 * @param {string} url
 * @param {{ canvas: HTMLCanvasElement, keyboard: Keyboard, speaker: Speaker }} devices
 * @param {() => void} onFirstFrame
 * @param {{ onStart?: () => void, leave?: AbortSignal }} [turn] `onStart` is called just before the game
 *   takes the devices. When `leave` aborts, the game is given up.
 * @returns {Promise<boolean>} true if the game ended, and false if the connection was lost or given up
 */
export function play(url, { canvas, keyboard, speaker }, onFirstFrame, { onStart, leave } = {}) {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  const listeners = new AbortController();
  const { signal } = listeners;
  /** @type {Start} */
  let layout;
  /** @type {Screen} */
  let screen;
  /** @type {Controls} */
  let controls;
  /** @type {Pacer | undefined} */
  let pacer;
  /** @type {Place | null} */
  let cursor = null;
  const refresh = new RefreshTimer();
  /** @type {Flash | undefined} */
  let flash;
  /** @type {Decoder<Received> | undefined} */
  let decoder;
  /** @type {number | undefined} */
  let watchdog;
  /** @type {(ended: boolean) => void} */
  let finish;
  /**
   * The frame that waits for the display. A newer frame replaces it, so after a stall the player
   * sees the present at once, and not a burst of old frames.
   * @type {Received & { content: Content } | null}
   */
  let newest = null;
  let decodedTick = -Infinity;
  /** @type {number | null} */
  let tickOnScreen = null;
  let reportedSize = "";

  /** @param {FromClient} message */
  function send(message) {
    if (socket.readyState === WebSocket.OPEN) socket.send(encodeControl(message));
  }

  /**
   * The stamp is taken now that the input lag is over, so time warp cannot undo that lag.
   * @param {PlayerEvent} event
   * @param {number} at_ms
   */
  function sendInput(event, at_ms) {
    send({ type: "input", stamp: tickOnScreen ?? -1, event, at_ms, lag_ms: performance.now() - at_ms });
    // Latency concealment. Until the first frame, the page covers the picture.
    if (flash && tickOnScreen !== null && event.pressed && (flash.cue.keys || event.type === "pointer")) {
      flash.press(performance.now());
      speaker.take({ type: "play", name: flash.cue.sound });
    }
  }

  /** @param {Start} message */
  function start(message) {
    if (message.version !== VERSION) return finish(false);
    onStart?.();
    layout = message;
    screen = new Screen(canvas, layout);
    flash = layout.cue && new Flash(canvas, layout.cue);
    pacer = layout.local && new Pacer(layout.local);
    if (routesSound(layout.local)) speaker.delayBy(layout.local?.audio_lag_ms ?? 0);
    controls = new Controls({ canvas, keyboard }, layout, sendInput, signal);
    showOwnCursor();
    signal.addEventListener("abort", showOwnCursor);
    keyboard.onblur = () => send({ type: "blur" });
    // Tell the server what happened to the keyboard while the game was starting.
    if (keyboard.blurred && !document.hasFocus()) keyboard.onblur();
    leaveIfHidden();
  }

  function showOwnCursor() {
    const isSystems = (layout.local?.cursor ?? "system") === "system";
    canvas.style.cursor = !layout.pointer ? "" : isSystems ? "crosshair" : CROSS;
  }

  /**
   * A frame that is not to be drawn is decoded all the same, because the next may build on it.
   * @param {Received} frame
   * @param {Content} content
   */
  function pace(frame, content) {
    if (frame.holdMs !== null) return wakeAt(performance.now() + frame.holdMs, () => deliver(frame, content));
    release(content);
    controls.flush();
  }

  /**
   * @param {Received} frame
   * @param {Content} content
   */
  function deliver(frame, content) {
    // The browser decodes images in parallel, so an older one can finish after a newer one.
    if (frame.tick < decodedTick || signal.aborted) return release(content);
    decodedTick = frame.tick;
    if (newest) release(newest.content);
    else requestAnimationFrame(draw);
    newest = { ...frame, content };
  }

  /** @param {number} frameMs */
  function draw(frameMs) {
    if (!newest || signal.aborted) return;
    const { tick, content, receivedAt, cursor: place } = newest;
    newest = null;
    controls.flush();
    screen.draw(content, place);
    release(content);
    // The countdown keeps the player's own cursor, so that it looks the same in every condition.
    if (tick >= 0 && layout.local?.cursor === "delayed") canvas.style.cursor = "none";
    if (tickOnScreen === null) onFirstFrame();
    tickOnScreen = tick;
    const at_ms = performance.now();
    const wait_ms = Math.round((at_ms - receivedAt) * 10) / 10;
    const heard = routesSound(layout.local) ? speaker.heard(at_ms) : undefined;
    send({ type: "shown", tick, wait_ms, size: sizeIfChanged(), at_ms, refresh_ms: refresh.sample(frameMs), heard });
  }

  function sizeIfChanged() {
    const { width, height } = canvas.getBoundingClientRect();
    const pixel_ratio = Math.round(devicePixelRatio * 100) / 100;
    const size = { width_px: Math.round(width), height_px: Math.round(height), pixel_ratio };
    const before = reportedSize;
    reportedSize = JSON.stringify(size);
    return reportedSize === before ? undefined : size;
  }

  // A browser stops drawing a hidden tab, so the game cannot go on in one.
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
    else if (message.type === "cursor") cursor = message.place;
    else if (message.type === "frame") {
      decoder ??= DECODERS[message.mode](layout, pace, () => finish(false));
      decoder({ ...message, receivedAt, cursor, holdMs: pacer ? pacer.holdMs(message.tick) : 0 });
    } else speaker.take(message);
    expectMore();
  };
  socket.onclose = () => finish(false);
  leave?.addEventListener("abort", () => finish(false), { signal });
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
