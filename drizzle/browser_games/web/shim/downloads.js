// Knows whether the game is still fetching its files, so that its time starts only after that.
//
// The host fetches for it. A browser caches nothing for a frame that has no origin, so a large
// game would otherwise be downloaded again for every trial.

import { isSandboxed } from "./sandbox.js";

/** @import { Link } from "./link.js" */
/** @typedef {{ blob: Blob, status: number } | null} Download null if the host did not fetch it */

/** @param {Link} link */
export function watchDownloads(link) {
  let pending = 0;

  /**
   * @param {string} url
   * @returns {Promise<Download>}
   */
  function fromHost(url) {
    const { port1, port2 } = new MessageChannel();
    link.send({ type: "download", url }, [port2]);
    return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
  }

  const real = fetch.bind(window);
  window.fetch = async (input, init) => {
    const request = new Request(input, init);
    pending++;
    try {
      const isWhole = request.method === "GET" && request.url.startsWith("http") && !request.headers.has("range");
      const got = isSandboxed && isWhole && (await fromHost(request.url));
      if (!got) return await real(request);
      request.signal.throwIfAborted();
      const headers = { "content-type": got.blob.type, "content-length": String(got.blob.size) };
      return Object.defineProperty(new Response(got.blob, { status: got.status, headers }), "url", { value: request.url });
    } finally {
      pending--;
    }
  };

  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    send.call(this, body);
    if (this.readyState === XMLHttpRequest.DONE) return;
    pending++;
    this.addEventListener("loadend", () => pending--, { once: true });
  };
  return () => pending > 0;
}
