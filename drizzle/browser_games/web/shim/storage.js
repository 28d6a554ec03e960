// A browser gives no storage to a frame that has no origin. This gives it some that lasts one trial.

import { isSandboxed } from "./sandbox.js";

/** @param {Map<string, string>} items */
function storageOf(items) {
  const methods = {
    getItem: (/** @type {unknown} */ key) => items.get(String(key)) ?? null,
    setItem: (/** @type {unknown} */ key, /** @type {unknown} */ value) => void items.set(String(key), String(value)),
    removeItem: (/** @type {unknown} */ key) => void items.delete(String(key)),
    clear: () => items.clear(),
    key: (/** @type {number} */ index) => [...items.keys()][index] ?? null,
    get length() {
      return items.size;
    },
  };
  return new Proxy(Object.create(Storage.prototype), {
    get: (_, key) => (key in methods ? Reflect.get(methods, key) : items.get(String(key))),
    set: (_, key, value) => (methods.setItem(key, value), true),
    has: (_, key) => key in methods || items.has(String(key)),
    deleteProperty: (_, key) => (methods.removeItem(key), true),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor(_, key) {
      const value = items.get(String(key));
      return value === undefined ? undefined : { value, writable: true, enumerable: true, configurable: true };
    },
  });
}

/**
 * @param {[string, string][][]} carried what an earlier page of this trial stored
 * @returns {() => [string, string][][]} what to carry to the next
 */
export function emptyStorage(carried = []) {
  const stores = [0, 1, 2].map((index) => new Map(carried[index]));
  const [local, session, cookies] = stores;
  Object.defineProperty(window, "localStorage", { value: storageOf(local), configurable: true });
  Object.defineProperty(window, "sessionStorage", { value: storageOf(session), configurable: true });
  if (isSandboxed) keepCookiesIn(cookies);
  return () => stores.map((each) => [...each]);
}

/** @param {Map<string, string>} cookies */
function keepCookiesIn(cookies) {
  Object.defineProperty(document, "cookie", {
    get: () => [...cookies.values()].join("; "),
    set(text) {
      const [pair] = String(text).split(";");
      const name = pair.split("=")[0].trim();
      const expires = /;\s*expires=([^;]*)/i.exec(text)?.[1] ?? "";
      if (/;\s*max-age=(0|-)/i.test(text) || Date.parse(expires) < Date.now()) cookies.delete(name);
      else cookies.set(name, pair.trim());
    },
  });
}
