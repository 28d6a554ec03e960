"""The main test of an outcome, as sentences and as a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.comparisons import Contrast, compare
from study_app.analysis.inference.layout import Layout
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report import text
from study_app.analysis.report.document import Report
from study_app.analysis.report.text import (
    ETA,
    NumberCell,
    fixed,
    p_cell,
    p_is,
    share,
    symbol,
)
from study_app.analysis.report.wording import Words, at_level, units
from study_app.analysis.statistics import ALPHA, Floats
from study_app.analysis.statistics.anova import Effect
from study_app.analysis.statistics.bootstrap import Interval
from study_app.analysis.statistics.effect_size import partial_eta_squared
from study_app.analysis.statistics.main_test import MainEffect
from study_app.analysis.statistics.terms import name_of, terms
from study_app.design.wording.prose import capital, listed

ADJUSTED = "The effects of groups, and their interactions, are adjusted for the covariates."
_WIGGLE = 0.15  # of their range, by which means may step back and still be said to rise or fall


class Verdict(NamedTuple):
    factors: list[VariedFactor]
    test: MainEffect

    @property
    def is_tested(self) -> bool:
        return self.test.p is not None

    @property
    def is_significant(self) -> bool:
        return self.test.p is not None and self.test.p < ALPHA

    @property
    def name(self) -> str:
        nouns = [each.label.noun for each in self.factors]
        return f"the interaction of {listed(nouns)}" if nouns[1:] else f"the effect of {nouns[0]}"

    @property
    def title(self) -> str:
        return " × ".join(each.label.text for each in self.factors)

    @property
    def size(self) -> tuple[float, float, float] | None:
        """Partial eta squared, and the ends of its interval."""
        f, df1, df2 = self.test.F, self.test.df1, self.test.df2
        return partial_eta_squared(f, df1, df2) if f is not None and df1 and df2 else None

    def in_apa(self, *, with_interval: bool = True) -> str:
        test, found = self.test, self.size
        assert found and test.F is not None and test.df1 and test.df2 and test.p is not None
        size, low, high = map(share, found)
        degrees = f"{text.degrees(test.df1)}, {text.degrees(test.df2)}"
        return (
            f"{symbol('F')}({degrees}) = {fixed(test.F)}, {p_is(test.p)}, "
            f"{ETA} = {size}" + f", 95% CI [{low}, {high}]" * with_interval
        )


def verdicts(layout: Layout, effects: Sequence[MainEffect]) -> list[Verdict]:
    """Main effects first, and then interactions."""
    by_name = {each.effect: each for each in effects}
    return [
        Verdict([layout.factors[place] for place in term], by_name[name_of(term, layout.names)])
        for term in terms(len(layout.factors) * bool(effects))
    ]


def matters(found: Analysed, name: str) -> bool:
    """Whether a factor of the design is in a significant effect, maybe as part of a list of conditions."""
    if side := found.sides.get(name):
        return matters(side, name)
    is_tested = name in found.layout.names
    return any(
        each.is_significant and (not is_tested or name in (f.name for f in each.factors))
        for each in verdicts(found.layout, found.effects)
    )


def disagreements(
    layout: Layout, these: Sequence[MainEffect], those: Sequence[MainEffect]
) -> list[str]:
    """The effects that only one of two analyses finds significant."""
    pairs = zip(verdicts(layout, these), verdicts(layout, those), strict=True)
    return [a.name for a, b in pairs if a.is_significant != b.is_significant]


def is_plain(found: Analysed) -> bool:
    """For one group without gaps, the main test is the corrected ANOVA, and its contrasts are paired
    t tests. The report then calls them by those names."""
    return not found.layout.between and bool(found.layout.complete.all())


def test_name(found: Analysed) -> str:
    return "a repeated-measures ANOVA" if is_plain(found) else "an ANOVA-type test"


def add_main_table(report: Report, name: str, about: str, found: Analysed) -> str:
    kind = test_name(found).partition(" ")[2]
    caption = f"{capital(kind)} of {about} ({units(found, found.n)})."
    anova = found.results.anova * is_plain(found)
    note = "" if anova else f"{ETA} is worked out from {symbol('F')}."
    if (tied := found.results.tie) and (tied.repeated or tied.fixed):
        note += " An effect with no test repeats another, or can only be 0."
    note += f" {ADJUSTED}" * bool(found.adjustment.covariates)
    name += "-anova" if is_plain(found) else "-main-test"
    return add_table(report, name, caption, found.layout, found.effects, note, anova)


def add_table(
    report: Report,
    name: str,
    caption: str,
    layout: Layout,
    effects: Sequence[MainEffect],
    note: str,
    anova: Sequence[Effect] = (),
) -> str:
    """If the effects are those of an `anova`, the table has its further columns."""
    tests, p, df, low = verdicts(layout, effects), symbol("p"), symbol("df"), text.Style.LOW
    header = ["Effect", symbol("F"), df + low.of("1"), df + low.of("2"), p, ETA, "95% CI"]
    rows: list[list[object]] = [
        [
            e.title,
            e.test.F,
            *map(text.number_cell, (e.test.df1, e.test.df2)),
            p_cell(e.test.p),
            *_size(e),
        ]
        for e in tests
    ]
    note = f"The tests are of type III. The interval is that of {ETA}. {note}".strip()
    if anova:
        by_name = {each.effect: each for each in anova}
        is_corrected = any(len(f.levels) > 2 and not f.between for f in layout.factors)
        header += [f"η{low.of('G')}²", *["ε", f"Mauchly's {p}"] * is_corrected]
        for row, each in zip(rows, tests, strict=True):
            e = by_name[each.test.effect]
            row.append(text.share_cell(e.ges))
            row += [text.share_cell(e.eps_gg), p_cell(e.mauchly_p)] * is_corrected
        note += f" {df} and {p} are corrected by Greenhouse and Geisser's ε." * is_corrected
    return report.table(name, caption, header, rows, note)


def _size(test: Verdict) -> list[NumberCell | None]:
    if (found := test.size) is None:
        return [None, None]
    size, low, high = found
    return [text.share_cell(size), NumberCell(f"[{share(low)}, {share(high)}]", (low, high))]


def difference_of(found: Analysed, test: Contrast) -> tuple[float, Interval, int]:
    """As it is shown: with its interval and decimals."""
    words, half = Words(found), test.ci95_half
    value, low, high = (words.scale * (test.difference + side * (half or 0)) for side in (0, -1, 1))
    return value, (None, None) if half is None else (low, high), words.decimals


def difference_in_words(found: Analysed, test: Contrast) -> str:
    """Such as "a difference of 314, 95% CI [170, 458]"."""
    value, ends, decimals = difference_of(found, test)
    amount = fixed(value, decimals)
    is_rate = found.outcome.answers
    said = f"{amount} percentage points" if is_rate else found.outcome.label.with_unit(amount)
    return f"a difference of {said}{text.with_interval(ends, decimals) if test.ci95_half else ''}"


def _means_along(found: Analysed, factor: VariedFactor) -> Floats:
    assert found.source
    cells = (found.layout.cells_at({factor.name: each}) for each in factor.levels)
    return np.array([found.source.mean(each, factor.between) for each in cells])


def differs(found: Analysed, factor: VariedFactor) -> bool:
    """Whether the means of its levels are not all shown as the same."""
    return len(set(map(Words(found).amount, _means_along(found, factor)))) > 1


def course(found: Analysed, factor: VariedFactor, *, in_full: bool) -> str:
    """What the means do along a factor, averaged over the others. It ends a sentence about the outcome."""
    assert found.source
    layout, words, levels = found.layout, Words(found), factor.levels
    means = _means_along(found, factor)
    heading = 1 if means[-1] > means[0] else -1
    setback = (np.maximum.accumulate(heading * means) - heading * means).max()
    is_steady = factor.is_numeric and len(levels) > 2 and setback <= _WIGGLE * np.ptp(means)
    first, last = (0, -1) if is_steady or len(levels) == 2 else (means.argmin(), means.argmax())
    # Of two levels, the second comes first in the sentence, and nothing has named the factor yet.
    start, end = (
        f"{words.amount(means[each])} "
        + at_level(factor, levels[each], briefly=True, again=len(levels) > 2 or each == first)
        for each in (first, last)
    )
    if is_steady:
        said = f"{'rose' if heading > 0 else 'fell'} as {factor.label.noun} increased, from {start} to {end}"
        if not factor.label.unit:
            said = said.replace(f"with {factor.label.noun} at", "at")
    elif len(levels) == 2:
        said = f"averaged {end}, against {start}"
    else:
        varied = "between the conditions" if factor in layout.lists else f"with {factor.label.noun}"
        said = f"varied {varied}, from {start} to {end}"
    if not in_full:
        return said
    test = compare(layout, found.source, factor, levels[last], levels[first], {}).test
    return f"{said}, {difference_in_words(found, test)}"
