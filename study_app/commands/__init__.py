"""The `drizzle-study` command. `flask` has the same subcommands."""

import gc

import click

from drizzle.commands import late_commands


@click.group(
    commands=late_commands(
        __name__,
        ("init", "setup", "Write a commented study.toml and consent.md."),
        ("check", "setup", "Validate the study file and this machine's set-up."),
        (
            "preview",
            "preview",
            "Write every page that a participant sees into one file, to read or print.",
        ),
        (
            "lock",
            "locking",
            "Freeze the design and the texts, and write them as a document to pre-register.",
        ),
        ("unlock", "locking", "Use the study's files again, with any edits made since `lock`."),
        ("translate", "translate", "Write a file in which to replace or translate any words."),
        ("reset-password", "password", "Make and print a new dashboard password."),
        ("serve", "serve", "Run the study, until Ctrl+C."),
        (
            "export-results",
            "data",
            "Export the data: by default one row a session, as CSV on standard output.",
        ),
        ("simulate", "data", "Have bots take the study in virtual time."),
        ("rehearse", "rehearse", "Have bots take a running study at once, in real time."),
        ("backup", "data", "Put the whole study in one archive."),
        ("restore", "data", "Unpack a backup into the study folder."),
        ("merge", "data", "Add the participants of another site's backup to this study."),
        (
            "analyze",
            "analysis",
            "Write the report on this study, or on one or more CSV, TSV or xlsx files.",
        ),
        (
            "power",
            "power",
            "How many participants the plan's hypotheses need, or one effect does, in whole squares.",
        ),
    )
)
@click.version_option(package_name="drizzle-study")
def main() -> None:
    """Run a user study of latency in games.

    The study's folder is $DRIZZLE_INSTANCE, or else ./instance.
    """
    # The command is imported next. At the usual threshold, collecting would be a fifth of its start.
    gc.set_threshold(20_000)
