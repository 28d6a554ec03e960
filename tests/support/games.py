import contextlib

from drizzle.hosting.launcher import one_server
from drizzle.hosting.server.messages import Listening
from drizzle.hosting.server.spec import ServerSpec
from drizzle.match.spec import MatchSpec
from drizzle.network.gateway.process import GatewayProcess


@contextlib.contextmanager
def hosted(folder, delay=None, added=None, backend="relay", **match):
    """The URL of a short game on a real server.

    With a `delay`, the server checks for it, and sits behind a gateway that adds it (or adds
    `added` in its place). Without one, there is no gateway and no check.
    """
    short = {"limit_ticks": 30, "countdown_ticks": 30 if delay else 1, "settle_ticks": 1}
    spec = ServerSpec(
        match=MatchSpec(**short | match),
        ticket="ticket",
        folder=str(folder),
        delay=delay,
        tolerance_ms=1000,
    )
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(one_server(spec))
        if delay is None:
            yield f"ws://{spec.host}:{server.expect(Listening).port}/play/ticket"
            return
        gateway = GatewayProcess()
        stack.callback(gateway.stop)
        gateway.open("ticket", server.expect(Listening).port, added or delay, backend)
        yield gateway.local_url("ticket")
