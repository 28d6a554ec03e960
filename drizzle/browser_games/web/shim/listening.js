// Tells `check --play` whether the game listens for input, and whether any has reached it.
// It must come after every listener of the shim's own. No participant's game has it.

/** @import { Link } from "./link.js" */

const INPUTS = [
  ...["keydown", "keyup", "keypress", "pointerdown", "pointerup", "pointermove", "mousedown", "mouseup", "mousemove"],
  ...["click", "dblclick", "wheel", "touchstart", "dragstart", "input", "gamepadconnected"],
];
const CONTROLS = "a[href], input, select, textarea";

/** @param {Link} link */
export function watchListening(link) {
  const told = new Set();
  /** @param {"listens" | "heard"} how */
  function tell(how) {
    if (!told.has(how)) link.send({ type: "input", how });
    told.add(how);
  }
  const hear = () => tell("heard");
  /**
   * @param {any} target
   * @param {string} type
   */
  const handles = (target, type) => Boolean(target[`on${type}`] || (type === "click" && target.matches?.(CONTROLS)));

  /** @param {Event} event */
  function look(event) {
    if (event.composedPath().some((each) => handles(each, event.type))) hear();
    const all = told.size ? [] : [window, document, ...document.querySelectorAll("*")];
    if (all.some((each) => INPUTS.some((type) => handles(each, type)))) tell("listens");
  }
  for (const type of INPUTS) addEventListener(type, look, { capture: true });

  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(real, target, all) {
      if (INPUTS.includes(all[0])) {
        tell("listens");
        real.call(target ?? window, all[0], hear, { passive: true });
      }
      return Reflect.apply(real, target, all);
    },
  });
}
