"""Where this browser reaches the gateway, and what it reports of its way there."""

import re
from urllib.parse import quote

from flask import abort, request

from drizzle.network import address
from study_app.design.wording.words import N_
from study_app.web.site import site

_HOST = re.compile(r"\[([0-9a-fA-F:.]+)\](?::\d+)?|([\w.-]+)(?::\d+)?", re.ASCII)
_LARGEST_READING = 100_000


def host_name() -> str:
    """The host as this browser names it, without a port."""
    if not (named := _HOST.fullmatch(request.host)):
        abort(400, N_("The address of this page is not valid."))
    return (named[1] or named[2]).lower()


def game_origin() -> str:
    """Also restarts the orchestrator if it has died, which ends the attempts that died with it."""
    gateway = site().keeper.ensure()
    name = host_name()
    if site().reach.behind_proxy:
        scheme = "wss" if request.is_secure else "ws"
        return f"{scheme}://{request.host}{quote(request.script_root)}/socket"
    host = name if gateway.host in ("0.0.0.0", "::") else gateway.host
    return f"ws://{address(host, gateway.port)}"


def reading(name: str) -> float | None:
    """A figure that the page's script put in the form; None unless it is a plausible one."""
    value = request.form.get(name, type=float)
    return value if value is not None and 0 <= value <= _LARGEST_READING else None
