// Whether a canvas shows anything. This goes by its pixels, so it is the same for 2D, WebGL, WebGPU and
// a canvas that a worker draws on, and an engine that only clears it to black has not drawn.

const SAMPLE_PX = 400;
const NOISE = 3; // Some browsers blur what a page reads, against fingerprinting.
const [BLACK, WHITE] = [24, 250];
const FLAT = ["clearRect", "fillRect", "fill", "stroke", "drawImage", "putImageData"];
const DEEP = ["clear", "clearBufferfv", "blitFramebuffer", "drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "getCurrentTexture"];
const WORDS = "(down)?loading|preparing|connecting|initiali[sz]ing|please wait|lädt|(wird ge)?laden|cargando|carregando|chargement|caricamento|загрузка|(正在)?加载中?|読み込み中|로딩";
const LOADING = new RegExp(String.raw`^\P{L}*(now )?(${WORDS})(\P{L}*|.{0,40}(\.\.|…|\d ?%)\P{L}*)$`, "iu");

/** @param {string} text "Loading 40%" does, and "Loading complete, click to play" does not. */
export function saysLoading(text) {
  return LOADING.test(text);
}

export class Canvases {
  paints = 0; // how often the game has painted
  isPaintedElsewhere = false;
  isWatching = true;
  /** @type {OffscreenCanvasRenderingContext2D | null} */
  #sample = null;
  /** @type {WeakMap<object, "due" | "blank" | "shown">} WebGL and WebGPU keep a picture only until it is on the screen. */
  #fleeting = new WeakMap();
  /** @type {WeakMap<object, boolean>} whether a canvas of one colour was black */
  #wasBlack = new WeakMap();
  /** @type {WeakMap<object, number>} in which turn each last said that it is loading, unless it was painted later */
  #loading = new WeakMap();
  #turn = 0;

  constructor() {
    this.#after(CanvasRenderingContext2D, FLAT, (canvas) => this.#loading.get(canvas) !== this.#turn && this.#loading.delete(canvas));
    this.#after(CanvasRenderingContext2D, ["fillText"], (canvas, [text]) => {
      if (!saysLoading(String(text))) return;
      this.#loading.set(canvas, this.#turn);
      queueMicrotask(() => this.#turn++);
    });
    for (const name of ["WebGLRenderingContext", "WebGL2RenderingContext", "GPUCanvasContext"]) {
      this.#after(Reflect.get(window, name), DEEP, (canvas) => {
        if (!(canvas instanceof HTMLCanvasElement) || (this.#fleeting.get(canvas) ?? "blank") !== "blank") return;
        this.#fleeting.set(canvas, "due");
        queueMicrotask(() => this.#fleeting.set(canvas, this.#hasPicture(canvas) ? "shown" : "blank"));
      });
    }
    this.#after(window.ImageBitmapRenderingContext, ["transferFromImageBitmap"], () => {});
    const { prototype } = HTMLCanvasElement;
    prototype.transferControlToOffscreen = new Proxy(prototype.transferControlToOffscreen, {
      apply: (transfer, canvas) => ((this.isPaintedElsewhere = true), Reflect.apply(transfer, canvas, [])),
    });
  }

  /** @param {HTMLCanvasElement} canvas */
  shows(canvas) {
    if (this.#loading.has(canvas)) return false;
    const known = this.#fleeting.get(canvas) ?? "due";
    return known === "due" ? this.#hasPicture(canvas) : known === "shown";
  }

  /**
   * @param {{ prototype: object } | undefined} kind of context
   * @param {string[]} names of its methods
   * @param {(canvas: object, values: unknown[]) => void} act
   */
  #after(kind, names, act) {
    const canvases = this;
    for (const name of names) {
      const real = kind && Reflect.get(kind.prototype, name);
      if (!real) continue;
      /**
       * @this {{ canvas: object }}
       * @param {unknown[]} values
       */
      const watched = function (...values) {
        canvases.paints++;
        if (canvases.isWatching) act(this.canvas, values);
        return real.apply(this, values);
      };
      Reflect.set(kind.prototype, name, watched);
    }
  }

  /** @param {HTMLCanvasElement} canvas */
  #hasPicture(canvas) {
    const [width, height] = [canvas.width, canvas.height].map((side) => Math.min(side, SAMPLE_PX));
    if (!width || !height) return false;
    // Only this copy is read, and it stays on the graphics card, so the game's own canvas is never moved off that.
    this.#sample ??= new OffscreenCanvas(SAMPLE_PX, SAMPLE_PX).getContext("2d", { willReadFrequently: false });
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (this.#sample);
    Object.assign(pen, { globalCompositeOperation: "copy", imageSmoothingQuality: "medium" });
    let pixels;
    try {
      pen.drawImage(canvas, 0, 0, width, height);
      pixels = pen.getImageData(0, 0, width, height).data;
    } catch (error) {
      this.#sample = null;
      return error instanceof DOMException && error.name === "SecurityError"; // It has a picture that may not be read.
    }
    for (let at = 4; at < pixels.length; at++) if (Math.abs(pixels[at] - pixels[at & 3]) > NOISE) return true;
    const [red, green, blue, alpha] = pixels;
    if (alpha <= NOISE) return false;
    const isBlack = Math.max(red, green, blue) <= BLACK;
    const hasFlashed = this.#wasBlack.get(canvas) === !isBlack;
    this.#wasBlack.set(canvas, isBlack);
    return hasFlashed || !(isBlack || Math.min(red, green, blue) >= WHITE);
  }
}
