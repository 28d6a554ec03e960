"""The files that a server writes: an empty one when play begins, a recording and a result."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from drizzle.files.durable import write_durably
from drizzle.match.match import Match
from drizzle.match.result import Reason, Result

RESULT_FILE, RECORDING_FILE, STARTED_FILE = "result.json", "recording.json.gz", "started"
LOG_FILE = "log.txt"

Keep = Callable[[str, bytes], object]  # It stores a file, given its name and its content.


def in_folder(folder: str | Path | None) -> Keep:
    """A `Keep` that writes to this folder. Without a folder, it keeps nothing."""

    def keep(name: str, data: bytes) -> None:
        if not folder or name not in (STARTED_FILE, RECORDING_FILE, RESULT_FILE, LOG_FILE):
            return
        Path(folder).mkdir(parents=True, exist_ok=True)
        if name == STARTED_FILE:
            Path(folder, name).touch()  # Tick 0 must not wait for the disk.
        else:
            write_durably(Path(folder, name), data)

    return keep


def store(keep: Keep, match: Match, result: Result) -> Result:
    """Store the recording and then the result, so that whoever finds a result finds both."""
    if result.started:
        keep(RECORDING_FILE, match.recording().to_bytes())
    keep(RESULT_FILE, msgspec.json.encode(result))
    return result


def read_result(folder: Path) -> Result:
    """The result of a server that has stopped, even one that could not write it."""
    try:
        return msgspec.json.decode((folder / RESULT_FILE).read_bytes(), type=Result)
    except (FileNotFoundError, msgspec.DecodeError):
        started = (folder / STARTED_FILE).exists()
        return Result.cut_short(Reason.SERVER_STOPPED, started=started)
