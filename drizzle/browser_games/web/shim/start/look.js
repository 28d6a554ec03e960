// What a page shows. If it has a canvas, that is the game, and a heading or a footer beside it is not.

import { saysLoading } from "./canvases.js";

/** @import { Canvases } from "./canvases.js" */
/**
 * "game": a picture on its canvas, or anything at all in a page without one.
 * With a blank canvas: "menu" is something to click on it, "controls" that beside it, and "words" any other content.
 * "nothing": a blank page, or a loading screen.
 * @typedef {"game" | "menu" | "controls" | "words" | "nothing"} Look
 */
/** @typedef {{ element: Element, box: DOMRect, style: CSSStyleDeclaration }} Visible */

const MOST_ELEMENTS = 3000;
const LEAST_STAGE_PX2 = 100 * 100;
const [FEW_CHARACTERS, FEW_PARTS] = [200, 9]; // of a page that may be only a loading screen
const CONTROL = "button, input, select, textarea, [onclick], [role=button], a[href^='#'], a[href^='javascript:']";
const LOADER = /(^|[^a-z])(pre)?load(ing|er)|spinner/i;
const MAYBE_LOADER = /splash|progress/i; // Games have such parts too.
const CLEAR = /^rgba\(.*, 0\)$/;

/** @param {Visible} visible */
export const areaOf = ({ box }) => box.width * box.height;

/**
 * @param {Element | ShadowRoot | null} root
 * @param {Visible[]} found
 */
export function visibleIn(root, found = []) {
  for (const element of root?.children ?? []) {
    const style = getComputedStyle(element);
    if (found.length >= MOST_ELEMENTS) break;
    if (style.display === "none" || style.opacity === "0" || element.localName === "noscript") continue;
    const box = element.getBoundingClientRect();
    if (style.visibility === "visible" && box.width && box.height) found.push({ element, box, style });
    if (element.matches("canvas, svg, video, select")) continue;
    visibleIn(element.shadowRoot, found);
    visibleIn(element, found);
  }
  return found;
}

/** @param {Element} element */
const nameOf = (element) => `${element.localName} ${element.id} ${element.getAttribute("class")} ${element.getAttribute("role")}`;

/** @param {Element | null} element */
const textOf = (element) => [...(element?.childNodes ?? [])].map((node) => (node instanceof Text ? node.data : "")).join("").trim();

/** @param {Visible} visible A plain backdrop is no content, so a colour counts only on what is smaller than the page. */
function isContent({ element, box, style }) {
  if (element.matches("img, svg, video, button, input, select, textarea") || textOf(element)) return true;
  if (element instanceof HTMLCanvasElement) return false;
  if (style.backgroundImage !== "none" || getComputedStyle(element, "::before").content !== "none") return true;
  const isBackdrop = box.width >= 0.9 * innerWidth && box.height >= 0.9 * innerHeight;
  if (isBackdrop && /^rgb\((0, 0, 0|255, 255, 255)\)$/.test(style.backgroundColor)) return false;
  return !CLEAR.test(style.backgroundColor) || parseFloat(style.borderTopWidth) > 0;
}

/**
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
function isOver(one, other) {
  const [x, y] = [one.x + one.width / 2, one.y + one.height / 2];
  return x > other.left && x < other.right && y > other.top && y < other.bottom;
}

/**
 * @param {Canvases} canvases
 * @returns {Look}
 */
export function lookAt(canvases) {
  const all = visibleIn(document.body);
  const drawnOn = all.filter(({ element }) => element instanceof HTMLCanvasElement && !LOADER.test(element.id));
  const largest = Math.max(...drawnOn.map(areaOf));
  const large = drawnOn.filter((each) => 4 * areaOf(each) >= largest); // and not a meter of the frame rate
  if (large.some(({ element }) => canvases.shows(/** @type {HTMLCanvasElement} */ (element)))) return "game";

  // A canvas that lets clicks through is there for effects.
  const stage = large.find((each) => areaOf(each) >= LEAST_STAGE_PX2 && each.style.pointerEvents !== "none");
  const texts = [document.body, ...all.map(({ element }) => element)].map(textOf).filter(Boolean);
  const content = all.filter((each) => isContent(each) && !(stage && each.element.contains(stage.element)));
  const loaders = all.filter(({ element }) => LOADER.test(nameOf(element)) || MAYBE_LOADER.test(nameOf(element)));
  const hasLoadingCanvas = loaders.some(({ element }) => element instanceof HTMLCanvasElement);
  const isSparse = texts.join("").length < FEW_CHARACTERS && content.length < FEW_PARTS;
  if (hasLoadingCanvas || (isSparse && texts.some(saysLoading)) || !(content.length || texts.length)) return "nothing";
  const spins = content.some(({ element }) => LOADER.test(nameOf(element)) && !textOf(element));
  if (!stage) return isSparse && (spins || (loaders.length && !texts.length)) ? "nothing" : "game";

  const controls = content.filter(({ element, style }) => {
    const mayBeClicked = element.matches(CONTROL) || (style.cursor === "pointer" && !element.closest("a"));
    return mayBeClicked && !element.matches(":disabled") && !/full.?screen/i.test(nameOf(element) + textOf(element));
  });
  if (controls.some(({ box }) => isOver(box, stage.box))) return "menu";
  if (loaders.some(({ box }) => isOver(box, stage.box))) return "nothing";
  return controls.length ? "controls" : "words";
}
