// A browser joins all that a pointer did since the last frame into one event. Held whole, that event
// would miss this frame at any lag, so 5 ms would show as 17. So it is split into the device's own
// samples, each is held for the lag, and those that are due in a frame are joined again.
//
// With 5 ms of lag, a frame at 100 ms gets the samples up to 95 ms, and the next frame gets the rest.

/**
 * @typedef {object} Sample
 * @property {Event} event the browser's, of which this is a part
 * @property {MouseEvent} at the device's own, with its time and its place
 * @property {number} movementX
 * @property {number} movementY
 */

/** A second button, pressed while one is held, comes as a pointer's move. */
export const isMove = (/** @type {Event} */ event) =>
  /(move|rawupdate)$/.test(event.type) && !(event instanceof PointerEvent && event.button >= 0);

/**
 * @param {Event} event
 * @returns {string} the same for moves that may be joined
 */
export function streamOf(event) {
  const fingers = [...(/** @type {TouchEvent} */ (event).changedTouches ?? [])].map((each) => each.identifier);
  return [event.type, Reflect.get(event, "pointerId"), ...fingers].join();
}

export class Splitter {
  /** @type {MouseEvent[]} Only a pointer event lists its samples. Its mouse or touch event comes next. */
  #listed = [];
  #listedMs = NaN;

  /**
   * The last sample has whatever movement the others leave, so the sum is always the event's.
   * @param {Event} event a move, during its dispatch
   * @returns {Sample[]}
   */
  split(event) {
    if (event instanceof PointerEvent) [this.#listed, this.#listedMs] = [event.getCoalescedEvents?.() ?? [], event.timeStamp];
    const whole = /** @type {MouseEvent & TouchEvent} */ (event);
    const isListed = event.timeStamp === this.#listedMs && !(whole.changedTouches?.length > 1);
    const listed = isListed && this.#listed.length ? this.#listed : [whole];
    let { movementX: restX = 0, movementY: restY = 0 } = whole;
    return listed.map((at, index) => {
      const [movementX, movementY] = index < listed.length - 1 ? [at.movementX, at.movementY] : [restX, restY];
      [restX, restY] = [restX - movementX, restY - movementY];
      return { event, at, movementX, movementY };
    });
  }
}

/**
 * @param {TouchEvent} event of one finger
 * @param {MouseEvent} at
 */
function touchesAt(event, { clientX, clientY, screenX, screenY, pageX, pageY }) {
  const [{ identifier, target, radiusX, radiusY, rotationAngle, force }] = event.changedTouches;
  const moved = new Touch({ identifier, target, radiusX, radiusY, rotationAngle, force, clientX, clientY, screenX, screenY, pageX, pageY });
  const replaced = (/** @type {TouchList} */ list) => [...list].map((each) => (each.identifier === identifier ? moved : each));
  return { touches: replaced(event.touches), targetTouches: replaced(event.targetTouches), changedTouches: [moved] };
}

/**
 * @param {Sample[]} samples of one stream
 * @returns {object} where their joint event differs from the last one's own
 */
export function joined(samples) {
  const { event, at } = samples[samples.length - 1];
  if (!(event instanceof MouseEvent)) return at === event ? {} : touchesAt(/** @type {TouchEvent} */ (event), at);
  const isPointer = event instanceof PointerEvent;
  const place = ["clientX", "clientY", "screenX", "screenY"].map((key) => [key, (isPointer ? Number : Math.floor)(Reflect.get(at, key))]);
  const { pressure, tiltX, tiltY } = /** @type {PointerEvent} */ (at);
  return {
    ...Object.fromEntries(place),
    movementX: samples.reduce((sum, each) => sum + each.movementX, 0),
    movementY: samples.reduce((sum, each) => sum + each.movementY, 0),
    ...(isPointer && { pressure, tiltX, tiltY, coalescedEvents: samples.map((each) => each.at) }),
  };
}
