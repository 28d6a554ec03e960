"""Finds what a browser game needs and would not get, without running it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from drizzle.browser_games.files import GameFiles
from drizzle.browser_games.links.addresses import Addresses, place_of, server_place
from drizzle.browser_games.links.needs import Need, Survey, likely_pages, page_at, start_of
from drizzle.browser_games.links.references import is_bare
from drizzle.browser_games.page import GamePage
from drizzle.files import NODE_MODULES, excerpt

_UNDELAYED = {
    "WebRTC": re.compile(r"new\s+(window\.)?(webkit)?RTCPeerConnection\s*\("),
    "WebTransport": re.compile(r"new\s+(window\.)?WebTransport\s*\("),
}


class FileProblem(NamedTuple):
    text: str
    is_fatal: bool  # A game cannot start without a script, but it can without a picture.
    key: str = ""  # of the study file, unless it is the one that names the game


def read_page(files: GameFiles, name: str) -> GamePage:
    return page_at(files.paths[name])


def problems(
    files: GameFiles,
    first_page: str | None,
    copies: Mapping[str, str] | None = None,
    *,
    has_server: bool = False,
    server_names: Iterable[str] = (),
) -> list[FileProblem]:
    """With no `first_page`, the game's server serves the pages."""
    return _problems(files, first_page, Addresses.of(copies or {}, server_names), has_server)


def paths_from_root(files: GameFiles, first_page: str) -> list[str]:
    """Addresses from `/` that the game cannot start without. They need an origin of its own."""
    needs = _survey(files, first_page, Addresses()).needs
    return [each.typed for each in needs if each.is_vital and each.name and each.typed[:1] == "/"]


@lru_cache(maxsize=256)
def mentions(files: GameFiles, option: str) -> bool:
    """Whether a page or a script has `options.NAME`, `options["NAME"]` or `{ NAME } = ...options`."""
    name = re.escape(option.encode())
    read = re.compile(
        rb"""options(\??\.|\[["'])%b\b|\b%b\b[^{};]{0,500}\}\s*=[\s\w.?]{0,50}\boptions\b"""
        % (name, name)
    )
    own = (each for each in files.paths if NODE_MODULES not in each.split("/"))
    code = (files.paths[each] for each in own if re.search(r"\.(m?js|html?)$", each))
    return any(b"drizzle" in (data := start_of(path)) and read.search(data) for path in code)


@lru_cache(maxsize=16)
def _survey(files: GameFiles, page: str, addresses: Addresses) -> Survey:
    return Survey(files.paths, page, addresses)


@lru_cache(maxsize=16)
def _problems(
    files: GameFiles, first_page: str | None, addresses: Addresses, has_server: bool
) -> list[FileProblem]:
    found = list(_of_keys(files, addresses))
    copied = {name for _, name in addresses.copies}
    for page in [first_page] if first_page else likely_pages(files.paths):
        survey = _survey(files, page, addresses)
        found += _of_code(survey, page, has_server)
        for need in survey.needs:
            why = None if need.name in copied else _why_not(need, files, has_server)
            # A file may be the server's, and a page that we only guessed at may not be in use.
            is_fatal = need.is_vital and bool(first_page) and not (has_server and need.name)
            found += [FileProblem(why, is_fatal)] if why else []
    return list(dict.fromkeys(found))


def _of_keys(files: GameFiles, addresses: Addresses) -> Iterator[FileProblem]:
    for address, name in addresses.copies:
        if not re.match(r"(https?:)?//", address, re.IGNORECASE) or not place_of(address):
            why = 'but that is not a whole address, such as "https://example.org/lib.js".'
        elif re.match(r"/|\.\.(/|$)|\w+:", name):
            why = "which is outside the game's folder. Put the copy inside, and name it from there."
        elif name not in files.paths:
            why = f"which is not in the game's folder.{_hint(name, files)}"
        else:
            continue
        text = f'[game.copies] has "{excerpt(address)}" = "{excerpt(name)}", {why}'
        yield FileProblem(text, True, "game.copies")
    for name in addresses.server_names:
        if not server_place(name):
            text = f'"{excerpt(name)}" is not an address, such as "localhost:2567".'
            yield FileProblem(text, True, "game.server_names")


def _of_code(survey: Survey, page: str, has_server: bool) -> Iterator[FileProblem]:
    if any(tag.name == "iframe" for tag in survey.tags):
        yield FileProblem(
            f"{page} has an <iframe>, which stays empty, because input to it could not be "
            "delayed. If the game is in it, name that page in the study file.",
            False,
        )
    for user, code in survey.own_code:
        for name in (name for name, use in _UNDELAYED.items() if use.search(code)):
            yield FileProblem(
                f"{user} uses {name}, which is refused, because its traffic would go round the "
                "study's delay. A game can reach its server by WebSockets, fetch or event streams.",
                has_server,
            )


def _why_not(need: Need, files: GameFiles, has_server: bool) -> str | None:
    loads = f"{need.user} loads {excerpt(need.typed)}"
    if need.name is not None:
        hint = "" if need.name in files.paths else _hint(need.name, files)
        is_missing = need.name not in files.paths and (hint or not has_server)
        advice = hint or " If the game can do without it, take that line out."
        return f"{loads}, which is not in the game's folder.{advice}" if is_missing else None
    if need.is_aside:
        return (
            f"{loads}, from another host. It stays blocked, and the game plays without it. If the "
            "game does need it, list a copy under [game.copies]."
        )
    if need.elsewhere:
        advice = (
            "`drizzle-study check --fetch` downloads it, and lists it under [game.copies]."
            if need.is_fetched
            else "Put a copy in the game's folder, and list it under [game.copies]."
        )
        advice += " If that is its server, name it in game.server_names." * has_server
        return f"{loads}, from another host, which stays blocked. {advice}"
    if need.kind == "module" and is_bare(need.typed):
        return (
            f'{need.user} imports "{excerpt(need.typed)}", which a browser cannot find. Build the '
            "game first, or give the page an import map."
        )
    is_inline = need.typed.lower().startswith(("data:", "blob:"))
    return None if is_inline else f"{loads}, which is not an address in the game's folder."


def _hint(name: str, files: GameFiles) -> str:
    alike = [each for each in files.paths if each.lower() == name.lower()]
    return f" Letter case counts, and the file is {alike[0]}." if alike else ""
