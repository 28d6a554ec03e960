"""Installs what is needed and runs the tests. Options go to pytest."""

import os
import sys

from environment import ROOT, hand_over, prepare

if __name__ == "__main__":
    prepare("[dev]")
    # The tests start hundreds of processes, and each would compile the project again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The tests use every core already, and OpenBLAS would add spinning threads to each process.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.chdir(ROOT)
    hand_over("-m", "pytest", *sys.argv[1:])
