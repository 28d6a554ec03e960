"""`export-results`, `backup`, `restore`, `merge` and `simulate`."""

import contextlib
import errno
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import sqlalchemy as sa

from drizzle import DrizzleError
from drizzle.commands import Command, progress, until_interrupted
from drizzle.hosting import open_launcher
from study_app.commands.context import cluster_option, kind_option, plan_in, study_folder
from study_app.commands.output import refuse_own_file
from study_app.design.joining.sites import NamedSite, read_name, tag_of
from study_app.design.reading.files import write_missing_files
from study_app.design.statuses import Kind
from study_app.design.steps.play import Play
from study_app.errors import StudyError
from study_app.orchestrator.keeper import is_running
from study_app.results.anonymous.export import AnonymousTables
from study_app.results.bonuses import BONUSES, read_paid
from study_app.results.formats.csv_format import table_lines
from study_app.results.formats.registry import FORMATS
from study_app.results.tables import CODEBOOK, MAIN_TABLE, TABLES, WIDE_TABLE, Tables
from study_app.simulation.simulate import simulate as run_simulation
from study_app.storage import archive, ledger
from study_app.storage.database import Database, cause
from study_app.storage.folder import StudyFolder
from study_app.workflow.merging.merge import merge as run_merge
from study_app.workflow.operation import current_site
from study_app.workflow.people import erasure


@click.command(cls=Command)
@click.option(
    "--output", type=click.Path(path_type=Path), help="A file. For a package: a .zip, or a folder."
)
@click.option(
    "--format",
    "name",
    type=click.Choice(list(FORMATS)),
    help="[default: by the output's ending, else csv]",
)
@click.option(
    "--table",
    type=click.Choice([*TABLES, CODEBOOK, BONUSES], case_sensitive=False),
    default=MAIN_TABLE,
    show_default=True,
    help="For csv, json and sav. The other formats hold every table.",
)
@click.option("--wide", is_flag=True, help="A row for each participant, in place of each session.")
@kind_option
@click.option("--with-ids", is_flag=True, help="Add Prolific or SONA ids, which identify people.")
@click.option(
    "--anonymous",
    is_flag=True,
    help="To publish: new codes, and no ids, times, notes or free text.",
)
@click.option(
    "--paid",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="A list of bonuses that you have paid, to take off this one. Repeat it for each.",
)
def export_results(
    output: Path | None,
    name: str | None,
    table: str,
    wide: bool,
    kind: Kind,
    with_ids: bool,
    anonymous: bool,
    paid: tuple[Path, ...],
) -> None:
    """Export the data: by default one row a session, as CSV on standard output."""
    if paid and table != BONUSES:
        raise StudyError(f"--paid goes with --table {BONUSES}.")
    if output and output.exists() and any(map(output.samefile, paid)):
        raise StudyError(f"{output} is your record of what was paid. Give the new list a new name.")
    amounts = read_paid(paid)
    if anonymous and with_ids:
        raise StudyError("--with-ids adds the ids that --anonymous removes. Choose one of them.")
    if wide and table not in (MAIN_TABLE, WIDE_TABLE):
        raise StudyError(f"--wide spreads out the sessions, so it cannot go with --table {table}.")
    folder = study_folder()
    if output:
        refuse_own_file(folder, output)
    name = name or _format_of(output)
    if table == BONUSES and not FORMATS[name].of_one:
        raise StudyError(f"The list of bonuses is text to paste, and is not in the {name} format.")
    if table != MAIN_TABLE and not FORMATS[name].of_one:
        raise StudyError(
            f"The {name} format holds every table. --table goes with csv, json or sav."
        )
    table = WIDE_TABLE if wide else table
    if output is None and name not in ("csv", "json") and sys.stdout.isatty():
        raise StudyError(f"The {name} format is not text. Name a file with --output.")
    what = "export" if output else "export to standard output"
    with _working_on(folder) as database:
        with ledger.copying(folder, what, kind, output), database.read() as tx, _writing(output):
            tables = (
                AnonymousTables(tx, folder, kind)
                if anonymous
                else Tables(tx, folder, kind, with_ids)
            )
            tables.paid = amounts
            if output:
                FORMATS[name].save(tables, table, output)
            elif name == "csv":
                sys.stdout.buffer.writelines(table_lines(tables.named(table)))
            else:
                sys.stdout.buffer.writelines(FORMATS[name].write(tables, table))
            sys.stdout.buffer.flush()
            notes = [f"Wrote {output}"] * bool(output) + list(_notes(folder, tables, table))
        for note in notes:
            click.echo(note, err=True)


def _notes(folder: StudyFolder, tables: Tables, table: str) -> Iterator[str]:
    if isinstance(tables, AnonymousTables):
        yield from tables.account()
    yield from tables.remarks
    for path in sorted(tables.logs.unreadable):
        yield (
            f"The recording in {path} is missing or cannot be read, so its attempt has no inputs "
            "or events."
        )
    if not tables.versions and isinstance(tables, AnonymousTables) and tables.left_out:
        yield "Nobody is left to publish."
    elif not tables.versions:
        yield f"There are no {tables.kind} participants in {folder.path} yet."
    elif table == MAIN_TABLE and (rowless := tables.without_sessions()):
        yield (
            "These have no sessions, and are only in the participants table "
            f"(--table participants): {', '.join(rowless)}"
        )


@contextlib.contextmanager
def _working_on(folder: StudyFolder) -> Iterator[Database]:
    """A request to stop unwinds the work, so that no draft stays. An erasure may have waited for it."""
    with until_interrupted(), Database(folder) as database:
        yield database
        for remnant in erasure.finish(database):
            click.echo(remnant, err=True)
        return
    raise click.Abort


@contextlib.contextmanager
def _writing(path: Path | None, *, spools: bool = True) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, sa.exc.OperationalError) as error:
        why = error.strerror or error if isinstance(error, OSError) else cause(error)
        text = f"Cannot write {path or 'the export'}: {why}."
        if spools and getattr(error, "errno", None) == errno.ENOSPC:
            text += f" An export also needs room in {tempfile.gettempdir()}, or where TMPDIR says."
        raise StudyError(text) from None


def _format_of(output: Path | None) -> str:
    by_suffix = {each.suffix: key for key, each in FORMATS.items()}
    suffix = output.suffix.lower() if output else ""
    if suffix and suffix not in by_suffix:
        raise StudyError(
            f"No format has the ending {suffix}. Use one of {', '.join(by_suffix)}, or name the "
            "format with --format."
        )
    return by_suffix.get(suffix, "csv")


@click.command(cls=Command)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Put the whole study in one archive. It is safe while the study runs."""
    if not file.parent.is_dir():
        raise StudyError(f"There is no folder {file.parent} to put the backup in.")
    with _working_on(study_folder()) as database, _writing(file, spools=False):
        click.echo(f"Wrote {file}, with {archive.back_up(database, file)} files.")


@click.command(cls=Command)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Move a study that is there into its backups folder.")
def restore(file: Path, force: bool) -> None:
    """Unpack a backup into the study folder."""
    folder = study_folder().create()
    if is_running(folder):
        raise StudyError(f"The study in {folder.path} is running. Stop it first.")
    was_on_server, was = folder.postgres_file.exists(), _site_in(folder)
    aside, origin = archive.restore(file, folder, force=force)
    erasure.after_restore(folder, aside, origin)
    if aside:
        click.echo(f"The study that was there is now in {aside}")
    if was_on_server:
        click.echo("Its PostgreSQL database is untouched. The restored study is on SQLite.")
    with _working_on(folder):
        click.echo(f"Restored {file} to {folder.path}")
    site = _site_in(folder)
    if was and not (site and tag_of(site.name) == tag_of(was.name)):
        click.echo(
            f"Warning: this machine was the site {was.name}, and now has the backup's study and "
            f"{f'its site, {site.name}' if site else 'no site'}. Before anyone enrols, give it a "
            f"site in {folder.study_file} that no other machine or earlier participant has. To "
            "have both sites' people in one study, use `drizzle-study merge` instead.",
            err=True,
        )
    elif site and not was:
        click.echo(
            f"Warning: this machine is now the site {site.name}. If another machine still is, "
            f"give this one a site of its own in {folder.study_file} before anyone enrols.",
            err=True,
        )


def _site_in(folder: StudyFolder) -> NamedSite | None:
    with contextlib.suppress(DrizzleError):
        return current_site(folder) if folder.study_file.exists() else None
    return None


@click.command(cls=Command)
@click.argument("file", metavar="BACKUP", type=click.Path(exists=True, path_type=Path))
@click.option("--site", metavar="NAME", help="For people who enrolled before it had its own name.")
@click.option("--force", is_flag=True, help="Merge it even if it seems to be of another study.")
def merge(file: Path, site: str | None, force: bool) -> None:
    """Add the participants of another site's backup to this study. It is safe while the study runs."""
    folder, name = study_folder().require(), "" if site is None else read_name("--site", site)
    if not (folder.study_file.exists() or folder.has_data):
        raise StudyError(f"There is no study in {folder.path}. Restore one site's backup first.")
    with _working_on(folder) as database:
        try:
            account = run_merge(database, file, site=name, force=force)
        except OSError as error:
            why = f"{error.strerror or error}" + f" ({error.filename})" * bool(error.filename)
            raise StudyError(f"Nothing of {file} was merged: {why}.") from None
        whose = f", from the site {account.site}" * bool(account.site)
        lines = account.lines() or ["This study had all of it already."]
        click.echo("\n  ".join([f"Merged {file}{whose}.", *lines]))
        for warning in account.warnings:
            click.echo(warning)


@click.command(cls=Command)
@click.option("--participants", type=click.IntRange(1), required=True, metavar="N")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="S")
@cluster_option
def simulate(participants: int, seed: int, cluster: str | None) -> None:
    """Have bots take the study in virtual time. They are stored apart, as simulated."""
    folder = study_folder().create()
    write_missing_files(folder)
    plan = plan_in(folder)
    for kind in plan.study.kinds:
        if not kind.has_bots:
            raise StudyError(f"Bots cannot play {kind.name}. Try the study with a pilot run.")
    total = participants * sum(isinstance(step, Play) for step in plan.steps)
    with (
        until_interrupted(),
        Database(folder) as database,
        contextlib.closing(open_launcher(cluster)) as launcher,
        contextlib.closing(
            run_simulation(database, plan.study, participants, seed, launcher)
        ) as games,
    ):
        for _ in progress(games, "Simulating", total):
            pass
        click.echo(f"Simulated {participants} participants. To see them, use --kind simulated.")
        if left_over := participants % plan.study.players:
            outcome = (
                "and then played with the game's own bot. The report keeps those games apart."
                if plan.study.fills_seats
                else "and ended as unmatched."
            )
            click.echo(
                f"A party has {plan.study.players} players, so {left_over} of the bots waited in "
                f"the lobby in vain, {outcome}"
            )
        for game in plan.study.games.values():
            if not (played := plan.study.kind(game)).is_played_by_bots(game.name):
                click.echo(played.not_simulated.format(game=game.name))
        return
    raise click.Abort
