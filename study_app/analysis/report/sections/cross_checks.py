"""The other analyses of an outcome. They stand in the supplement, and nothing is claimed from them."""

from collections.abc import Iterator, Sequence

from study_app.analysis.dataset import VariedFactor
from study_app.analysis.inference.comparisons import Comparison
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.sections import effects
from study_app.analysis.report.sections.follow_ups import pair_cells, pair_titles
from study_app.analysis.report.text import ETA, number_cell, p_cell, share_cell, symbol
from study_app.analysis.report.wording import Words, at_levels, units
from study_app.analysis.statistics import ALPHA
from study_app.analysis.statistics.anova import Effect
from study_app.analysis.statistics.gee import WaldEffect
from study_app.analysis.statistics.independent import Independent
from study_app.analysis.statistics.main_test import MainEffect
from study_app.analysis.statistics.paired import Paired
from study_app.design.wording.prose import count, listed


def add_cross_checks(report: Report, found: Analysed) -> Iterator[str]:
    """It gives a sentence for each model: whether it agrees, or why it could not be had."""
    results, words, layout = found.results, Words(found), found.layout
    everyone = f"{words.noun} ({units(found, found.n)})"
    if found.adjustment.covariates:
        yield "The checks are not adjusted for the covariates, so they may differ about the groups."
    if results.anova and not effects.is_plain(found):
        yield _add_anova(report, found, results.anova)
    if (model := results.mixed_model) and model.converged:
        caption = f"As a check, a linear mixed model of {everyone}."
        note = f"The {symbol('df')} are Satterthwaite's. {ETA} is worked out from {symbol('F')}."
        note += _unadjusted(found)
        name = f"{words.name}-mixed-model"
        table = effects.add_table(report, name, caption, layout, model.effects, note)
        yield _agreement(found, "a linear mixed model", model.effects, table)
    elif model:
        yield f"A linear mixed model, meant as a check, did not converge, because {model.problem}."
    if (gee := results.binary) and gee.effects:
        yield _add_gee(report, found, gee.effects, everyone)
    elif gee and gee.problem:
        yield f"A logistic GEE, meant as a check, did not converge, because {gee.problem}."
    if layout.free is not None:
        yield "No model serves as a check, because each would take the conditions' means to vary freely."
    if found.outcome.points and results.comparisons:
        compared = [each for each in layout.factors if results.comparisons[each.name]]
        tables = [_add_rank_tests(report, found, each) for each in compared]
        yield f"For tests of ranks, see {listed(filter(None, [*tables, _add_friedman(report, found)]))}."


def disputed(found: Analysed) -> list[str]:
    """The effects on which some check differs from the main test."""
    results = found.results
    checks = [
        [] if effects.is_plain(found) else _of_anova(results.anova),
        results.mixed_model.effects if results.mixed_model else [],
        _of_gee(results.binary.effects) if results.binary else [],
    ]
    if not any(each.p is not None for each in found.effects):
        return []
    each = (_disagreements(found, check) for check in checks if check)
    return list(dict.fromkeys(name for names in each for name in names))


def _unadjusted(found: Analysed) -> str:
    return " Nothing here is adjusted for the covariates." * bool(found.adjustment.covariates)


def _disagreements(found: Analysed, tests: Sequence[MainEffect]) -> list[str]:
    """An unadjusted test of groups asks another question than the main test, so it cannot disagree."""
    if found.adjustment.covariates:
        every = effects.verdicts(found.layout, found.effects)
        own = {each.test.effect: each.test for each in every if each.factors[0].between}
        tests = [own.get(each.effect, each) for each in tests]
    return effects.disagreements(found.layout, found.effects, tests)


def _of_anova(anova: list[Effect]) -> list[MainEffect]:
    return [MainEffect(e.effect, e.F, e.df1_gg, e.df2_gg, e.p_gg) for e in anova]


def _of_gee(wald: list[WaldEffect]) -> list[MainEffect]:
    return [MainEffect(each.effect, p=each.p_small_sample) for each in wald]


def _agreement(found: Analysed, check: str, tests: Sequence[MainEffect], table: str) -> str:
    other, layout = _disagreements(found, tests), found.layout
    said = f"differs in whether it finds {listed(other)}" if other else "agrees on every test"
    if found.adjustment.covariates and not other:
        if len(layout.between) == len(layout.factors):
            return f"For {check}, see {table}."
        said += f" within {layout.unit.many}"
    return f"As a check, {check} {said}{see(table)}."


def _add_anova(report: Report, found: Analysed, anova: list[Effect]) -> str:
    layout, words, n = found.layout, Words(found), found.results.n
    if len(layout.between) == len(layout.factors):
        check = "a between-subject ANOVA"
    else:
        check = "a mixed ANOVA" if layout.between else "a repeated-measures ANOVA"
    tests = _of_anova(anova)
    caption = f"As a check, {check} of {words.noun} ({units(found, n)})."
    note = "It takes all groups to vary equally." * bool(layout.between) + _unadjusted(found)
    name = f"{words.name}-anova"
    table = effects.add_table(report, name, caption, layout, tests, note, anova)
    check += f" of the {n} who had every condition" * (n < found.n)
    return _agreement(found, check, tests, table)


def _add_gee(report: Report, found: Analysed, wald: list[WaldEffect], about: str) -> str:
    tests, p = _of_gee(wald), symbol("p")
    table = report.table(
        f"{Words(found).name}-gee",
        f"As a check, a logistic GEE of {about}.",
        ["Effect", "Wald χ²", symbol("df"), p, f"Small-sample {p}"],
        (
            [verdict.title, e.chi2, e.df, p_cell(e.p), p_cell(e.p_small_sample)]
            for verdict, e in zip(effects.verdicts(found.layout, tests), wald, strict=True)
        ),
        f"The tests are of type III, with the robust covariance. The small-sample {p} treats the Wald "
        f"statistic as Hotelling's {symbol('T')}², and is the one that is compared with the main test."
        + _unadjusted(found),
    )
    return _agreement(found, "a logistic GEE", tests, table)


def _rank_cells(comparison: Comparison[Paired | Independent]) -> list[object]:
    test = comparison.test
    if isinstance(test, Paired):
        statistic, p, corrected = test.V, test.p_exact, test.p_exact_holm
    else:
        statistic, p, corrected = test.U, test.p_mann_whitney, test.p_mann_whitney_holm
    return [number_cell(statistic, 1), p_cell(p), p_cell(corrected), share_cell(test.rank_biserial)]


def _add_rank_tests(report: Report, found: Analysed, factor: VariedFactor) -> str:
    words, comparisons, p = Words(found), found.results.comparisons[factor.name], symbol("p")
    name = "Mann–Whitney tests" if factor.between else "exact Wilcoxon signed-rank tests"
    note = f"Holm's correction is over this table. {symbol('r')} is the rank-biserial correlation."
    note += _unadjusted(found) * factor.between
    most = max(each.test.n for each in comparisons)
    # The least p is that of n people who all agree in their direction: 2 / 2ⁿ.
    if not factor.between and len(comparisons) * 2.0 ** (1 - most) >= ALPHA:
        note += (
            f" With {units(found, most)} and {count(len(comparisons), 'comparison')}, these "
            f"tests cannot give a corrected {p} below .05, whatever the ratings."
        )
    return report.table(
        f"{words.name}-{factor.name}-ranks",
        f"As a check, {name} of {words.noun} between the levels of {factor.label.noun} "
        f"({units(found, found.results.n)}).",
        [
            *pair_titles(found, factor),
            *(symbol("U" if factor.between else "V"), p, f"Holm's {p}", symbol("r")),
        ],
        ([*pair_cells(found, factor, each), *_rank_cells(each)] for each in comparisons),
        note,
    )


def _add_friedman(report: Report, found: Analysed) -> str:
    by_name, words, p = {f.name: f for f in found.layout.factors}, Words(found), symbol("p")
    return report.table(
        f"{words.name}-friedman",
        f"As a check, Friedman tests of {words.noun} ({units(found, found.results.n)}).",
        ["Factor", "Where", "χ²", symbol("df"), p, f"Exact {p}", f"Kendall's {symbol('W')}"],
        (
            [
                *(by_name[f["factor"]].label.text, at_levels(f["at"], by_name.values()) or None),
                *(f["chisq"], f["df"], p_cell(f["p"]), p_cell(f["p_exact"])),
                share_cell(f["kendall_w"]),
            ]
            for f in found.results.friedman
        ),
        f"They are corrected for ties. An exact {p} is given where there are few enough ratings to "
        "count their every order.",
    )
