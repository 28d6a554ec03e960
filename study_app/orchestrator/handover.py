"""Passes the turn from each game to the chained one that waits behind it."""

import time
from collections.abc import Sequence

from study_app.orchestrator.manual_run import ManualRun
from study_app.orchestrator.run import Run
from study_app.orchestrator.web_run import WebRun
from study_app.storage.database import Database
from study_app.workflow.playing import matches

_REMEMBERED_S = 600


class Handovers:
    def __init__(self, database: Database) -> None:
        self._database = database
        # By match. A game's processes may be gone by the time that a late follower needs this.
        self._ended_at: dict[int, float] = {}

    def poll(self, runs: Sequence[Run | WebRun | ManualRun]) -> None:
        since = time.time() - _REMEMBERED_S
        self._ended_at = {key: at for key, at in self._ended_at.items() if at > since}
        self._ended_at |= {run.match_id: run.ended_at for run in runs if run.ended_at}
        chained = (run for run in runs if not isinstance(run, ManualRun))
        if not (held := {run.follows: run for run in chained if run.follows and run.held}):
            return
        # Other games are recorded after their closing frames, or a page could move on sooner in
        # one condition than in another. Here it is the next game's server that keeps the time.
        for run in runs:
            if run.match_id in held and run.ended_at:
                run.record()
        live = matches.live_statuses(self._database)
        for last_id, run in held.items():
            if last_id not in live and run.match_id in live:
                run.release(self._ended_at.get(last_id))


def places_taken(runs: Sequence[Run | WebRun | ManualRun]) -> int:
    """A chained game shares the place of the game before it."""
    running = {run.match_id for run in runs}
    return sum(run.follows not in running for run in runs)
