"""Prolific's signed links, against a key server on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from study_app.storage.models import Participant
from study_app.web.participant.entering import signed_links
from tests.support.actors import prolific_link
from tests.support.designs import walks, write_design
from tests.support.studies import run, stored, write_study

WORKSPACE = "b" * 24
PROLIFIC = "[recruitment]\nplatform = 'prolific'"
SIGNED = f"{PROLIFIC}\nworkspace_id = '{WORKSPACE}'"
KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


class Keys(BaseHTTPRequestHandler):
    def do_GET(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": [key | {"kid": "k", "use": "sig"}]}).encode())


@pytest.fixture(autouse=True)
def key_server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Keys) as server:
        server.status = 200
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(signed_links, "KEYS_URL", f"http://127.0.0.1:{server.server_port}/")
        signed_links._keys.cache_clear()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def signed(person, key=KEY, algorithm="RS256", kid="k", ids=None, **claims):
    link = prolific_link(person)
    prolific = dict(parse_qsl(link[2:])) | {"workspace_id": WORKSPACE} | (ids or {})
    claims = {"exp": time.time() + 600, "aud": "https://localhost/", "prolific": prolific} | claims
    return f"{link}&prolific_token={jwt.encode(claims, key, algorithm, {'kid': kid})}"


def test_a_signed_link_to_a_later_visit_needs_no_return_code(folder, visit):
    write_design(folder, 'visits = 2\nrate = "never"', "latency_ms = [0]", SIGNED)
    walks(visit().opens(signed(1)).consents().passes_any_check())
    later = signed(1, ids={"SESSION_ID": "d" * 24}).replace(f"{1:c>24}", "d" * 24)
    assert 'name="move"' not in visit().opens(later.partition("&prolific_token")[0]).html
    assert visit().opens(later).submits().submits().step == "check"


def test_only_a_link_that_prolific_signed_for_this_study_enrols(folder, visit):
    write_study(folder, more=SIGNED)
    for link in (
        prolific_link(1),
        f"{prolific_link(1)}&prolific_token=x",
        signed(1, OTHER_KEY),
        signed(1, None, "none"),
        signed(1, kid="other"),
        signed(1, exp=time.time() - 600),
        signed(1, aud="https://localhost.example.org/"),
        signed(1, ids={"workspace_id": "d" * 24}),
        signed(1, ids={"PROLIFIC_PID": "d" * 24}),
        signed(1, ids={"SESSION_ID": "d" * 24}),
    ):
        person = visit().opens(link)
        assert "not one that Prolific made" in person.html
        assert person.opens("/consent").step == "unlinked"
    assert visit().opens(signed(1)).consents().step == "check"
    assert len(stored(folder, Participant)) == 1


def test_a_signature_may_expire_once_it_has_been_seen(folder, visit):
    write_study(folder, more=SIGNED)
    person = visit()
    for number in (1, 2):  # The second finds the browser taken.
        expired = signed(number, exp=time.time() - 600)
        assert person.opens(signed(number)).opens(expired).consents().step == "check"
    assert visit().opens(expired).submits().step == "check"


def test_a_study_that_names_no_workspace_still_refuses_a_false_token(folder, visit):
    write_study(folder, more=PROLIFIC)
    links = signed(1, OTHER_KEY), signed(1), prolific_link(1)
    assert [visit().opens(link).step for link in links] == ["unlinked", "welcome", "welcome"]


@pytest.mark.parametrize(("table", "status"), [(SIGNED, 503), (PROLIFIC, 200)])
def test_keys_out_of_reach_are_no_fault_of_the_link(folder, visit, key_server, table, status):
    write_study(folder, more=table)
    key_server.status = 500
    person = visit().opens(signed(1))
    assert (person.status, person.step == "unlinked") == (status, False)
    key_server.status = 200
    assert person.reloads().step == "welcome"


def test_a_workspace_that_prolific_cannot_have_is_refused(folder):
    write_study(folder, more=f"{PROLIFIC}\nworkspace_id = 'My lab'")
    assert "24 hexadecimal digits" in run("check").stderr
