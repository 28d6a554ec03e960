"""Keeps what may be too long for memory in a temporary file."""

import itertools
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

_IN_MEMORY_BYTES, _BATCH = 2**22, 500


class Scratch(tempfile.SpooledTemporaryFile[bytes]):
    """A file that moves from memory to the disk once it is large, and goes with its last user."""

    def __init__(self) -> None:
        super().__init__(_IN_MEMORY_BYTES)

    def __del__(self) -> None:
        self.close()

    def rewound(self) -> "Scratch":
        self.seek(0)
        return self


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(itertools.islice(rest, _BATCH)):
        yield batch


class Spool(Generic[T]):
    """Reads `items` once, and gives them as often as needed, as `sorted(items, key=key)` would."""

    def __init__(self, items: Iterable[T], key: Callable[[T], str] = lambda _: "") -> None:
        self._file = Scratch()
        self._places: list[tuple[str, int]] = []
        for name, run in itertools.groupby(items, key):
            for batch in batches(run):
                self._places.append((name, self._file.tell()))
                pickle.dump(batch, self._file)
        self._places.sort()

    def __iter__(self) -> Iterator[T]:
        for _, offset in self._places:
            self._file.seek(offset)
            yield from pickle.load(self._file)
