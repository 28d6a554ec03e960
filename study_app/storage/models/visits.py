"""What is kept of each time that a participant comes. It is stored with them, as JSON."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class Visit(Struct, frozen=True):
    began_at: datetime
    ended_at: datetime | None = None
    link_details: dict[str, str] = {}  # if they came by a link that no earlier visit had
    checks: list[dict[str, Any]] = []  # its tries at the check, once the next visit has begun
