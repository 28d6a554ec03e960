// Notices when a game that wants the mouse for itself is played without it.
// Under a lock, the browser keeps Esc from the page. So a lock that the game did not give up stands for that key.

/** @import { Link } from "../link.js" */

// A game may ask for raw movement, be refused, and at once ask for the usual kind.
const SECOND_TRY_MS = 500;

/**
 * @param {Link} link
 * @param {() => boolean} hasBegun
 */
export function watchPointerLock(link, hasBegun) {
  /** @type {Element | null} */
  let locked = null;
  let [isGivenUp, hasPressed] = [false, false];
  /** @type {{ atMs: number, answersPlayer: boolean } | null} since the game last had the lock */
  let refusal = null;
  const count = () => link.count("pointer_lock_losses");

  const exit = Document.prototype.exitPointerLock;
  Document.prototype.exitPointerLock = function () {
    isGivenUp = Boolean(this.pointerLockElement);
    exit.call(this);
  };

  function onChange() {
    const before = locked;
    locked = document.pointerLockElement;
    if (locked) {
      if (refusal?.answersPlayer && performance.now() - refusal.atMs > SECOND_TRY_MS) count();
      refusal = null;
    } else if (before?.isConnected && !isGivenUp) {
      if (hasBegun()) count();
      link.send({ type: "escape" });
    }
    isGivenUp = false;
  }

  // Many games ask as they load, which is always refused, and again at the first click.
  function onRefusal() {
    if (locked || refusal?.answersPlayer) return;
    refusal = { atMs: performance.now(), answersPlayer: hasBegun() && hasPressed };
  }

  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (hasPressed = true), { capture: true });
  addEventListener("pointerlockchange", onChange, { capture: true });
  addEventListener("pointerlockerror", onRefusal, { capture: true });
  addEventListener("drizzleend", () => refusal && count());
}
