"""`serve`."""

import contextlib
import re
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from urllib.parse import urlsplit

import click
import psutil
from filelock import FileLock, Timeout

from drizzle import DrizzleError
from drizzle.commands import PORT, Command, until_interrupted
from drizzle.network import LOOPBACK, address, listen
from study_app.commands.context import cluster_option, plan_in, study_folder
from study_app.design.plan import Plan
from study_app.errors import StudyError
from study_app.orchestrator.keeper import Keeper, Placement
from study_app.orchestrator.machine import check_machine
from study_app.storage.database import Database, rescue
from study_app.storage.folder import StudyFolder
from study_app.storage.place import unsafe_place_warning
from study_app.workflow.people import enrolment

_PORTS = {"http": 80, "https": 443}


def _origin(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    """As a browser writes it, because the two are compared."""
    if url is None:
        return None
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.strip())
        name, usual = (parts.hostname or "").encode("idna").decode(), _PORTS.get(parts.scheme)
        has_more = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
        if usual and re.fullmatch(r"[\w.:-]+", name) and not has_more:
            origin = f"{parts.scheme}://{address(name, parts.port or usual)}"
            return origin.removesuffix(f":{usual}")
    raise click.BadParameter(
        f"{url!r} is not an address such as https://games.example.org. It has no path, because "
        "a game needs its host's root."
    )


@click.command(cls=Command)
@click.option("--host", default=LOOPBACK, show_default=True, help="0.0.0.0 admits other machines.")
@click.option("--port", type=PORT, default=8000, show_default=True, help="For the pages.")
@click.option("--game-port", type=PORT, help="For the games.  [default: any free port]")
@click.option("--no-browser", is_flag=True, help="Do not open the study in a browser.")
@click.option("--behind-proxy", is_flag=True, help="Believe a reverse proxy's X-Forwarded headers.")
@click.option(
    "--games-url",
    metavar="URL",
    callback=_origin,
    help="The public address of the web games' own origin, which leads to --game-port.",
)
@click.option(
    "--workers", type=click.IntRange(1, 64), default=1, metavar="N", help="Web processes to run."
)
@cluster_option
def serve(
    host: str,
    port: int,
    game_port: int | None,
    no_browser: bool,
    behind_proxy: bool,
    games_url: str | None,
    workers: int,
    cluster: str | None,
) -> None:
    """Run the study, until Ctrl+C."""
    from study_app.web.participant.playing.front import require_sandbox_will_do
    from study_app.web.server import Workers, serving
    from study_app.web.site import Reach, Site

    if (behind_proxy or games_url) and not game_port:
        raise click.UsageError(
            f"{'--behind-proxy' if behind_proxy else '--games-url'} needs --game-port, the port "
            "that the proxy sends games to."
        )
    folder = study_folder().create()
    rescue.put_back(folder)
    if warning := unsafe_place_warning(folder):
        click.echo(warning, err=True)
    plan = _plan_for_newcomers(folder)
    if plan and behind_proxy and not games_url:
        for game in plan.study.games.values():
            require_sandbox_will_do(game, folder)
    with contextlib.ExitStack() as stack:
        sock = stack.enter_context(listen(host, port, "choose another with --port"))
        try:
            stack.enter_context(FileLock(folder.run_file("serve.lock")).acquire(blocking=False))
        except Timeout:
            raise StudyError(f"The study in {folder.path} is being served already.") from None
        if plan:
            check_machine(plan, folder)
        reach = Reach(behind_proxy=behind_proxy, games_url=games_url, gateway_is_beside=True)
        site = Site(folder, Keeper(folder, Placement(host, game_port, cluster)), reach)
        stack.callback(site.close)
        stack.enter_context(until_interrupted())
        gateway = site.keeper.ensure()
        stack.enter_context(serving(site, sock))
        others = Workers(site, sock, workers - 1)
        stack.callback(others.stop)
        others.ensure()

        everywhere = host in ("0.0.0.0", "::")
        url = f"http://{address('localhost' if everywhere else host, sock.getsockname()[1])}/"
        click.echo(f"Study folder: {folder.path}")
        click.echo(f"Participants: {url}")
        if everywhere:
            names = socket.gethostname(), *_own_addresses()
            urls = " or ".join(url.replace("localhost", each) for each in names)
            click.echo(f"  from other machines: {urls}")
        if behind_proxy:
            click.echo("  That is for the proxy. Games work only at the proxy's own address.")
        click.echo(f"Dashboard:    {url}dashboard")
        click.echo(f"Game port:    {gateway.port}")
        if games_url:
            click.echo(f"Web games:    {games_url}")
        click.echo("Press Ctrl+C to stop.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        while True:
            time.sleep(0.5)
            if not site.database.is_sound():  # Asking also reports a loss, and rescues the answers.
                continue  # A new process would open the wrong files.
            _revive("Games cannot start", site.keeper.ensure)
            _revive("A web process cannot start", others.ensure)


def _own_addresses() -> list[str]:
    """A tablet can seldom look this machine's name up."""
    return [
        each.address
        for addresses in psutil.net_if_addrs().values()
        for each in addresses
        if each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]


def _plan_for_newcomers(folder: StudyFolder) -> Plan | None:
    """A broken study file stops the start, unless people are under way, who do not need the file."""
    try:
        return plan_in(folder)
    except DrizzleError as error:
        if not folder.has_data:
            raise
        with Database(folder) as database:
            if not enrolment.anyone_under_way(database):
                raise
        click.echo(
            f"{error}\nThose under way can go on. Nobody can enrol until this is mended.", err=True
        )
        return None


def _revive(complaint: str, ensure: Callable[[], object]) -> None:
    try:
        ensure()
    except (DrizzleError, OSError) as error:
        click.echo(f"{complaint}: {error}", err=True)
        time.sleep(2)
