import assert from "node:assert/strict";
import { test } from "node:test";

import { DelayQueue } from "../../drizzle/browser_games/web/shim/input/delay-queue.js";
import { Splitter, joined, streamOf } from "../../drizzle/browser_games/web/shim/input/moves.js";

class MouseEvent {
  constructor(fields) {
    Object.assign(this, fields);
  }
}
class PointerEvent extends MouseEvent {}
Object.assign(globalThis, { MouseEvent, PointerEvent, Touch: class extends MouseEvent {} });

// A pointer that goes one pixel right each millisecond, as a browser reports it in frames 16 ms apart.
function* frames(type) {
  for (let timeStamp = 16; timeStamp <= 160; timeStamp += 16) {
    const samples = Array.from({ length: 16 }, (_, n) => timeStamp - 15 + n).map((ms) => ({ timeStamp: ms, clientX: ms, movementX: 1 }));
    const whole = { timeStamp, clientX: timeStamp, movementX: 16 };
    const touches = [{ identifier: 3, clientX: timeStamp }];
    const next = type === "mousemove" ? new MouseEvent({ ...whole, type }) : { type, timeStamp, touches, targetTouches: touches, changedTouches: touches };
    yield [new PointerEvent({ ...whole, type: "pointermove", getCoalescedEvents: () => samples }), next];
  }
}

function played(t, lagMs, type) {
  let nowMs = 0;
  t.mock.method(performance, "now", () => nowMs);
  const [queue, splitter, got] = [new DelayQueue(lagMs, { batch: { inputs: [] } }), new Splitter(), []];
  for (const events of frames(type)) {
    nowMs = events[0].timeStamp;
    for (const event of events) {
      const deliver = (samples) => got.push({ type: event.type, nowMs, ...joined(samples) });
      for (const sample of splitter.split(event)) queue.holdMove(sample.at.timeStamp, { stream: streamOf(event), sample, deliver });
    }
    queue.release();
  }
  return got;
}

test("each frame has the pointer where it was the lag ago, however small that is", (t) => {
  for (const lagMs of [0, 5, 10, 15, 16, 50]) {
    const got = played(t, lagMs, "mousemove");
    assert.deepEqual([...new Set(got.map(({ nowMs, clientX }) => nowMs - clientX))], [lagMs]);
    assert.deepEqual(got.slice(-4).map(({ type, movementX }) => `${type} ${movementX}`), ["pointermove 16", "mousemove 16", "pointermove 16", "mousemove 16"]);
    const samples = got.flatMap(({ coalescedEvents = [] }) => coalescedEvents.map(({ clientX }) => clientX));
    assert.deepEqual(samples, Array.from({ length: 160 - lagMs }, (_, n) => n + 1));
  }
});

test("so has a finger", (t) => {
  const got = played(t, 5, "touchmove").filter(({ type }) => type === "touchmove");
  assert.deepEqual([...new Set(got.map(({ nowMs, touches }) => `${touches[0].identifier}: ${nowMs - touches[0].clientX}`))], ["3: 5"]);
});
