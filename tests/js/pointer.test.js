import assert from "node:assert/strict";
import { test } from "node:test";

import { Pointer } from "../../drizzle/clients/web/pointer.js";
import { standInBrowser } from "./browser.js";

function pointAt() {
  const { canvas, window } = standInBrowser();
  const sent = [];
  new Pointer(canvas, { columns: 80, rows: 24 }, (event) => sent.push(event), new AbortController().signal);
  const fire = (target, type, fields) => {
    const event = Object.assign(new Event(type), { clientX: 200, clientY: 100, button: 0, ...fields });
    target.dispatchEvent(Object.defineProperty(event, "target", { value: canvas }));
  };
  return { canvas, window, sent, fire };
}

test("a press is sent in the cell that is drawn under it, at any size of the picture", () => {
  const { canvas, sent, fire } = pointAt();
  for (let width = 320; width <= 1040; width += 17.3) {
    const box = { left: width / 7, top: 61.25, width, height: (width * 768) / 1040 };
    canvas.getBoundingClientRect = () => box;
    for (let column = 0; column < 80; column++) {
      for (const within of [0.0001, 0.5, 0.9999]) {
        const row = column % 24;
        const clientX = box.left + ((column + within) * box.width) / 80;
        const clientY = box.top + ((row + within) * box.height) / 24;
        fire(canvas, "pointerdown", { clientX, clientY });
        assert.deepEqual([Math.floor(sent.at(-1).x), Math.floor(sent.at(-1).y)], [column, row]);
      }
    }
  }
});

test("a press names its kind of pointer, unless the server would not know that kind", () => {
  const { canvas, sent, fire } = pointAt();
  for (const pointerType of ["mouse", "touch", "pen", ""]) fire(canvas, "pointerdown", { pointerType });
  const presses = sent.filter(({ pressed }) => pressed);
  assert.deepEqual(presses.map(({ pointer_type }) => pointer_type), ["mouse", "touch", "pen", undefined]);
});

test("each of the moves that a browser has joined is passed on with its own time", () => {
  const { canvas, window } = standInBrowser();
  const times = [];
  new Pointer(canvas, { columns: 80, rows: 24 }, (_, atMs) => times.push(atMs), new AbortController().signal);
  const samples = [1, 9, 16].map((timeStamp) => ({ timeStamp, clientX: timeStamp, clientY: 0 }));
  const event = Object.assign(new Event("pointermove"), { clientX: 16, clientY: 0, button: -1, getCoalescedEvents: () => samples });
  window.dispatchEvent(Object.defineProperty(event, "timeStamp", { value: 16 }));
  assert.deepEqual(times, [1, 9, 16]);
});

test("a button counts while another is down, and a cancelled pointer lets go", () => {
  const { canvas, window, sent, fire } = pointAt();
  fire(canvas, "pointerdown", { button: 2, buttons: 2 });
  fire(window, "pointermove", { button: 0, buttons: 3 });
  fire(window, "pointermove", { button: -1, buttons: 3 });
  fire(window, "pointermove", { button: 0, buttons: 2 });
  fire(window, "pointercancel");
  assert.deepEqual(sent.filter(({ button }) => button).map(({ button, pressed }) => `${button} ${pressed}`), [
    "right true", "left true", "left false", "right false",
  ]);
});
