// Where the study has only one origin, the frame has none, which keeps a game from the study's pages and
// cookies. But then even its own files are another origin's to it. This makes up for that.

export const isSandboxed = window.origin === "null";

export function fitSandbox() {
  // Without this, a picture would taint the canvas, and a script's errors would have no message.
  for (const { prototype } of [HTMLImageElement, HTMLScriptElement, HTMLMediaElement]) {
    const real = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, "src"));
    Object.defineProperty(prototype, "src", {
      ...real,
      set(url) {
        this.crossOrigin ??= "anonymous";
        real.set?.call(this, url);
      },
    });
  }
  window.Audio = new Proxy(Audio, {
    construct: (real, [src]) => Object.assign(new real(), src === undefined ? {} : { src }),
  });

  // A worker must have its page's origin, so one that has none loads the game's.
  window.Worker = new Proxy(Worker, {
    construct(real, [url, options], kind) {
      const { href, protocol } = new URL(url, document.baseURI);
      const quoted = JSON.stringify(href);
      const fromHere = `{ const real = importScripts; importScripts = (...all) => real(...all.map((each) => new URL(each, ${quoted}))); }`;
      const loader = options?.type === "module" ? `import ${quoted}` : `${fromHere} importScripts(${quoted})`;
      const own = protocol.startsWith("http") ? `data:text/javascript,${encodeURIComponent(loader)}` : url;
      return Reflect.construct(real, [own, options], kind);
    },
  });

  // A browser follows no `javascript:` link from a page that has no origin.
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest('a[href^="javascript:" i]');
    if (!link || event.defaultPrevented) return;
    event.preventDefault();
    setTimeout(String(link.getAttribute("href")).replace(/^javascript:/i, ""));
  });

  // Looking at this would throw. Without it, a game that tests for it does without.
  Reflect.deleteProperty(window, "caches");
}
