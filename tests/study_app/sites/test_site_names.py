"""A site's name gives its codes and its turns, and is in nothing that is pinned."""

from collections import Counter
from itertools import product

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.sites import site_notes
from study_app.design.joining.sites import NamedSite, read_site, tag_of
from study_app.errors import StudyError
from study_app.workflow.experimenter.locking import lock
from study_app.workflow.experimenter.versions import current_plan
from tests.support.studies import write_study

PAIRS = ["a b", "lab1 lab2", "laptop-1 Laptop_2", "roomA roomB", "north south", "pc1 mac2"]
PAIRS += ["north-lab south-lab", "1st-floor 2nd-floor", "alice bob"]


@pytest.mark.parametrize("names", PAIRS)
def test_two_sites_balance_together_however_their_people_are_split(names):
    for rows in (2, 3, 6, 10):
        one, other = (NamedSite(name).turns(rows) * 2 for name in names.split())
        for first, second in product(range(rows + 2), repeat=2):
            taken = Counter(one[:first] + other[:second])
            assert max(taken.values(), default=0) - min(taken[row] for row in range(rows)) <= 1


def test_more_sites_start_apart_and_those_that_are_listed_share_the_rows_exactly():
    for rows, first in product(range(2, 13), (0, 1, 101)):
        assert len({NamedSite(f"pc{first + n}").turns(rows)[0] for n in range(rows)}) == rows
    for names in (("oslo", "bern", "rome"), ("oslo", "bern", "rome", "graz")):
        shares = (NamedSite(name, names).turns(12)[: 12 // len(names)] for name in names)
        assert sorted(row for share in shares for row in share) == list(range(12))


def test_check_says_when_another_site_may_start_on_the_same_row(folder):
    write_study(folder)
    plan, three = load_plan(folder), ("oslo", "bern", "rome")
    for name in ("oslo", "oslo-1"):
        assert "Another site may start there too" in list(site_notes(NamedSite(name), plan))[-1]
    assert "So does rome," in list(site_notes(NamedSite("oslo", three), plan))[-1]
    assert "It starts on row 2" in list(site_notes(NamedSite("bern", three), plan))[-1]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ({"site": "../a"}, "Latin letters"),
        ({"site": "--"}, "Latin letters"),
        ({"site": ["a"]}, "text in quotes"),
        ({"sites": ["a", "b"]}, "say which this is"),
        ({"site": "c", "sites": ["a", "b"]}, "one of those in sites"),
        ({"site": "a", "sites": ["a", "A"]}, "twice"),
    ],
)
def test_a_name_that_cannot_work_is_refused(raw, cause):
    with pytest.raises(StudyError, match=cause):
        read_site(raw)


def test_the_name_is_not_pinned_and_a_lock_does_not_hide_a_mistake_in_it(folder, database):
    write_study(folder)
    lock(database, plain := load_plan(folder).study, lambda _: None)
    write_study(folder, more="Site = ' Zürich 2 '")
    assert load_plan(folder).study == plain and tag_of(" Zürich 2 ") == "ZURICH-2"
    write_study(folder, more="site = b")
    with pytest.raises(StudyError, match="Text goes in quotes"):
        current_plan(database)
