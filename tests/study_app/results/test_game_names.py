"""Our columns keep their names, and a game's option or metric of the same name gets another."""

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.treatment import BUILT_IN
from study_app.results.columns.column import Column
from study_app.results.columns.game_columns import renaming_notes
from study_app.results.columns.game_names import told_apart
from tests.support.studies import exported, run

GAME = """
import msgspec
from drizzle import Game

class Options(msgspec.Struct, frozen=True):
    block: int = 0
    seed: int = 0
    game_seed: int = 0
    key: int = 0
    loss_percent: int = 0

class Mine(Game):
    options = Options()
    metrics = {"gap_ms": "Mine.", "key": "Mine too.", "hits": "Free."}

    def on_start(self, world):
        pass

    def measure(self, world):
        return {"gap_ms": 11, "key": 12, "hits": 13}
"""
STUDY = """
[design.factors]
block = [7, 8]
seed = [1]
game_seed = [2]
key = [3]
loss_percent = [4]
[game]
name = "mine.py"
practice_seconds = 0
session_seconds = 1
"""


def test_a_games_names_are_told_from_ours_in_check_the_export_and_the_report(folder):
    (folder.path / "mine.py").write_text(GAME, "utf-8")
    folder.study_file.write_text(STUDY, "utf-8")
    assert [line for line in run("check").output.splitlines() if "is exported" in line] == [
        "The option block is exported as game_block: its name is taken.",
        "The option seed is exported as game_game_seed: its name is taken.",
        "The option key is exported as game_key in the tables inputs and events: its name is taken.",
        "The metric gap_ms is exported as game_gap_ms: its name is taken.",
        "The metric key is exported as key_measured: its name is taken.",
    ]
    run("simulate", "--participants", 2)
    rows = exported("--kind", "simulated")
    own = {"game_game_seed": "1", "game_seed": "2", "key": "3", "loss_percent": "4"}
    own |= {"game_gap_ms": "11.0", "key_measured": "12.0", "hits": "13.0"}
    assert {name: rows[0][name] for name in own} == own
    assert {(row["block"], row["game_block"]) for row in rows} == {("1", "7"), ("1", "8")}
    assert "hits_game_block_7" in exported("--kind", "simulated", "--table", "wide")[0]
    assert "game_block" in run("analyze", "--kind", "simulated", "--json").stdout


@pytest.mark.parametrize("name", BUILT_IN)
def test_our_own_games_keep_their_names(folder, name):
    folder.study_file.write_text(f'[game]\nname = "{name}"\n', "utf-8")
    assert list(renaming_notes(load_plan(folder).study)) == []


def test_a_column_that_we_add_later_takes_nothing_from_a_game():
    games = Column("new", "number", "", len, from_game=True)
    told = told_apart([games, Column("new", "string", "", str)])
    assert [(each.name, each.value) for each in told] == [("game_new", len), ("new", str)]
