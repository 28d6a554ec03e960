import hashlib

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.people import enrolment
from tests.support.actors import COMPLETED, prolific_link
from tests.support.studies import exported, run, stored, write_study

pytestmark = pytest.mark.both_databases

PROLIFIC = "[recruitment]\nplatform = 'prolific'\ncompletion_code = 'C0DE'"
LINK = prolific_link("5f3abc")


def test_one_id_takes_part_once_can_resume_and_gets_its_code(folder, visit):
    write_study(folder, more=PROLIFIC)
    assert visit().step == visit().opens("/consent").step == "unlinked"
    at_consent = visit().opens(LINK).submits()
    assert "C0DE" not in visit().opens(LINK).gets_ready().plays(COMPLETED).html
    assert at_consent.submits().submits().step == "rate"
    assert "C0DE" in visit().opens(LINK.replace("5f3abc", "5F3ABC")).submits().finishes().html
    again = visit().opens(LINK).submits()
    assert ("C0DE" in again.html, len(stored(folder, Participant))) == (True, 1)
    assert "C0DE" in again.opens("/").html
    assert again.opens(prolific_link(2)).consents().step == "check"
    assert "5f3abc" not in run("export-results", "--format", "json").stdout
    assert exported("--with-ids")[0]["recruitment_id"] == "a" * 18 + "5f3abc"


def test_sona_redirects_once_and_an_erased_id_is_gone_but_cannot_return(folder, visit):
    sona = "[recruitment]\nplatform = 'sona'\ncompletion_url = 'https://x.test/?c={id}'\nredirect = true"
    write_study(folder, more=f"on_withdrawal = 'erase'\n{sona}")
    person = visit().opens("/?id=987654").gets_ready().finishes()
    assert person.transport.headers["Refresh"] == "0; url=https://x.test/?c=987654"
    assert "Refresh" not in person.opens("/").transport.headers
    assert "?c=987654" in person.follows("Withdraw").html
    assert "?c=987654" in person.submits().html  # They finished, so they keep their credit.
    assert "cancel your sign-up" not in person.html
    assert visit().opens("/?id=987654").step == "elsewhere"
    [erased] = stored(folder, Participant)
    assert erased.recruitment_id is None
    plain = hashlib.sha256(b"987654").hexdigest().encode()
    assert not any(plain in path.read_bytes() for path in folder.path.glob("study.sqlite*"))


def test_a_finisher_whom_another_link_displaced_keeps_their_credit_and_no_more(folder, visit):
    sona = "[recruitment]\nplatform = 'sona'\ncompletion_url = 'https://x.test/?c={id}'"
    write_study(folder, "latency_ms = [0]", sona)
    person = visit().opens("/?id=11").gets_ready().finishes().opens("/?id=22").consents()
    assert "x.test/?c=11" in person.opens("/?id=11").html
    assert person.opens("/?id=11", person.form()[1] | {"move": "yes"}).step == "elsewhere"
    assert "x.test" not in visit().opens("/?id=11").html


@pytest.mark.parametrize(
    ("platform", "link", "advice"),
    [("prolific", LINK, "NOCODE"), ("sona", "/?id=11", "your credit in SONA")],
)
def test_a_finisher_is_told_what_to_do_without_a_code(folder, visit, platform, link, advice):
    write_study(folder, "latency_ms = [0]", f"[recruitment]\nplatform = '{platform}'")
    assert advice in visit().opens(link).gets_ready().finishes().html


def test_forwarded_headers_are_not_believed_unasked(person):
    forged = {"X-Forwarded-Prefix": "/evil", "X-Forwarded-Host": "evil.test"}
    assert "evil" not in person.transport.client.get("/", headers=forged).text


def test_a_sona_link_that_would_credit_nobody_is_refused(folder):
    write_study(
        folder, more="[recruitment]\nplatform = 'sona'\ncompletion_url = 'https://x.test/?c=XXXX'"
    )
    assert "{id}" in run("check").stderr


def test_a_corrected_completion_code_reaches_those_enrolled(folder, visit):
    write_study(folder, more=PROLIFIC)
    person = visit().opens(LINK).gets_ready()
    write_study(folder, more=PROLIFIC.replace("C0DE", "R1GHT"))
    assert ["R1GHT" in person.finishes().html, "C0DE" in person.html] == [True, False]
    folder.study_file.write_text("[recruitment", "utf-8")
    assert "R1GHT" in person.reloads().html
    write_study(folder)  # The study goes on in the lab, and they are still owed a code.
    assert "Your completion code" in person.reloads().html


def test_people_under_way_come_back_while_the_study_file_is_broken(folder, visit, database):
    write_study(folder, more=PROLIFIC)
    visit().opens(LINK).gets_ready().plays(COMPLETED)
    folder.study_file.write_text("title = ", "utf-8")
    assert visit().opens(LINK).submits().step == "rate"
    page = visit().opens("/resume").submits(code="wrong")
    assert "C0DE" in page.submits(code=changes.resume_code(database, 1)).finishes().html
    assert visit().opens(prolific_link(2)).status == 503


@pytest.mark.system
def test_the_study_starts_again_with_a_broken_file_only_for_those_under_way(
    folder, serve, database
):
    write_study(folder)
    study = load_plan(folder).study
    folder.study_file.write_text("title = ", "utf-8")
    assert "study.toml" in run("serve", "--no-browser", "--port", 0).stderr
    code = changes.resume_code(database, enrolment.enrol(database, study, "token"))
    assert serve().visit().opens("/resume").submits(code=code).step == "demographics"
