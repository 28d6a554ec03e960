// The shim: the first script in every page of a browser game. It stands between the game and the
// browser, and tells the host, which is the page round the frame, what happened.
//
// It must run before the game's own scripts, and a module would run after them. So the server joins
// this file and its imports into one classic script (drizzle/browser_games/shim.py). For that, each
// import stands on one line, and `export` stands only before a class, a function or a constant.

import { routesSound } from "../../../clients/web/local/audio-lag.js";
import { chance } from "../../../clients/web/local/chance.js";
import { wakeAt } from "../../../clients/web/local/wake.js";
import { leadAddresses } from "./addresses.js";
import { offerApi } from "./api.js";
import { downloadByHost } from "./downloads.js";
import { watchSize } from "./fitting.js";
import { Frames } from "./frames.js";
import { watchControls } from "./input/controls.js";
import { drawCursor } from "./input/cursor.js";
import { DelayQueue } from "./input/delay-queue.js";
import { delayEvents } from "./input/events.js";
import { delayGamepads } from "./input/gamepads.js";
import { watchPointerLock } from "./input/pointer-lock.js";
import { Link, NAME_PREFIX, clock } from "./link.js";
import { watchListening } from "./listening.js";
import { fitOrigin } from "./origin.js";
import { isSandboxed } from "./sandbox.js";
import { delaySound } from "./sound/delay.js";
import { Starter } from "./start/starter.js";

/** @import { Trial } from "./link.js" */

const RANDOM_STREAM = 3;

/** @param {Trial} trial */
function install(trial) {
  const link = new Link(trial.key);
  const queue = new DelayQueue(trial.local.input_lag_ms, link);
  const cursor = drawCursor(trial.local.cursor);
  /** @param {number} nextMs */
  const beforeRefresh = (nextMs) => {
    queue.nextRefreshMs = nextMs;
    queue.release();
  };
  const frames = new Frames(trial.local, link, beforeRefresh, cursor.draw);
  const stored = fitOrigin(trial.carried?.stored);
  const sound = routesSound(trial.local) ? delaySound(trial.local.audio_lag_ms ?? 0, link) : undefined;
  let draws = trial.carried?.draws ?? 0;
  let beganAt = trial.carried?.beganAt;
  let isOver = false;
  let onStart = () => {};
  /** @type {Promise<void>} */
  const started = new Promise((resolve) => (onStart = resolve));

  /** @param {number} agoMs The word to start may have come while the game was between two pages. */
  function begin(agoMs = 0) {
    if (beganAt !== undefined || isOver) return;
    link.send({ type: "began", at: (beganAt = clock() - agoMs) });
    keepTime(beganAt);
    // Later, so that the game is not run from within its own call of `drizzle.ready()` or `drizzle.end()`.
    queueMicrotask(() => isOver || dispatchEvent(new Event("drizzlestart")));
  }

  /** @param {number} since */
  function keepTime(since) {
    frames.measure();
    sound?.begin();
    starter.began();
    onStart();
    wakeAt(since - performance.timeOrigin + 1000 * trial.seconds, () => end("time_limit"));
  }

  /** @param {string} reason */
  function end(reason) {
    if (isOver) return;
    begin();
    isOver = true;
    const at = clock();
    starter.finish();
    queue.stop();
    frames.stop();
    sound?.read();
    dispatchEvent(new CustomEvent("drizzleend", { detail: reason }));
    link.close({ type: "ended", at, reason });
  }

  Math.random = () => chance(trial.seed, RANDOM_STREAM, draws++);
  if (isSandboxed) downloadByHost(link);
  const starter = new Starter(trial, link, begin, watchSize(link));
  offerApi(trial, link, starter, started, end);
  link.listen((message) => {
    if (message.type === "end") end(message.reason);
    else if (message.type === "start") begin(message.agoMs);
    else if (message.type === "settled") starter.gate.allSettled();
    else starter.rule.othersBusy(performance.now());
  });
  watchControls(() => beganAt !== undefined && link.count("undelayed_inputs"));
  watchPointerLock(link, () => beganAt !== undefined);
  delayEvents(queue, cursor, link);
  delayGamepads(queue);
  if (trial.isChecked) watchListening(link);
  // This comes last, so that all the others see the addresses that it has changed.
  leadAddresses(trial, window.origin === "null" ? String(trial.folder) : `${location.origin}/`);

  addEventListener("load", () => {
    focus();
    const canvas = document.querySelector("canvas[tabindex]");
    if (canvas instanceof HTMLElement && document.activeElement === document.body) canvas.focus();
    setTimeout(() => addEventListener("beforeunload", () => carry())); // again, after the game has saved what it wants to
  });
  // The game may load another of its pages, or itself again. The trial then goes on there.
  function carry() {
    sound?.read();
    link.flush();
    window.name = NAME_PREFIX + JSON.stringify({ ...trial, carried: { beganAt, isUncovered: starter.gate.isUncovered, draws, stored: stored() } });
  }
  // By `pagehide`, Chromium has given the next page its name.
  for (const type of ["beforeunload", "pagehide"]) addEventListener(type, carry);
  addEventListener("pagehide", () => beganAt === undefined && starter.gate.leave());
  if (beganAt === undefined) starter.run(() => frames.refreshed());
  else keepTime(beganAt);
}

if (window.name.startsWith(NAME_PREFIX)) install(JSON.parse(window.name.slice(NAME_PREFIX.length)));
