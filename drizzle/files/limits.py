"""Keeps a file that is larger than anything people really bring out of memory, and out of messages."""

import gzip
from pathlib import Path
from typing import IO

from drizzle.errors import DrizzleError


def check_size(path: Path, most_mb: float) -> None:
    try:
        size_mb = path.stat().st_size / 1e6
    except OSError as error:
        raise DrizzleError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise DrizzleError(f"No file can be named {str(path)!r}.") from None
    if size_mb > most_mb:
        raise DrizzleError(
            f"{path} is {size_mb:,.1f} MB, and the limit for such a file is {most_mb:,g} MB."
        )


def gunzip(packed: IO[bytes], most_bytes: int) -> bytes | None:
    """None if there are more bytes than that, which is found out without holding any of them."""
    with gzip.open(packed) as file:
        if file.seek(most_bytes + 1) > most_bytes:
            return None
        file.seek(0)
        return file.read()


def excerpt(text: str, most: int = 200) -> str:
    """For a message that quotes input. A long text loses its middle."""
    return text if len(text) <= most else f"{text[: most * 3 // 4]} ... {text[-most // 5 :]}"


def tail_of(path: Path, most_bytes: int) -> bytes:
    """The end of a log, which a program may have made as long as it liked."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - most_bytes, 0))
        return file.read(most_bytes)
