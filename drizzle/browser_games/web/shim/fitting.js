// Tells the host how large the game is, so that all of it can be brought into view.
//
// A page's scroll size leaves out what lies above or left of it, and what an ancestor cuts off. So this
// also follows the largest canvas, which may be made or resized at any time.

import { areaOf, visibleIn } from "./start/look.js";

/** @import { Link } from "./link.js" */

const SLACK_PX = 24; // What fills the window often spills over by a margin or a line's foot.
const EVERY_MS = 250;
const MOST_TRIES = 8;
const MOST_FAILURES = 2; // in a row. The game may have changed its canvas just as we changed its window.

/**
 * How much wider and higher the window must be for an element. What is centred needs it on both sides.
 * @param {Element} element
 */
function spillOf(element) {
  const box = element.getBoundingClientRect();
  const axes = /** @type {const} */ ([["left", "right", "overflowX", innerWidth], ["top", "bottom", "overflowY", innerHeight]]);
  return axes.map(([first, last, overflow, room]) => {
    let [from, to] = [box[first], box[last]];
    if (Math.abs(to - from - room) <= SLACK_PX && from >= 0) return 0; // It follows the window.
    // A box that the game cuts it off with is the game's own view of it. One as large as the window is not.
    for (let outer = element.parentElement; outer && outer !== document.body; outer = outer.parentElement) {
      const edges = outer.getBoundingClientRect();
      const cuts = getComputedStyle(outer)[overflow] !== "visible" && Math.abs(edges[last] - edges[first] - room) > SLACK_PX;
      if (cuts) [from, to] = [Math.max(from, edges[first]), Math.min(to, edges[last])];
    }
    const [before, after] = [-from, to - room];
    const isCentred = before > 0 && Math.abs(before - after) <= 2 * SLACK_PX;
    if (!isCentred && !(element instanceof HTMLCanvasElement)) return 0;
    const spill = before > 0 ? 2 * Math.max(before, after) : after;
    return spill > 1 ? Math.ceil(spill) : 0;
  });
}

/** @param {Element[]} elements */
function largestOf(elements) {
  const areas = elements.map((each) => each.clientWidth * each.clientHeight);
  return elements[areas.indexOf(Math.max(...areas))];
}

/**
 * @param {Link} link
 * @returns {() => void} to be called when the game first shows
 */
export function watchSize(link) {
  let [page, asked] = [[0, 0], [0, 0]];
  let [tries, failures, lastSpill, measured] = [0, 0, Infinity, ""];
  /** @type {Element | undefined} */
  let largest;

  /** @param {number[]} size */
  function ask(size) {
    asked = size;
    link.send({ type: "needs", width: size[0], height: size[1] });
  }

  function measure() {
    const canvases = [...document.getElementsByTagName("canvas")].filter((each) => each.clientWidth);
    const element = largestOf(canvases) ?? largest;
    const state = [innerWidth, innerHeight, element?.clientWidth, element?.clientHeight].join();
    if (!element || !innerWidth || state === measured || tries > MOST_TRIES) return; // A picture that only shakes is left alone.
    measured = state;
    const [wider, higher] = spillOf(element);
    const spill = wider + higher;
    failures = spill && spill >= lastSpill ? failures + 1 : 0;
    lastSpill = spill || Infinity;
    if (!spill) return;
    // What grows with the window, or is fixed outside it, can never be brought into view.
    tries = failures < MOST_FAILURES ? tries + 1 : Infinity;
    if (tries > MOST_TRIES) return ask(page);
    ask([wider ? innerWidth + wider : asked[0], higher ? innerHeight + higher : asked[1]]);
  }

  return () => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    const spills = scrollWidth > innerWidth + SLACK_PX || scrollHeight > innerHeight + SLACK_PX;
    // A game that fits already may follow the window's size, so it is never held to this one.
    page = [spills && scrollWidth > innerWidth ? scrollWidth : 0, spills && scrollHeight > innerHeight ? scrollHeight : 0];
    const onScreen = visibleIn(document.body).filter(({ box }) => box.right > 0 && box.bottom > 0 && (box.left < 0 || box.top < 0));
    largest = onScreen.sort((one, other) => areaOf(other) - areaOf(one))[0]?.element;
    asked = page;
    measure();
    ask(asked.map((each, axis) => Math.max(each, page[axis])));
    setInterval(measure, EVERY_MS);
  };
}
