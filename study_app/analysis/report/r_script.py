"""`analysis.R`, which runs the main test, its checks and the plan again in R, and its data."""

import itertools
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from importlib import resources

import numpy as np

from study_app.analysis.dataset import Dataset, Outcome, VariedFactor
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.sections.sides import without_test
from study_app.analysis.report.text import plain
from study_app.design.factors import show_level
from study_app.design.treatment import Level
from study_app.results.formats.csv_format import csv_lines

_FOR_ALL, _FOR_A_PLAN = ("reading", "main_test", "checks"), ("hypotheses", "bayes", "familiar")


def _text(value: object) -> str:
    """An R string in ASCII, which can hold nothing but text."""
    characters = (
        c if c.isascii() and c.isprintable() and c not in '"\\' else f"\\U{{{ord(c):x}}}"
        for c in plain(str(value))
    )
    return f'"{"".join(characters)}"'


def _texts(values: Iterable[object]) -> str:
    return f"c({', '.join(map(_text, values))})"


def _numbers(values: Iterable[float]) -> str:
    return f"c({', '.join(f'{each + 0:.15g}' for each in values)})"


def _called(function: str, **arguments: object) -> str:
    given = [f"  {k} = {v}" for k, v in arguments.items() if v and v not in ("c()", "list()")]
    return f"{function}(\n" + ",\n".join(given) + "\n)"


def _lines(values: list[str]) -> str:
    rows = (", ".join(map(_text, values[start : start + 8])) for start in range(0, len(values), 8))
    return "c(\n  " + ",\n  ".join(rows) + "\n)"


def _factors(found: Analysed, tested: list[VariedFactor]) -> str:
    """Each by its name, with the columns that make it. A list of conditions is made of several."""
    layout, entries = found.layout, []
    joined = [each for each in layout.originals if each not in layout.factors]
    for factor in tested:
        parts = [f.name for f in joined if len(layout.lists) == 1 or f.between == factor.between]
        columns = parts if factor in layout.lists else [factor.name]
        entries.append(f"list({_text(factor.name)}, {_texts(columns)})")
    return f"list({', '.join(entries)})"


def _set_aside(dataset: Dataset, outcome: Outcome) -> list[str]:
    """Each as its participant and position, by which the script finds it in an export."""
    rows, aside, people = outcome.rows, outcome.set_aside, dataset.people
    if aside is None or rows.position is None:
        return []
    places = zip(rows.who[aside].tolist(), rows.position[aside].tolist(), strict=True)
    return [f"{people[who]} {position}" for who, position in dict.fromkeys(places)]


def _covariates(dataset: Dataset, found: Analysed) -> str:
    entries, column = [], 2  # of analysis-covariates.csv
    for each in dataset.covariates:
        own = range(column, column := column + each.values.size // len(dataset.subjects))
        if each.name in found.adjustment.covariates:
            unknown = _texts(found.adjustment.imputed.get(each.name, ()))
            entries.append(
                f"list(name = {_text(each.name)}, columns = {_numbers(own)}, unknown = {unknown})"
            )
    return f"list({', '.join(entries)})"


def _rows(dataset: Dataset, found: Analysed, held: Mapping[str, Level]) -> dict[str, object]:
    """The arguments that say which values an analysis is of."""
    outcome = found.outcome
    return {
        "table": _text(outcome.rows.table),
        "outcome": _text(outcome.name),
        "only": _texts(each for pair in outcome.only.items() for each in pair),
        "held": _texts(show_level(x) for pair in held.items() for x in pair),
        "visit": next((_text(f.name) for f in dataset.factors if f.is_visit), None),
        "too_few_in": _texts(outcome.too_few_in),
        "aside": _texts(_set_aside(dataset, outcome)),
        "tied": outcome.tie and "TRUE",
        "without": _texts(outcome.left_out),
        "yes": outcome.answers and _text(outcome.answers[1]),
        "once": outcome.is_asked_once and "TRUE",
        "covariates": _covariates(dataset, found),
    }


def _call(dataset: Dataset, found: Analysed) -> Iterator[str]:
    outcome, layout, results = found.outcome, found.layout, found.results
    model, settled = results.binary, without_test(found)
    tests = ["main"] * (len(settled) < len(found.effects))
    tests += ["anova"] * bool(results.anova or (model and model.anova_of_shares))
    tests += ["mixed"] * bool(results.mixed_model) + ["gee"] * bool(model and model.effects)
    if not tests:
        return
    yield _called(
        "analyse",
        **_rows(dataset, found, outcome.held),
        tests=_texts(tests),
        between=_factors(found, [each for each in layout.factors if each.between]),
        within=_factors(found, [each for each in layout.factors if not each.between]),
        contest=layout.is_contest and "TRUE",
        settled=_texts(settled),
    )


def _model(dataset: Dataset, found: Analysed) -> str:
    outcome, layout = found.outcome, found.layout
    cells = (
        f"setNames({_texts(map(show_level, each.values()))}, {_texts(each)})"
        for each in layout.conditions
    )
    return _called(
        "model_of",
        **_rows(dataset, found, layout.common),
        cells="list(\n    " + ",\n    ".join(cells) + "\n  )",
        groups=layout.group_count > 1 and layout.group_count,
        earlier=layout.earlier is not None and _numbers(layout.earlier + 1),
        seats=layout.is_contest and layout.tie and layout.tie.seats,
        ends=_numbers(outcome.ends or ()),
        is_binary=bool(outcome.answers and not layout.tie) and "TRUE",
    )


def _plan(analysis: Analysis) -> Iterator[str]:
    """The report's own numbers are no part of it: only which cells each hypothesis weighs, and how."""
    models: dict[str, str] = {}
    calls = []
    for tested in analysis.hypotheses:
        hypothesis, name, why = tested.hypothesis, tested.result.name, tested.result.untested
        if why or not tested.found or tested.weights is None:
            calls.append(f"untested({_text(name)}, {_text(why)})")
            continue
        model = _model(analysis.dataset, tested.found)
        above, below = (x is not None and f"{x:.15g}" for x in hypothesis.limits)
        call = _called(
            "hypothesis",
            name=_text(name),
            model=models.setdefault(model, f"model_{len(models) + 1}"),
            factors=_texts(hypothesis.factors),
            weights=f"rbind({', '.join(map(_numbers, tested.weights))})",
            above=above,
            below=below,
            most_df=tested.most_df,
            is_whole_effect=not hypothesis.compare and "TRUE",
        )
        calls.append(call)
    yield from (f"{name} <- {model}" for model, name in models.items())
    if calls:
        yield "report_plan(\n" + textwrap.indent(",\n".join(calls), "  ") + "\n)"


def _covariate_data(dataset: Dataset) -> bytes:
    header, columns = [dataset.unit.one], [np.array(dataset.subjects, object)]
    for each in dataset.covariates:
        own = each.values.reshape(len(dataset.subjects), -1).T
        header += [f"{each.name} {i + 2}" if len(own) > 1 else each.name for i in range(len(own))]
        columns += [np.where(np.isnan(x), np.array(None), x) for x in own]
    return b"".join(csv_lines([header, *zip(*columns, strict=True)]))


def _data(dataset: Dataset, outcomes: list[Outcome]) -> bytes:
    """It has the export's columns, so that the script reads either."""
    rows = outcomes[0].rows
    columns = {dataset.subject_column: np.array(dataset.people, object)[rows.who]}
    for name in (each.name for each in dataset.factors):
        levels = np.array([each.get(name) for each in dataset.conditions], object)
        columns[name] = levels[rows.condition]
    for each in outcomes:
        cells = each.values.astype(object)
        cells[np.isnan(each.values)] = None
        for value, answer in enumerate(each.answers or ()):
            cells[each.values == value] = answer
        columns.setdefault(each.name, cells)
    body = zip(*columns.values(), strict=True)
    return b"".join(csv_lines(itertools.chain([list(columns)], body)))


def r_files(analysis: Analysis) -> dict[str, bytes]:
    dataset = analysis.dataset
    calls = [
        call
        for one in analysis.tested
        for each in (one, *one.sides.values())
        for call in _call(dataset, each)
    ]
    functions = [
        resources.files(__package__).joinpath("r", f"{name}.R").read_text("utf-8").rstrip()
        for name in _FOR_ALL + _FOR_A_PLAN * bool(analysis.hypotheses)
    ]
    settings = f"id_column <- {_text(dataset.subject_column)}\nanalysed <- {_lines(dataset.people)}"
    parties = _lines(list(dataset.party_of.values())) if dataset.party_of else "analysed"
    settings += (
        f"\nunits <- {parties} # what the tests count: for each of those, their party or themselves"
    )
    settings += f"\nexcluded_flags <- {_texts(dataset.plan.exclude.flags)}"
    calls = calls or ['cat("There is too little data for any test.\\n")']
    script = "\n\n".join([*functions, settings, *calls, *_plan(analysis)])
    files = {"analysis.R": script.encode() + b"\n"}
    if dataset.covariates:
        files["analysis-covariates.csv"] = _covariate_data(dataset)
    for table in dict.fromkeys(each.rows.table for each in dataset.outcomes):
        outcomes = [each for each in dataset.outcomes if each.rows.table == table]
        files[f"analysis-{table}.csv"] = _data(dataset, outcomes)
    return files
