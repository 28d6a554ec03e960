// The line: the host's WebSocket to its seat at the front (drizzle/front/seats/line.py).
// The front times the seat's path by pings on it, which the browser answers and no script can see.

/**
 * Why a line is over. "ended" follows our own `end`, and "failed" has a reason that only the front knows.
 * @typedef {"server_exit" | "ended" | "failed" | "disconnected" | "other_seat"} LineEnding
 */
/** @typedef {ReturnType<typeof openLine>} Line */

const LAST_WORDS = ["server_exit", "ended", "failed", "disconnected", "other_seat"];
// The front sends a beat each second. Timers are counted, not seconds, since a game may hold up both.
const [BEAT_MS, MOST_MISSED_BEATS] = [1000, 10];

/**
 * A line serves one game. Wait for `checked` before that game begins.
 * @param {string} url of `/.line/TICKET` at the front
 */
export function openLine(url) {
  const socket = new WebSocket(url.replace(/^http/, "ws"));
  /** @type {string[]} the address that the server takes for its own, and may hand to the game */
  const serverNames = [];
  /** @type {(passed: boolean) => void} */
  let onChecked;
  /** @type {Promise<boolean>} whether the delay is as it should be, in every seat of the match */
  const checked = new Promise((resolve) => (onChecked = resolve));
  /** @type {() => void} */
  let onLeave;
  /** @type {Promise<void>} after `end`, once the server may see this seat's game go */
  const mayLeave = new Promise((resolve) => (onLeave = resolve));
  /** @type {(word: string) => void} */
  let hear = () => {};
  let [hasSettled, isLoaded, isIdle] = [false, false, false];
  /** @param {string} word */
  const say = (word) => void (socket.readyState === WebSocket.OPEN && socket.send(word));
  /** @type {Promise<LineEnding>} */
  const ended = new Promise((resolve) => {
    let missed = 0;
    const watch = setInterval(() => ++missed > MOST_MISSED_BEATS && finish("disconnected"), BEAT_MS);
    /** @param {LineEnding} ending */
    function finish(ending) {
      clearInterval(watch);
      socket.close();
      onChecked(false);
      onLeave();
      resolve(ending);
    }
    socket.onclose = () => finish("disconnected");
    socket.onmessage = ({ data }) => {
      missed = 0;
      const [word, ...names] = data.split(" ");
      serverNames.push(...names);
      // The front bears only so many words, so this one is said once a beat.
      if (isIdle && (word === "beat" || word === "wait")) say("idle");
      isIdle = false;
      if (word === "checked") onChecked(true);
      else if (word === "leave") onLeave();
      else if (LAST_WORDS.includes(word)) finish(word);
      else hear(word);
    };
  });
  return {
    checked,
    mayLeave,
    ended,
    serverNames,
    /** @param {typeof hear} listener is told how far the other seats are: "wait", "settled" or "start" */
    listen: (listener) => void (hear = listener),
    idle: () => void (isIdle = true),
    settle() {
      if (!hasSettled) say("settled");
      hasSettled = true;
    },
    /** @param {boolean} has whether the game would start its clock */
    load(has) {
      if (has !== isLoaded) say(has ? "loaded" : "unloaded");
      isLoaded = has;
    },
    /** The game has ended as it should, and the other seats play on. Before it has begun, this is `stop`. */
    end: () => say("end"),
    /** The game cannot count, so the match is over for all. */
    stop: () => say("stop"),
    close: () => socket.close(),
  };
}
