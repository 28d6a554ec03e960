"""The report of a study of several visits."""

import numpy as np
import pytest
from msgspec import structs

from study_app.workflow.experimenter import changes
from tests.support.actors import COMPLETED
from tests.support.designs import begins, listed, write_design
from tests.support.reports import analysed, report_text, write_table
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
    assert "Visit 2 was finished by 2 of those analysed; 1 had not come back." in text
    assert "Visit 2 began a median of" in text
    assert "in visit 2, against" in text


def test_poor_players_who_stay_away_fake_no_change_and_one_early_return_costs_no_test(tmp_path):
    scores = np.random.default_rng(1).normal(size=(8, 3, 2)) + 10 * np.arange(8)[:, None, None]
    rows = [
        (who, done, visit + 1, 100 * lag, scores[who, visit, lag], "", (who + lag + visit) % 2)
        for who, done in enumerate([1, 1, 1, 2, 2, 2, 2, 3])
        for visit in range(done)
        for lag in (0, 1)
    ]
    rows.append((0, 1, 1, 0, 999, "redone;after_debrief", 1))
    rows = [(*each, each[4] if each[6] else "") for each in rows]
    header = "id,visits_done,visit,lag,score,flags,q_a_asked,q_a"
    table = write_table(tmp_path / "visits.csv", header, rows)
    found = analysed(
        table, *["--subject", "id", "--within", "lag", "--outcome", "score", "--outcome", "q_a"]
    )
    score = found["outcomes"]["score"]
    assert (score["visits_left_out"], score["main"]["n"]) == ([3], 8)
    assert score["main"]["effects"][1]["df2"] == pytest.approx(4)  # Five had both visits.
    means = [each["mean"] for each in score["main"]["cells"]]
    assert means[0] == pytest.approx(scores[:, 0, 0].mean())
    assert means[1] - means[0] == pytest.approx((scores[3:, 1, 0] - scores[3:, 0, 0]).mean())
    assert not found["outcomes"]["q_a"]["main"]["effects"]
    assert "described and not tested" in found["outcomes"]["q_a"]["untested"]
