"""The curves, their midpoints and what a technique is worth, as tables and as sentences."""

from collections.abc import Iterator

from study_app.analysis.dataset import VariedFactor, across_of
from study_app.analysis.inference.layout import in_words, part_of
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.inference.trends import Curve, Midpoint, Worth
from study_app.analysis.report import text
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.sections.effects import matters
from study_app.analysis.report.sections.follow_ups import MOST_IN_PROSE
from study_app.analysis.report.text import R_SQUARED, fixed, symbol
from study_app.analysis.report.wording import (
    Words,
    at_level,
    at_levels,
    level_cells,
    level_decimals,
    opening,
)
from study_app.analysis.statistics.bootstrap import LEAST_PEOPLE
from study_app.design.factors import Condition, distinct
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import capital, listed

_X, _Y = symbol("x"), symbol("y")


def _term(value: float | None, after: str = "") -> str:
    shown = fixed(abs(value or 0), text.decimals_for(abs(value or 0)))
    return (
        f" {'−' if (value or 0) < 0 else '+'} {shown}{after}"
        if float(shown.replace(",", ""))
        else ""
    )


def equation(curve: Curve) -> str:
    def leading(terms: str) -> str:
        return terms.removeprefix(" + ").replace(" − ", "−", terms.startswith(" − ")) or "0"

    if curve.model == "exponential":
        return f"{_Y} = {leading(_term(curve.a))} exp({leading(_term(curve.b, _X))})"
    sums = leading(_term(curve.a) + _term(curve.b, _X) + _term(curve.c, f"{_X}²"))
    return f"{'log odds' if curve.model == 'logistic' else _Y} = {sums}"


def _factor(found: Analysed, name: str) -> VariedFactor:
    return next(each for each in found.layout.originals if each.name == name)


def _where(found: Analysed, name: str, at: Condition) -> str | None:
    layout = found.layout
    is_pooled = any(f.between and f.name not in (name, *at) for f in layout.originals)
    return ", ".join([*["all groups"] * is_pooled, *in_words(at, layout.originals)]) or None


def _is_main(found: Analysed, name: str, at: Condition) -> bool:
    """Whether it is along the main factor, and not over all groups."""
    originals = found.layout.originals
    is_across = _factor(found, name) is across_of(originals) or name not in found.layout.names
    return is_across and all(f.name in (name, *at) for f in originals if f.between)


def _add_curve_table(report: Report, found: Analysed, name: str) -> str:
    words, factor = Words(found), _factor(found, name)
    own = [each for each in found.results.curves if each.factor == name]
    rows, has_places = [], len(found.layout.originals) > 1
    for each in own:
        is_chosen = each.best and not found.outcome.answers  # A logistic curve has no rival.
        verdict = " (best)" if is_chosen else "" if each.converged else ", did not converge"
        start: list[object] = [_where(found, name, each.at)] * has_places
        start += each.model + verdict, text.share_cell(each.r2)
        rows += [[*start, None, None, None]] * (not each.converged)
        for x, ends in each.ci95.items():
            decimals = text.decimals_for(max(abs(v or 0) for v in (getattr(each, x), *ends)))
            rows.append([*start, symbol(x), *text.estimate_cells(getattr(each, x), ends, decimals)])
    a, b, c = map(symbol, "abc")
    forms = (
        f"The log odds are {a} + {b}{_X}"
        if found.outcome.answers
        else f"A linear curve is {a} + {b}{_X}, a quadratic one adds {c}{_X}², and an exponential one is "
        f"{a} exp({b}{_X})"
    )
    return report.table(
        f"{words.name}-{name}-curves",
        f"Curves of {words.noun} on {factor.label.noun}.",
        [*["Where"] * has_places, "Curve", R_SQUARED, "Parameter", "Estimate", "95% CI"],
        rows,
        f"{forms}, where {_X} is {factor.label.noun}{f' in {factor.label.unit}' * bool(factor.label.unit)}. "
        f"{R_SQUARED} is that of the means. The intervals are from a bootstrap over "
        f"{found.layout.unit.many}.",
    )


def _add_reading_tables(report: Report, found: Analysed) -> tuple[str, str]:
    words, results = Words(found), found.results
    note = "A dash is a value outside the levels that were tested. Nothing is extrapolated."

    def cells(name: str, value: float | None, found_at: Midpoint | Worth) -> list[object]:
        return text.estimate_cells(value, found_at.ci95, level_decimals(_factor(found, name)))

    crossed = [each for each in results.midpoints if each.level is not None]
    midpoints = report.table(
        f"{words.name}-midpoints",
        f"Where the curve of {words.noun} crosses {_middle(found)}.",
        ["Along", "Where", "Level", "95% CI"],
        (
            [
                _factor(found, e.factor).label.title,
                _where(found, e.factor, e.at),
                *cells(e.factor, e.level, e),
            ]
            for e in results.midpoints * bool(crossed)
        ),
        note,
    )
    rows = []
    for each in results.worth:
        lag, others = _factor(found, each.factor), dict(each.at)
        setting = {each.technique: each.level} | others
        level = level_cells({lag.name: setting.pop(lag.name)}, [lag])
        rows.append([_where(found, lag.name, setting), *level, *cells(lag.name, each.worth, each)])
    if not rows:
        return midpoints, ""
    return midpoints, report.table(
        f"{words.name}-worth",
        f"How much less {lag.label.noun} would give the same mean of {words.noun}, without the technique.",
        ["Technique", lag.label.title, lag.label._replace(text="Worth").title, "95% CI"],
        rows,
        note,
    )


def _middle(found: Analysed) -> str:
    limits = found.outcome.limits
    return (
        f"the scale's midpoint of {in_full(sum(limits) / 2).replace('-', '−')}" if limits else "50%"
    )


def _range(found: Analysed, name: str, at: Condition) -> tuple[float, float]:
    """The lowest and the highest level of a row of means."""
    trend = next(t for t in found.trends if t.factor.name == name and t.at == at)
    return float(trend.x[0]), float(trend.x[-1])


def _without_a_level(found: Analysed, factor: VariedFactor, midpoint: Midpoint) -> str:
    """What the figure shows of a row that has no crossing. Its means and its curve may differ."""
    noun, middle = Words(found).noun, _middle(found)
    means = [c.mean for c in found.cells if c.levels.items() >= midpoint.at.items()]
    trend = next(t for t in found.trends if t.factor is factor and t.at == midpoint.at)
    line = trend.along()[1][0]
    if min(means) <= midpoint.midpoint <= max(means):
        return f"the means of {noun} reached {middle}, but its curve does not say where."
    if line.min() <= midpoint.midpoint <= line.max():
        return f"only the curve of {noun} reached {middle}, and no mean did."
    return (
        f"{noun} did not cross {middle} within the levels of {factor.label.noun} that were tested."
    )


def midpoint_sentences(found: Analysed, *, in_full: bool) -> Iterator[str]:
    """Without `in_full`, only those that were crossed, and with no interval."""
    words, originals = Words(found), found.layout.originals
    for factor in (each for each in originals if matters(found, each.name)):
        own = [
            e
            for e in found.results.midpoints
            if e.factor == factor.name and _is_main(found, e.factor, e.at)
        ]
        label, decimals, crossings, others = factor.label, level_decimals(factor), [], []
        for each in own * (len(own) <= MOST_IN_PROSE):
            if each.level is None:
                others.append(opening(each.at, originals) + _without_a_level(found, factor, each))
                continue
            where = at_levels(each.at, originals)
            interval = text.with_interval(each.ci95, decimals, _range(found, factor.name, each.at))
            amount = f"{label.with_unit(fixed(each.level, decimals))} {where}".strip()
            crossings.append(amount + interval * in_full)
        if crossings:
            places = [f"at {each}" for each in crossings]
            said = ", and ".join(places) if in_full else listed(places)
            yield f"The curve of {words.noun} on {label.noun} crossed {_middle(found)} {said}."
        yield from map(capital, others * in_full)


def worth_sentences(found: Analysed, *, in_full: bool) -> Iterator[str]:
    """Each technique's worth at the highest latency at which it can be told, with its whole interval if
    that can be had."""
    originals, noun = found.layout.originals, Words(found).noun
    own = [each for each in found.results.worth if matters(found, each.technique)]

    def setting(each: Worth) -> Condition:
        others = part_of(each.at, (f for f in originals if f.name != each.factor))
        return {each.technique: each.level} | others

    settings = distinct(map(setting, own))
    for wanted in settings * (len(settings) <= MOST_IN_PROSE):
        *_, last = rows = [each for each in own if setting(each) == wanted]
        lag, technique = _factor(found, last.factor), _factor(found, last.technique)
        start = opening(wanted, (each for each in originals if each is not technique))
        [name] = [technique.label.noun] if last.level is True else in_words(wanted, [technique])
        if technique.is_numeric:
            name = f"{technique.label.noun} at {technique.label.amount(last.level)}"
        known = [(each, each.worth) for each in rows if each.worth is not None]
        bounded = [each for each in known if None not in each[0].ci95]
        known = bounded or known * (in_full or found.n < LEAST_PEOPLE)
        if not known and in_full:
            yield capital(f"{start}what {name} is worth cannot be told without extrapolating.")
        for each, worth in known[-1:]:
            level, decimals = each.at[lag.name], level_decimals(lag)
            amount, same = (
                lag.label.with_unit(fixed(x, decimals)) for x in (worth, float(level) - worth)
            )
            without = wanted | {each.technique: each.reference}
            lowest, highest = _range(found, lag.name, without)
            within = float(level) - highest, float(level) - lowest
            interval = text.with_interval(each.ci95, decimals, within)
            yield capital(
                f"{start}{at_level(lag, level, briefly=True)}, {name} was worth {amount} of "
                f"{lag.label.noun}{interval}: it gave {noun} expected at {same} "
                f"{at_level(technique, each.reference)}."
            )


def add_curves(report: Report, found: Analysed) -> None:
    results, words, originals = found.results, Words(found), found.layout.originals
    tables = {
        n: _add_curve_table(report, found, n)
        for n in dict.fromkeys(c.factor for c in results.curves)
    }
    midpoints, worth = _add_reading_tables(report, found)
    if not tables:
        return
    paragraph = report.say()
    for name, table in tables.items():
        label = _factor(found, name).label
        paragraph.add(f"We fitted curves of {words.noun} on {label.noun}{see(table)}.")
        own = [
            each
            for each in results.curves
            if each.factor == name and _is_main(found, name, each.at)
        ]
        drawn = [t for t in found.trends if t.factor.name == name and _is_main(found, name, t.at)]
        if any(each.curve is None for each in drawn):
            paragraph.add(
                "Three levels cannot tell one shape from another, so the means are only joined."
            )
        best = [each.curve for each in drawn if each.curve and matters(found, name)]
        for each in best * (len(best) <= MOST_IN_PROSE):
            which = (
                "the logistic curve was" if found.outcome.answers else f"the best was {each.model},"
            )
            fit = "" if each.r2 is None else f", {R_SQUARED} = {text.share(each.r2)}"
            paragraph.add(capital(f"{opening(each.at, originals)}{which} {equation(each)}{fit}."))
        for each in (each for each in own if not each.converged):
            paragraph.add(
                capital(f"{opening(each.at, originals)}the {each.model} curve did not converge.")
            )
    paragraph.add(*midpoint_sentences(found, in_full=True), *worth_sentences(found, in_full=True))
    if midpoints or worth:
        paragraph.add(f"For every value, see {listed(filter(None, (midpoints, worth)))}.")
