"""Starts the runner of a manual game as a child of this process."""

import contextlib
import subprocess
import threading
from pathlib import Path

from drizzle.hosting.manual.rig import Rig
from drizzle.hosting.manual.spec import ManualNews, ManualSpec, RunManualGame
from drizzle.processes import Child


class ManualProcess(Child):
    def __init__(self, rig: Rig, spec: ManualSpec | None, log: Path | None = None) -> None:
        """With no `spec`, it only runs the `after` that is owed."""
        super().__init__("drizzle.hosting.manual", log)
        self.send(RunManualGame(str(rig.folder), spec))

    def poll(self) -> ManualNews | None:
        """The runner's next message, if one is waiting."""
        return self.receive(ManualNews, timeout_s=0)

    def stop(self, grace_s: float = 1.0) -> None:
        """It is never killed, because it has `after` to run. It leaves by itself after that."""
        self.dismiss()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace_s)


def run_what_is_owed(rig: Rig) -> None:
    """Start any `after` that a crash left undone. This does not wait, but the next game does."""
    if rig.owed:
        threading.Thread(target=ManualProcess(rig, None).wait, daemon=True).start()
