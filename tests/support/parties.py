"""Studies of several players, taken through the workflow with no page and no server."""

import re

from study_app.design.compiling.studyfile import load_plan
from study_app.design.reading.files import write_missing_files
from study_app.design.statuses import Kind
from study_app.storage.models import Participant
from study_app.workflow.people import enrolment
from study_app.workflow.procedure import progress
from study_app.workflow.together import parties
from tests.support.studies import write_study

BY_BOTH = "latency_ms = [0, 200]\nother_latency_ms = [0, 200]"
NO_QUESTIONS = "[questions]\nstandard = []"


def write_party_study(folder, factors=BY_BOTH, more=NO_QUESTIONS, players=2, **game):
    """Its server is never started, unless `game` names a real one."""
    (folder.path / "game").mkdir(exist_ok=True)
    (folder.path / "game" / "index.html").write_text("<!doctype html><canvas></canvas>", "utf-8")
    game = {"name": "game/index.html", "server": ["python", "server.py"]} | game
    write_study(folder, factors, more, players=players, **game)


def write_preset(folder, own_ms, other_ms, more=""):
    """`two-players` with one condition, no practice, and no time limit that a test could reach."""
    write_missing_files(folder, "two-players")
    study = folder.study_file.read_text("utf-8")
    for key, value in {
        "latency_ms": [own_ms],
        "other_latency_ms": [other_ms],
        "session_seconds": "600\npractice_seconds = 0\ncountdown_seconds = 0",
        "wait_minutes": 600,
        "rejoin_seconds": 600,
    }.items():
        study, found = re.subn(f"^{key} = .*", f"{key} = {value}", study, flags=re.M)
        assert found == 1
    folder.study_file.write_text(f"{study}\n{more}", "utf-8")


def to_the_lobby(database, token, kind=Kind.REAL):
    """Returns their id."""
    key = enrolment.enrol(database, load_plan(database.folder).study, token, kind)
    progress.submit_page(database, token, "instructions", None, lambda _: {})
    return key


def seated(database, tokens, kind=Kind.REAL):
    """The ids of a new party's members, by seat."""
    people = [to_the_lobby(database, token, kind) for token in tokens]
    with database.write() as tx:
        parties.seat(database, tx, [tx.get_one(Participant, each) for each in people])
    return people
