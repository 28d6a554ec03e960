from study_app.workflow.procedure.practice import MOST_PRACTICES
from tests.support.actors import COMPLETED
from tests.support.reports import report_text
from tests.support.studies import exported, stored, write_study

OFFER = "Practise again"


def practices():
    return [row["practices"] for row in exported("--table", "participants")]


def test_another_go_is_offered_and_counted_and_leaves_the_order_alone(folder, visit):
    write_study(folder, practice_seconds=1)
    person = visit().gets_ready()
    assert OFFER not in person.html
    person.plays(COMPLETED)
    order = [row["latency_ms"] for row in exported()]
    for _ in range(MOST_PRACTICES - 1):
        assert (person.step, OFFER in person.html) == ("play", True)
        twice = person.form(again="yes")
        assert person.opens(*twice).opens(*twice).step == "practice"
        person.is_interrupted().plays(COMPLETED)
    assert OFFER not in person.html
    assert person.submits(again="yes").step == "play"
    assert person.finishes().step == "done"

    assert practices() == [str(MOST_PRACTICES)]
    assert [(row["latency_ms"], row["flags"]) for row in exported()] == [(ms, "") for ms in order]
    goes = [each for each in stored(folder) if each.treatment.game.practice]
    assert len({each.seed for each in goes}) == len(goes) == 2 * MOST_PRACTICES - 1


def test_there_is_none_once_a_session_has_been_launched(folder, visit):
    write_study(folder, practice_seconds=1)
    person = visit().gets_ready().plays(COMPLETED).is_interrupted()
    assert OFFER not in person.html
    assert (person.submits(again="yes").step, practices()) == ("play", ["1"])


def test_a_study_without_a_practice_offers_none(folder, visit):
    write_study(folder)
    person = visit().gets_ready()
    assert OFFER not in person.html
    assert (person.submits(again="yes").step, practices()) == ("play", ["0"])


def test_the_methods_say_how_many_practised_again(folder, visit):
    write_study(folder, practice_seconds=1)
    visit().gets_ready().finishes()
    visit().gets_ready().plays(COMPLETED).submits(again="yes").finishes()
    assert "which 1 of them chose to repeat" in report_text()
