"""Answers for a game's pinned files, which stand at the root of the front.

Every game has the same addresses. So a browser must ask before it uses a file that it has kept, and
is told by the file's hash whether that is still the one.
"""

import unicodedata
from pathlib import Path
from urllib.parse import quote

from werkzeug import Response

from drizzle.browser_games.files import Store
from drizzle.browser_games.serving import FOREVER, content_of, is_html, page_response
from drizzle.front.exchange import Exchange, Reply
from drizzle.front.policy import Policy, shim_address

_INDEX = "index.html"
_LARGE_BYTES = 2**20


def first_address(page: str | None) -> str:
    return "/" if page in (None, _INDEX) else f"/{quote(page or '')}"


def pinned_reply(exchange: Exchange, policy: Policy) -> Reply | None:
    """None if the request is for no file that we serve."""
    served = policy.served
    files = Store(Path(served.store)).find(served.version)
    if files is None or exchange.head.method not in (b"GET", b"HEAD") or exchange.header("upgrade"):
        return None
    name = unicodedata.normalize("NFC", exchange.path.removeprefix("/"))
    if served.page is None and policy.addresses.original_of(name) is None:
        return None
    if not name:
        name = _INDEX if _INDEX in files.paths else served.page or ""
    elif name.endswith("/"):
        name += _INDEX
    elif f"{name}/{_INDEX}" in files.paths:
        return _redirect(f"/{quote(name)}/", policy)
    if name not in files.paths:
        return None
    if is_html(name):
        headers, addresses = policy.headers, policy.addresses
        page = page_response(files, name, headers, shim_address(), addresses, sandboxed=False)
        page.add_etag()  # A whole game may be in one page.
        return Reply(page.make_conditional(exchange.environ))
    response = content_of(files, name, exchange.environ, policy.headers, policy.addresses)
    # Two games of one study may both have `index.wasm`, and a browser keeps one file for an address.
    # So a large one gets an address of its own. Code stays where it is: it may look, or be rewritten.
    mark = f".pinned={files.hashes[name][:32]}"
    is_code = response.mimetype in ("text/javascript", "text/css")
    if exchange.target.endswith(mark):
        response.headers["Cache-Control"] = FOREVER
    elif files.paths[name].stat().st_size >= _LARGE_BYTES and not is_code:
        response.close()
        return _redirect(f"/{quote(name)}?{mark}", policy)
    return Reply(response, files.paths[name] if response.direct_passthrough else None)


def _redirect(address: str, policy: Policy) -> Reply:
    return Reply(Response(b"", 307, policy.headers | {"Location": address}))
