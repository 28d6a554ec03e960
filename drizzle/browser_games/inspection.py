"""Finds what a browser game's first page needs and would not get, without running it."""

import contextlib
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from drizzle.browser_games.files import GameFiles
from drizzle.browser_games.page import GamePage, Tag
from drizzle.files import check_size, excerpt, read_text

_MOST_CODE_MB = 100  # of one page or script that is looked into
_HOME = "http://game.invalid/folder/"  # stands for wherever the game is served
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_COMMENT = re.compile(r"^[ \t]*/\*.*?(?:\*/|\Z)", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(
    r"""^[ \t]*(?:(?:import|export)[\w\s{},*$]{1,2000}?from|import)\s*["']([^"'\n]+)["']""",
    re.MULTILINE,
)


class FileProblem(NamedTuple):
    text: str
    is_fatal: bool  # A game cannot start without a script, but it can without a picture.


def read_page(files: GameFiles, name: str) -> GamePage:
    check_size(path := files.paths[name], _MOST_CODE_MB)
    return GamePage(read_text(path))


def _start_of(script: Path) -> bytes:
    """A larger script is a compiled engine. It is served whole, and only its start is looked into."""
    with script.open("rb") as file:
        return file.read(min(script.stat().st_size, _MOST_CODE_MB * 10**6))


@lru_cache(maxsize=16)
def problems(files: GameFiles, first_page: str) -> list[FileProblem]:
    return list(dict.fromkeys(_Inspection(files, first_page).problems()))


@lru_cache(maxsize=256)
def mentions(files: GameFiles, option: str) -> bool:
    """Whether a page or a script has `options.NAME`, `options["NAME"]` or `{ NAME } = ...options`."""
    name = re.escape(option.encode())
    read = re.compile(
        rb"""options(\??\.|\[["'])%b\b|\b%b\b[^{};]{0,500}\}\s*=[\s\w.?]{0,50}\boptions\b"""
        % (name, name)
    )
    code = (path for each, path in files.paths.items() if re.search(r"\.(m?js|html?)$", each))
    return any(b"drizzle" in (data := _start_of(path)) and read.search(data) for path in code)


class _Inspection:
    def __init__(self, files: GameFiles, first_page: str) -> None:
        self._files, self._page = files, first_page
        self._tags = read_page(files, first_page).tags
        base = next((tag.attributes.get("href") for tag in self._tags if tag.name == "base"), "")
        self._base = _joined(_HOME + quote(first_page), base or "")
        self._modules: set[str] = set()
        self._mapped: dict[str, str] = {}

    def problems(self) -> Iterator[FileProblem]:
        for tag in self._tags:
            yield from self._of_tag(tag)

    def _of_tag(self, tag: Tag) -> Iterator[FileProblem]:
        kind, source = tag.attributes.get("type", "").lower(), tag.attributes.get("src")
        if tag.name == "iframe":
            yield FileProblem(
                f"{self._page} has an <iframe>, which stays empty, because input to it could not be "
                "delayed. If the game is in it, name that page in the study file.",
                False,
            )
        elif tag.name == "script" and kind == "importmap":
            with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                self._mapped |= json.loads("".join(tag.text))["imports"]
        elif tag.name == "script" and kind in _SCRIPT_TYPES and "nomodule" not in tag.attributes:
            if source:
                yield from self._of_script(self._page, source, self._base, kind == "module")
            elif kind == "module":
                yield from self._of_imports(self._page, "".join(tag.text), self._base)
        elif tag.name in ("img", "audio", "video", "source") and source:
            yield from self._of_address(self._page, source, self._base, is_fatal=False)
        elif tag.name == "link" and "stylesheet" in tag.attributes.get("rel", "").lower():
            sheet = tag.attributes.get("href", "")
            # Others are mostly fonts.
            is_local = not re.match(r"(https?:)?//", sheet, re.IGNORECASE)
            yield from self._of_address(self._page, sheet, self._base, is_fatal=is_local)

    def _of_script(
        self, user: str, typed: str, base: str, is_module: bool
    ) -> Iterator[FileProblem]:
        yield from self._of_address(user, typed, base, is_fatal=True)
        name = _name_at(address := _joined(base, typed))
        if is_module and name and name in self._files.paths and name not in self._modules:
            self._modules.add(name)
            code = _start_of(self._files.paths[name]).decode("utf-8-sig", "replace")
            yield from self._of_imports(name, code, address)

    def _of_imports(self, user: str, code: str, base: str) -> Iterator[FileProblem]:
        for typed in _IMPORT.findall(_COMMENT.sub("", code)):
            keys = [
                k for k in self._mapped if k == typed or (k[-1:] == "/" and typed.startswith(k))
            ]
            if key := max(keys, key=len, default=None):
                mapped = f"{self._mapped[key]}{typed.removeprefix(key)}"
                yield from self._of_script(user, mapped, self._base, True)
            elif re.match(r"\.{0,2}/|\w+:", typed):
                yield from self._of_script(user, typed, base, True)
            else:
                yield FileProblem(
                    f'{user} imports "{excerpt(typed)}", which a browser cannot find. Build the '
                    "game first, or give the page an import map.",
                    True,
                )

    def _of_address(
        self, user: str, typed: str, base: str, *, is_fatal: bool
    ) -> Iterator[FileProblem]:
        address = _joined(base, typed)
        name = _name_at(address)
        if name in self._files.paths or address.startswith(("data:", "blob:")):
            return
        if name is not None:
            alike = [each for each in self._files.paths if each.lower() == name.lower()]
            why = "which is not in the game's folder."
            why += f" Letter case counts, and the file is {alike[0]}." if alike else ""
        elif address.startswith(urljoin(_HOME, "/")):
            why = (
                "which is outside the game's folder. Keep the file inside, and use a relative "
                'address. In Vite, that is base: "./".'
            )
        else:
            why = "from another host, which a game may not reach. Put a copy in the game's folder."
        yield FileProblem(f"{user} loads {excerpt(typed)}, {why}", is_fatal)


def _joined(base: str, typed: str) -> str:
    try:
        return urljoin(base, typed.replace("\\", "/"))
    except ValueError:
        return typed


def _name_at(address: str) -> str | None:
    if not address.startswith(_HOME):
        return None
    return unquote(urlsplit(address).path.removeprefix(urlsplit(_HOME).path))
