"""`init` and `check`. They load the code for a database, or for a web game, only if there is one."""

import os

import click

from drizzle.commands import Command
from study_app.commands.context import plan_in, study_folder
from study_app.commands.fetch import fetch_copies
from study_app.design.describing.games import game_notes, newer_rules_notice
from study_app.design.describing.outline import outline
from study_app.design.describing.sites import site_notes
from study_app.design.describing.translating import language_notes
from study_app.design.plan import Plan
from study_app.design.reading.files import PRESETS, write_missing_files
from study_app.design.treatment import BUILT_IN
from study_app.errors import StudyError
from study_app.orchestrator.machine import check_machine, require_disk_room
from study_app.storage.folder import StudyFolder
from study_app.storage.place import unsafe_place_warning
from study_app.workflow.operation import current_site


@click.command(cls=Command)
@click.option("--preset", type=click.Choice(PRESETS), help="Start from another study.")
def init(preset: str | None) -> None:
    """Write a commented study.toml and consent.md."""
    folder = study_folder().create()
    written = write_missing_files(folder, preset)
    if folder.study_file not in written:
        click.echo(f"{folder.study_file} exists, and was left as it is.")
    for path in written:
        click.echo(f"Wrote {path}")
    click.echo("Put your approved text in consent.md, then run `drizzle-study serve`.")


@click.command(cls=Command)
@click.option("--fetch", is_flag=True, help="Download what a web game needs from other hosts.")
@click.option("--play", is_flag=True, help="Try each web game in a browser with no window.")
@click.option("--browser", metavar="PROGRAM", help="The browser for --play.")
def check(fetch: bool, play: bool, browser: str | None) -> None:
    """Validate the study file and this machine's set-up."""
    if browser and not play:
        raise click.UsageError("--browser would change nothing without --play.")
    folder = study_folder()
    if fetch:
        fetch_copies(folder)
    plan = plan_in(folder)
    click.echo(f"{plan.study.settings.title}, in {folder.path}")
    games = game_notes(plan, folder.path)
    click.echo("\n".join([*games, *outline(plan), *language_notes(folder.path, plan.study)]))
    if site := current_site(folder):
        click.echo("\n".join(site_notes(site, plan)))
    if plan.design.visits:
        _describe_completion(folder, plan)
    if any(each.game.name not in BUILT_IN for each in plan.treatments):
        _describe_columns(plan)
    if not os.access(folder.path, os.W_OK):
        raise StudyError(f"You may not write to {folder.path}, so no result could be stored.")
    if folder.has_data:
        _describe_data(folder, plan)
    if notice := newer_rules_notice(plan.study):
        click.echo(notice)
    if warning := unsafe_place_warning(folder):
        click.echo(warning, err=True)
    require_disk_room(folder)
    check_machine(plan, folder)
    if play or any(each.web.server for each in plan.study.games.values()):
        from study_app.commands.web_games import play_games, try_servers

        try_servers(plan, folder.path)
        if play:
            play_games(plan, folder.path, browser)
    click.echo("The study and this machine are ready.")


def _describe_completion(folder: StudyFolder, plan: Plan) -> None:
    from study_app.workflow.people.completion import completion_notes

    if notes := list(completion_notes(folder, plan.study)):
        click.echo("\n  ".join(["Completion:", *notes]))


def _describe_columns(plan: Plan) -> None:
    from study_app.results.columns.game_columns import renaming_notes

    for note in renaming_notes(plan.study):
        click.echo(note)


def _describe_data(folder: StudyFolder, plan: Plan) -> None:
    from study_app.commands.locking import describe_lock
    from study_app.storage.database import Database
    from study_app.workflow.experimenter.versions import pending_edit

    with Database(folder) as database, database.read() as tx:
        click.echo(f"Data: {database.name}")
        describe_lock(tx, folder)
        if pending := pending_edit(tx, plan):
            click.echo(f"The study has changed since {pending.since} enrolled:")
            click.echo("\n".join(f"  {line}" for line in pending.edit.changes))
            click.echo("What follows from that:")
            click.echo("\n".join(f"  {line}" for line in pending.edit.consequences))
