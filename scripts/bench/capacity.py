"""What a second of play costs the machine, and whether a number of games at once is within capacity.

It serves the default study with shorter sessions, and lets `rehearse` take it.
"""

import contextlib
import csv
import json
import time

import click
import psutil

from scripts.served import command, serving

_STUDY = """
[design.factors]
latency_ms = {latencies}
time_warp = [false, true]
streaming = ["{mode}"]
[game]
session_seconds = {seconds}
practice_seconds = 0
[network]
{capacity}
"""
_PARTS = ("orchestrator", "gateway", "server")  # each is a word of the module that a process runs
_IDLE_S = 10


def cpu_by_part(web: psutil.Process) -> dict[str, float]:
    """Seconds so far. The children that have ended are the servers."""
    spent = dict.fromkeys(("web", *_PARTS), 0.0)
    for process in (web, *web.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess, IndexError):
            times, command = process.cpu_times(), process.cmdline()
            part = next((word for word in command[-1].split(".") if word in _PARTS), "web")
            spent[part] += times.user + times.system
            spent["server"] += times.children_user + times.children_system
    return spent


@click.command(help=__doc__)
@click.option("--participants", default=8, show_default=True)
@click.option("--seconds", default=20, show_default=True, help="Of each session.")
@click.option("--latencies", default="[0, 100, 200, 400, 800]", show_default=True)
@click.option("--mode", default="graphics", show_default=True, help="Of streaming.")
@click.option("--queue", is_flag=True, help="Leave the capacity at its default.")
def main(participants: int, seconds: int, latencies: str, mode: str, queue: bool) -> None:
    capacity = "" if queue else f"capacity = {participants}"
    study = _STUDY.format(latencies=latencies, mode=mode, seconds=seconds, capacity=capacity)
    with serving(study) as served:
        [web] = served.processes("web")
        time.sleep(_IDLE_S)
        started = cpu_by_part(web)
        time.sleep(_IDLE_S)
        before, bots_before = cpu_by_part(web), psutil.Process().cpu_times()
        options = "--participants", participants, "--url", served.url, "--json"
        report = json.loads(command(served.folder, "rehearse", *options))
        bots = sum(psutil.Process().cpu_times()[2:4]) - sum(bots_before[2:4])
        time.sleep(2)
        spent = {part: cost - before[part] for part, cost in cpu_by_part(web).items()}
        table = command(served.folder, "export-results", "--kind", "simulated")
    rows = list(csv.DictReader(table.splitlines()))
    played_s = sum(float(row["duration_s"] or 0) for row in rows)
    costs = {**spent, "study": sum(spent.values()), "bots": bots}
    report |= {f"cpu_{part}": round(cost / played_s, 4) for part, cost in costs.items()}
    report |= {
        "cpu_idle": round((sum(before.values()) - sum(started.values())) / _IDLE_S, 4),
        "played_s": round(played_s),
        "flagged_latency_drift": sum("latency_drift" in row["flags"] for row in rows),
    }
    click.echo(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
