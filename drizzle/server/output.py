"""What a server leaves behind: a mark at tick 0, a recording and a result."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from drizzle.durable import write_durably
from drizzle.server.match import Match
from drizzle.server.spec import RECORDING_FILE, RESULT_FILE, STARTED_FILE, Result

Keep = Callable[[str, bytes], object]  # takes a file's name and content


def in_folder(folder: str | Path | None) -> Keep:
    """Without a folder, nothing is kept."""

    def keep(name: str, data: bytes) -> None:
        if not folder or name not in (STARTED_FILE, RECORDING_FILE, RESULT_FILE):
            return
        Path(folder).mkdir(parents=True, exist_ok=True)
        if name == STARTED_FILE:
            Path(folder, name).touch()  # Tick 0 must not wait for the disk.
        else:
            write_durably(Path(folder, name), data)

    return keep


def store(keep: Keep, match: Match, result: Result) -> Result:
    """The result goes last: when it exists, so does the recording."""
    if result.started:
        keep(RECORDING_FILE, match.recording().to_bytes())
    keep(RESULT_FILE, msgspec.json.encode(result))
    return result
