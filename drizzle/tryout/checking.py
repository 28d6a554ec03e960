"""Plays a web game for a moment in a browser with no window, and says how that went."""

import itertools
import math
import queue
import time
from typing import NamedTuple

from msgspec import structs

from drizzle.browser_games import PlayLog
from drizzle.errors import GameError
from drizzle.match.result import Ending, Reason, Result
from drizzle.tryout.headless import HEIGHT, WIDTH, HeadlessBrowser, Key, headless
from drizzle.tryout.site import PlaySite
from drizzle.tryout.stage import WebGame, open_stage

_PLAY_S, _LONGEST_S, _STEP_S = 3, 180, 0.1
_KEYS = (
    Key("ArrowRight", "ArrowRight", 39, "\ue014"),
    Key(" ", "Space", 32, " "),
    Key("ArrowUp", "ArrowUp", 38, "\ue013"),
    Key("Enter", "Enter", 13, "\ue006"),
    Key("a", "KeyA", 65, "a"),
)
_PLACES = ((0.5, 0.5), (0.1, 0.1), (0.5, 0.65), (0.5, 0.35), (0.04, 0.03))  # as shares of the frame


class Checked(NamedTuple):
    findings: list[str]
    failure: str | None


def check_play(game: WebGame, program: str) -> Checked:
    """`program` is the browser's."""
    # Its server is told the whole time limit, so that one with a clock of its own does not end first.
    server = game.server and game.server._replace(values=game.server.values_for(game.spec))
    players = game.spec.people
    # The seats get their input in turn.
    game = game._replace(spec=structs.replace(game.spec, seconds=_PLAY_S * players), server=server)
    ends: queue.SimpleQueue[tuple[int, PlayLog, Result]] = queue.SimpleQueue()
    with open_stage() as stage:
        site = PlaySite(stage, lambda: game, lambda *end: ends.put(end), players)
        with site.serving() as url, headless(program) as browser:
            browser.open(f"{url}?check")
            deadline = time.monotonic() + _LONGEST_S
            for step, seat in ((step, seat) for step in itertools.count() for seat in site.notes):
                if ends.qsize() == players:
                    break
                if site.refusal or time.monotonic() > deadline:
                    raise GameError(site.refusal or f"It had not been played after {_LONGEST_S} s.")
                if "shown" in site.notes[seat]:
                    _give_input(browser, step, seat, players)
                time.sleep(_STEP_S)
    return _of_all(game, sorted(ends.get() for _ in range(players)), site.notes)


def _of_all(
    game: WebGame, ends: list[tuple[int, PlayLog, Result]], notes: dict[int, set[str]]
) -> Checked:
    findings, failures = [], []
    for seat, log, result in ends:
        named = f"Seat {seat}: " if len(ends) > 1 else ""
        findings += [named + each for each in _findings(log, result, notes[seat])]
        failure = _failure(game, log, result, notes[seat])
        if failure:
            failures.append((result.reason == Reason.OTHER_SEAT, named + failure))
    return Checked(findings, min(failures)[1] if failures else None)


def _give_input(browser: HeadlessBrowser, step: int, seat: int, players: int) -> None:
    """The click gives the seat the keyboard. A key is held, since a game may look only once a frame."""
    key = _KEYS[step % len(_KEYS)]
    browser.click(*_on_page(_PLACES[step % len(_PLACES)], seat, players))
    time.sleep(_STEP_S / 2)
    browser.key(key, is_down=True)
    time.sleep(_STEP_S)
    browser.key(key, is_down=False)


def _on_page(place: tuple[float, float], seat: int, players: int) -> tuple[int, int]:
    """Where a place in a seat's frame is, in the grid that site.html centres on the page."""
    columns = math.ceil(math.sqrt(players))
    spare_rows = columns - math.ceil(players / columns)
    row, column = divmod(seat - 1, columns)
    x, y = column + place[0], spare_rows / 2 + row + place[1]
    return round(x * WIDTH / columns), round(y * HEIGHT / columns)


def _findings(log: PlayLog, result: Result, notes: set[str]) -> list[str]:
    load_s = result.measurements.load_s
    lines = ["It drew." if log.drew else "It did not draw."]
    if log.started and load_s is not None:
        lines.append(f"Its clock started after {load_s:.1f} s.")
    if "heard" in notes:
        lines.append("It took input.")
    elif "listens" in notes and "shown" in notes:
        lines.append("It listens for input, but took none of the keys and clicks that were tried.")
    else:
        lines.append("It took no input.")
    if log.delayed_sounds is not None:
        lines += _of_sound(log.delayed_sounds, log.undelayed_sounds)
    if log.reached_server is not None:
        lines.append(f"It {'reached' if log.reached_server else 'did not reach'} its server.")
    lines += [f"It could not load {each}" for each in log.missing]
    lines += [
        f"It could not load {each}, from another host, which is blocked." for each in log.blocked
    ]
    if not (log.missing or log.blocked):
        lines.append("Nothing failed to load.")
    if log.errors and result.status is Ending.COMPLETED:
        lines.append(f"It threw an error during play: {log.detail}")
    return lines


def _of_sound(delayed: int, undelayed: int) -> list[str]:
    lines = ["It made sound, which audio_lag_ms delays."] if delayed else []
    if undelayed:
        lines.append("It made sound that cannot be delayed, such as speech. That will be flagged.")
    return lines or [
        "It made no sound in these few seconds. If it has none, audio_lag_ms changes nothing. "
        "Listen to it with `drizzle play --audio-lag 300`."
    ]


def _failure(game: WebGame, log: PlayLog, result: Result, notes: set[str]) -> str | None:
    if result.reason == Reason.CLOSED and "shown" in notes and not log.started:
        awaited = "call drizzle.ready()" if game.spec.start == "ready" else "draw a game"
        return (
            f"Its clock never started, because it did not {awaited}. If it has a menu that only a "
            "person can get through, try it with `drizzle play`."
        )
    if result.status is not Ending.COMPLETED:
        return f"{result.detail} ({result.reason})".strip()
    if not notes & {"listens", "heard"}:
        return "It listens for no key, pointer or gamepad, so nobody could play it."
    return None
