"""The examples in docs/internals/extending.md are added to a copy of the package, and a study uses them."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.studies import write_study

ROOT = Path(__file__).parents[3]
WALK = """
from study_app import create_app
from tests.support.actors import DEMOGRAPHICS, Visitor
from tests.support.studies import run
from tests.support.transports import AppTransport

person = Visitor(AppTransport(create_app())).opens("/").consents().submits(**DEMOGRAPHICS)
assert (person.step, "close other programs" in person.html) == ("settle", True)
assert person.submits().step == "instructions"
assert "demographics, settle, instructions" in run("check").stdout
run("simulate", "--participants", 1)
print("-----" + run("export-results", "--kind", "simulated").stdout)
"""


@pytest.mark.system
def test_a_new_order_and_a_new_kind_of_step_are_one_file_each(folder, tmp_path):
    copy = tmp_path / "copy"
    for package in ("study_app", "migrations"):
        shutil.copytree(ROOT / package, copy / package)
    docs = (ROOT / "docs/internals/extending.md").read_text("utf-8")
    examples = re.findall(r"```python\n# (study_app/\S+)\n(.*?)```", docs, re.DOTALL)
    assert len(examples) == 2
    for path, source in examples:
        (copy / path).write_text(source, "utf-8")
    write_study(folder, "latency_ms = [50, 0, 100]", "[design]\norder = 'backwards'")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (copy, ROOT)))}
    done = subprocess.run(
        [sys.executable, "-P", "-c", WALK], env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    rows = csv.DictReader(io.StringIO(done.stdout.split("-----")[1]))
    assert [row["latency_ms"] for row in rows] == ["100", "0", "50"]
