// Cookies ignore ports, so a game would share them with the study and all else on its host. This
// shows it only its own, which the browser keeps under a prefix. drizzle/front/cookies.py does the
// same for its server, and clears them before each trial.

const KEPT = /^\s*(expires|max-age)\s*=/i;

export function ownCookies() {
  const prefix = `drizzle_game_${location.port}_`;
  const reach = location.protocol === "https:" ? "Secure; SameSite=None; Partitioned" : "SameSite=Lax";
  const real = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(Document.prototype, "cookie"));
  Object.defineProperty(Document.prototype, "cookie", {
    ...real,
    get() {
      const own = String(real.get?.call(this)).split("; ").filter((each) => each.startsWith(prefix));
      return own.map((each) => each.slice(prefix.length).replace(/^=/, "")).join("; ");
    },
    set(text) {
      const [pair, ...attributes] = String(text).trim().split(";");
      const named = prefix + (pair.includes("=") ? pair : `=${pair}`);
      real.set?.call(this, [named, ...attributes.filter((each) => KEPT.test(each)), "Path=/", reach].join(";"));
    },
  });
  Reflect.deleteProperty(window, "cookieStore"); // A game that tests for it then uses the above.
}
