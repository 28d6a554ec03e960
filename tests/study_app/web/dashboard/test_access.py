import re

import pytest

from study_app.storage.models import Participant
from tests.support.actors import COMPLETED
from tests.support.studies import exported, run, stored, write_study

pytestmark = pytest.mark.both_databases


def test_every_route_needs_the_password(app, person):
    token = person.opens("/dashboard").form()[1]["csrf_token"]
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/dashboard")]
    assert len(rules) > 5
    for rule in rules:
        path = re.sub("<.*?>", "1", re.sub(r"<any\((\w+).*?>", r"\1", rule.rule))
        for fields in ([None] * ("GET" in rule.methods)) + [{"csrf_token": token}] * (
            "POST" in rule.methods
        ):
            assert person.opens(path, fields).path == "/dashboard/login"
    assert person.logs_in("guess").status == 403


def test_the_password_is_printed_once_stored_hashed_and_resettable(folder, visit, capsys):
    experimenter = visit()
    [password] = re.findall(r"password: (\w+)", capsys.readouterr().out)
    assert "Nobody has taken part yet" in experimenter.logs_in(password).html
    assert not any(password.encode() in f.read_bytes() for f in folder.path.glob("study.sqlite*"))
    new = run("reset-password").stdout.split()[-1]
    assert experimenter.reloads().path == "/dashboard/login"
    assert experimenter.logs_in(password).status == 403
    assert "Next participant" in experimenter.logs_in(new).html


def test_the_dashboard_shows_progress_results_and_the_export(folder, experimenter, visit):
    write_study(folder, "latency_ms = [123, 456]")
    visit().gets_ready().is_interrupted().plays(COMPLETED).rates(0, 4)
    assert re.search(r"P001.*play\s+2/2.*retried", experimenter.reloads().html, re.DOTALL)
    html = experimenter.opens("/dashboard/participants/1").html
    assert re.search(r"<td>70</td>\s*<td>0</td>\s*<td>4</td>", html)
    assert "<td>456</td>" in html
    assert experimenter.opens("/dashboard/results.csv").transport.data == (
        run("export-results").stdout_bytes
    )
    assert experimenter.opens("/dashboard/participants/2").status == 404


def test_next_participant_locks_the_dashboard_and_ends_the_run_here(folder, person, password):
    write_study(folder)
    person.gets_ready().plays(COMPLETED).rates(1, 2)
    assert person.logs_in(password).submits("/lock").step == "play"
    assert "ends the unfinished run of P001" in person.logs_in(password).html
    assert person.submits("/next").step == "welcome"
    assert person.opens("/dashboard").path == "/dashboard/login"
    assert [participant.status for participant in stored(folder, Participant)] == ["abandoned"]
    assert exported()[0]["consistency"] == "2"


@pytest.mark.parametrize("button", ["/lock", "/next"])
def test_a_lock_ends_this_login_on_the_server_and_no_other(
    app, experimenter, visit, password, button
):
    elsewhere = visit().logs_in(password)
    cookie = experimenter.transport.client.get_cookie(app.config["SESSION_COOKIE_NAME"])
    experimenter.submits(button)
    experimenter.transport.client.set_cookie(cookie.key, cookie.value)
    assert experimenter.opens("/dashboard/log").path == "/dashboard/login"
    assert elsewhere.reloads().path != "/dashboard/login"


def test_pages_left_open_while_someone_took_part_work_or_say_why_not(folder, person, password):
    login, _ = person.opens("/dashboard").form(), person.submits(password=password)
    close, lock = person.form("/switch/closed"), person.form("/lock")
    person.submits("/next")
    assert "The dashboard is locked, so nothing" in person.opens(*close).html
    assert "not the password" in person.opens(login[0], login[1] | {"password": "guess"}).html
    assert person.opens(login[0], {"password": password}).status == 400
    assert "Next participant" in person.opens(login[0], login[1] | {"password": password}).html
    assert "out of date" in person.opens(*close).html
    assert person.opens(*lock).step == "welcome"
    assert person.opens("/dashboard").path == "/dashboard/login"


def test_a_browser_that_keeps_no_cookies_is_told_so(app, password):
    fields = {"csrf_token": "never kept", "password": password}
    client = app.test_client(use_cookies=False)
    assert (
        "Allow cookies" in client.post("/dashboard/login", data=fields, follow_redirects=True).text
    )


def test_the_password_is_not_offered_to_whoever_sits_here(person):
    [field] = re.findall(r'<input id="password".*?>', person.opens("/dashboard").html, re.DOTALL)
    assert ('autocomplete="new-password"' in field, "autofocus" in field) == (True, False)
    assert "<form" not in person.opens("/dashboard/login?locked=1").html
