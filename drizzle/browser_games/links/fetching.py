"""Downloads what a game needs from other hosts into its folder. It overwrites nothing."""

import hashlib
import http.client
import io
import posixpath
import time
import urllib.error
import urllib.request
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urldefrag

from drizzle.browser_games.files import scan
from drizzle.browser_games.links.addresses import Addresses, mirrored, place_of
from drizzle.browser_games.links.needs import Need, Survey, likely_pages
from drizzle.errors import GameError
from drizzle.files import gunzip, write_durably

MOST_MB, MOST_DOWNLOADS = 50, 1000  # of one file, and in one run
_SILENCE_S, _LONGEST_S = 20, 300
_ENDINGS = {"script": (".js", ".mjs"), "module": (".js", ".mjs", ".json"), "style": (".css",)}


class Fetched(NamedTuple):
    address: str
    copies: dict[
        str, str
    ]  # its lines for [game.copies]: two if it was redirected, and none if it failed
    problem: str = ""


def fetch_copies(
    folder: Path, page: str | None, copies: Mapping[str, str], server_names: Iterable[str] = ()
) -> Iterator[Fetched]:
    """Each download as it ends. What a copy needs in its turn is downloaded too."""
    paths, copies, tried = dict(scan(folder).paths), dict(copies), set[str]()
    pages = [page] if page else likely_pages(paths)
    while True:
        addresses = Addresses.of(copies, server_names)
        needs = (need for each in pages for need in Survey(paths, each, addresses).needs)
        wanted = {urldefrag(e.elsewhere).url: e for e in needs if e.elsewhere and e.is_fetched}
        if wanted.keys() <= tried:
            return
        for address in [each for each in wanted if each not in tried]:
            tried.add(address)
            try:
                if len(tried) > MOST_DOWNLOADS:
                    raise GameError(f"One run downloads at most {MOST_DOWNLOADS:,} files")
                added = _fetch(address, wanted[address], folder)
            except GameError as error:
                yield Fetched(address, {}, str(error))
                continue
            added = {key: name for key, name in added.items() if key not in copies}
            copies |= added
            paths |= {name: folder / name for name in added.values()}
            yield Fetched(address, added)


def _fetch(address: str, need: Need, folder: Path) -> dict[str, str]:
    data, final = _download(address)
    asked_name, name = _name_for(address, need), _name_for(final, need)
    # A file's relative addresses start from where it was found, so that address is listed too.
    has_moved = posixpath.dirname(name) != posixpath.dirname(asked_name)
    listed = [address, final] if has_moved and need.kind in ("module", "style") else [address]
    try:
        return dict.fromkeys(listed, _keep(data, name if listed[1:] else asked_name, folder))
    except OSError as error:
        raise GameError(f"It could not be saved as {error.filename}: {error.strerror}") from None


def _name_for(address: str, need: Need) -> str:
    """Its ending gives a file its type when it is served."""
    place = place_of(address)
    if place is None:
        raise GameError(f"It leads to {address}, which is not an address on the web")
    name, endings = mirrored(place), _ENDINGS.get(need.kind)
    return name + endings[0] if endings and not name.lower().endswith(endings) else name


def _keep(data: bytes, name: str, folder: Path) -> str:
    stem, ending = posixpath.splitext(name)
    for each in (name, f"{stem}-{hashlib.sha256(data).hexdigest()[:8]}{ending}"):
        path = folder / each
        if path.is_file() and path.read_bytes() == data:
            return each
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_durably(path, data)
            return each
    raise GameError(f"Another file is at {folder / name}")


def _opener() -> urllib.request.OpenerDirector:
    """It has no handler for `file:` or `ftp:`, so no redirect can lead there."""
    opener = urllib.request.OpenerDirector()
    opener.addheaders = [("User-Agent", "drizzle-study"), ("Accept", "*/*")]
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    return opener


def _download(address: str) -> tuple[bytes, str]:
    """The file, and the address at which it was found."""
    try:
        with _opener().open(quote(address, safe="%/:?=&@+,;[]!$'()*"), timeout=_SILENCE_S) as reply:
            data = _body_of(reply)
            is_page = (
                data.lstrip(b"\xef\xbb\xbf \t\r\n")[:14]
                .lower()
                .startswith((b"<!doctype html", b"<html"))
            )
            if is_page or reply.headers.get_content_type() == "text/html":
                raise GameError("The host sent a web page, and not the file")
            return data, urldefrag(reply.url).url
    except urllib.error.HTTPError as error:
        error.close()
        raise GameError(f"The host answered {error.code} {error.reason}") from None
    except (OSError, ValueError, EOFError, zlib.error, http.client.HTTPException) as error:
        raise GameError(f"The download failed: {getattr(error, 'reason', error)}") from None


def _body_of(reply: http.client.HTTPResponse) -> bytes:
    body, most, deadline = io.BytesIO(), MOST_MB * 10**6, time.monotonic() + _LONGEST_S
    too_large = GameError(f"It is over {MOST_MB} MB, which is the limit")
    for piece in iter(lambda: reply.read1(2**16), b""):
        body.write(piece)
        if body.tell() + (reply.length or 0) > most:
            raise too_large
        if time.monotonic() > deadline:
            raise GameError(f"It took over {_LONGEST_S} s")
    if reply.length:
        raise GameError("The download was cut short")
    body.seek(0)
    data = gunzip(body, most) if reply.headers["Content-Encoding"] == "gzip" else body.getvalue()
    if data is None:
        raise too_large
    return data
