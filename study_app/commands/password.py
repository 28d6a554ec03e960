"""`reset-password`."""

import click

from drizzle.commands import Command
from study_app.commands.context import study_folder
from study_app.storage.database import Database
from study_app.workflow.experimenter import password


@click.command(cls=Command)
def reset_password() -> None:
    """Make and print a new dashboard password. It ends all logins."""
    with Database(study_folder()) as database:
        click.echo(f"Dashboard password: {password.make(database, replace=True)}")
