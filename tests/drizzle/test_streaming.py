import functools
import json
import socket
from urllib.parse import urlsplit

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st
from websockets.sync.client import connect

from drizzle.bench.bitrate import bitrate, held_game_bitrate
from drizzle.commands import main
from drizzle.compensation.settings import Compensation
from drizzle.compensation.synctest import random_input
from drizzle.errors import ProtocolError
from drizzle.games.saucer_shoot.bot import SaucerBot
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.spec import MatchSpec
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from drizzle.streaming import MODES
from tests.support.games import hosted
from tests.support.toys import Everything

EXACT = ("graphics", "characters", "sprites")


@settings(max_examples=12)
@given(st.integers(0, 999), st.integers(0, 20), st.sets(st.integers(1, 70)), st.booleans())
def test_drawing_commands_decode_to_exactly_the_servers_frame(seed, late, skipped, toy):
    match = RunningMatch(
        MatchSpec(seed=seed, compensation=Compensation(time_warp=True), countdown_ticks=2),
        Everything() if toy else None,
    )
    codecs = [(MODES[name].encoder(), MODES[name].decoder()) for name in EXACT]
    while match.tick < 80:
        for event in random_input(seed, match.tick):
            match.receive(protocol.Input(match.tick - late, event), 0)
        match.advance()
        scene = match.scene()
        for encoder, decoder in codecs * (match.tick not in skipped):
            assert (decoder.decode(encoder.encode(scene)) == scene.grid()).all()
    assert bool(match.telemetry.rollback_depths) == (late > 0)


@functools.cache
def first_frame(mode):
    return RunningMatch(MatchSpec(streaming=mode)).advance()[0].payload


@pytest.mark.parametrize("mode", MODES)
@settings(max_examples=25)
@given(place=st.integers(0, 900), junk=st.binary(max_size=6), cut=st.booleans())
@example(place=0, junk=b"", cut=False)
def test_a_damaged_frame_is_a_picture_or_a_protocol_error(mode, place, junk, cut):
    payload = first_frame(mode)
    damaged = payload[:place] + junk + (b"" if cut else payload[place + len(junk) :])
    try:
        picture = MODES[mode].decoder().decode(damaged)
    except ProtocolError:
        assert damaged != payload
    else:
        assert picture.shape == ((24, 80) if mode in EXACT else (768, 1040, 3))


@pytest.mark.parametrize("mode", MODES)
def test_a_frame_that_was_cut_short_is_refused(mode):
    with pytest.raises(ProtocolError):
        MODES[mode].decoder().decode(first_frame(mode)[:25])


def test_the_bitrate_targets_hold():
    """Bytes and decibels, which no machine's speed changes."""
    rates = {mode: held_game_bitrate(mode, 20, seconds=4) for mode in MODES}
    kbps = {mode: rate.kbps for mode, rate in rates.items()}
    assert (rates["graphics"].objects, rates["graphics"].characters) == pytest.approx(
        (20, 200), rel=0.1
    )
    assert kbps["graphics"] <= min(32, kbps["characters"] / 8)
    assert kbps["sprites"] <= min(10, kbps["characters"] / 25)
    assert (kbps["video"] <= 760, kbps["image"] <= 7950) == (True, True)
    assert min(rates["video"].psnr_db, rates["image"].psnr_db) >= 34


def payload_sizes(stream):
    """The size of each binary message that a WebSocket server sent, as it travelled."""
    at = stream.index(b"\r\n\r\n") + 4
    while at < len(stream):
        is_binary, size = stream[at] & 15 == 2, stream[at + 1]
        extra = {126: 2, 127: 8}.get(size, 0)
        size = int.from_bytes(stream[at + 2 : at + 2 + extra]) if extra else size
        at += 2 + extra + size
        if is_binary:
            yield size


@pytest.mark.parametrize("mode", ["graphics", "image"])
def test_the_benchmark_agrees_with_bytes_counted_on_a_live_connection(tmp_path, mode):
    """Bytes are counted by message, so it does not matter when they were read from the socket."""
    stream, messages = bytearray(), []

    class Tapped(socket.socket):
        def recv(self, size):
            stream.extend(data := super().recv(size))
            return data

    game = {"streaming": mode, "limit_ticks": 30, "countdown_ticks": 20, "seed": 3}
    with hosted(tmp_path, Delay(0), **game) as url, Tapped() as sock:
        sock.connect(("127.0.0.1", urlsplit(url).port))
        with connect(url, sock=sock, max_queue=None) as client:
            tick = None
            while tick != 30:
                messages.append(message := protocol.decode_from_server(client.recv(30)))
                if isinstance(message, protocol.Frame):
                    client.send(protocol.encode(protocol.Shown(tick := message.tick)))
                elif isinstance(message, protocol.Echo):
                    client.send(protocol.encode(message))
    live_bytes = sum(
        size
        for message, size in zip(messages, payload_sizes(stream), strict=False)
        if isinstance(message, protocol.Frame) and message.tick > 0
    )
    benchmark = bitrate(RunningMatch(MatchSpec(**game)), None, ticks=30).kbps
    assert live_bytes * 8 / 1000 == pytest.approx(benchmark, rel=0.15)


def test_the_bot_can_play_from_pictures():
    def score(mode):
        match = RunningMatch(MatchSpec(streaming=mode, limit_ticks=200, countdown_ticks=0, seed=2))
        play_virtually(match, SaucerBot(1), Delay(0))
        return match.result().score

    assert score("image") == score("graphics") > 20


@pytest.mark.parametrize("scene", ["screen", "world"])
def test_the_load_benchmark_keeps_its_objects_colliding_and_rolls_back_every_frame(
    scene, monkeypatch, tmp_path
):
    monkeypatch.setattr("drizzle.bench.baseline._BUDGET_S", 0)
    options = f"bench load --objects 400 --frames 20 --scene {scene} --json --figures".split()
    load = json.loads(
        CliRunner().invoke(main, [*options, str(tmp_path)], catch_exceptions=False).stdout
    )
    assert (load["objects"], load["rollback_depth"], load["collisions_per_tick"] > 0) == (
        400,
        6,
        True,
    )
    assert load["in_view"] > 380 if scene == "screen" else load["in_view"] < 45
    total, *parts = load["frame_ms"].values()
    assert 0 < np.min(parts) < sum(parts) <= total + 0.01
    assert (tmp_path / f"load-{scene}.png").exists()
