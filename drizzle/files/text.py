"""Reads text files as editors really save them."""

import contextlib
import unicodedata
from pathlib import Path

import charset_normalizer

from drizzle.errors import DrizzleError

_UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32")
_DOCUMENTS = (b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")

# The library picks the encoding in which a sample looks most like writing. Prose is judged in one
# long piece, because in short pieces a table or a few accents look like noise. Code page 437 is
# for sprites, whose pictures never look like writing, so only the start of their header is judged.
_PROSE_SAMPLE_BYTES = 2**16
_SAMPLE_BYTES = {"cp437": 12}


def read_text(path: Path, fallback: str = "cp1252") -> str:
    """The file's text, with plain line ends. It must be in Unicode or in the code page `fallback`.

    It reads a file of any size, so call `check_size` first.
    """
    text = _decoded(path, fallback).lstrip("\ufeff").rstrip("\x1a")
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    return unicodedata.normalize("NFC", text)


def _decoded(path: Path, fallback: str) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DrizzleError(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith(_DOCUMENTS):
        raise DrizzleError(f"{path} is a formatted document. Save it as plain text.")
    if b"\0" not in data:  # The library would take UTF-8 that is mostly block art for a code page.
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode()
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=_SAMPLE_BYTES.get(fallback, _PROSE_SAMPLE_BYTES),
        threshold=0.15,  # At the default of 0.2, Shift-JIS can pass for UTF-16.
        cp_isolation=[*_UNICODE, fallback],
        preemptive_behaviour=False,  # A "coding:" line stays as it was when a file is saved anew.
    ).best()
    if match is None or "\0" in str(match):
        raise DrizzleError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return str(match)
