// Stops each event of a real device before the game sees it, and dispatches a copy once it is due.
// With no lag it takes the same way, so that no condition differs in anything else.

import { scrollUnder } from "./controls.js";
import { Dragging } from "./drag.js";
import { Splitter, isMove, joined, streamOf } from "./moves.js";

/** @import { DelayQueue } from "./delay-queue.js" */
/** @import { Given, Link } from "../link.js" */
/** @import { Sample } from "./moves.js" */

const AIMED = [
  ...["pointerdown", "pointerup", "pointermove", "pointerrawupdate", "mousedown", "mouseup", "mousemove"],
  ...["click", "auxclick", "dblclick", "contextmenu", "wheel"],
];
const CROSSINGS = ["over", "out", "enter", "leave"].flatMap((end) => [`pointer${end}`, `mouse${end}`]);
const OTHERS = ["keydown", "keyup", "keypress", "touchstart", "touchmove", "touchend", "touchcancel", "pointercancel"];
// Where a game prevents the first kind's default, a browser leaves out the others.
const FROM_TOUCH = ["mousemove", "mousedown", "mouseup", "click"];
/** @type {Record<string, string[] | undefined>} */
const PREVENTS = {
  keydown: ["keypress"],
  pointerdown: ["mousedown", "mouseup"],
  touchstart: FROM_TOUCH,
  touchend: FROM_TOUCH,
};
const BUTTONS = ["left", "middle", "right", "back", "forward"];
const BUTTON_BITS = [1, 4, 2, 8, 16];

/** @param {EventTarget} target */
const isField = (target) => target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));

/**
 * Whether to keep the browser from acting on an event. That cannot wait for the game's answer.
 * A click's copy acts in its place. A character's default is that of its keypress, which a game may need.
 * @param {Event} event
 * @param {EventTarget} target
 */
function isPrevented(event, target) {
  if (!(event instanceof KeyboardEvent)) return ["click", "contextmenu", "wheel", "touchmove"].includes(event.type);
  if (isField(target) || event.ctrlKey || event.metaKey || event.altKey) return false;
  const pressesButton = target instanceof Element && target.matches("button, a, summary");
  return event.type === "keypress" ? !pressesButton : /^(Arrow|Page|Home$|End$|Tab$|Backspace$)/.test(event.key);
}

/**
 * @param {Event} event
 * @param {boolean} isTyped What is typed into a field may be a name, so its keys are not named.
 * @returns {Given | null}
 */
function described(event, isTyped) {
  if (event instanceof KeyboardEvent) {
    return event.repeat || event.type === "keypress" ? null : ["key", isTyped ? null : event.code, event.type === "keydown"];
  }
  if (event instanceof WheelEvent) return ["wheel", null, null, event.clientX, event.clientY, event.deltaX, event.deltaY];
  if (!(event instanceof PointerEvent && ["pointerdown", "pointerup", "pointermove"].includes(event.type))) return null;
  const { button, buttons, clientX, clientY, movementX, movementY, pointerType } = event;
  // A second button, pressed while one is held, comes as a move.
  if (button < 0) return ["move", null, null, clientX, clientY, movementX, movementY, pointerType];
  return ["button", BUTTONS[button] ?? null, Boolean(buttons & BUTTON_BITS[button]), clientX, clientY, null, null, pointerType];
}

/**
 * @param {Event} event
 * @param {object} extra what the event no longer has once its own dispatch is over
 */
function copyOf(event, extra) {
  /** @type {Record<string, unknown>} */
  const init = {};
  for (const key in event) init[key] = Reflect.get(event, key);
  const Kind = /** @type {typeof Event} */ (event.constructor);
  return new Kind(event.type, { ...init, cancelable: true, ...extra });
}

/**
 * @param {DelayQueue} queue
 * @param {{ moved: (event: Event, isLate: boolean) => void }} cursor
 * @param {Link} link
 */
export function delayEvents(queue, cursor, link) {
  /** @type {Map<string, KeyboardEvent>} */
  const heldKeys = new Map();
  /** @type {string[]} */
  let leftOut = [];
  /** @type {Node | null} */
  let pressedOn = null;
  let isDispatching = false;
  const [splitter, dragging] = [new Splitter(), new Dragging()];

  /**
   * A late click meets what is under it now, as it would on a slow machine.
   * @param {MouseEvent} event
   * @param {EventTarget} outer the target as the window saw it
   */
  function aimedAt(event, outer) {
    let found = document.elementFromPoint(event.clientX, event.clientY);
    if (event.type === "pointerdown") pressedOn = found;
    while (event.type.endsWith("click") && found && pressedOn?.isConnected && !found.contains(pressedOn)) {
      found = found.parentElement;
    }
    return found === outer ? null : found;
  }

  /**
   * @param {Event} copy
   * @param {EventTarget} target
   */
  function dispatch(copy, target) {
    if (copy.type === "keydown" || copy.type === "pointerdown") leftOut = [];
    if (leftOut.includes(copy.type)) {
      leftOut = leftOut.filter((type) => type !== copy.type);
      return;
    }
    cursor.moved(copy, true);
    isDispatching = true;
    const isGone = target instanceof Node && !target.isConnected;
    const reached = isGone ? document.documentElement : target;
    if (!dragging.takes(copy, reached)) reached.dispatchEvent(copy);
    isDispatching = false;
    if (copy.defaultPrevented) {
      leftOut.push(...(PREVENTS[copy.type] ?? []));
      dragging.prevented(copy);
    } else if (copy instanceof WheelEvent) scrollUnder(copy, reached);
  }

  /**
   * @param {Event} event
   * @param {(copy: Event) => void} send
   */
  function holdMove(event, send) {
    /** @type {(samples: Sample[], log: (given: Given | null) => void) => void} */
    const deliver = (samples, log) => {
      const copy = copyOf(event, joined(samples));
      log(described(copy, false));
      send(copy);
    };
    const stream = streamOf(event);
    for (const sample of splitter.split(event)) queue.holdMove(sample.at.timeStamp, { stream, sample, deliver });
  }

  /** @param {Event} event */
  function intercept(event) {
    if (!event.isTrusted || isDispatching) return;
    const [target] = event.composedPath();
    const outer = event.target ?? target;
    event.stopImmediatePropagation();
    if (event.cancelable && isPrevented(event, target)) event.preventDefault();
    cursor.moved(event, false);
    if (event instanceof KeyboardEvent && event.type !== "keypress") {
      if (event.type === "keydown") heldKeys.set(event.code, event);
      else heldKeys.delete(event.code);
      if (event.type === "keydown" && event.key === "Escape") link.send({ type: "escape" });
    }
    const isPointer = event instanceof PointerEvent;
    const isCaptured = isPointer && target instanceof Element && target.hasPointerCapture(event.pointerId);
    const isByKey = event instanceof UIEvent && event.type === "click" && !event.detail;
    const isAimed = AIMED.includes(event.type) && !(isCaptured || isByKey || document.pointerLockElement);
    /** @param {Event} copy */
    const send = (copy) => dispatch(copy, (isAimed && aimedAt(/** @type {MouseEvent} */ (copy), outer)) || target);
    if (isMove(event)) return holdMove(event, send);
    const extra = isPointer ? { coalescedEvents: event.getCoalescedEvents?.() } : {};
    const deliver = () => send(copyOf(event, extra));
    if (CROSSINGS.includes(event.type)) return queue.holdMove(event.timeStamp, { stream: event.type, deliver });
    const hold = () => queue.hold(event.timeStamp, deliver, described(event, isField(target)));
    // A browser unticks a box once its prevented click is over, so the copy must come after that.
    if (event.type === "click" && target instanceof HTMLInputElement) setTimeout(hold);
    else hold();
    if (/(down|up)$/.test(event.type)) queue.releaseUntilRefresh();
  }

  for (const type of [...AIMED, ...CROSSINGS, ...OTHERS]) addEventListener(type, intercept, { capture: true, passive: false });
  addEventListener("focus", () => link.send({ type: "focus" }));
  // No key may stay down in the game when its release goes to another window.
  addEventListener("blur", () => {
    link.send({ type: "blur" });
    for (const [code, down] of heldKeys) {
      const { key, keyCode, which, location } = down;
      const up = new KeyboardEvent("keyup", { key, code, keyCode, which, location, bubbles: true });
      const target = down.target ?? document;
      queue.hold(performance.now(), () => dispatch(up, target), described(up, isField(target)));
    }
    heldKeys.clear();
  });

  // By the time that a game sees a finger go down, it may have been lifted.
  for (const name of /** @type {const} */ (["setPointerCapture", "releasePointerCapture"])) {
    const real = Element.prototype[name];
    Element.prototype[name] = function (id) {
      try {
        real.call(this, id);
      } catch (error) {
        if (!(error instanceof DOMException && error.name === "NotFoundError")) throw error;
      }
    };
  }
}
