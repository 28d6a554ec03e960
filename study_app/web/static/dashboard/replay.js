// Plays a recording's frames, with pause and seek.

import { showBorder } from "../../client/flash.js";
import { Screen } from "../../client/screen.js";
import { spriteDecoder } from "../../client/sprites.js";
import { find } from "../elements.js";

/** @import { Cue, Layout, Place } from "../../client/protocol.js" */
/** @import { Decoder, Encoded } from "../../client/streams.js" */

const FRAME_MS = 1000 / 30;

const player = find("#replay", HTMLElement);
const button = find("button", HTMLButtonElement, player);
const slider = find("input", HTMLInputElement, player);
const clock = find("output", HTMLOutputElement, player);
const verdict = find("#verdict", HTMLElement);

const FAILED = {
  layout: { columns: 0, rows: 0, palette: [] },
  frames: [],
  undrawn: [],
  flashes: null,
  cursors: [],
  problem: "The replay could not be loaded. The study's terminal may say why.",
};
const loading = fetch(player.dataset.url ?? "", { redirect: "error" }).then((response) => response.json());
/** @type {{ layout: Layout, frames: string[], undrawn: number[], flashes: [Cue, number[]] | null,
 *   cursors: (Place | null)[], problem: string | null }} */
const { layout, frames, undrawn, flashes, cursors, problem } = await loading.catch(() => FAILED);
verdict.textContent = problem ?? `Verified: the replay gives the stored score, ${player.dataset.score}.`;
verdict.className = problem ? "error" : "";

/** @type {Uint16Array[]} */
const grids = [];
const skipped = new Set(undrawn);
// The replay shows what the player saw. If their client never drew a frame, the frame before it
// stayed on screen, so that one is repeated here.
/** @type {Decoder<Encoded & { tick: number }>} */
const decode = spriteDecoder(layout, ({ tick }, grid) => grids.push((skipped.has(tick) && grids.at(-1)) || grid));
frames.forEach((text, tick) => decode({ tick, payload: Uint8Array.from(atob(text), (c) => c.charCodeAt(0)) }));

const canvas = find("canvas", HTMLCanvasElement, player);
const screen = new Screen(canvas, layout);
const litTicks = new Set(flashes?.[1]);
const lastTick = grids.length - 1;
/**
 * While the replay plays, the time at which it would have shown tick 0. While it is paused, null.
 * @type {number | null}
 */
let origin = null;

/** @param {number} tick */
function show(tick) {
  slider.valueAsNumber = tick; // The slider keeps its value between 0 and the last tick.
  screen.draw(grids[slider.valueAsNumber], cursors[slider.valueAsNumber]);
  if (flashes) showBorder(canvas, flashes[0], litTicks.has(slider.valueAsNumber));
  clock.textContent = `${(slider.valueAsNumber / 30).toFixed(1)} s of ${(lastTick / 30).toFixed(1)} s`;
}

/** @param {boolean} playing */
function setPlaying(playing) {
  origin = playing ? performance.now() - slider.valueAsNumber * FRAME_MS : null;
  button.textContent = playing ? "Pause" : "Play";
}

function animate() {
  if (origin !== null) {
    show(Math.floor((performance.now() - origin) / FRAME_MS));
    if (slider.value === slider.max) setPlaying(false);
  }
  requestAnimationFrame(animate);
}

if (grids.length) {
  slider.max = String(lastTick);
  slider.oninput = () => {
    show(slider.valueAsNumber);
    setPlaying(origin !== null);
  };
  button.onclick = () => {
    if (slider.value === slider.max) show(0);
    setPlaying(origin === null);
  };
  button.disabled = false;
  show(0);
  animate();
}
