from hypothesis import given
from hypothesis import strategies as st

from drizzle import Game, games
from drizzle.compensation.technique import Technique
from drizzle.compensation.time_warp import TimeWarp
from drizzle.compensation.timeline import Timeline
from drizzle.engine.inputs import KeyEvent
from drizzle.engine.simulation import Simulation

TICKS = 130
UP = KeyEvent("up", True)

inputs = st.lists(
    st.tuples(
        st.integers(0, TICKS - 1),
        st.builds(KeyEvent, st.sampled_from(["up", "down", "space"]), st.booleans()),
        st.integers(0, 30),
    ),
    min_size=5,
    max_size=25,
).map(lambda items: sorted(items, key=lambda item: item[0]))


def timeline(technique, seed=1, game=None):
    return Timeline(Simulation(game or games.load("saucer-shoot"), seed), technique)


def final_state(technique, seed, stamped, *, late):
    """Messages keep their order, as on TCP, and a report goes with each input."""
    line, waiting = timeline(technique, seed), list(stamped)
    for tick in range(TICKS + 31):
        while waiting and waiting[0][0] + waiting[0][2] * late <= tick:
            stamp, event, _ = waiting.pop(0)
            line.report(stamp)
            line.receive(event, stamp)
        line.advance()
    line.report(line.head.tick)
    line.advance()
    assert line.clamped == 0
    return line.head.checksum()


@given(st.integers(0, 999), inputs)
def test_late_input_under_warp_ends_in_the_same_state_as_input_on_time(seed, stamped):
    on_time = final_state(Technique(), seed, stamped, late=False)
    assert final_state(TimeWarp(), seed, stamped, late=True) == on_time


def test_without_warp_late_input_ends_in_another_state():
    stamped = [(10, KeyEvent("space", True), 6)]
    on_time = final_state(Technique(), 1, stamped, late=False)
    assert final_state(Technique(), 1, stamped, late=True) != on_time


def test_stamps_outside_the_open_ticks_are_clamped_and_counted(monkeypatch):
    monkeypatch.setattr("drizzle.compensation.time_warp.WINDOW_TICKS", 10)
    line = timeline(TimeWarp())
    for _ in range(30):
        line.advance()
    assert line.confirmed.tick == 20
    for stamp in (3, 25, 22, 99):
        line.receive(UP, stamp)
    assert [placed.applied for placed in line.inputs] == [21, 26, 26, 31]
    assert line.clamped == 3


def test_a_death_is_undone_by_input_that_was_on_its_way():
    class Duck(Game):
        def on_step(self, world):
            if world.tick == 5 and not world.is_down("up"):
                world.end("destroyed")

    line = timeline(TimeWarp(), game=Duck())
    for _ in range(9):
        line.advance()
    line.report(3)
    line.advance()
    assert (line.head.end_reason, line.confirmed.end_reason) == ("destroyed", None)
    line.receive(UP, 4)
    line.report(10)
    assert line.advance().depth == 6
    assert (line.confirmed.tick, line.confirmed.end_reason) == (10, None)
