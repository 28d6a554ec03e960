"""`drizzle play`, `serve` and `connect`."""

import contextlib
import queue
import secrets
import tempfile
import threading
from pathlib import Path

import click
import msgspec

from drizzle import games, streaming
from drizzle.browser_games import TASKS, is_browser_game
from drizzle.commands.impairments import (
    backend_option,
    impairment_options,
    local_options,
    note_cramped_jitter,
)
from drizzle.commands.play_in_browser import (
    WebOptions,
    play_in_browser,
    web_options,
    with_tasks_server,
)
from drizzle.commands.techniques import compensation_options, load_for
from drizzle.commands.terminal import PORT, Command
from drizzle.compensation.settings import Compensation
from drizzle.errors import DrizzleError
from drizzle.hosting.launcher import one_server
from drizzle.hosting.server.handle import Server
from drizzle.hosting.server.link import Link
from drizzle.hosting.server.listener import Listener
from drizzle.hosting.server.loop import Control, Loop
from drizzle.hosting.server.messages import Listening, Starting
from drizzle.hosting.server.spec import ServerSpec, pacing
from drizzle.local.settings import LOCAL_IMPAIRMENTS, LocalImpairments
from drizzle.match.match import RunningMatch
from drizzle.match.output import in_folder, read_result
from drizzle.match.result import Ending, Result
from drizzle.match.spec import MatchSpec
from drizzle.network.backends.registry import require_able
from drizzle.network.gateway.process import GatewayProcess
from drizzle.network.impairments.delay import MAX_RTT_MS, Delay
from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import LOOPBACK, address, listen, parse_address

DEFAULT_PORT = 9876

_game = click.argument("game", default=games.DEFAULT_GAME)
_streaming = click.option(
    "--streaming",
    "mode",
    type=click.Choice(list(streaming.MODES)),
    default=streaming.DEFAULT_MODE,
    show_default=True,
)


def _summary(result: Result) -> str:
    if result.status is not Ending.COMPLETED:
        return f"The game did not finish ({result.reason}). {result.detail}".strip()
    metrics = "".join(f" {name} {value}," for name, value in result.metrics.items())
    got = result.measurements
    spikes = f" Spikes began at {t.replace(';', ', ')} s." if (t := got.spike_times_s) else ""
    return f"Score {result.score},{metrics} at a round trip of {got.rtt_p50_ms} ms.{spikes}"


def _pass_on_start(server: Server, gateway: GatewayProcess, ticket: str) -> None:
    """Begin the impairments with the first tick. A game that ends before it is no error."""
    with contextlib.suppress(DrizzleError):
        gateway.start(ticket, server.expect(Starting).at)


@click.command(cls=Command)
@_game
@click.option(
    "--latency",
    type=click.IntRange(0, MAX_RTT_MS),
    default=0,
    metavar="MS",
    help="Round-trip time to add.",
)
@impairment_options
@backend_option
@compensation_options
@_streaming
@local_options
@web_options
def play(
    game: str,
    latency: int,
    impaired: Delay,
    backend: str,
    compensation: Compensation,
    mode: str,
    local: LocalImpairments,
    web: WebOptions,
) -> None:
    """Try a condition on this machine: a Drizzle game in a window, or a web game."""
    delay = msgspec.structs.replace(impaired, rtt_ms=latency)
    web = with_tasks_server(game, web)
    # With a server, a folder is served by that, as in a study.
    if not web.server and game not in games.GAMES and Path(game, "index.html").is_file():
        game = str(Path(game, "index.html"))
    if not (is_browser_game(game) or web.server):
        if web != WebOptions():
            raise click.UsageError(f"{game} is not a web game, so it takes none of their options.")
        return _play_in_window(game, delay, backend, compensation, mode, local)
    is_undone = any(each.is_on(local) and not each.in_shim for each in LOCAL_IMPAIRMENTS)
    is_streamed = (compensation, mode, backend) != (Compensation(), streaming.DEFAULT_MODE, "relay")
    is_networked = delay != Delay() or web.server_names or web.messages != "stream"
    if is_streamed and web.server and game.lower() in TASKS:
        raise click.UsageError(
            f"{game} has netcode of its own. Choose that with --option, as in --option time_warp=true."
        )
    if is_undone or is_streamed or (is_networked and not web.server):
        taken = (each.settings[each.factor].option for each in LOCAL_IMPAIRMENTS if each.in_shim)
        raise click.UsageError(
            f"A web game draws its own picture. It takes {', '.join(taken)}, and with --server "
            "the options of the network, on the relay back end."
        )
    if delay.loss_percent and web.messages != "datagrams":
        raise click.UsageError(
            "--loss drops whole WebSocket messages. If the game bears that, add --messages datagrams."
        )
    note_cramped_jitter(delay)
    play_in_browser(game, web, local, delay)


def _play_in_window(
    game: str,
    delay: Delay,
    backend: str,
    compensation: Compensation,
    mode: str,
    local: LocalImpairments,
) -> None:
    from drizzle.clients.window import Window

    load_for(compensation, game)
    streaming.find(mode)
    seed = secrets.randbits(32)
    delay = msgspec.structs.replace(delay, seed=seed, waits_for_start=True)
    require_able(backend, delay)
    note_cramped_jitter(delay)
    window, ticket = Window(), secrets.token_urlsafe()
    timing = pacing(delay, delay.steady_ms + delay.swing_ms, backend, 0, local.late_end_ms)
    match = MatchSpec(
        game=game,
        seed=seed,
        compensation=compensation,
        streaming=mode,
        local=None if local == LocalImpairments() else msgspec.structs.replace(local, seed=seed),
        countdown_ticks=max(MatchSpec().countdown_ticks, timing.shortest_countdown_ticks),
        settle_ticks=timing.settle_ticks,
    )
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        gateway = GatewayProcess()
        stack.callback(gateway.stop)
        spec = ServerSpec(match=match, ticket=ticket, folder=folder, delay=delay)
        server = stack.enter_context(one_server(spec))
        gateway.open(ticket, server.expect(Listening).port, delay, backend)
        threading.Thread(target=_pass_on_start, args=(server, gateway, ticket), daemon=True).start()
        try:
            window.play(gateway.local_url(ticket))
        finally:
            server.stop()
            click.echo(_summary(read_result(Path(folder))))


@click.command(cls=Command)
@_game
@click.option("--host", default=LOOPBACK, show_default=True, help="0.0.0.0 admits other machines.")
@click.option("--port", type=PORT, default=DEFAULT_PORT, show_default=True)
@compensation_options
@_streaming
def serve(game: str, host: str, port: int, compensation: Compensation, mode: str) -> None:
    """Serve a game to one player after another, until Ctrl+C."""
    load_for(compensation, game)
    streaming.find(mode)
    sock = listen(host, port, "choose another with --port")
    links: queue.SimpleQueue[Link] = queue.SimpleQueue()
    listener = Listener(
        Reactor(spins=False), sock, None, links.put, deflate=streaming.find(mode).deflate
    )
    click.echo(f"Serving {game}. To play: drizzle connect {address(host, listener.port)}")
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            with contextlib.suppress(queue.Empty):
                link = links.get(timeout=0.2)  # On Windows, Ctrl+C cannot end a wait.
                match = MatchSpec(
                    game=game, seed=secrets.randbits(32), compensation=compensation, streaming=mode
                )
                loop = Loop(
                    ServerSpec(match=match), RunningMatch(match), link, in_folder(None), Control()
                )
                click.echo(_summary(loop.run()))


@click.command(cls=Command)
@click.argument("server", metavar="HOST[:PORT]")
def connect(server: str) -> None:
    """Play on a `drizzle serve`, in a window."""
    from drizzle.clients.window import Window

    url = f"ws://{address(*parse_address(server, DEFAULT_PORT))}/"
    Window().play(url)
