"""What a link needs in order to make a pilot of a browser that has not logged in to the dashboard.

A pilot gets into a closed study, so a pass lasts only to the end of the next day. Within a day it
stays the same, so that a page which refreshes itself does not change under the pointer.
"""

import hmac
from datetime import timedelta

from study_app.storage.models import now
from study_app.web.site import site
from study_app.workflow.codes import derive_code


def make(days_ago: int = 0) -> str:
    return derive_code(site().secret_key, f"pilot/{now().date() - timedelta(days=days_ago)}")


def is_valid(given: str) -> bool:
    return any(hmac.compare_digest(make(days).encode(), given.encode()) for days in (0, 1))
