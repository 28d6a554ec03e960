import numpy as np
import pytest

from drizzle import GameObject, Solidness
from drizzle.engine import collisions
from tests.support.toys import Dot, simulate


def hits(first, second):
    simulation = simulate((Dot, first), (Dot, second))
    simulation.step()
    return [dot.hits for dot in simulation.world.all(Dot)]


def test_fast_objects_cannot_pass_through_each_other():
    assert hits({"x": 10, "vx": 2}, {"x": 13, "vx": -3.4}) == [1, 1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"x": 10, "vx": 8}, {"x": 12, "y": -7, "vy": 8}),  # the paths cross at different times
        ({"x": 10, "vx": 5}, {"x": 12, "y": 1}),  # they only touch
        ({"x": 10, "vx": 5}, {"x": 11, "vx": 5}),
        ({"x": 10}, {"x": 10, "solidness": Solidness.SPECTRAL}),
    ],
)
def test_near_misses_are_misses(first, second):
    assert hits(first, second) == [0, 0]


def test_a_bullet_hits_only_the_first_thing_in_its_path():
    class Shot(GameObject):
        sprite = "dot"
        collides_with = (Dot,)

        def on_collision(self, other):
            self.destroy()

    simulation = simulate((Dot, {"x": 8}), (Dot, {"x": 4}), (Shot, {"vx": 10}), (Shot, {"y": 5}))
    simulation.world.spawn(Shot, y=5)
    simulation.step()
    assert {dot.x: dot.hits for dot in simulation.world.all(Dot)} == {8: 0, 4: 1}
    assert len(simulation.world.all(Shot)) == 2


@pytest.mark.parametrize("seed", range(10))
def test_the_sorted_search_finds_the_same_pairs_as_testing_all(seed):
    random = np.random.default_rng(seed)

    def boxes(count):
        low = random.uniform(-60, 60, (2, count)).round(seed % 2)
        return np.concatenate((low, low + random.uniform(0.5, 9, (2, count)).round(seed % 2)))

    ours, theirs = boxes(150), boxes(300)
    expected = sorted(zip(*collisions._all_pairs(ours, theirs), strict=True))
    assert expected
    assert sorted(zip(*collisions._neighbours(ours, theirs), strict=True)) == expected
