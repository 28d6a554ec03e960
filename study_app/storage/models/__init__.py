"""The tables. Factors and answers are data, so a new one needs no migration.

A UNIQUE constraint stands behind everything that may happen only once.
"""

from study_app.storage.models.base import Base, now
from study_app.storage.models.participants import Answer, Change, Participant, Party
from study_app.storage.models.presence import Presence
from study_app.storage.models.sessions import VIRTUAL_BACKEND, Attempt, Match, Session
from study_app.storage.models.study import Decline, FormerBrowser, StudySetting, Version
from study_app.storage.models.visits import Visit
