import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "faults.py"


@pytest.mark.system
def test_a_study_comes_through_kills_and_a_full_disk(namespace):
    command = [sys.executable, SCRIPT, "--isolated", "--kills", "6"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
