"""How the analysis plan changed after the first real participant, and when.

Nobody sees the study file being edited. But each participant's version has the plan that they enrolled
under, so a change lies between two enrolments, or between the last one and the file's own date.
Merged sites each had their own file, so each has its own history.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec import UNSET, structs

from study_app.analysis.dataset import PlanChange
from study_app.design.describing.analysis import differences
from study_app.design.hypotheses.fitting import claim_of
from study_app.design.labels import Labels
from study_app.design.plan import Plan
from study_app.design.wording.prose import count
from study_app.storage.models import Participant
from study_app.workflow.experimenter.standing_plan import StandingPlan, analysis_of


class _Spell(NamedTuple):
    """A time in which everyone at one site enrolled under the same plan."""

    plan: Plan
    first: datetime
    last: datetime
    enrolled: int  # at that site, by its end
    site: str


class _Step(NamedTuple):
    old: Plan
    new: Plan
    when: str


def _gist(plan: Plan) -> object:
    """Equal for plans between which there is no difference."""
    table = analysis_of(plan)
    claims = sorted(repr(claim_of(each)) for each in table.hypotheses)
    return claims, sorted(table.covariates), table.exclude


def _spells(people: Sequence[Participant]) -> Iterator[_Spell]:
    enrolled = 0
    for _, run in groupby(people, lambda each: _gist(each.plan)):
        same = list(run)
        enrolled += len(same)
        last = same[-1]
        yield _Spell(last.plan, same[0].consented_at, last.consented_at, enrolled, last.site)


def _date(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _span(start: datetime, end: datetime | None) -> str:
    if end is None or end < start:
        return f"on or after {_date(start)} (UTC)"
    if start.date() == end.date():
        return f"on {_date(start)} (UTC)"
    in_one_month = (start.year, start.month) == (end.year, end.month)
    return f"between {start.day if in_one_month else _date(start)} and {_date(end)} (UTC)"


def _at_site(spell: _Spell) -> str:
    return f"at the site “{spell.site}”" if spell.site else "at the unnamed site"


def _enrolled(spell: _Spell) -> str:
    return f"{count(spell.enrolled, 'participant')} had enrolled"


def _steps(people: Sequence[Participant], now: Plan, by: datetime | None) -> list[_Step]:
    at_sites: dict[str | None, list[Participant]] = {}  # None is here, under whatever names
    for each in sorted(people, key=lambda each: each.consented_at):
        at_sites.setdefault(each.site if each.merged else None, []).append(each)
    sites = {site: list(_spells(own)) for site, own in at_sites.items()}
    first, steps = next(iter(sites.values()))[0], list[_Step]()

    def after(spell: _Spell, end: datetime | None) -> str:
        where = f" {_at_site(spell)}" * (len(sites) > 1)
        return f"{_span(spell.last, end)}, after {_enrolled(spell)}{where}"

    def add(found: list[_Step]) -> None:
        """An edit that several sites took up is told once."""
        told = [(_gist(each.old), _gist(each.new)) for each in steps]
        steps.extend([each for each in found if (_gist(each.old), _gist(each.new)) not in told])

    seen = [_gist(first.plan)]
    for site, spells in sites.items():
        if _gist((own := spells[0]).plan) not in seen:
            when = f"{_at_site(own)}, before its first participant enrolled on {_date(own.first)} (UTC)"
            add([_Step(first.plan, own.plan, when)])
        found = [_Step(old.plan, new.plan, after(old, new.first)) for old, new in pairwise(spells)]
        add(found + [_Step(spells[-1].plan, now, after(spells[-1], by))] * (site is None))
        seen += (_gist(each.plan) for each in spells)
    # The file here never had another site's own plan, so we know of no time at which it was edited.
    here = [_gist(each.plan) for each in sites.get(None, ())]
    for *_, last in sites.values():
        if _gist(last.plan) not in here:
            when = f"for this report, after {_enrolled(last)} {_at_site(last)}"
            add([_Step(last.plan, now, when)])
    return steps


def plan_changes(
    people: Sequence[Participant], standing: StandingPlan, labels: Labels
) -> list[PlanChange]:
    """`people` are all the real participants, whether or not they are analysed."""
    if not people or not (standing.plan or any(each.study.settings.analysis for each in people)):
        return []
    study = people[-1].study
    now = standing.plan or Plan(
        structs.replace(study, settings=structs.replace(study.settings, analysis=UNSET))
    )
    # A hypothesis without a name of its own gets another when they are put in another order.
    names = {repr(claim_of(each)): each.name for each in standing.table.hypotheses}
    changes: list[PlanChange] = []
    for old, new, when in _steps(people, now, standing.written_by):
        claims = {each.name: repr(claim_of(each)) for each in analysis_of(new).hypotheses}
        changes += (
            PlanChange(what, when, names.get(claims.get(name, ""), ""))
            for what, name in differences(old, new, labels)
        )
    return changes
