"""Tells whether a packed file is for the browser to unpack, or for the game.

Unity counts on the browser for `game.wasm.gz`. A Godot export may fetch a file of that very name and
unpack it by itself, and then fails if the browser already has.
"""

import posixpath
from functools import lru_cache

from drizzle.browser_games.files import GameFiles

_ENCODINGS = {".br": "br", ".gz": "gzip"}
_OF_UNITY = (".wasm", ".data")
# The last two are errors of pako and fflate, which outlast a minifier.
_UNPACKERS = (
    *(b"DecompressionStream", b"BrotliDecode", b"pako", b"fflate"),
    *(b"incorrect header check", b"invalid gzip data"),
)
_LOOKED_INTO_BYTES = 20 * 10**6


def encoding_of(files: GameFiles, name: str) -> str | None:
    """The file's `Content-Encoding`, if the browser is to unpack it."""
    stem, ending = posixpath.splitext(name.lower())
    if ending not in _ENCODINGS:
        return None
    is_for_browser = _has_packed_script(files) or (
        (ending == ".br" or stem.endswith(_OF_UNITY)) and not _has_unpacker(files)
    )
    return _ENCODINGS[ending] if is_for_browser else None


@lru_cache(maxsize=16)
def _has_packed_script(files: GameFiles) -> bool:
    packed = (name[:-3] for name in files.paths if name.lower().endswith((".js.gz", ".js.br")))
    return any(script not in files.paths for script in packed)


@lru_cache(maxsize=16)
def _has_unpacker(files: GameFiles) -> bool:
    for name, path in files.paths.items():
        if name.lower().endswith((".js", ".mjs", ".html", ".htm")) and "node_modules/" not in name:
            with path.open("rb") as file:
                code = file.read(_LOOKED_INTO_BYTES)
            if any(sign in code for sign in _UNPACKERS):
                return True
    return False
