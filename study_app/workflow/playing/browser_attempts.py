"""The attempts of browser games. No process runs them: the page plays, and then sends its log.

Invariants:
- An attempt is ready as soon as it is requested, and playing once its page says that play has begun.
- A log counts only while its attempt awaits a result, so one that is sent twice is stored once.
- A page keeps its log until it is told that this is stored. A restart of the study ends no attempt.
"""

import shutil
from datetime import timedelta

import sqlalchemy as sa
from filelock import FileLock

from drizzle.browser_games import MOST_PACKED_BYTES, PLAY_LOG_FILE, PlayLog, result_of
from drizzle.errors import RecordingError
from drizzle.files import write_durably
from drizzle.match import Reason, Result
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus
from study_app.storage.database import Database
from study_app.storage.models import Attempt, now
from study_app.workflow.playing import attempts
from study_app.workflow.playing.launch import folder_of

WAITS_FOR_LOG = timedelta(minutes=60)  # after the time limit
_RECEIVED_FILE = "play-log.part"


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
    with FileLock(database.folder.run_file("play-logs.lock")):
        with database.read() as tx:
            attempt = tx.get(Attempt, attempt_id)
            if attempt is None or not attempts.awaits_result(attempt):
                return total
            folder, asked = folder_of(database.folder, attempt), attempt.treatment.client.local()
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
            result = result_of(PlayLog.from_bytes(packed := received.read_bytes()), asked)
            write_durably(folder / PLAY_LOG_FILE, packed)
        except RecordingError as error:
            result = Result.cut_short(Reason.BAD_RESULTS, str(error), started=True)
        attempts.record(database, attempt_id, result)
        received.unlink(missing_ok=True)
        if attempts.withdrawn(database, attempt_id):
            shutil.rmtree(folder, ignore_errors=True)
        return total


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
