// The line: the host's WebSocket to its seat at the front (drizzle/front/seats/line.py).
// The front times the seat's path by pings on it, which the browser answers and no script can see.

/**
 * Why a line is over. "ended" follows our own `end`, and "failed" has a reason that only the front knows.
 * @typedef {"server_exit" | "ended" | "failed" | "disconnected"} LineEnding
 */
/** @typedef {ReturnType<typeof openLine>} Line */

const LAST_WORDS = ["server_exit", "ended", "failed", "disconnected"];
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
  /** @type {Promise<boolean>} whether the delay is as it should be */
  const checked = new Promise((resolve) => (onChecked = resolve));
  /** @type {Promise<LineEnding>} */
  const ended = new Promise((resolve) => {
    let missed = 0;
    const watch = setInterval(() => ++missed > MOST_MISSED_BEATS && finish("disconnected"), BEAT_MS);
    /** @param {LineEnding} ending */
    function finish(ending) {
      clearInterval(watch);
      socket.close();
      onChecked(false);
      resolve(ending);
    }
    socket.onclose = () => finish("disconnected");
    socket.onmessage = ({ data }) => {
      missed = 0;
      const [word, ...names] = data.split(" ");
      serverNames.push(...names);
      if (word === "checked") onChecked(true);
      else if (LAST_WORDS.includes(word)) finish(word);
    };
  });
  /** @param {string} word */
  const say = (word) => void (socket.readyState === WebSocket.OPEN && socket.send(word));
  return { checked, ended, serverNames, begin: () => say("begin"), end: () => say("end"), close: () => socket.close() };
}
