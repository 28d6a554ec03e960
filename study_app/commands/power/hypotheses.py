"""`power` without --effect-size: the sample for the hypotheses of the study file.

It reads the file and not a lock, so a locked study can still try out other effects. The database is
opened only if a hypothesis leaves its effect or its SD open.
"""

import functools

import click

from drizzle.commands import echo_json
from study_app.analysis.dataset import Dataset
from study_app.analysis.planning.comparison import UnplannableError
from study_app.analysis.planning.needs import needs_of
from study_app.analysis.planning.sample import SampleSize
from study_app.analysis.planning.words import SOURCES, Advice
from study_app.commands.context import study_folder
from study_app.design.compiling.studyfile import load_plan
from study_app.design.hypotheses.outcomes import THRESHOLD
from study_app.design.labels import Label, Labels, read_labels, study_labels
from study_app.design.plan import Plan
from study_app.design.reading.toml import read_toml
from study_app.design.statuses import Kind
from study_app.errors import StudyError
from study_app.storage.folder import StudyFolder

_NO_PLAN = """\
The study has no hypotheses to plan for. Write each in {file}, with the least effect that is worth \
finding, in the outcome's unit. For example:

[[analysis.hypotheses]]
outcome = "score"
factor = "latency_ms"
compare = [0, 100]
expect = "lower"
effect = 5

Or give one standardised effect, as in --effect-size 0.5."""


def for_hypotheses(kind: Kind, alpha: float, wanted: float, as_json: bool) -> None:
    folder = study_folder()
    plan = load_plan(folder) if folder.path.is_dir() else None
    if not (plan and (table := plan.study.settings.analysis) and table.hypotheses):
        raise StudyError(_NO_PLAN.format(file=folder.study_file))
    read_once = functools.cache(functools.partial(_read, folder, plan, kind))

    def read_pilot() -> Dataset:
        if dataset := read_once():
            return dataset
        raise UnplannableError("Nobody there has finished and can be analysed.")

    # Holm's correction is never stricter than this, and is so if the other hypotheses all fail.
    each = alpha / len(table.hypotheses)
    sample = SampleSize(plan, needs_of(plan, read_pilot, each, wanted), each, wanted)
    words = Advice(sample, _labels(folder, plan), kind)
    if not (sample.answered or any(map(sample.guide, sample.needs))):
        raise StudyError("\n".join(["No sample size can be given yet.\n", *words.lines()]).strip())
    if not as_json:
        click.echo("\n".join(words.lines()).strip())
        return
    for need in (each for each in sample.needs if not each.least):
        click.echo(f"{need.hypothesis.name}: {' '.join(words.why_not(need))}", err=True)
    echo_json(sample.as_json(kind))


def _labels(folder: StudyFolder, plan: Plan) -> Labels:
    labels = study_labels(plan.study, read_labels(read_toml(folder.study_file)))
    if stairs := plan.design.staircase:
        threshold = Label(labels(THRESHOLD).text, labels(stairs.factor).unit)
        return labels._replace(usual={**labels.usual, THRESHOLD: threshold})
    return labels


def _read(folder: StudyFolder, plan: Plan, kind: Kind) -> Dataset | None:
    if not folder.has_data:
        return None
    from study_app.analysis.study.data import read_study
    from study_app.analysis.study.dataset import study_dataset
    from study_app.storage.database import Database

    with Database(folder) as database:
        data = read_study(database, kind)
    if not data.people:
        return None
    if (
        data.plans[0].pool != plan.pool
        or data.plans[0].design.repetitions != plan.design.repetitions
    ):
        click.echo(
            f"The conditions or games have changed since {SOURCES[kind]}, so the spread may have too.",
            err=True,
        )
    return study_dataset(data)
