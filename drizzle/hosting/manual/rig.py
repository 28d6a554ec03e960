"""The lab's one set of equipment, and the notes on it that outlast a runner.

Invariants:
- Only the holder of the lock runs a command, so one game's `after` never meets the next's `before`.
- The note that `after` is owed is on disk before `before` starts, and stays until `after` has ended.
"""

import contextlib
import math
from collections.abc import Mapping
from pathlib import Path

import msgspec
from filelock import FileLock

from drizzle.files.durable import write_durably
from drizzle.hosting.manual.spec import ManualSpec

_CLOCK_FILE = "clock.json"
_MARGIN_S = 0.2  # A command is not equally quick each time.
_Times = dict[str, dict[str, float]]  # by command, and then by condition


def _read_spec(path: Path) -> ManualSpec | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=ManualSpec)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


class Rig:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._owed, self._times = folder / "owed.json", folder / "times.json"
        self._failed, self._fault = folder / "failed.json", folder / "fault.txt"

    def lock(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "lock")

    @property
    def owed(self) -> ManualSpec | None:
        """The game whose `after` has still to run."""
        return _read_spec(self._owed)

    @property
    def failed(self) -> ManualSpec | None:
        """The game whose `after` failed, until any has succeeded."""
        return _read_spec(self._failed)

    def owe(self, spec: ManualSpec) -> None:
        write_durably(self._owed, msgspec.json.encode(spec))

    def settle(self, fault: str = "") -> None:
        """`after` has ended. One that failed is not owed again, since it might never succeed."""
        if fault:
            with contextlib.suppress(FileNotFoundError):  # It had failed before.
                self._owed.replace(self._failed)
            write_durably(self._fault, fault.encode())
        else:
            for note in (self._owed, self._failed, self._fault):
                note.unlink(missing_ok=True)

    @property
    def fault(self) -> str:
        """How the last `after` failed, if it did. The equipment may then still be on."""
        try:
            return self._fault.read_text("utf-8", "replace")
        except OSError:
            return ""

    def even_time_s(self, command: list[str], levels: Mapping[str, str], took_s: float) -> int:
        """How long a command should seem to take: in whole seconds, as long as its slowest condition.

        Each condition counts with its latest time, so one slow run does not hold up all later ones.
        """
        times: _Times = {}
        with contextlib.suppress(OSError, msgspec.DecodeError):
            times = msgspec.json.decode(self._times.read_bytes(), type=_Times)
        own = times.setdefault(repr(command), {})
        own[repr(sorted(levels.items()))] = took_s
        with contextlib.suppress(OSError):  # No game depends on it.
            self._times.write_bytes(msgspec.json.encode(times))
        return math.ceil(max(own.values()) + _MARGIN_S)


class GameClock(msgspec.Struct, frozen=True):
    """When a game begins and ends, in seconds since 1970. Its page and the dashboard read this."""

    begins_at: float
    ends_at: float

    def write(self, folder: Path) -> None:
        write_durably(folder / _CLOCK_FILE, msgspec.json.encode(self))

    @classmethod
    def read(cls, folder: Path) -> "GameClock | None":
        try:
            return msgspec.json.decode((folder / _CLOCK_FILE).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return None
