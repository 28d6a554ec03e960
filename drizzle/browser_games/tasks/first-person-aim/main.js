// First-person aiming's screen and mouse. It shows no words, so it needs no translation.

import { Scene } from "./scene.js";
import { Speaker } from "./sound.js";
import { Aiming } from "./task.js";

/** @import { Options } from "./task.js" */
/** @import { Drizzle } from "../drizzle.js" */

const CROSSHAIR = "M-2 0h1.3M2 0h-1.3M0 -2v1.3M0 2v-1.3";
const HIT_MARK = "M-2.4 -2.4l1 1M2.4 2.4l-1 -1M-2.4 2.4l1 -1M2.4 -2.4l-1 1";
const MISS_MARK = "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0";
const MOUSE = "M-5 -3a5 5 0 0 1 10 0v6a5 5 0 0 1 -10 0zM-5 -1h10M0 -8v7M-6.5 -7l-2 -1.5M-4 -9.5l-1.2 -2.2M-7.5 -3.8l-2.5 -.3";
const LEFT_BUTTON = "M-5 -3a5 5 0 0 1 5 -5v7h-5z";
const MARK_S = 0.15;

/** @type {Drizzle<Options>} */
const drizzle = Reflect.get(window, "drizzle");
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const scene = new Scene(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false })));
const task = new Aiming(drizzle, Math.random);
const speaker = drizzle.needsSound ? new Speaker() : null;
const now = () => performance.now() / 1000;
const hasMouse = () => document.pointerLockElement === canvas;
let lastShot = { at: -Infinity, mark: "" };

function resize() {
  canvas.width = Math.round(innerWidth * devicePixelRatio);
  canvas.height = Math.round(innerHeight * devicePixelRatio);
}

/** Without the system's acceleration where the browser can, so that a count is always the same angle. */
async function takeMouse() {
  try {
    await canvas.requestPointerLock({ unadjustedMovement: true });
  } catch {
    await canvas.requestPointerLock()?.catch(() => {}); // The sign stays, and asks for another click.
  }
}

function draw() {
  requestAnimationFrame(draw);
  if (hasMouse()) task.begin(now());
  task.advance(now());
  scene.room(task.view);
  if (task.isRunning) scene.target(task.target, task.options.size_deg, task.options.task === "track" && task.isOnTarget);
  if (!hasMouse()) return scene.sign("#f2f5ff", MOUSE, LEFT_BUTTON);
  scene.sign("#f2f5ff", CROSSHAIR + (now() - lastShot.at < MARK_S ? lastShot.mark : ""));
}

addEventListener("resize", resize);
addEventListener("mousemove", (event) => hasMouse() && task.turn(event.movementX, event.movementY, now()));
addEventListener("mousedown", (event) => {
  speaker?.wake();
  if (!hasMouse()) return void takeMouse();
  const hit = event.button === 0 ? task.shoot(now()) : null;
  if (hit === null) return;
  lastShot = { at: now(), mark: hit ? HIT_MARK : MISS_MARK };
  speaker?.shot(hit);
});
document.addEventListener("pointerlockchange", () => drizzle.record("pointer_lock", { locked: hasMouse() }));
addEventListener("drizzleend", () => task.finish());
resize();
requestAnimationFrame(draw);
