"""Merges of what real studies leave: parties, recordings, old releases, bad files and kills."""

import json
import shutil
import subprocess
import sys
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.errors import StudyError
from study_app.storage.models import Attempt, Participant, Party, now
from study_app.workflow.experimenter import changes, redo
from study_app.workflow.people.withdrawal import withdraw
from study_app.workflow.procedure.ordering import balance_of
from tests.study_app.sites.test_merge import id_of
from tests.study_app.workflow.test_erasure import holding
from tests.support.parties import seated, write_party_study
from tests.support.party_games import play_together
from tests.support.reports import texts_in
from tests.support.sites import PLAIN
from tests.support.studies import replays, stored

pytestmark = pytest.mark.system

RELEASED = Path(__file__).parents[2] / "released"
_KILLED = """
import os, sys
from study_app.commands import main
from study_app.storage import arrivals
real = getattr(arrivals, sys.argv[1])
setattr(arrivals, sys.argv[1], lambda *given: (real(*given), os._exit(9)))
main(["merge", sys.argv[2]])
"""


def repacked(backup, name, change):
    """`change` takes a member's name and content, and gives those that it is to have."""
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(backup.with_name(name), "w") as new:
        for each in old.namelist():
            new.writestr(*change(each, old.read(each)))
    return backup.with_name(name)


@pytest.mark.both_databases
def test_parties_keep_their_codes_and_files_through_a_third_site(folder, laptop):
    a, b, c = laptop("a", path=folder.path), laptop("b"), laptop("c")
    for each, name, said in ((a, "a", "ours"), (b, "b", "my-own-secret"), (c, "c", "third")):
        write_party_study(each.folder, "latency_ms = [0, 9]", f"site = '{name}'\n{PLAIN}")
        party = seated(each.database, "xy")
        log = each.folder.match(play_together(each.database, party)[0].match_id) / "log.txt"
        log.parent.mkdir(parents=True)
        log.write_text(said, "utf-8")
    assert b.run("lock").exit_code == 0
    c.merges(first := b.backup())
    a.merges(c.backup())
    assert "had all of it already" in a.merges(first)
    own = [row for each in (a, b, c) for row in each.table("attempts")]
    assert a.table("attempts") == list({json.dumps(row): row for row in own}.values())
    matches = {each.match.code: each.match_id for each in stored(a.folder)}
    assert (a.folder.match(matches["C-MATCH0001"]) / "log.txt").read_text("utf-8") == "third"
    assert len({each.seed for each in stored(a.folder, Party)}) == 3
    assert a.table("versions")[0]["lock_hash"] and "is locked" not in a.run("unlock").output
    for refused in (changes.resume_code, lambda *given: redo.redo(*given, 1)):
        with pytest.raises(StudyError, match="can go on only there"):
            refused(a.database, id_of(a, "B-P001"))

    withdraw(a.database, id_of(a, "B-P001"))
    b.merges(a.backup())
    a.merges(b.backup())
    for each in (a, b):
        assert each.column("participant_status")["B-P002"] == "unmatched"
        assert holding(each.folder) == []
    assert len(stored(a.folder, Attempt)) == 5
    seated(a.database, "vw")
    assert sorted(each.code for each in stored(a.folder, Party))[1] == "A-PARTY002"


def test_people_who_were_under_way_when_the_folder_was_copied(laptop):
    keeps = "[questions]\nstandard = []"
    first = laptop("a", more=keeps)
    moves, splits, stays, leaves = (first.enrols(each, 1) for each in "wxyz")
    first.database.close()
    a, b = (laptop(site, copy_of=first, more=keeps) for site in "ab")
    for each, person in ((b, moves), (a, splits), (b, splits)):
        each.plays(person, 2, each.folder.path.name)
    changes.abandon(b.database, stays)
    withdraw(b.database, leaves)
    late = b.enrols("on a clock that is far ahead", 1)
    with b.database.write() as tx:
        tx.get_one(Participant, late).active_at = now() + timedelta(days=400)

    assert "and other games there: A-P002." in a.merges(b.backup())
    found = [(each.status, each.merged) for each in stored(a.folder, Participant)]
    assert found[:3] == [("finished", True), ("finished", False), ("active", False)]
    assert found[3:] == [("withdrawn", False), ("active", True)]
    kept = [a.files()[f"{code}/02-1/log.txt"].decode() for code in ("A-P001", "A-P002")]
    assert kept == [b.folder.path.name, a.folder.path.name]
    with a.database.read() as tx:
        assert balance_of(a.database, tx, Kind.REAL, load_plan(a.folder)).everyone == (3, 2)


def test_simulated_sites_replay_and_report_as_one_study(laptop):
    a, b = laptop("north"), laptop("south")
    other = laptop("east", factors="latency_ms = [0, 300]")
    assert "starts on row 2 of the order" in b.run("check").output
    for each, count in ((a, 2), (b, 2), (other, 1)):
        assert each.run("simulate", "--participants", count).exit_code == 0
    assert "another version" not in a.merges(b.backup())
    assert "They are in a pool of their own" in a.merges(other.backup())
    assert [each["problem"] for each in replays(a.folder)] == [None] * 10
    assert len({row["seed"] for row in a.table("sessions", "--kind", "simulated")}) == 10
    public = a.table("participants", "--kind", "simulated", "--anonymous")
    assert len(public) == 5 and "south" not in str(public).lower()
    assert a.run("analyze", "--kind", "simulated").exit_code == 0
    report = texts_in(a.folder.report(Kind.SIMULATED)).supplement
    assert "1 at the site “east” (0 analysed), 2 at the site “north” (2 analysed)" in report
    assert "The sites ran different versions" in report and "By site |" in report


def test_what_cannot_be_merged_is_refused_and_changes_nothing(laptop, tmp_path):
    a, b, twin = laptop("a"), laptop("b"), laptop("A")
    stranger = laptop("c", factors="latency_ms = [7]", more=f"title = 'Other'\n{PLAIN}")
    for each in (a, b, twin, stranger):
        each.enrols("someone", 1)
    good, before = b.backup(), (a.table("log"), a.table(), a.files())
    (short := tmp_path / "short.zip").write_bytes(good.read_bytes()[:2000])
    newer = repacked(good, "n.zip", lambda n, d: (n, d.replace(b'{"format":1', b'{"format":2')))
    changed = repacked(good, "c.zip", lambda n, d: (n, b"?" if n.endswith("log.txt") else d))
    for backup, cause in {
        short: "cut short",
        changed: "log.txt has been changed",
        newer: "newer Drizzle Study",
        b.folder.study_file: "not a backup",
        b.folder.path: "not a backup",
        stranger.backup(): "another study",
        (twins := twin.backup()): "this machine's own name",
    }.items():
        assert cause in a.refuses(backup)
    assert (a.table("log"), a.table(), a.files()) == before

    assert "A-P001 is D-P001" in a.merges(twins, "--site", "d")
    assert "had all of it already" in a.merges(twins)
    assert "B-P001" in a.merges(repacked(good, "mac.zip", lambda n, d: (f"my backup/{n}", d)))
    shutil.unpack_archive(good, tmp_path / "unpacked")
    assert "had all of it already" in a.merges(tmp_path / "unpacked")

    withdraw(a.database, id_of(a, "B-P001"))
    a.database.close()
    assert "was the site a, and now has" in a.run("restore", good, "--force").stderr
    assert a.column("erased") == {"B-P001": "true"} and a.files() == {}


def test_an_old_release_is_migrated_apart_and_its_code_is_not_run(laptop, tmp_path):
    a, backup = laptop(""), RELEASED / "0.1.0" / "backup.zip"
    a.enrols("ours", kind=Kind.SIMULATED)
    before = backup.read_bytes()
    assert "Add --site NAME" in a.refuses(backup, "--force")
    assert "SIM001 is OLD-SIM001" in a.merges(backup, "--force", "--site", "old")
    assert backup.read_bytes() == before
    assert any(each["frames"] and not each["problem"] for each in replays(a.folder))

    b, sign = laptop("b"), tmp_path / "ran"
    code = f"open({str(sign)!r}, 'w').close()\nfrom drizzle import Game\nclass Mine(Game): pass"
    (b.folder.path / "mine.py").write_text(code, "utf-8")
    study = b.folder.study_file.read_text("utf-8")
    b.folder.study_file.write_text(study.replace("[game]", "[game]\nname = 'mine.py'"), "utf-8")
    b.enrols("theirs")
    theirs = b.backup()
    sign.unlink()
    command = [sys.executable, "-m", "study_app", "merge", theirs, "--force"]
    said = subprocess.check_output(command, env=a.environment, text=True)
    assert "runs their version of its code" in said and not sign.exists()


@pytest.mark.parametrize(("after", "is_stored"), [("promise", False), ("_move", True)])
def test_a_merge_that_is_killed_is_all_or_nothing(laptop, after, is_stored):
    a, b = laptop("a"), laptop("b")
    b.enrols("bob")
    a.database.close()
    command = [sys.executable, "-c", _KILLED, after, b.backup()]
    assert subprocess.run(command, env=a.environment, check=False).returncode == 9
    assert len(stored(a.folder, Participant)) == is_stored
    assert a.files() == (b.files() if is_stored else {})
    assert not list(a.folder.path.glob("run/**/study.sqlite"))
