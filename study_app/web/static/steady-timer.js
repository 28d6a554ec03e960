// A timer that keeps its pace in a hidden tab. Chrome slows a hidden page's own timers, in the end to
// once a minute, but not those of a worker.

/** @type {Map<number, () => void>} */
const waiting = new Map();
/** @type {Worker | undefined} */
let worker;
let count = 0;

function startWorker() {
  const started = new Worker(new URL("steady-timer-worker.js", import.meta.url));
  started.onmessage = ({ data }) => waiting.get(data)?.();
  // It cannot load while the study restarts, so the next wait tries again.
  started.onerror = () => (worker = undefined);
  return started;
}

/**
 * Resolves after this long. The page's own timer runs too, in case the worker has not loaded.
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function sleep(ms) {
  const id = ++count;
  return new Promise((resolve) => {
    const wake = () => {
      waiting.delete(id);
      clearTimeout(own);
      resolve();
    };
    const own = setTimeout(wake, ms);
    waiting.set(id, wake);
    (worker ??= startWorker()).postMessage({ id, ms });
  });
}
