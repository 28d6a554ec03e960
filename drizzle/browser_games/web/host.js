// The host: it runs one trial of a browser game in a frame, and gathers the shim's messages into a log.

import { download, gameFrame } from "./frame.js";
import { NAME_PREFIX, clock, emptyBatch } from "./shim/link.js";

/** @import { Batch, FromShim, Trial } from "./shim/link.js" */
/**
 * @typedef {object} Hooks
 * @property {import("./line.js").Line} [line] to its seat, for a game with a server
 * @property {() => void} [onBegin]
 * @property {() => void} [onEscape]
 * @property {(hasFocus: boolean) => void} [onFocus]
 */
/** @typedef {{ stopped?: string, reason?: string, detail?: string, at?: number }} Ending */
/** @typedef {Awaited<ReturnType<typeof playBrowserGame>>} Log */

const HUNG_MS = 15_000; // after its time limit
const ASK_AGAIN_MS = 100;
const SLACK_PX = 24; // A canvas that fills the window often spills over by a margin or a line's foot.
const MOST_INPUTS = 500_000; // After so many, only presses and releases are logged.

/**
 * @param {Batch} all
 * @param {Batch} batch
 */
function add(all, batch) {
  const isFull = all.inputs.length >= MOST_INPUTS;
  for (const each of batch.inputs) if (!isFull || each[4] !== null) all.inputs.push(each);
  for (const each of batch.events) all.events.push(each);
  all.frames.push(...batch.frames);
  all.refreshes_ms.push(...batch.refreshes_ms);
  Object.assign(all.metrics, batch.metrics);
  for (const [name, count] of Object.entries(batch.counts)) all.counts[name] = (all.counts[name] ?? 0) + count;
  all.gap_max_ms = Math.max(all.gap_max_ms, batch.gap_max_ms);
  all.score = batch.score ?? all.score;
  all.error ??= batch.error;
}

/**
 * A game of a fixed size is given that size, and is scaled down until all of it is in view.
 * @param {HTMLIFrameElement} frame
 * @param {HTMLElement} box
 * @param {{ width: number, height: number }} needs
 */
function fit(frame, box, needs) {
  const { clientWidth: width, clientHeight: height } = box;
  const spills = needs.width > width + SLACK_PX || needs.height > height + SLACK_PX;
  const scale = spills ? Math.min(width / needs.width, height / needs.height) : 1;
  frame.style.cssText = `position: absolute; inset: 0; border: 0; background: #fff; transform-origin: 0 0;
    width: ${100 / scale}%; height: ${100 / scale}%; scale: ${scale}`;
}

/**
 * @param {HTMLElement} box the frame fills it, and is removed at the end
 * @param {Trial & { url: string, title: string }} game `url` is that of its first page
 * @param {Hooks} hooks
 */
export async function playBrowserGame(box, { url, title, ...trial }, hooks = {}) {
  const frame = gameFrame(url, title);
  const key = crypto.getRandomValues(new Uint32Array(4)).join();
  const folder = new URL(".", frame.src).href;
  const { line } = hooks;
  if (line) trial.server_names = [...(trial.server_names ?? []), ...line.serverNames];
  frame.name = NAME_PREFIX + JSON.stringify({ ...trial, key, folder });
  const [all, listening] = [emptyBatch(), new AbortController()];
  const { signal } = listening;
  let [beganAt, losses, hung] = [NaN, 0, 0];
  let needs = { width: 0, height: 0 };
  let smallest = { width_px: Infinity, height_px: Infinity, pixel_ratio: 1 };

  const resized = () => {
    fit(frame, box, needs);
    const size = { width_px: box.clientWidth, height_px: box.clientHeight, pixel_ratio: devicePixelRatio };
    if (size.width_px * size.pixel_ratio < smallest.width_px * smallest.pixel_ratio) smallest = size;
  };

  /** @type {Ending} */
  const ending = await new Promise((end) => {
    /**
     * @param {FromShim} message
     * @param {MessagePort} port
     */
    function take(message, port) {
      switch (message.type) {
        case "began":
          beganAt = message.at;
          line?.begin();
          hung = setTimeout(end, 1000 * trial.seconds + HUNG_MS, { stopped: "game_error", detail: "The game hung, or left its folder." });
          return hooks.onBegin?.();
        case "batch":
          return add(all, message.batch);
        case "ended":
          return end(message);
        case "failed":
          return end({ stopped: message.reason, detail: message.detail });
        case "needs":
          // A game that fits already may follow the window's size, so it is never held to this one.
          if (message.width > frame.clientWidth + SLACK_PX || message.height > frame.clientHeight + SLACK_PX) needs = message;
          return resized();
        case "download":
          return download(message.url, frame.src).then((got) => port.postMessage(got));
        case "escape":
          return hooks.onEscape?.();
        case "blur":
          losses += Number(beganAt >= 0);
          return hooks.onFocus?.(false);
        case "focus":
          return hooks.onFocus?.(true);
      }
    }

    /** @param {MessageEvent} event */
    const onMessage = ({ data, ports }) => data?.key === key && take(data.drizzle, ports[0]);
    addEventListener("message", onMessage, { signal });
    addEventListener("resize", resized, { signal });
    // A click beside the game, or a return to this window, gives the keyboard back to the game.
    addEventListener("click", () => frame.focus(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden && end({ stopped: "hidden" }), { signal });
    if (document.hidden) end({ stopped: "hidden" });
    line?.ended.then(async (reason) => {
      if (reason !== "server_exit") return end({ stopped: "disconnected" });
      // The shim ends the game, so that its log is whole. Between two of its pages it hears nothing.
      while (!signal.aborted) {
        frame.contentWindow?.postMessage({ key, reason }, "*");
        await new Promise((again) => setTimeout(again, ASK_AGAIN_MS));
      }
    });
    resized();
    box.append(frame);
    frame.focus();
  });
  listening.abort();
  line?.end();
  clearTimeout(hung);
  frame.remove();

  const started = beganAt >= 0;
  /** @param {number} ms */
  const rounded = (ms) => Math.round(100 * ms) / 100;
  /** @param {number} at */
  const since = (at) => rounded(at - beganAt);
  const played = started && {
    duration_ms: since(ending.at ?? clock()),
    score: Number.isFinite(all.score) ? all.score : undefined,
    metrics: all.metrics,
    events: all.events.map(([at, ...rest]) => [since(at), ...rest]),
    inputs: all.inputs.map(([at, lagMs, ...rest]) => [since(at), rounded(lagMs), ...rest]),
    frames_ms: all.frames.map(since),
    refreshes_ms: all.refreshes_ms.map(rounded),
    gap_max_ms: rounded(all.gap_max_ms),
    focus_losses: losses,
    size: smallest,
    ...all.counts,
  };
  const { stopped, reason, detail = all.error } = ending;
  return { stopped, reason, detail, started, ...played };
}

/**
 * @param {object} log
 * @returns {Promise<Blob>} as the server takes it
 */
export function packed(log) {
  return new Response(new Blob([JSON.stringify(log)]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
}
