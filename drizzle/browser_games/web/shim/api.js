// `window.drizzle`, through which a game gets its options and gives its results.
// drizzle/browser_games/log.py holds a result to the same limits.

import { routesSound } from "../../../clients/web/local/audio-lag.js";
import { clock } from "./link.js";

/** @import { Link, Trial, Value } from "./link.js" */

const MOST_EVENTS = 100_000;
const MOST_CHARACTERS = 16_000_000; // of all events together, as JSON
const MOST_NAMES = 100; // of metrics, and of an event's fields
const LONGEST_TEXT = 1000;

/**
 * @param {Trial} trial
 * @param {Link} link
 * @param {{ ready: () => void, gaveResult: () => void }} starter
 * @param {Promise<void>} started
 * @param {(reason: string) => void} end
 */
export function offerApi(trial, link, starter, started, end) {
  const metrics = new Set();
  let [events, characters] = [0, 0];

  /**
   * A result that cannot be stored as it was given fails its attempt, even if the game catches this.
   * @param {string} detail
   * @returns {never}
   */
  function refuse(detail) {
    link.close({ type: "failed", reason: "bad_results", detail });
    throw new TypeError(detail);
  }

  /**
   * @param {string} call
   * @param {unknown} name
   */
  function lineOf(call, name) {
    if (typeof name === "string" && /^[^\p{C}]{1,64}$/u.test(name) && name.trim()) return name;
    return refuse(`${call} needs a name of 1 to 64 characters on one line, such as "hit", and got ${String(name).slice(0, 80)}.`);
  }

  /**
   * A number that is not finite, such as the mean of no hits, is stored as no value.
   * @param {string} call
   * @param {string} name
   * @param {unknown} value
   * @returns {Value}
   */
  function checked(call, name, value) {
    if (typeof name !== "string" || !/^[A-Za-z]\w{0,63}$/.test(name)) {
      refuse(`${call} cannot use the name ${String(name).slice(0, 80)}. It becomes a column, so it is a letter and then letters, digits or _, at most 64 in all.`);
    }
    if (typeof value === "number") return Number.isFinite(value) ? value : null;
    if (value === undefined || value === null || typeof value === "boolean") return value ?? null;
    if (typeof value === "string" && value.length <= LONGEST_TEXT) return value.replace(/[\p{Cs}\0]/gu, "\ufffd");
    return refuse(`${call} cannot store ${name}. A value is a number, text of up to ${LONGEST_TEXT} characters, true, false or null.`);
  }

  const api = {
    options: trial.options,
    seed: trial.seed,
    seat: trial.seat,
    players: trial.players,
    needsSound: routesSound(trial.local),
    started,
    ready: () => starter.ready(),

    /** @param {number} score */
    score(score) {
      if (typeof score !== "number") refuse(`drizzle.score needs a number, and got the ${typeof score} ${String(score).slice(0, 80)}.`);
      starter.gaveResult();
      link.batch.score = score;
    },

    /**
     * @param {string} name
     * @param {unknown} value
     */
    metric(name, value) {
      if (metrics.add(name).size > MOST_NAMES) refuse(`A game may have at most ${MOST_NAMES} metrics.`);
      starter.gaveResult();
      link.batch.metrics[name] = checked("drizzle.metric", name, value);
    },

    /**
     * @param {string} name
     * @param {Record<string, unknown>} fields
     */
    record(name, fields = {}) {
      const call = `drizzle.record("${lineOf("drizzle.record", name)}")`;
      if (typeof fields !== "object" || !fields || Object.keys(fields).length > MOST_NAMES) {
        refuse(`${call} needs an object of at most ${MOST_NAMES} fields, such as { x: 3 }.`);
      }
      const kept = Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, checked(call, key, value)]));
      characters += name.length + JSON.stringify(kept).length;
      if (++events > MOST_EVENTS) refuse("The game recorded over 100,000 events in one trial, which is the limit.");
      if (characters > MOST_CHARACTERS) refuse("The game recorded over 16 MB of events in one trial, which is the limit.");
      starter.gaveResult();
      link.batch.events.push([clock(), name, kept]);
    },

    /** @param {string} reason */
    end(reason = "ended") {
      end(lineOf("drizzle.end", reason));
    },
  };
  Object.assign(window, { drizzle: api });
}
