import pytest

from drizzle import games
from study_app.design.compiling.studyfile import load_plan
from study_app.errors import StudyError
from tests.support.studies import write_study

OWN = """
from drizzle import Options
from drizzle.games.saucer_shoot.game import SaucerShoot

class Mine(Options, frozen=True):
    rules_version: str = "a"

class Own(SaucerShoot):
    options, instructions = Mine(), ""
"""


@pytest.mark.parametrize(("keys", "version"), [({}, 2), ({"rules_version": 1}, 1)])
def test_a_new_study_gets_the_newest_rules_unless_it_names_others(folder, keys, version):
    write_study(folder, **keys)
    plan = load_plan(folder)
    assert {each.game.rules_version for each in (*plan.practices, *plan.treatments)} == {version}
    assert ("pink dome" in plan.study.texts["instructions"]) == (version == 2)


def test_a_version_that_the_game_lacks_is_refused(folder):
    write_study(folder, rules_version=3)
    with pytest.raises(StudyError, match=r"game\.rules_version.*1 or 2"):
        load_plan(folder)


def test_rules_are_kept_only_for_the_game_that_was_played(folder):
    write_study(folder, rules_version=1)
    running = load_plan(folder).study
    write_study(folder, name="Saucer-Shoot")
    assert load_plan(folder, running).study.rules_version == 1
    write_study(folder, name="target-selection")
    newest = games.find("target-selection").rules_version
    assert load_plan(folder, running).study.rules_version == newest


def test_a_researchers_game_keeps_its_option_and_never_turns_into_one_of_ours(folder):
    (folder.path / "own.py").write_text(OWN, "utf-8")
    write_study(folder, name="own.py", rules_version="b")
    assert load_plan(folder).practices[0].game.options == {"rules_version": "b"}
    assert games.find(str(folder.path / "own.py"), rules_version=1).__name__ == "Own"
