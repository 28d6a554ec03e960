import assert from "node:assert/strict";
import { test } from "node:test";

import { despiteOutages } from "../../drizzle/browser_games/web/outage.js";

globalThis.location = new URL("http://study.test/play");
const [PLAYED, THREW] = [{ started: true }, { started: false, stopped: "game_error", detail: "x is not defined" }];

// Plays in virtual time. Each load is a function of its watch, and the front is away between two times.
async function played(t, [fromMs, untilMs], loads, has_server = false) {
  let [nowMs, count, log] = [0, 0, null];
  t.mock.timers.enable({ apis: ["setTimeout"] });
  t.mock.method(performance, "now", () => nowMs);
  t.mock.method(AbortSignal, "timeout", (ms) => {
    const timer = new AbortController();
    setTimeout(() => timer.abort(), ms);
    return timer.signal;
  });
  t.mock.method(globalThis, "fetch", async () => (fromMs <= nowMs && nowMs < untilMs ? Promise.reject(new TypeError()) : { status: 200 }));
  despiteOutages({ url: "http://front.test/.enter/a", has_server }, async (watch) => loads[count++](watch)).then((got) => (log = got));
  for (; !log && nowMs < 60_000; nowMs += 100, t.mock.timers.tick(100)) await new Promise(setImmediate);
  return [log?.stopped, count];
}

const waits = async (watch) => ({ started: false, ...(await watch.stopped) });

test("a game that is loading when an outage comes is loaded again after it", async (t) => {
  assert.deepEqual(await played(t, [1200, 3200], [waits, () => PLAYED]), [undefined, 2]);
});

test("a long outage is an interruption, even if the game threw because of it", async (t) => {
  assert.deepEqual(await played(t, [0, Infinity], [() => THREW]), ["disconnected", 1]);
});

test("a game with a server is not loaded twice", async (t) => {
  assert.deepEqual(await played(t, [0, 2000], [waits], true), ["disconnected", 1]);
});

test("a game that fails twice with no outage is to blame", async (t) => {
  assert.deepEqual(await played(t, [0, 0], [() => THREW, () => THREW]), ["game_error", 2]);
});

for (const [came, stopped] of [[false, "disconnected"], [true, undefined]]) {
  test(`an outage during play ${came ? "stops nothing if the game's next page came" : "ends a game whose next page it cost"}`, async (t) => {
    async function play(watch) {
      watch.take({ type: "began" });
      watch.paged();
      if (came) watch.take({ type: "batch" });
      return { ...PLAYED, ...(await Promise.race([watch.stopped, new Promise((end) => setTimeout(end, 9000))])) };
    }
    assert.deepEqual(await played(t, [0, 2000], [play]), [stopped, 1]);
  });
}
