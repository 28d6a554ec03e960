"""Writes the report on a study that may be running meanwhile.

A report takes seconds, in which someone may be erased. So the erasures are counted before the data
is read and again after the files are written, and if there was another the report is made anew.
An erasure that comes later still removes the study's reports itself.
"""

from pathlib import Path

from study_app.analysis.inference.everything import Analysis, analyse_everything
from study_app.analysis.output.freshness import data_stamp, erased_count
from study_app.analysis.output.jobs import Looks
from study_app.analysis.output.report_folder import remove_report, remove_strays, replace_report
from study_app.analysis.report.build import study_report
from study_app.analysis.report.writers import files_of
from study_app.analysis.study.data import read_study
from study_app.analysis.study.dataset import study_dataset
from study_app.design.statuses import Kind
from study_app.storage.database import Database


def publish_report(
    database: Database, kind: Kind, looks: Looks, output: Path
) -> tuple[Analysis, list[Path]]:
    """It returns what the report shows, and the new names of the user's files that were in its way."""
    kept = []

    def erased() -> int:
        with database.read() as tx:
            return erased_count(tx)

    while True:
        with database.read() as tx:
            stamp = data_stamp(tx, database.folder, kind)
        data = read_study(database, kind)
        analysis = analyse_everything(study_dataset(data))
        files = files_of(study_report(data, analysis, looks), str(stamp))
        if erased() != stamp.erased:
            continue
        try:
            kept += replace_report(output, files)
        except OSError:  # An erasure removes the folder from under us.
            if erased() == stamp.erased:
                raise
        if erased() == stamp.erased:
            break
        remove_report(output)
        for name in files:  # The page that named them may be gone already.
            (output / name).unlink(missing_ok=True)
    if output == database.folder.report(kind):
        remove_strays(output)
    return analysis, kept
