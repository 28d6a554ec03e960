import pytest

from study_app.design.compiling.studyfile import load_plan
from tests.support.studies import run, write_study, write_waiting_study


def title(folder):
    return load_plan(folder).study.settings.title


@pytest.mark.parametrize(
    ("game", "expected"),
    [("saucer-shoot", "Cloud Saucer Shoot"), ("target-selection", "Target Selection")],
)
def test_the_title_follows_the_game_that_a_new_studys_file_names(folder, game, expected):
    run("init")
    text = folder.study_file.read_text("utf-8")
    folder.study_file.write_text(text.replace("saucer-shoot", game), "utf-8")
    assert title(folder) == expected


def test_a_title_in_the_file_wins_and_neither_is_part_of_the_design(folder):
    write_study(folder, name="target-selection")
    identity = load_plan(folder).design_identity
    write_study(folder, more="Title = 'Cloud Saucer Shoot'", name="target-selection")
    assert (title(folder), load_plan(folder).design_identity) == ("Cloud Saucer Shoot", identity)


def test_a_game_without_a_title_gives_a_plain_one(folder):
    write_waiting_study(folder)
    assert title(folder) == "Game study"
