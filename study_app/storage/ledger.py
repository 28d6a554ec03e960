"""Who has been erased, and which copies of the data have been made.

It is a file beside the database, because a restore replaces the database and must not forget either.
"""

import contextlib
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import msgspec
from filelock import FileLock

from drizzle.files import write_durably
from study_app.design.statuses import Kind
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Participant, now

MERGED = "merged backup"


def key_of(kind: Kind, number: int, consented_at: datetime) -> str:
    """What names a person in every copy and at every site. A merge may have to change their site."""
    return f"{kind} {number} {consented_at.isoformat()}"


class Erased(msgspec.Struct, frozen=True, order=True):
    """A code alone does not name a person: another study has it too, and a restore can free it."""

    kind: Kind
    number: int
    consented_at: datetime
    at: datetime
    site: str = ""

    @property
    def code(self) -> str:
        return Participant(kind=self.kind, number=self.number, site=self.site).code

    @property
    def key(self) -> str:
        return key_of(self.kind, self.number, self.consented_at)


class Copy(msgspec.Struct, frozen=True, omit_defaults=True):
    what: str  # such as "export"
    at: datetime
    kind: Kind | None = None  # if it holds only one kind of participant
    address: str | None = None  # of its file or folder, `spelled`
    is_whole: bool = False
    # Of a merged backup, by their keys: who is in it, and of whom this study had nothing until then.
    holds: frozenset[str] = frozenset()
    brought: frozenset[str] = frozenset()

    def may_hold(self, person: Erased) -> bool:
        if self.what == MERGED:
            return person.key in self.holds
        return self.kind in (None, person.kind) and person.consented_at <= self.at <= person.at

    @property
    def path(self) -> Path | None:
        return unspelled(self.address) if self.address else None


class Ledger(msgspec.Struct):
    format: int = 1
    erased: list[Erased] = []  # It only grows.
    settled: int = 0  # For so many of those, the experimenter has dealt with the copies elsewhere.
    copies: list[Copy] = []


def spelled(path: Path) -> str:
    """For JSON, which cannot hold a name that is not Unicode."""
    return quote(os.fsencode(path))


def unspelled(text: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(text)))


def read(folder: StudyFolder) -> Ledger:
    try:
        return msgspec.json.decode(folder.ledger_file.read_bytes(), type=Ledger)
    except (FileNotFoundError, ValueError):
        return Ledger()


@contextlib.contextmanager
def changing(folder: StudyFolder) -> Iterator[Ledger]:
    with FileLock(folder.run_file("ledger.lock")):
        yield (ledger := read(folder))
        write_durably(folder.ledger_file, msgspec.json.encode(ledger))


def add_erased(folder: StudyFolder, people: list[Erased]) -> None:
    if not {each.key for each in people} <= {each.key for each in read(folder).erased}:
        with changing(folder) as ledger:
            ledger.erased = each_once([*ledger.erased, *people])


def each_once(people: list[Erased]) -> list[Erased]:
    """Each site erases a person at a time of its own. The first entry stands."""
    found: dict[str, Erased] = {}
    for each in people:
        found.setdefault(each.key, each)
    return list(found.values())


def add_merged(folder: StudyFolder, path: Path, holds: set[str], brought: set[str]) -> None:
    address, keys = spelled(path.resolve()), frozenset(holds)
    known = (each.holds for each in read(folder).copies if each.address == address)
    if brought or keys not in known:
        with changing(folder) as ledger:
            ledger.copies.append(Copy(MERGED, now(), None, address, True, keys, frozenset(brought)))


@contextlib.contextmanager
def copying(
    folder: StudyFolder, what: str, kind: Kind | None = None, path: Path | None = None
) -> Iterator[None]:
    """Note a copy before its data is read, so that an erasure meanwhile knows of it.

    If the study's disk is full, the copy goes ahead unnoted: it may be what saves the data.
    """
    address = spelled(path.resolve()) if path else None
    copy = Copy(what, now(), kind, address)
    with contextlib.suppress(OSError), changing(folder) as ledger:
        ledger.copies.append(copy)
    is_whole = False
    try:
        yield
        is_whole = True
    finally:
        with contextlib.suppress(OSError), changing(folder) as ledger:
            ledger.copies = [each for each in ledger.copies if each != copy]
            if is_whole:  # It has replaced any earlier one of its name.
                others = [
                    e for e in ledger.copies if not address or e.address != address or e.brought
                ]
                ledger.copies = [*others, msgspec.structs.replace(copy, is_whole=True)]
