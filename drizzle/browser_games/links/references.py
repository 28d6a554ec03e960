"""Finds the addresses that stand written out in a script, a style sheet or an import map."""

import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Kind = Literal["script", "module", "style", "asset"]

# A comment that begins its line. One further on cannot be told from text without parsing the script.
_SCRIPT_COMMENT = re.compile(r"^[ \t]*(?:/\*.*?(?:\*/|\Z)|//[^\n]*)", re.DOTALL | re.MULTILINE)
_STYLE_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_IMPORTED = r"(?:[\w\s,*$]{1,200}?|[\w\s,$]{0,100}+\{[^{}]{0,20000}+\}\s*)"
_IMPORT = rf"""(?:(?:import|export){_IMPORTED}from|import)\s*["']([^"'\n]+)["']"""
_FIRST_IMPORT = re.compile(rf"^[ \t]*{_IMPORT}", re.MULTILINE)
_TEXT = r"""["'`]((?:[^"'`\n$]|\$(?!\{)){1,2000})["'`]"""
_IN_SCRIPT: list[tuple[Kind, re.Pattern[str]]] = [
    ("module", re.compile(rf"[;}}/][ \t]*{_IMPORT}")),
    ("module", re.compile(rf"import\(\s*{_TEXT}\s*[,)]")),
    ("script", re.compile(rf"new Worker\(\s*(?:new URL\(\s*)?{_TEXT}\s*[,)]")),
    ("asset", re.compile(rf"new URL\(\s*{_TEXT}\s*,\s*import\.meta\.url")),
    ("asset", re.compile(rf"fetch\(\s*(?=.(?:https?:)?//){_TEXT}\s*[,)]")),
]
_IMPORT_SCRIPTS = re.compile(r"importScripts\(([^()]{1,5000})\)")
_ARGUMENT = re.compile(rf"(?:^|,)\s*{_TEXT}\s*(?=,|$)")
_IN_STYLE = re.compile(
    r"""(@import\s*)?(?:url\(\s*|(?(1)|(?!)))(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'();]+)(?=\s*\)))""",
    re.IGNORECASE,
)


class Reference(NamedTuple):
    typed: str
    at: int
    kind: Kind
    is_certain: bool = False  # whether it is surely loaded with its file


def without_comments(code: str) -> str:
    return _SCRIPT_COMMENT.sub(_blanked, code)


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[0])


def in_script(code: str) -> Iterator[Reference]:
    code = without_comments(code)
    for found in _FIRST_IMPORT.finditer(code):
        yield Reference(found[1], found.start(1), "module", is_certain=True)
    for kind, pattern in _IN_SCRIPT:
        yield from (Reference(each[1], each.start(1), kind) for each in pattern.finditer(code))
    for call in _IMPORT_SCRIPTS.finditer(code):
        for each in _ARGUMENT.finditer(call[1]):
            yield Reference(each[1], call.start(1) + each.start(1), "script")


def in_style(sheet: str) -> Iterator[Reference]:
    for found in _IN_STYLE.finditer(_STYLE_COMMENT.sub(_blanked, sheet)):
        group = found.lastindex or 0
        if found[group] and not found[group].startswith(("#", "data:")):
            yield Reference(found[group], found.start(group), "style" if found[1] else "asset")


class ImportMap(NamedTuple):
    imports: dict[str, str]
    scopes: dict[str, dict[str, str]]

    @classmethod
    def read(cls, text: str) -> "ImportMap":
        """What a browser would ignore is left out."""
        try:
            given = json.loads(text)
            scopes = {scope: _texts(each) for scope, each in given.get("scopes", {}).items()}
            return cls(_texts(given.get("imports", {})), scopes)
        except (ValueError, AttributeError, RecursionError):
            return cls({}, {})

    def resolve(self, typed: str, user: str) -> str | None:
        """What the module at the address `user` gets, if the map has a say in it."""
        scopes = sorted((each for each in self.scopes if user.startswith(each)), reverse=True)
        for table in (*(self.scopes[each] for each in scopes), self.imports):
            keys = [k for k in table if k == typed or (k.endswith("/") and typed.startswith(k))]
            if keys:
                key = max(keys, key=len)
                return table[key] + typed.removeprefix(key)
        return None


def _texts(table: dict[str, object]) -> dict[str, str]:
    return {key: value for key, value in table.items() if isinstance(value, str)}


def is_bare(specifier: str) -> bool:
    """Whether an import names a package, such as "three", and not an address."""
    return not re.match(r"\.{0,2}/|\w+:", specifier)
