// The system's cursor cannot be delayed, so this hides it and draws another. Where a study has both
// kinds, the undelayed one is drawn too, so that their looks tell nothing.

const SIZE_PX = 21;
const CROSS =
  "<svg xmlns='http://www.w3.org/2000/svg' width='21' height='21' shape-rendering='crispEdges'>" +
  "<path d='M0 9h21v3H0zM9 0h3v21H9z'/><path fill='white' d='M1 10h19v1H1zM10 1h1v19h-1z'/></svg>";

/** @param {"system" | "local" | "delayed"} kind */
export function drawCursor(kind) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`html { touch-action: none; overflow: hidden; } ${kind === "system" ? "" : "* { cursor: none !important; }"}`);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const mark = document.createElement("drizzle-cursor");
  mark.style.cssText = `position: fixed; top: ${-(SIZE_PX - 1) / 2}px; left: ${-(SIZE_PX - 1) / 2}px; z-index: 2147483647;
    width: ${SIZE_PX}px; height: ${SIZE_PX}px; pointer-events: none; background: url("data:image/svg+xml,${CROSS}")`;
  /** @type {string | null} */
  let place = null;

  function draw() {
    if (!place || document.pointerLockElement) return mark.remove();
    mark.style.translate = place;
    if (!mark.isConnected) document.documentElement.append(mark);
  }

  /**
   * @param {Event} event
   * @param {boolean} isLate whether this is the copy that the game gets
   */
  function moved(event, isLate) {
    if (kind !== (isLate ? "delayed" : "local") || !(event instanceof PointerEvent)) return;
    const hasLeft = event.type === "pointerout" && !event.relatedTarget;
    if (hasLeft || event.type === "pointermove") place = hasLeft ? null : `${event.clientX}px ${event.clientY}px`;
    if (!isLate) draw();
  }

  return { moved, draw };
}
