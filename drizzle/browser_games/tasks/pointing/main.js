// The pointing task's screen and mouse.

import { Speaker } from "./sound.js";
import { HEIGHT, WIDTH } from "./target.js";
import { Pointing } from "./task.js";

/** @import { Options, Point } from "./target.js" */
/** @import { Drizzle } from "../drizzle.js" */

const RIPPLE_S = 0.3;

/** @type {Drizzle<Options>} */
const drizzle = Reflect.get(window, "drizzle");
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
const task = new Pointing(drizzle, Math.random);
const speaker = drizzle.needsSound ? new Speaker() : null;
const now = () => performance.now() / 1000;
let field = { left: 0, top: 0, unit: 1 }; // in CSS pixels
/** @type {(Point & { at: number, hit: boolean })[]} */
let ripples = [];

function resize() {
  const unit = Math.min(innerWidth / WIDTH, innerHeight / HEIGHT);
  if (!unit) return;
  field = { left: (innerWidth - unit * WIDTH) / 2, top: (innerHeight - unit * HEIGHT) / 2, unit };
  canvas.width = Math.round(innerWidth * devicePixelRatio);
  canvas.height = Math.round(innerHeight * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.transform(unit, 0, 0, unit, field.left, field.top);
  drizzle.record("field", { width_px: Math.round(unit * WIDTH), height_px: Math.round(unit * HEIGHT) });
}

/** @param {PointerEvent} event */
const inField = ({ clientX, clientY }) => ({ x: (clientX - field.left) / field.unit, y: (clientY - field.top) / field.unit });

/**
 * @param {Point} centre
 * @param {number} radius
 * @param {{ fill?: string, line?: string }} style
 */
function circle({ x, y }, radius, { fill, line }) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: fill, strokeStyle: line, lineWidth: 0.3 });
  if (fill) pen.fill();
  if (line) pen.stroke();
}

function draw() {
  requestAnimationFrame(draw);
  if (!canvas.width || !innerHeight) return;
  const [time, { radius }] = [now(), task.target];
  pen.fillStyle = "#070a16";
  pen.fillRect(-WIDTH, -HEIGHT, 3 * WIDTH, 3 * HEIGHT);
  pen.fillStyle = "#121a2e";
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  pen.fillStyle = "#7fa3e8";
  pen.fillRect(0, HEIGHT - 0.6, (WIDTH * task.done.length) / task.options.targets, 0.6);
  for (const place of task.ring ?? []) circle(place, radius, { fill: "#1c2743", line: "#56678f" });
  ripples = ripples.filter(({ at }) => time - at < RIPPLE_S);
  for (const ripple of ripples) {
    const age = (time - ripple.at) / RIPPLE_S;
    circle(ripple, 1 + 3 * age, { line: `rgb(${ripple.hit ? "127 208 255" : "170 176 192"} / ${1 - age})` });
  }
  const centre = task.show(time);
  circle(centre, radius, { fill: "#ffb020" });
  if (!task.number) circle(centre, radius + 1.5, { line: "#f2f5ff" });
  circle(centre, radius / 8, { fill: "#7a4b00" });
}

addEventListener("resize", resize);
addEventListener("pointermove", (event) => task.move(inField(event)));
addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  const hit = task.click(inField(event), now());
  ripples.push({ ...inField(event), at: now(), hit });
  speaker?.click(hit);
});
addEventListener("drizzleend", () => task.finish(now()));
resize();
requestAnimationFrame(draw);
