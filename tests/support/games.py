import contextlib

from drizzle.latency.network import Network
from drizzle.processes import Child
from drizzle.server.spec import MatchSpec, ServerSpec


@contextlib.contextmanager
def hosted(folder, delay, added=None, backend="relay", **match):
    """The URL of a short game that expects `delay`, behind a gateway that adds it, or `added`."""
    spec = ServerSpec(
        match=MatchSpec(**{"limit_ticks": 30, "countdown_ticks": 20} | match),
        ticket="ticket",
        folder=str(folder),
        delay=delay,
        tolerance_ms=1000,
    )
    with contextlib.ExitStack() as stack:
        server = Child("drizzle.server", spec)
        stack.callback(server.stop)
        network = Network()
        stack.callback(network.stop)
        network.open("ticket", server.answer()["port"], added or delay, backend)
        yield network.local_url("ticket")
