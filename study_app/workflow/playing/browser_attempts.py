"""The attempts of browser games. The page plays, and then sends its log.

A game with a server also has *our part* of its result, which the orchestrator gives.

Invariants:
- An attempt is playing once its page says that play has begun.
- A log counts only while its attempt awaits a result, so one that is sent twice is stored once.
- A page keeps its log until it is told that this is stored.
- Each part is on disk before it is used, and whichever comes last completes the result. So a restart
  of the study ends no attempt, unless its server was still running.
"""

import shutil
from datetime import timedelta
from pathlib import Path

import msgspec
import sqlalchemy as sa
from filelock import FileLock

from drizzle.browser_games import (
    MOST_PACKED_BYTES,
    NOT_PLAYED,
    PLAY_LOG_FILE,
    PlayLog,
    joined,
    needs_no_log,
    result_of,
)
from drizzle.errors import RecordingError
from drizzle.files import write_durably
from drizzle.match import Reason, Result
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus, Kind
from study_app.storage.database import Database
from study_app.storage.models import Attempt, now
from study_app.workflow.playing import attempts
from study_app.workflow.playing.launch import Launch, folder_of

WAITS_FOR_LOG = timedelta(minutes=60)  # after the time limit
_RECEIVED_FILE, _OUR_PART_FILE = "play-log.part", "server-result.json"
_LOCK = "play-logs.lock"


def begin(database: Database, attempt_id: int) -> None:
    with database.write() as tx:
        if (attempt := tx.get(Attempt, attempt_id)) and attempt.status is AttemptStatus.READY:
            attempt.status, attempt.started, attempt.seen_at = AttemptStatus.PLAYING, True, now()


def cut_short(
    database: Database, attempt_id: int, reason: Reason, *, started: bool = False
) -> None:
    """End an attempt whose log will never come."""
    with database.read() as tx:
        attempt = tx.get(Attempt, attempt_id)
        started = started or bool(attempt and attempt.started)
    attempts.record(database, attempt_id, Result.cut_short(reason, started=started))


def receive(database: Database, attempt_id: int, piece: bytes, offset: int, total: int) -> int:
    """Take one piece of a packed log, and give the offset of the piece that is wanted next.

    Logs come in pieces so that none is too large for a proxy. With the last, the result is stored.
    """
    with FileLock(database.folder.run_file(_LOCK)):
        with database.read() as tx:
            attempt = tx.get(Attempt, attempt_id)
            if attempt is None or not attempts.awaits_result(attempt):
                return total
            folder = folder_of(database.folder, attempt)
        folder.mkdir(parents=True, exist_ok=True)
        received = folder / _RECEIVED_FILE
        try:
            if total > MOST_PACKED_BYTES:
                raise RecordingError(
                    "The game's log is over 32 MB when packed, which is the limit."
                )
            with received.open("ab") as file:
                if offset > file.tell():
                    return file.tell()
                file.truncate(offset)
                file.write(piece)
            if offset + len(piece) < total:
                return offset + len(piece)
            packed = received.read_bytes()
            log = PlayLog.from_bytes(packed)
        except RecordingError as error:
            result = Result.cut_short(Reason.BAD_RESULTS, str(error), started=True)
            attempts.record(database, attempt_id, result)
        else:
            write_durably(folder / PLAY_LOG_FILE, packed)
            _settle(database, attempt_id, log)
        received.unlink(missing_ok=True)
        if attempts.withdrawn(database, attempt_id):
            shutil.rmtree(folder, ignore_errors=True)
        return total


def forget_our_part(folder: Path) -> None:
    (folder / _OUR_PART_FILE).unlink(missing_ok=True)


def take_our_part(database: Database, attempt_id: int, part: Result) -> None:
    """Doing so twice changes nothing."""
    with FileLock(database.folder.run_file(_LOCK)):
        with database.read() as tx:
            attempt = tx.get(Attempt, attempt_id)
            if attempt is None or attempt.status not in LIVE:
                return
            path = folder_of(database.folder, attempt) / _OUR_PART_FILE
            part = msgspec.structs.replace(part, started=part.started or attempt.started)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_durably(path, msgspec.json.encode(part))
        _settle(database, attempt_id)


def recover(database: Database, launch: Launch) -> None:
    """After a restart, a page may yet send its log, but a server has gone."""
    if launch.kind.networked:
        take_our_part(database, launch.id, Result.cut_short(Reason.SERVER_STOPPED))


def _settle(database: Database, attempt_id: int, log: PlayLog | None = None) -> None:
    """Store the result, if all the parts that it needs have come."""
    with database.read() as tx:
        if (attempt := tx.get(Attempt, attempt_id)) is None:
            return
        folder, treatment = folder_of(database.folder, attempt), attempt.treatment
        is_bot = attempt.session.participant.kind is Kind.SIMULATED
    if log is None and (folder / PLAY_LOG_FILE).exists():
        log = PlayLog.from_bytes((folder / PLAY_LOG_FILE).read_bytes())
    result = result_of(log, treatment.client.local()) if log else None
    is_passed_over = is_bot and result and result.reason == NOT_PLAYED
    if kind_of(treatment).networked and not is_passed_over:
        result = _with_our_part(result, folder / _OUR_PART_FILE)
    if result:
        attempts.record(database, attempt_id, result)


def _with_our_part(played: Result | None, path: Path) -> Result | None:
    if not path.exists():
        return None
    ours = msgspec.json.decode(path.read_bytes(), type=Result)
    if played:
        return joined(played, ours)
    return ours if needs_no_log(ours) else None


def ended_without_log(database: Database, attempt: Attempt) -> bool:
    log = folder_of(database.folder, attempt) / PLAY_LOG_FILE
    return attempt.status is AttemptStatus.INTERRUPTED and not log.exists()


def end_overdue(database: Database) -> None:
    """End the attempts whose pages vanished without a word, so that nobody is shown playing for ever.

    Such a page may only have lost its connection, so its log can still count.
    """
    waited = now() - WAITS_FOR_LOG
    query = sa.select(Attempt).where(Attempt.status.in_(LIVE), Attempt.seen_at < waited)
    with database.read() as tx:
        overdue = [
            each.id
            for each in tx.scalars(query)
            if kind_of(each.treatment).in_frame
            and each.seen_at
            and each.seen_at + timedelta(seconds=each.treatment.game.session_seconds) < waited
        ]
    for attempt_id in overdue:
        cut_short(database, attempt_id, Reason.DISCONNECTED)


def dismiss_ended(database: Database) -> None:
    """Shut the front to each ticket whose attempt has ended, in whatever way.

    A ticket is admitted only once its attempt is live, so the folder is read before the database.
    """
    tickets = database.folder.tickets
    if admitted := tickets.admitted():
        with database.read() as tx:
            live = set(tx.scalars(sa.select(Attempt.ticket).where(Attempt.status.in_(LIVE))))
        for ticket in admitted - live:
            tickets.dismiss(ticket)
