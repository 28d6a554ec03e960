"""`rehearse`."""

import queue
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any

import click

from drizzle.commands import Command, echo_json, progress
from drizzle.match import percentile
from study_app.commands.context import plan_in, study_folder
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.errors import StudyError
from study_app.results.columns.column import EXPECTED_RTT, Table
from study_app.results.tables import Tables
from study_app.simulation.rehearse import Rehearser
from study_app.storage.database import Database
from study_app.workflow.together import lobby


def _simulated(database: Database, table: Callable[[Tables], Table]) -> list[dict[str, Any]]:
    with database.read() as tx:
        return table(Tables(tx, database.folder, Kind.SIMULATED)).records()


def _sessions(tables: Tables) -> Table:
    return tables.sessions(EXPECTED_RTT)


def _run_together(bots: list[Rehearser], while_waiting: Callable[[], None]) -> None:
    outcomes: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

    def run(bot: Rehearser) -> None:
        try:
            bot.take_the_study(while_waiting)
        except Exception as error:
            outcomes.put(error)
        else:
            outcomes.put(None)

    sys.setswitchinterval(0.0005)  # One bot's thinking must not hold up another's echo.
    for bot in bots:
        threading.Thread(target=run, args=[bot], daemon=True).start()
    for _ in progress(bots, "Rehearsing", len(bots)):
        if error := outcomes.get():
            raise error


def _settle_the_last(
    database: Database, bots: list[Rehearser], seats: int, earlier: set[str]
) -> None:
    """Once all who still need a party are in the lobby, and are too few, they need not wait on."""
    needy = sum(each.needs_party for each in bots)
    if needy >= seats:
        return
    with database.read() as tx:
        waiting = [each.participant for each in lobby.waiting(tx, Kind.SIMULATED)]
        left_over = [each.id for each in waiting if each.code not in earlier]
    if len(left_over) >= needy:
        lobby.settle(database, left_over[:needy])


@click.command(cls=Command)
@click.option("--participants", type=click.IntRange(1, 500), required=True, metavar="N")
@click.option("--url", required=True, help="Where participants start.")
@click.option("--json", "as_json", is_flag=True)
def rehearse(participants: int, url: str, as_json: bool) -> None:
    """Have bots take a running study at once, in real time. They are stored as simulated."""
    folder = study_folder()
    plan = plan_in(folder)
    if not re.match(r"https?://[^/\s]+\S*$", url):
        raise StudyError(f"{url!r} is not an address such as http://127.0.0.1:8000/.")
    if plan.study.opens_window:
        raise StudyError("Bots stand in for browsers, and this study's game opens its own window.")
    if not folder.key_file.exists():
        raise StudyError(f"{folder.path} has never been served, so it has no key to admit bots.")
    with Database(folder) as database:
        bots = [Rehearser(url.rstrip("/") + "/", folder, plan, n) for n in range(participants)]
        earlier = {row["participant"] for row in _simulated(database, Tables.participants)}
        _run_together(bots, lambda: _settle_the_last(database, bots, plan.study.players, earlier))
        people = _simulated(database, Tables.participants)
        rows, attempts = (
            [row for row in _simulated(database, table) if row["participant"] not in earlier]
            for table in (_sessions, Tables.attempts)
        )
    troubles = Counter(f"{row['end_reason']}: {row['detail']}" for row in attempts if row["detail"])
    for trouble, count in troubles.most_common():
        click.echo(f"{count} of {len(attempts)} attempts ended with {trouble}", err=True)
    statuses = Counter(
        row["participant_status"] for row in people if row["participant"] not in earlier
    )
    if unmatched := statuses[ParticipantStatus.UNMATCHED]:
        click.echo(
            f"A party has {plan.study.players} players. {unmatched} of the bots found no party or "
            "lost theirs, and ended as unmatched.",
            err=True,
        )
    with_bots = {row["participant"] for row in rows if row.get("bots")}
    if with_bots and plan.study.fills_seats:
        click.echo(
            f"A party has {plan.study.players} players. {len(with_bots)} of the bots found no full "
            "party, and played with the game's own bot.",
            err=True,
        )
    for note in filter(None, dict.fromkeys(each.not_rehearsed for each in plan.study.kinds)):
        click.echo(note, err=True)
    measured = [row for row in rows if row["rtt_p50_ms"] is not None]
    steps = [ms for bot in bots for ms in bot.step_times_ms]
    p50, p95 = (
        [
            row[f"rtt_{p}_ms"] - (row.get(f"planned_rtt_{p}_ms") or row["expected_rtt_ms"])
            for row in measured
        ]
        for p in ("p50", "p95")
    )
    report = {
        "participants": participants,
        "sessions": sum(row["duration_s"] is not None for row in rows),
        "lost_games": sum(bot.lost_games for bot in bots),
        "step_p50_ms": percentile(steps, 50),
        "step_p95_ms": percentile(steps, 95),
        "rtt_p50_error_median_ms": percentile(p50, 50),
        "rtt_p95_error_median_ms": percentile(p95, 50),
        "rtt_p95_error_worst_ms": percentile(p95, 100),
        "lowest_frame_rate_fps": min(
            (row["frame_rate_fps"] or 0 for row in measured), default=None
        ),
    }
    if as_json:
        echo_json(report)
    else:
        click.echo("\n".join(f"{name}: {value}" for name, value in report.items()))
