"""Brings a game's pinned files to a node, once for each version.

They go in parcels, one with each exchange, so that the node's running games are still heard from.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from drizzle.browser_games import Store
from drizzle.errors import DrizzleError
from drizzle.hosting.programs.running import pinned
from drizzle.hosting.server.messages import DismissServer, HostCommand, StartProgram

_PARCEL_BYTES, _PARCEL_FILES = 4 * 2**20, 1000


class FilePiece(msgspec.Struct, array_like=True):
    name: str  # of a file in the store
    offset: int
    data: bytes


class Shipper:
    def __init__(self) -> None:
        self.waiting: list[StartProgram] = []  # for their files
        self._sent: set[str] = set()
        self._versions: set[str] = set()
        self._pieces: Iterator[FilePiece] | None = None

    def pack(self, commands: list[HostCommand]) -> tuple[list[FilePiece], list[HostCommand]]:
        """The next parcel, and the commands that can be carried out once it has arrived.

        A server that is dismissed while it waits for its files is passed on at once, to be ended.
        """
        self.waiting += [each for each in commands if isinstance(each, StartProgram)]
        parcel = self._parcel()
        dismissed = {each.key for each in commands if isinstance(each, DismissServer)}
        due = [
            each
            for each in self.waiting
            if each.spec.version in self._versions or each.key in dismissed
        ]
        self.waiting = [each for each in self.waiting if each not in due]
        return parcel, [*due, *(each for each in commands if not isinstance(each, StartProgram))]

    def _parcel(self) -> list[FilePiece]:
        pieces: list[FilePiece] = []
        size = 0
        while size < _PARCEL_BYTES and len(pieces) < _PARCEL_FILES:
            needed = [each for each in self.waiting if each.spec.version not in self._versions]
            if not needed:
                break
            self._pieces = self._pieces or self._pieces_of(needed[0])
            piece = next(self._pieces, None)
            if piece is None:
                self._pieces = None
            else:
                pieces.append(piece)
                size += len(piece.data)
        return pieces

    def _pieces_of(self, command: StartProgram) -> Iterator[FilePiece]:
        """If the files cannot be read, the node gets no listing, and that fails only this match."""
        spec = command.spec
        with contextlib.suppress(OSError, DrizzleError, msgspec.DecodeError):
            listing = Store(Path(spec.store)).listing(spec.version)
            for path in (*pinned(spec).sources.values(), listing):
                if path.name not in self._sent:
                    yield from _read(path)
                    self._sent.add(path.name)
        self._versions.add(spec.version)


def _read(path: Path) -> Iterator[FilePiece]:
    with path.open("rb") as file:
        for offset in range(0, max(path.stat().st_size, 1), _PARCEL_BYTES):
            yield FilePiece(path.name, offset, file.read(_PARCEL_BYTES))


def unpack(pieces: list[FilePiece], store: Path) -> None:
    store.mkdir(exist_ok=True)
    for piece in pieces:
        with (store / piece.name).open("ab" if piece.offset else "wb") as file:
            file.write(piece.data)
