// Watches what a page loads through its elements, which `requests.js` cannot see.

import { addressOf, awaited, isElsewhere } from "./requests.js";

/** @import { Tell } from "./requests.js" */

/**
 * @param {Tell} tell
 * @param {() => boolean} isLoading false once no download can matter
 */
export function watchElements(tell, isLoading) {
  const asked = new Set();

  /** @param {HTMLImageElement | HTMLScriptElement} element */
  function follow(element) {
    const [path] = element.src.split("?");
    const isImage = element instanceof HTMLImageElement;
    const willLoad = isImage ? !element.complete && element.loading !== "lazy" : element.isConnected && /^$|script|module/.test(element.type) && !element.noModule;
    if (!willLoad || asked.has(path) || isElsewhere(addressOf(path))) return;
    asked.add(path);
    awaited(tell, new Promise((done) => {
      for (const type of ["load", "error"]) element.addEventListener(type, done, { once: true });
      // Neither comes for a picture whose address is taken away, or which is a stream from a camera.
      const check = () => (isImage && !element.complete && !element.naturalWidth ? setTimeout(check, 250) : isImage && setTimeout(done, 250));
      check();
    }));
  }

  for (const { prototype } of [HTMLImageElement, HTMLScriptElement]) {
    const real = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, "src"));
    Object.defineProperty(prototype, "src", {
      ...real,
      set(url) {
        real.set?.call(this, url);
        if (isLoading()) queueMicrotask(() => follow(this)); // By then a script has been put into the page.
      },
    });
  }

  addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (isElsewhere(addressOf(blockedURI))) tell({ type: "blocked", url: blockedURI });
  });
  // A browser may give no status for a picture or a sound that it could not load.
  /** @param {Event} event */
  const onError = ({ target }) => {
    const url = target instanceof HTMLImageElement || target instanceof HTMLMediaElement ? target.currentSrc || target.src : "";
    if (url.startsWith("http") && url !== document.baseURI && !isElsewhere(addressOf(url))) tell({ type: "missing", url });
  };
  addEventListener("error", onError, { capture: true });
  new PerformanceObserver((entries) => {
    for (const entry of /** @type {PerformanceResourceTiming[]} */ (entries.getEntries())) {
      if (entry.responseStatus >= 400 && !entry.name.endsWith("/favicon.ico")) tell({ type: "missing", url: entry.name });
      if (document.readyState !== "complete") tell({ type: "load", more: 0 });
    }
  }).observe({ type: "resource" });
}
