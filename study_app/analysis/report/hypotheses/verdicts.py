"""What became of a hypothesis, in words that never conflict with the interval beside them.

A hypothesis names a range for the true difference. It is *contradicted* if the interval lies wholly
outside that range. The 90% interval is used wherever the test is one-sided, since its ends are that
test's bounds.
"""

import enum
import math
import re
from collections.abc import Iterator

import numpy as np
from msgspec import structs

from study_app.analysis.dataset import Dataset, VariedFactor
from study_app.analysis.inference.hypotheses.guards import exact_p
from study_app.analysis.inference.hypotheses.results import TestedHypothesis
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.text import Style, p_is, plain
from study_app.analysis.report.unclear import (
    TOO_WIDE,
    Ends,
    beyond_ends,
    cells_by_levels,
    rules_out,
)
from study_app.analysis.report.wording import Words
from study_app.analysis.statistics import ALPHA, Bools
from study_app.design.describing.hypotheses import factor_noun, held_at, sentence
from study_app.design.factors import Condition
from study_app.design.labels import Label, Labels
from study_app.design.wording.prose import capital, listed

# On which side of 0 it matters what the interval rules out, or 0 for both
_SIDES = {"lower": -1, "not lower": -1, "higher": 1, "not higher": 1, "same": 0, "different": 0}


class Conclusion(enum.StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "not supported: the data contradict it"
    OPEN = "not supported, and remains open"
    OPPOSED = "not supported"  # Everyone went the other way, which leaves no interval to go by.
    UNTESTED = "could not be tested"


class WeighedHypothesis:
    """One tested hypothesis, with all that its words need."""

    def __init__(self, tested: TestedHypothesis, dataset: Dataset) -> None:
        self.tested, self.dataset = tested, dataset
        self.hypothesis, self.result = tested.hypothesis, tested.result
        self.name = plain(self.hypothesis.name)
        self.is_late = any(each.hypothesis == self.hypothesis.name for each in dataset.plan_changes)
        self.percent = 95 if self.hypothesis.expect == "different" else 90
        low, high = self.result.ci95 if self.percent == 95 else self.result.ci90
        self.ends: Ends | None = None if low is None or high is None else (low, high)
        named = (each for each in dataset.outcomes if each.name == self.hypothesis.outcome)
        self._outcome = tested.found.outcome if tested.found else next(named, None)

    @property
    def found(self) -> Analysed:
        """Like all that rests on it, this is there only if the hypothesis could be tested."""
        assert self.tested.found
        return self.tested.found

    @property
    def factors(self) -> list[VariedFactor]:
        by_name = {each.name: each for each in self.found.layout.originals}
        return [by_name[each] for each in self.hypothesis.factors]

    @property
    def used(self) -> Bools:
        assert self.tested.weights is not None
        return np.asarray(self.tested.weights.any(axis=0))

    def label(self, name: str) -> Label:
        if self._outcome and name == self._outcome.name:
            return self._outcome.label
        known = {each.name: each.label for each in self.dataset.covariates}
        known |= {each.name: each.label for each in self.dataset.factors}
        return known.get(name) or Labels()(name)

    def where(self, levels: Condition) -> str:
        """Such as "with time warp off", as its own sentence would put it."""
        return held_at(structs.replace(self.hypothesis, at=levels), self.label)

    @property
    def covariates(self) -> str:
        return listed(self.label(each).noun for each in self.result.adjusted_for)

    @property
    def decimals(self) -> int:
        """So many that no end of the interval looks as if it lay on the limit that decides the verdict."""
        words, limits = Words(self.found), [0, *filter(None, self.hypothesis.limits)]
        gaps = [words.scale * abs(end - limit) for end in self.ends or () for limit in limits]
        least, most = min(filter(None, gaps), default=1), words.decimals + 3
        return next((n for n in range(words.decimals, most) if least >= 10.0**-n), most)

    @property
    def claim(self) -> str:
        is_yes_or_no = bool(self._outcome and self._outcome.answers)
        return sentence(self.hypothesis, self.label, is_yes_or_no=is_yes_or_no)

    @property
    def _range(self) -> Ends:
        above, below = self.hypothesis.limits
        return -math.inf if above is None else above, math.inf if below is None else below

    @property
    def _passed(self) -> float | None:
        """The end of its range that the whole interval lies beyond, if there is one."""
        (above, below), ends = self._range, self.ends
        return ends and (above if ends[1] < above else below if ends[0] > below else None)

    def _may_be_chance(self, limit: float) -> bool:
        """A t interval is too narrow for a few wins and losses, as in the main test."""
        weights = self.tested.weights
        return weights is not None and exact_p(self.found.layout, weights[0], limit) / 2 >= ALPHA

    @property
    def conclusion(self) -> Conclusion:
        result, (above, below) = self.result, self._range
        if result.p is None:
            return Conclusion.UNTESTED
        if result.supported:
            return Conclusion.SUPPORTED
        if self._passed is not None and not self._may_be_chance(self._passed):
            return Conclusion.CONTRADICTED
        is_opposed = not self.ends and not above <= (result.estimate or 0) <= below
        return Conclusion.OPPOSED if is_opposed else Conclusion.OPEN

    @property
    def opening(self) -> str:
        """Such as "H1 was supported. It states that the score is lower at…"."""
        name = self.name if re.fullmatch(r"H\d+[a-z]?", self.name) else f"Hypothesis “{self.name}”"
        late = ", which dates from after the first participant," * self.is_late
        verdict = "was " * (self.conclusion is not Conclusion.UNTESTED) + Style.ITALIC.of(
            self.conclusion
        )
        return f"{name}{late} {verdict}. It states that {self.claim[0].lower()}{self.claim[1:]}"

    def meaning(self) -> Iterator[str]:
        """Why that is the verdict, wherever the verdict does not say it all."""
        conclusion, has_margin = self.conclusion, any(self.hypothesis.limits)
        if conclusion is Conclusion.UNTESTED:
            yield self.result.untested or ""
            return
        if conclusion is Conclusion.SUPPORTED:
            yield from self._within_margin() if has_margin else ()
        elif conclusion is Conclusion.CONTRADICTED:
            where = "beyond the margin" if has_margin else "in the opposite direction"
            yield f"The whole interval lies {where}."
        elif conclusion is Conclusion.OPPOSED:
            yield "The difference was in the opposite direction."
        else:
            yield self._left_open()
        yield from self.scope()

    def _within_margin(self) -> Iterator[str]:
        """A difference can be real, and yet too small to matter."""
        (low, high), (above, below) = self.ends or (0, 0), self._range
        if (high < 0 and above > -math.inf) or (low > 0 and below < math.inf):
            yield "The interval excludes 0, but lies within the margin."

    def _ruled_out(self) -> str:
        """A clause."""
        if self.result.F is not None:
            return rules_out(self.found, self.factors, self.used)
        if not self.ends:
            return "no interval rules out any size of difference"
        said = beyond_ends(self.found, self.ends, _SIDES[self.hypothesis.expect], len(self.factors))
        return f"the interval rules out {said}" if said else TOO_WIDE

    def _left_open(self) -> str:
        p, said, ends, (above, below) = self.result.p, self._ruled_out(), self.ends, self._range
        is_inside = ends and above < ends[0] and ends[1] < below
        if self.hypothesis.expect == "different":
            is_inside = ends and not ends[0] <= 0 <= ends[1]
        has_bound = (ends is not None or self.result.F is not None) and said != TOO_WIDE
        if p is not None and p < ALPHA:
            return (
                "Holm's correction alone withholds support." + f" Uncorrected, {said}." * has_bound
            )
        if is_inside or self._passed is not None:
            return (
                f"So few matches cannot settle it, though the interval would. As it stands, {said}."
            )
        if any(self.hypothesis.limits) and has_bound:
            return f"{capital(said)}, but crosses the margin."
        return f"{capital(said)}."

    def scope(self) -> Iterator[str]:
        """What its sentence does not say of the data that it was tested in."""
        hypothesis, layout = self.hypothesis, self.found.layout
        if self.result.is_doubtful:
            yield (
                "But the data are skewed, and a test that allows for this does not confirm it "
                f"({p_is(self.result.p_skewed or 1)})."
            )
        if further := {k: v for k, v in self.tested.at.items() if k not in hypothesis.at}:
            yield f"It was tested {self.where(further)}."
        sides = cells_by_levels(self.found, self.factors, self.used).values()

        def differs(name: str) -> bool:
            met = {frozenset(layout.conditions[cell].get(name) for cell in own) for own in sides}
            return name not in hypothesis.factors and len(met) > 1

        if others := [factor_noun(f.name, self.label) for f in layout.originals if differs(f.name)]:
            yield f"Its conditions also differ in {listed(others)}."
        if self.found.outcome.has_bounds:
            yield "Some thresholds are capped at a bound, so the true difference may be larger."


def verdict_lines(dataset: Dataset, hypotheses: list[TestedHypothesis]) -> Iterator[str]:
    """For the command line."""
    for each in hypotheses:
        weighed = WeighedHypothesis(each, dataset)
        more = weighed.meaning() if weighed.conclusion is Conclusion.UNTESTED else weighed.scope()
        yield plain("Simulated data: " * dataset.simulated + " ".join([weighed.opening, *more]))
