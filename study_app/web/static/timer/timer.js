// The page of a game that is played on another screen. The server keeps the time, and this only
// shows it, so a tablet that sleeps or reloads changes nothing.

import { find } from "../elements.js";
import { requestGame } from "../playing/game-request.js";
import { ShownPing } from "../playing/shown-ping.js";
import { allowSound, keepAwake, signal } from "./signals.js";
import { sleep } from "../steady-timer.js";
import { _ } from "../words.js";

const ASK_MS = 500;
const DRAW_MS = 100;
const TIMEOUT_MS = 5000;
const QUEUED_AFTER_MS = 2000;
const STOP_SHOWN_MS = 2000;

const box = find("#timer", HTMLElement);
const form = find("#start", HTMLFormElement);
const status = find("#status", HTMLElement);
const clock = find("#clock", HTMLElement);

/** When the game begins and ends, by this page's clock. @type {{ begins: number, ends: number } | undefined} */
let times;
let waitingText = "";
/** @type {number | undefined} */
let stoppedAt;
/** @type {ShownPing | undefined} */
let ping;

/** @param {"waiting" | "countdown" | "playing" | "stop"} phase @param {string} text @param {string} [figure] */
function show(phase, text, figure = "") {
  if (phase !== box.dataset.phase) {
    if (phase === "playing" && box.dataset.phase) signal([880]);
    if (phase === "stop") signal([880, 660, 880, 660]);
    box.dataset.phase = phase;
  }
  if (phase === "playing") ping?.show();
  else ping?.hide();
  if (status.textContent !== text) status.textContent = text; // A screen reader would say it again.
  clock.textContent = figure;
}

function stop() {
  stoppedAt ??= performance.now();
  show("stop", _("Please stop playing"));
}

function draw() {
  const now = performance.now();
  const secondsTo = (/** @type {number} */ time) => Math.ceil((time - now) / 1000);
  if (stoppedAt !== undefined || (times && now >= times.ends)) stop();
  else if (!times) show("waiting", waitingText);
  else if (now < times.begins) show("countdown", _("Get ready"), String(secondsTo(times.begins)));
  else {
    const left = secondsTo(times.ends);
    show("playing", _("Play now"), `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
  }
}

/** @returns {Promise<{ state: string, place?: number, begins_in_s?: number, ends_in_s?: number } | undefined>} */
async function ask() {
  try {
    const response = await fetch(box.dataset.stateUrl ?? "", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined; // The timer runs on, and the next try may get through.
  }
}

async function keepDrawing() {
  for (;;) {
    draw();
    await sleep(DRAW_MS);
  }
}

async function follow() {
  keepAwake();
  ping = await ShownPing.of();
  const began = performance.now();
  let drawing;
  for (let attempt; (attempt = await ask())?.state !== "over"; await sleep(ASK_MS)) {
    const now = performance.now();
    const place = now - began > QUEUED_AFTER_MS && attempt?.place;
    if (!attempt) waitingText = _("The study cannot be reached. Trying again…");
    else if (place) waitingText = _("The study is busy. You are number %(place)s in the queue, and your game starts by itself. Please stay on this page.", { place });
    else waitingText = _("The game is being set up. Please wait.");
    if (attempt?.begins_in_s !== undefined && attempt.ends_in_s !== undefined) {
      const told = { begins: now + 1000 * attempt.begins_in_s, ends: now + 1000 * attempt.ends_in_s };
      // A slow answer, or a clock that stood still in sleep, can only make the game seem later.
      if (!times || told.ends < times.ends) times = told;
    }
    drawing ??= keepDrawing();
  }
  if (times) stop(); // Also if the game was ended early.
  if (stoppedAt !== undefined) await sleep(Math.max(stoppedAt + STOP_SHOWN_MS - performance.now(), 0));
  location.reload();
}

async function start() {
  if (!form.dataset.startedBy || form.hidden) return;
  form.hidden = true;
  document.getElementById("again")?.remove();
  allowSound();
  status.textContent = _("The game is being set up. Please wait.");
  const refusal = await requestGame(form, null);
  if (!refusal) return follow();
  status.textContent = refusal.text;
  form.hidden = !refusal.mayRetry;
  find("#go-on", HTMLElement).hidden = refusal.mayRetry;
}

addEventListener("click", allowSound);
form.addEventListener("start", start);
if ("live" in box.dataset) follow();
else start();
