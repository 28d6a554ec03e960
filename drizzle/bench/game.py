"""How a game's score responds to latency, from simulated players in virtual time."""

import multiprocessing
import statistics
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from msgspec import structs

from drizzle.compensation.settings import Compensation
from drizzle.engine.cells import COLUMNS, ROWS, Grid
from drizzle.engine.inputs import Event, KeyEvent, PointerEvent
from drizzle.engine.player import Player
from drizzle.errors import DrizzleError, GameError
from drizzle.match.match import RunningMatch
from drizzle.match.spec import MatchSpec
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay

LATENCIES_MS = (0, 100, 200, 400, 800)
BOT, WARPED, HOLD, IDLE = PLAYERS = "bot", "bot_with_warp", "hold", "idle"


class Idle(Player):
    def see(self, grid: Grid) -> list[Event]:
        return []


class Holder(Player):
    """It holds fire down from the first frame, and never moves."""

    _has_pressed = False

    def see(self, grid: Grid) -> list[Event]:
        if self._has_pressed:
            return []
        self._has_pressed = True
        return [KeyEvent("space", True), PointerEvent(COLUMNS / 2, ROWS / 2, "left", True)]


class PlayedGame(NamedTuple):
    score: float
    duration_s: float


class Cell(NamedTuple):
    """One player's games at one latency, in the order of their seeds."""

    outcomes: Sequence[PlayedGame]

    @property
    def score(self) -> float:
        return statistics.fmean(each.score for each in self.outcomes)

    @property
    def duration_s(self) -> float:
        return statistics.median(each.duration_s for each in self.outcomes)


Responses = dict[str, dict[int, Cell]]
"""By player, and then by added round trip."""


def play_one(spec: MatchSpec, player: str, latency_ms: int) -> PlayedGame:
    try:
        match = RunningMatch(
            structs.replace(spec, compensation=Compensation(time_warp=player == WARPED))
        )
        kind = {HOLD: Holder, IDLE: Idle}.get(player) or match.game.bot or Player
        play_virtually(match, kind(spec.seed), Delay(latency_ms))
        result = match.result()
    except DrizzleError:
        raise
    except Exception:
        raise GameError(
            f"The game failed with seed {spec.seed}, played by {player} at {latency_ms} ms.\n"
            f"{traceback.format_exc()}"
        ) from None
    return PlayedGame(result.score or 0, result.duration_s or 0)


def measure_responses(
    spec: MatchSpec,
    seeds: range,
    show: Callable[[Iterator[Any], int], Iterable[Any]] = lambda outcomes, total: outcomes,
) -> Responses:
    """Every player meets the same seeds. `show` can wrap the games in a progress bar.

    The input of `hold` and `idle` is complete before the countdown ends, so latency cannot change
    their games. Those are played once for all latencies.
    """
    cells = [(player, ms) for player in (BOT, WARPED) for ms in LATENCIES_MS]
    cells += [(HOLD, 0), (IDLE, 0)]
    jobs = [(structs.replace(spec, seed=seed), *cell) for cell in cells for seed in seeds]
    pool = ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))
    try:
        outcomes = list(show(pool.map(play_one, *zip(*jobs, strict=True)), len(jobs)))
    finally:
        pool.shutdown(cancel_futures=True)
    played = {
        cell: Cell(outcomes[n * len(seeds) : (n + 1) * len(seeds)]) for n, cell in enumerate(cells)
    }
    return {
        player: {ms: played.get((player, ms), played[player, 0]) for ms in LATENCIES_MS}
        for player in PLAYERS
    }
