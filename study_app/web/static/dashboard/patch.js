// Brings a part of the page up to date by changing only what differs. Whatever is the same stays
// the very same node, so it keeps its focus, its selection, its scrolling and what was typed in it.

/**
 * Two nodes with the same key are the same thing at two times. A form's key has its address, so a
 * button never turns into another one under the pointer.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const traits = ["action", "name", "class"].map((name) => node.getAttribute(name));
  return `${node.nodeName} ${node.getAttribute("id") ?? traits.join(" ")}`;
}

/** @param {Node} node */
const isKept = (node) => node instanceof Element && node.hasAttribute("data-keep");

/**
 * Makes `old` look like `fresh`, which is used up. An element marked data-keep is left as it is.
 * @param {Node} old
 * @param {Node} fresh
 */
export function patch(old, fresh) {
  if (isKept(old) || old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

/**
 * A node that is moved loses its focus, so nodes are only added and removed around those that stay.
 * @param {Element} old
 * @param {Element} fresh
 */
function patchChildren(old, fresh) {
  const drop = (/** @type {ChildNode[]} */ nodes) => nodes.forEach((node) => isKept(node) || node.remove());
  const wanted = new Set([...fresh.childNodes].map(keyOf));
  drop([...old.childNodes].filter((node) => !wanted.has(keyOf(node))));
  const waiting = [...old.childNodes].filter((node) => wanted.has(keyOf(node)));
  for (const node of [...fresh.childNodes]) {
    const key = keyOf(node);
    const index = waiting.findIndex((each) => keyOf(each) === key);
    // Texts and plain paragraphs are all alike, so they match only if that passes over no element.
    const named = node instanceof Element && (node.hasAttribute("id") || node.hasAttribute("action"));
    if (index < 0 || (!named && waiting.slice(0, index).some((each) => each instanceof Element))) {
      old.insertBefore(node, waiting[0] ?? null);
    } else {
      drop(waiting.splice(0, index));
      patch(waiting.splice(0, 1)[0], node);
    }
  }
  drop(waiting);
}
