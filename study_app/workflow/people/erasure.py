"""Finishes erasures, and says what is left of them.

A withdrawal deletes the person's rows. The rest may have to wait, for an export to end or for a file
to be closed. So `finish` can run at any time and in any process, and takes up whatever is still to
do. Nobody is told that they are erased but by what it returns.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import sqlalchemy as sa
from filelock import FileLock, Timeout

from drizzle.files import write_durably
from drizzle.hosting import abandoned_copies
from study_app.errors import DamagedCopyError
from study_app.storage import arrivals, drafts, erased_copies, ledger
from study_app.storage.archive import is_backup
from study_app.storage.database import Database, cause, rescue
from study_app.storage.erased_matches import MatchFiles, match_folders, remove_folder
from study_app.storage.erased_rows import erase_rows, erased_in, found_in
from study_app.storage.folder import StudyFolder
from study_app.storage.ledger import Erased
from study_app.storage.models import Participant
from study_app.workflow.experimenter.changes import log

_PROGRESS = "erasure.json"
_QUICK_BYTES, _QUICK_WAIT_S = 20 * 10**6, 2


class Remnant(NamedTuple):
    """Something that may still hold the data of people who were erased."""

    text: str
    people: list[Erased]
    is_elsewhere: bool = False  # whether it is out of our reach, so that only its owner can tell

    @property
    def codes(self) -> str:
        return ", ".join(each.code for each in self.people)

    def __str__(self) -> str:
        if self.is_elsewhere:
            return (
                f"A copy that only you can delete has the erased data of {self.codes}: {self.text}"
            )
        return f"The erasure of {self.codes} is not finished. {self.text}"


class _Progress(msgspec.Struct):
    """It only saves work. Without it, everything is looked at again."""

    seen: set[Erased] = set()
    scrubbed: set[Erased] = set()
    reports: list[str] = []  # the files from before an erasure that are yet to be deleted
    copies: dict[str, tuple[str, str]] = {}  # by path: as it was when we were done, and any damage


def finish(database: Database, *, quickly: bool = False) -> list[Remnant]:
    """`quickly` is for a page that waits: it leaves large copies to a later call."""
    with database.read() as tx:
        stored = erased_in(tx.connection())
    noted = ledger.read(folder := database.folder)
    if not (people := ledger.each_once([*noted.erased, *stored])):
        return []
    job = _Job(database, people, quickly)
    with job.trying("The erasure cannot go on", people):
        lock = FileLock(folder.run_file("erasure.lock"))
        try:
            with lock.acquire(timeout=_QUICK_WAIT_S if quickly else -1):
                job.run(noted.copies)
        except Timeout:
            job.left.append(Remnant("The study's copies are being erased just now.", people))
    elsewhere = _elsewhere(database, noted.copies, people[noted.settled :])
    return [each for each in (*job.left, *elsewhere) if each.people]


def remnants_of(database: Database, participant_id: int) -> list[Remnant]:
    """This reads for itself, because a caller's open transaction would hold up the erasure."""
    with database.read() as tx:
        participant = tx.get(Participant, participant_id)
    if not (participant and participant.erased):
        return []
    found = finish(database, quickly=True)
    key = ledger.key_of(participant.kind, participant.number, participant.consented_at)
    return [each for each in found if any(one.key == key for one in each.people)]


def settle(database: Database, until: datetime) -> None:
    """The experimenter has dealt with the copies elsewhere of those who were erased until then."""
    with ledger.changing(database.folder) as noted:
        done = [place for place, each in enumerate(noted.erased, 1) if each.at <= until]
        codes = [each.code for each in noted.erased[noted.settled : max(done, default=0)]]
        noted.settled += len(codes)
    if codes:
        with database.write() as tx:
            log(tx, "dealt with the copies of erased data", detail=", ".join(codes))


def after_restore(folder: StudyFolder, aside: Path | None, origin: Path | None) -> None:
    """Learn who was erased after the backup was made: here, or in the folder that it came from."""
    folder.run_file(_PROGRESS).unlink(missing_ok=True)
    with contextlib.suppress(OSError, DamagedCopyError):
        if aside:
            replaced = StudyFolder(aside).sqlite_file
            ledger.add_erased(folder, erased_copies.erased_in_copy(folder, replaced))
    with contextlib.suppress(OSError):
        if origin:
            ledger.add_erased(folder, ledger.read(StudyFolder(origin)).erased)


class _Job:
    def __init__(self, database: Database, people: list[Erased], quickly: bool) -> None:
        self._database, self._folder, self._people = database, database.folder, people
        self._bytes_left = _QUICK_BYTES if quickly else float("inf")
        self._done = _Progress()
        self.left: list[Remnant] = []

    @contextlib.contextmanager
    def trying(self, complaint: str, people: list[Erased]) -> Iterator[None]:
        """One thing that fails must not keep the others from being erased."""
        try:
            yield
        except (OSError, sa.exc.DBAPIError) as error:
            why = error.strerror or error if isinstance(error, OSError) else cause(error)
            self.left.append(Remnant(f"{complaint}: {str(why).rstrip('.')}.", people))

    def run(self, noted: list[ledger.Copy]) -> None:
        folder, path, before = self._folder, self._folder.run_file(_PROGRESS), b""
        with contextlib.suppress(FileNotFoundError, ValueError):
            self._done = msgspec.json.decode(before := path.read_bytes(), type=_Progress)
        with self.trying(f"{folder.ledger_file} cannot be written", self._people):
            ledger.add_erased(folder, self._people)
        here = self._erase_rows()
        arrivals.settle(
            folder, self._database.read()
        )  # A merge that was killed may have their files.
        for each in here:
            with self.trying(f"{folder.attempts / each.code} cannot be deleted", [each]):
                remove_folder(folder.attempts / each.code)
        self._clear_matches(here)
        for left in abandoned_copies(folder.path):
            with self.trying(f"{left} cannot be deleted", here):
                remove_folder(left)
        self._remove_reports(here)
        self._scrub([each for each in here if each not in self._done.scrubbed])
        made = [each.path for each in noted if each.path and each.what == "backup"]
        merged = [each.path for each in noted if each.path and each.what == ledger.MERGED]
        ours = filter(partial(_is_ours, folder), made + merged)
        copies = {*erased_copies.copies_in(folder), *ours}
        places = {folder.path, folder.backups, folder.run_file(""), *folder.backups.glob("*/")}
        self._remove_drafts(places | {each.parent for each in made})
        for copy in sorted(copies):
            with self.trying(f"{copy} cannot be rewritten", self._people):
                self._erase_from(copy)
        if (after := msgspec.json.encode(self._done, order="deterministic")) != before:
            with contextlib.suppress(OSError):
                write_durably(path, after)

    def _erase_rows(self) -> list[Erased]:
        """A restore brings rows back, and earlier releases left some. Gives those who are here."""
        with self._database.read() as tx:
            here = found_in(tx.connection(), self._people)
            gone = {each.key for each in erased_in(tx.connection())}
        back = {each for each in here if each.key not in gone}
        self._done.seen -= back
        self._done.scrubbed -= back
        if due := [each for each in here if each not in self._done.seen]:
            with self._database.write() as tx:
                for each in due:
                    erase_rows(tx.connection(), here[each], each)
                    if each in back:
                        log(tx, "erased again after a restore", tx.get(Participant, here[each]))
            newest = max(each.at for each in due)
            files = [each for each in self._folder.reports.rglob("*") if not each.is_dir()]
            if back or any(_changed_at(each) <= newest for each in files):
                self._done.reports = [ledger.spelled(each) for each in files]
            self._done.seen.update(due)
        return list(here)

    def _clear_matches(self, people: list[Erased]) -> None:
        """This is done every time, because a server that is being stopped may write once more."""
        names = match_folders(self._folder)
        if not names:
            return
        with self._database.read() as tx:
            matches = MatchFiles(tx.connection())
        for name in filter(matches.must_go, names):
            with self.trying(f"{self._folder.path / name} cannot be deleted", people):
                remove_folder(self._folder.path / name)

    def _remove_reports(self, people: list[Erased]) -> None:
        due, self._done.reports = self._done.reports, []
        for name in due:
            path = ledger.unspelled(name)
            self._done.reports.append(name)
            with self.trying(f"{path} cannot be deleted", people):
                path.unlink(missing_ok=True)
                self._done.reports.remove(name)
        for place, _, _ in os.walk(self._folder.reports, topdown=False) if due else ():
            with contextlib.suppress(OSError):  # It holds what is named above, or a newer report.
                Path(place).rmdir()

    def _scrub(self, people: list[Erased]) -> None:
        name = self._database.name
        with self.trying(f"What was deleted cannot be cleared out of {name}", people):
            if not people or self._database.scrub():
                self._done.scrubbed.update(people)
            else:
                waiting = f"An export, a report or another program is still reading {name}."
                self.left.append(Remnant(waiting, people))

    def _remove_drafts(self, places: Iterable[Path]) -> None:
        for place in sorted(places):
            with self.trying(f"An unfinished backup in {place} cannot be deleted", self._people):
                for draft in drafts.drafts_in(place):
                    made_at = _changed_at(draft)
                    if not drafts.remove_if_abandoned(draft):
                        held = [each for each in self._people if made_at <= each.at]
                        self.left.append(Remnant(f"A backup is being made in {place}.", held))
                if place.is_relative_to(self._folder.path):
                    for draft in drafts.abandoned_parts(place):
                        draft.unlink(missing_ok=True)

    def _erase_from(self, copy: Path) -> None:
        def state() -> str:
            files = (each.stat() for each in erased_copies.files_of(copy))
            return f"{len(self._people)} {[(each.st_size, each.st_mtime_ns) for each in files]}"

        was, damage = self._done.copies.get(key := ledger.spelled(copy), ("", ""))
        files = erased_copies.files_of(copy)
        if was != state():
            self._bytes_left -= sum(each.stat().st_size for each in files)
            if self._bytes_left < 0:
                self.left.append(Remnant(f"{copy} is yet to be rewritten.", self._people))
                return
            try:
                erased_copies.erase_from(self._folder, copy, self._people)
                damage = ""
            except DamagedCopyError as error:
                damage = str(error)
            self._done.copies[key] = state(), damage
        if damage:
            place = copy.parent if copy.name == self._folder.sqlite_file.name else copy
            made_at = max(map(_changed_at, [place, *files]))
            held = [each for each in self._people if each.consented_at <= made_at]
            text = f"Nobody can be erased from {place}, because {damage}. Delete it yourself."
            self.left.append(Remnant(text, held))


def _elsewhere(
    database: Database, noted: list[ledger.Copy], people: list[Erased]
) -> Iterator[Remnant]:
    folder = database.folder
    alike: dict[tuple[str, Path | None], list[ledger.Copy]] = defaultdict(list)
    came_at = {key: each.at for each in reversed(noted) for key in each.brought}

    def may_hold(copy: ledger.Copy, person: Erased) -> bool:
        return copy.may_hold(person) and came_at.get(person.key, copy.at) <= copy.at

    for each in noted:
        is_held = any(may_hold(each, one) for one in people)
        if is_held and (
            each.what == ledger.MERGED or not (each.path and _is_ours(folder, each.path))
        ):
            alike[each.what, each.path].append(each)
    for (what, path), copies in alike.items():
        last = copies[-1]
        text = f"The {what} {path or ''}".strip() + f", of {last.at:%Y-%m-%d %H:%M} UTC"
        text += f", and {len(copies) - 1} earlier" * (len(copies) > 1)
        text += ", if it was finished" * (not any(each.is_whole for each in copies))
        if what == ledger.MERGED:
            text = "The study" if path and _is_ours(folder, path) else f"{text}, and the study"
            text += (
                " at the other site, unless it has erased them or merged a newer backup of this one"
            )
        elif path and what != "backup" and path.is_relative_to(folder.path):
            text += ". Later backups hold it too"
        held = [one for one in people if any(may_hold(each, one) for each in copies)]
        yield Remnant(f"{text}.", held, is_elsewhere=True)
    for path in rescue.copies_elsewhere(folder) if people else ():
        held = [each for each in people if each.consented_at <= _changed_at(path)]
        yield Remnant(f"The rescued database in {path}.", held, is_elsewhere=True)
    if database.is_on_server:
        text = f"The write-ahead log, the statistics and any dumps of {database.name}."
        yield Remnant(text, people, is_elsewhere=True)


def _is_ours(folder: StudyFolder, path: Path) -> bool:
    return path.is_relative_to(folder.path) and is_backup(path)


def _changed_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.lstat().st_mtime, UTC)
