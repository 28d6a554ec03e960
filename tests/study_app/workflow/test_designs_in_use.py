"""People and bots take studies with groups, blocks, trials and staircases."""

import json
from collections import Counter
from datetime import timedelta

import pytest
import sqlalchemy as sa
from msgspec import structs

from drizzle.match import Measurements
from study_app.storage.models import Attempt, Participant, now
from study_app.workflow.experimenter import changes
from study_app.workflow.procedure import progress
from tests.support.actors import COMPLETED
from tests.support.designs import begins, staircase, walks, write_design
from tests.support.studies import exported, run, stored

BOTH = "latency_ms = [0, 100]\ntime_warp = [false, true]"
TIRED = "[[questions.block]]\nname = 'tired'\ntext = 'Tired?'\ntype = 'scale'"


def places(folder):
    return [(each.group_index, each.sequence) for each in stored(folder, Participant)]


@pytest.mark.both_databases
def test_groups_fill_evenly_and_a_dropout_frees_their_place(folder, visit, database):
    write_design(folder, 'between = ["time_warp"]', BOTH)
    people = [begins(visit()) for _ in range(4)]
    assert sorted(places(folder)) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    changes.abandon(database, 2)
    walks(begins(visit()))
    assert places(folder)[4] == places(folder)[1]
    walks(people[0])
    rows = [row for row in exported() if row["participant"] == "P001"]
    assert sorted(row["latency_ms"] for row in rows) == ["0", "100"]
    assert {row["group"] for row in rows} == {f"time_warp = {rows[0]['time_warp']}"}
    assert rows[0]["time_warp"] == rows[1]["time_warp"]


def test_four_people_already_balance_two_blocks_and_the_four_conditions_inside(folder, visit):
    write_design(
        folder, 'block_by = "time_warp"', "latency_ms = [0, 1, 2, 3]\ntime_warp = [false, true]"
    )
    for _ in range(4):
        begins(visit())
    rows = exported()
    assert Counter(row["time_warp"] for row in rows if row["position"] == "1") == {
        "true": 2,
        "false": 2,
    }
    assert len({(int(r["position"]) % 4, r["time_warp"], r["latency_ms"]) for r in rows}) == 32


def test_enrolment_closes_at_the_target_and_opens_when_someone_drops_out(folder, visit, database):
    write_design(folder, "participants = 2")
    walks(begins(visit()))
    late = visit().submits()
    begins(visit())
    assert visit().step == late.submits().step == "closed"
    changes.abandon(database, 2)
    begins(visit())
    assert visit().step == "closed"
    with database.write() as tx:
        tx.execute(sa.update(Participant).values(active_at=now() - timedelta(hours=1)))
    assert visit().step == "welcome"
    assert len(stored(folder, Participant)) == 3


def test_blocks_have_questions_after_each_and_a_rest_that_cannot_be_skipped(
    folder, visit, monkeypatch
):
    write_design(folder, 'block_by = "time_warp"\nrate = "never"\nrest_seconds = 600', BOTH, TIRED)
    person = begins(visit()).plays(COMPLETED).plays(COMPLETED)
    assert person.submits(q_tired=1).step == "rest"
    assert person.submits().reloads().step == "rest"
    monkeypatch.setattr(progress, "now", lambda: now() + timedelta(seconds=600))
    assert walks(person, q_tired=4) == ["rest", "play", "play", "questionnaire"]
    assert [(row["block"], row["q_tired"]) for row in exported()] == [("1", "1")] * 2 + [
        ("2", "4")
    ] * 2


@pytest.mark.both_databases
def test_a_sessions_row_has_the_means_of_its_trials(folder, visit):
    write_design(folder, "trials = 2", "latency_ms = [50]")
    person = begins(visit())

    def result(score, **measured):
        return structs.replace(COMPLETED, score=score, measurements=Measurements(**measured))

    person.plays(result(10, inputs=0, rtt_max_ms=51))
    assert (person.step, exported()[0]["score"]) == ("play", "")
    person.is_interrupted().plays(result(15, inputs=3, rtt_max_ms=70)).rates(1, 2)
    (row,) = exported()
    assert [row[name] for name in ("score", "inputs", "rtt_max_ms", "responsiveness", "flags")] == [
        "12.5", "1.5", "70", "1", "no_input;retried",
    ]  # fmt: skip
    trials = exported("--table", "trials")
    assert [(each["trial"], each["latency_ms"], each["score"]) for each in trials] == [
        ("1", "50", "10"),
        ("2", "50", "15"),
    ]
    assert len({each.seed for each in stored(folder, Attempt)}) == 3


def test_each_trial_has_its_own_retries(folder, visit):
    write_design(folder, "trials = 2", "latency_ms = [50]")
    person = begins(visit())
    for _ in range(2):
        person.is_interrupted().is_interrupted().plays(COMPLETED)
    assert person.step == "rate"


def test_a_comparison_is_the_level_and_the_reference_in_an_order_that_the_page_hides(folder, visit):
    write_design(folder, "", "", staircase(start=60, reversals=2))
    person, firsts = begins(visit()), []
    for right in (True, True, False, True, True):
        person.plays(COMPLETED).plays(COMPLETED)
        assert person.step == "compare"
        first, second = (each.treatment.network.latency_ms for each in stored(folder)[-2:])
        assert min(first, second) == 0
        firsts.append(first > second)
        person.submits(more_delayed="The first" if firsts[-1] == right else "The second")
    assert person.step == "done"
    assert set(firsts) == {True, False}
    rows = exported("--table", "comparisons")
    assert [(row["comparison"], row["level"], row["correct"], row["reversal"]) for row in rows] == [
        ("1", "60", "true", "false"),
        ("2", "60", "true", "false"),
        ("3", "40", "false", "true"),
        ("4", "60", "true", "false"),
        ("5", "60", "true", "true"),
    ]
    assert float(exported("--table", "participants")[0]["threshold"]) == 50
    assert [row["latency_ms"] for row in exported()] == [row["level"] for row in rows]


def test_each_game_is_explained_and_practised_before_its_first_session(folder, visit):
    games = 'game = ["saucer-shoot", "target-selection"]\nlatency_ms = [0, 100]'
    write_design(folder, 'block_by = "game"\nrate = "never"', games, practice_seconds=1)
    block = ["instructions", "practice", "play", "play"]
    for _ in range(2):
        assert walks(begins(visit())) == [*block, "rest", *block]
    played = [each.treatment.game.name for each in stored(folder)]
    assert played[:6] == played[:5:-1] == [played[0]] * 3 + [played[3]] * 3
    assert Counter(row["game"] for row in exported()) == {"saucer-shoot": 4, "target-selection": 4}


def test_an_option_with_a_columns_name_has_one_other_name_in_every_table(folder, visit):
    game = "from drizzle import Game\nimport msgspec\n"
    game += "class Options(msgspec.Struct, frozen=True):\n    block: int = 0\n    trial: int = 0\n"
    game += "class Mine(Game):\n    options = Options()\n    def on_start(self, world): pass\n"
    (folder.path / "mine.py").write_text(game, "utf-8")
    write_design(folder, "", "block = [7]\ntrial = [8]", name="mine.py")
    walks(begins(visit()))
    (session,), (attempt,), (trial,) = (
        exported("--table", name) for name in ("sessions", "attempts", "trials")
    )
    assert (session["block"], session["game_block"], session["game_trial"]) == ("1", "7", "8")
    assert (attempt["trial"], attempt["game_block"], attempt["game_trial"]) == ("1", "7", "8")
    assert (trial["trial"], trial["game_trial"]) == ("1", "8")


def test_the_overview_opens_with_progress_who_is_playing_and_soundness(folder, experimenter, visit):
    write_design(
        folder,
        'between = ["time_warp"]\nparticipants = 2',
        "latency_ms = [100]\ntime_warp = [false, true]",
    )
    late = structs.replace(COMPLETED, measurements=Measurements(rtt_p50_ms=130, rtt_p95_ms=131))
    walks(begins(visit()).plays(late))
    begins(visit()).presses_enter()
    text = " ".join(experimenter.opens("/dashboard").html.split())
    assert "<strong>1</strong> of 2 complete" in text
    assert "<td>1 of 1</td><td>0</td>" in text and "<td>0 of 1</td><td>1</td>" in text
    assert "enrolment is closed" in text
    assert "P002: in a game, play 1/1" in text
    assert "<strong>1</strong> of the last game flagged" in text
    assert "<td>100</td><td>130.0</td><td>+30.0</td>" in text
    experimenter.submits("switch/blind")
    assert "time_warp" not in experimenter.html and "130.0" not in experimenter.html
    assert "time_warp" not in experimenter.opens("/dashboard/participants/1").html


def test_the_report_goes_by_the_design_that_most_people_had(folder, visit):
    def take(design, people):
        write_design(folder, f'rate = "never"\n{design}')
        for _ in range(people):
            walks(begins(visit()))
        return run("analyze", "--json")

    take("", 2)
    result = take('between = ["latency_ms"]', 1)
    assert result.exit_code == 0
    assert "design.between" in json.loads(result.stdout)["left_out"]["P003"]
    assert json.loads(take('between = ["latency_ms"]', 2).stdout)["between"] == ["latency_ms"]


def test_power_says_that_it_is_not_for_a_difference_between_groups(folder):
    write_design(folder, 'between = ["latency_ms"]')
    result = run("power", "--effect-size", 0.5, "--json")
    assert "groups of latency_ms needs more people" in result.stderr
    assert json.loads(result.stdout)["participants"] == 34
