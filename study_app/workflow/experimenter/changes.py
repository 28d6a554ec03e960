"""What an experimenter can change. Each change is logged in its own transaction."""

import difflib
from datetime import timedelta

from study_app.design.statuses import UNDER_WAY, Kind, ParticipantStatus
from study_app.design.treatment import fingerprint
from study_app.errors import StudyError
from study_app.storage.database import Database, Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Change, Participant, now
from study_app.workflow import settings
from study_app.workflow.codes import bare_code, derive_code
from study_app.workflow.lookup import token_hash
from study_app.workflow.playing import leaving
from study_app.workflow.procedure.progress import end

RESUME_HOURS = 24
NOTED, EXCLUDED, INCLUDED = (
    "changed the notes",
    "excluded",
    "included again",
)  # A merge reads these.
SWITCHES = {
    "closed": ("opened enrolment", "closed enrolment"),
    "blind": ("showed conditions and results", "hid conditions and results"),
}


def log(
    tx: Transaction, action: str, participant: Participant | None = None, detail: str = ""
) -> None:
    tx.add(Change(action=action, participant=participant, detail=detail))


def switch(database: Database, name: str, on: bool) -> None:
    with database.write() as tx:
        if settings.get(tx, name, False) != on:
            settings.put(tx, name, on)
            log(tx, SWITCHES[name][on])


def abandon(database: Database, participant_id: int) -> None:
    """End an unfinished run. Its data is kept, and its place in the order is freed.

    A party that has games left breaks up.
    """
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if participant.status in UNDER_WAY:
            end(participant, ParticipantStatus.ABANDONED)
            if not participant.merged:  # Otherwise their party is dealt with where it plays.
                leaving.leave(database, tx, participant)
            log(tx, "marked as abandoned", participant)


def notes_version(participant: Participant) -> str:
    return fingerprint(participant.notes)


def write_notes(
    database: Database, participant_id: int, notes: str, edited: str | None = None
) -> bool:
    """`edited` is the version that the writer began from. If the notes have changed since, the
    lines of both texts are kept. It returns whether they are now just as they were typed."""
    with database.write() as tx:
        participant = still_in(tx, participant_id)
        is_stale = edited not in (None, notes_version(participant))
        kept = lines_of_both(participant.notes, notes) if is_stale else notes
        if participant.notes != kept:
            participant.notes = kept
            log(tx, NOTED, participant, kept)
    return kept == notes


def lines_of_both(stored: str, typed: str) -> str:
    old, new = stored.splitlines(), typed.splitlines()
    lines = []
    for tag, start, stop, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        lines += old[start:stop] + new[first:last] * (tag != "equal")
    return "\n".join(lines)


def exclude(database: Database, participant_id: int, reason: str | None) -> None:
    """Leave someone out of the analysis and the balance; None takes them back in.

    A second reason, as from another tab, is added to the first.
    """
    if reason is not None and not reason.strip():
        raise StudyError("An exclusion needs a reason.")
    with database.write() as tx:
        participant = still_in(tx, participant_id)
        if reason and participant.exclusion_reason:
            reason = lines_of_both(participant.exclusion_reason, reason)
        if participant.exclusion_reason != reason:
            participant.exclusion_reason = reason
            log(tx, EXCLUDED if reason else INCLUDED, participant, reason or "")


def resume_code(database: Database, participant_id: int, replacing: str = "") -> str:
    """A code that is out stays as it is, unless it is the one named by `replacing`."""
    with database.write() as tx:
        participant = playing_here(tx, participant_id)
        if participant.kind is Kind.SIMULATED:
            raise StudyError("Nobody can take over a simulated participant.")
        if (code := open_code(database.folder, participant)) and code != replacing:
            return code
        replaced = has_open_code(participant)
        participant.resume_until = now() + timedelta(hours=RESUME_HOURS)
        code = _code(database.folder, participant)
        participant.resume_hash = token_hash(bare_code(code))
        log(tx, f"{'replaced the' if replaced else 'made a'} code to resume", participant)
        return code


def has_open_code(participant: Participant) -> bool:
    until = participant.resume_until
    return bool(participant.resume_hash and until and until > now())


def open_code(folder: StudyFolder, participant: Participant) -> str | None:
    """The code that is out, if there is one and the study's present key made it."""
    if not has_open_code(participant):
        return None
    code = _code(folder, participant)
    return code if token_hash(bare_code(code)) == participant.resume_hash else None


def _code(folder: StudyFolder, participant: Participant) -> str:
    return derive_code(folder.secret_key(), f"resume/{participant.id}/{participant.resume_until}")


def still_in(tx: Transaction, participant_id: int) -> Participant:
    participant = tx.get_one(Participant, participant_id)
    if participant.status is ParticipantStatus.WITHDRAWN:
        raise StudyError(f"{participant.code} has withdrawn, so nothing more is written.")
    return participant


def playing_here(tx: Transaction, participant_id: int) -> Participant:
    """Games on two machines could never be put together again."""
    participant = still_in(tx, participant_id)
    if participant.merged:
        raise StudyError(
            f"{participant.code} was merged from another site, and can go on only there. Do this on "
            "that machine, and then merge its backup again."
        )
    return participant
