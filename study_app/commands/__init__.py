"""The `drizzle-study` command. `flask` has the same subcommands."""

import click

from study_app.commands import (
    analysis,
    data,
    locking,
    power,
    preview,
    rehearse,
    serve,
    setup,
    translate,
)


@click.group(
    commands=[
        setup.init,
        setup.check,
        preview.preview,
        locking.lock,
        locking.unlock,
        translate.translate,
        setup.reset_password,
        serve.serve,
        data.export_results,
        data.simulate,
        rehearse.rehearse,
        data.backup,
        data.restore,
        analysis.analyze,
        power.power,
    ]
)
@click.version_option(package_name="drizzle-study")
def main() -> None:
    """Run a user study of latency in games.

    The study's folder is $DRIZZLE_INSTANCE, or else ./instance.
    """
