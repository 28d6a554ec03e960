import numpy as np
import pytest

from drizzle import DrizzleError, Game, KeyEvent, Player, Solidness
from drizzle.compensation.settings import Compensation
from drizzle.compensation.timeline import Timeline
from drizzle.engine.records import Record
from drizzle.engine.simulation import Simulation
from drizzle.match import MatchSpec, Recording
from drizzle.match.match import RunningMatch
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from tests.support.toys import Empty, Rock


class Quiet(Empty):
    def on_step(self, world):
        world.spawn(Rock, x=world.random("x").uniform(0, 80))


class Diarist(Quiet):
    def on_start(self, world):
        world.record("start")

    def on_step(self, world):
        world.record("step", up=world.is_down("up"))
        super().on_step(world)


def test_an_event_waits_for_its_step_and_one_that_warp_undid_is_never_recorded():
    timeline = Timeline(Simulation(Diarist(), 1), Compensation(time_warp=True).technique())
    for _ in range(4):
        timeline.advance()
    assert timeline.effects.records == [Record(0, "start", {})]
    timeline.receive(KeyEvent("up", True), stamp=1)
    timeline.report(3)
    timeline.advance()
    assert timeline.effects.records[1:] == [
        Record(tick, "step", {"up": tick > 1}) for tick in (1, 2, 3)
    ]


@pytest.mark.parametrize("warp", [False, True])
def test_a_recording_has_each_event_once_up_to_the_end_and_the_same_checksums(warp):
    def played(game):
        spec = MatchSpec(limit_ticks=60, compensation=Compensation(time_warp=warp))
        play_virtually(match := RunningMatch(spec, game), Player(1), Delay(400))
        return Recording.from_bytes(match.recording().to_bytes())

    recording = played(Diarist())
    assert [each.tick for each in recording.events] == list(range(61))
    assert recording.checksums == played(Quiet()).checksums


def test_numpy_numbers_and_enums_become_plain_values_and_a_field_may_be_called_name():
    simulation = Simulation(Quiet(), 1)
    simulation.world.record("a b", name="é", n=np.int8(2), on=np.True_, kind=Solidness.HARD, x=None)
    [record] = simulation.step().records
    assert [type(value) for value in record.fields.values()] == [str, int, bool, int, type(None)]


@pytest.mark.parametrize(
    ("name", "fields", "words"),
    [
        *[(name, {}, "cannot name an event") for name in ("", " ", "a\nb", "x" * 65, 3, None)],
        *[("hit", {key: 1}, "cannot have a field named") for key in ("", "a b", "=1", "é", "_x")],
        *[
            ("hit", {"x": value}, r"'hit'\) cannot store x=")
            for value in ([1], float("nan"), float("inf"), 2**64, b"a", "a" * 1001, "\ud800")
        ],
    ],
)
def test_a_bad_name_or_value_is_explained(name, fields, words):
    with pytest.raises(DrizzleError, match=words):
        Simulation(Quiet(), 1).world.record(name, **fields)


def test_drawing_and_measuring_may_not_record():
    class Stray(Game):
        def draw(self, world, canvas):
            world.record("drawn")

        def measure(self, world):
            world.record("measured")
            return {}

    simulation = Simulation(Stray(), 1)
    with pytest.raises(DrizzleError, match=r"'drawn'\) was called from draw"):
        simulation.scene()
    with pytest.raises(DrizzleError, match="'measured'"):
        simulation.measure(simulation.state)
