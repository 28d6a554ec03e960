"""Who a browser is. A random token in a cookie ties it to at most one participant.

Invariants:
- A browser that has a participant changes hands only on a POST, so only by a click.
- Whenever it does, it gets a new token and an empty session, and so every open form stops working.
- A page names the token that it was shown to by a *mark*, in its address and its forms. A request
  with another token's mark is never served.
"""

import hmac
import secrets

import msgspec
from flask import Response, after_this_request, g, request, session

from study_app.design.joining.recruitment import RecruitLink
from study_app.design.statuses import Kind
from study_app.web import cookies
from study_app.web.site import site
from study_app.workflow import lookup

_A_YEAR_S = 365 * 24 * 3600
_MOST_EARLIER = 5


def token() -> str | None:
    known = g.__dict__  # Each use of `g` costs a look-up, and a page asks for every link.
    if "token" not in known:
        header, name = request.headers.get("Cookie", ""), site().cookie_name("participant")
        known["token"] = cookies.ours(header, name, _is_enrolled) or _adopt_token()
    found: str | None = known["token"]
    return found


def _is_enrolled(token: str) -> bool:
    with site().database.read() as tx:
        return lookup.find(tx, token) is not None


def _adopt_token() -> str | None:
    """A token from when the study's folder was elsewhere, and so its cookie had another name.
    It counts only if it is a participant's of this study."""
    family = site().cookie_family("participant")
    for name, found in request.cookies.items():
        if name.startswith(family) and _is_enrolled(found):
            give_token(found)
            return found
    return None


def mark() -> str:
    """It tells nothing of the token, so it is safe in an address."""
    return lookup.token_hash(f"mark/{token()}")[:10]


def new_token() -> str:
    return secrets.token_urlsafe(32)


def repeatable_token(about: str) -> str:
    """A new token that is the same if this browser sends the form twice. After a double click it
    keeps only the second reply, which must then give what the first one gave."""
    message = f"token/{session['csrf_token']}/{about}"
    return hmac.new(site().secret_key.encode(), message.encode(), "sha256").hexdigest()


def give_token(new: str | None = None) -> None:
    g.token = new or new_token()

    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            site().cookie_name("participant"),
            g.token,
            max_age=_A_YEAR_S,
            path=request.script_root or "/",
            secure=request.is_secure,
            httponly=True,
            samesite="Lax",
        )
        return response


def kind() -> Kind:
    """What this browser would enrol as."""
    return Kind(session.get("kind", Kind.REAL))


def link() -> RecruitLink | None:
    """The recruitment link that this browser came by."""
    return msgspec.convert(session.get("link"), RecruitLink | None)


def shows(genuine: RecruitLink) -> None:
    """Note a link that was found genuine. The browser may still be someone else's."""
    session["shown"] = msgspec.to_builtins(genuine)


def has_shown(as_kind: Kind, found: RecruitLink) -> bool:
    is_own = (as_kind, found) == (kind(), link())
    return is_own or session.get("shown") == msgspec.to_builtins(found)


def returns_by(found: RecruitLink) -> None:
    """Note the link that someone came back by. Its ids are stored if they then begin a visit."""
    session["returning"] = msgspec.to_builtins(found)


def returning_link() -> RecruitLink | None:
    return msgspec.convert(session.get("returning"), RecruitLink | None)


def declines() -> None:
    """The browser stays theirs, with its kind and its link, so that they can go back and agree."""
    session["declined"] = True


def begins() -> None:
    """After a refusal, only a link can say that this is the same person."""
    if session.pop("declined", False) and not link():
        give_token()


def earlier_tokens() -> list[str]:
    """The tokens that this browser had before it followed other recruits' links."""
    return list(session.get("earlier", ()))


def start_clean(
    new: str | None = None,
    kind: Kind = Kind.REAL,
    link: RecruitLink | None = None,
    *,
    by_link: bool = False,
) -> None:
    """Hand the browser to the next person: with a new token, a locked dashboard and no open form.

    After a link it remembers the token that it had, so that the earlier link still works here.
    """
    earlier = [*earlier_tokens(), token()][-_MOST_EARLIER:] if by_link and token() else []
    session.clear()
    g.pop("csrf_token", None)
    session.update(kind=kind.value, link=msgspec.to_builtins(link), earlier=earlier)
    give_token(new)
