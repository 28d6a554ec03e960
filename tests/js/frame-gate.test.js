import assert from "node:assert/strict";
import { test } from "node:test";

import { FrameGate } from "../../drizzle/clients/web/local/frame-gate.js";

// In refreshes, between the frames of 20 seconds.
function gaps(hz, frame_cap_fps, frame_jitter_ms = 0, seed = 1) {
  const gate = new FrameGate({ frame_cap_fps, frame_jitter_ms, seed });
  const drawn = Array.from({ length: Math.floor(20 * hz) }, (_, n) => n).filter((n) => gate.admits(Math.round((n * 1000) / hz)));
  return drawn.slice(1).map((each, index) => each - drawn[index]);
}

const SCREENS_HZ = [59.94, 60, 75, 120, 144, 165];

test("a cap holds its mean rate on every screen that is so fast, with or without jitter", () => {
  for (const hz of SCREENS_HZ) {
    for (const cap of [7.5, 15, 24, 25, 30, 45, 50, 59, 60, 90, 120, 144].filter((each) => each <= Math.ceil(hz))) {
      for (const jitterMs of [0, 1000 / cap]) {
        const found = gaps(hz, cap, jitterMs);
        const rate = (hz * found.length) / found.reduce((sum, each) => sum + each);
        assert.ok(Math.abs(rate / cap - 1) < 0.006, `${cap} at ${hz} Hz with ${jitterMs} ms gave ${rate}`);
        if (!jitterMs) assert.ok(Math.max(...found) - Math.min(...found) <= 1, `${cap} at ${hz} Hz: ${[...new Set(found)]}`);
      }
    }
  }
});

test("frames are evenly spaced where the cap divides the screen's rate, or nearly", () => {
  const cases = [[60, 0, 1], [60, 60, 1], [59.94, 60, 1], [60.05, 60, 1], [60, 30, 2], [59.94, 30, 2], [60.05, 20, 3], [119.88, 60, 2], [144, 24, 6], [60, 144, 1]];
  for (const [hz, cap, every] of cases) assert.deepEqual([...new Set(gaps(hz, cap))], [every], `${cap} at ${hz} Hz`);
});

test("no burst of frames follows a stall", () => {
  const gate = new FrameGate({ frame_cap_fps: 20, frame_jitter_ms: 0, seed: 1 });
  const drawn = [0, 1, 2, 3, 61, 62, 63, 64, 65, 66, 67].filter((n) => gate.admits((n * 1000) / 60));
  assert.deepEqual(drawn, [0, 3, 61, 64, 67]);
});

test("under a cap, jitter keeps the rate and varies the time between frames by the seed", () => {
  const found = gaps(240, 30, 24).map((each) => (each * 1000) / 240);
  const mean = found.reduce((sum, each) => sum + each) / found.length;
  const sd = Math.sqrt(found.reduce((sum, each) => sum + (each - mean) ** 2, 0) / found.length);
  assert.ok(Math.abs(mean - 1000 / 30) < 0.1 && Math.abs(sd - 24 / Math.sqrt(6)) < 1, `${mean}, ${sd}`);
  assert.notDeepEqual(gaps(240, 30, 24), gaps(240, 30, 24, 2));
});
