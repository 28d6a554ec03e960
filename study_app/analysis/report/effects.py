"""The main tests of an outcome, in one form whichever model made them: as sentences, and as tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from study_app.analysis.comparisons import Contrast, Test, compare, reading
from study_app.analysis.dataset import VariedFactor
from study_app.analysis.layout import Layout
from study_app.analysis.outcomes import Analysed, Method
from study_app.analysis.report import text
from study_app.analysis.report.document import Report
from study_app.analysis.report.text import (
    ETA,
    NumberCell,
    capital,
    count,
    fixed,
    p_cell,
    p_is,
    share,
    symbol,
)
from study_app.analysis.report.wording import Words, at_level
from study_app.analysis.statistics import ALPHA
from study_app.analysis.statistics.anova import Effect
from study_app.analysis.statistics.bootstrap import Interval
from study_app.analysis.statistics.effect_size import partial_eta_squared
from study_app.analysis.statistics.gee import WaldEffect
from study_app.analysis.statistics.mixed import MixedEffect
from study_app.analysis.statistics.terms import name_of, terms

AnyEffect = Effect | MixedEffect | WaldEffect
_WIGGLE = 0.15  # of their range, by which means may step back and still be said to rise or fall


class Verdict(NamedTuple):
    factors: list[VariedFactor]
    statistic: float | None  # None if there is no test
    df1: float
    df2: float | None  # None for a Wald test
    p: float | None
    p_cautious: float | None

    @property
    def is_significant(self) -> bool:
        return self.p is not None and self.p < ALPHA

    @property
    def is_firm(self) -> bool:
        """Whether it is significant also by the test that holds in a small sample."""
        return self.is_significant and (self.p_cautious or 0) < ALPHA

    @property
    def name(self) -> str:
        nouns = [each.label.noun for each in self.factors]
        return (
            f"the interaction of {text.listed(nouns)}" if nouns[1:] else f"the effect of {nouns[0]}"
        )

    @property
    def title(self) -> str:
        return " × ".join(each.label.text for each in self.factors)

    def in_apa(self) -> str:
        assert self.statistic is not None and self.p is not None
        if self.df2 is None:
            small = f"small-sample {p_is(self.p_cautious or 0)}"
            return f"χ²({self.df1}) = {fixed(self.statistic)}, {p_is(self.p)}, {small}"
        size, low, high = map(share, partial_eta_squared(self.statistic, self.df1, self.df2))
        degrees = f"{text.degrees(self.df1)}, {text.degrees(self.df2)}"
        return (
            f"{symbol('F')}({degrees}) = {fixed(self.statistic)}, {p_is(self.p)}, "
            f"{ETA} = {size}, 95% CI [{low}, {high}]"
        )


def verdicts(layout: Layout, effects: Sequence[AnyEffect]) -> list[Verdict]:
    """Main effects first, and then interactions."""
    by_name, found = {each.effect: each for each in effects}, []
    for term in terms(len(layout.factors) * bool(effects)):
        factors, e = [layout.factors[place] for place in term], by_name[name_of(term, layout.names)]
        if isinstance(e, Effect):
            found.append(
                Verdict(factors, e.F, e.df1_gg or e.df1, e.df2_gg or e.df2, e.p_gg, e.p_gg)
            )
        elif isinstance(e, MixedEffect):
            found.append(Verdict(factors, e.F, e.df1, e.df2, e.p, e.p))
        else:
            found.append(Verdict(factors, e.chi2, e.df, None, e.p, e.p_small_sample))
    return found


def matters(found: Analysed, name: str) -> bool:
    """Whether a factor of the design is in a significant effect, maybe as part of a list of conditions."""
    is_tested = name in found.layout.names
    return any(
        each.is_significant and (not is_tested or name in (f.name for f in each.factors))
        for each in verdicts(found.layout, found.effects)
    )


def disagreements(
    layout: Layout, these: Sequence[AnyEffect], those: Sequence[AnyEffect]
) -> list[str]:
    """The effects that only one of two analyses finds significant."""
    pairs = zip(verdicts(layout, these), verdicts(layout, those), strict=True)
    return [a.name for a, b in pairs if a.is_significant != b.is_significant]


def test_name(layout: Layout, effects: Sequence[AnyEffect]) -> str:
    if not isinstance(effects[0], Effect):
        return "linear mixed model" if isinstance(effects[0], MixedEffect) else "logistic GEE"
    if len(layout.between) == len(layout.factors):
        return "between-subject ANOVA"
    return "mixed ANOVA" if layout.between else "repeated-measures ANOVA"


def add_table(
    report: Report,
    name: str,
    about: str,
    layout: Layout,
    effects: Sequence[AnyEffect],
    *,
    aside: bool,
) -> str:
    if not effects:
        return ""
    n = int(layout.complete.sum()) if isinstance(effects[0], Effect) else len(layout.subjects)
    caption = f"{capital(test_name(layout, effects))} of {about} ({count(n, 'participant')})."
    tests, p, df = verdicts(layout, effects), symbol("p"), symbol("df")
    if isinstance(effects[0], WaldEffect):
        header = ["Effect", "Wald χ²", df, p, f"Small-sample {p}"]
        rows = [[e.title, e.statistic, e.df1, p_cell(e.p), p_cell(e.p_cautious)] for e in tests]
        note = "The tests are of type III, with the robust covariance."
        return report.table(name, caption, header, rows, note, aside=aside)
    header = [
        "Effect",
        symbol("F"),
        f"{df}{text.Style.LOW.of('1')}",
        f"{df}{text.Style.LOW.of('2')}",
    ]
    header += [p, ETA, "95% CI"]
    rows = [
        [e.title, e.statistic, float(e.df1), float(e.df2 or 0), p_cell(e.p), *_size(e)]
        for e in tests
    ]
    note = f"The tests are of type III, with Satterthwaite's {df}. {ETA} is worked out from {symbol('F')}."
    if isinstance(effects[0], Effect):
        by_name = {each.effect: each for each in effects if isinstance(each, Effect)}
        is_corrected = any(len(f.levels) > 2 and not f.between for f in layout.factors)
        header += [f"η{text.Style.LOW.of('G')}²", *["ε", f"Mauchly's {p}"] * is_corrected]
        for row, each in zip(rows, tests, strict=True):
            e = by_name[":".join(factor.name for factor in each.factors)]
            row += [
                text.share_cell(e.ges),
                *[text.share_cell(e.eps_gg), p_cell(e.mauchly_p)] * is_corrected,
            ]
        note = f"The sums of squares are of type III. The interval is that of {ETA}."
        note += f" {df} and {p} are corrected by Greenhouse and Geisser's ε." * is_corrected
    return report.table(name, caption, header, rows, note, aside=aside)


def _size(test: Verdict) -> list[NumberCell | None]:
    if test.statistic is None or test.df2 is None:
        return [None, None]
    size, low, high = partial_eta_squared(test.statistic, test.df1, test.df2)
    return [text.share_cell(size), NumberCell(f"[{share(low)}, {share(high)}]", (low, high))]


def difference_of(found: Analysed, test: Test) -> tuple[float, Interval, int]:
    """As it is shown: with its interval and decimals. That of log odds becomes an odds ratio."""
    words, half = Words(found), test.ci95_half
    is_ratio = found.method is Method.GEE
    value, low, high = (
        float(np.exp(min(x, 700))) if is_ratio else words.scale * x
        for x in (test.difference + side * (half or 0) for side in (0, -1, 1))
    )
    return value, (None, None) if half is None else (low, high), 2 if is_ratio else words.decimals


def difference_in_words(found: Analysed, test: Test, *, tested: bool = True) -> str:
    """Such as "a difference of 314, 95% CI [170, 458], t(29) = 4.46, p < .001, dz = 0.81"."""
    value, ends, decimals = difference_of(found, test)
    amount = fixed(value, decimals)
    if found.method is Method.GEE:
        said = f"an odds ratio of {amount}"
    else:
        unit = " percentage points" if found.outcome.answers else ""
        said = f"a difference of {amount + unit if unit else found.outcome.label.with_unit(amount)}"
    said += text.with_interval(ends, decimals) if test.ci95_half else ""
    one = reading(test, found.by_rank)
    if not tested or one.statistic is None or one.p_holm is None:
        return said
    degrees = f"({text.degrees(one.df)})" if one.df else ""
    statistic = fixed(one.statistic, 1 if one.size_symbol == "r" else 2)
    said += f", {symbol(one.symbol)}{degrees} = {statistic}, {p_is(one.p_holm)}"
    if one.size is not None and not isinstance(test, Contrast):
        said += f", {symbol(one.size_symbol)} = {(share if one.size_symbol == 'r' else fixed)(one.size)}"
    return said


def course(found: Analysed, factor: VariedFactor, *, in_full: bool) -> str:
    """What the means do along a factor, averaged over the others. It ends a sentence about the outcome."""
    assert found.source
    layout, words, levels = found.layout, Words(found), factor.levels
    means = np.array([found.source.mean(layout.cells_at({factor.name: each})) for each in levels])
    heading = 1 if means[-1] > means[0] else -1
    setback = (np.maximum.accumulate(heading * means) - heading * means).max()
    is_steady = factor.is_numeric and len(levels) > 2 and setback <= _WIGGLE * np.ptp(means)
    first, last = (0, -1) if is_steady or len(levels) == 2 else (means.argmin(), means.argmax())
    start, end = (
        f"{words.amount(means[each])} {at_level(factor, levels[each], briefly=True)}"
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
    return f"{said}, {difference_in_words(found, test, tested=False)}"
