"""`lock` and `unlock`."""

from pathlib import Path

import click

from drizzle.commands import Command
from study_app.commands.context import plan_in, study_folder
from study_app.commands.output import write_output
from study_app.design.describing.registration import registration
from study_app.errors import StudyError
from study_app.storage.database import Database, Transaction
from study_app.storage.folder import StudyFolder
from study_app.workflow.experimenter import locking


@click.command(cls=Command)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The document, in Markdown.  [default: preregistration-HASH.md in the study's folder]",
)
def lock(output: Path | None) -> None:
    """Freeze the design and the texts, and write them as a document to pre-register."""
    folder = study_folder()
    study = plan_in(folder).study

    def publish(held: locking.DesignLock) -> None:
        path = output or folder.path / f"preregistration-{held.hash[:12]}.md"
        write_output(folder, path, registration(held.study, held.text, held.at))
        click.echo(f"Wrote {path}")

    with Database(folder) as database:
        with database.read() as tx:
            earlier = locking.lock_in_force(tx)
        if earlier:
            publish(earlier)
        else:
            locking.lock(database, study, publish)
        with database.read() as tx:
            describe_lock(tx, folder)
    if earlier and any(locking.unused_edits(folder, earlier)):
        raise StudyError(
            "The design was locked already, so your edits are not in the document. To lock them, "
            "run `drizzle-study unlock` first."
        )


@click.command(cls=Command)
def unlock() -> None:
    """Use the study's files again, with any edits made since `lock`."""
    folder, lifted = study_folder().require(), None
    if folder.has_data:
        with Database(folder) as database:
            lifted = locking.unlock(database)
    if not lifted:
        click.echo("The design is not locked.")
        return
    click.echo("The design is unlocked.")
    edits = locking.unused_edits(folder, lifted)
    _list("Those who enrol from now on get these edits:", edits.changes)
    if edits.problem:
        click.echo(f"Nobody can enrol until this is mended: {edits.problem}", err=True)


def describe_lock(tx: Transaction, folder: StudyFolder) -> None:
    if not (held := locking.lock_in_force(tx)):
        return
    click.echo(f"The design is locked, since {held.at:%Y-%m-%d %H:%M} UTC.")
    click.echo(f"SHA-256: {held.hash}")
    edits = locking.unused_edits(folder, held)
    _list("These edits are not used until you run `drizzle-study unlock`:", edits.changes)
    if edits.problem:
        click.echo("The study's files have a mistake, and are not used:")
        click.echo(f"  {edits.problem}")


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n  ".join([heading, *lines]))
