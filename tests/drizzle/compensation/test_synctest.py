import itertools

import pytest
from click.testing import CliRunner

from drizzle import DrizzleError
from drizzle.commands import main
from drizzle.compensation.synctest import synctest
from tests.support.toys import Dot, Empty


def test_saucer_shoot_is_safe_under_rollback():
    result = CliRunner().invoke(main, ["synctest", "saucer-shoot", "--ticks", "600"])
    assert (result.exit_code, "every state was the same" in result.output) == (0, True)


def test_a_game_with_hidden_state_is_caught():
    counter = itertools.count()

    class Cheat(Dot):
        def on_step(self):
            self.hits = next(counter)

    class Broken(Empty):
        def on_start(self, world):
            world.spawn(Cheat)

    with pytest.raises(DrizzleError, match=r"Tick 1 .* Cheat\.hits was 0, and then 1"):
        list(synctest(Broken(), 10, 3, 0))


def test_an_unknown_game_is_named():
    result = CliRunner().invoke(main, ["synctest", "pong"])
    assert result.exit_code == 1
    assert "no game 'pong'. The games are: saucer-shoot" in result.stderr
