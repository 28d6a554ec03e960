// Watches what a game asks of the network, in a page or in a worker. Each request is one of three things:
// a download, which the clock waits for; a call to its server; or one that nobody will answer.

/**
 * `load` has 1 when something begins to load, -1 when that is over, and 0 for some bytes of it.
 * `needed` is a connection without which the game cannot be what it should.
 * @typedef {{ type: "load", more: number }
 *   | { type: "call", isSocket: boolean, url: string }
 *   | { type: "answer", isSocket: boolean, outcome: "reached" | "refused" | "not found" }
 *   | { type: "dropped" }
 *   | { type: "blocked" | "missing", url: string, isData?: boolean }
 *   | { type: "needed", url: string, by: string }
 *   | { type: "error", text: string }} Sign
 */
/** @typedef {(sign: Sign) => void} Tell */
/** @typedef {{ has_server: boolean, settle_ms: number }} Serving */

const BROKEN_CODES = [1006, 1011]; // A socket was cut, or its server met an error.
// How socket.io, Colyseus, SignalR and SockJS begin.
const HANDSHAKE = /[?&]EIO=\d|\/matchmake\/|\/negotiate(\?|$)|\/info\?t=\d/;
const FILE = /\.(?!php$|aspx?$|cgi$)[a-z]\w{0,11}$/i;
const DATA = /\.(json|ndjson|txt|xml)$/i; // A server's answers may be named so too.
const INSISTS = 5; // A tag reports and moves on. A game that asks for the same thing so often needs it.
const HELD_MS = 2000; // The front refuses at once, so a request that waits longer is a long poll.

/** @param {URL} url */
export function isElsewhere(url) {
  return /^(http|ws)/.test(url.protocol) && url.host !== new URL(location.href.replace(/^blob:/, "")).host;
}

/** @param {string | URL} typed */
export function addressOf(typed) {
  try {
    return new URL(typed, self.document?.baseURI ?? location.href);
  } catch {
    return new URL("about:invalid"); // The browser refuses it in its own words.
  }
}

/**
 * @param {Tell} tell
 * @param {Promise<unknown>} work
 */
export function awaited(tell, work) {
  const done = () => tell({ type: "load", more: -1 });
  tell({ type: "load", more: 1 });
  work.then(done, done);
}

/**
 * Calls `act` if anything waits for a reply. A tag sends its report, and waits for none.
 * @param {Promise<Response>} reply
 * @param {() => void} act
 */
function onceWanted(reply, act) {
  let isWanted = false;
  /** @type {typeof reply.then} */
  const then = (onReply, onError) => {
    if (onReply && !isWanted) act();
    isWanted ||= Boolean(onReply);
    return /** @type {any} */ (Promise.prototype.then.call(reply, onReply, onError));
  };
  return Object.assign(reply, { then, constructor: Object }); // `await` would pass over a plain promise's `then`.
}

/**
 * @param {Serving} trial
 * @param {Tell} tell
 * @param {() => boolean} isLoading false once no download can matter
 */
export function watchRequests(trial, tell, isLoading) {
  /** @type {Map<string, number>} */
  const asked = new Map();
  /** @param {string} key */
  const times = (key) => (asked.size > 50_000 && asked.clear(), asked.set(key, (asked.get(key) ?? 0) + 1).get(key) ?? 0);

  /**
   * @param {URL} url
   * @returns {(outcome: "reached" | "refused" | "not found") => void} of which only the first call counts
   */
  function call(url, isSocket = false) {
    let isOpen = true;
    tell({ type: "call", isSocket, url: url.href });
    return (outcome) => {
      if (isOpen) tell({ type: "answer", isSocket, outcome });
      isOpen = false;
    };
  }

  /**
   * @param {URL} url
   * @param {{ by: string, isGet: boolean, range?: string | null, isTag?: boolean }} how
   * @returns {{ isDownload: () => boolean, headed: (status: number, isSized?: boolean) => void, over: () => void } | null}
   */
  function follow(url, { by, isGet, range, isTag }) {
    const isHandshake = HANDSHAKE.test(url.href);
    const isFile = isGet && FILE.test(url.pathname);
    const isUnanswered = isElsewhere(url) || (!trial.has_server && !isFile && url.protocol.startsWith("http"));
    if (isElsewhere(url)) tell({ type: "blocked", url: url.href, isData: isFile && !isTag && !/\.(gif|js)$/.test(url.pathname) });
    const insists = () => isHandshake || (isGet && !isTag && times(url.href) >= INSISTS);
    if (isElsewhere(url) && insists()) tell({ type: "needed", url: url.href, by });
    if (isElsewhere(url) || !url.protocol.startsWith("http")) return null;

    const isFirst = isGet && times(`${url.pathname} ${range}`) === 1; // To ask again is to poll.
    const mayBeCall = trial.has_server && (!isFile || DATA.test(url.pathname));
    const answer = mayBeCall && !(isFile && isFirst) ? call(url) : null;
    let isDownload = isFirst && !answer && isLoading();
    const over = () => {
      if (isDownload) tell({ type: "load", more: -1 });
      isDownload = false;
    };
    const served = () => ((answer ?? call(url))("reached"), over());
    const held = mayBeCall ? setTimeout(served, trial.settle_ms + HELD_MS) : 0;
    if (isDownload) tell({ type: "load", more: 1 });
    return {
      isDownload: () => isDownload,
      over,
      headed(status, isSized) {
        clearTimeout(held);
        if (status >= 400) tell({ type: "missing", url: url.href });
        if (status >= 400 && isUnanswered && insists()) tell({ type: "needed", url: url.href, by });
        if (!status || status >= 400) answer?.(status && status < 500 && !isHandshake ? "not found" : "refused");
        else if (answer || (mayBeCall && !isSized)) served(); // What has no length may stream for ever.
      },
    };
  }

  /** @param {Response} copy */
  async function drain(copy) {
    const reader = copy.body?.getReader();
    while (reader && !(await reader.read()).done) tell({ type: "load", more: 0 });
  }

  const real = fetch.bind(self);
  self.fetch = (input, init) => {
    const given = input instanceof Request ? input : null;
    const url = addressOf(given?.url ?? String(input));
    const how = {
      by: "fetch",
      isGet: /^get$/i.test(init?.method ?? given?.method ?? "GET"),
      range: new Headers(init?.headers ?? given?.headers).get("range"),
      isTag: (init?.mode ?? given?.mode) === "no-cors" || (init?.keepalive ?? given?.keepalive),
    };
    if (!isElsewhere(url)) return fetched(follow(url, how), input, init);
    tell({ type: "blocked", url: url.href });
    return onceWanted(real(input, init), () => follow(url, how));
  };

  /**
   * @param {ReturnType<typeof follow>} followed
   * @param {Parameters<typeof fetch>} asking
   */
  async function fetched(followed, ...asking) {
    try {
      const response = await real(...asking);
      followed?.headed(response.status, ["content-length", "content-encoding"].some((name) => response.headers.has(name)));
      if (followed?.isDownload()) drain(response.clone()).then(followed.over, followed.over);
      return response;
    } catch (error) {
      followed?.headed(0);
      followed?.over();
      throw error;
    }
  }

  /** @type {WeakMap<XMLHttpRequest, [method: string, url: URL]>} */
  const opened = new WeakMap();
  const { prototype } = XMLHttpRequest;
  prototype.open = new Proxy(prototype.open, {
    apply: (open, request, values) => (opened.set(request, [values[0], addressOf(values[1])]), Reflect.apply(open, request, values)),
  });
  prototype.send = new Proxy(prototype.send, {
    apply(send, /** @type {XMLHttpRequest} */ request, values) {
      const [method, url] = opened.get(request) ?? [];
      const followed = url && follow(url, { by: "XMLHttpRequest", isGet: /^get$/i.test(String(method)) });
      if (!followed) return Reflect.apply(send, request, values);
      const listening = new AbortController();
      const { signal } = listening;
      let isHeaded = false;
      const changed = () => {
        const isOver = request.readyState === request.DONE || request.readyState === request.UNSENT;
        const isSized = () => /^content-(length|encoding):/im.test(request.getAllResponseHeaders());
        if (!isHeaded) followed.headed(request.status, isSized());
        isHeaded = true;
        if (isOver) listening.abort();
        if (isOver) followed.over();
        else if (followed.isDownload()) tell({ type: "load", more: 0 });
      };
      // Ahead of the game's own listeners, which may use the object again.
      request.addEventListener("readystatechange", changed, { signal, capture: true });
      try {
        Reflect.apply(send, request, values);
      } catch (error) {
        followed.over();
        throw error;
      }
    },
  });

  for (const by of /** @type {const} */ (["WebSocket", "EventSource"])) {
    const isSocket = by === "WebSocket";
    const watched = new Proxy(self[by], {
      construct(kind, values, made) {
        const url = addressOf(values[0]);
        if (isElsewhere(url)) tell({ type: "blocked", url: url.href });
        if (isElsewhere(url) || !trial.has_server) tell({ type: "needed", url: url.href, by });
        const connection = Reflect.construct(kind, values, made);
        const answer = call(url, isSocket);
        connection.addEventListener("open", () => answer("reached"));
        connection.addEventListener("error", () => answer("refused"));
        connection.addEventListener("close", (/** @type {CloseEvent} */ { code }) => BROKEN_CODES.includes(code) && tell({ type: "dropped" }));
        if (!isSocket) setTimeout(answer, trial.settle_ms + HELD_MS, "reached");
        return connection;
      },
    });
    Reflect.set(self, by, watched);
  }

  // An engine compiles its code after its downloads.
  for (const name of /** @type {const} */ (["compile", "instantiate", "compileStreaming", "instantiateStreaming"])) {
    const watched = new Proxy(WebAssembly[name], {
      apply(compile, owner, values) {
        const work = Reflect.apply(compile, owner, values);
        awaited(tell, work);
        return work.then(); // A rejection that the game leaves unhandled is still reported.
      },
    });
    Reflect.set(WebAssembly, name, watched);
  }
}
