// A game polls its gamepads, so there is no event to hold. This polls them first, and shows the
// game each state once the input lag has passed.

/** @import { DelayQueue } from "./delay-queue.js" */
/** @import { Given } from "../link.js" */

const POLL_MS = 4;

/** @param {Gamepad} pad Firefox changes one object in place, so every part is copied. */
function snapshot(pad) {
  const { id, index, connected, mapping, timestamp, vibrationActuator } = pad;
  const buttons = pad.buttons.map(({ pressed, touched, value }) => ({ pressed, touched, value }));
  return { id, index, connected, mapping, timestamp, vibrationActuator, buttons, axes: [...pad.axes] };
}

/**
 * @param {Gamepad} before
 * @param {Gamepad} after
 * @returns {Given[]}
 */
function changes(before, after) {
  /** @type {Given[]} */
  const found = [];
  after.buttons.forEach(({ pressed }, n) => {
    if (pressed !== before.buttons[n]?.pressed) found.push(["gamepad_button", String(n), pressed]);
  });
  after.axes.forEach((value, n) => {
    if (value !== before.axes[n]) found.push(["gamepad_axis", String(n), null, null, null, value]);
  });
  return found;
}

/** @param {DelayQueue} queue */
export function delayGamepads(queue) {
  if (!navigator.getGamepads) return;
  const real = navigator.getGamepads.bind(navigator);
  /** @type {(Gamepad | null)[]} */
  const latest = [];
  /** @type {(Gamepad | null)[]} */
  const shown = [];
  let [timer, polledMs] = [0, 0];

  function poll() {
    const [pads, nowMs] = [[...real()], performance.now()];
    if (pads.some(Boolean)) timer ||= setInterval(poll, POLL_MS);
    for (let index = 0; index < Math.max(pads.length, latest.length); index++) {
      const [before, pad] = [latest[index], pads[index]];
      const after = (latest[index] = pad ? snapshot(pad) : null);
      // A game hears at once that a pad has come or gone, so it must find it so.
      if (!before || !after) shown[index] = after;
      else if (JSON.stringify([before.buttons, before.axes]) !== JSON.stringify([after.buttons, after.axes])) {
        const atMs = after.timestamp > polledMs && after.timestamp < nowMs ? after.timestamp : nowMs;
        const show = () => void (shown[index] &&= after);
        for (const given of [null, ...changes(before, after)]) queue.hold(atMs, show, given);
      }
    }
    polledMs = nowMs;
  }

  navigator.getGamepads = () => {
    poll();
    return [...shown];
  };
  // Games keep the pad that this event gives, and in Firefox they then read it without asking again.
  addEventListener("gamepadconnected", (event) => {
    const { index } = event.gamepad;
    poll();
    const first = shown[index];
    const value = first && new Proxy(first, { get: (_, key) => Reflect.get(shown[index] ?? first, key) });
    if (value) Object.defineProperty(event, "gamepad", { value });
  });
}
