import pytest

from drizzle.compensation import Compensation
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.outline import outline
from study_app.results.columns.game_columns import factor_columns
from tests.support.reports import report_text
from tests.support.studies import exported, replays, run, write_study, write_waiting_study

LEVELS = {"attribute_scaling": 1.0, "latency_exposure": True, "latency_concealment": True}
OWN_OPTION = """
import drizzle

class Own(drizzle.Options, frozen=True):
    {}: int = 3

class Mine(drizzle.Game):
    options = Own()
"""


def test_all_three_go_from_the_study_file_to_the_export_the_replay_and_the_methods(folder):
    fixed = "".join(f"\n{name} = {str(level).lower()}" for name, level in LEVELS.items())
    write_study(folder, "latency_ms = [0, 200]" + fixed)
    assert run("simulate", "--participants", 1).exit_code == 0
    rows = exported("--kind", "simulated")
    assert [all(row[name] for name in LEVELS) for row in rows] == [True, True]
    assert [(each["problem"], bool(each["flashes"])) for each in replays(folder)] == [
        (None, True)
    ] * 2
    methods = report_text("--kind", "simulated")
    for words in ("not blind to the latency", "scaling divided", "exposure showed", "concealment,"):
        assert words in methods


@pytest.mark.parametrize(("levels", "warns"), [("[false, true]", True), ("[false]", False)])
def test_check_says_that_exposure_unblinds(folder, levels, warns):
    write_study(folder, f"latency_exposure = {levels}")
    assert ("unblinds" in "".join(outline(load_plan(folder)))) == warns


def test_check_refuses_scaling_in_a_game_with_nothing_to_slow(folder):
    write_waiting_study(folder, "attribute_scaling = [0, 1]")
    assert "scaled_targets = " in run("check").stderr
    write_study(folder, "attribute_scaling = [0, 1]", name="target-selection", speed=0)
    assert "Target Selection has none" in run("check").stderr
    write_study(folder, "attribute_scaling = [0, 1]\nspeed = [0, 20]", name="target-selection")
    assert len(load_plan(folder).conditions) == 4


@pytest.mark.parametrize("is_external", [False, True])
@pytest.mark.parametrize("name", LEVELS)
def test_a_games_own_option_or_placeholder_of_the_same_name_keeps_its_meaning(
    folder, name, is_external
):
    if is_external:
        commands = (
            f"[external]\nserver = ['s', '{{port}}', '{{{name}}}']\nclient = ['c', '{{port}}']"
        )
        write_study(folder, f"{name} = [5, 7]", commands)
    else:
        (folder.path / "mine.py").write_text(OWN_OPTION.format(name), "utf-8")
        write_study(folder, f"{name} = [5, 7]", name="mine.py")
    plan = load_plan(folder)
    assert [each.game.options[name] for each in plan.treatments] == [5, 7]
    assert {each.compensation for each in plan.treatments} == {Compensation()}
    assert factor_columns([plan.study])[-1].description == "An option of the game, as a factor."
