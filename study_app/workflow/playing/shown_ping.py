"""The ping that a player is shown: its readings, and the record of those that were on screen.

Every client shows one reading a second from the list that is made here, and says how many it showed.
"""

import itertools
import math
import random
from statistics import fmean

from drizzle.engine import digest
from study_app.design.statuses import ParticipantStatus
from study_app.design.treatment import Treatment
from study_app.storage.database import Database
from study_app.storage.models import Attempt

# These were chosen to look like a home connection, and were not fitted to measurements.
_MEMORY = 0.6  # the correlation of one second's drift with the next one's
_DRIFT = 0.08  # its standard deviation, as a share of the level
_BURST_CHANCE, _BURST_SIZE, _BURST_LEFT = 0.1, 0.2, 0.5  # A queue fills at once, and then drains.
_SPARE = 5  # readings, for a countdown that is lengthened


def wavering(level_ms: int, seed: int, count: int) -> list[int]:
    """Whole milliseconds of at least 1, whose mean is the level. A seed gives every level one shape."""
    chance = random.Random(digest("shown ping", seed))
    drift, burst, shape = chance.gauss(0, _DRIFT), 0.0, []
    for _ in range(count):
        drift = _MEMORY * drift + chance.gauss(0, _DRIFT * math.sqrt(1 - _MEMORY**2))
        burst *= _BURST_LEFT
        if chance.random() < _BURST_CHANCE:
            burst += _BURST_SIZE * chance.uniform(0.5, 2)
        shape.append(math.exp(drift) + burst)
    scale = (level_ms - 1) / fmean(shape)
    # Rounding the running total, and not each reading, keeps the mean exact.
    totals = [round(scale * each) for each in itertools.accumulate(shape, initial=0.0)]
    return [1 + after - before for before, after in itertools.pairwise(totals)]


def readings(treatment: Treatment, seed: int) -> list[int]:
    """Those of one game, which are none if it shows no ping."""
    game, level_ms = treatment.game, treatment.told.shown_ping_ms
    count = math.ceil(game.countdown_seconds + game.session_seconds) + _SPARE
    return wavering(level_ms, seed, count) if level_ms else []


def note_shown(database: Database, attempt_id: int, count: int) -> None:
    """Its client has shown so many in all. A client that runs out of readings begins them again."""
    with database.write() as tx:
        attempt = tx.get(Attempt, attempt_id)
        if attempt is None or attempt.session.participant.status is ParticipantStatus.WITHDRAWN:
            return
        listed = readings(attempt.treatment, attempt.own_seed)
        if listed and count > (attempt.pings_shown or 0):
            shown = itertools.islice(itertools.cycle(listed), count)
            attempt.pings_shown, attempt.shown_ping_mean_ms = count, round(fmean(shown), 1)
