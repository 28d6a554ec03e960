// Delays the sound of <audio>, <video> and `new Audio()`, by leading it through a context of our own, whose
// line then delays it. An element that the game leads through its own context is delayed there, and only there.

import { isSandboxed } from "../sandbox.js";
import { Mixer } from "./mixer.js";

/** @import { Lines } from "./lines.js" */

/**
 * Calls back with whatever a function or a constructor gives.
 * @param {any} owner
 * @param {string} name
 * @param {(made: any) => void} see
 */
function after(owner, name, see) {
  /** @param {any} made */
  const seen = (made) => (see(made), made);
  owner[name] = new Proxy(owner[name], {
    apply: (real, target, all) => seen(Reflect.apply(real, target, all)),
    construct: (real, all, kind) => seen(Reflect.construct(real, all, kind)),
  });
}

/**
 * To a frame with no origin, the game's own files are another origin's. Web Audio gets only silence
 * from one that was loaded without `crossorigin`, so such a one is loaded again.
 * @param {HTMLMediaElement} element
 */
function makeReadable(element) {
  if (!isSandboxed || element.crossOrigin !== null) return;
  element.crossOrigin = "anonymous";
  if (element.networkState === element.NETWORK_EMPTY || element.srcObject) return;
  const { currentTime, playbackRate } = element;
  element.load();
  Object.assign(element, { currentTime, playbackRate });
}

/** @param {Lines} lines */
export function delayElements(lines) {
  const RealSource = MediaElementAudioSourceNode;
  /** @type {WeakMap<HTMLMediaElement, { mixer: Mixer, source: MediaElementAudioSourceNode }>} */
  const ours = new WeakMap();
  /** @type {WeakSet<HTMLMediaElement>} */
  const theGames = new WeakSet();
  /** @type {Mixer[]} The newest is first. */
  const mixers = [];

  function freeMixer() {
    if (!mixers.length || mixers[0].isFull) mixers.unshift(new Mixer(lines.lagMs));
    return mixers[0];
  }

  /** @param {HTMLMediaElement} element */
  function lead(element) {
    if (element.muted) return; // A silent film must not have to wait until the browser allows sound.
    // A browser plays a stream straight to the loudspeaker, whatever its element is connected to.
    if (element.srcObject instanceof MediaStream) return void (element.srcObject.getAudioTracks().length && lines.missed());
    try {
      if (!ours.has(element) && !theGames.has(element)) ours.set(element, { mixer: freeMixer(), source: freeMixer().take(element, RealSource) });
    } catch {
      lines.missed();
    }
    ours.get(element)?.mixer.plays(element);
  }

  /** @param {Event} event */
  function onMedia({ type, target }) {
    if (!(target instanceof HTMLMediaElement)) return;
    if (type === "loadstart") makeReadable(target);
    if (type === "loadstart" ? target.autoplay && !target.srcObject : !target.paused) lead(target);
  }

  /** @param {EventTarget} target */
  function watch(target) {
    for (const type of ["loadstart", "play", "volumechange"]) target.addEventListener(type, onMedia, { capture: true });
  }

  /** @param {unknown} made The window hears nothing of an element that is not in the page. */
  function watchIfMedia(made) {
    if (!(made instanceof HTMLMediaElement)) return;
    freeMixer(); // It takes a moment to start, for which the first sound must not wait.
    makeReadable(made);
    watch(made);
  }

  /**
   * An element can be the source of only one context. If that is ours by now, the game gets a stream from it.
   * @param {AudioContext} context
   * @param {HTMLMediaElement} element
   * @param {() => MediaElementAudioSourceNode} real
   */
  function handOver(context, element, real) {
    const source = theGames.has(element) ? undefined : ours.get(element)?.source;
    const given = source ? bridged(source, context) : real();
    theGames.add(element);
    return given;
  }

  watch(window);
  after(Element.prototype, "attachShadow", watch);
  after(window, "Audio", watchIfMedia);
  after(Document.prototype, "createElement", watchIfMedia);
  addEventListener("DOMContentLoaded", () => document.querySelectorAll("audio, video").forEach(watchIfMedia));
  for (const type of ["keydown", "pointerup"]) addEventListener(type, () => mixers.forEach((each) => each.wake()), { capture: true });
  HTMLMediaElement.prototype.play = new Proxy(HTMLMediaElement.prototype.play, {
    apply(real, element, all) {
      watchIfMedia(element);
      // Later, since the game's next line may lead it through a context of its own. It cannot sound before then.
      queueMicrotask(() => element.srcObject || lead(element));
      return Reflect.apply(real, element, all);
    },
  });
  AudioContext.prototype.createMediaElementSource = new Proxy(AudioContext.prototype.createMediaElementSource, {
    apply: (real, context, all) => handOver(context, all[0], () => Reflect.apply(real, context, all)),
  });
  window.MediaElementAudioSourceNode = new Proxy(RealSource, {
    construct: (real, all, kind) => handOver(all[0], all[1]?.mediaElement, () => Reflect.construct(real, all, kind)),
  });
}

/**
 * @param {MediaElementAudioSourceNode} source
 * @param {AudioContext} context
 * @returns {MediaElementAudioSourceNode} a node of that context, which has the source's sound and passes for it
 */
function bridged(source, context) {
  const bridge = new MediaStreamAudioDestinationNode(/** @type {AudioContext} */ (source.context));
  source.disconnect();
  source.connect(bridge);
  const node = Object.setPrototypeOf(context.createMediaStreamSource(bridge.stream), Object.getPrototypeOf(source));
  return Object.defineProperty(node, "mediaElement", { value: source.mediaElement });
}
