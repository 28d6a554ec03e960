"""What the members of a party are shown."""

import json
import re

from drizzle.match import Reason, Result
from study_app.storage.models import now
from study_app.workflow.people import withdrawal
from study_app.workflow.playing import attempts
from tests.support.parties import write_party_study
from tests.support.party_games import play_together

SIDES = "latency_ms = [0]\nother_latency_ms = [217]"
CLOSING = '[design]\nrepetitions = 2\n[[questions.end]]\nname = "why"\ntext = "Why?"\ntype = "text"'


def says(person, ready):
    url, token, turn = re.search(
        r'data-url="(.*?)" data-csrf-token="(.*?)" data-turn="(.*?)"', person.html
    ).groups()
    fields = {"csrf_token": token, "turn": turn, "ready": ready, "idle_s": "nonsense"}
    return json.loads(person.transport.request(url, fields)[2])


def without_own_marks(person):
    return re.sub(r'(who=|(who|token)(" value)?=")[\w.-]+', "", person.html)


def test_two_sides_get_the_same_pages_until_one_leaves(folder, database, visit, monkeypatch):
    stopped = now()  # However slow the machine is, nobody falls silent.
    for module in ("attendance", "lobby"):
        monkeypatch.setattr(f"study_app.workflow.together.{module}.now", lambda: stopped)
    write_party_study(folder, SIDES, CLOSING)
    people = [visit().gets_ready() for _ in range(2)]
    first, second = (each.reloads() for each in people)
    assert first.step == "play" and without_own_marks(first) == without_own_marks(second)
    assert says(first, "no") == says(second, "no")
    first.submits()
    assert says(first, "yes")["not_ready"] == 1
    second.submits()
    seats = attempts.with_status(database, "requested")
    assert says(first, "match")["state"] == "playing"
    attempts.record(database, seats[1].id, Result.cut_short(Reason.CLOSED, started=True))
    assert "on another player" in first.reloads().html
    assert "stay in its window" in second.reloads().html
    play_together(database, [1, 2])
    assert without_own_marks(first.reloads()) == without_own_marks(second.reloads())
    assert "P002" not in "".join(html for _, html in first.seen)

    withdrawal.withdraw(database, 2)
    assert says(first, "")["state"] == "over"
    assert first.reloads().step == "rate" and "Another player has left" in first.html
    assert first.rates(3, 3).step == "questionnaire"
    assert first.submits(q_why="So.").step == "done"
