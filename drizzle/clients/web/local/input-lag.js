// Input lag: each of a device's events is held until it is a set age. They keep their order.
// This has no clock. Call `release` when `wakeAt` says so, and before each animation frame.

/** @template T */
export class InputLag {
  /** @type {{ atMs: number, event: T }[]} */
  #held = [];

  /** @param {number} lagMs */
  constructor(lagMs) {
    this.lagMs = lagMs;
  }

  /**
   * @param {number} atMs when the device gave the event, which is its `timeStamp`
   * @param {T} event
   * @param {(held: T) => boolean} mayPass which events it goes ahead of, if it is the older
   * @returns {number} when it is due
   */
  hold(atMs, event, mayPass = () => false) {
    let place = this.#held.length;
    while (place && this.#held[place - 1].atMs > atMs && mayPass(this.#held[place - 1].event)) place--;
    this.#held.splice(place, 0, { atMs, event });
    return atMs + this.lagMs;
  }

  /**
   * Takes out the events that are due. An event that is due takes all that were held before it
   * along, because two devices' times may be a little out of order.
   * @param {number} nowMs
   */
  release(nowMs) {
    let count = this.#held.length;
    while (count && this.#held[count - 1].atMs + this.lagMs > nowMs) count--;
    return this.#held.splice(0, count);
  }
}
