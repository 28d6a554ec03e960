// What the browser does with input by itself. A wheel's scrolling is done here instead, once it is due.
// The rest cannot be held back, so it is counted: text fields, lists, sliders and scroll bars.

const LINE_PX = 20;

/**
 * @param {WheelEvent} wheel whose default the game has not prevented
 * @param {EventTarget} target
 */
export function scrollUnder({ deltaX, deltaY, deltaMode, ctrlKey }, target) {
  const scale = deltaMode ? LINE_PX : 1;
  for (let box = target instanceof Element && !ctrlKey ? target : null; box; box = box.parentElement) {
    const [{ overflowX, overflowY }, { scrollLeft, scrollTop }] = [getComputedStyle(box), box];
    const [left, top] = [/auto|scroll/.test(overflowX) ? deltaX * scale : 0, /auto|scroll/.test(overflowY) ? deltaY * scale : 0];
    box.scrollBy({ left, top, behavior: "instant" });
    if (box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop) return;
  }
}

/**
 * Call this before the events are delayed, so that it hears the real ones.
 * @param {() => void} count
 */
export function watchControls(count) {
  /** @type {EventTarget | null} A game scrolls by itself too, so only a box that the player holds counts. */
  let held = null;

  /** @param {MouseEvent} event */
  function onPress({ isTrusted, target, offsetX, offsetY }) {
    if (isTrusted) held = target instanceof Element && (offsetX >= target.clientWidth || offsetY >= target.clientHeight) ? target : null;
  }

  /** @param {Event} event */
  function onScroll({ target }) {
    if (target !== held) return;
    held = null;
    count();
  }

  /** @param {Event} event A box is ticked by the copy of a click, which is late. */
  function onInput({ isTrusted, target }) {
    if (isTrusted && !(target instanceof HTMLInputElement && /^(checkbox|radio)$/.test(target.type))) count();
  }

  addEventListener("mousedown", onPress, { capture: true });
  addEventListener("scroll", onScroll, { capture: true });
  addEventListener("input", onInput, { capture: true });
}
