"""Whose data is analysed together."""

import json

import msgspec
import pytest

from study_app.workflow.experimenter import changes
from tests.support.actors import COMPLETED
from tests.support.designs import begins, walks, write_design
from tests.support.reports import report_text
from tests.support.studies import run, write_study


def analysed(*options):
    return json.loads(run("analyze", "--json", *options).stdout)


def asking(text="Fun?", more=""):
    return f"[[questions.session]]\nname = 'fun'\ntext = '{text}'\ntype = 'scale'\n{more}"


def test_the_largest_pool_is_analysed_though_its_title_was_edited(folder, tmp_path):
    for count, factors, title in ((4, "[0, 50]", "A"), (3, "[0, 100]", "A"), (3, "[0, 100]", "B")):
        write_study(folder, f"latency_ms = {factors}", f"title = '{title}'", session_seconds=0.1)
        run("simulate", "--participants", count)
    printed = analysed("--kind", "simulated")
    assert (printed["outcomes"]["score"]["n"], printed["factors"]) == (6, {"latency_ms": [0, 100]})
    assert printed["left_out"] == dict.fromkeys(
        ("SIM001", "SIM002", "SIM003", "SIM004"),
        "played under other settings: network.latency_ms was 0, 50 and not 0, 100",
    )
    run("export-results", "--kind", "simulated", "--output", tmp_path / "a.csv")
    columns = "--subject", "participant", "--within", "latency_ms", "--outcome", "score"
    from_file = analysed(tmp_path / "a.csv", *columns)
    assert from_file["left_out"].keys() == printed["left_out"].keys()
    assert from_file["outcomes"]["score"]["main"] == printed["outcomes"]["score"]["main"]


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ({"client": "pygame"}, 'client.kind was "pygame" and not "browser"'),
        ({"sound": "off"}, "client.sound was false and not true"),
        ({"network": "backend = 'netem'"}, 'network.backend was "netem" and not "relay"'),
        ({"session_seconds": 2}, "game.session_seconds was 2.0 and not 0.5"),
        ({"rules": "thesis"}, 'game.options.rules was "thesis" and not "paper"'),
    ],
)
def test_someone_who_met_another_apparatus_is_named_with_the_difference(folder, visit, edit, named):
    for changed in ({}, {}, edit):
        write_study(folder, **changed)
        visit().gets_ready().finishes()
    assert analysed()["left_out"] == {"P003": f"played under other settings: {named}"}


def test_a_game_that_was_upgraded_under_the_study_splits_the_pool(folder, visit):
    write_study(folder, "latency_ms = [0]")
    for version in (41, 42, 42):
        result = msgspec.structs.replace(COMPLETED, rules_version=version)
        visit().gets_ready().plays(result).rates(1, 1)
    assert analysed()["left_out"] == {
        "P001": "played under other settings: game.rules_version was 41 and not 42"
    }


def test_answers_are_pooled_only_under_one_wording(folder, visit):
    for question in (
        asking(),
        asking(more="required = false"),
        asking("Dull?"),
        asking(more="max = 9"),
        "",
    ):
        write_study(folder, "latency_ms = [0]", question)
        visit().gets_ready().plays(COMPLETED).rates(1, 1, q_fun=2)
    outcomes = analysed()["outcomes"]
    assert (outcomes["score"]["n"], outcomes["q_fun"]["n"]) == (5, 2)
    reasons = outcomes["q_fun"]["left_out"]
    assert ["other words" in reasons["P003"], "another scale" in reasons["P004"]] == [True, True]
    assert reasons["P005"] == "was not asked it"


def test_only_those_who_finished_are_analysed_and_the_methods_say_so(
    folder, visit, database, tmp_path
):
    write_study(folder, more="[[questions.end]]\nname = 'a'\ntext = 'b'\ntype = 'text'")
    people = [visit().gets_ready().finishes() for _ in range(4)]  # Each has every condition.
    for person in people[:2]:
        person.submits(q_a="done")
    changes.abandon(database, 4)
    printed = analysed()
    assert printed["outcomes"]["score"]["n"] == 2
    assert printed["left_out"] == {"P003": "has not finished", "P004": "abandoned the study"}
    text = report_text()
    assert ["who finished the study" in text, "kept 2 of the 4" in text] == [True, True]

    run("export-results", "--output", tmp_path / "a.csv")
    columns = "--subject", "participant", "--within", "latency_ms", "--outcome", "score"
    printed = analysed(tmp_path / "a.csv", *columns)
    assert (printed["outcomes"]["score"]["n"], "P003, P004" in printed["notes"][0]) == (2, True)


def test_a_new_order_keeps_the_groups_in_one_pool_as_check_says(folder, visit):
    factors = "latency_ms = [0, 100]\ntime_warp = [false, true]"
    write_design(folder, "between = ['time_warp']", factors)
    for _ in range(2):
        walks(begins(visit()))
    write_design(folder, "between = ['time_warp']\norder = 'shuffle'", factors)
    assert "before and after the edit together" in run("check").output
    for _ in range(3):
        walks(begins(visit()))
    printed = analysed()
    assert (printed["left_out"], printed["outcomes"]["score"]["main"]["n"]) == ({}, 5)
