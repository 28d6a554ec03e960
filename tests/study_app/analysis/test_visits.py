"""The report of a study of several visits."""

import pytest
from msgspec import structs

from study_app.workflow.experimenter import changes
from tests.support.actors import COMPLETED
from tests.support.designs import begins, listed, write_design
from tests.support.reports import analysed, report_text
from tests.support.studies import run


@pytest.mark.system  # for its time alone
def test_the_visit_is_a_factor_and_whoever_stays_away_is_kept(folder, database, visit, tmp_path):
    conditions = listed("latency_ms = 0", "latency_ms = 100\ntime_warp = true")
    write_design(folder, 'visits = 2\nrate = "never"', "", conditions)
    scores = iter([3, 14, 15, 92, 65, 35, 89, 79, 32, 38])
    for comes_back in (False, True, True):
        person = begins(visit())
        for game in range(4 if comes_back else 2):
            if game == 2:
                person.submits().submits()
            person.plays(structs.replace(COMPLETED, score=next(scores)))
    changes.abandon(database, 1)

    main = analysed()["outcomes"]["score"]["main"]
    assert main["n"] == 3
    assert [each["effect"] for each in main["effects"]] == ["condition", "visit", "condition:visit"]
    run("export-results", "--output", export := tmp_path / "export.csv")
    named = "--subject participant --within latency_ms --within time_warp --outcome score"
    assert (
        analysed(export, *named.split())["outcomes"]["score"]["main"]["effects"] == main["effects"]
    )
    text = report_text()
    assert "Visit 2 was finished by 2 of them; 1 had not come back." in text
    assert "Visit 2 began a median of" in text
    assert "in visit 2, against" in text
