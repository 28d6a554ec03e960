"""Adds lines to one table of a TOML file, and leaves every other byte as its author saved it.

A library that edits TOML would refuse the curly quotes and the like that `read_toml` accepts. So
the lines are tried in each place where the table may be, and the file is read again to see.
"""

import contextlib
import json
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from drizzle import DrizzleError
from drizzle.files import write_durably
from study_app.design.reading.toml import read_toml
from study_app.errors import StudyError

_CODECS = (
    "latin-1",
    "utf-16-le",
    "utf-16-be",
    "utf-32-le",
    "utf-32-be",
)  # The first keeps any bytes.
_LINE_END = r"\r\r\n|\r\n|\r|\n"


def add_to_table(path: Path, table: Sequence[str], added: Mapping[str, str]) -> None:
    """`table` is the path of lower-case names that leads to it. A key that is there already stays."""
    wanted = inner = read_toml(path)
    names = []
    for name in table:
        names.append(next((key for key in inner if key.strip().lower() == name), name))
        inner = inner.setdefault(names[-1], {})
    new = {key: value for key, value in added.items() if key not in inner}
    if not new:
        return
    inner |= new
    lines = [f"{json.dumps(key)} = {json.dumps(value)}" for key, value in new.items()]
    header = ".".join(
        each if re.fullmatch(r"[\w-]+", each, re.A) else json.dumps(each) for each in names
    )
    data = path.read_bytes()
    for codec in _CODECS:
        text = data.decode(codec, "replace")
        if table[0] in text.lower() and text.encode(codec) == data:
            for edited in _edits(text, header, names[-1], lines):
                if _read(edited.encode(codec)) == wanted:
                    return _replace(path.resolve(), edited.encode(codec))
    listed = "\n".join(lines)
    raise StudyError(f"{path} was left as it is. Add these under [{header}] yourself:\n{listed}")


def _edits(text: str, header: str, name: str, lines: list[str]) -> Iterator[str]:
    end = next(iter(re.findall(_LINE_END, text)), "\n")
    block = "".join(end + line for line in lines)
    last = len(text.rstrip("\r\n\x1a"))
    yield f"{text[:last]}{end}{end}[{header}]{block}{text[last:]}"
    key = rf"""["']?{re.escape(name)}["']?"""
    for found in re.finditer(rf"""{key}\s*\][^\r\n]*(?:[\r\n]+[ \t]*["'][^\r\n]*)*""", text):
        yield text[: found.end()] + block + text[found.end() :]
    for found in re.finditer(rf"{key}\s*=\s*\{{(?=\s*(\}})?)", text):
        yield f"{text[: found.end()]} {', '.join(lines)}{' ' if found[1] else ','}{text[found.end() :]}"
    for found in re.finditer(rf"(?<=[\r\n])([\w \t.]*{key}[ \t]*\.)[^\r\n]*", text):
        dotted = "".join(end + found[1] + line for line in lines)
        yield text[: found.end()] + dotted + text[found.end() :]


def _read(data: bytes) -> dict[str, Any] | None:
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(DrizzleError):
        draft = Path(folder, "draft.toml")
        draft.write_bytes(data)
        return read_toml(draft)
    return None


def _replace(path: Path, data: bytes) -> None:
    mode = path.stat().st_mode
    write_durably(path, data)
    path.chmod(mode)
