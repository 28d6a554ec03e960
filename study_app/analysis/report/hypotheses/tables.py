"""The hypotheses' figures as two tables, because one would be wider than a page."""

from study_app.analysis.report import text
from study_app.analysis.report.document import Report
from study_app.analysis.report.hypotheses.verdicts import Conclusion, WeighedHypothesis
from study_app.analysis.report.text import NumberCell, Style, symbol
from study_app.analysis.report.wording import Words
from study_app.analysis.statistics.bootstrap import Interval
from study_app.design.wording.prose import listed

BF10, BF01 = (f"BF{Style.LOW.of(each)}" for each in ("10", "01"))
MOST_SHOWN = 1000  # of a Bayes factor


def _shown(weighed: WeighedHypothesis, value: float | None) -> NumberCell | None:
    scale = Words(weighed.found).scale
    return text.number_cell(None if value is None else scale * value, weighed.decimals)


def _interval(weighed: WeighedHypothesis, ends: Interval | None) -> NumberCell | None:
    (low, high), scale = ends or (None, None), Words(weighed.found).scale
    if low is None or high is None:
        return None
    return text.interval_cell((scale * low, scale * high), weighed.decimals)


def _bayes_factor(bf10: float | None) -> NumberCell | None:
    if bf10 is None:
        return None
    shown = f"> {MOST_SHOWN}" if bf10 > 1 else f"< {1 / MOST_SHOWN}"
    if 1 / MOST_SHOWN <= bf10 <= MOST_SHOWN:
        shown = text.fixed(bf10, text.decimals_for(bf10, 2))
    return NumberCell(shown, (bf10,))


def _verdict_row(weighed: WeighedHypothesis) -> list[object]:
    result, conclusion = weighed.result, weighed.conclusion
    verdict = conclusion.name.capitalize() + " (not planned)" * weighed.is_late
    if conclusion is Conclusion.UNTESTED:
        return [weighed.name, verdict, *[None] * 6]
    return [
        *(
            weighed.name,
            verdict,
            _shown(weighed, result.estimate),
            _interval(weighed, weighed.ends),
        ),
        weighed.ends and NumberCell(f"{weighed.percent}%", (weighed.percent,)),
        *(text.p_cell(result.p), text.p_cell(result.p_holm), _bayes_factor(result.bf10)),
    ]


def add_verdicts_table(report: Report, every: list[WeighedHypothesis]) -> str:
    p, results = symbol("p"), [each.result for each in every]
    notes = [
        "A difference is in its outcome's unit, and that of two rates in percentage points.",
        f"Beside a 90% interval, {p} is one-sided, and against the margin if there is one."
        * any(each.percent == 90 for each in every),
        f"For “no lower” and “no higher”, {BF10} is against a difference of just the margin."
        * any(each.prior and each.prior.null for each in results),
        *(f"{e.name} is adjusted for {e.covariates}." for e in every if e.covariates),
    ]
    return report.table(
        "hypotheses",
        "The verdicts on the hypotheses.",
        ["Hypothesis", "Verdict", "Difference", "CI", "Level", p, f"Holm's {p}", BF10],
        map(_verdict_row, every),
        " ".join(filter(None, notes)),
    )


def _test_row(weighed: WeighedHypothesis) -> list[object]:
    result, words = weighed.result, Words(weighed.found)
    degrees = (result.df1, result.df if result.F is None else result.df2)
    return [
        *(weighed.name, result.n, *map(words.cell, weighed.tested.means or (None, None))),
        *(_interval(weighed, result.ci95), result.t if result.F is None else result.F),
        *(each and NumberCell(text.degrees(each), (each,)) for each in degrees),
        result.size,
    ]


def add_tests_table(report: Report, every: list[WeighedHypothesis]) -> str:
    tested, many = (
        [e for e in every if e.conclusion is not Conclusion.UNTESTED],
        every[0].dataset.unit.many,
    )
    m, df, d = (symbol(each) for each in ("M", "df", "d"))
    one, two = map(Style.LOW.of, "12")
    exact = listed(each.name for each in tested if each.result.is_exact)
    return report.table(
        "hypotheses-tests",
        "The tests of the hypotheses.",
        [
            *("Hypothesis", symbol("n"), m + one, m + two, "95% CI"),
            *(f"{symbol('t')} or {symbol('F')}", df + one, df + two, d),
        ],
        map(_test_row, tested),
        f"{symbol('n')} counts {many}. The interval is that of the difference, which is {m}{two} − "
        f"{m}{one} for two levels. A test with a {df}{one} is an {symbol('F')} test. Within {many}, {d} is "
        f"{symbol('dz')}."
        + f" For {exact}, {symbol('p')} is exact or conservative, and not that of {symbol('t')}."
        * bool(exact),
    )
