// The frame that holds a game in. It has the front's origin, or none if the study has only one.

const SANDBOX = "allow-scripts allow-pointer-lock allow-forms";

/**
 * @param {string} url
 * @param {string} title
 */
export function gameFrame(url, title) {
  const frame = Object.assign(document.createElement("iframe"), { title, src: url });
  frame.setAttribute("sandbox", hasOrigin(url) ? `${SANDBOX} allow-same-origin` : SANDBOX);
  frame.allow = "autoplay *; gamepad *; cross-origin-isolated *";
  return frame;
}

/**
 * With this page's origin, a game could reach all that is the study's.
 * @param {string} url
 */
export const hasOrigin = (url) => new URL(url, location.href).origin !== location.origin;

/**
 * Fetches a file for a game that has no origin, and so no cache.
 * @param {string} url
 * @param {string} firstPage the game's, outside whose folder nothing is fetched
 * @returns {Promise<import("./shim/downloads.js").Download>}
 */
export async function download(url, firstPage) {
  try {
    if (hasOrigin(firstPage) || !new URL(url).href.startsWith(new URL(".", firstPage).href)) return null;
    const response = await fetch(url, { credentials: "omit" });
    return { blob: await response.blob(), status: response.status };
  } catch {
    return null; // The game then tries for itself, and gets the browser's own error.
  }
}
