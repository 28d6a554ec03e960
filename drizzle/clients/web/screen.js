// Draws cell grids on a canvas, from the glyph sheet that the Python clients use too.

const CELL_WIDTH = 13;
const CELL_HEIGHT = 32;

const glyphs = new Image();
glyphs.src = new URL("glyphs.png", import.meta.url);
await glyphs.decode();

function tinted(color, background) {
  const sheet = document.createElement("canvas");
  [sheet.width, sheet.height] = [glyphs.width, glyphs.height];
  const context = sheet.getContext("2d");
  context.drawImage(glyphs, 0, 0);
  for (const [operation, fill] of [["source-in", color], ["destination-over", background]]) {
    context.globalCompositeOperation = operation;
    context.fillStyle = fill;
    context.fillRect(0, 0, sheet.width, sheet.height);
  }
  return sheet;
}

export class Screen {
  constructor(canvas, { columns, rows, palette }) {
    [canvas.width, canvas.height] = [columns * CELL_WIDTH, rows * CELL_HEIGHT];
    this.columns = columns;
    this.context = canvas.getContext("2d", { alpha: false });
    this.sheets = palette.map((color) => tinted(color, palette[0]));
    this.shown = new Uint16Array(columns * rows);
    this.context.fillStyle = palette[0];
    this.context.fillRect(0, 0, canvas.width, canvas.height);
  }

  draw(content) {
    if (content instanceof Uint16Array) this.drawCells(content);
    else this.context.drawImage(content, 0, 0);
  }

  drawCells(cells) {
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index];
      if (cell === this.shown[index]) continue;
      this.shown[index] = cell;
      this.context.drawImage(
        this.sheets[cell >> 8],
        (cell & 15) * CELL_WIDTH, ((cell >> 4) & 15) * CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT,
        (index % this.columns) * CELL_WIDTH, Math.floor(index / this.columns) * CELL_HEIGHT,
        CELL_WIDTH, CELL_HEIGHT,
      );
    }
  }
}
