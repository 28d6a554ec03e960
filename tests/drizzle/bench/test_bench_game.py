import json

import pytest
from click.testing import CliRunner

from drizzle.bench.game import LATENCIES_MS, Cell, PlayedGame, play_one
from drizzle.bench.verdict import findings, verdict
from drizzle.commands import main
from drizzle.match.spec import MatchSpec

GOOD = {
    "bot": [300, 280, 200, 100, 50],
    "bot_with_warp": [300, 300, 300, 290, 200],
    "hold": [50] * 5,
}


def bench(*arguments):
    return CliRunner().invoke(main, ["bench", "game", *arguments], catch_exceptions=False)


def judged(seconds=(20, 20, 20), **changes):
    def cell(score):
        return Cell([PlayedGame(score + n, each) for n, each in enumerate(seconds)])

    return findings(
        {
            player: dict(zip(LATENCIES_MS, map(cell, scores), strict=True))
            for player, scores in (GOOD | changes).items()
        }
    )


@pytest.mark.parametrize(
    ("changes", "failed", "words"),
    [
        ({}, [], "passes every check"),
        ({"bot": [300, 280, 200, 60, 76]}, ["falls_steadily"], "not steadily"),
        ({"bot": [300, 280, 200, 180, 160]}, ["halves"], "too little"),
        ({"bot_with_warp": [300, 300, 200, 290, 200]}, ["warp_helps"], "see the checks"),
        ({"seconds": (14, 14, 20)}, ["lasts"], "see the checks"),
        ({"seconds": (4, 20, 20)}, ["lasts"], "see the checks"),
        ({"bot": [140, 130, 100, 80, 50]}, ["rewards_skill"], "see the checks"),
        ({"bot": [300, 280, 200, 100, 40]}, ["rewards_trying"], "see the checks"),
    ],
)
def test_each_check_fails_by_itself(changes, failed, words):
    found = judged(**changes)
    assert [each.name for each in found if not each.holds] == failed
    assert words in verdict(found, has_bot=True)


def test_a_game_without_a_bot_gets_no_verdict():
    assert "cannot show" in verdict(judged(), has_bot=False)


@pytest.mark.parametrize("player", ["hold", "idle"])
def test_latency_cannot_change_the_games_that_are_played_only_once(player):
    spec = MatchSpec(options={"rules": "thesis"})
    assert play_one(spec, player, 0) == play_one(spec, player, 800)


@pytest.mark.system
def test_the_json_has_each_player_at_each_latency():
    printed = json.loads(bench("--seeds=2", "--seconds=4", "--json").stdout)
    assert {name: list(cells) for name, cells in printed["players"].items()} == {
        name: ["0", "100", "200", "400", "800"] for name in ("bot", "hold", "idle")
    }
    assert printed["players"]["idle"]["400"] == {"score": 4, "duration_s": 4}
    assert printed["players"]["bot"]["0"]["score"] > printed["players"]["bot"]["800"]["score"]


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("pong", "no game 'pong'"),
        ("--option=rules", "no equals sign"),
        ("--option=rules=mine", "'mine'"),
        ("--option=speed=2", "speed"),
        ("--rules-version=9", "no version 9"),
    ],
)
def test_bad_input_is_named(argument, cause):
    result = bench(argument)
    assert (result.exit_code, cause in result.stderr) == (1, True)


@pytest.mark.system
@pytest.mark.parametrize("rules", ["paper", "thesis"])
def test_cloud_saucer_shoot_passes_every_check(rules):
    printed = bench("--seeds=8", f"--option=rules={rules}").stdout
    assert "passes every check" in printed, printed
