"""Run a command under a cap on its memory and CPU time, to show that a refusal is quick.

The cap is on CPU time, not on the clock, so a busy machine does not fail a test. A command that
passes a cap dies of a MemoryError or a signal, which no test mistakes for a refusal. Linux
enforces both caps, macOS only that on CPU time, and Windows neither; a generous timeout stops a
command that hangs on any of them.
"""

import os
import subprocess
import sys
from functools import partial

# Each thread of NumPy's linear algebra, and each of glibc's arenas, reserves address space, so
# without these what fits under the cap would depend on the number of cores.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def capped(args, cwd=None, *, memory_mb=1500, cpu_s=30, timeout_s=240):
    """Run ``args``, such as ``[sys.executable, "-m", ...]``, and return its CompletedProcess."""
    return subprocess.run(
        [str(arg) for arg in args],
        cwd=cwd,
        env=os.environ | _ONE_THREAD | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout_s,
        check=False,
        preexec_fn=None if sys.platform == "win32" else partial(_cap, memory_mb, cpu_s),
    )


def _cap(memory_mb, cpu_s):
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_s, cpu_s))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (memory_mb * 2**20, memory_mb * 2**20))
