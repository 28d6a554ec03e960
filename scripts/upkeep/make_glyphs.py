"""Draws the clients' glyph sheet: `make_glyphs.py PATH/TO/DejaVuSansMono-Bold.ttf`.

The sheet has code page 437 in 16 rows of 16 cells, white, with the shape in the alpha channel.
"""

import sys

from PIL import Image, ImageDraw, ImageFont

from drizzle.display.raster import CELL_HEIGHT, CELL_WIDTH, GLYPH_SHEET

# Blocks are plain rectangles, so that neighbours join without a seam: left, top, right, bottom, alpha.
BLOCKS = {
    "█": (0, 0, 1, 1, 255),
    "▀": (0, 0, 1, 0.5, 255),
    "▄": (0, 0.5, 1, 1, 255),
    "▌": (0, 0, 0.5, 1, 255),
    "▐": (0.5, 0, 1, 1, 255),
    "░": (0, 0, 1, 1, 56),
    "▒": (0, 0, 1, 1, 120),
    "▓": (0, 0, 1, 1, 190),
}


def glyph(character: str, font: ImageFont.FreeTypeFont) -> Image.Image:
    if character in BLOCKS:
        left, top, right, bottom, alpha = BLOCKS[character]
        cell = Image.new("L", (CELL_WIDTH, CELL_HEIGHT))
        box = left * CELL_WIDTH, top * CELL_HEIGHT, right * CELL_WIDTH, bottom * CELL_HEIGHT
        cell.paste(alpha, (int(box[0]), int(box[1]), int(box[2]), int(box[3])))
        return cell
    large = Image.new("L", (int(font.getlength("M")), sum(font.getmetrics())))
    if character.isprintable():
        ImageDraw.Draw(large).text((0, 0), character, 255, font)
    return large.resize((CELL_WIDTH, CELL_HEIGHT), Image.Resampling.BOX)


def main(font_path: str) -> None:
    font = ImageFont.truetype(font_path, 200)
    alpha = Image.new("L", (16 * CELL_WIDTH, 16 * CELL_HEIGHT))
    for code, character in enumerate(bytes(range(256)).decode("cp437")):
        alpha.paste(glyph(character, font), (code % 16 * CELL_WIDTH, code // 16 * CELL_HEIGHT))
    Image.merge("LA", (Image.new("L", alpha.size, 255), alpha)).save(GLYPH_SHEET, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
