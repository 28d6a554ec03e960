// What a game did and did not do in all its pages, and whether it can count by that.

/** @import { FromShim, Trial } from "./shim/link.js" */
/** @typedef {{ stopped?: string, reason?: string, detail?: string, at?: number }} Ending */

const MOST_KEPT = 50;
const MOST_NAMED = 3;

/** @param {Set<string>} addresses */
function listed(addresses) {
  const more = addresses.size - MOST_NAMED;
  return [...addresses].slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export class Conduct {
  drew = false;
  reached = false;
  /** @type {string | null} the first reason why it failed */
  failure = null;
  #blocked = new Set();
  #missing = new Set();

  /** @param {Pick<Trial, "has_server">} trial */
  constructor({ has_server }) {
    this.hasServer = has_server;
  }

  /** @param {FromShim} message */
  take(message) {
    if (message.type === "drew") this.drew = true;
    if (message.type === "reached") this.reached = true;
    if (message.type === "failing") this.failure ??= message.detail;
    if (message.type === "blocked" && this.#blocked.size < MOST_KEPT) this.#blocked.add(message.url);
    if (message.type === "missing" && this.#missing.size < MOST_KEPT) this.#missing.add(message.url);
  }

  /**
   * @param {Ending} ending
   * @param {string} [error] the first that the game threw during play
   * @returns the log's part of this
   */
  judged({ stopped, reason, detail }, error) {
    const ranItsCourse = !stopped && this.#shortfall(error);
    const failure = this.failure ?? (stopped === "game_error" ? detail : ranItsCourse);
    const said = failure || (!detail && error);
    return {
      stopped: failure ? "game_error" : stopped,
      reason,
      detail: said ? [said, ...this.#hints(said)].join(" ").slice(0, 4000) : detail,
      drew: this.drew,
      reached_server: this.hasServer ? this.reached : null,
      blocked: [...this.#blocked],
      missing: [...this.#missing],
    };
  }

  /** @param {string} [error] */
  #shortfall(error) {
    const threw = error ? ` It threw: ${error}` : "";
    if (this.hasServer && !this.reached) return `The game never reached its server.${threw}`;
    return !this.drew && `The game never drew: its screen was blank, or a loading screen, until its end.${threw}`;
  }

  /** @param {string} said */
  *#hints(said) {
    if (this.#missing.size) yield `It could not load ${listed(this.#missing)}.`;
    if (!this.hasServer && [...this.#missing].some((each) => each.includes("socket.io/")) && !said.includes("game.server")) {
      yield "If it has a server, name the command that starts it in game.server.";
    }
    if (!this.#blocked.size || said.includes("game.server_names")) return;
    yield `It was kept from ${listed(this.#blocked)}, because a game may reach no other host.`;
    yield "If it needs such a file, put a copy in its folder and name that under [game.copies].";
    if (!this.reached) yield `If that is its server, name it in ${this.hasServer ? "" : "game.server and "}game.server_names.`;
  }
}
