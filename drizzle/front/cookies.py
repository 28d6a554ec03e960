"""Keeps a game's cookies apart from all others on its host, the study's among them.

Cookies ignore ports. So in the browser each of a game's has a prefix before its name, which the game
never sees: this module takes it off for the game's server, and `web/shim/cookies.js` for its scripts.
Each is kept at the path `/`, so that the next trial's first request shows all that must be cleared.
"""

from collections.abc import Iterator
from urllib.parse import urlsplit

_KEPT = ("expires", "max-age", "httponly")  # Where a cookie goes is for us to say.


def pairs(header: str) -> Iterator[tuple[str, str]]:
    """Quotes mean nothing here, as in a browser, so one cookie's value cannot swallow the next."""
    for each in header.split(";"):
        name, _, value = each.strip().partition("=")
        yield name, value


class Jar:
    def __init__(self, origin: str) -> None:
        parts = urlsplit(origin)
        self._prefix = f"drizzle_game_{parts.port or ''}_"
        # Over https, the games' host may be of another site than the study's.
        reach = "Secure; SameSite=None; Partitioned" if parts.scheme == "https" else "SameSite=Lax"
        self._scope = f"Path=/; {reach}"

    def ours(self, name: str, value: str) -> str:
        """A `Set-Cookie` that no script can read or replace."""
        return f"{name}={value}; HttpOnly; {self._scope}"

    def for_server(self, header: str) -> str:
        """The game's own cookies in a `Cookie` header."""
        return "; ".join(f"{name.removeprefix(self._prefix)}={v}" for name, v in self._own(header))

    def for_browser(self, set_cookie: str) -> str:
        pair, *attributes = (each.strip() for each in set_cookie.split(";"))
        kept = [each for each in attributes if each.partition("=")[0].strip().lower() in _KEPT]
        return "; ".join([self._prefix + (pair if "=" in pair else f"={pair}"), *kept, self._scope])

    def emptying(self, header: str) -> list[str]:
        """A `Set-Cookie` that removes each of the game's cookies in a `Cookie` header."""
        return [f"{name}=; Max-Age=0; {self._scope}" for name, _ in self._own(header)]

    def _own(self, header: str) -> list[tuple[str, str]]:
        return [pair for pair in pairs(header) if pair[0].startswith(self._prefix)]
