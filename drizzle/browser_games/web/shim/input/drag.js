// Drag and drop, made from the delayed pointer. The browser's own follows the real pointer, and it
// cannot wait for the game to say whether a drag may start or a drop may land. So it is never let start.

import { pictureOf } from "./drag-picture.js";

const THRESHOLD_PX = 4;
const LONG_PRESS_MS = 500; // A finger drags only after it has rested.
const REPEAT_MS = 50; // of `drag` and `dragover`, while the pointer rests
const USUAL_EFFECTS = ["copy", "move", "link"];

/** @param {Node} node */
const isDraggable = (node) =>
  node instanceof HTMLElement && node.draggable && getComputedStyle(node).getPropertyValue("-webkit-user-drag") !== "none";

/**
 * Ask only once the pointer has moved, because a game may make an element draggable when it is pressed.
 * @param {EventTarget} pressed
 */
function draggableAt(pressed) {
  /** @type {Node | null} */
  let node = pressed instanceof Element && pressed.isConnected && !pressed.matches("input, textarea, select") ? pressed : null;
  while (node && !isDraggable(node)) node = node instanceof ShadowRoot ? node.host : node.parentNode;
  return /** @type {HTMLElement | null} */ (node);
}

class Drag {
  #data = new DataTransfer();
  /** @type {Element | null} */
  #over = null;
  #effect = "none"; // of a drop here and now
  #timer = 0;
  /** @type {ReturnType<typeof pictureOf> | undefined} */
  #picture;

  /**
   * @param {HTMLElement} source
   * @param {MouseEvent} press
   */
  constructor(source, press) {
    this.source = source;
    this.pointer = press;
  }

  /** @returns {boolean} whether the game lets it start */
  start() {
    const [{ source, pointer }, data] = [this, this.#data];
    const { left, top } = source.getBoundingClientRect();
    /** @type {Parameters<typeof pictureOf>} */
    let shown = [source, pointer.clientX - left, pointer.clientY - top];
    // A DataTransfer that a script has made ignores these three.
    const own = { effectAllowed: "uninitialized", dropEffect: "none", setDragImage: (/** @type {typeof shown} */ ...given) => void (shown = given) };
    for (const [name, value] of Object.entries(own)) Object.defineProperty(data, name, { value, writable: true });
    const url = source instanceof HTMLImageElement ? source.src : source instanceof HTMLAnchorElement && source.href;
    if (url) for (const format of ["text/uri-list", "text/plain"]) data.setData(format, url);
    if (this.#prevents(source, "dragstart")) return false;
    this.#picture = pictureOf(...shown);
    this.#timer = setInterval(() => this.move(this.pointer), REPEAT_MS);
    return true;
  }

  /** @param {MouseEvent} pointer */
  move(pointer) {
    this.pointer = pointer;
    const { clientX: x, clientY: y } = pointer;
    this.#picture?.move(x, y);
    this.#prevents(this.source, "drag");
    let over = document.elementFromPoint(x, y);
    for (let inner; (inner = over?.shadowRoot?.elementFromPoint(x, y)) && inner !== over; ) over = inner;
    if (over !== this.#over) {
      this.#prevents(over, "dragenter", this.#over);
      this.#prevents(this.#over, "dragleave", over);
      this.#over = over;
    }
    const data = this.#data;
    const allowed = USUAL_EFFECTS.filter((each) => new RegExp(`${each}|all|uninitialized`, "i").test(data.effectAllowed));
    Object.assign(data, { dropEffect: allowed[0] ?? "none" });
    const isWelcome = this.#prevents(over, "dragover") && allowed.includes(data.dropEffect);
    this.#effect = isWelcome ? data.dropEffect : "none";
  }

  /** @param {boolean} isDropped false if it was given up */
  end(isDropped) {
    clearInterval(this.#timer);
    this.#picture?.remove();
    const dropEffect = isDropped ? this.#effect : "none";
    Object.assign(this.#data, { dropEffect });
    this.#prevents(this.#over, dropEffect === "none" ? "dragleave" : "drop");
    this.#prevents(this.source, "dragend");
  }

  /**
   * Dispatches an event, and says whether the game prevented its default.
   * @param {Element | null} target
   * @param {string} type
   * @param {Element | null} relatedTarget
   */
  #prevents(target, type, relatedTarget = null) {
    const { clientX, clientY, screenX, screenY, altKey, ctrlKey, metaKey, shiftKey, buttons, view } = this.pointer;
    const state = { clientX, clientY, screenX, screenY, altKey, ctrlKey, metaKey, shiftKey, buttons, view };
    const event = new DragEvent(type, { ...state, relatedTarget, bubbles: true, composed: true, cancelable: !/leave|end/.test(type) });
    return target?.dispatchEvent(Object.defineProperty(event, "dataTransfer", { value: this.#data })) === false;
  }
}

export class Dragging {
  /** @type {{ target: EventTarget, press: PointerEvent } | null} */
  #pressed = null;
  /** @type {Drag | null} */
  #drag = null;
  #hasPointer = false; // from the start of a drag until the pointer next moves or presses after it

  constructor() {
    /** @param {Event} event */
    function refuse(event) {
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      event.preventDefault();
    }
    addEventListener("dragstart", refuse, { capture: true });
  }

  /**
   * Ask for each delayed event. A game gets nothing of the pointer during a drag, and no click after it.
   * @param {Event} event
   * @param {EventTarget} target
   * @returns {boolean} whether the drag has used it up
   */
  takes(event, target) {
    const { type } = event;
    if (this.#drag) {
      if (type === "pointermove" || type === "pointerup") this.#drag.move(/** @type {PointerEvent} */ (event));
      const isGivenUp = type === "pointercancel" || (event instanceof KeyboardEvent && event.key === "Escape");
      if (type === "pointerup" || isGivenUp) {
        this.#drag.end(!isGivenUp);
        this.#drag = null;
      }
    } else if (event instanceof PointerEvent) {
      if (type === "pointerdown" || !(event.buttons || /up|click/.test(type))) this.#hasPointer = false;
      if (type === "pointerdown") this.#pressed = event.button === 0 ? { target, press: event } : null;
      else if (type === "pointerup" || type === "pointercancel") this.#pressed = null;
      else if (type === "pointermove") this.#startIfFar(event);
    }
    return this.#hasPointer && event instanceof MouseEvent && Boolean(event.detail || type !== "click");
  }

  /** @param {Event} event whose default the game has prevented */
  prevented(event) {
    if (/^(pointerdown|mousedown|touchstart)$/.test(event.type)) this.#pressed = null;
  }

  /** @param {PointerEvent} move */
  #startIfFar(move) {
    if (!this.#pressed) return;
    const { target, press } = this.#pressed;
    if (Math.hypot(move.clientX - press.clientX, move.clientY - press.clientY) < THRESHOLD_PX) return;
    this.#pressed = null;
    const isSwipe = press.pointerType === "touch" && move.timeStamp - press.timeStamp < LONG_PRESS_MS;
    const source = !isSwipe && !document.pointerLockElement && draggableAt(target);
    if (!source) return;
    const drag = new Drag(source, press);
    if (!drag.start()) return;
    [this.#drag, this.#hasPointer] = [drag, true];
    const { pointerId, pointerType, isPrimary } = press;
    source.dispatchEvent(new PointerEvent("pointercancel", { pointerId, pointerType, isPrimary, bubbles: true, composed: true }));
    drag.move(move);
  }
}
