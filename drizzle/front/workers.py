"""Answers for the loader through which the shim starts each of a game's workers.

The loader has the worker's own address with a mark at its end, so that the worker finds its files
where it expects them. It runs our watcher and then the worker (web/shim/start/workers.js).
"""

import json
import re

from drizzle.browser_games.links.addresses import Addresses
from drizzle.browser_games.shim import worker_source

_WATCHER = "/.worker.js"
_MARKED = re.compile(r"(/(?![/\\]).*)[?&]\.worker=(classic|module)")


def worker_script(target: str, addresses: Addresses) -> str | None:
    """None if the request is for neither a loader nor the watcher."""
    if target == _WATCHER:
        named = {"copies": dict(addresses.copies), "server_names": addresses.server_names}
        return f"self.drizzleNamed = {json.dumps(named)};\n{worker_source()}"
    marked = _MARKED.fullmatch(target)
    if marked is None:
        return None
    line = "import {};\n" if marked[2] == "module" else "importScripts({});\n"
    return "".join(line.format(json.dumps(each)) for each in (_WATCHER, marked[1]))
