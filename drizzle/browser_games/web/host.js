// The host: it runs one trial of a browser game in a frame, and gathers the shim's messages into a log.

import { Conduct } from "./conduct.js";
import { download, gameFrame } from "./frame.js";
import { despiteOutages } from "./outage.js";
import { relay } from "./relay.js";
import { NAME_PREFIX, clock, emptyBatch } from "./shim/link.js";

/** @import { Ending } from "./conduct.js" */
/** @import { Batch, FromShim, Trial } from "./shim/link.js" */
/**
 * @typedef {object} Hooks
 * @property {import("./line.js").Line} [line] to its seat, for a game with a server
 * @property {() => void} [onUncover] when the game may be seen and used
 * @property {() => void} [onWait] when it is kept waiting by another seat, until the next `onUncover`
 * @property {AbortSignal} [signal] stops the game, as "closed"
 * @property {() => void} [onBegin] when its clock starts, which is then or later
 * @property {() => void} [onEscape]
 * @property {(hasFocus: boolean) => void} [onFocus]
 */
/** @typedef {Awaited<ReturnType<typeof loadAndPlay>>} Log */

const HUNG_MS = 15_000; // after its time limit
const WAIT_MS = 500; // on top of any wait that the latency may cause, which must not be shown
const SILENT_MS = 60_000; // before its clock starts
const NO_SHIM_MS = 20_000; // after a page has loaded
const LAST_NEWS_MS = 100; // What was blocked may be told just after the error that this caused.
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
  all.sound_lags_ms.push(...batch.sound_lags_ms);
  all.sound_outputs_ms.push(...batch.sound_outputs_ms);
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
  const scale = Math.min(1, width / needs.width, height / needs.height) || 1;
  frame.style.cssText = `position: absolute; inset: 0; border: 0; background: #fff; transform-origin: 0 0;
    width: ${100 / scale}%; height: ${100 / scale}%; scale: ${scale}`;
}

/**
 * @param {HTMLElement} box the frame fills it, and is removed at the end
 * @param {Trial & { url: string, title: string }} game `url` is that of its first page
 * @param {Hooks} hooks
 */
export function playBrowserGame(box, game, hooks = {}) {
  return despiteOutages(game, (outages) => loadAndPlay(box, game, hooks, outages));
}

/**
 * @param {HTMLElement} box
 * @param {Trial & { url: string, title: string }} game
 * @param {Hooks} hooks
 * @param {import("./outage.js").OutageWatch} outages
 */
async function loadAndPlay(box, { url, title, ...trial }, hooks, outages) {
  const frame = gameFrame(url, title);
  const key = crypto.getRandomValues(new Uint32Array(4)).join();
  const folder = new URL(".", frame.src).href;
  const { line } = hooks;
  if (line) trial.server_names = [...(trial.server_names ?? []), ...line.serverNames];
  frame.name = NAME_PREFIX + JSON.stringify({ ...trial, key, folder });
  const [all, listening] = [emptyBatch(), new AbortController()];
  const { signal } = listening;
  const [conduct, openedAt] = [new Conduct(trial), clock()];
  // What a game shows before it has heard from its server would tell how long that takes. It runs on beneath this.
  const cover = document.createElement("div");
  cover.style.cssText = `position: absolute; inset: 0; background: #070a16; display: ${trial.has_server ? "block" : "none"}`;
  const passOn = line && relay(line, (message) => frame.contentWindow?.postMessage({ key, ...message }, "*"), signal);
  let [beganAt, losses, hung, waiting] = [NaN, 0, 0, 0];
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
     * @param {number} waitMs
     * @param {string} detail
     */
    function giveUpIn(waitMs, detail) {
      clearTimeout(hung);
      hung = setTimeout(end, waitMs, { stopped: "game_error", detail });
    }

    function uncover() {
      clearTimeout(waiting);
      if (!cover.isConnected) return;
      cover.remove();
      hooks.onUncover?.();
    }

    /** A game that was uncovered for its menu must not be studied while another seat is still in that. */
    function wait() {
      box.append(cover);
      hooks.onWait?.();
    }

    const isLoading = () => Number.isNaN(beganAt);
    const awaitNews = () => isLoading() && giveUpIn(SILENT_MS, "The game hung before it drew, or its first page did not come.");

    /**
     * @param {FromShim} message
     * @param {MessagePort} port
     */
    function take(message, port) {
      conduct.take(message);
      outages.take(message);
      passOn?.(message);
      awaitNews();
      switch (message.type) {
        case "settled":
        case "loaded":
          clearTimeout(waiting);
          return (waiting = setTimeout(wait, trial.settle_ms + WAIT_MS));
        case "unloaded":
          return clearTimeout(waiting);
        case "uncovered":
          return uncover();
        case "failing":
          return setTimeout(end, LAST_NEWS_MS, {});
        case "began":
          beganAt = message.at;
          giveUpIn(1000 * trial.seconds + HUNG_MS, "The game hung, or left its folder.");
          frame.ariaBusy = "false";
          uncover();
          return hooks.onBegin?.();
        case "batch":
          return add(all, message.batch);
        case "ended":
          return end(message);
        case "failed":
          return end({ stopped: message.reason, detail: message.detail });
        case "needs":
          needs = message;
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
    hooks.signal?.addEventListener("abort", () => end({ stopped: "closed" }), { signal });
    if (hooks.signal?.aborted) end({ stopped: "closed" });
    line?.ended.then((reason) => reason === "server_exit" || end({ stopped: "disconnected" }));
    resized();
    frame.addEventListener("load", () => isLoading() && giveUpIn(NO_SHIM_MS, "The game's page could not be loaded, or is not HTML."), { signal });
    frame.addEventListener("load", () => outages.paged(), { signal });
    outages.stopped.then(end);
    awaitNews();
    frame.ariaBusy = "true";
    box.append(frame, cover);
    frame.focus();
  });
  listening.abort();
  clearTimeout(hung);
  clearTimeout(waiting);
  const verdict = conduct.judged(ending, all.error);
  if (verdict.stopped) line?.stop();
  else line?.end();
  if (line && !verdict.stopped && trial.players - trial.bots > 1) {
    // The server would take a game that goes before the others have ended for one that gives up.
    box.append(cover);
    await line.mayLeave;
  }
  frame.remove();
  cover.remove();

  const started = beganAt >= 0;
  /** @param {number} ms */
  const rounded = (ms) => Math.round(100 * ms) / 100;
  /** @param {number} at */
  const since = (at) => rounded(at - beganAt);
  const played = started && {
    load_ms: -since(openedAt),
    duration_ms: since(ending.at ?? clock()),
    score: Number.isFinite(all.score) ? all.score : undefined,
    metrics: all.metrics,
    events: all.events.map(([at, ...rest]) => [since(at), ...rest]),
    inputs: all.inputs.map(([at, lagMs, ...rest]) => [since(at), rounded(lagMs), ...rest]),
    frames_ms: all.frames.map(since),
    refreshes_ms: all.refreshes_ms.map(rounded),
    gap_max_ms: rounded(all.gap_max_ms),
    sound_lags_ms: all.sound_lags_ms,
    sound_outputs_ms: all.sound_outputs_ms,
    focus_losses: losses,
    size: smallest,
    ...all.counts,
  };
  return { ...verdict, started, ...played };
}

/**
 * @param {object} log
 * @returns {Promise<Blob>} as the server takes it
 */
export function packed(log) {
  return new Response(new Blob([JSON.stringify(log)]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
}
