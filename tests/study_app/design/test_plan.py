"""The plan is pure, so these need no database and no browser."""

import re
from pathlib import Path
from typing import Annotated

import msgspec
import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.factors import FACTORS, level_of
from study_app.design.statuses import MOVES, ParticipantStatus, SessionStatus
from study_app.design.steps.step import History, Slot
from study_app.design.treatment import Client, Network
from tests.support.studies import QUESTIONS, write_study

OPENED = {"demographics", "instructions"}


def test_a_study_compiles_to_the_steps_that_a_participant_meets(folder):
    write_study(folder, more=f"[check]\n{QUESTIONS}", practice_seconds=1)
    assert [step.key for step in load_plan(folder).steps] == [
        *("check", "demographics", "instructions", "practice/0"),
        *("play/1", "rate/1", "play/2", "rate/2", "questionnaire"),
    ]


@pytest.mark.parametrize(
    ("statuses", "following"),
    [
        ("pending pending", "play/1"),
        ("played pending", "rate/1"),
        ("missing pending", "play/2"),
        ("pending played", "rate/2"),  # The first is to be redone, and the second is still fresh.
        ("done missing", "done"),
    ],
)
def test_the_next_step_follows_from_the_history(folder, statuses, following):
    write_study(folder)
    sessions = dict(enumerate(map(SessionStatus, statuses.split()), 1))
    plan = load_plan(folder)
    slots = tuple(Slot(position, 1, True, "") for position in sessions)
    assert plan.next_step(History(OPENED, sessions, slots)).key == following


def test_each_factor_reaches_its_treatment_and_only_settings_reach_the_practice(folder):
    write_study(
        folder, "latency_ms = [90]\nweapon = ['hitscan']\naim_assist = [0.5, 1]\nrules = ['thesis']"
    )
    plan, names = load_plan(folder), ("latency_ms", "weapon", "aim_assist", "rules")
    assert [
        [level_of(each, name) for name in names] for each in (*plan.practices, *plan.treatments)
    ] == [
        [0, "hitscan", 0, "thesis"],
        [90, "hitscan", 0.5, "thesis"],
        [90, "hitscan", 1, "thesis"],
    ]
    assert FACTORS["jitter_ms"].description.startswith("The most by which")


def test_a_later_releases_field_changes_no_identity_until_it_is_used(folder):
    class LaterClient(Client, frozen=True, kw_only=True):
        frame_cap_fps: Annotated[int, msgspec.Meta(description="New.")] = 1000

    today = load_plan(folder).treatments[3]
    later, capped = (
        msgspec.structs.replace(today, client=LaterClient(frame_cap_fps=int(fps)))
        for fps in ("1000", "30")
    )
    assert today.identity() == later.identity() != capped.identity()
    assert today.changing("game", options={}).identity() == today.identity()


@pytest.mark.parametrize(
    ("latency_is", "expected", "added"), [("added", 130, 100), ("total", 100, 70)]
)
def test_the_round_trip_to_expect(latency_is, expected, added):
    network = Network(latency_ms=100, latency_is=latency_is)
    assert (network.expected_rtt_ms(30), network.delay(30).rtt_ms) == (expected, added)


def test_the_docs_table_of_states_is_the_one_in_force():
    text = (Path(__file__).parents[3] / "docs/internals/architecture.md").read_text("utf-8")
    section = text.split("## States")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", section, re.MULTILINE)
    assert {old: tuple(re.findall(r"`(\w+)`", new)) for old, new in rows} == {
        each: MOVES[each] for each in ParticipantStatus
    }
