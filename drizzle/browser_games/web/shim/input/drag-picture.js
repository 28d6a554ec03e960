// The faint copy of a dragged element that follows the pointer.

/**
 * A copy that looks the same without the game's stylesheets. It has none of the attributes that act.
 * @param {Node} node
 * @returns {Node}
 */
function likenessOf(node) {
  if (!(node instanceof Element)) return node.cloneNode();
  const isPicture = node instanceof HTMLImageElement || node instanceof HTMLCanvasElement;
  const shape = node instanceof SVGElement ? node.cloneNode() : document.createElement(isPicture ? node.localName : "div");
  const [copy, style] = [/** @type {HTMLElement} */ (shape), getComputedStyle(node)];
  copy.style.cssText = [...style].map((name) => `${name}: ${style.getPropertyValue(name)}`).join(";");
  Object.assign(copy.style, { pointerEvents: "none", animation: "none", transition: "none" });
  if (node instanceof HTMLImageElement) Object.assign(copy, { src: node.currentSrc || node.src });
  if (node instanceof HTMLCanvasElement && node.width && node.height) {
    const canvas = Object.assign(/** @type {HTMLCanvasElement} */ (copy), { width: node.width, height: node.height });
    canvas.getContext("2d")?.drawImage(node, 0, 0);
  }
  copy.append(...[...(node.shadowRoot ?? node).childNodes].map(likenessOf));
  return copy;
}

/**
 * @param {Element} element
 * @param {number} heldX where in it the pointer is
 * @param {number} heldY
 */
export function pictureOf(element, heldX, heldY) {
  const [holder, copy] = [document.createElement("drizzle-drag"), /** @type {HTMLElement} */ (likenessOf(element))];
  Object.assign(copy.style, { position: "absolute", inset: "0 auto auto 0", margin: 0, transform: "none", translate: "none" });
  holder.style.cssText = "all: initial; position: fixed; inset: 0 auto auto 0; z-index: 2147483646; opacity: 0.75; pointer-events: none";
  holder.attachShadow({ mode: "closed" }).append(copy);
  document.documentElement.append(holder);
  return {
    move: (/** @type {number} */ x, /** @type {number} */ y) => void (holder.style.translate = `${x - heldX}px ${y - heldY}px`),
    remove: () => holder.remove(),
  };
}
