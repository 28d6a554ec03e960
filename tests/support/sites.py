"""Laptops that run one study with no network between them."""

import os
import shutil
from unittest.mock import patch

from study_app.design.compiling.studyfile import load_plan
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.workflow.people import enrolment
from study_app.workflow.playing import attempts, matches
from study_app.workflow.procedure import progress
from tests.support.actors import COMPLETED
from tests.support.studies import exported, run, write_study

PLAIN = "on_withdrawal = 'erase'\n[questions]\nstandard = []"


class Laptop:
    def __init__(self, path, site, seed_from=None, factors="latency_ms = [0, 100]", more=PLAIN):
        self.folder = StudyFolder(path).create()
        write_study(self.folder, factors, f"site = '{site}'\n" * bool(site) + more)
        if seed_from and not self.folder.has_data:
            shutil.copy(seed_from, self.folder.sqlite_file)
        self.database = Database(self.folder)
        self.environment = os.environ | {"DRIZZLE_INSTANCE": str(path)}
        self._backups = 0

    def run(self, *arguments):
        with patch.dict("os.environ", DRIZZLE_INSTANCE=str(self.folder.path)):
            return run(*arguments)

    def table(self, name="participants", *options):
        with patch.dict("os.environ", DRIZZLE_INSTANCE=str(self.folder.path)):
            return exported("--table", name, *options)

    def column(self, name):
        return {row["participant"]: row[name] for row in self.table()}

    def enrols(self, token, games=2, **more):
        """Each game leaves a file that has their token. Returns their id."""
        person = enrolment.enrol(self.database, load_plan(self.folder).study, token, **more)
        progress.submit_page(self.database, token, "instructions", None, lambda _: {})
        for position in range(1, games + 1):
            self.plays(person, position, token)
        return person

    def plays(self, person, position, text):
        launch = matches.request(self.database, person, position)
        launch.folder.mkdir(parents=True, exist_ok=True)
        (launch.folder / "log.txt").write_text(text, "utf-8")
        attempts.record(self.database, launch.id, COMPLETED)

    def backup(self):
        self._backups += 1
        path = self.folder.path.with_name(f"{self.folder.path.name}-{self._backups}.zip")
        assert self.run("backup", path).exit_code == 0
        return path

    def merges(self, backup, *options):
        result = self.run("merge", backup, *options)
        assert result.exit_code == 0, result.output
        return result.output

    def refuses(self, backup, *options):
        result = self.run("merge", backup, *options)
        assert result.exit_code == 1, result.output
        return result.stderr

    def files(self):
        paths = (each for each in self.folder.attempts.rglob("*") if each.is_file())
        return {e.relative_to(self.folder.attempts).as_posix(): e.read_bytes() for e in paths}
