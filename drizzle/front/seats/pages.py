"""Reads a page that a game's server sent, as a browser would. No I/O and no clock."""

import codecs
import contextlib
import re
import zlib

import h11

from drizzle.front.seats.headers import header
from drizzle.front.seats.limits import MB, MOST_PAGE_BYTES, OverLimitError

TOO_BIG = f"The server sent over {MOST_PAGE_BYTES // MB} MB of HTML at once, which is the limit."
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CHARSET = rb"""charset\s*=\s*["']?([\w-]+)"""
_WESTERN = ("iso8859-1", "ascii")  # A browser reads both as Windows' code page.


def page_text(head: h11.Response, body: bytes) -> str:
    body = _unpacked(body, header(head, b"content-encoding").decode("latin-1").lower())
    for mark, encoding in _MARKS.items():
        if body.startswith(mark):
            return body.decode(encoding, "replace")
    named = re.search(_CHARSET, header(head, b"content-type"), re.IGNORECASE)
    named = named or re.search(rb"<meta[^>]+" + _CHARSET, body[:1024], re.IGNORECASE)
    if named:
        with contextlib.suppress(LookupError):
            encoding = codecs.lookup(named[1].decode()).name
            return body.decode("cp1252" if encoding in _WESTERN else encoding, "replace")
    try:
        return body.decode()
    except UnicodeDecodeError:
        return body.decode("cp1252", "replace")


def _unpacked(body: bytes, coding: str) -> bytes:
    """The server is asked for a plain page, but some keep theirs packed."""
    if coding in ("gzip", "x-gzip", "deflate"):
        body = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(body, MOST_PAGE_BYTES + 1)
    elif coding not in ("", "identity"):
        raise OverLimitError(f"It was packed as {coding!r}. Send it plain, or as gzip.")
    if len(body) > MOST_PAGE_BYTES:
        raise OverLimitError(TOO_BIG)
    return body
