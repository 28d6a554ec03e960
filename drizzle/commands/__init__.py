"""The `drizzle` command."""

import click

from drizzle.commands import latency, play, synctest


@click.group(
    commands=[
        play.play,
        play.serve,
        play.connect,
        latency.delay,
        latency.calibrate,
        synctest.synctest,
    ]
)
@click.version_option(package_name="drizzle-study")
def main() -> None:
    """Drizzle, a cloud game engine with time warp."""
