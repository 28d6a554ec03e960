// A page cannot see a worker's connections, nor a promise that is rejected there. So each worker is
// started through a loader, which runs `in-worker.js` first. The loader has the worker's own address
// with a mark, so that relative addresses mean what they did. drizzle/front/workers.py answers for it.

import { textOfError } from "./faults.js";
import { addressOf, isElsewhere } from "./requests.js";

/** @import { Tell } from "./requests.js" */

export const WORKERS_CHANNEL = "drizzle:workers";
const WATCHER = "/.worker.js";

/**
 * @param {Tell} tell
 */
export function watchWorkers(tell) {
  const inUse = new Set();
  const revoke = URL.revokeObjectURL.bind(URL);
  URL.revokeObjectURL = (url) => void (inUse.has(url) || revoke(url)); // The loader reads it later.

  /**
   * @param {URL} url
   * @param {boolean} isModule
   */
  function loaderOf(url, isModule) {
    if (url.protocol !== "blob:") {
      url.search += `${url.search ? "&" : ""}.worker=${isModule ? "module" : "classic"}`;
      return url;
    }
    inUse.add(url.href);
    const scripts = [origin + WATCHER, url.href].map((each) => JSON.stringify(each));
    const code = scripts.map((each) => (isModule ? `import ${each};` : `importScripts(${each});`));
    return URL.createObjectURL(new Blob(code, { type: "text/javascript" }));
  }

  for (const name of ["Worker", "SharedWorker"].filter((each) => each in self)) {
    const watched = new Proxy(Reflect.get(self, name), {
      construct(kind, [typed, options], made) {
        const url = addressOf(typed);
        const named = url.href;
        if (isElsewhere(url)) tell({ type: "blocked", url: named });
        const isOurs = origin !== "null" && url.origin === origin && !url.search.includes(".worker=");
        const worker = /** @type {Worker} */ (Reflect.construct(kind, [isOurs ? loaderOf(url, options?.type === "module") : typed, options], made));
        worker.addEventListener("error", (event) => {
          tell({ type: "error", text: event.message ? textOfError(event) : `The worker ${named.slice(0, 200)} could not be loaded.` });
        });
        return worker;
      },
    });
    Reflect.set(self, name, watched);
  }
}
