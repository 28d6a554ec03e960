"""What a study file may say of a browser game, and what `check` says back."""

import sys

import msgspec
import pytest

from drizzle.browser_games import files as game_files
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.design.study import Study
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.people import enrolment
from tests.support.browser_games import starts_trial, write_game, write_game_study
from tests.support.designs import listed
from tests.support.studies import exported, run, write_study


def refusal():
    result = run("check")
    assert result.exit_code == 1, result.output
    return result.stderr


def test_two_tables_make_a_study_of_any_page(folder):
    write_game(folder, "<p>A game that knows nothing of us")
    folder.study_file.write_text('[game]\nname = "my game/index.html"', "utf-8")
    assert [each.client.input_lag_ms for each in load_plan(folder).treatments] == [0, 50, 100, 200]
    assert "Game: my game/index.html, with 1 file of 0.1 MB" in run("check").stdout


@pytest.mark.parametrize(
    "typed", ["my game\\index.html", "./my game/index.html", " my game//index.html"]
)
def test_a_path_may_be_typed_in_any_usual_way(folder, typed):
    write_game_study(folder)
    clean = load_plan(folder).study.version
    text = folder.study_file.read_text("utf-8").replace("my game/index.html", typed)
    folder.study_file.write_text(text, "utf-8")
    assert load_plan(folder).study.version == clean


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("my game/index.htm", "Did you mean my game/index.html?"),
        ("my game", 'is a folder. Name its page: "my game/index.html"'),
        ("index.html", "the study's data included"),
        ("attempts/index.html", "the study's data included"),
        ("my game/../index.html", "the study's data included"),
        ("../other/index.html", "is not in the study's folder"),
        ("C:/games/index.html", "is not in the study's folder"),
    ],
)
def test_a_game_needs_a_folder_of_its_own_in_the_study(folder, name, said):
    write_game_study(folder, name=name)
    (folder.path / "index.html").touch()
    assert said in refusal()


@pytest.mark.parametrize(
    ("factors", "said"),
    [
        ("latency_ms = [0, 100]", "Use input_lag_ms in its place"),
        ("jitter_ms = [10]", "Use frame_jitter_ms in its place"),
        ("frame_loss_percent = [0, 5]", "frame_loss_percent cannot apply"),
        ("time_warp = [false, true]", "time_warp cannot apply"),
        ("trace = ['missing.csv']", "trace cannot apply"),
        ("streaming = ['video']", "streaming cannot apply"),
        ("input_lag = [0, 50]", "Did you mean input_lag_ms?"),
        ("gravity = [1, 2]", "declare it under [game.options], as in gravity = 1"),
        ("frame_cap_fps = [30]\nframe_jitter_ms = [40]", "frames are 33 ms apart"),
    ],
)
def test_a_factor_that_cannot_apply_is_refused(folder, factors, said):
    write_game_study(folder, factors)
    assert said in refusal()


def test_options_are_declared_or_named_by_the_game(folder):
    factors = "speed = [1, 2.5]\ngravity = ['low']\ninput_lag_ms = [50]\n"
    write_game_study(folder, factors + "[game.options]\ngravity = 'x'\nlives = 3")
    plan = load_plan(folder)
    assert [each.game.options for each in plan.treatments] == [
        {"gravity": "low", "lives": 3, "speed": speed} for speed in (1, 2.5)
    ]
    assert plan.practices[0].client.input_lag_ms == 0


@pytest.mark.parametrize(
    ("script", "is_read"),
    [
        ("move(drizzle.options.lag)", True),
        ("move(window.drizzle?.options['lag'])", True),
        ("const { lag = 3, more } = window.drizzle.options", True),
        ("drizzle.score(1); var lag = 1; drizzle.options.lagging", False),
    ],
)
def test_a_word_in_the_game_does_not_make_a_mistyped_factor_an_option(folder, script, is_read):
    write_game(folder, f"<script>{script}</script>")
    write_game_study(folder, "lag = [0, 100]")
    assert ("would change nothing" not in run("check").output) == is_read
    write_game_study(folder, "lag = [0, 100]\n[game.options]\nlag = 0")
    assert ("Make sure that it reads lag" not in run("check").output) == is_read


def test_an_option_in_the_wrong_table_is_pointed_to_the_right_one(folder):
    write_game_study(folder, lives=3)
    assert "own options go under [game.options]" in refusal()


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("targetSize = 3", "in lower case"),
        ("input_lag_ms = 50", "belongs under [design.factors]"),
        ("lives = [1, 2]", "a number, text, true or false"),
    ],
)
def test_an_option_that_the_game_would_not_get_as_typed_is_refused(folder, option, said):
    write_game_study(folder, f"input_lag_ms = [0]\n[game.options]\n{option}")
    assert said in refusal()


@pytest.mark.parametrize(
    ("page", "said"),
    [
        ('<script src="js/Main.js"></script>', "Letter case counts, and the file is js/main.js"),
        ('<script src="https://cdn.example.org/phaser.js"></script>', "from another host"),
        ('<script src="//cdn.example.org/phaser.js"></script>', "from another host"),
        ('<script type=module src="/assets/index.js"></script>', "not in the game's folder"),
        ('<script src="../shared.js"></script>', "not in the game's folder"),
        ('<link rel="stylesheet" href="style.css">', "style.css, which is not in"),
        ('<script type=module src="js/main.js"></script>', 'js/main.js imports "three"'),
        (
            '<script type=importmap>{"imports": {"three": "https://cdn.example.org/three.js"}}</script>'
            '<script type=module>\nimport "./js/main.js"</script>',
            "js/main.js loads https://cdn.example.org/three.js",
        ),
    ],
)
def test_check_names_a_script_that_would_not_load(folder, page, said):
    write_game(
        folder, page, js__main_js='/*\nimport a from "./no.js"\n*/\nimport * as T from "three";'
    )
    write_game_study(folder)
    assert said in refusal()


def test_check_only_notes_what_a_game_can_start_without(folder):
    page = '<img src="logo.png"><link rel=stylesheet href="https://fonts.example.org/a">'
    page += '<script src="a%20b.js?v=2"></script>'
    write_game(folder, page, **{"a b_js": ""})
    write_game_study(folder, "frame_cap_fps = [30, 45, 144]")
    said = run("check").stdout
    assert "loads logo.png, which is not in" in said and "fonts.example.org/a, from another" in said
    assert "now 17 ms and now 33 ms apart" in said and "144 needs a screen" in said
    assert "a%20b.js" not in said and "cap: 30" not in said and "are ready" in said


def test_a_game_past_the_limits_is_refused(folder, monkeypatch):
    write_game_study(folder)
    monkeypatch.setattr(game_files, "MOST_FILES", 1)
    (folder.path / "my game" / "more.js").touch()
    assert "has over 1 files" in refusal()
    monkeypatch.undo()
    with (folder.path / "my game" / "more.js").open("wb") as file:
        file.truncate(2 * 10**9 + 1)
    with pytest.raises(Exception, match="has over 2 GB"):
        load_plan(folder)


@pytest.mark.skipif(sys.platform == "win32", reason="links need special rights there")
def test_a_link_out_of_the_folder_is_refused(folder):
    write_game_study(folder)
    (folder.path / "my game" / "key.txt").symlink_to(folder.study_file)
    assert "Nothing outside a game's folder is served" in refusal()


@pytest.mark.parametrize(
    ("game", "said"),
    [
        ({"layout": "ring", "speed": 5}, "speed must be 0"),
        ({"layout": "ring", "distance": 95}, "only up to a distance of 90"),
        ({"distance": 80}, "only up to a distance of 75"),
        ({"size": 0}, "game.size cannot be 0"),
        ({"client": "pygame"}, "game.client cannot apply"),
    ],
)
def test_pointing_refuses_what_it_cannot_show(folder, game, said):
    write_study(folder, "input_lag_ms = [0]", name="Pointing", **game)
    assert said in refusal()


def test_aim_assist_is_the_tasks_own_option(folder):
    write_study(folder, "aim_assist = [0, 0.5]", name="first-person-aim")
    _, assisted = load_plan(folder).treatments
    assert (assisted.game.options["aim_assist"], assisted.compensation.aim_assist) == (0.5, 0)


def cursors(folder, running=None):
    return [each.client.cursor for each in load_plan(folder, running).treatments]


@pytest.mark.parametrize(
    ("factors", "more", "expected"),
    [
        ("input_lag_ms = [0, 100]", "", ["delayed", "delayed"]),
        ("input_lag_ms = [100]\ncursor = ['local']", "", ["local"]),
        (
            "",
            listed("input_lag_ms = 9", "input_lag_ms = 9\ncursor = 'local'"),
            ["delayed", "local"],
        ),
        ("game = ['pointing', 'first-person-aim']", "", ["delayed", "local"]),
    ],
)
def test_pointing_delays_the_cursor_unless_that_is_set(folder, factors, more, expected):
    write_study(folder, factors, more, name="pointing")
    assert cursors(folder) == expected


def test_a_running_study_of_pointing_keeps_the_cursor_that_it_had(folder, visit):
    write_study(folder, "input_lag_ms = [100]", name="pointing")
    pinned = msgspec.to_builtins(load_plan(folder).study)
    assert cursors(folder, msgspec.convert(pinned, Study)) == ["delayed"]
    del pinned["delayed_cursors"]  # as the last release pinned it
    assert cursors(folder, msgspec.convert(pinned, Study)) == ["local"]
    assert starts_trial(visit().gets_ready())["game"]["local"]["cursor"] == "delayed"
    assert exported()[0]["cursor"] == "delayed"


@pytest.mark.parametrize(("kind", "is_kept"), [(Kind.REAL, True), (Kind.PILOT, False)])
def test_only_real_participants_hold_a_study_to_an_older_task(folder, database, kind, is_kept):
    write_study(folder, "input_lag_ms = [100]", name="pointing")
    older = msgspec.structs.replace(load_plan(folder).study, delayed_cursors=[], metrics={})
    enrolment.enrol(database, older, "token", kind)
    plan = current_plan(database)
    assert (plan.study == older, plan.treatments[0].client.cursor == "local") == (is_kept, is_kept)
