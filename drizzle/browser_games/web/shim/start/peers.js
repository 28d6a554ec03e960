// WebRTC and WebTransport would pass neither the delay nor the page's policy, so they are refused.
// Libraries make a peer connection only to see what the browser can do. That reaches nothing until it
// is given a description, so that is where it is stopped.

/** @import { Tell } from "./requests.js" */

/** @param {Tell} tell */
export function refusePeers(tell) {
  /** @param {string} by */
  function refusal(by) {
    tell({ type: "needed", url: "", by });
    return new DOMException(`${by} is not available to a game in a study.`, "NotAllowedError");
  }

  if (self.WebTransport) {
    self.WebTransport.prototype.constructor = self.WebTransport = new Proxy(WebTransport, {
      construct() {
        throw refusal("WebTransport");
      },
    });
  }
  if (!self.RTCPeerConnection) return;
  const { prototype } = RTCPeerConnection;
  // With a configuration, it may call that one's servers at once.
  const unconfigured = new Proxy(RTCPeerConnection, { construct: (kind, _, made) => Reflect.construct(kind, [], made) });
  const refuse = () => Promise.reject(refusal("WebRTC"));
  Object.assign(prototype, { constructor: unconfigured, setConfiguration() {}, setLocalDescription: refuse, setRemoteDescription: refuse });
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) if (name in self) Reflect.set(self, name, unconfigured);
}
