import re
import socket

import pytest

from study_app.design.compiling.studyfile import load_plan
from tests.support.browsing import gets_ready, goes_on, reaches, starts_game
from tests.support.studies import exported, write_study


class Witness:
    """Collects all that reaches the browser in a session, less what is random or a position."""

    def __init__(self, page):
        self.heard = set()
        page.on("response", self.response)
        page.on("websocket", self.websocket)
        page.route("**/game?*", self.state)

    def state(self, route):
        answer = route.fetch()
        # How many polls find the attempt in between is a matter of timing.
        if answer.json() not in (
            {"state": "playing"},
            *({"state": "waiting", "place": n} for n in (0, 1)),
        ):
            self.add(answer.text())
        route.fulfill(response=answer)

    def add(self, text):
        # The first session's page offers more practice, whatever its condition.
        text = " ".join(re.sub(r'(?s)<form id="again".*?</form>', "", text).split())
        text = re.sub(r'(?<=csrf_token" value=")[^"]+|(?<=/play/)[\w-]+', "*", text)
        place = r'(Session |turn="play/|"position" value="|<progress value=")\d+'
        self.heard.add(re.sub(place, r"\1*", text))

    def response(self, response):
        if response.request.resource_type in ("document", "fetch"):
            headers = {
                name: value
                for name, value in response.headers.items()
                if name not in ("date", "content-length")
            }
            self.add(f"{response.url} {headers}")

    def websocket(self, socket):
        self.add(socket.url)
        socket.on("framereceived", self.message)

    def message(self, data):
        # Sound effects follow the player's own actions, as frames do.
        if data[0] == 0 and b'"type":"play"' not in data:
            self.add(data[1:].decode())

    def page(self, page):
        self.add(page.url + page.request.get(page.url).text())

    def take(self):
        heard, self.heard = self.heard, set()
        return heard


@pytest.mark.parametrize(
    "factors",
    [
        pytest.param("latency_ms = [0, 150]\ntime_warp = [true]", id="two"),
        pytest.param("", id="the paper's ten", marks=pytest.mark.system),
    ],
)
def test_blind_sessions_in_chromium_export_what_was_entered(folder, serve, page, factors):
    write_study(folder, factors, practice_seconds=0.3, session_seconds=0.3)
    conditions = load_plan(folder).conditions
    witness, heard, entered = Witness(page), [], []
    gets_ready(page, serve().url, "practice")
    page.keyboard.press("Enter")
    reaches(page, "play")
    witness.take()

    for position in range(1, len(conditions) + 1):
        witness.page(page)
        starts_game(page)
        page.keyboard.press("Space")
        reaches(page, "rate")
        witness.page(page)
        heard.append(witness.take())
        entered.append((str(position % 6), str((position * 5 + 1) % 6)))
        answers = dict(zip(("responsiveness", "consistency"), entered[-1], strict=True))
        goes_on(page, "play" if position < len(conditions) else "done", **answers)
        witness.take()

    rows = exported()
    assert [(row["responsiveness"], row["consistency"]) for row in rows] == entered
    assert sorted((int(row["latency_ms"]), row["time_warp"]) for row in rows) == [
        (each["latency_ms"], str(each["time_warp"]).lower()) for each in conditions
    ]
    for position, row in enumerate(rows, 1):
        assert (row["position"], row["attempts"]) == (str(position), "1")
        assert (row["end_reason"], row["duration_s"]) == ("time_limit", "0.3")
        assert (row["play_frequency"], row["gender"], row["age"]) == ("Never", "other", "<20")
        assert float(row["rtt_p50_ms"]) >= int(row["latency_ms"])

    assert any('"type":"start"' in text for text in heard[0])
    assert [each ^ heard[0] for each in heard] == [set()] * len(heard)


@pytest.mark.system
def test_the_study_works_at_an_ipv6_address(folder, serve, page):
    write_study(folder, "latency_ms = [0]")
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6")
    gets_ready(page, serve("--host", "::1").url)
    page.keyboard.press("Enter")
    reaches(page, "rate")
