// Tells the study that a party's member is there and whether they are ready, and shows for how long
// the party will still wait. Every page loads this while the party has games left.

import { callBack, chime, stopCalling } from "./call-back.js";
import { find } from "./elements.js";
import { sleep } from "./steady-timer.js";
import { _ } from "./words.js";

/**
 * What the study answers (study_app/workflow/together/attendance.py).
 * @typedef {object} Outlook
 * @property {"waiting" | "playing" | "moved" | "over"} state
 * @property {number} not_ready
 * @property {number | null} own_left_s
 * @property {number | null} others_left_s
 */

const [USUAL_MS, READY_MS, IN_PLAY_MS, PATIENCE_MS] = [1000, 400, 4000, 4000];
const LAST_CALL_S = 5;
const notice = find("#party", HTMLElement);
const { url = "", csrfToken = "", turn = "" } = notice.dataset;

class Party extends EventTarget {
  /** @type {"yes" | "no" | "match" | ""} A "no" is said until it is heard. After that, another tab may be ready. */
  #ready = "";
  #inputAt = performance.now();
  #wake = () => {};
  /** @type {"none" | "first" | "last"} */
  #called = "none";
  /** While a game runs, this page keeps out of its way. */
  isInPlay = false;

  constructor() {
    super();
    for (const type of ["keydown", "pointerdown", "pointermove", "wheel", "input"]) {
      addEventListener(type, () => (this.#inputAt = performance.now()), { capture: true, passive: true });
    }
    addEventListener("pagehide", () => this.#ready === "yes" && navigator.sendBeacon(url, this.#fields("no")));
  }

  /** @param {"yes" | "no" | "match"} ready */
  say(ready) {
    this.#ready = ready;
    this.#wake();
  }

  /** One request at a time, so that the study hears them in their order. */
  async keepInTouch() {
    for (;;) {
      /** @type {Promise<void>} */
      const woken = new Promise((resolve) => (this.#wake = resolve));
      const said = this.#ready;
      const outlook = await this.#ask();
      if (!outlook) {
        notice.hidden = true; // Its count begins anew when the study is back.
        this.dispatchEvent(new Event("unreached"));
      } else if (said === this.#ready) {
        if (said === "no") this.#ready = "";
        this.#show(outlook);
        this.dispatchEvent(new CustomEvent("outlook", { detail: { ...outlook, said } }));
        if (outlook.state === "over") return;
      }
      await Promise.race([woken, sleep(this.isInPlay ? IN_PLAY_MS : outlook && said === "yes" ? READY_MS : USUAL_MS)]);
    }
  }

  /** @param {string} ready */
  #fields(ready) {
    const idle_s = ((performance.now() - this.#inputAt) / 1000).toFixed(1);
    return new URLSearchParams({ csrf_token: csrfToken, turn, ready, idle_s });
  }

  /** @returns {Promise<Outlook | null>} null while the study cannot be reached, which counts against nobody */
  async #ask() {
    try {
      const response = await fetch(url, { method: "POST", body: this.#fields(this.#ready), signal: AbortSignal.timeout(PATIENCE_MS) });
      return response.ok ? await response.json() : null;
    } catch {
      return null;
    }
  }

  /** @param {Outlook} outlook */
  #show({ own_left_s, others_left_s }) {
    const seconds = Math.ceil(own_left_s ?? others_left_s ?? 0);
    notice.hidden = this.isInPlay || (own_left_s ?? others_left_s) === null;
    notice.textContent =
      own_left_s === null
        ? _("We are waiting for another player. If they do not come within %(seconds)s s, you go on to the end of the study.", { seconds })
        : document.body.dataset.step === "play" || document.body.dataset.step === "practice"
          ? _("The other players are waiting for you. Please start within %(seconds)s s, or the games end for everyone.", { seconds })
          : _("The other players are waiting for you. Please go on within %(seconds)s s, or the games end for everyone.", { seconds });
    if (own_left_s === null) {
      if (this.#called !== "none") stopCalling();
      this.#called = "none";
    } else if (this.#called === "none") {
      this.#called = "first";
      callBack(_("The other players are waiting"));
    } else if (this.#called === "first" && own_left_s <= LAST_CALL_S) {
      this.#called = "last";
      chime().catch(() => {});
    }
  }

  /** @param {(outlook: Outlook & { said: string }) => void} listener `said` is what it is the answer to */
  onOutlook(listener) {
    this.addEventListener("outlook", (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }
}

export const party = new Party();
// A rest is for the games that follow it. Other pages may hold answers, so they stay.
party.onOutlook(({ state }) => state === "over" && document.body.dataset.step === "rest" && location.reload());
party.keepInTouch();
