"""Cells to pixels."""

from drizzle.display.glyphs import draw_with, lettering_for
from drizzle.engine.lettering import PLAIN, Lettering
