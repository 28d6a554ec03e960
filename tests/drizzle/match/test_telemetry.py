from drizzle.match.match import RunningMatch
from drizzle.match.protocol import PictureSize, Shown
from drizzle.match.spec import MatchSpec


def test_the_picture_is_recorded_at_its_smallest_during_play():
    match = RunningMatch(MatchSpec(countdown_ticks=2))
    countdown = [(100, 1), (900, 1)]
    for width, ratio in [*countdown, (1000, 1), (400, 2), (300, 3), (1000, 1)]:
        match.advance()
        match.receive(Shown(match.tick, 0, PictureSize(width, width // 2, ratio)), 0)
    found = match.telemetry.summary(0, 0, 0)
    assert (found.picture_width_px, found.picture_height_px, found.pixel_ratio) == (400, 200, 2)
