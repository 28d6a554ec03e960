"""Serves a browser game's files, with the types that engines need and a policy that holds it in."""

import mimetypes
import posixpath
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from drizzle.browser_games.files import GameFiles
from drizzle.browser_games.inspection import read_page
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
_FOREVER = "private, max-age=31536000, immutable"  # An edited file gets another address.
_ENCODINGS = {".br": "br", ".gz": "gzip"}  # as in Unity's `game.wasm.br`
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
    files: GameFiles | None, name: str, environ: dict[str, Any], shim_url: str
) -> "Response":
    from werkzeug import Response
    from werkzeug.utils import send_file

    name = unicodedata.normalize("NFC", name)
    if files is None or name not in files.paths:
        return Response("The game has no such file.\n", 404, _HEADERS, mimetype="text/plain")
    stem, ending = posixpath.splitext(name.lower())
    if ending in (".html", ".htm"):
        return Response(_page(files, name, shim_url), headers=_HEADERS, mimetype="text/html")
    encoding = _ENCODINGS.get(ending)
    kind = _TYPES.get(
        posixpath.splitext(stem)[1] if encoding else ending, "application/octet-stream"
    )
    response = send_file(files.paths[name], environ, kind, etag=files.hashes[name])
    # The file's own mark, or else the page, says how its text is encoded.
    response.headers.update(_HEADERS | {"Content-Type": kind, "Cache-Control": _FOREVER})
    response.headers.remove("Content-Disposition")
    if encoding:
        response.headers["Content-Encoding"] = encoding
    return response


@lru_cache(maxsize=8)
def _page(files: GameFiles, name: str, shim_url: str) -> bytes:
    return read_page(files, name).with_shim(shim_url).encode()
