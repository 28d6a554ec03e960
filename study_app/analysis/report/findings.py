"""The few plain sentences that open the report."""

from collections.abc import Iterator

from study_app.analysis.dataset import Factor
from study_app.analysis.everything import Analysis
from study_app.analysis.outcomes import Analysed
from study_app.analysis.report import curves, effects
from study_app.analysis.report.models import fitts_sentences
from study_app.analysis.report.text import capital, count, listed
from study_app.analysis.report.wording import Words

_MOST_OUTCOMES = 3


def main_outcomes(analysis: Analysis) -> list[Analysed]:
    """The first outcome, of every game, and then ratings before the games' other figures."""
    found = [each for each in analysis.outcomes if each.cells and not each.outcome.is_item]

    def is_minor(each: Analysed) -> bool:
        outcome = each.outcome
        return outcome.name != found[0].outcome.name and not (outcome.limits or outcome.answers)

    return sorted(found, key=is_minor)[:_MOST_OUTCOMES]


def _with_article(factor: Factor) -> str:
    """Such as "the game" and "the weapon", but "time warp" and "added latency"."""
    return "the " * isinstance(factor.levels[0], str) + factor.label.noun


def _of_outcome(found: Analysed) -> Iterator[str]:
    words, layout = Words(found), found.layout
    if not layout.factors:
        yield f"{capital(words.noun)} averaged {words.amount(found.cells[0].mean)}."
    tests = [each for each in effects.verdicts(layout, found.effects) if each.p is not None]
    mains = sorted(
        (e for e in tests if len(e.factors) == 1), key=lambda e: e.factors[0] is not layout.across
    )
    for number, each in enumerate(each for each in mains if each.is_firm):
        subject = "It" if number else capital(words.noun)
        yield f"{subject} {effects.course(found, each.factors[0], in_full=False)}."
    pairs = [each for each in tests if len(each.factors) == 2 and each.is_firm]
    if others := [
        f for e in pairs if layout.across in e.factors for f in e.factors if f is not layout.across
    ]:
        assert layout.across
        on = listed(each.label.noun for each in others)
        yield f"How much {layout.across.label.noun} mattered depended on {on}."
    involved = [factor for each in tests if each.is_firm for factor in each.factors]
    if unclear := [
        _with_article(each.factors[0]) for each in mains if each.factors[0] not in involved
    ]:
        yield f"The data leave open whether {listed(unclear, 'or')} changes {words.noun}."
    if involved:
        yield from curves.midpoint_sentences(found, in_full=False)
        yield from curves.worth_sentences(found, in_full=False)


def findings(analysis: Analysis) -> Iterator[list[str]]:
    """Its paragraphs."""
    dataset, shown = analysis.dataset, main_outcomes(analysis)
    people = len({who for each in analysis.outcomes for who in each.layout.subjects})
    people = len(dataset.subjects) if dataset.staircases or not people else people
    who = count(people, "simulated participant" if dataset.simulated else "participant")
    said = [list(_of_outcome(each)) for each in shown]
    if (stairs := dataset.staircases) and shown:
        said[0].insert(
            0, f"A threshold is the least {stairs.label.noun} that a participant could notice."
        )
    opening = [f"These findings are from {who}."]
    if not shown:
        opening.append("They have no scores, ratings or thresholds, so there is nothing to test.")
    elif not any(said):
        opening.append("The data are too few, or vary too little, for any test.")
    elif more := [
        Words(e).noun
        for e in analysis.outcomes
        if e.cells and not e.outcome.is_item and all(e is not s for s in shown)
    ]:
        said.append([f"The results below also cover {listed(more)}."])
    yield opening + (said.pop(0) if said else [])
    yield from said
    yield list(fitts_sentences(analysis, in_full=False))
