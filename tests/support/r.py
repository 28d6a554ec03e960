"""Runs R."""

import subprocess


def in_r(*arguments, cwd=None):
    done = subprocess.run(
        ["Rscript", *arguments], capture_output=True, encoding="utf-8", cwd=cwd, timeout=300
    )
    assert (done.returncode, "Error" in done.stderr) == (0, False), done.stderr
    return done.stdout
