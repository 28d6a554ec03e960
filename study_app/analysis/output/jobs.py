"""Starts reports in the background, and says how they are doing."""

import threading
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from drizzle.processes import Child, Done, Request
from study_app.design.statuses import Kind
from study_app.storage.folder import StudyFolder, is_held


class Looks(NamedTuple):
    """What the reader asks of the figures."""

    bars: str = "cousineau-morey"
    points: bool = False


class MakeReport(Request, frozen=True):
    """The only message to a report's process, which replies as soon as it holds the job's lock."""

    folder: str
    kind: Kind
    looks: Looks


def job_lock(folder: StudyFolder, kind: str) -> FileLock:
    return FileLock(folder.run_file(f"report-{kind}.lock"))


def error_file(folder: StudyFolder, kind: str) -> Path:
    return folder.run_file(f"report-{kind}.error")


def start_report(folder: StudyFolder, kind: Kind, looks: Looks) -> None:
    if not is_held(job_lock(folder, kind)):
        job = Child("study_app.analysis")
        job.ask(MakeReport(str(folder.path), kind, looks), Done)
        threading.Thread(target=job.wait, daemon=True).start()
