"""What a seat found, from the start of its clock to the end of play."""

from typing import NamedTuple

from drizzle.front.seats.line import Line
from drizzle.front.seats.traffic import Traffic
from drizzle.match.telemetry import Measurements, of_echoes
from drizzle.network.measuring.planned import Counted, Planned


class Played(NamedTuple):
    began: float
    seconds: float
    quiet_s: float  # at its end
    counted: Counted
    fault: str | None  # why its traffic did not pass the delay

    @classmethod
    def until(cls, ended: float, traffic: Traffic) -> "Played":
        """What is sent later, such as a score, was no part of play."""
        assert traffic.began is not None
        traffic.forget_closed()
        return cls(
            traffic.began,
            ended - traffic.began,
            ended - max(traffic.activity.answered_at, traffic.began),
            Counted.of(traffic.path.counts(ended), traffic.spec.delay),
            traffic.activity.fault(traffic.began, ended),
        )

    def measure(self, traffic: Traffic, line: Line) -> Measurements:
        spec, path = traffic.spec, traffic.path
        everything = line.echoes(self.began)
        echoes = [each for each in everything if each.sent_s >= 0] or everything[-1:]
        return Measurements(
            **of_echoes(echoes, Planned(spec.delay, spec.own_rtt_ms), self.seconds),
            **self.counted._asdict(),
            rtt_method="ping",
            delayed_bytes_up=path.count("up").passed_bytes,
            delayed_bytes_down=path.count("down").passed_bytes,
            quiet_end_s=round(self.quiet_s, 1),
        )
