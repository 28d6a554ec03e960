"""Serves a browser game's files, with the types that engines need and a policy that holds it in."""

import hashlib
import mimetypes
import posixpath
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from drizzle.browser_games.files import GameFiles
from drizzle.browser_games.inspection import read_page
from drizzle.browser_games.links.addresses import Addresses
from drizzle.browser_games.links.rewriting import rewritten_file, rewritten_page
from drizzle.browser_games.packed import encoding_of
from drizzle.browser_games.shim import shim_source

if TYPE_CHECKING:  # It is slow to import, and most commands serve nothing.
    from werkzeug import Response

# `sandbox` takes the origin from a file even if someone opens it outside the frame.
_HEADERS = {
    "Content-Security-Policy": "sandbox allow-scripts allow-pointer-lock allow-forms; "
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-src 'none'; "
    "form-action 'none'; frame-ancestors 'self'",
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "no-cache",
}
FOREVER = "private, max-age=31536000, immutable"  # An edited file gets another address.
_TYPES = mimetypes.MimeTypes().types_map[True] | {  # Python's own, and not Windows' registry's
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
    ".ogg": "audio/ogg",
    ".webp": "image/webp",
}


def shim_response() -> "Response":
    from werkzeug import Response

    return Response(shim_source(), headers=_HEADERS, mimetype="text/javascript")


def file_response(
    files: GameFiles | None, name: str, environ: dict[str, Any], shim_url: str, addresses: Addresses
) -> "Response":
    """For the sandbox, where each version has addresses of its own."""
    from werkzeug import Response

    name = unicodedata.normalize("NFC", name)
    if files is None or name not in files.paths:
        return Response("The game has no such file.\n", 404, _HEADERS, mimetype="text/plain")
    if is_html(name):
        return page_response(files, name, _HEADERS, shim_url, addresses, sandboxed=True)
    return content_of(files, name, environ, _HEADERS | {"Cache-Control": FOREVER}, addresses)


def is_html(name: str) -> bool:
    return name.lower().endswith((".html", ".htm"))


def page_response(
    files: GameFiles,
    name: str,
    headers: Mapping[str, str],
    shim_url: str,
    addresses: Addresses,
    *,
    sandboxed: bool,
) -> "Response":
    from werkzeug import Response

    page = _page(files, name, shim_url, addresses, sandboxed)
    return Response(page, headers=dict(headers), mimetype="text/html")


def content_of(
    files: GameFiles,
    name: str,
    environ: dict[str, Any],
    headers: Mapping[str, str],
    addresses: Addresses,
) -> "Response":
    """A file as it is, or the range of it that was asked for, or word that it has not changed."""
    from werkzeug import Response
    from werkzeug.exceptions import RequestedRangeNotSatisfiable
    from werkzeug.utils import send_file

    stem, ending = posixpath.splitext(name.lower())
    encoding = encoding_of(files, name)
    kind = _TYPES.get(
        posixpath.splitext(stem)[1] if encoding else ending, "application/octet-stream"
    )
    # Only the hash tells two files apart: another game's may be older, or have the same bytes
    # and be meant otherwise.
    by_hash = {key: value for key, value in environ.items() if key != "HTTP_IF_MODIFIED_SINCE"}
    rewritten = rewritten_file(files.paths[name], name, addresses)
    if rewritten is not None:
        response = Response(rewritten, headers=dict(headers), content_type=kind)
        response.set_etag(hashlib.sha256(rewritten).hexdigest())
        return response.make_conditional(by_hash)
    try:
        response = send_file(
            files.paths[name], by_hash, kind, etag=files.hashes[name] + (encoding or "")
        )
    except RequestedRangeNotSatisfiable as error:
        return Response(b"", 416, {**headers, "Content-Range": f"bytes */{error.length}"})
    # The file's own mark, or else the page, says how its text is encoded.
    response.headers.update({**headers, "Content-Type": kind})
    for unwanted in ("Content-Disposition", "Last-Modified"):
        response.headers.remove(unwanted)
    if encoding:
        response.headers["Content-Encoding"] = encoding
    return response


@lru_cache(maxsize=8)
def _page(
    files: GameFiles, name: str, shim_url: str, addresses: Addresses, sandboxed: bool
) -> bytes:
    page = rewritten_page(read_page(files, name), addresses)
    return page.with_shim(shim_url, sandboxed=sandboxed).encode()
