"""`python gently.py PACKAGE` does what `python -m PACKAGE` does, but imports at a low priority.

Imports are nearly all the work of starting a host, and must not take the processor from live
games. A process that has lowered its priority cannot raise it again. But on Linux each thread has
its own priority, so a short-lived thread lowers its own and does the imports.

This file is run by its path, because importing the `drizzle` package is already most of that work.
"""

import contextlib
import importlib
import os
import sys
import threading


def _load(name: str) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(Exception):  # The main thread imports again, and raises the error.
            os.nice(12)
            importlib.import_module(name)


if __name__ == "__main__":
    module = f"{sys.argv[1]}.__main__"
    loader = threading.Thread(target=_load, args=[module])
    loader.start()
    loader.join()
    importlib.import_module(module).main()
