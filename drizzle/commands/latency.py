"""`drizzle delay` and `drizzle calibrate`."""

import contextlib
import gc
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click
import msgspec

from drizzle.commands.base_lag import base_lag_option
from drizzle.commands.impairments import (
    MILLISECONDS,
    backend_option,
    impairment_options,
    note_cramped_jitter,
)
from drizzle.commands.terminal import Command, echo_json, progress, until_interrupted
from drizzle.errors import DrizzleError, LatencyError
from drizzle.network.backends.registry import lacks, open_backend, require_able, resolve_backend
from drizzle.network.gateway.proxy import Proxy
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.spikes import Spikes
from drizzle.network.measuring import calibration
from drizzle.network.measuring.comparisons import AskedAndGot
from drizzle.network.measuring.runs import SAMPLE, ImpairmentRun, measure_runs, plan_runs
from drizzle.network.settings import beyond_latency
from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import Endpoint, address, listen, parse_address

_REPEAT_AFTER_S = 10  # of a notice
_USUAL_RTTS_MS = (0, 100, 200, 400, 800)
_BASE_MS = 100  # the round trip under an impairment that is calibrated

_seed = click.option(
    "--seed", type=int, default=0, help="Of the jitter, the losses and the spikes."
)


@click.command(cls=Command)
@click.option("--listen", "door", required=True, metavar="HOST:PORT", help="Point the client here.")
@click.option("--to", required=True, metavar="HOST:PORT", help="The server.")
@click.option("--rtt", type=MILLISECONDS, metavar="MS", help="Round-trip time to add.")
@impairment_options
@backend_option
@click.option("--udp", is_flag=True, help="Carry UDP, not TCP.")
@_seed
def delay(
    door: str, to: str, rtt: float | None, impaired: Delay, backend: str, udp: bool, seed: int
) -> None:
    """Add latency and other impairments to any program's traffic, until Ctrl+C."""
    if rtt is None and not impaired.varies:
        raise click.UsageError("Missing option '--rtt'.")
    asked = msgspec.structs.replace(impaired, rtt_ms=rtt or 0, seed=seed)
    require_able(backend, asked, udp=udp)
    note_cramped_jitter(asked)
    host, port = parse_address(door)
    server = Endpoint.resolve(*parse_address(to))
    with until_interrupted(), contextlib.ExitStack() as stack:
        sock = stack.enter_context(listen(host, port, "choose another with --listen", udp=udp))
        bound_host, port = sock.getsockname()[:2]
        own_hosts = (bound_host, "127.0.0.1", "::1") if host in ("0.0.0.0", "::") else (bound_host,)
        if server.address[1] == port and server.address[0] in own_hosts:
            raise DrizzleError("--listen and --to are the same address, which would be a loop.")
        opened = stack.enter_context(contextlib.closing(open_backend(backend)))
        reactor = Reactor()
        stack.callback(reactor.stop)
        proxy = Proxy(reactor, opened, sock, server, asked)
        stack.callback(proxy.close)
        sys.setswitchinterval(0.0005)
        gc.freeze()
        click.echo(
            f"Adding {_in_words(asked)} to {'UDP' if udp else 'TCP'} from {address(host, port)} to {to}, "
            f"with {resolve_backend(backend)}. Press Ctrl+C to stop."
        )
        fault = _keep_log(proxy, reactor, asked)
        raise LatencyError(f"The delay has died, so the connections were cut. {fault}")


def _in_words(asked: Delay) -> str:
    used = beyond_latency(asked)
    phrases = (each.settings[each.factor].phrase.format(asked) or each.factor for each in used)
    *others, last = f"{asked.rtt_ms:g} ms", *phrases
    return f"{', '.join(others)} and {last}" if others else last


def _keep_log(proxy: Proxy, reactor: Reactor, asked: Delay) -> str:
    """Print each spike and notice until the delay dies, and return why it did."""
    said_at: dict[str, float] = {}
    logged_s = 0.0
    while not (fault := proxy.fault()):
        time.sleep(0.2)
        now = time.monotonic()
        said_at = {notice: at for notice, at in said_at.items() if now - at < _REPEAT_AFTER_S}
        for _ in range(len(reactor.notices)):
            if (notice := reactor.notices.popleft()) not in said_at:
                said_at[notice] = now
                click.echo(notice, err=True)
        if asked.spike_ms:
            running_s = proxy.counts().seconds
            for line in _spike_lines(asked, logged_s, running_s, time.time() - running_s):
                click.echo(line)
            logged_s = running_s
    return fault


def _spike_lines(asked: Delay, from_s: float, to_s: float, started_at: float) -> Iterator[str]:
    for began_s in Spikes(asked).starts(from_s, to_s):
        if began_s > from_s:
            clock = datetime.fromtimestamp(started_at + began_s).astimezone()
            yield (
                f"Spike at {clock.isoformat(timespec='milliseconds')}, {began_s:.3f} s after the "
                f"first packet: {asked.spike_ms:g} ms more for {asked.spike_length_ms:g} ms."
            )


@click.command(cls=Command)
@backend_option
@click.option(
    "--rtt",
    "rtts",
    type=MILLISECONDS,
    multiple=True,
    metavar="MS",
    help="A condition; repeat it for more.  [default: 0, 100, 200, 400, 800]",
)
@impairment_options
@click.option("--seconds", type=click.IntRange(1, 3600), default=5, help="For each condition.")
@_seed
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .png, .svg or .pdf file.  [default: calibration.png, unless --json]",
)
@click.option("--json", "as_json", is_flag=True)
@base_lag_option
def calibrate(
    backend: str,
    rtts: tuple[float, ...],
    impaired: Delay,
    seconds: int,
    seed: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Compare requested with measured latency on this machine. It fails if the verdict is poor.

    Each impairment that is named is measured on its own. With no --rtt and none named, a sample of
    each is measured.
    """
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("it must end in .png, .svg or .pdf.", param_hint="--plot")
    backend, is_bare = resolve_backend(backend), not rtts and impaired == Delay()
    is_named = impaired.varies or impaired.upstream_share != 0.5
    base_ms = max(rtts, default=max(_BASE_MS, impaired.jitter_ms))
    asked = msgspec.structs.replace(SAMPLE if is_bare else impaired, rtt_ms=base_ms, seed=seed)
    runs, skipped = _runs_for(asked, backend, seconds, may_skip=is_bare)
    rtts = rtts or ((base_ms,) if is_named else _USUAL_RTTS_MS)
    delays = [Delay(rtt, impaired.jitter_ms, seed) for rtt in rtts]
    for each in delays:
        note_cramped_jitter(each)
    samples = list(
        progress(calibration.measure(backend, delays, seconds), "Measuring", len(delays))
    )
    readings = list(map(calibration.Reading.of, delays, samples))
    measured = progress(measure_runs(backend, runs), "Measuring impairments", len(runs))
    courses = [course for of_run in measured for course in of_run]
    found = [course.comparison for course in courses]
    verdict = calibration.overall_verdict([*readings, *found])
    if as_json:
        impairments = {"impairments": found, "skipped": skipped}
        echo_json({"backend": backend, "conditions": readings, **impairments, "verdict": verdict})
    else:
        _print_tables(readings, found)
        if skipped:
            click.echo(f"Not measured, because {backend} cannot do them: {', '.join(skipped)}.")
        click.echo(f"Verdict for {backend}: {verdict}.")
    if plot := plot or (None if as_json else Path("calibration.png")):
        from drizzle.network.measuring.plot import draw_calibration

        draw_calibration(plot, backend, delays, samples, courses)
        click.echo(f"Wrote {plot}", err=True)
    if verdict == "poor":
        raise LatencyError(
            "The latency is too far off for a study. Close other programs, and retry."
        )


def _runs_for(
    asked: Delay, backend: str, seconds: int, may_skip: bool
) -> tuple[list[ImpairmentRun], list[str]]:
    """The runs that the back end can do, and the names of the others."""
    runs, skipped, planned = [], [], list(plan_runs(asked, backend, seconds))
    for each in beyond_latency(msgspec.structs.replace(asked, jitter_ms=asked.swing_ms)):
        if not any(each.is_on(run.delay) for run in planned):
            raise click.UsageError(f"calibrate cannot measure {each.factor}.")
    for run in planned:
        if may_skip and lacks(backend, run.delay, udp=run.udp):
            skipped.append(run.name)
        else:
            require_able(backend, run.delay, udp=run.udp)
            runs.append(run)
    return runs, skipped


def _print_tables(readings: list[calibration.Reading], found: list[AskedAndGot]) -> None:
    click.echo("Round trip, ms\nrequested   median      p95      p99")
    for reading in readings:
        figures = (reading.requested_ms, reading.median_ms, reading.p95_ms, reading.p99_ms)
        click.echo("".join(f"{ms:9.2f}" for ms in figures) + f"  {reading.verdict}")
    if found:
        click.echo(f"\n{'Impairment':24}{'asked':>10}{'got':>10}{'target':>22}")
    for each in found:
        name, target = f"{each.name}, {each.unit}", f"{each.low:.2f} to {each.high:.2f}"
        click.echo(f"{name:24}{each.asked:10.2f}{each.got:10.2f}{target:>22}  {each.verdict}")
