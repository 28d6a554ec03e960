"""`export-results`."""

import sys
from pathlib import Path

import click

from drizzle.commands.terminal import Command
from drizzle.durable import write_durably
from study_app.commands.context import study_folder
from study_app.database import Database
from study_app.errors import StudyError
from study_app.models import KINDS
from study_app.results.csv_format import to_csv
from study_app.results.tables import sessions_table, without_sessions


@click.command(cls=Command)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="A file to write.")
@click.option("--format", "format_name", type=click.Choice(["csv"]), default="csv")
@click.option("--kind", type=click.Choice(list(KINDS)), default="real", show_default=True)
def export_results(output: Path | None, format_name: str, kind: str) -> None:
    """Export one row a session, by default as CSV on standard output."""
    with Database(study_folder()) as database, database.read() as tx:
        table, rowless = sessions_table(tx, kind), without_sessions(tx, kind)
    if output:
        try:
            write_durably(output, to_csv(table, as_file=True))
        except OSError as error:
            raise StudyError(f"Cannot write {output}: {error.strerror}.") from None
        click.echo(f"Wrote {len(table.rows)} sessions to {output}", err=True)
    else:
        sys.stdout.buffer.write(to_csv(table, as_file=False))
    if rowless:
        click.echo(f"No rows for those not past the practice: {', '.join(rowless)}", err=True)
    elif not table.rows:
        click.echo(f"There are no {kind} participants in {database.folder.path} yet.", err=True)
