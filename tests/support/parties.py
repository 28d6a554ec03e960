"""Studies of several players, taken through the workflow with no page and no server."""

from study_app.design.compiling.studyfile import load_plan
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
