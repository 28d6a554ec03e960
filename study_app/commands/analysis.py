"""`analyze`."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from drizzle.commands import Command, echo_json
from study_app.analysis.output.jobs import Looks, error_file, job_lock
from study_app.analysis.output.report_folder import PAGE, replace_report
from study_app.commands.context import kind_option, study_folder
from study_app.design.statuses import Kind

if TYPE_CHECKING:
    from study_app.analysis.inference.everything import Analysis


CommandT = TypeVar("CommandT", bound=Callable[..., None])


def _repeated(*names: str, metavar: str = "COL", about: str) -> Callable[[CommandT], CommandT]:
    return click.option(*names, metavar=metavar, multiple=True, help=f"{about} Repeat it for more.")


@click.command(cls=Command)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--subject", metavar="COL", help="The column of participants. Without it, each FILE is one."
)
@click.option(
    "--shared-ids",
    type=click.Choice(["same", "different"]),
    help="Whether an id that is in several files is the same person's.",
)
@_repeated("--wide", metavar="PATTERN", about='Columns of one outcome, such as "time_{lag}".')
@click.option(
    "--plan",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file with the FILE's hypotheses, as study.toml has them.",
)
@click.option("--party", metavar="COL", help="The FILE's column that says who played together.")
@_repeated("--within", about="A factor of which each participant has several levels.")
@_repeated("--between", about="A factor of which each participant has one level.")
@_repeated("--outcome", "outcomes", about="A column of results.")
@_repeated("--missing", metavar="[COL=]VALUE", about="A code for no answer, such as -99.")
@_repeated("--label", "labels", metavar="COL=TEXT", about="What the report calls a column.")
@_repeated("--scale", "scales", metavar="COL=LOW:HIGH", about="The ends of a rating.")
@_repeated(
    "--score",
    "scores",
    metavar="NAME=COL,COL,-COL",
    about="The mean of some items, with Cronbach's alpha. A minus reverses an item.",
)
@click.option("--staircase", is_flag=True, help="Each row is one comparison on a staircase.")
@click.option(
    "--fitts", nargs=2, metavar="DISTANCE SIZE", help="Fit Fitts' law to the first outcome."
)
@click.option("--sheet", help="Of a workbook, if several have these columns.")
@click.option("--decimal", type=click.Choice([".", ","]), help="If the FILE does not show which.")
@kind_option
@click.option(
    "--error-bars",
    "bars",
    type=click.Choice(["cousineau-morey", "se"]),
    default="cousineau-morey",
    show_default=True,
)
@click.option("--points", is_flag=True, help="Draw each participant's points in the figures.")
@click.option(
    "--output", type=click.Path(file_okay=False, path_type=Path), help="The report's folder."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the statistics; a report needs --output."
)
def analyze(
    files: tuple[Path, ...],
    kind: Kind,
    bars: str,
    points: bool,
    output: Path | None,
    as_json: bool,
    **about_file: Any,
) -> None:
    """Write the report on this study, or on one or more CSV, TSV or xlsx files."""
    if about_file["plan"] and not files:
        raise click.UsageError(
            "--plan is for a FILE, and none is named. A study goes by the plan in its own study.toml, "
            "so that the report can say whether that was fixed before the data."
        )
    if any(about_file.values()) and not files:
        raise click.UsageError("Those options describe a FILE, and none is named.")
    if output is None and not as_json:
        output = _named_after(files) if files else study_folder().report(kind)
    if files:
        analysis, kept = _of_files(files, about_file, Looks(bars, points), output)
    else:
        analysis, kept = _of_study(kind, Looks(bars, points), output)
    for note in analysis.notes:
        click.echo(note, err=True)
    for path in kept:
        click.echo(f"A file that you wrote or edited was in the way. It is now {path}", err=True)
    if not as_json:
        from study_app.analysis.report.hypotheses.verdicts import verdict_lines

        for line in verdict_lines(analysis.dataset, analysis.hypotheses):
            click.echo(line)
    if output:
        click.echo(f"Wrote {output / PAGE}", err=as_json)
    if as_json:
        echo_json(analysis.as_json())


def _named_after(files: tuple[Path, ...]) -> Path:
    from study_app.analysis.files import report_folder

    return report_folder(files)


def _of_files(
    files: tuple[Path, ...], given: dict[str, Any], looks: Looks, output: Path | None
) -> tuple["Analysis", list[Path]]:
    from study_app.analysis.files import FileOptions, read_file
    from study_app.analysis.inference.everything import analyse_everything

    analysis = analyse_everything(read_file(files, FileOptions(**given)))
    if not output:
        return analysis, []
    from study_app.analysis.report.build import file_report
    from study_app.analysis.report.writers import files_of

    return analysis, replace_report(output, files_of(file_report(analysis, looks)))


def _of_study(kind: Kind, looks: Looks, output: Path | None) -> tuple["Analysis", list[Path]]:
    from study_app.analysis.inference.everything import analyse_everything
    from study_app.analysis.study.data import read_study
    from study_app.analysis.study.dataset import study_dataset
    from study_app.storage import ledger
    from study_app.storage.database import Database

    with Database(folder := study_folder()) as database:
        if not output:
            return analyse_everything(study_dataset(read_study(database, kind))), []
        from study_app.analysis.publish import publish_report

        is_ours = output.resolve().is_relative_to(folder.reports)  # An erasure deletes those.
        noted = nullcontext() if is_ours else ledger.copying(folder, "report", kind, output)
        with job_lock(folder, kind), noted:
            published = publish_report(database, kind, looks, output)
            error_file(folder, kind).unlink(missing_ok=True)
        return published
