"""A study, its long export and its wide export give the same results."""

import json
import random
import shlex

import pytest
from msgspec import structs

from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.playing import attempts, matches
from tests.support.actors import COMPLETED
from tests.support.designs import begins, listed, write_design
from tests.support.parties import NO_QUESTIONS, seated, write_party_study
from tests.support.reports import analysed
from tests.support.studies import run
from tests.support.tables import command_in, refusal

pytestmark = pytest.mark.system  # for their time alone

LAGS = "latency_ms = [0, 100]"
H1 = "[[analysis.hypotheses]]\noutcome = 'score'\nfactor = 'latency_ms'\ncompare = [0, 100]\n"
BY_FLAGS = "[analysis.exclude]\nflags = ['focus_lost']\n"
BY_GROUP = """
[analysis]
covariates = ['hand', 'years']
[[analysis.hypotheses]]
outcome = 'score'
factor = 'time_warp'
[[analysis.hypotheses]]
outcome = 'feel'
factor = 'time_warp'
[[questions.before]]
name = 'hand'
text = 'Hand?'
choices = ['1', '2', '3']
type = 'choice'
[[questions.before]]
name = 'years'
text = 'Years?'
type = 'number'
[[questions.end]]
name = 'feel'
text = 'Feel?'
choices = ['Smooth', 'Rough']
type = 'choice'
"""


def rounded(found):
    return json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 6))


def result(draw, score, flag=0.0):
    lost = structs.replace(COMPLETED.measurements, focus_losses=int(draw.random() < flag))
    return structs.replace(COMPLETED, score=score, measurements=lost)


def require_the_same(folder, named, ending="csv"):
    run("export-results", "--output", long := f"long.{ending}")
    run("export-results", "--wide", "--output", wide := f"wide.{ending}")
    plan = ["--plan", folder.study_file]
    wanted = rounded(analysed()["hypotheses"])
    assert all(each["p"] is not None for each in wanted)
    assert rounded(analysed(long, *plan)["hypotheses"]) == wanted
    command = command_in(
        refusal(shlex.join([wide, "--sheet", "wide", "--plan", plan[1].as_posix()]))
    )
    assert rounded(analysed(*shlex.split(command))["hypotheses"]) == wanted
    command = command_in(refusal(wide))
    assert (
        command_in(refusal(f"{wide} --sheet wide {named}")).count("--wide")
        == command.count("--wide")
        > 0
    )
    found = analysed(*shlex.split(command), "--outcome", "score")
    usual = analysed(long, "--subject", "participant", "--outcome", "score", *named.split())
    # Whoever was never given sessions has no row in the long export, and so cannot be named by it.
    assert usual["left_out"].items() <= found["left_out"].items()
    for key in ("factors", "between", "parties"):
        assert found.get(key) == usual.get(key)
    for key in ("main", "cells", "left_out", "tie"):
        assert rounded(found["outcomes"]["score"].get(key)) == rounded(
            usual["outcomes"]["score"].get(key)
        )
    return found


@pytest.mark.parametrize(
    ("design", "factors", "more", "named", "ending"),
    [
        (
            "",
            f"{LAGS}\naim_assist = [0, 0.5]",
            BY_FLAGS,
            "--within latency_ms --within aim_assist",
            "xlsx",
        ),
        ("repetitions = 2\ntrials = 2", LAGS, "", "--within latency_ms", "csv"),
        ("visits = 2", LAGS, "", "--within latency_ms", "csv"),
        (
            "between = ['time_warp']",
            f"{LAGS}\ntime_warp = [false, true]",
            BY_GROUP,
            "--between time_warp --within latency_ms",
            "csv",
        ),
        (
            "",
            "",
            listed("latency_ms = 0", "latency_ms = 100", "latency_ms = 100\ntime_warp = true"),
            "--within latency_ms --within time_warp",
            "csv",
        ),
    ],
    ids=["flags", "repetitions", "visits", "groups", "listed"],
)
def test_people_who_play_alone(folder, database, visit, design, factors, more, named, ending):
    write_design(folder, f"rate = 'never'\n{design}", factors, more + H1)
    draw = random.Random(1)
    for who in range(8 if "between" in design else 4):
        person = visit().consents()
        own = {
            "q_hand": str(who % 3 + 1),
            "q_years": who * who,
            "q_feel": ("Smooth", "Rough")[who % 3 > 0],
        }
        while person.step != "done" and not (who == 1 and person.step == "away"):
            if person.step == "play":
                person.plays(result(draw, draw.randrange(900), 0.06 * (more == BY_FLAGS)))
            else:
                person.submits(**{k: v for k, v in own.items() if k in person.html})
    begins(visit())
    changes.exclude(database, 1, "a test")
    assert len(require_the_same(folder, named, ending)["left_out"]) == 2


def play_as_parties(database, games, players, flag=0.0):
    draw = random.Random(2)
    for party in "abcd":
        people = seated(database, [f"{party}{seat}" for seat in range(players)])
        for _ in range(games):
            with database.read() as tx:
                at = tx.get_one(Participant, people[0]).next_step.position
            scores = [draw.randrange(300) for _ in people[1:]]
            seats = [matches.request(database, each, at, virtual=True) for each in people]
            for seat, score in zip(seats, [*scores, 700 - sum(scores)], strict=True):
                attempts.record(database, seat.id, result(draw, score, flag))


@pytest.mark.parametrize(("repetitions", "more"), [(1, BY_FLAGS), (2, "")], ids=["flags", "twice"])
def test_parties_with_a_zero_sum_score(folder, database, repetitions, more):
    write_party_study(
        folder,
        more=f"{NO_QUESTIONS}\n[design]\nrepetitions = {repetitions}\n{more}{H1.replace('100', '200')}",
    )
    (folder.path / "game" / "index.html").write_text("<script>drizzle.score(1)</script>", "utf-8")
    play_as_parties(database, 4 * repetitions, 2, 0.07)
    found = require_the_same(folder, "--within latency_ms --within other_latency_ms")
    assert len(set(found["parties"].values())) == 4
    if repetitions > 1:
        with folder.study_file.open("a", encoding="utf-8") as file:
            file.write(f"\n{BY_FLAGS}")
        command = command_in(refusal(f"wide.csv --plan '{folder.study_file}'"))
        assert "is of several sessions, and a flag leaves out" in refusal(command)
