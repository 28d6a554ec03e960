"""Reads sprite files in Dragonfly's three layouts: keyword, tagged and bare.

Editors strip the spaces that end a row, so a short or empty row is filled out. Whatever is
ambiguous is an error that names its line.
"""

import os
import re
from collections import deque
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import NamedTuple

from drizzle.engine.cells import color_number
from drizzle.engine.sprite import Sprite
from drizzle.errors import GameError
from drizzle.files.limits import check_size, excerpt
from drizzle.files.text import read_text

_KEYS = ("frames", "width", "height", "slowdown", "color", "transparency")
_SETTING = re.compile(rf"\s*({'|'.join(_KEYS)}|colour)\s+(\S(?:.*\S)?)\s*", re.IGNORECASE)
_MOST = {"frames": 1000, "width": 1000, "height": 1000, "slowdown": 10**6}
_MOST_CELLS, _MOST_LINES, _MOST_MB = 10**6, 100_000, 5
# Dragonfly's `custom` is a shade that the game's code sets, so it gets Dragonfly's default.
_OTHER_NAMES = {"custom": "white", "grey": "gray", "violet": "purple", "turquoise": "cyan"}


class _Line(NamedTuple):
    number: int
    text: str

    @property
    def word(self) -> str:
        return self.text.strip().lower()

    def error(self, message: str) -> GameError:
        return GameError(f"line {self.number}: {excerpt(message, 300)}")


def load_sprite(path: str | os.PathLike[str]) -> Sprite:
    check_size(Path(path), _MOST_MB)
    text = read_text(Path(path), fallback="cp437")
    try:
        return parse_sprite(text)
    except GameError as error:
        raise GameError(f"{path}: {error}") from None


def parse_sprite(text: str) -> Sprite:
    if text.count("\n") > _MOST_LINES:
        raise GameError(f"The file has more than {_MOST_LINES:,} lines.")
    rows = text.replace("\u00a0", " ").removesuffix("\n").split("\n")
    numbered = (_Line(number, row) for number, row in enumerate(rows, 1))
    lines = list(dropwhile(lambda line: not line.word, numbered))
    if not lines:
        raise GameError("The file is empty.")
    if lines[0].word == "<header>":
        header, body = _section(lines, "header"), _section(lines, "body")
        if any(line.word == "<footer>" for line in lines):
            _section(lines, "footer")
        settings = _settings([line for line in header if line.word])
    elif _SETTING.fullmatch(lines[0].text):
        filled = (line for line in lines if line.word)
        header = list(takewhile(lambda line: _SETTING.fullmatch(line.text), filled))
        settings, body = _settings(header), lines[lines.index(header[-1]) + 1 :]
    elif lines[0].word.isdecimal():
        values = [line._replace(text=line.text.strip()) for line in lines[:5]]
        settings, body = dict(zip(_KEYS, values, strict=False)), lines[5:]
        return _build(settings, body, separated=False)
    else:
        raise lines[0].error("a sprite starts with `frames N`, `<HEADER>` or its number of frames.")
    return _build(settings, body, separated=True)


def _section(lines: list[_Line], name: str) -> list[_Line]:
    words = [line.word for line in lines]
    for tag in (f"<{name}>", f"</{name}>"):
        if tag not in words:
            raise GameError(f"There is no {tag.upper()} line.")
    return lines[words.index(f"<{name}>") + 1 : words.index(f"</{name}>")]


def _settings(lines: list[_Line]) -> dict[str, _Line]:
    settings = {}
    for line in lines:
        if line.word == "transparency":  # Its character was a space.
            continue
        if not (found := _SETTING.fullmatch(line.text)):
            raise line.error(
                f"{line.text.strip()!r} is not a key and a value. Keys: {', '.join(_KEYS)}."
            )
        key = found[1].lower().replace("colour", "color")
        if key in settings:
            raise line.error(f"{key} is given twice.")
        settings[key] = line._replace(text=found[2])
    return settings


def _number(settings: dict[str, _Line], key: str, least: int = 1) -> int:
    if key not in settings:
        raise GameError(f"The header does not give {key}.")
    line = settings[key]
    if not (line.text.isdecimal() and len(line.text) < 9 and least <= int(line.text) <= _MOST[key]):
        raise line.error(
            f"{key} is {line.text!r}, not a whole number from {least} to {_MOST[key]}."
        )
    return int(line.text)


def _color(line: _Line) -> str:
    name = _OTHER_NAMES.get(line.word, line.word)
    try:
        color_number(name)
    except GameError as error:
        raise line.error(str(error)) from None
    return name


def _build(settings: dict[str, _Line], body: list[_Line], *, separated: bool) -> Sprite:
    count, width, height = (_number(settings, key) for key in _KEYS[:3])
    if count * width * height > _MOST_CELLS:
        raise GameError(f"The sprite has more than {_MOST_CELLS:,} cells.")
    transparent = " "
    if (line := settings.get("transparency")) and len(transparent := line.text) != 1:
        raise line.error(f"transparency is one character, not {transparent!r}.")
    if separated and any(line.word == "end" for line in body):
        frames = _separated_frames(body, height)
    else:
        frames = _adjacent_frames(body, count, height)
    if len(frames) != count:
        raise GameError(f"The header gives {count} frames, but there are {len(frames)}.")
    for line in (line for frame in frames for line in frame):
        if "\t" in line.text.rstrip():
            raise line.error("a tab has no certain width. Use spaces.")
        if len(line.text.rstrip()) > width:
            raise line.error(
                f"the row is {len(line.text.rstrip())} wide, but the width is {width}."
            )
    return Sprite(
        *([line.text.rstrip().ljust(width) for line in frame] for frame in frames),
        color=_color(settings["color"]) if "color" in settings else "white",
        slowdown=_number(settings, "slowdown", 0) if "slowdown" in settings else 1,
        transparent=transparent,
    )


def _separated_frames(body: list[_Line], height: int) -> list[list[_Line]]:
    frames: list[list[_Line]] = []
    rows: deque[_Line] = deque()
    ends = {index for index, line in enumerate(body) if line.word == "end"}
    for index, line in enumerate(body):
        # A row may itself read "end", if its frame's real end is where it should be.
        is_art = len(rows) < height and index + height - len(rows) in ends
        if line.word != "end" or is_art:
            rows.append(line)
            continue
        for edge in (0, -1):  # Blank lines may stand between frames.
            while len(rows) > height and not rows[edge].word:
                del rows[edge]
        if len(rows) != height:
            raise line.error(
                f"frame {len(frames) + 1} has {len(rows)} rows, but the height is {height}."
            )
        frames.append(list(rows))
        rows.clear()
    if stray := next((line for line in rows if line.word not in ("", "eof")), None):
        raise stray.error("this frame has no `end` after it.")
    return frames


def _adjacent_frames(body: list[_Line], count: int, height: int) -> list[list[_Line]]:
    while len(body) > count * height and body[-1].word in ("", "eof"):
        body.pop()
    if len(body) != count * height:
        raise GameError(
            f"{count} frames of height {height} need {count * height} rows, but there are "
            f"{len(body)}. An empty last row needs its line too."
        )
    return [body[start : start + height] for start in range(0, len(body), height)]
