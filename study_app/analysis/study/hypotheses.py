"""Gives a study's hypotheses the names of its dataset's columns."""

from contextlib import suppress

from msgspec import structs

from study_app.analysis.dataset import Dataset
from study_app.analysis.study.data import StudyData
from study_app.design.analysis_plan import AnalysisTable, Hypothesis
from study_app.design.hypotheses.fitting import fit
from study_app.design.reading.problems import Problem
from study_app.design.settings import VISIT
from study_app.design.treatment import Level


def plan_for(data: StudyData, dataset: Dataset) -> AnalysisTable:
    """One that the data so far does not fit keeps its names, and so is reported as untested."""
    table, column = data.standing.table, data.factor_columns
    factors: dict[str, list[Level]] = {VISIT: [1]}
    factors |= {column[name]: levels for name, levels in data.plans[0].levels.items()}
    factors |= {each.name: each.levels for each in dataset.factors}
    answers = data.standing.plan.study.answer_names if data.standing.plan else set()

    def fitted(hypothesis: Hypothesis) -> Hypothesis:
        outcome = hypothesis.outcome
        hypothesis = structs.replace(
            hypothesis,
            factor=":".join(column.get(each, each) for each in hypothesis.factors),
            at={column.get(name, name): level for name, level in hypothesis.at.items()},
        )
        # The metric `fun` must never stand in for the question `q_fun`, nor that for it.
        outcomes = [outcome] if outcome in answers else [*data.measures, "threshold"]
        with suppress(Problem):
            return fit(hypothesis, factors, outcomes)
        return hypothesis

    rules = table.exclude
    if not any(each.study.attention_checks for each in data.plans):
        rules = structs.replace(rules, attention_failures=None)  # The methods would imply checks.
    return structs.replace(table, hypotheses=list(map(fitted, table.hypotheses)), exclude=rules)
