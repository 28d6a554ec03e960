// Turns the mouse over the canvas into events, in screen cells, until `signal` aborts.

const BUTTONS = ["left", "middle", "right"];

export class Pointer {
  held = new Set();
  place = { x: 0, y: 0 };
  moved = false;

  constructor(canvas, { columns, rows }, send, signal) {
    this.send = send;
    const locate = (event) => {
      const box = canvas.getBoundingClientRect();
      const within = (fraction, size) => Math.round(Math.min(Math.max(fraction, 0), 1) * size * 100) / 100;
      this.place = {
        x: within((event.clientX - box.left) / box.width, columns),
        y: within((event.clientY - box.top) / box.height, rows),
      };
    };
    const on = (target, type, act) =>
      target.addEventListener(type, (event) => { locate(event); act(event); }, { signal });
    on(window, "mousemove", () => (this.moved = true));
    on(canvas, "mousedown", (event) => { event.preventDefault(); this.set(BUTTONS[event.button], true); });
    on(window, "mouseup", (event) => this.set(BUTTONS[event.button], false));
    on(canvas, "contextmenu", (event) => event.preventDefault());
    addEventListener("blur", () => [...this.held].forEach((each) => this.set(each, false)), { signal });
    canvas.style.cursor = "crosshair";
  }

  set(button, pressed) {
    if (!button || pressed === this.held.has(button)) return;
    pressed ? this.held.add(button) : this.held.delete(button);
    this.moved = false;
    this.send({ type: "pointer", ...this.place, button, pressed });
  }

  // A step uses only the last position, so one move a frame is enough.
  flush() {
    if (this.moved) this.send({ type: "pointer", ...this.place });
    this.moved = false;
  }
}
