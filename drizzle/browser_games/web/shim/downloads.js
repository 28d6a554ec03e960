// The host fetches for a game that has no origin. A browser caches nothing for such a frame, so a
// large game would otherwise be downloaded again for every trial.

/** @import { Link } from "./link.js" */
/** @typedef {{ blob: Blob, status: number } | null} Download null if the host did not fetch it */

/** @param {Link} link */
export function downloadByHost(link) {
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
    const isWhole = request.method === "GET" && request.url.startsWith("http") && !request.headers.has("range");
    const got = isWhole && (await fromHost(request.url));
    if (!got) return real(request);
    request.signal.throwIfAborted();
    const headers = { "content-type": got.blob.type, "content-length": String(got.blob.size) };
    return Object.defineProperty(new Response(got.blob, { status: got.status, headers }), "url", { value: request.url });
  };
}
