"""Each folder here was written by a release. Never change one.

`0.1.0` and `0.2.0` come from `scripts/upkeep/freeze_study.py`. `0.1.0-half-way` was written by 0.1.0, through
its pages, with bots playing the games. It is a Prolific study with four conditions: P001 and P002 have
finished, P003 has yet to rate their third session, P004 has only consented, and P005 was erased.
`cookies.json` has the browsers of P003 and P004.
"""

import csv
import gzip
import hashlib
import io
import json
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pytest
import sqlalchemy as sa

from drizzle.match.match import RunningMatch
from study_app.design.kinds.browser import BrowserGame
from study_app.storage.database import Database
from study_app.storage.models import Attempt, Participant
from tests.support.actors import DEMOGRAPHICS, prolific_link
from tests.support.studies import replays, run, stored

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/study"))

HALF_WAY = Path(__file__).parent / "0.1.0-half-way"

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def tables(package):
    with zipfile.ZipFile(package) as archive:
        texts = {
            name: archive.read(f"{name}.csv").decode("utf-8-sig")
            for name in ("sessions", "attempts", "participants", "versions")
        }
    return {
        name: list(csv.DictReader(io.StringIO(text, newline=""))) for name, text in texts.items()
    }


def assert_whole(folder, release):
    """A later version may add columns, and must change no cell."""
    package = folder.path.parent / "now.zip"
    [kind] = {row["kind"] for row in tables(release / "export.zip")["participants"]}
    run("export-results", "--kind", kind, "--format", "package", "--output", package)
    now = tables(package)
    for name, rows in tables(release / "export.zip").items():
        assert [{column: row[column] for column in rows[0]} for row in now[name]] == rows
    played = zip(stored(folder), replays(folder), strict=True)
    recorded = [
        each for attempt, each in played if not isinstance(attempt.treatment.game, BrowserGame)
    ]
    assert {(each["problem"], bool(each["frames"])) for each in recorded} == {(None, True)}


@each_release
@pytest.mark.both_databases
def test_its_folder_opens_exports_and_replays(folder, release):
    shutil.copytree(release / "study", folder.path, dirs_exist_ok=True)
    assert_whole(folder, release)


@each_release
def test_its_backup_restores(folder, release):
    assert run("restore", release / "backup.zip").exit_code == 0
    assert_whole(folder, release)


@each_release
def test_its_attempts_get_the_treatments_that_their_plans_compile_to(folder, release):
    shutil.copytree(release / "study", folder.path, dirs_exist_ok=True)
    with Database(folder) as database, database.read() as tx:
        attempts = tx.scalars(sa.select(Attempt)).all()
        assert len(attempts) >= 8
        planned = [each.session.planned for each in attempts]
        if release.name.startswith("0.1."):  # It did not tell a game whether it was the practice.
            planned = [each.changing("game", practice=False) for each in planned]
        assert [each.treatment for each in attempts] == planned


def test_the_rules_version_of_a_researchers_game_is_taken_from_its_recordings(folder):
    shutil.copytree(RELEASES[0] / "study", folder.path, dirs_exist_ok=True)
    for path in folder.attempts.glob("SIM004/*/recording.json.gz"):
        recording = json.loads(gzip.decompress(path.read_bytes())) | {"rules_version": 3}
        path.write_bytes(gzip.compress(json.dumps(recording).encode()))
    assert [each.study.rules_version for each in stored(folder, Participant)] == [1, 1, 1, 3, 3]
    assert stored(folder)[-1].treatment.game.rules_version == 3


@pytest.fixture
def half_way(folder):
    shutil.copytree(HALF_WAY / "study", folder.path, dirs_exist_ok=True)


def test_those_half_way_go_on_and_the_square_fills_where_it_stopped(folder, half_way, visit):
    def browser_of(code):
        person = visit()
        person.transport.client._cookies.clear()
        for name, value in json.loads((HALF_WAY / "cookies.json").read_bytes())[code].items():
            person.transport.client.set_cookie(name, value)
        return person.opens("/")

    third, fourth = browser_of("P003"), browser_of("P004")
    assert "How was it? (Session 3/4)" in third.html
    assert "OLD123" in third.finishes().submits().html
    fourth.submits(**DEMOGRAPHICS).submits().finishes().submits()
    for number in range(4):
        visit().opens(prolific_link(number)).gets_ready().finishes().submits()

    people = [each for each in stored(folder, Participant) if each.status == "finished"]
    assert Counter(each.sequence for each in people) == dict.fromkeys(range(4), 2)
    assert [bool(each.study.settings.check) for each in people] == [False] * 4 + [True] * 4
    printed = json.loads(run("analyze", "--json").stdout)
    assert (printed["outcomes"]["score"]["n"], printed["left_out"]) == (8, {"P005": "withdrew"})


def test_it_keeps_its_rules_until_its_file_asks_for_the_new_ones(folder, half_way, visit, password):
    def newcomers_rules(number):
        launch = visit().opens(prolific_link(number)).gets_ready().presses_enter()
        return RunningMatch(launch.spec.match).game.rules_version

    assert newcomers_rules(1) == 1
    checked = run("check").output
    assert "has changed since" not in checked
    for text in (checked, visit().logs_in(password).html):
        assert "keeps version 1 of the rules of Cloud Saucer Shoot" in text
        assert "rules_version = 2" in text

    text = folder.study_file.read_text("utf-8")
    folder.study_file.write_text(text.replace("[game]", "[game]\nrules_version = 2"), "utf-8")
    checked = run("check").output
    assert "rules went from version 1 to 2" in checked
    assert "keeps version" not in checked
    assert newcomers_rules(2) == 2
    folder.study_file.write_text(text, "utf-8")
    assert newcomers_rules(3) == 2


def test_its_ids_stay_taken_in_any_case_and_their_hashes_become_keyed(folder, half_way, visit):
    for known in ("bbb222", "AAA111", "eee555", "EEE555"):
        assert visit().opens(f"/?PROLIFIC_PID={known}").step == "elsewhere"
    assert hashlib.sha256(b"eee555").hexdigest() != stored(folder, Participant)[-1].recruitment_hash
