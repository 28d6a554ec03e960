import random
from itertools import pairwise

import pytest

from drizzle.compensation.latency_concealment import Cue, Flash
from drizzle.compensation.settings import Compensation
from drizzle.display.raster import WIDTH
from drizzle.engine.inputs import KeyEvent, PointerEvent
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.recording import flashes
from drizzle.match.spec import MatchSpec

CUE = Cue(keys=True)


def concealed(on=True, **spec):
    return RunningMatch(MatchSpec(compensation=Compensation(latency_concealment=on), **spec))


@pytest.mark.parametrize("mean_gap_ms", [30, 110, 200, 330, 600])
def test_every_press_finds_the_border_lit_but_it_flashes_at_most_three_times_a_second(mean_gap_ms):
    flash, chance, lit = Flash(CUE), random.Random(1), [False]
    for now_ms in range(20_000):
        if chance.random() < 1 / mean_gap_ms:
            flash.press(now_ms)
            assert flash.is_lit(now_ms)
        lit.append(flash.is_lit(now_ms))
    onsets = [now for now, (was, now_lit) in enumerate(pairwise(lit)) if now_lit and not was]
    assert min(fourth - first for first, fourth in zip(onsets, onsets[3:], strict=False)) > 1000


def test_the_border_is_far_under_the_area_that_counts_as_a_flash():
    # WCAG takes 341 by 256 pixels for 10 degrees, and allows a quarter. A corner is the worst place.
    assert (341 + 256) * CUE.thickness * WIDTH < 341 * 256 / 4 / 4


@pytest.mark.parametrize("sound", [False, True])
def test_the_client_gets_the_cue_and_the_click_only_if_sound_is_on(sound):
    match = concealed(sound=sound)
    assert protocol.decode_from_server(protocol.encode(match.start_message())).cue == CUE
    names = [each.name for each in match.advance() if isinstance(each, protocol.Asset)]
    assert (CUE.sound in names) == sound


def test_without_it_the_client_hears_nothing_of_it():
    match = concealed(on=False)
    sent = b"".join(map(protocol.encode, [match.start_message(), *match.advance()]))
    assert (b'"cue"' in sent, CUE.sound.encode() in sent) == (False, False)
    assert flashes(match.recording()) is None


@pytest.mark.parametrize(
    ("game", "lit"), [("saucer-shoot", [2, 3, 4, 12, 13, 14]), ("target-selection", [12, 13, 14])]
)
def test_a_replay_lights_the_frames_that_were_on_screen_at_a_press_that_the_game_takes(game, lit):
    match = concealed(game=game, countdown_ticks=0)
    while match.tick < 20:
        match.advance()
    events = {2: KeyEvent("up", True), 7: KeyEvent("up", False), 9: PointerEvent(1, 1)}
    for stamp, event in (events | {12: PointerEvent(1, 1, "left", True)}).items():
        match.receive(protocol.Input(stamp, event), 0)
    assert flashes(match.recording())[1] == lit
