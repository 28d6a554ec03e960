// Starts a game on Enter, follows its attempt and any that are chained to it, and reloads when they
// are over. The server then decides which page comes next.

import { Keyboard } from "../../client/keyboard.js";
import { Speaker } from "../../client/speaker.js";
import { canPlayVideo } from "../../client/streams.js";
import { Chain } from "./chain.js";
import { find } from "../elements.js";
import { requestGame } from "./game-request.js";
import { keepInView } from "./in-view.js";
import { PauseButton } from "./pause.js";
import { Queue } from "./queue.js";
import { ShownPing } from "./shown-ping.js";
import { answerTo, cover, echoUrl, explain, form, offerStart, pause, reload, say, stage } from "./stage.js";
import { _ } from "../words.js";

const canvas = find("canvas", HTMLCanvasElement, stage);
const inBrowser = stage.dataset.client === "browser";
const pauseButton = new PauseButton(inBrowser);
const chain = new Chain(stage.dataset.nextUrl ?? "", form, pauseButton);

const waitingText = inBrowser ? _("Get ready") : _("The game opens in its own window.");

/** @returns {Promise<import("./queue.js").AttemptState>} */
const attemptState = () => answerTo(stage.dataset.stateUrl ?? "");

/**
 * Shows a hint whenever another window has the keyboard, until `signal` aborts.
 * @param {AbortSignal} signal
 */
function hintAtLostKeyboard(signal) {
  const hint = document.getElementById("unfocused");
  if (!hint) return;
  hint.hidden = document.hasFocus();
  addEventListener("blur", () => (hint.hidden = false), { signal });
  addEventListener("focus", () => (hint.hidden = true), { signal });
  signal.addEventListener("abort", () => (hint.hidden = true));
}

/** @param {ReturnType<typeof requestGame>} [request] the request for a game, unless one is already under way */
async function follow(request) {
  form.hidden = true;
  say(waitingText);
  const keys = new AbortController();
  const devices = inBrowser && { canvas, keyboard: new Keyboard(keys.signal), speaker: new Speaker() };
  hintAtLostKeyboard(keys.signal);
  const refusal = await request;
  if (refusal) {
    keys.abort();
    if (devices) devices.speaker.close();
    return explain(refusal);
  }
  // Without a press of the start button, the browser would mute every game of the chain.
  pauseButton.offer(Boolean(request && stage.dataset.leadsTo));
  const queue = new Queue(waitingText, inBrowser ? 50 : 200);
  let played = false;
  /** @type {ShownPing | undefined} that of a game which is played elsewhere */
  let ping;
  for (let attempt; (attempt = await attemptState()).state !== "over"; ) {
    if (attempt.state === "playing" && !devices) (ping ??= await ShownPing.of()).show();
    if (attempt.state === "ready" && devices && !played) {
      // If the gateway's address has changed, this page's content security policy forbids the
      // new one. Reloading the page gets a policy that allows it.
      if (!attempt.url.startsWith(`${stage.dataset.origin}/`)) break;
      played = true;
      queue.leave();
      say(waitingText);
      keepInView(stage, canvas, keys.signal);
      const uncover = () => (cover.hidden = true);
      const ended = await chain.play(attempt.url, devices, uncover, () => say(waitingText));
      devices.speaker.close();
      keys.abort();
      if (!ended) say(_("The game was interrupted. One moment…"));
      // Give the server time to store the result. The pause is the same in every condition, so
      // it tells the participant nothing about the latency.
      await pause(250);
    } else if (attempt.state === "playing" && devices && !played && performance.now() - queue.began > 5000) {
      say(_("This game is being played in another tab. This page goes on when it is over."));
      await pause(1000);
    } else await queue.wait(attempt);
  }
  await ping?.hide();
  const paused = pauseButton.asked.aborted;
  // A game in a window of its own cannot be made ready ahead, so the next page starts it.
  const goesOn = !inBrowser && pauseButton.offered && !paused;
  reload({ paused, goOnTo: goesOn ? stage.dataset.leadsTo : undefined });
}

function requestAndFollow() {
  follow(requestGame(form, echoUrl));
}

if ("video" in stage.dataset && !(await canPlayVideo())) {
  form.hidden = true;
  say(
    _("This browser cannot show this study's game, because it offers no video decoder (WebCodecs) here. That needs a recent browser, and an https or localhost address. Please tell the experimenter."),
  );
} else if ("live" in stage.dataset) follow();
else offerStart(requestAndFollow);
