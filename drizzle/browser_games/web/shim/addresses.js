// Leads an address that the game puts together as it runs to its copy, or to the game's server.
// drizzle/browser_games/links/addresses.py has the same rules, for those that stand written out.

/** @typedef {{ copies?: Record<string, string>, server_names?: string[] }} Named */

const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];
const IN_TAG = /(<(?:script|link|img|audio|video|source)\b[^>]*?\s(?:src|href)\s*=\s*["']?)([^"'\s>]+)/gi;
const IN_STYLE = /(url\(\s*["']?|@import\s*["'])((?:https?:)?\/\/[^"')\s]+)/gi;

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * @param {Named} named
 * @param {string} root the address of the game's folder
 * @returns {(address: string | URL, base?: string) => string | undefined} what takes an address's place
 */
function standIns({ copies = {}, server_names = [] }, root) {
  const own = new URL(root);
  /** @param {URL} url */
  const placeOf = (url) => url.host + decoded(url.pathname);
  /** @param {URL} url */
  const machineOf = (url) => `${THIS_MACHINE.includes(url.hostname) ? "localhost" : url.hostname}:${url.port}`;
  const served = new Map(
    Object.entries(copies).map(([address, name]) => {
      const [url, parts] = [new URL(address, "https://host"), name.trim().normalize().split(/[/\\]+/)];
      const path = parts.map((part) => encodeURIComponent(part).replace(/%40|%2B/g, decoded)).join("/");
      return [placeOf(url) + decoded(url.search), new URL(path, own).href];
    }),
  );
  const servers = server_names.map((name) => machineOf(new URL(name.includes("//") ? name : `//${name}`, "https://host")));

  return (address, base = root) => {
    if (!URL.canParse(address, base)) return undefined;
    const url = new URL(address, base);
    if (!/^(http|ws)s?:$/.test(url.protocol)) return undefined;
    const copy = served.get(placeOf(url) + decoded(url.search)) ?? served.get(placeOf(url));
    if (copy) return copy + url.hash;
    // A game that is written for localhost often names its server by the page's host and a port.
    const isBeside = url.hostname === own.hostname && servers.includes(`localhost:${url.port}`);
    if (!isBeside && !servers.includes(machineOf(url))) return undefined;
    const origin = url.protocol.startsWith("ws") ? own.origin.replace("http", "ws") : own.origin;
    return origin + url.pathname + url.search;
  };
}

/**
 * Changes one argument of a function or a constructor, if there is such a one.
 * @param {any} owner
 * @param {string} name
 * @param {number} at
 * @param {(value: any, all: any[], target?: any) => unknown} change
 */
function wrap(owner, name, at, change) {
  /** @type {(all: any[], target?: any) => any[]} */
  const changed = (all, target) => all.map((each, index) => (index === at ? change(each, all, target) : each));
  owner[name] &&= new Proxy(owner[name], {
    apply: (real, target, all) => Reflect.apply(real, target, changed(all, target)),
    construct: (real, all, kind) => Reflect.construct(real, changed(all), kind),
  });
}

/**
 * @param {{ prototype: object }} kind
 * @param {string} name
 * @param {(value: any) => unknown} change
 */
function wrapSetter({ prototype }, name, change) {
  const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, name));
  wrap(property, "set", 0, change);
  Object.defineProperty(prototype, name, property);
}

/**
 * In a page or in a worker.
 * @param {Named} named
 * @param {string} root
 */
export function leadAddresses(named, root) {
  const hasCopies = Object.keys(named.copies ?? {}).length > 0;
  if (!hasCopies && !named.server_names?.length) return;
  const standIn = standIns(named, root);
  /** @param {any} address */
  const led = (address) => standIn(address, self.document?.baseURI) ?? address;
  for (const name of ["fetch", "WebSocket", "EventSource", "Worker", "SharedWorker", "Audio", "Request"]) wrap(self, name, 0, led);
  wrap(XMLHttpRequest.prototype, "open", 1, led);
  wrap(navigator, "sendBeacon", 0, led);
  if (self.document) return leadElements(led, hasCopies);
  const real = Reflect.get(self, "importScripts");
  Reflect.set(self, "importScripts", (/** @type {string[]} */ ...all) => real(...all.map(led)));
}

/**
 * @param {(address: any) => any} led
 * @param {boolean} hasCopies
 */
function leadElements(led, hasCopies) {
  /** @param {RegExp} pattern */
  const ledIn = (pattern) => (/** @type {any} */ text) =>
    typeof text === "string" ? text.replace(pattern, (_, before, address) => before + led(address)) : text;
  const [ledMarkup, ledStyle] = [ledIn(IN_TAG), ledIn(IN_STYLE)];
  wrap(window, "FontFace", 1, ledStyle);
  wrap(CSSStyleSheet.prototype, "insertRule", 0, ledStyle);
  for (const name of ["write", "writeln"]) wrap(Document.prototype, name, 0, ledMarkup);
  wrap(Element.prototype, "insertAdjacentHTML", 1, ledMarkup);
  wrapSetter(Element, "innerHTML", ledMarkup);
  for (const kind of [HTMLScriptElement, HTMLImageElement, HTMLMediaElement, HTMLSourceElement]) wrapSetter(kind, "src", led);
  wrapSetter(HTMLLinkElement, "href", led);
  wrap(Element.prototype, "setAttribute", 1, (value, [name], element) => {
    if (name === "integrity" && hasCopies) return "";
    return name === "src" || (name === "href" && element instanceof HTMLLinkElement) ? led(value) : value;
  });
  if (!hasCopies) return;

  // Every file is pinned by its own hash, and may be rewritten as it is sent.
  for (const kind of [HTMLScriptElement, HTMLLinkElement]) wrapSetter(kind, "integrity", () => "");
  // A bundler's styles are written into a <style> in any of many ways.
  const styles = document.getElementsByTagName("style");
  new MutationObserver(() => {
    for (const style of styles) {
      const sheet = ledStyle(style.textContent);
      if (sheet !== style.textContent) style.textContent = sheet;
    }
  }).observe(document.head, { childList: true, subtree: true });
}
