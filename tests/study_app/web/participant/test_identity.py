"""Nobody's page acts for anybody else."""

import re
import shutil

import pytest

from study_app import create_app
from study_app.storage.models import Answer, Change, Participant
from study_app.workflow.experimenter import changes
from tests.support.actors import DEMOGRAPHICS, Visitor, prolific_link
from tests.support.studies import exported, stored, write_study
from tests.support.transports import AppTransport

pytestmark = pytest.mark.both_databases

PROLIFIC = "on_withdrawal = 'erase'\n[recruitment]\nplatform = 'prolific'"
SONA = "on_withdrawal = 'erase'\n[recruitment]\nplatform = 'sona'"
A, B, C = map(prolific_link, (1, 2, 3))
ID_A, ID_B, ID_C = (f"{number:a>24}" for number in (1, 2, 3))
PREVIEW = f"/?PROLIFIC_PID={ID_A}&SESSION_ID=035orbpf1pk3"


def people(folder):
    return [(each.code, each.recruitment_id, each.status) for each in stored(folder, Participant)]


def test_a_tab_of_one_participant_never_acts_for_another(folder, visit):
    write_study(folder, more=PROLIFIC)
    first = visit().opens(A).consents().passes_any_check()
    html, address, answers = first.html, first.url, first.form(**DEMOGRAPHICS)
    withdrawal = first.follows("Withdraw").form()
    second = first.new_tab().opens(B).consents().passes_any_check()
    for request in (withdrawal, answers, ("/withdraw", withdrawal[1]), (address,)):
        assert first.opens(*request).step == "replaced"
    for link in ("Withdraw", "Save a copy"):
        first.html = html
        assert first.follows(link).step == "replaced"
    assert people(folder) == [("P001", ID_A, "active"), ("P002", ID_B, "active")]
    assert not stored(folder, Answer)
    assert "P002" in second.reloads().html
    assert "P001" in first.opens(A).submits().html


def test_a_game_page_never_gets_another_participants_ticket(folder, visit):
    write_study(folder, more=PROLIFIC)
    first = visit().opens(A).gets_ready()
    own_state = re.search(r'data-state-url="([^"]+)', first.html)[1]
    second = first.new_tab().opens(B).gets_ready().submits()
    assert (second.game_state()["state"], "over" in first.opens(own_state).html) == (
        "waiting",
        True,
    )


def test_a_scanner_changes_nothing_and_a_move_takes_a_click_and_is_explained(folder, app, visit):
    write_study(folder, more=PROLIFIC)
    person = visit().opens(A).consents().passes_any_check()
    for method in ("GET", "HEAD"):
        response = app.test_client(use_cookies=False).open(A, method=method, follow_redirects=True)
        assert (response.status_code, "P001" in response.text) == (200, False)
    assert person.reloads().step == "demographics"
    assert visit().opens(A).submits().step == "demographics"
    assert person.submits(**DEMOGRAPHICS).step == person.opens("/consent").step == "moved"
    assert person.opens(A).submits().step == "demographics"
    assert [each.action for each in stored(folder, Change)] == [
        "resumed in another browser, by their link"
    ] * 2


def test_a_guessed_sona_id_gets_nothing_and_its_owner_can_still_move(folder, app, visit):
    write_study(folder, more=SONA)
    waiting = visit().opens("/?id=42").submits()  # It was guessed before its owner came.
    owner = visit().opens("/?id=42").consents().passes_any_check()
    guesser = visit().opens("/?id=42")
    forced = guesser.form()[1] | {"move": "yes"}
    for page in (guesser.opens("/?id=42", forced), waiting.submits()):
        assert (page.step, "P001" in page.html) == ("elsewhere", False)
    assert guesser.submits(code="AAAAA-AAAAA").opens("/withdraw").step == "unlinked"
    assert owner.reloads().step == "demographics"

    code = re.search(r"return code.*<strong>([\w-]+)", owner.html)[1]
    assert visit().opens("/?id=42").submits(code=code.lower()).step == "demographics"
    app.extensions["study"].limits.links.most = 2
    assert [guesser.opens(f"/?id={n}").status for n in range(3)] == [200, 200, 429]


def test_a_prolific_id_alone_moves_nobody(folder, visit):
    write_study(folder, more=PROLIFIC)
    bare, other_submission = A.partition("&")[0], A[:-1] + "f"
    owner, owner_without = (
        visit().opens(A).consents(),
        visit().opens(B.partition("&")[0]).consents(),
    )
    for link in (bare, other_submission, f"{bare}&SESSION_ID=", B.partition("&")[0], B):
        stranger = visit().opens(link)
        assert stranger.opens(link, stranger.form()[1] | {"move": "yes"}).step == "elsewhere"
    assert owner.reloads().step == owner_without.reloads().step == "check"
    code = re.search(r"return code.*<strong>([\w-]+)", owner.html)[1]
    assert visit().opens(bare).submits(code=code).step == "check"


def test_a_link_that_prolific_cannot_have_made_enrols_nobody(folder, visit):
    write_study(folder, more=PROLIFIC)
    for query in (
        "x",
        "z" * 24,
        ID_A[1:],
        f"{ID_A}0",
        f"{ID_A}&SESSION_ID=1",
        f"{ID_A}&STUDY_ID=x",
    ):
        person = visit().opens(f"/?PROLIFIC_PID={query}")
        assert (person.step, person.opens("/consent").step) == ("unlinked", "unlinked")


def test_someone_whom_another_sona_link_displaced_goes_on_without_a_code(folder, visit):
    write_study(folder, more=SONA)
    person = visit().opens("/?id=11").consents().opens("/?id=22").consents()
    assert "P001" in person.opens("/?id=11").submits().passes_any_check().html


@pytest.mark.parametrize(
    "query",
    ["PROLIFIC_PID={{%PROLIFIC_PID%}}", "PROLIFIC_PID=", "PROLIFIC_PID=undefined", "STUDY_ID=1"],
)
def test_a_link_with_no_usable_id_is_nobodys(folder, visit, query):
    write_study(folder, more=PROLIFIC)
    person = visit().opens(A).consents().passes_any_check()
    tab = person.new_tab().opens(f"/?{query}")
    assert (tab.step, "/withdraw" in tab.html) == ("unlinked", False)
    assert person.reloads().step == "demographics"


def test_pilots_and_previews_are_not_real_and_use_up_no_id(folder, experimenter, visit):
    write_study(folder, "latency_ms = [0]", PROLIFIC)
    experimenter.submits("/next", pilot="yes").opens("/?PROLIFIC_PID=test").consents()
    preview = visit().opens(PREVIEW)
    assert "pilot run" in preview.html
    preview.consents().opens(A).gets_ready()
    assert [code for code, *_ in people(folder)] == ["PILOT001", "PILOT002", "P001"]
    [row] = exported("--with-ids")
    assert (row["prolific_study_id"], row["prolific_session_id"]) == ("5" * 24, A[-24:])
    assert "prolific_session_id" not in exported()[0]
    preview.follows("Withdraw").submits()
    assert stored(folder, Participant)[-1].link_details == {}


def test_opening_the_study_after_finishing_signs_nobody_out(folder, visit):
    write_study(folder, "latency_ms = [0]")
    person = visit().gets_ready().finishes()
    assert "You have finished" in person.opens("/").follows("See your last page").html
    assert "You have withdrawn" in person.opens("/").follows("withdraw").submits().html


def test_a_copy_of_a_study_has_its_own_cookies(folder, experimenter, tmp_path):
    copy = create_app(
        shutil.copytree(folder.path, tmp_path / "copy", ignore=lambda *_: ["run", "database.toml"])
    )
    elsewhere = Visitor(AppTransport(copy))
    elsewhere.transport.client._cookies = experimenter.transport.client._cookies  # one browser
    try:
        assert elsewhere.opens("/dashboard").path == "/dashboard/login"
        person = experimenter.new_tab().opens("/").consents()
        elsewhere.opens("/").consents().follows("Withdraw").submits().submits()
        assert person.submits(**DEMOGRAPHICS).step == "instructions"
    finally:
        copy.extensions["study"].close()


def test_a_participant_goes_on_when_the_study_is_served_from_another_folder(
    folder, visit, tmp_path
):
    person = visit().opens("/").consents().submits(**DEMOGRAPHICS)
    if folder.postgres_file.exists():
        with folder.postgres_file.open("a", encoding="utf-8") as file:
            file.write(f"moved_from = '{folder.path}'\n")
    moved = create_app(shutil.copytree(folder.path, tmp_path / "moved", ignore=lambda *_: ["run"]))
    there = Visitor(AppTransport(moved))
    there.transport.client._cookies = person.transport.client._cookies  # one browser
    try:
        assert there.opens("/").step == "instructions"
    finally:
        moved.extensions["study"].close()


def test_blocked_cookies_are_named_with_a_way_on(folder, app):
    write_study(folder, more=PROLIFIC)
    person = Visitor(AppTransport(app))
    person.transport.client = app.test_client(use_cookies=False)
    assert person.opens(A).submits().step == "cookies"
    person.transport.client = app.test_client()
    assert person.follows("start again").consents().step == "check"
    assert people(folder) == [("P001", ID_A, "active")]


def test_an_error_page_leads_back_to_the_link_that_was_opened(folder, visit):
    write_study(folder, more=PROLIFIC)
    stale = visit().opens(A)
    stale.new_tab().opens(B).consents()
    assert "P002" in stale.submits().follows("Go on").consents().passes_any_check().html

    folder.study_file.write_text("not toml")
    assert stale.opens(C).status == 503
    write_study(folder, more=PROLIFIC)
    assert "P003" in stale.follows("Go on").consents().passes_any_check().html
    assert [each[1] for each in people(folder)] == [ID_B, ID_A, ID_C]


def test_a_double_click_does_not_lose_a_code_that_works_once(folder, visit, database):
    write_study(folder)
    visit().consents()
    code, person = changes.resume_code(database, 1), visit().opens("/resume")
    form, client = person.form(code=code), person.transport.client
    cookies = dict(client._cookies)
    person.opens(*form)
    client._cookies = cookies  # The second click makes the browser drop the first reply.
    assert person.opens(*form).step == "demographics"
    assert visit().opens("/resume").submits(code=code).step == "resume"


def test_a_newcomer_who_declines_does_not_lock_out_whom_they_displaced(folder, visit):
    write_study(folder, more=SONA)
    person = visit().opens("/?id=11").consents().opens("/?id=22").submits().submits(decline="yes")
    assert "P001" in person.opens("/?id=11").submits().passes_any_check().html


def test_a_real_link_is_real_after_a_preview_and_a_restart_of_the_browser(folder, app, visit):
    write_study(folder, more=PROLIFIC)
    person = visit().opens(PREVIEW).consents()
    person.transport.client.delete_cookie(app.config["SESSION_COOKIE_NAME"])
    person.opens(A).consents()
    assert [code for code, *_ in people(folder)] == ["PILOT001", "P001"]
