"""Writes `tests/released/VERSION`: a small study that every later version must open.

Run it once for a release that changes a stored format. Its participants are simulated: one plays
live games, one passes over a browser game, and the others try each game and technique in virtual time.
"""

import contextlib
import re
import shutil
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path

from scripts.environment import ROOT
from scripts.served import Served, command
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.workflow.experimenter import changes
from study_app.workflow.people import enrolment

_GAME = "[game]\npractice_seconds = 0\nsession_seconds = 3\n"
LIVE = """
[check]
[design.factors]
latency_ms = [100]
time_warp = [false, true]
[game]
practice_seconds = 1
session_seconds = 3
[network]
latency = "total"
[[questions.before]]
name = "devices"
text = "Which do you own?"
type = "multiple"
choices = ["Téléphone", "=PC"]
[[questions.end]]
name = "hours"
text = "Hours a week?"
type = "number"
"""
IN_BROWSER = f'[design.factors]\ninput_lag_ms = [50]\n{_GAME}name = "pointing"\n'
VIRTUAL = [
    "[design.factors]\nlatency_ms = 200\njitter_ms = 40\ntime_warp = true\nwarp_limit_ms = 150\n"
    "warp_adaptive = true\ntime_delay_ms = 100\naim_assist = 0.5\n"
    f'weapon = ["projectile", "hitscan"]\n{_GAME}rules = "thesis"',
    f'[design.factors]\nlatency_ms = 100\ntime_warp = true\n{_GAME}name = "target-selection"',
    "[design]\ntrials = 2\n[design.factors]\nlatency_ms = 50\nspike_ms = 200\nspike_every_s = 1\n"
    f"input_lag_ms = 40\nframe_cap_fps = 15\nattribute_scaling = 1\n{_GAME}",
    f'[design.factors]\nlatency_ms = [0, 200]\n{_GAME}name = "catch.py"',
]


def fill(folder: StudyFolder) -> None:
    with contextlib.closing(Served(folder, sys.stderr.buffer, LIVE)) as served:
        time.sleep(10)
        for study in (LIVE, IN_BROWSER):
            folder.study_file.write_text(study, "utf-8")
            command(folder, "rehearse", "--participants", 1, "--url", served.url)
    tutorial = (ROOT / "docs/guides/your-game.md").read_text("utf-8")
    [game] = re.findall("```python\n(.*?)```", tutorial, re.DOTALL)
    (folder.path / "catch.py").write_text(game, "utf-8")
    for study in VIRTUAL:
        folder.study_file.write_text(study + "\n", "utf-8")
        command(folder, "simulate", "--participants", 1)
    with Database(folder) as database:
        enrolment.enrol(database, load_plan(folder).study, "unfinished", Kind.SIMULATED)
        changes.write_notes(database, 1, "Two lines,\nand an accent: é")
        changes.exclude(database, 2, "To have an exclusion.")


def main() -> None:
    target = ROOT / "tests" / "released" / metadata.version("drizzle-study")
    if target.exists():
        sys.exit(f"{target} exists. A released study is never rewritten.")
    with tempfile.TemporaryDirectory() as path:
        folder = StudyFolder(Path(path))
        fill(folder)
        folder.key_file.unlink()
        shutil.copytree(path, target / "study", ignore=shutil.ignore_patterns("run", "log.txt"))
        command(folder, "backup", target / "backup.zip")
        package = ("--kind", "simulated", "--format", "package")
        command(folder, "export-results", *package, "--output", target / "export.zip")


if __name__ == "__main__":
    main()
