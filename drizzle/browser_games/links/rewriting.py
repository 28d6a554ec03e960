"""Puts the stand-ins into a page, script or style sheet as it is sent. No file on disk changes.

No line moves, so errors name the right one.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from drizzle.browser_games.links.addresses import Addresses, joined, place_of, server_place
from drizzle.browser_games.links.references import (
    ImportMap,
    Reference,
    in_script,
    in_style,
    is_bare,
)
from drizzle.browser_games.page import GamePage, Tag

_Edit = tuple[int, int, str]  # from where to where, and the new text
_SCRIPTS = (".js", ".mjs")
_MOST_BYTES = 30 * 10**6  # A larger script is a compiled engine.
_GREETINGS = {"preconnect", "dns-prefetch"}  # These contact a host, whatever the page's policy.


def rewritten_page(page: GamePage, addresses: Addresses) -> GamePage:
    edits = [edit for tag in page.tags for edit in _of_tag(tag, page.source, addresses)]
    has_map = any(tag.script_type == "importmap" for tag in page.tags)
    if not has_map and any(name.endswith(_SCRIPTS) for _, name in addresses.copies):
        added = f'<script type="importmap">{_mapped(ImportMap({}, {}), addresses)}</script>'
        edits.append((page.after_doctype, page.after_doctype, added))
    return GamePage(_edited(page.source, edits)) if edits else page


@lru_cache(maxsize=256)
def rewritten_file(path: Path, name: str, addresses: Addresses) -> bytes | None:
    """None if the file is sent as it is. What is at `path` must never change."""
    is_style = name.lower().endswith(".css")
    if not (addresses.copies or addresses.server_names):
        return None
    if not (is_style or name.lower().endswith(_SCRIPTS)) or path.stat().st_size > _MOST_BYTES:
        return None
    code = path.read_bytes().decode(errors="surrogateescape")
    # A search for addresses holds up every seat's traffic, so a library that names none is spared it.
    if not any(word in code for word in _telling_words(name, addresses)):
        return None
    references = in_style(code) if is_style else in_script(code)
    edits = list(_of_code(references, addresses, addresses.original_of(name) or ""))
    return _edited(code, edits).encode(errors="surrogateescape") if edits else None


def _telling_words(name: str, addresses: Addresses) -> Iterator[str]:
    """An address that has a stand-in holds one of these, even if it is relative."""
    others = (address for address, each in addresses.copies if each != name)
    yield from (re.split("[?#]", address)[0].rpartition("/")[2] for address in others)
    places = filter(None, map(server_place, addresses.server_names))
    yield from (f":{place.port}" if place.port else place.host for place in places)


def _edited(text: str, edits: Iterable[_Edit]) -> str:
    pieces, done = list[str](), 0
    for start, end, new in sorted(edits):
        if start >= done:
            pieces += text[done:start], new
            done = end
    return "".join(pieces) + text[done:]


def _of_code(
    references: Iterable[Reference], addresses: Addresses, base: str = "", offset: int = 0
) -> Iterator[_Edit]:
    for typed, at, kind, _ in references:
        new = addresses.stand_in(joined(base, typed))
        if new and not (kind == "module" and is_bare(typed)):
            yield offset + at, offset + at + len(typed), new


def _of_tag(tag: Tag, source: str, addresses: Addresses) -> Iterator[_Edit]:
    attributes = _attributes(tag, addresses)
    if attributes != tag.attributes:
        old = source[tag.at : tag.end]
        written = "".join(f' {name}="{html.escape(each)}"' for name, each in attributes.items())
        lines = "\n" * (old.count("\n") - written.count("\n"))
        yield tag.at, tag.end, written + lines + ("/>" if old.endswith("/>") else ">")
    if not (addresses.copies or addresses.server_names):
        return
    if tag.script_type == "importmap":
        mapped = _mapped(ImportMap.read(tag.code), addresses) + "\n" * tag.code.count("\n")
        yield tag.end, tag.end + len(tag.code), mapped
    elif tag.name in ("script", "style"):
        references = in_style(tag.code) if tag.name == "style" else in_script(tag.code)
        yield from _of_code(references, addresses, offset=tag.end)


def _attributes(tag: Tag, addresses: Addresses) -> dict[str, str]:
    given = dict(tag.attributes)
    if tag.name == "link" and tag.relations & _GREETINGS:
        given["rel"] = " ".join(sorted(tag.relations - _GREETINGS))
    for name in given.keys() & {"src", "poster", "href" if tag.name == "link" else "src"}:
        given[name] = addresses.stand_in(given[name]) or given[name]
    if "style" in given:
        given["style"] = _edited(given["style"], _of_code(in_style(given["style"]), addresses))
    if (
        addresses.copies
    ):  # Every file is pinned by its own hash, and may be rewritten as it is sent.
        given.pop("integrity", None)
    return given


def _mapped(given: ImportMap, addresses: Addresses) -> str:
    """The import map with the copies in it. It also serves an `import()` of a computed address."""
    modules = {
        f"{scheme}://{address.partition('//')[2]}": addresses.served_at(name)
        for address, name in addresses.copies
        for scheme in ("http", "https")
    }

    def table(entries: dict[str, str]) -> dict[str, str]:
        under_prefixes = {
            key + address.removeprefix(joined("https:", prefix)): served
            for key, prefix in entries.items()
            for address, served in modules.items()
            if key.endswith("/") and address.startswith(joined("https:", prefix))
        }
        return under_prefixes | {k: addresses.stand_in(each) or each for k, each in entries.items()}

    scopes = {scope: table(entries) for scope, entries in given.scopes.items()}
    for scope in sorted(filter(place_of, given.scopes)):
        for address, served in modules.items():
            if address.startswith(scope):
                scopes[served] = scopes.get(served, {}) | scopes[scope]
    whole = {"imports": modules | table(given.imports), "scopes": scopes}
    return json.dumps(whole).replace("<", "\\u003c")
