"""Draws the characters that a language needs and the glyph sheet lacks."""

import io
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from drizzle.display.raster import CELL_HEIGHT, CELL_WIDTH
from drizzle.engine.cells import ENCODING
from drizzle.engine.lettering import MOST_GLYPHS, Lettering, width_of
from drizzle.errors import GlyphError

CHINESE_FONT = (
    Path(__file__).parent / "chinese.otf"
)  # scripts/upkeep/update_catalogues.py writes it
_SIZE = 200  # Glyphs are drawn this large, and then shrunk.
_NO_CHARACTER = "\U0010ffff"
_GLYPH_BYTES = CELL_WIDTH * CELL_HEIGHT


def missing_from_sheet(text: str) -> list[str]:
    return sorted(each for each in set(text) if not each.encode(ENCODING, "ignore"))


def lettering_for(words: Mapping[str, str], drawn: Mapping[str, bytes]) -> Lettering:
    """`drawn` are characters that `draw_with` took from a font of the study's own."""
    text = "".join(words.values())
    for character in text:
        _check(character)
    places, glyphs = {}, b""
    for character in missing_from_sheet(text):
        first = len(glyphs) // _GLYPH_BYTES
        places[character] = list(range(first, first + width_of(character)))
        glyphs += drawn.get(character) or _shipped(character)
    if len(glyphs) > MOST_GLYPHS * _GLYPH_BYTES:
        raise GlyphError(
            f"The game's words need {len(glyphs) // _GLYPH_BYTES} glyphs beyond code page 437, and "
            f"the most is {MOST_GLYPHS}. A wide character counts as two."
        )
    return Lettering(words=dict(words), places=places, glyphs=glyphs)


def draw_with(font_file: bytes, text: str) -> dict[str, bytes]:
    """Those of the text's characters that the sheet lacks and this font has."""
    try:
        font = ImageFont.truetype(io.BytesIO(font_file), _SIZE)
    except OSError:
        raise GlyphError("It is not a TrueType or OpenType font.") from None
    return {each: glyph for each in missing_from_sheet(text) if (glyph := _draw(each, font))}


def _check(character: str) -> None:
    if not character.isprintable():
        raise GlyphError(f"The game draws single lines, and cannot draw {character!r}.")
    is_mark = unicodedata.category(character).startswith("M")
    if is_mark or unicodedata.bidirectional(character) in ("R", "AL"):
        raise GlyphError(
            f"The game sets each character in its own cell, from left to right, so it cannot draw "
            f"{character!r}. Write the words that the game draws in another script."
        )


@lru_cache(maxsize=1024)
def _shipped(character: str) -> bytes:
    if glyph := _draw(character, _shipped_font(wide=width_of(character) == 2)):
        return glyph
    raise GlyphError(
        f"The game cannot draw {character!r}. Add a font that has it, as a .ttf or .otf file."
    )


@cache
def _shipped_font(*, wide: bool) -> ImageFont.FreeTypeFont:
    if wide:
        return ImageFont.truetype(io.BytesIO(CHINESE_FONT.read_bytes()), _SIZE)
    import matplotlib  # It is slow to import. It has the font that the sheet was drawn with.

    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono-Bold.ttf")
    return ImageFont.truetype(io.BytesIO(path.read_bytes()), _SIZE)


def _draw(character: str, font: ImageFont.FreeTypeFont) -> bytes | None:
    """None if the font draws it as it draws a character that it lacks."""
    cells = width_of(character)
    glyph, stand_in = (_picture(each, font, cells) for each in (character, _NO_CHARACTER))
    return None if glyph == stand_in else glyph


def _picture(character: str, font: ImageFont.FreeTypeFont, cells: int) -> bytes:
    # These are the proportions and the baseline of the sheet's own glyphs.
    width = max(round(font.getlength(character)), round(_SIZE * 0.6))
    large = Image.new("L", (width, round(_SIZE * 1.17)))
    ImageDraw.Draw(large).text((width / 2, _SIZE * 0.93), character, 255, font, "ms")
    small = large.resize((cells * CELL_WIDTH, CELL_HEIGHT), Image.Resampling.BOX)
    boxes = ((n * CELL_WIDTH, 0, (n + 1) * CELL_WIDTH, CELL_HEIGHT) for n in range(cells))
    return b"".join(small.crop(box).tobytes() for box in boxes)
