"""`serve`."""

import contextlib
import logging
import socket
import threading
import time
import webbrowser

import click
from filelock import FileLock, Timeout

from drizzle.commands.terminal import PORT, Command, until_interrupted
from drizzle.errors import DrizzleError
from drizzle.latency.sockets import LOOPBACK, address, listen
from study_app.commands.context import study_folder
from study_app.design.studyfile import load_study
from study_app.errors import StudyError
from study_app.orchestrator.keeper import Keeper
from study_app.orchestrator.machine import check_machine


@click.command(cls=Command)
@click.option("--host", default=LOOPBACK, show_default=True, help="0.0.0.0 admits other machines.")
@click.option("--port", type=PORT, default=8000, show_default=True, help="For the pages.")
@click.option("--game-port", type=PORT, help="For the games.  [default: any free port]")
@click.option("--no-browser", is_flag=True, help="Do not open the study in a browser.")
@click.option("--behind-proxy", is_flag=True, help="Believe a reverse proxy's X-Forwarded headers.")
def serve(
    host: str, port: int, game_port: int | None, no_browser: bool, behind_proxy: bool
) -> None:
    """Run the study, until Ctrl+C."""
    from waitress.server import create_server

    from study_app.site import Site
    from study_app.web import build_app

    if behind_proxy and not game_port:
        raise click.UsageError(
            "--behind-proxy needs --game-port, the port that the proxy sends games to."
        )
    folder = study_folder().create()
    study = load_study(folder)
    with contextlib.ExitStack() as stack:
        sock = stack.enter_context(listen(host, port, "choose another with --port"))
        try:
            stack.enter_context(FileLock(folder.run_file("serve.lock")).acquire(blocking=False))
        except Timeout:
            raise StudyError(f"The study in {folder.path} is being served already.") from None
        check_machine(study, folder)
        site = Site(folder, Keeper(folder, host, game_port), behind_proxy)
        stack.callback(site.close)
        stack.enter_context(until_interrupted())
        gateway = site.keeper.ensure()
        site.open()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(
            build_app(site),
            sockets=[sock],
            threads=8,
            connection_limit=500,
            max_request_body_size=2**21,
            clear_untrusted_proxy_headers=not behind_proxy,
        )
        threading.Thread(target=server.run, daemon=True).start()

        everywhere = host in ("0.0.0.0", "::")
        url = f"http://{address('localhost' if everywhere else host, sock.getsockname()[1])}/"
        click.echo(f"Study folder: {folder.path}")
        click.echo(f"Participants: {url}")
        if everywhere:
            click.echo(f"  from other machines: {url.replace('localhost', socket.gethostname())}")
        click.echo(f"Dashboard:    {url}dashboard")
        click.echo(f"Game port:    {gateway.port}")
        click.echo("Press Ctrl+C to stop.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        _keep_orchestrator(site.keeper)


def _keep_orchestrator(keeper: Keeper) -> None:
    while True:
        time.sleep(0.5)
        try:
            keeper.ensure()
        except (DrizzleError, OSError) as error:
            click.echo(f"Games cannot start: {error}", err=True)
            time.sleep(2)
