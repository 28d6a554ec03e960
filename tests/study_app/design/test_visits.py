"""What a study of several visits compiles to."""

from collections import Counter

import pytest

from drizzle import DrizzleError
from study_app.design.compiling.studyfile import load_plan
from study_app.design.joining.completion import completion_of
from study_app.design.joining.recruitment import RecruitmentTable
from tests.support.designs import staircase, write_design

LINK = "https://app.prolific.com/submissions/complete?cc="
CREDIT = "https://lab.sona-systems.com/credit?survey_code={id}"


@pytest.mark.parametrize(
    ("design", "factors"),
    [
        ("", "latency_ms = [0, 100, 200]"),
        ("repetitions = 2", "latency_ms = [0, 100]"),
        ('block_by = "time_warp"', "latency_ms = [0, 50, 100, 200]\ntime_warp = [false, true]"),
    ],
)
def test_each_visit_is_balanced_and_nobody_repeats_an_order_early(folder, design, factors):
    write_design(folder, f"visits = 2\n{design}", factors)
    (group,) = load_plan(folder).groups
    every = list(range(group.sequences))
    rows = [[group.in_visit(each, visit + 1) for visit in every] for each in every]
    assert [own[0] for own in rows] == every
    assert all(sorted(own) == every for own in (*rows, *zip(*rows, strict=True)))
    twice_round = [group.in_visit(0, visit + 1) for visit in range(2 * len(every))]
    assert twice_round == rows[0] * 2


def test_what_is_asked_once_is_in_the_first_or_the_last_visit(folder):
    asked = '[[questions.{}]]\nname = "{}"\ntext = "?"\ntype = "text"\n'
    more = f"[check]\n{asked.format('before', 'a')}{asked.format('end', 'b')}"
    write_design(folder, "visits = 3", "latency_ms = [0]", more, practice_seconds=1)
    plan = load_plan(folder)
    assert [" ".join(step.name for step in each) for each in plan.visits] == [
        "check demographics instructions practice play rate",
        "check instructions practice play rate",
        "check instructions practice play rate questionnaire",
    ]
    assert max(Counter(step.key for step in plan.steps).values()) == 1


def test_one_visit_is_the_study_that_it_always_was(folder):
    plans = []
    for design in ("", "visits = 1\nvisit_gap_hours = 0", "visits = 2"):
        write_design(folder, design)
        plans.append(load_plan(folder))
    plain, one, two = ({each.study.version, each.pool, each.design_identity} for each in plans)
    assert plain == one
    assert not plain & two


@pytest.mark.parametrize(
    ("design", "more", "said"),
    [
        ("visit_gap_hours = 24", "", "Set design.visits to 2 or more"),
        ("visits = 2\nvisit_gap_hours = -1", "", "visit_gap_hours cannot be -1"),
        ("visits = 2", staircase(factor="jitter_ms"), "cannot go with a staircase"),
        ("visits = 100\nrepetitions = 11", "", "1,100 sessions"),
        ("visits = 3", 'completion_code = ["A", "B"]', "has 2 items, and design.visits is 3"),
        ("visits = 2", 'completion_code = ["A", "A"]', "a different one for each visit"),
        ("visits = 2", f'completion_url = ["{LINK}A", "B"]', "a whole https:// address"),
    ],
)
def test_what_cannot_work_is_refused(folder, design, more, said):
    table = '[recruitment]\nplatform = "prolific"\n' * more.startswith("completion")
    write_design(folder, design, "latency_ms = [100]", table + more)
    with pytest.raises(DrizzleError, match=said):
        load_plan(folder)


@pytest.mark.parametrize(
    ("platform", "code", "url", "expected"),
    [
        ("prolific", "A", "", [("A", ""), ("NEW", "")]),
        ("prolific", "A", LINK + "A", [("A", LINK + "A"), ("NEW", LINK + "NEW")]),
        ("prolific", "", LINK + "A", [("", LINK + "A"), ("", LINK + "NEW")]),
        ("prolific", ["A", "B"], LINK + "A", [("A", LINK + "A"), ("B", LINK + "B")]),
        ("prolific", "A", [LINK + "A", LINK + "B"], [("A", LINK + "A"), ("B", LINK + "B")]),
        ("prolific", "A", "https://A/A", [("A", "https://A/A"), ("NEW", "https://A/NEW")]),
        ("prolific", "", "", [("", ""), ("", "")]),
        ("sona", "", CREDIT, [("", ""), ("", CREDIT)]),
        ("sona", "", [CREDIT, CREDIT + "&b"], [("", CREDIT), ("", CREDIT + "&b")]),
    ],
)
def test_each_visit_has_its_own_way_back(platform, code, url, expected):
    table = RecruitmentTable(platform=platform, completion_code=code, completion_url=url)
    assert [completion_of(table, each, 2, lambda: "NEW")[:2] for each in (1, 2)] == expected
