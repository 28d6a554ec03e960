"""What `power` says of a plan's needs."""

from collections.abc import Iterator
from typing import NamedTuple

from study_app.analysis.dataset import PARTICIPANT, PARTY, Unit
from study_app.analysis.planning.comparison import Compared
from study_app.analysis.planning.needs import Requirement
from study_app.analysis.planning.pilot import CONFIDENCE
from study_app.analysis.planning.power import MOST
from study_app.analysis.planning.sample import SampleSize
from study_app.analysis.report.text import decimals_for
from study_app.design.describing.hypotheses import (
    LabelOf,
    factor_noun,
    margin_in_words,
    sentence,
    sides,
)
from study_app.design.statuses import Kind
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import count, listed

SOURCES = {
    Kind.PILOT: "the pilot runs",
    Kind.SIMULATED: "the simulated data",
    Kind.REAL: "the real data",
}


def _rough(value: float) -> float:
    return round(value, decimals_for(abs(value)))


class Advice(NamedTuple):
    sample: SampleSize
    labels: LabelOf
    kind: Kind

    @property
    def unit(self) -> Unit:
        return PARTY if self.sample.players > 1 else PARTICIPANT

    def lines(self) -> Iterator[str]:
        for need in self.sample.needs:
            said = sentence(need.hypothesis, self.labels, is_yes_or_no=need.is_yes_or_no)
            yield f"{need.hypothesis.name}: {said}"
            lines = self._answer(need) if need.least else self.why_not(need)
            yield from (f"  {each}" for each in lines)
            yield ""
        if self.sample.answered:
            yield from self._in_all()
        if self.kind is Kind.SIMULATED and any(each.spread for each in self.sample.needs):
            yield "The SDs from simulated data are those of bots. People's will differ."

    def _people(self, units: int) -> str:
        players = self.sample.players
        together = f" in {count(units, *PARTY)} of {players}" * (players > 1)
        return count(units * players, *PARTICIPANT) + together

    def _rounded(self, least: int | None) -> str:
        return (
            self._people(self.sample.rounded(least)) if least else f"over {MOST:,} {self.unit.many}"
        )

    def _amount(self, need: Requirement, value: float) -> str:
        return margin_in_words(value, self.labels(need.hypothesis.outcome), need.is_yes_or_no)

    def _answer(self, need: Requirement) -> Iterator[str]:
        assert need.least and need.prospect and need.compared and need.sd
        sample, spread, groups = self.sample, need.spread, need.compared.shape.groups
        each = f" ({need.least // groups:,} in each of {groups} groups)" * (groups > 1)
        squares = f", rounded up to whole squares of {sample.square}" * (sample.square > 1)
        yield (
            f"It needs {self._rounded(need.least)}: {need.least:,}{' parties' * (sample.players > 1)}"
            f"{each} reach a power of {sample.wanted:g}{squares}."
        )
        yield self._effect(need, need.compared, need.prospect.effect)
        sd = self._amount(need, _rough(need.sd) if spread else need.sd)
        yield f"The SD of {self._varying(need, need.compared)} is {sd}, {self._whence(need)}."
        if need.prospect.sd > need.sd:
            yield (
                "Answers are whole numbers, so against this margin the test counts on an SD of at "
                f"least {self._amount(need, _rough(need.prospect.sd))}. That is used here."
            )
        if spread:
            yield (
                f"If it is really {self._amount(need, _rough(spread.highest))}, the upper end of its "
                f"{CONFIDENCE:.0%} interval, it needs {self._rounded(need.at_highest)}."
            )
        elif need.prospect.covariates:
            yield "That is taken to be what remains once the covariates are allowed for."
        if not spread and need.compared.shape.within > 1:
            yield "All such differences are taken to vary equally. If they do not, it needs more."

    def _effect(self, need: Requirement, compared: Compared, effect: float) -> str:
        hypothesis, amount = need.hypothesis, self._amount(need, abs(effect))
        if hypothesis.margin and not effect:
            return "The true difference is taken to be 0."
        if hypothesis.expect not in ("different", "same"):
            second, first = sides(hypothesis, self.labels)
            side = "lower" if effect < 0 else "higher"
            return f"The true value is taken to be {amount} {side} {second} than {first}."
        if hypothesis.margin:
            return f"The true difference is taken to be {amount}."
        rest = ", with all else midway, which is hardest to find" * (len(compared.weights) > 1)
        return f"The effect is {_meaning(need, compared)}. It is taken to be {amount}{rest}."

    def _varying(self, need: Requirement, compared: Compared) -> str:
        """What an SD is of."""
        part, unit = compared.parts[0], self.unit
        cells = [compared.cells[place] for place in part.cells]
        rest = (name for each in cells for name in each if name not in part.within)
        varied = (name for name in rest if len({each.get(name) for each in cells}) > 1)
        over = listed(factor_noun(name, self.labels) for name in varied)
        is_averaged = len(cells) > len({tuple(each[k] for k in part.within) for each in cells})
        averaged = f" (averaged over {over})" * is_averaged
        if not part.within:
            return f"the {unit.many}' values{averaged} within a group"
        which = "two levels" if compared.shape.within > 1 else "the two levels"
        if len(need.hypothesis.factors) > 1:
            which += f" of {factor_noun(part.within[0], self.labels)}"
        what = "of differences" if len(part.within) > 1 else f"between {which}"
        return f"one {unit.one}'s difference {what}{averaged}"

    def _whence(self, need: Requirement) -> str:
        if not (spread := need.spread):
            return "which is the hypothesis's sd"
        said = f"among {count(spread.n, *self.unit)} of {SOURCES[self.kind]}"
        if need.visits:
            said += f" in their first {'visit' if need.visits == 1 else f'{need.visits} visits'}"
        nouns = listed(self.labels(each).noun for each in spread.adjusted_for)
        return said + f", adjusted for {nouns}" * bool(nouns)

    def why_not(self, need: Requirement) -> Iterator[str]:
        if need.problem or not need.compared:
            yield need.problem
            return
        label = self.labels(need.hypothesis.outcome)
        unit = f"in {label.unit}" if label.unit else f"in the unit of the {label.noun}"
        number = "a share, such as 0.1 for 10 percentage points" if need.is_yes_or_no else unit
        if need.effect is None:
            yield (
                f"It has no effect to plan for. Add the line effect = NUMBER to it, with the least "
                f"that is worth finding. That is {_meaning(need, need.compared)}, {number}."
            )
            if need.seen is not None:
                seen = in_full(_rough(need.seen))
                yield (
                    f"For your information, it was {seen} in {SOURCES[self.kind]}. Do not plan by "
                    "that, since an effect from few people can be far from the truth."
                )
        if need.sd is None:
            yield f"It has no sd, and none can be taken from {SOURCES[self.kind]}. {need.no_spread}"
            more = "Make more pilot runs, or add" if self.kind is Kind.PILOT else "Add"
            yield (
                f"{more} the line sd = NUMBER to it. That is the SD of "
                f"{self._varying(need, need.compared)}, {number}."
            )
        yield from self._guide(need)

    def _guide(self, need: Requirement) -> Iterator[str]:
        if not (guide := self.sample.guide(need)):
            return
        if need.sd and need.compared:
            sd = self._amount(need, _rough(need.sd))
            yield f"The SD of {self._varying(need, need.compared)} is {sd}, {self._whence(need)}."
        yield "Until it has an effect, here is a rough guide, in whole squares:"
        for size, least in guide.items():
            amount = f", or {self._amount(need, _rough(size * need.sd))}," if need.sd else ""
            yield f"An effect of {size} SD{amount} needs {self._rounded(least)}."

    def _powers(self, units: int) -> str:
        sample = self.sample
        return listed(
            f"{each.hypothesis.name} a power of {_share(sample.power(each, units) or 0)}"
            for each in sample.needs
            if each.prospect
        )

    def _in_all(self) -> Iterator[str]:
        sample, total = self.sample, self._people(self.sample.total)
        if sample.is_whole:
            yield f"The study needs {total}. That gives {self._powers(sample.total)}."
        else:
            left = listed(each.hypothesis.name for each in sample.needs if not each.least)
            yield f"The study needs at least {total}. That does not yet allow for {left}."
        if sample.total_at_highest != sample.total:
            most = self._rounded(sample.total_at_highest)
            yield f"With the SDs at the upper ends of their intervals, it needs {most}."
        if sample.planned is not None:
            wanted = sample.plan.design.participants
            yield f"design.participants is {wanted}, which gives {self._powers(sample.planned)}."
        if (many := len(sample.needs)) > 1:
            yield (
                f"Each of the {many} hypotheses has an alpha of {sample.alpha:.3g}, which is the "
                "strictest that Holm's correction can be."
            )
        who = "make every visit" if sample.plan.design.visit_count > 1 else "finish"
        yield f"These numbers count only those who {who} and are not excluded, so recruit more."


def _share(power: float) -> str:
    return "over 0.99" if power > 0.99 else f"{power:.2f}"


def _meaning(need: Requirement, compared: Compared) -> str:
    """Of `effect`."""
    is_whole = len(compared.weights) > 1
    if len(need.hypothesis.factors) == 1:
        return f"the difference between the two levels{' that differ most' * is_whole}"
    what = f"the {'largest ' * is_whole}difference of differences"
    return f"{what}: how much one factor's effect changes between two levels of another"
