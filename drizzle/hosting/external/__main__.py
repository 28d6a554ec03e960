"""The runner: the process that runs one attempt of an external game.

It asks its parent for delayed ports, starts the game's server, checks the delay with a probe, and
then starts the game's client. When either program ends or the time is up, it stops both and stores
the result. Its parent controls it through a `RunnerProcess`.
"""

import contextlib
import subprocess
import time
from pathlib import Path

import msgspec

from drizzle.engine.simulation import TIME_LIMIT
from drizzle.errors import DrizzleError
from drizzle.files.durable import write_durably
from drizzle.files.limits import tail_of
from drizzle.hosting.external import programs
from drizzle.hosting.external.bypass import QUIET_S, DirectWatch, traffic_fault
from drizzle.hosting.external.messages import DelayedPorts, DelayPorts, GetTraffic, RunExternalGame
from drizzle.hosting.external.results import read_metrics, with_metrics
from drizzle.hosting.external.side_probe import SideProbe
from drizzle.hosting.external.spec import ExternalSpec
from drizzle.hosting.server.messages import Connected, Ended, Starting
from drizzle.match.output import GAME_RESULTS_FILE, RESULT_FILE, STARTED_FILE
from drizzle.match.result import Ending, Reason, Result
from drizzle.match.telemetry import Measurements, of_echoes
from drizzle.network.gateway.messages import PathState
from drizzle.network.measuring.carried import Carried
from drizzle.network.measuring.checks import is_undelayed, latency_fault
from drizzle.network.measuring.planned import Planned
from drizzle.network.transport.sockets import LOOPBACK, listen
from drizzle.processes import Parent, StoppedError
from drizzle.warden.command import fill
from drizzle.warden.marks import stop_all

_POLL_S = 0.02
_GRACE_S = 2


class CutShortError(Exception):
    def __init__(self, reason: Reason, detail: str = "") -> None:
        self.reason, self.detail = reason, detail


class Runner:
    def __init__(self, spec: ExternalSpec, parent: Parent) -> None:
        self._spec, self._parent, self._folder = spec, parent, Path(spec.folder)
        self._results_file = self._folder / GAME_RESULTS_FILE
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._began: float | None = None

    def run(self) -> Result:
        try:
            result = self._play()
            stop_all(self._spec.ticket, _GRACE_S)
            return self._with_metrics(result)
        except CutShortError as error:
            stop_all(self._spec.ticket, 0.3)
            return Result.cut_short(error.reason, error.detail, started=self._started())

    def _play(self) -> Result:
        spec = self._spec
        self._results_file.unlink(missing_ok=True)
        try:
            with listen(LOOPBACK, spec.port, "choose another external.port", udp=spec.udp) as free:
                port = free.getsockname()[1]
        except DrizzleError as error:
            raise CutShortError(Reason.PORT_IN_USE, str(error)) from None
        probe = SideProbe(spec.udp)
        game_door, probe_door = self._delay_ports([port, probe.port])
        ready_at = time.perf_counter() + spec.lead_in_s
        probe.begin(probe_door)
        self._start_server(port)
        while time.perf_counter() < ready_at:
            self._wait()
        round_trips = [each.rtt_ms for each in probe.echoes()]
        if fault := latency_fault(round_trips, spec.delay, spec.tolerance_ms):
            raise CutShortError(Reason.LATENCY_CHECK, fault)

        path_began = self._start_path()
        self._start("client", spec.client, game_door)
        self._parent.send(Connected())
        self._began = began = time.perf_counter()
        (self._folder / STARTED_FILE).touch()
        direct = DirectWatch(self._running["client"].pid, port, game_door, spec.udp)
        ended = self._wait_for_end(direct, port, began + spec.seconds)
        duration_s = round(min(time.perf_counter() - began, spec.seconds), 3)
        measured = self._measure(probe, path_began, began - path_began, duration_s)
        carried = self._carried(has_exited=bool(ended))
        if fault := traffic_fault(carried, spec.delay, direct.only_at_door):
            raise CutShortError(Reason.NO_TRAFFIC, f"{fault}\n{self._output('client')}")
        return Result(
            status=Ending.COMPLETED,
            reason=f"{ended}_exit" if ended else TIME_LIMIT,
            started=True,
            duration_s=duration_s,
            measurements=msgspec.structs.replace(
                measured,
                delayed_bytes_up=carried.up_bytes,
                delayed_bytes_down=carried.down_bytes,
                quiet_end_s=round(carried.quiet_s, 1),
            ),
        )

    def _start_path(self) -> float:
        """Begin the impairments, and return when they began."""
        at, now = time.perf_counter(), time.time()
        self._parent.send(Starting(now, now))
        self._traffic()  # The reply shows that the gateway knows, before the client's first byte.
        return at

    def _wait_for_end(self, direct: DirectWatch, port: int, limit: float) -> str | None:
        while not (ended := self._wait()) and time.perf_counter() < limit:
            if direct.found():
                raise CutShortError(
                    Reason.NO_TRAFFIC,
                    f"The client connected straight to the server's port, {port}, where there is no "
                    f"delay. It must stay on {{port}}.\n{self._output('client')}",
                )
        return ended

    def _measure(
        self, probe: SideProbe, path_began: float, launch_s: float, duration_s: float
    ) -> Measurements:
        """Raises if the game did not get its delay. The client began `launch_s` after the path."""
        delay, everything = self._spec.delay, probe.echoes(path_began)
        echoes = [each for each in everything if each.sent_s >= 0] or everything[-1:]
        # Under loss no silence is too long to be chance, so then the gateway's word must do.
        stopped = (
            not delay.loss_percent and probe.silent_s > _GRACE_S + delay.longest_pause_ms / 1000
        )
        traffic = self._traffic()
        if traffic.fault or stopped or any(is_undelayed(each.rtt_ms, delay) for each in echoes):
            detail = traffic.fault or "The probe found the delay gone during the game."
            raise CutShortError(Reason.LATENCY_LOST, detail)
        return Measurements(
            **of_echoes(echoes, Planned(delay), duration_s, lambda at: max(at - launch_s, 0)),
            rtt_method="probe",
        )

    def _carried(self, has_exited: bool) -> Carried:
        """A program that sends its last move and exits leaves that move inside the delay.

        Where that could decide the verdict, this waits for it, and as long in every condition.
        """
        before = self._traffic().carried
        is_doubtful = before.quiet_s > QUIET_S or not (before.up_bytes and before.down_bytes)
        if not (has_exited and is_doubtful):
            return before
        self._parent.gone.wait(self._spec.lead_in_s)
        after = self._traffic().carried
        return msgspec.structs.replace(after, quiet_s=max(after.quiet_s - self._spec.lead_in_s, 0))

    def _start_server(self, port: int) -> None:
        self._start("server", self._spec.server, port)
        give_up = time.perf_counter() + self._spec.start_seconds
        while not programs.is_listening(self._spec.ticket, port):
            if self._wait() or time.perf_counter() > give_up:
                raise CutShortError(
                    Reason.SERVER_HUNG,
                    f"The server did not listen on port {port} within {self._spec.start_seconds:g} s."
                    f"\n{self._output('server')}",
                )

    def _start(self, role: str, command: list[str], port: int) -> None:
        spec = self._spec
        values = {"host": LOOPBACK, "port": port, "results": self._results_file, "seed": spec.seed}
        filled = fill(command, {**spec.values, **values, "seconds": f"{spec.seconds:g}"})
        try:
            log = self._folder / f"{role}.log"
            self._running[role] = programs.start(filled, spec.ticket, spec.working_folder, log)
        except (OSError, ValueError) as error:
            raise CutShortError(
                Reason.COMMAND_MISSING, f"Cannot run the {role}, {filled[0]}: {error}"
            ) from None

    def _wait(self) -> str | None:
        """Wait a moment. Return "server" or "client" if that program has exited with no error."""
        if self._parent.gone.wait(_POLL_S):
            raise CutShortError(Reason.SERVER_STOPPED)
        server, client = self._running.get("server"), self._running.get("client")
        if server and client and client.poll():
            # Many clients exit with an error when their server ends normally. That is no crash.
            with contextlib.suppress(subprocess.TimeoutExpired):
                if server.wait(1) == 0:
                    return "server"
        for role, process in self._running.items():
            if status := process.poll():
                detail = f"The {role} exited with status {status}.\n{self._output(role)}"
                raise CutShortError(Reason.COMMAND_CRASHED, detail)
        return next(
            (role for role, process in self._running.items() if process.returncode == 0), None
        )

    def _with_metrics(self, result: Result) -> Result:
        try:
            metrics = read_metrics(self._results_file)
        except DrizzleError as error:
            raise CutShortError(Reason.BAD_RESULTS, str(error)) from None
        return with_metrics(result, metrics)

    def _started(self) -> bool:
        """Whether the participant has seen any of the game."""
        if self._began is None or self._parent.gone.is_set():
            return self._began is not None
        try:
            return self._traffic().had_traffic
        except CutShortError:
            return True  # Nobody can tell us now, and the client did start.

    def _traffic(self) -> PathState:
        try:
            return self._parent.ask(GetTraffic(), PathState, timeout_s=None)
        except StoppedError:
            raise CutShortError(Reason.SERVER_STOPPED) from None

    def _delay_ports(self, ports: list[int]) -> list[int]:
        try:
            return self._parent.ask(DelayPorts(ports), DelayedPorts, timeout_s=None).doors
        except StoppedError:
            raise CutShortError(Reason.SERVER_STOPPED) from None

    def _output(self, role: str) -> str:
        return tail_of(self._folder / f"{role}.log", 2000).decode(errors="replace")


def main() -> None:
    parent = Parent(grace_s=_GRACE_S + 2)
    if (message := parent.receive(RunExternalGame)) is None:
        return
    spec = message.spec
    result = Runner(spec, parent).run()
    write_durably(Path(spec.folder, RESULT_FILE), msgspec.json.encode(result))
    parent.send(Ended())


if __name__ == "__main__":
    main()
