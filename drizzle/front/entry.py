"""The page by which a frame enters: it takes the ticket as a cookie, and clears the last trial's storage."""

import json
from functools import cache
from pathlib import Path

from werkzeug import Response

from drizzle.front.exchange import Exchange, Reply
from drizzle.front.pinned import first_address
from drizzle.front.policy import Policy


@cache
def _page() -> str:
    return Path(__file__).with_suffix(".html").read_text("utf-8")


def entry_reply(exchange: Exchange, policy: Policy, cookie_name: str, ticket: str) -> Reply:
    page = _page().replace("FIRST_ADDRESS", json.dumps(first_address(policy.served.page)))
    page = page.replace("SAMPLE_COOKIE", json.dumps(policy.jar.for_browser("entered=1")))
    headers = {
        "Cache-Control": "no-store",
        "Clear-Site-Data": '"storage"',  # "cookies" would clear the study's too.
        "Referrer-Policy": "no-referrer",  # The game is not to learn the ticket.
    }
    response = Response(page, headers=policy.headers | headers, mimetype="text/html")
    for cookie in (
        *policy.jar.emptying(exchange.header("cookie")),
        policy.jar.ours(cookie_name, ticket),
    ):
        response.headers.add("Set-Cookie", cookie)
    return Reply(response)
