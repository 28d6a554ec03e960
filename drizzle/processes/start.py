"""`python start.py MODULE` does what `python -m MODULE` does, but its imports cost less.

They are nearly all the work of starting a child, and make little garbage. So the collector is off
until the child makes its `Parent`.

With `--gently`, the imports do not take the processor from live games. A process that has lowered
its priority cannot raise it again. But on Linux each thread has its own priority, so a short-lived
thread lowers its own and does the imports.

This file is run by its path, because importing the `drizzle` package is already most of that work.
"""

import contextlib
import gc
import importlib
import os
import runpy
import sys
import threading


def _load(name: str) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(Exception):  # The main thread imports again, and raises the error.
            os.nice(12)
            importlib.import_module(name)


def _run_gently(package: str) -> None:
    module = f"{package}.__main__"
    loader = threading.Thread(target=_load, args=[module])
    loader.start()
    loader.join()
    importlib.import_module(module).main()


if __name__ == "__main__":
    gc.disable()
    if "--gently" in sys.argv:
        _run_gently(sys.argv[1])
    else:
        runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
