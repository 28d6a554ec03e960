// The notes that this browser keeps of browser games' trials, and the way of their logs to the study.
//
// A trial has a note until the study has its end. Its ticket is all that the study asks for with a
// log, so any page can deliver one, whoever the browser belongs to by then.

/** @typedef {{ ticket: string, at?: number, begun?: boolean, log?: string }} Note `at` is when its page last lived */
/** @typedef {{ position: number, heading: string, progress: number, leads_on: boolean }} Next */
/** @typedef {{ offset?: number, next?: Next | null, too_late?: boolean, pending?: boolean }} Reply */
/** @typedef {Record<string, string | Blob>} Fields */

const PIECE_BYTES = 2 ** 19;
const GONE_MS = 5000;
export const REPORT_PATH = new URL("../../game/report", import.meta.url).pathname;
const PREFIX = `drizzle-trial:${REPORT_PATH}`;

/** @returns {{ key: string, note: Note }[]} */
function stored() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => ({ key, note: JSON.parse(localStorage.getItem(key) ?? "{}") }));
  } catch {
    return []; // Storage is forbidden.
  }
}

export const notes = () => stored().map(({ note }) => note);

/** @param {Note} note */
export const isAlive = ({ at = 0 }) => Date.now() - at < GONE_MS;

/**
 * @param {Note} note
 * @returns {boolean} false if storage is full or forbidden
 */
export function keep(note) {
  try {
    localStorage.setItem(`${PREFIX} ${note.ticket}`, JSON.stringify(note));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} ticket */
export function forget(ticket) {
  for (const { key, note } of stored()) if (note.ticket === ticket) localStorage.removeItem(key);
}

/** @param {Fields} fields */
export function asForm(fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return body;
}

/**
 * It throws unless the study answers.
 * @param {Fields} fields
 * @returns {Promise<Reply>}
 */
export async function post(fields) {
  const response = await fetch(REPORT_PATH, { method: "POST", body: asForm(fields) });
  if (!response.ok) throw new Error(`The study answered ${response.status}.`);
  return response.json();
}

/**
 * Sends the pieces that the study asks for, and then forgets the trial.
 * @param {string} ticket
 * @param {Blob} log
 * @param {typeof post} send
 */
export async function deliver(ticket, log, send) {
  /** @type {Reply} */
  let reply = { offset: 0 };
  while (reply.offset !== undefined) {
    const { offset } = reply;
    reply = await send({ ticket, offset: String(offset), total: String(log.size), log: log.slice(offset, offset + PIECE_BYTES) });
  }
  forget(ticket);
  return reply;
}

/** @param {Blob} log */
export async function asText(log) {
  return btoa(Array.from(new Uint8Array(await log.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} text the log of a note */
export const asBlob = (text) => new Blob([Uint8Array.from(atob(text), (character) => character.charCodeAt(0))]);

/**
 * Gives each log that waits in this browser one try.
 * @returns {Promise<Reply[]>} of those that arrived
 */
export async function deliverWaiting() {
  const tries = await Promise.allSettled(notes().flatMap(({ ticket, log }) => (log ? [deliver(ticket, asBlob(log), post)] : [])));
  return tries.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
}
