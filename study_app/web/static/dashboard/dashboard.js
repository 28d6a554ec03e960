// Keeps a dashboard page true to what the server would send now. The server decides everything: the
// page asks for itself again, and leaves if it is refused.
//
// The participant sits at this machine. So a page that goes out of sight, behind another tab or
// into the browser's history, is covered until the server has said that it may still be shown.

import { find } from "../elements.js";
import { patch } from "./patch.js";

const INTERVAL_MS = 2000;
const TIMEOUT_MS = 10_000;

const live = find("#live", HTMLElement);
const connection = find("#connection", HTMLElement);
const { refresh: address = "", locked: lockedAddress = "" } = live.dataset;
const otherTabs = new BroadcastChannel(lockedAddress);

let covered = false;
let leaving = false;
let pressing = false;
let lockingUntil = 0;
let lastQuestion = 0;
let answeredAt = new Date();

/** @param {string} property @param {string} value */
function styleContent(property, value) {
  for (const part of document.body.children) {
    if (part instanceof HTMLElement && part !== connection) part.style.setProperty(property, value);
  }
}

function cover() {
  covered = true;
  lastQuestion++; // An answer that is on its way may be from before a lock.
  styleContent("opacity", "0"); // Unlike hiding, this leaves the keyboard's focus where it is.
}

function uncover() {
  covered = false;
  styleContent("opacity", "");
  styleContent("visibility", "");
}

/** @param {string} to */
function leave(to) {
  leaving = true;
  document.title = "Dashboard";
  document.body.replaceChildren();
  location.replace(to);
}

/** @param {string} problem */
function warn(problem) {
  if (covered) styleContent("visibility", "hidden");
  const shown = covered ? "This page is hidden until it does." : `This page is from ${answeredAt.toLocaleTimeString()}.`;
  const text = `${problem} ${shown} Look at the terminal that runs the study.`;
  if (connection.textContent === text) return;
  connection.replaceChildren(Object.assign(document.createElement("p"), { className: "notice", textContent: text }));
}

async function refresh() {
  const question = ++lastQuestion;
  let response, text;
  try {
    response = await fetch(address, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await response.text();
  } catch {
    if (question === lastQuestion) warn("The server does not answer.");
    return;
  }
  if (leaving || question !== lastQuestion || performance.now() < lockingUntil) return;
  if (response.type === "opaqueredirect") return leave(lockedAddress);
  // What this page shows has been hidden, erased or replaced, and its own address will say so.
  if ([403, 404, 410].includes(response.status)) return leave(location.pathname + location.search);
  const page = new DOMParser().parseFromString(text, "text/html");
  const fresh = response.ok && page.getElementById("live");
  if (!fresh) return warn(page.getElementById("loss")?.textContent ?? "The server does not answer as it should.");
  answeredAt = new Date();
  connection.replaceChildren();
  // A row that moved between the press and the release of a button would swallow the click.
  if (covered || !pressing) patch(live, fresh);
  if (!document.hidden) uncover();
}

async function keepFresh() {
  await refresh();
  setTimeout(keepFresh, document.hidden ? 5 * INTERVAL_MS : INTERVAL_MS);
}

addEventListener("pointerdown", (event) => (pressing = event.button === 0));
addEventListener("pointermove", (event) => (pressing &&= event.buttons > 0)); // A list's menu takes the release.
for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => (pressing = false));

addEventListener("pagehide", () => {
  lockingUntil = 0;
  cover();
});
addEventListener("pageshow", (event) => event.persisted && refresh());
document.addEventListener("visibilitychange", () => (document.hidden ? cover() : refresh()));

// Another window may be in full view, so it is told at once.
otherTabs.onmessage = ({ data }) => (data === "locked" ? leave(lockedAddress) : refresh());
otherTabs.postMessage("opened");

// A text that has been typed in follows the server no more, so nor may the version that it began from.
addEventListener("input", ({ target }) => {
  if (target instanceof HTMLTextAreaElement) target.form?.querySelector("[name=edited]")?.setAttribute("data-keep", "");
});

/** @type {EventTarget | null} */
let submitted = null;
addEventListener("submit", ({ target }) => {
  submitted = target;
  if (!(target instanceof HTMLFormElement && "locks" in target.dataset)) return;
  // This tab is on its way to the form's answer. Leaving for the locked page would cancel that.
  lockingUntil = performance.now() + TIMEOUT_MS;
  otherTabs.postMessage("locked");
});
addEventListener("beforeunload", (event) => {
  const notes = document.querySelector("textarea");
  if (notes && notes.value !== notes.defaultValue && notes.form !== submitted) event.preventDefault();
});

if (document.hidden) cover();
setTimeout(keepFresh, INTERVAL_MS);
