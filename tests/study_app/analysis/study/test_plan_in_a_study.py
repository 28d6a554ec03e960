"""The plan that a study's report goes by: its rules, its covariates and its history."""

import os
from datetime import UTC, datetime

import numpy as np
import pytest
from msgspec import structs

from study_app.analysis.output.freshness import data_stamp
from study_app.analysis.study.data import read_study
from study_app.analysis.study.dataset import study_dataset
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.errors import StudyError
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Participant
from study_app.workflow.experimenter import locking
from study_app.workflow.people import enrolment
from study_app.workflow.playing import attempts, matches
from tests.support.actors import COMPLETED
from tests.support.parties import NO_QUESTIONS, seated, write_party_study
from tests.support.plans import LOWER, hypothesis, question
from tests.support.reports import report_text
from tests.support.sites import PLAIN, Laptop
from tests.support.studies import exported, run, write_study

WHOLE = hypothesis()
IS_LOWER = "“The score is lower at an added latency of 100 ms than at 0 ms”"


def dataset_of(database):
    return study_dataset(read_study(database, Kind.REAL))


def may(day):
    return datetime(2027, 5, day, tzinfo=UTC)


def edits(folder, plan, day=1, more=""):
    write_study(folder, more=f"{more}\n{plan}")
    os.utime(folder.study_file, (may(day).timestamp(),) * 2)


def enrols(database, day):
    key = enrolment.enrol(database, load_plan(database.folder).study, f"token {day}")
    with database.write() as tx:
        tx.get_one(Participant, key).consented_at = may(day)


def flags(database, *attempt_ids):
    with database.write() as tx:
        for each in attempt_ids:
            tx.get_one(Attempt, each).flags = ["stalled"]


def test_each_change_after_the_first_participant_is_told_with_its_bounds(folder, database):
    reordered = WHOLE + LOWER + "effect = 5\nsd = 2\n"
    for day, plan in ((1, ""), (3, ""), (5, LOWER + WHOLE), (7, reordered)):
        edits(folder, plan, day)
        enrols(database, day)
    edits(folder, "analysis.covariates = 'age'\n" + hypothesis("consistency") + LOWER, 7)
    early = "between 3 and 5 May 2027 (UTC), after 2 participants had enrolled"
    late = "on 7 May 2027 (UTC), after 4 participants had enrolled"
    depends = "depends on the added latency”"
    assert dataset_of(database).plan_changes == [
        (f"H1 (“The score {depends}) was added", early, ""),
        (f"H2 ({IS_LOWER}) was added", early, "H2"),
        (
            f"H1 was changed from “The score {depends} to “The consistency rating {depends}",
            late,
            "H1",
        ),
        ("the covariate “age” was added", late, ""),
    ]
    edits(folder, "", 2)  # a copy, whose date says nothing
    what, when, _ = dataset_of(database).plan_changes[-1]
    assert (what, when) == (f"H2 ({IS_LOWER}) was removed", late.replace("on", "on or after", 1))


def test_a_plan_that_cannot_be_read_gives_no_report(folder, database):
    edits(folder, LOWER)
    enrols(database, 2)
    for broken in (LOWER.replace("100", "150"), LOWER.replace("analysis", "analisys"), "[[a"):
        edits(folder, broken)
        with pytest.raises(StudyError, match="needs the analysis plan"):
            dataset_of(database)
    write_study(folder, more=WHOLE, name="gone.py")
    assert dataset_of(database).plan.hypotheses[0].compare == []
    folder.study_file.unlink()
    dataset = dataset_of(database)
    assert dataset.plan.hypotheses[0].compare == [0, 100]
    assert "There is no study.toml" in dataset.notes[0]


def test_a_lock_holds_its_plan_and_any_edit_outdates_the_report(folder, database):
    def stamp():
        with database.read() as tx:
            return data_stamp(tx, folder, Kind.REAL)

    edits(folder, LOWER)
    locking.lock(database, load_plan(folder).study, lambda _: None)
    enrols(database, 2)
    stamps = [stamp()]
    edits(folder, LOWER + WHOLE, 3)
    stamps.append(stamp())
    dataset = dataset_of(database)
    assert (len(dataset.plan.hypotheses), dataset.plan_changes) == (1, [])
    assert "the locked design, and not by these later edits" in dataset.notes[0]
    locking.unlock(database)
    assert [each.hypothesis for each in dataset_of(database).plan_changes] == ["H2"]
    assert len({*stamps, stamp()}) == 3


@pytest.mark.system
def test_flags_and_failed_checks_leave_out_what_the_plan_says(folder, database, visit):
    asked = question("before", "awake", more="expect = 2")
    write_study(folder, more=asked, practice_seconds=1)
    for awake, score in ((2, 5), (2, 6), (0, 7)):
        visit().gets_ready(q_awake=awake).plays(structs.replace(COMPLETED, score=score)).finishes()
    flags(database, 2, 5, 6)
    rules = "analysis.exclude = { flags = 'stalled', attention_failures = 1 }\n"
    covariates = "analysis.covariates = ['practice_score']\n"
    write_study(folder, more=rules + covariates + asked, practice_seconds=1)
    dataset = dataset_of(database)
    assert dataset.left_out == {
        "P002": "had only sessions flagged “stalled”, which the analysis plan rules out",
        "P003": "failed an attention check, which the analysis plan rules out",
    }
    assert dataset.rows.position.tolist() == [2]
    assert dataset.notes == [
        "By the analysis plan, sessions flagged “stalled” were left out: session 1 of P001."
    ]
    assert dataset.covariates[0].values.tolist() == [[5]]
    assert [each["practice_score"] for each in exported("--table", "participants")] == [*"567"]
    said = report_text()
    assert "No analysed session was flagged as doubtful." in said
    assert "the covariate “practice score” was added" in said


def test_a_flag_takes_the_whole_match_and_a_party_has_its_members_mean(folder, database):
    more = f"analysis.exclude.flags = 'stalled'\nanalysis.covariates = 'practice_score'\n{NO_QUESTIONS}"
    write_party_study(folder, "latency_ms = [0, 100]", more, practice_seconds=1)
    (folder.path / "game" / "game.js").write_text("drizzle.score(1)", "utf-8")
    people = seated(database, "ab")
    for position in range(3):
        for person in people:
            matches.request(database, person, position)
        for seat in (1, 2):
            attempts.record(database, 2 * position + seat, structs.replace(COMPLETED, score=seat))
    flags(database, 3)
    data = read_study(database, Kind.REAL)
    assert data.flagged_out == [("P001", 1), ("P002", 1)]
    np.testing.assert_array_equal(study_dataset(data).covariates[0].values, [[1.5]])


@pytest.mark.system
def test_merged_sites_and_a_restored_backup_keep_the_plans_history(tmp_path):
    here, there = Laptop(tmp_path / "a", "a"), Laptop(tmp_path / "b", "b")
    for laptop, plan, days in ((here, LOWER, (1, 3)), (there, LOWER + WHOLE, (2, 4))):
        edits(laptop.folder, plan, more=f"site = '{laptop.folder.path.name}'\n{PLAIN}")
        for day in days:
            enrols(laptop.database, day)
    here.merges(there.backup())
    whole = "H2 (“The score depends on the added latency”) was"
    told = [
        f"{whole} added at the site “b”, before its first participant enrolled on 2 May 2027 (UTC)",
        f"{whole} removed for this report, after 2 participants had enrolled at the site “b”",
    ]
    assert [f"{what} {when}" for what, when, _ in dataset_of(here.database).plan_changes] == told
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRIZZLE_INSTANCE", str(tmp_path / "c"))
        assert run("restore", here.backup()).exit_code == 0
    with Database(StudyFolder(tmp_path / "c")) as restored:
        assert [f"{what} {when}" for what, when, _ in dataset_of(restored).plan_changes] == told
    for each in (here, there):
        each.database.close()
