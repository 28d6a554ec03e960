// Plays a browser game: the countdown, the game in its frame, its result, and any games that follow it.

import { packed, playBrowserGame } from "../../browser-games/host.js";
import { find } from "../elements.js";
import { followFront, reachFront } from "./front.js";
import { requestGame } from "../playing/game-request.js";
import { keepInView } from "../playing/in-view.js";
import { PauseButton } from "../playing/pause.js";
import { Seats } from "./seat.js";
import { ShownPing } from "../playing/shown-ping.js";
import { announce, answerTo, cover, echoUrl, explain, form, offerStart, pause, picture, reload, say, stage } from "../playing/stage.js";
import { asBlob, deliverWaiting, forget, isAlive, notes } from "./trial-notes.js";
import { TrialReport } from "./trial-report.js";
import { _ } from "../words.js";

/** @import { Log } from "../../browser-games/host.js" */
/** @import { Trial } from "../../browser-games/shim/link.js" */
/** @typedef {{ ticket: string, begun: boolean, has_sent_log: boolean, countdown_s: number, game: Trial & { url: string, has_server: boolean } }} Attempt */

// The result is shown for this long, however quickly it is stored, so the wait tells nothing.
const RESULT_MS = 900;
const COVERED_RESULT_MS = 500; // before a game that loads under the cover, where the result stays
const SLOW_LOAD_MS = 1500;
const ASK_AGAIN_MS = 1000;
const pauseButton = new PauseButton(true);
const seats = new Seats(pauseButton);
const company = "readyFor" in stage.dataset ? new (await import("./ready.js")).Company() : null;
const [count, unfocused, loading, elsewhere] = ["#count", "#unfocused", "#loading", "#elsewhere"].map((each) => find(each, HTMLElement));
/** @type {string | null} The ticket of a game that began in another browser, while its result may yet come. */
let awaited = null;

/** @returns {Promise<Attempt | null>} */
async function liveAttempt() {
  const attempt = await answerTo(stage.dataset.trialUrl ?? "");
  if (attempt.ticket) await followFront(attempt.game.url);
  return attempt.ticket ? attempt : null;
}

/**
 * @param {number} seconds
 * @param {Promise<unknown>} ended stops the count, as when another player leaves
 */
async function countDown(seconds, ended = new Promise(() => {})) {
  const due = performance.now() + 1000 * seconds;
  for (let leftMs; (leftMs = due - performance.now()) > 0; ) {
    count.textContent = Math.ceil(leftMs / 1000).toLocaleString(document.documentElement.lang);
    if (await Promise.race([ended, pause(leftMs % 1000 || 1000)])) break;
  }
  count.textContent = "";
}

/** @param {Log} log */
function showResult({ stopped, reason, score }) {
  if (stopped) return say(_("The game was interrupted. One moment…"));
  const ending = reason === "time_limit" ? _("Time is up.") : _("The game is over.");
  say(score === undefined ? ending : `${ending} ${_("Your score: %(score)s", { score })}`);
}

/**
 * The game is loaded only after the countdown, because it starts to run as soon as it is loaded.
 * @param {Attempt} attempt
 * @param {number} [lastEndMs] when the game before it ended, if this one follows that by itself
 * @returns null if it ended before its game could be loaded
 */
async function play({ ticket, countdown_s, game }, lastEndMs) {
  const line = game.has_server ? await seats.take() : undefined;
  if (line === null) return null;
  const report = new TrialReport(ticket);
  report.watch();
  const ping = await ShownPing.of();
  if (lastEndMs === undefined) await countDown(countdown_s, line?.ended);
  if (line && !(await line.checked)) {
    await report.outcome(); // The seat says why. Or another tab has the line, and plays.
    return null;
  }
  const unreached = await reachFront();
  if (unreached) {
    line?.stop();
    await report.send(await packed(unreached));
    return null;
  }
  cover.hidden = !line;
  const slow = setTimeout(() => (loading.hidden = false), SLOW_LOAD_MS);
  const loaded = () => (clearTimeout(slow), (loading.hidden = true));
  let gapMs;
  const log = await playBrowserGame(picture, { ...game, title: _("The game") }, {
    line,
    onWait() {
      loaded();
      say(_("Waiting for the other players…"));
    },
    onUncover() {
      cover.hidden = true;
      loaded();
    },
    onBegin() {
      gapMs = lastEndMs && Math.round(performance.now() - lastEndMs);
      report.begin();
      ping.show();
      company?.setInPlay(true);
      seats.prepareNext();
    },
    onEscape: () => pauseButton.ask(),
    onFocus(hasFocus) {
      unfocused.hidden = hasFocus;
      if (!hasFocus && !document.hasFocus()) pauseButton.ask();
    },
  });
  const endMs = performance.now();
  ping.hide();
  company?.setInPlay(false);
  if (company && pauseButton.asked.aborted) seats.callOffNext(true); // before the others' pages go on
  loaded();
  unfocused.hidden = true;
  showResult(log);
  const reply = await report.send(await packed({ ...log, gap_ms: gapMs }));
  return { next: reply.next, isTooLate: reply.too_late && !log.stopped, endMs };
}

function sayTooLate() {
  pauseButton.offer(false);
  explain({ text: _("The study went on before the result of your last game here could be sent, so that game does not count."), mayRetry: false });
}

/** @param {Attempt | null} first */
async function playChain(first) {
  keepInView(stage, picture, new AbortController().signal);
  let [attempt, lastEndMs] = [first, /** @type {number | undefined} */ (undefined)];
  while (attempt) {
    const played = await play(attempt, lastEndMs);
    if (!played) break;
    const { next, isTooLate, endMs } = played;
    await pause(endMs + (next && attempt.game.has_server ? COVERED_RESULT_MS : RESULT_MS) - performance.now());
    if (isTooLate) return sayTooLate();
    if (!next || !pauseButton.offered || pauseButton.asked.aborted || document.hidden) break;
    find("[name=position]", HTMLInputElement, form).value = String(next.position);
    // A party goes on only into the match that was made ahead, which anyone's pause calls off.
    if (!company && (await requestGame(form, null))) break;
    [attempt, lastEndMs] = [await liveAttempt(), endMs];
    if (!attempt) break;
    announce(next);
    pauseButton.offer(next.leads_on);
  }
  await seats.callOffNext(Boolean(company));
  reload({ paused: pauseButton.asked.aborted });
}

async function start() {
  form.hidden = true;
  elsewhere.hidden = true;
  say(_("Get ready"));
  const givenUp = awaited;
  awaited = null;
  if (givenUp) await new TrialReport(givenUp).close(true);
  const refusal = await requestGame(form, echoUrl);
  // It is the party that has moved on, and the next page says why.
  if (refusal) return company && !refusal.mayRetry ? reload({}) : explain(refusal);
  if (company) company.whenAllAreReady(begin);
  else await begin();
}

function begin() {
  pauseButton.offer(Boolean(stage.dataset.leadsTo));
  return takeUp();
}

/**
 * The other browser may hold the game's result, so only the participant can give it up, by starting again.
 * @param {string} ticket
 */
async function awaitResult(ticket) {
  awaited = ticket;
  company?.leave();
  form.hidden = elsewhere.hidden = false;
  say("");
  offerStart(start);
  while (awaited) {
    await pause(ASK_AGAIN_MS);
    const live = await fetch(stage.dataset.trialUrl ?? "").then((response) => response.json()).catch(() => ({ ticket }));
    if (awaited && live.ticket !== ticket) return reload({});
  }
}

/** The live attempt may be new, under way in another tab or browser, over but not yet reported, or left behind. */
async function takeUp() {
  const attempt = await liveAttempt();
  for (const each of notes()) if (!(each.ticket === attempt?.ticket || each.log || isAlive(each))) forget(each.ticket);
  const note = notes().find((each) => each.ticket === attempt?.ticket);
  if (attempt?.has_sent_log) {
    say(company ? _("Your game is over. We are waiting for the other players' results.") : _("The game is over."));
    await new TrialReport(attempt.ticket).outcome();
    return reload({});
  }
  if (!attempt || !note) return attempt?.begun ? awaitResult(attempt.ticket) : playChain(attempt);
  if (isAlive(note)) {
    say(_("This game is being played in another tab. This page goes on when it is over."));
    await pause(ASK_AGAIN_MS);
    return takeUp();
  }
  const report = new TrialReport(attempt.ticket);
  await (note.log ? report.send(asBlob(note.log)) : report.close(Boolean(note.begun)));
  reload({});
}

// Keys that are still held from a game must not scroll the page, or press anything on it.
addEventListener("keydown", (event) => form.hidden && /^(Arrow|Page)/.test(event.key) && event.preventDefault());

// A log that has waited may be of the very game that this page would offer again.
if ((await deliverWaiting()).length) reload({});
else if ("live" in stage.dataset) {
  say(_("Get ready"));
  company?.join();
  if (company) begin(); // The others' pages go on to any game that is chained to this one.
  else takeUp();
} else offerStart(start);
