"""Takes up unfinished erasures while the study runs.

It has a thread of its own, because rewriting a large backup must not hold up the games.
"""

import contextlib
import logging
import threading

import sqlalchemy as sa

from drizzle import DrizzleError
from study_app.storage.database import Database
from study_app.workflow.people import erasure

_EVERY_S = 5

_log = logging.getLogger(__name__)


def keep_erasing(database: Database, stop: threading.Event) -> None:
    said: set[str] = set()
    while not stop.is_set():
        # The orchestrator's own loop reports these.
        with contextlib.suppress(sa.exc.DBAPIError, OSError, DrizzleError):
            left = {str(each) for each in erasure.finish(database)}
            for text in sorted(left - said):
                _log.warning("%s", text)
            said = left
        stop.wait(_EVERY_S)
