"""Finds the study's own cookie among others of its name.

Cookies ignore ports and may span a domain, so a web game can add one. It can neither read nor replace
ours, which is HttpOnly. A browser sends those with longer paths first, so ours is the last genuine one.
"""

from collections.abc import Callable

from flask import Response, request

from drizzle.front import pairs
from study_app.web.site import site


def ours(header: str, name: str, is_genuine: Callable[[str], object]) -> str | None:
    found = [value for each, value in pairs(header) if each == name][::-1]
    if len(found) > 1:
        return next(filter(is_genuine, found), found[0])
    return found[0] if found else None


def drop_outdated(response: Response) -> Response:
    """A study that has moved from its host's root to a path would go on finding its cookies there."""
    if request.script_root:
        for name in map(site().cookie_name, ("session", "participant")):
            if len(request.cookies.getlist(name)) > 1:
                response.delete_cookie(name, "/", secure=request.is_secure)
    return response
