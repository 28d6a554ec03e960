"""The process in which the dashboard has a report made, so that no page waits for it."""

import os
import sys
from pathlib import Path

from drizzle.processes import Done, Parent
from study_app.analysis.output.jobs import MakeReport, error_file, job_lock
from study_app.errors import StudyError
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder


def main() -> None:
    parent = Parent(grace_s=0)
    if (job := parent.receive(MakeReport)) is None:
        return
    if sys.platform != "win32":
        os.nice(10)  # Live games come first.
    folder, kind = StudyFolder(Path(job.folder)), job.kind
    with job_lock(folder, kind):
        error_file(folder, kind).unlink(missing_ok=True)
        parent.reply(job, Done())
        try:
            from study_app.analysis.publish import publish_report

            with Database(folder) as database:
                publish_report(database, kind, job.looks, folder.report(kind))
        except StudyError as error:  # a refusal, which says why
            error_file(folder, kind).write_text(str(error), "utf-8")
        except Exception as error:
            error_file(folder, kind).write_text(f"{type(error).__name__}: {error}", "utf-8")
            raise


if __name__ == "__main__":
    main()
