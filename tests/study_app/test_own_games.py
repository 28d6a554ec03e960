import inspect
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from drizzle import DrizzleError, GameObject, Player, games
from drizzle.commands import main
from drizzle.match import MatchSpec
from drizzle.match.match import RunningMatch
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from tests.support.studies import exported, run, stored, write_study

TUTORIAL, REFERENCE = (
    (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")
    for name in ("guides/your-game.md", "reference/engine.md")
)
GAME, STUDY = (
    re.search(f"```{kind}\n(.*?)```", TUTORIAL, re.DOTALL)[1] for kind in ("python", "toml")
)


def test_the_tutorials_game_is_short_safe_and_runs_as_a_study(folder, experimenter):
    (path := folder.path / "catch.py").write_text(GAME, "utf-8")
    folder.study_file.write_text(STUDY, "utf-8")
    assert len(GAME.splitlines()) < 60
    assert CliRunner().invoke(main, ["synctest", str(path), "--ticks", "200"]).exit_code == 0
    assert run("simulate", "--participants", 2).exit_code == 0
    rows = exported("--kind", "simulated")
    assert {row["fall"] for row in rows} == {"0.3", "0.6"}
    assert all(10 <= float(row["dropped"]) + int(row["score"]) <= 15 for row in rows)
    assert (
        json.loads(run("analyze", "--kind", "simulated", "--json").stdout)["outcomes"]["dropped"][
            "n"
        ]
        == 2
    )
    path.write_text(GAME.replace("+= 1", "+= 5"), "utf-8")
    assert json.loads(experimenter.opens("/dashboard/attempts/1/frames").html)["problem"] is None


def test_the_documented_player_beats_one_that_presses_at_random():
    player = re.search("## Writing a player.*?```python\n(.*?)```", REFERENCE, re.DOTALL)[1]
    source = GAME.replace("class Catch(Game):", f"{player}\nclass Catch(Game):\n    bot = Catcher")
    spec = MatchSpec(game="catch.py", source=source, limit_ticks=450, countdown_ticks=0)

    def score(kind):
        play_virtually(match := RunningMatch(spec), (kind or match.game.bot)(1), Delay())
        return match.result().score

    assert score(None) > max(2 * score(Player), 8)


def test_every_handler_is_documented_with_its_signature():
    for name in (name for name in vars(GameObject) if name.startswith("on_")):
        signature = str(inspect.signature(getattr(GameObject, name))).partition(" ->")[0]
        assert f"`{name}{signature}`".replace("'", "").replace("|", "\\|") in REFERENCE


@pytest.mark.system
def test_an_error_in_a_game_fails_the_attempt_and_shows_its_traceback(folder, serve):
    (folder.path / "catch.py").write_text(GAME.replace("% 20", "% (5 - world.tick)"), "utf-8")
    write_study(folder, name="catch.py")
    served = serve()
    person = served.visit().gets_ready()
    with pytest.raises(DrizzleError):
        person.plays_live()
    assert "ZeroDivision" not in person.waits_for_the_end().html
    assert [attempt.status for attempt in stored(folder)] == ["failed"]
    page = person.logs_in(served.password).opens("/dashboard/participants/1").html
    assert re.search(r"catch\.py.*on_step.*ZeroDivisionError", page, re.DOTALL)
    (folder.path / "catch.py").write_text("import nothing_here", "utf-8")
    assert "No module named 'nothing_here'" in run("check").stderr


def test_an_installed_entry_point_is_a_game(tmp_path, monkeypatch):
    (tmp_path / "my_games.py").write_text(GAME, "utf-8")
    (info := tmp_path / "my_games-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-games\nVersion: 1", "utf-8")
    (info / "entry_points.txt").write_text("[drizzle.games]\ncatch = my_games:Catch", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert games.load("catch", {"fall": 1}).options.fall == 1


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("hitscan", "time_warp:weapon"),
        ("aim-assist", "latency_ms:aim_assist"),
        ("target-selection", "error_rate"),
    ],
)
def test_a_preset_goes_from_init_to_its_statistics(folder, preset, expected):
    run("init", "--preset", preset)
    text = folder.study_file.read_text("utf-8")
    folder.study_file.write_text(
        text + "[game]\n" * ("[game]" not in text) + "session_seconds = 2", "utf-8"
    )
    assert run("simulate", "--participants", 2).exit_code == 0
    assert f'"{expected}"' in run("analyze", "--kind", "simulated", "--json").stdout


def test_a_warp_limit_without_warp_is_refused(folder):
    write_study(folder, "warp_limit_ms = [100, 200]")
    assert "never on" in run("check").stderr
