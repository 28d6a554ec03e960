// Turns the mouse, a finger or a pen over the canvas into events, in screen cells, until `signal`
// aborts. It listens to pointer events, because mouse events give only whole pixels, and come for a
// finger only when it lifts.

/** @import { Button, Layout, PlayerEvent, PointerType } from "./protocol.js" */

/** @type {Button[]} */
const BUTTONS = ["left", "middle", "right"];
const BUTTON_BITS = [1, 4, 2]; // of each of those, in an event's `buttons`
/** @type {PointerType[]} */
const POINTER_TYPES = ["mouse", "touch", "pen"];

/**
 * Turns pixels from the canvas's edge into cells. It cuts them to two decimals, because rounding
 * could carry a place into the next cell. A place outside the canvas counts as its edge.
 * @param {number} pixels
 * @param {number} length the canvas's, in pixels
 * @param {number} cells
 */
function inCells(pixels, length, cells) {
  return Math.min(Math.max(Math.floor((pixels * cells * 100) / length) / 100, 0), cells);
}

export class Pointer {
  /** @type {Set<Button>} */
  held = new Set();
  /** @type {{ x: number, y: number, pointer_type?: PointerType }} */
  place = { x: 0, y: 0 };
  atMs = 0; // when the device gave the event that is being handled

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Layout} layout
   * @param {(event: PlayerEvent, atMs: number) => void} send
   * @param {AbortSignal} signal
   */
  constructor(canvas, { columns, rows }, send, signal) {
    this.send = send;
    /** @param {PointerEvent} event */
    const locate = (event) => {
      this.atMs = event.timeStamp;
      const box = canvas.getBoundingClientRect();
      this.place = {
        x: inCells(event.clientX - box.left, box.width, columns),
        y: inCells(event.clientY - box.top, box.height, rows),
        pointer_type: POINTER_TYPES.find((each) => each === event.pointerType),
      };
    };
    /**
     * @param {GlobalEventHandlers} target
     * @param {"pointermove" | "pointerdown" | "pointerup"} type
     * @param {(event: PointerEvent) => void} act
     */
    const on = (target, type, act) =>
      target.addEventListener(type, (event) => { locate(event); act(event); }, { signal });
    on(canvas, "pointerdown", ({ button }) => {
      this.set(BUTTONS[button], false); // A second finger clicks even while the first is down.
      this.set(BUTTONS[button], true);
    });
    on(window, "pointerup", ({ button }) => this.set(BUTTONS[button], false));
    on(window, "pointermove", (event) => {
      const { button, buttons, target } = event;
      // The browser has joined all of a frame's moves. Held as one, they would miss this frame at any lag.
      for (const each of [...(event.getCoalescedEvents?.().slice(0, -1) ?? []), event]) {
        locate(each);
        send({ type: "pointer", ...this.place }, this.atMs);
      }
      // While one button is down, the browser reports another's press or release as a move.
      const pressed = (buttons & BUTTON_BITS[button]) > 0;
      if (!pressed || target === canvas) this.set(BUTTONS[button], pressed);
    });
    for (const type of ["blur", "pointercancel"]) {
      const letGo = () => {
        this.atMs = performance.now();
        for (const button of [...this.held]) this.set(button, false);
      };
      addEventListener(type, letGo, { signal });
    }
    for (const type of ["mousedown", "contextmenu"]) {
      canvas.addEventListener(type, (event) => event.preventDefault(), { signal });
    }
    canvas.style.touchAction = "none"; // Otherwise a finger that slips would scroll or zoom.
  }

  /**
   * @param {Button | undefined} button undefined for a mouse's extra buttons, which games do not get
   * @param {boolean} pressed
   */
  set(button, pressed) {
    if (!button || pressed === this.held.has(button)) return;
    if (pressed) this.held.add(button);
    else this.held.delete(button);
    this.send({ type: "pointer", ...this.place, button, pressed }, this.atMs);
  }
}
