"""The parts of a web game's results as they lie on disk, and the results that they add up to so far."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from drizzle.browser_games import (
    NOT_PLAYED,
    PLAY_LOG_FILE,
    SYMPTOMS,
    PlayLog,
    joined,
    needs_no_log,
    result_of,
)
from drizzle.files import write_durably
from drizzle.match import Reason, Result
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, Kind
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Match
from study_app.workflow.playing.attempts import is_held
from study_app.workflow.playing.launch import folder_of, match_folder_of

_OURS_FILE = "server-result.json"  # It has a line for each seat.


def keep_ours(match_folder: Path, by_seat: Sequence[Result]) -> None:
    """The first that are kept stand."""
    if not (match_folder / _OURS_FILE).exists():
        match_folder.mkdir(parents=True, exist_ok=True)
        write_durably(match_folder / _OURS_FILE, b"\n".join(map(msgspec.json.encode, by_seat)))


def forget_ours(match_folder: Path) -> None:
    (match_folder / _OURS_FILE).unlink(missing_ok=True)


def ours(folder: StudyFolder, match: Match) -> dict[Attempt, Result]:
    """Our part of each seat's result. There are none until its server has ended."""
    try:
        lines = (match_folder_of(folder, match.attempts[0]) / _OURS_FILE).read_bytes()
    except FileNotFoundError:
        return {}
    by_seat = msgspec.json.Decoder(Result).decode_lines(lines)
    return {each: by_seat[each.seat - 1] for each in match.attempts}


def results(
    folder: StudyFolder, match: Match, new: Mapping[Attempt, PlayLog] | None = None
) -> dict[Attempt, Result]:
    """Of the seats whose parts decide one. `new` has the logs that have just come."""
    served, logs, found = ours(folder, match), dict(new or {}), {}
    for attempt in match.attempts:
        # A log that waits for our part was looked at when it came, and can be large.
        can_tell = served or not kind_of(attempt.treatment).networked
        is_open = attempt.status in LIVE and not is_held(attempt)
        path = folder_of(folder, attempt) / PLAY_LOG_FILE
        if attempt not in logs and can_tell and is_open and path.exists():
            logs[attempt] = PlayLog.from_bytes(path.read_bytes())
        if result := _result(attempt, logs.get(attempt), served.get(attempt)):
            found[attempt] = result
    unexplained = {
        each: part for each, part in served.items() if each not in found and part.reason in SYMPTOMS
    }
    if unexplained and all(each.reason == Reason.OTHER_SEAT for each in found.values()):
        return {}  # The page of the seat that ended the match knows why, and its log is on its way.
    return found | unexplained


def _result(attempt: Attempt, log: PlayLog | None, served: Result | None) -> Result | None:
    if log is None:
        return served if served and needs_no_log(served) else None
    treatment = attempt.treatment
    played = result_of(log, treatment.client.local())
    is_bot = attempt.session.participant.kind is Kind.SIMULATED
    if not kind_of(treatment).networked or (is_bot and played.reason == NOT_PLAYED):
        return played
    if served:
        return joined(played, served)
    # The others must not play on until the server ends.
    return played if treatment.company.players > 1 and _knows_the_cause(log) else None


def _knows_the_cause(log: PlayLog) -> bool:
    """A page loses its line whoever is at fault, and a game may fail to start because its server
    or another seat has gone. The front then ends all the seats at once, and our part says why."""
    if log.stopped in (Reason.HIDDEN, Reason.CLOSED):
        return True
    return log.started and log.stopped not in (None, Reason.DISCONNECTED)
