"""Joins the shim's modules into one classic script, which can run before a game's own."""

import re
from functools import cache
from pathlib import Path

WEB_FILES = Path(__file__).parent / "web"  # the shim, and its host in the page round the frame
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:class|function|const) (\w+))", re.MULTILINE)


def shim_source() -> str:
    return _joined("main.js")


def worker_source() -> str:
    """The shim's part in each of a game's workers."""
    return _joined("start/in-worker.js")


@cache
def _joined(first: str) -> str:
    parts: dict[Path, str] = {}
    _add(WEB_FILES / "shim" / first, parts)
    return "{{\n{}}}\n".format("".join(parts.values()))


def _add(path: Path, parts: dict[Path, str]) -> None:
    """Each module comes after those that it imports, and keeps a scope of its own."""
    code = path.read_text("utf-8")
    for name in _IMPORT.findall(code):
        if (imported := (path.parent / name).resolve()) not in parts:
            _add(imported, parts)
    names, body = ", ".join(_EXPORT.findall(code)), _EXPORT.sub("", _IMPORT.sub("", code))
    parts[path] = (
        f'const {{ {names} }} = (() => {{\n"use strict";\n{body}return {{ {names} }};\n}})();\n'
    )
