"""The `drizzle` command."""

import click

from drizzle.commands.late import late_commands
from drizzle.commands.terminal import PORT, Command, echo_json, progress, until_interrupted


@click.group(
    commands=late_commands(
        __name__,
        (
            "play",
            "play",
            "Try a condition on this machine: a Drizzle game in a window, or a web game.",
        ),
        ("serve", "play", "Serve a game to one player after another, until Ctrl+C."),
        ("connect", "play", "Play on a `drizzle serve`, in a window."),
        (
            "delay",
            "latency",
            "Add latency and other impairments to any program's traffic, until Ctrl+C.",
        ),
        ("calibrate", "latency", "Compare requested with measured latency on this machine."),
        (
            "synctest",
            "synctest",
            "Roll back on every tick, and check that the replay gives the same states.",
        ),
        ("sprite", "sprite", "Preview a sprite file in any of Dragonfly's layouts."),
        ("bench", "bench", "Measure bitrate, server load, and how a game responds to latency."),
    )
)
@click.version_option(package_name="drizzle-study")
def main() -> None:
    """Drizzle, a cloud game engine with time warp."""
