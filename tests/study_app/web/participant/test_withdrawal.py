import pytest

from drizzle.clients.remote import Remote
from study_app.orchestrator.headroom import noted_headroom
from study_app.storage.models import Answer, Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.playing import attempts
from tests.support.actors import COMPLETED
from tests.support.studies import exported, stored, write_study
from tests.support.waiting import eventually

pytestmark = pytest.mark.both_databases

ERASE = "on_withdrawal = 'erase'\n[[questions.before]]\nname = 'a'\ntext = 'b'\ntype = 'text'"


def test_every_page_has_progress_the_way_out_and_the_consent_copy(folder, person):
    person.gets_ready().finishes()
    for path, html in person.seen:
        assert "<progress" in html
        assert ("/withdraw" in html) == (path not in ("/", "/consent"))
    (folder.path / "consent.md").write_text("Changed since", "utf-8")
    copy = person.opens("/consent/copy").html
    assert ("voluntary" in copy, "participant P001" in copy) == (True, True)


def test_after_withdrawal_nothing_more_is_written(folder, person, database):
    write_study(folder)
    rating = person.gets_ready().plays(COMPLETED).form(responsiveness=1, consistency=1)
    start = person.opens(*rating).form()
    launch = person.presses_enter()
    assert "kept" in person.opens("/withdraw").html
    assert "You have withdrawn" in person.submits().html
    before = exported()
    attempts.record(database, launch.id, COMPLETED)
    for form in (start, rating, ("/play",), ("/rate",)):
        assert person.opens(*form).step == "done"
    assert exported() == before
    assert [(row["score"], row["participant_status"]) for row in before] == [
        ("70", "withdrawn"),
        ("", "withdrawn"),
    ]


def test_erasing_leaves_no_trace_in_any_file(folder, visit, database):
    write_study(folder, more=ERASE)
    person = visit().gets_ready(q_a="my-own-secret").finishes()
    visit().gets_ready(q_a="kept").finishes()
    changes.write_notes(database, 1, "noted-secret")
    folder.attempt("P001", 1, 1).mkdir(parents=True)
    assert "has been erased" in person.opens("/withdraw").submits().html
    assert {row["participant"] for row in exported()} == {"P002"}
    assert {answer.participant_id for answer in stored(folder, Answer)} == {2}
    assert not (folder.attempts / "P001").exists()
    assert not any(b"-secret" in path.read_bytes() for path in folder.path.glob("study.sqlite*"))
    assert stored(folder, Participant)[0].status == "withdrawn"


@pytest.mark.parametrize("more", ["", "on_withdrawal = 'erase'"])
@pytest.mark.system
def test_withdrawing_mid_game_stops_the_game_and_keeps_no_recording(folder, serve, more):
    write_study(folder, more=more, session_seconds=60)
    served = serve()
    person = served.visit().gets_ready()
    remote, withdrawn = Remote(person.gets_game_url()), False
    while not remote.closed.is_set():
        if picture := remote.next_picture(0.1):
            remote.report(picture)
            withdrawn = withdrawn or (picture.tick > 0 and person.opens("/withdraw").submits())
    assert not remote.ended
    eventually(lambda: noted_headroom(folder).games == 0 and not any(folder.attempts.glob("*/*")))
