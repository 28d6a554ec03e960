// Joins the watchers to the rule: it starts the clock, keeps presses from a game that cannot be seen,
// and tells the host what the game did and did not do.

import { Canvases } from "./canvases.js";
import { watchElements } from "./elements.js";
import { watchFaults } from "./faults.js";
import { Gate } from "./gate.js";
import { lookAt } from "./look.js";
import { refusePeers } from "./peers.js";
import { watchRequests } from "./requests.js";
import { StartRule } from "./rule.js";
import { WORKERS_CHANNEL, watchWorkers } from "./workers.js";

/** @import { Link, Trial } from "../link.js" */
/** @import { Look } from "./look.js" */
/** @import { Sign } from "./requests.js" */

const PRESSES = ["keydown", "keypress", "pointerdown", "pointerup", "mousedown", "mouseup", "click", "dblclick", "auxclick", "wheel", "touchstart", "touchend"];
const LOOK_MS = 250; // between two looks at a game whose clock runs
const EARLY_MS = 3000; // A game that throws so soon, and then does nothing, never ran.
const DROPPED_MS = 2000; // A server that ends the game may cut its socket a moment before.
const FROZEN_MS = 10_000;
const MOST_ADDRESSES = 50;

export class Starter {
  #canvases = new Canvases();
  #channel = origin === "null" ? null : new BroadcastChannel(WORKERS_CHANNEL);
  #told = new Set();
  #droppedMs = Infinity; // since when it has been without the socket that it wanted
  #changes = 0; // to the page, or to the results
  #presses = 0;
  #changesAtPress = NaN;
  #lastError = "";
  #beganMs = NaN;
  #isFailing = false;
  #hasShown = false;
  #hasThrown = false;
  /** @type {{ detail: string, atMs: number, life: number, presses: number } | null} */
  #suspicion = null;
  /** @type {Look} */
  #look = "nothing";
  #observer = new MutationObserver(() => this.#changes++);

  /**
   * This must come before anything else listens for input.
   * @param {Trial} trial
   * @param {Link} link
   * @param {() => void} begin starts the clock
   * @param {() => void} onShown called once, when the page first has something to show
   */
  constructor(trial, link, begin, onShown) {
    this.trial = trial;
    this.link = link;
    this.gate = new Gate(trial, link, begin);
    this.onShown = onShown;
    this.rule = new StartRule(trial, performance.now());
    this.rule.isUncovered = Boolean(trial.carried?.isUncovered);
    const tell = watchFaults((sign) => this.#hear(sign));
    const isLoading = () => !this.#hasBegun;
    watchRequests(trial, tell, isLoading);
    watchElements(tell, isLoading);
    watchWorkers(tell);
    refusePeers(tell);
    this.#restGamepads();
    this.#channel?.addEventListener("message", ({ data }) => this.#hear(data, true));
    for (const type of [...PRESSES, "pointermove"]) addEventListener(type, (event) => this.#onInput(event), { capture: true, passive: false });
    addEventListener("load", () => (this.rule.isLoaded = true));
    addEventListener("DOMContentLoaded", () => {
      this.#observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    });
  }

  /** @param {() => Promise<unknown>} refreshed resolves at the screen's next refresh, whatever the cap */
  async run(refreshed) {
    while (!this.#hasBegun && !this.#isFailing) {
      await refreshed();
      this.rule.refreshed(performance.now());
      this.#consider();
    }
  }

  /** The clock runs, by our word or because an earlier page of the game started it. */
  began() {
    this.#beganMs = performance.now();
    this.#channel?.postMessage({ type: "began" });
    this.#review();
    setInterval(() => this.#review(), LOOK_MS);
  }

  ready() {
    this.rule.isCalledReady = true;
    if (this.trial.start === "ready" && !this.trial.has_server) this.#consider();
  }

  /** A result that answers a press shows that the game is being played, whatever it looks like. */
  gaveResult() {
    this.#changes++;
    if (this.#hasBegun || !this.#presses || this.trial.start === "ready") return;
    if (this.rule.mayBegin("menu", performance.now())) this.gate.pass();
  }

  /** The last look, before the game's end is told. */
  finish() {
    this.#review();
    // It may have fallen back to polling, so this is a doubt and no failure.
    if (this.#hasBegun && performance.now() - this.#droppedMs > DROPPED_MS) {
      this.#noteError("The game's WebSocket was refused or broke, and no other was opened.");
    }
    // A game that says when it is ready may be plain black or white on purpose.
    const isVouchedFor = this.trial.start === "ready" && this.#hasBegun && this.rule.isCalledReady && !this.#hasThrown;
    if (isVouchedFor && (this.#canvases.paints || this.#hasShown)) this.#tellOnce({ type: "drew" });
    // A player may never get past the menu. That is no fault of the game's, unless it threw.
    if (!this.#told.has("drew") && !this.#hasThrown && this.#see() === "menu") this.#tellOnce({ type: "drew" });
    if (this.#isFrozen()) this.#fail(String(this.#suspicion?.detail));
  }

  get #hasBegun() {
    return !Number.isNaN(this.#beganMs);
  }

  /** Before its clock starts, a game gets presses only for a menu. */
  get #takesInput() {
    if (this.#hasBegun) return true;
    const { isHeld, isUncovered } = this.gate;
    if (isHeld) return false;
    return this.trial.start === "ready" ? isUncovered || !this.trial.has_server : isUncovered && this.#look !== "nothing";
  }

  get #life() {
    return this.#changes + this.#canvases.paints;
  }

  /** A game of elements may have a canvas that it never paints. It is known by its answer to a press. */
  #see() {
    const look = lookAt(this.#canvases);
    if (look !== "nothing" && !this.#hasShown) this.onShown();
    this.#hasShown ||= look !== "nothing";
    const isUnpainted = !(this.#canvases.paints || this.#canvases.isPaintedElsewhere || this.#hasThrown);
    const isOfElements = look !== "nothing" && isUnpainted && this.#changes > this.#changesAtPress;
    if (look !== "game" && !isOfElements) return look;
    this.#tellOnce({ type: "drew" });
    return "game";
  }

  #consider() {
    if (this.#hasBegun || this.#isFailing) return;
    const { rule, gate } = this;
    if (gate.isHeld) return;
    this.#look = rule.isQuiet ? this.#see() : "nothing";
    const nowMs = performance.now();
    if (rule.mayBegin(this.#look, nowMs)) return gate.pass();
    if (rule.isUncovered || rule.isConnected(nowMs)) gate.settle();
    if (rule.isUncovered) gate.uncover();
    if (rule.isUncovered && !gate.isUncovered) rule.keptCovered(nowMs);
    if (rule.isIdle(nowMs)) gate.idle(nowMs);
    const overdue = rule.overdue(this.#look, nowMs);
    if (overdue) this.#fail(overdue);
  }

  #review() {
    const hasDrawn = this.#told.has("drew");
    if (!hasDrawn) this.#see();
    this.#canvases.isWatching = !this.#told.has("drew");
    const { atMs = NaN, presses = NaN, detail = "" } = this.#suspicion ?? {};
    const ageMs = performance.now() - this.#beganMs;
    if (this.#isFrozen() && this.#presses > presses && performance.now() - atMs > FROZEN_MS) this.#fail(detail);
    if (hasDrawn && ageMs > EARLY_MS && !this.#isFrozen()) this.#observer.disconnect();
  }

  #isFrozen() {
    return this.#suspicion?.life === this.#life && !this.#canvases.isPaintedElsewhere;
  }

  /** @param {string} detail */
  #suspect(detail) {
    if (performance.now() - this.#beganMs > EARLY_MS) return;
    // After whatever the game's own handler of the error shows.
    setTimeout(() => (this.#suspicion = { detail, atMs: performance.now(), life: this.#life, presses: this.#presses }));
  }

  /** @param {Event} event */
  #onInput(event) {
    if (!event.isTrusted) return;
    if (this.gate.isUncovered) this.rule.touched(performance.now());
    if (event.type === "pointermove" || (event instanceof KeyboardEvent && event.key === "Escape")) return;
    if (this.#takesInput) {
      if (!this.#presses++) this.#changesAtPress = this.#changes;
      return;
    }
    event.stopImmediatePropagation();
    const wouldAct = event instanceof KeyboardEvent ? event.type === "keypress" || /^(Arrow|Page)/.test(event.key) : /click|wheel/.test(event.type);
    if (wouldAct) event.preventDefault();
  }

  /** A game asks for a gamepad's state, so there is no event to keep from it. */
  #restGamepads() {
    const real = navigator.getGamepads?.bind(navigator);
    if (!real) return;
    /** @param {Gamepad} pad */
    const atRest = ({ id, index, connected, mapping, timestamp, vibrationActuator, buttons, axes }) => ({
      ...{ id, index, connected, mapping, timestamp, vibrationActuator },
      buttons: buttons.map(() => ({ pressed: false, touched: false, value: 0 })),
      axes: axes.map(() => 0),
    });
    navigator.getGamepads = () => (this.#takesInput ? real() : [...real()].map((pad) => pad && atRest(pad)));
  }

  /** @param {Sign} sign */
  #hear(sign, isFromWorker = false) {
    this.rule.hear(sign, performance.now(), isFromWorker);
    switch (sign.type) {
      case "answer":
        if (sign.isSocket && sign.outcome === "reached") this.#droppedMs = Infinity;
        return sign.outcome === "reached" && this.#tellOnce({ type: "reached" });
      case "dropped":
        return void (this.#droppedMs = Math.min(this.#droppedMs, performance.now()));
      case "call":
        return sign.isSocket && !this.trial.has_server && this.#fail(this.#whyNeeded(sign.url, "WebSocket"));
      case "needed":
        return this.#fail(this.#whyNeeded(sign.url, sign.by));
      case "error":
        return this.#noteError(sign.text);
      case "blocked":
      case "missing":
        if (sign.isData && !this.#canvases.paints) this.#suspect("The game did nothing after a file that it asked for was blocked.");
        return this.#told.size < MOST_ADDRESSES && this.#tellOnce({ type: sign.type, url: this.#short(sign.url).slice(0, 300) });
    }
  }

  /**
   * @param {string} url
   * @param {string} by
   */
  #whyNeeded(url, by) {
    if (!url) return `The game uses ${by}, which is refused: it would not pass the delay, and could reach another host. Have it use a WebSocket.`;
    const { host, pathname } = new URL(url);
    const names = `game.server_names = ["${host}"]`;
    const own = "name the command that starts it in game.server";
    if (host === location.host) return `The game's ${by} to ${pathname.slice(0, 200)} has no server to answer it. If the game has one, ${own}.`;
    const advice = this.trial.has_server ? `set ${names}` : `${own}, and set ${names}`;
    return `The game's ${by} to ${url.split("?")[0].slice(0, 200)} was blocked, because a game may reach no other host. If that is its server, ${advice}.`;
  }

  /** @param {string} text */
  #short(text) {
    const folder = origin === "null" ? String(this.trial.folder) : `${origin}/`;
    return text.replaceAll(`(${folder},`, "(its page,").replaceAll(folder, "").replace(/[?&]\.(worker|pinned)=\w+/g, "");
  }

  /**
   * A game that throws before its clock starts has failed. Later errors are counted, and the first is kept.
   * @param {string} text
   */
  #noteError(text) {
    const detail = this.#short(text).slice(0, 2000);
    if (detail === this.#lastError) return; // A worker's comes twice: at the worker, and at the window.
    this.#lastError = detail;
    setTimeout(() => (this.#lastError = ""));
    if (!this.#hasBegun) return this.#fail(detail);
    this.#hasThrown = true;
    this.link.count("errors");
    this.link.batch.error ??= detail;
    this.#suspect(`The game did nothing after this error: ${detail}`);
  }

  /** @param {string} detail */
  #fail(detail) {
    if (this.#isFailing) return;
    this.#isFailing = true;
    this.link.send({ type: "failing", detail });
  }

  /** @param {{ type: "drew" | "reached" } | { type: "blocked" | "missing", url: string }} message */
  #tellOnce(message) {
    const key = "url" in message ? message.type + message.url : message.type;
    if (!this.#told.has(key)) this.link.send(message);
    this.#told.add(key);
  }
}
