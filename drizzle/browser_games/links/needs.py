"""Follows a page's scripts and style sheets, and lists every address that they are seen to load."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from drizzle.browser_games.links.addresses import Addresses, joined, place_of
from drizzle.browser_games.links.references import (
    ImportMap,
    Kind,
    Reference,
    in_script,
    in_style,
    is_bare,
    without_comments,
)
from drizzle.browser_games.page import GamePage, Tag
from drizzle.files import check_size, read_text

_MOST_CODE_MB = 100  # of one page or script that is looked into
_MOST_CLASSIC_MB = 2  # of a script that is no module
_HOME = "https://game.invalid/"  # stands for wherever the game is served
_TRACKER = re.compile(
    r"google-analytics|googletag|googlesyndication|googleadservices|doubleclick|imasdk|adsbygoogle"
    r"|connect\.facebook|platform\.twitter|cloudflareinsights|plausible\.io|usefathom|goatcounter"
    r"|hotjar|clarity\.ms|statcounter|addthis|sharethis|mc\.yandex|hm\.baidu|carbonads|adsystem"
    r"|\b(analytics|gtag|matomo|piwik|umami|ads)\b",
    re.IGNORECASE,
)
_LIBRARY_HOSTS = re.compile(r"unpkg\.com|jsdelivr\.net|cdnjs\.|esm\.sh|jspm\.io|ajax\.googleapis")
_ADDED_SCRIPT = re.compile(
    r"""["'`]((?:https?:)?//[\w.:-]+/[^"'`\s]*?\bm?js(?:\?[^"'`\s]*)?)["'`]"""
)


class Need(NamedTuple):
    user: str  # the file that asks
    typed: str
    kind: Kind
    is_vital: bool  # whether the game cannot start without it
    name: str | None = None  # the file that it leads to, if that would be in the game's folder
    elsewhere: str | None = None  # its whole address, if that is another host's and has no copy
    is_aside: bool = False  # a tag for analytics, adverts or the like
    is_fetched: bool = True  # by `check --fetch`, if it is elsewhere


def page_at(path: Path) -> GamePage:
    check_size(path, _MOST_CODE_MB)
    return GamePage(read_text(path))


def start_of(script: Path, most_mb: int = _MOST_CODE_MB) -> bytes:
    """A larger script is a compiled engine. It is served whole, and only its start is looked into."""
    with script.open("rb") as file:
        return file.read(min(script.stat().st_size, most_mb * 10**6))


def likely_pages(names: Iterable[str]) -> list[str]:
    """Of a game whose server serves the pages, so that the first is not known."""
    pages = [name for name in names if name.endswith(".html") and "node_modules/" not in name]
    return [name for name in pages if posixpath.basename(name) == "index.html"][:5] or pages[:5]


class Survey:
    """The page's folder counts as the root. A need with no `name` and no `elsewhere` leads nowhere."""

    def __init__(self, paths: Mapping[str, Path], page: str, addresses: Addresses) -> None:
        self.tags = page_at(paths[page]).tags
        self.needs: list[Need] = []
        self.own_code: list[tuple[str, str]] = []  # each script that seems not to be a library
        self._paths, self._page, self._addresses = paths, page, addresses
        self._folder = page.removesuffix(posixpath.basename(page))
        base = next((tag.attributes.get("href") for tag in self.tags if tag.name == "base"), "")
        self._base = joined(self._address_of(page), base or "")
        maps = (tag.code for tag in self.tags if tag.script_type == "importmap")
        self._map = ImportMap.read(next(maps, ""))
        waiting, seen = deque(need for tag in self.tags for need in self._of_tag(tag)), set()
        while waiting:
            need = waiting.popleft()
            self.needs.append(need)
            if (
                need.name in paths
                and need.kind != "asset"
                and (need.name, need.is_vital) not in seen
            ):
                seen.add((need.name, need.is_vital))
                waiting.extend(self._of_file(str(need.name), need))

    def _address_of(self, name: str) -> str:
        return _HOME + quote(name.removeprefix(self._folder))

    def _of_tag(self, tag: Tag) -> Iterator[Need]:
        page, base, source = self._page, self._base, tag.attributes.get("src")
        if tag.script_type in ("script", "module") and "nomodule" not in tag.attributes:
            kind: Kind = "module" if tag.script_type == "module" else "script"
            if not source:
                yield from self._of_script(Need(page, "", kind, True), page, tag.code, base)
                return
            need = self._located(Need(page, source, kind, True), base)
            is_unawaited = kind == "script" and "async" in tag.attributes
            yield _unawaited(need) if is_unawaited else need
        elif tag.name in ("img", "audio", "video", "source") and source:
            yield self._located(Need(page, source, "asset", False, is_fetched=False), base)
        elif tag.name == "link" and "stylesheet" in tag.relations and "href" in tag.attributes:
            need = self._located(Need(page, tag.attributes["href"], "style", True), base)
            yield need._replace(is_vital=not need.elsewhere)  # Those are mostly fonts.
        elif tag.name == "style":
            yield from self._of_style(page, tag.code, base)

    def _of_file(self, name: str, need: Need) -> Iterator[Need]:
        most_mb = _MOST_CLASSIC_MB if need.kind == "script" else _MOST_CODE_MB
        code = start_of(self._paths[name], most_mb).decode("utf-8-sig", "replace")
        if need.kind == "style":
            return self._of_style(name, code, self._address_of(name))
        return self._of_script(need, name, code, self._address_of(name))

    def _of_style(self, user: str, sheet: str, base: str) -> Iterator[Need]:
        needs = (
            self._located(Need(user, each.typed, each.kind, False), base)
            for each in in_style(sheet)
        )
        return (each for each in needs if each.elsewhere or each.name in self._paths)

    def _of_script(self, script: Need, user: str, code: str, base: str) -> Iterator[Need]:
        is_own = user == self._page or self._seems_own(user, code)
        references = list(in_script(code))
        for each in references:
            is_certain = each.is_certain and script.kind == "module"
            need = self._imported(user, each, base, is_certain and script.is_vital)
            is_data = each.kind == "asset" and place_of(each.typed) is not None
            if (
                is_certain
                or need.name in self._paths
                or (need.elsewhere and (is_own or not is_data))
            ):
                yield need._replace(is_fetched=False) if is_data else need
        if is_own:
            code = without_comments(code)
            self.own_code.append((user, code))
            for typed in sorted(
                {*_ADDED_SCRIPT.findall(code)} - {each.typed for each in references}
            ):
                yield _unawaited(self._located(Need(user, typed, "script", False), base))

    def _seems_own(self, name: str, code: str) -> bool:
        """A library or an engine is long, or minified."""
        if "node_modules/" in name or self._addresses.original_of(name) or len(code) > 60_000:
            return False
        return max(map(len, code.split("\n"))) < 1000

    def _imported(self, user: str, reference: Reference, base: str, is_vital: bool) -> Need:
        need = Need(user, reference.typed, reference.kind, is_vital)
        if need.kind != "module":
            return self._located(need, base)
        mapped = self._map.resolve(need.typed, self._addresses.original_of(user) or base)
        if mapped is not None:
            return self._located(need._replace(typed=mapped), self._base, is_mapped=True)
        return need if is_bare(need.typed) else self._located(need, base)

    def _located(self, need: Need, base: str, is_mapped: bool = False) -> Need:
        address = joined(base, need.typed)
        name = None
        if address.startswith(_HOME):
            name = self._folder + unquote(urlsplit(address).path[1:])
        original = None if is_mapped else self._addresses.original_of(need.user)
        if original:  # A copy's relative addresses are its host's, unless the file lies beside it.
            there = joined(joined(_HOME, original), need.typed)
            if name not in self._paths or self._addresses.copy_of(there):
                address, name = there, None
        name = name or self._addresses.copy_of(address)
        if name is not None or not place_of(address):
            return need._replace(name=name)
        if self._addresses.is_server(address):
            return need._replace(name=self._folder + unquote(urlsplit(address).path[1:]))
        if _TRACKER.search(address) and need.kind == "script":
            return need._replace(elsewhere=address, is_vital=False, is_aside=True, is_fetched=False)
        return need._replace(elsewhere=address)


def _unawaited(need: Need) -> Need:
    """Another host's script that the page does not wait for is seldom part of the game."""
    if not need.elsewhere or need.is_aside:
        return need
    is_library = bool(_LIBRARY_HOSTS.search(need.elsewhere))
    return need._replace(is_vital=False, is_aside=not is_library, is_fetched=is_library)
