"""`analysis.R`, which runs the main test and its checks again in R, and the data that it needs."""

import itertools
from collections.abc import Iterable, Iterator
from importlib import resources

import numpy as np

from study_app.analysis.dataset import Dataset, Outcome, VariedFactor
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.sections.sides import without_test
from study_app.analysis.report.text import plain
from study_app.design.factors import show_level
from study_app.results.formats.csv_format import csv_lines


def _text(value: object) -> str:
    """An R string in ASCII, which can hold nothing but text."""
    characters = (
        c if c.isascii() and c.isprintable() and c not in '"\\' else f"\\U{{{ord(c):x}}}"
        for c in plain(str(value))
    )
    return f'"{"".join(characters)}"'


def _texts(values: Iterable[object]) -> str:
    return f"c({', '.join(map(_text, values))})"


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


def _call(dataset: Dataset, found: Analysed) -> Iterator[str]:
    outcome, layout, results = found.outcome, found.layout, found.results
    model, settled = results.binary, without_test(found)
    tests = ["main"] * (len(settled) < len(found.effects))
    tests += ["anova"] * bool(results.anova or (model and model.anova_of_shares))
    tests += ["mixed"] * bool(results.mixed_model) + ["gee"] * bool(model and model.effects)
    if not tests:
        return
    arguments = {
        "table": _text(outcome.rows.table),
        "outcome": _text(outcome.name),
        "tests": _texts(tests),
        "between": _factors(found, [each for each in layout.factors if each.between]),
        "within": _factors(found, [each for each in layout.factors if not each.between]),
        "only": _texts(each for pair in outcome.only.items() for each in pair),
        "held": _texts(show_level(x) for pair in outcome.held.items() for x in pair),
        "visit": next((_text(f.name) for f in dataset.factors if f.is_visit), None),
        "too_few_in": _texts(outcome.too_few_in),
        "aside": _texts(_set_aside(dataset, outcome)),
        "tied": outcome.tie and "TRUE",
        "contest": layout.is_contest and "TRUE",
        "settled": _texts(settled),
        "without": _texts(outcome.left_out),
        "yes": outcome.answers and _text(outcome.answers[1]),
        "once": outcome.is_asked_once and "TRUE",
    }
    given = [f"  {k} = {v}" for k, v in arguments.items() if v and v not in ("c()", "list()")]
    yield "analyse(\n" + ",\n".join(given) + "\n)"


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
    functions = resources.files(__package__).joinpath("functions.R").read_text("utf-8")
    settings = f"id_column <- {_text(dataset.subject_column)}\nanalysed <- {_lines(dataset.people)}"
    parties = _lines(list(dataset.party_of.values())) if dataset.party_of else "analysed"
    settings += (
        f"\nunits <- {parties} # what the tests count: for each of those, their party or themselves"
    )
    calls = calls or ['cat("There is too little data for any test.\\n")']
    files = {"analysis.R": "\n\n".join([functions.rstrip(), settings, *calls]).encode() + b"\n"}
    for table in dict.fromkeys(each.rows.table for each in dataset.outcomes):
        outcomes = [each for each in dataset.outcomes if each.rows.table == table]
        files[f"analysis-{table}.csv"] = _data(dataset, outcomes)
    return files
