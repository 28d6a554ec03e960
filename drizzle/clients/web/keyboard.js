// Gives the keyboard to the game until `signal` aborts. Browser shortcuts and Tab still work.

const NAMES = {
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right", " ": "space",
};

export class Keyboard {
  held = new Map(); // physical key to name, so that a release matches its press whatever Shift does
  onchange = () => {};
  blurred = false; // before anyone was listening
  onblur = () => (this.blurred = true);

  constructor(signal) {
    addEventListener("keydown", (event) => this.press(event), { signal, capture: true });
    addEventListener("keyup", (event) => this.release(event.code), { signal, capture: true });
    addEventListener("blur", () => this.blur(), { signal });
  }

  press(event) {
    const name = NAMES[event.key] ?? event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || /^(tab|f\d+)$/.test(name)) return;
    event.preventDefault();
    if (this.held.has(event.code)) return;
    this.held.set(event.code, name);
    this.onchange(name, true);
  }

  release(code) {
    const name = this.held.get(code);
    if (this.held.delete(code)) this.onchange(name, false);
  }

  blur() {
    // The releases will go to another window, so make them here.
    for (const code of [...this.held.keys()]) this.release(code);
    this.onblur();
  }
}
