"""What `test_netem` runs in its guest. Most upper bounds only tell one delay from another."""

import contextlib
import json
import os
import re
import signal
import socket
import statistics
import struct
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from drizzle.errors import LatencyError
from drizzle.network.backends.netem import HANDLE, Netem
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.trace import RoundTripTrace
from drizzle.network.transport.sockets import LOOPBACK, for_games, listen
from tests.support import guest
from tests.support.streams import Stream, flow
from tests.support.waiting import eventually

REPORT = "@report"
CHECKS = {}
TC = Path("/usr/sbin/tc")


def check(function):
    CHECKS[function.__name__] = function
    return function


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def tc(command):
    return output(TC, *command.split())


def rules():
    return tc("qdisc show dev lo") + tc("filter show dev lo")


def assert_no_rules():
    assert re.fullmatch(r"qdisc noqueue 0: root .*\n", left := rules()), left


def load(module):
    output("busybox", "insmod", next(Path("/modules").glob(f"{module}.ko*")))


def opened():
    return contextlib.closing(Netem())


def assert_refused(words, action=Netem):
    try:
        action()
    except LatencyError as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"Nothing was refused for {words!r}.")


def echo(port=0, *, udp=False, host=LOOPBACK):
    """Starts a server that lasts as long as the guest, and returns its port."""
    door = listen(host, port, udp=udp)

    def serve():
        while udp:
            door.sendto(*door.recvfrom(100))
        while True:
            with contextlib.suppress(OSError), for_games(door.accept()[0]) as sock:
                while data := sock.recv(100):
                    sock.sendall(data)

    threading.Thread(target=serve, daemon=True).start()
    return door.getsockname()[1]


def connect(port, *, udp=False, host=LOOPBACK):
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    sock = for_games(socket.socket(family, socket.SOCK_DGRAM if udp else socket.SOCK_STREAM))
    sock.settimeout(15)
    sock.connect((host, port))
    return sock


def round_trip_ms(sock):
    start = time.perf_counter()
    sock.send(b"!")
    assert sock.recv(100) == b"!"
    return (time.perf_counter() - start) * 1000


def steady_round_trips_ms(sock, seconds):
    """Messages go out 30 times a second, without waiting for their echoes."""
    stamp, count = struct.Struct("d"), round(30 * seconds)

    def send():
        start = time.perf_counter()
        for number in range(count):
            time.sleep(max(start + number / 30 - time.perf_counter(), 0))
            sock.sendall(stamp.pack(time.perf_counter()))

    threading.Thread(target=send, daemon=True).start()
    with sock.makefile("rb") as echoes:
        for _ in range(count):
            [sent] = stamp.unpack(echoes.read(stamp.size))
            yield (time.perf_counter() - sent) * 1000


def assert_delay(port, rtt_ms, **how):
    with connect(port, **how) as sock:
        times = [round_trip_ms(sock) for _ in range(3)]
    assert rtt_ms - 1 <= min(times) < rtt_ms + 150, (rtt_ms, how, times)


@contextlib.contextmanager
def drizzle_delay(target, *options):
    command = [sys.executable, "-m", "drizzle", "delay", "--backend", "netem", "--rtt", "200"]
    command += ["--listen", f"{LOOPBACK}:0", "--to", f"{LOOPBACK}:{target}", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        try:
            line = process.stdout.readline()
            ready = re.match(r"Adding .* from \S+:(\d+) to .* with netem", line)
            assert ready, line + process.communicate(timeout=60)[0]
            yield process, int(ready[1])
        finally:
            process.kill()


@check
def a_missing_module_is_named():
    for module in guest.MODULES:
        output("busybox", "rmmod", module)
        try:
            assert_refused(f"module {module} is missing")
        finally:
            load(module)
        assert_no_rules()


@check
def a_missing_tc_is_named():
    hidden = TC.rename(TC.with_name("hidden"))
    try:
        assert_refused("Install iproute2")
    finally:
        hidden.rename(TC)


@check
def missing_privileges_are_named():
    os.setresuid(65534, 65534, 0)
    try:
        assert_refused("needs root")
    finally:
        os.setresuid(0, 0, 0)


@check
def a_foreign_root_is_refused_and_kept():
    tc("qdisc add dev lo root handle 1: prio")
    before = rules()
    assert_refused("(prio 1:) that is not Drizzle's")
    assert rules() == before
    tc("qdisc del dev lo root")

    with opened() as netem:
        netem.apply(9000, Delay(200))
        tc("qdisc replace dev lo root handle 1: netem")
        before = rules()
        assert_refused("not Drizzle's", lambda: netem.apply(9001, Delay(200)))
        assert netem.fault(9000)
        netem.remove(9000)
    assert rules() == before
    tc("qdisc del dev lo root")


@check
def a_second_user_is_refused_and_closing_twice_is_harmless():
    with opened() as first:
        first.apply(9000, Delay(200))
        before = rules()
        assert_refused("another Drizzle process")
        assert rules() == before
    with opened():
        first.close()
        assert_refused("closed", lambda: first.apply(9000, Delay(200)))
        assert HANDLE in rules()


@check
def ports_have_their_own_delays_at_once():
    rtts = [0, 200, 200, 400, 800]
    ports = [echo() for _ in rtts]
    with opened() as netem, ThreadPoolExecutor(len(ports)) as pool:
        for port, rtt in zip(ports, rtts, strict=True):
            assert netem.apply(port, Delay(rtt)).delay == Delay()
        assert rules().count("qdisc netem") == len(set(rtts))
        list(pool.map(assert_delay, ports, rtts))
        assert not any(map(netem.fault, ports))
        assert_delay(echo(), 0)
        with connect(echo()) as marked:
            marked.setsockopt(socket.IPPROTO_IP, socket.IP_TOS, 0x08)
            assert min(round_trip_ms(marked) for _ in range(3)) < 150


@check
def only_the_given_protocol_is_delayed_on_both_ip_versions():
    ways = [{"udp": udp, "host": host} for udp in (False, True) for host in (LOOPBACK, "::1")]
    for how in ways:
        echo(9100, **how)
    with opened() as netem:
        for udp in (False, True):
            netem.apply(9100, Delay(200), udp=udp)
            for how in ways:
                assert_delay(9100, 200 if how["udp"] == udp else 0, **how)


@check
def removing_a_port_leaves_the_packets_of_others():
    kept, sharing, apart = (echo(udp=True) for _ in range(3))  # UDP, so that a loss shows
    with opened() as netem, connect(kept, udp=True) as sock, ThreadPoolExecutor() as pool:
        for port, rtt in ((kept, 4000), (sharing, 4000), (apart, 200)):
            netem.apply(port, Delay(rtt), udp=True)
        in_flight = pool.submit(round_trip_ms, sock)
        for port in (sharing, apart, apart):
            netem.remove(port)
        netem.apply(apart, Delay(400), udp=True)
        assert_delay(sharing, 0, udp=True)
        assert in_flight.result() >= 3999
        assert netem.fault(kept) is None


@check
def bands_run_out_and_are_freed():
    port = echo()
    with opened() as netem:
        empty = rules()
        for number in range(14):
            netem.apply(9000 + number, Delay(number))
        netem.apply(port, Delay(200))
        before = rules()
        assert_refused("at most 15 different delays", lambda: netem.apply(9020, Delay(200, 1)))
        assert_refused("ports run from 1", lambda: netem.apply(0, Delay(200)))
        assert rules() == before
        assert_delay(port, 200)
        netem.apply(9020, Delay(200))
        netem.remove(9000)
        netem.apply(9021, Delay(200, 1))
        for each in (port, *range(9000, 9022)):
            netem.remove(each)
        assert rules() == empty


@check
def a_failure_half_way_leaves_no_rule():
    with opened() as netem:
        empty = rules()
        output("busybox", "rmmod", "cls_u32")
        try:
            assert_refused("tc failed", lambda: netem.apply(9000, Delay(200)))
        finally:
            load("cls_u32")
        assert rules() == empty


@check
def jitter_keeps_its_mean_at_any_rate_and_with_ten_games():
    figures = []
    for rates in ([300], [10] * 10):
        with opened() as netem:
            streams = [Stream(rate) for rate in rates]
            for seed, each in enumerate(streams):
                netem.apply(each.port, Delay(200, 100, seed), udp=True)
            flow(streams, 4)
        for each in streams:
            assert each.numbers == sorted(each.numbers) and len(each.numbers) == each.sent
            assert statistics.stdev(each.times("up", "down")) > 15
        mean = statistics.fmean(ms for each in streams for ms in each.times("up", "down"))
        assert 190 < mean < 210, mean
        figures.append(f"netem at 200 +/- 100 ms, {len(rates)} x {rates[0]}/s: mean {mean:.1f}")
    return figures


@check
def loss_and_bandwidth_begin_at_the_start_and_are_counted():
    lossy, thin = Stream(200), Stream(100, size=1472)
    delays = {
        lossy: Delay(40, loss_percent=20, waits_for_start=True),
        thin: Delay(40, bandwidth_kbps=400, waits_for_start=True),
    }
    with opened() as netem:
        for stream, delay in delays.items():
            netem.apply(stream.port, delay, udp=True)
        flow(delays, 0.3)
        for stream in delays:
            assert len(stream.numbers) == stream.sent
            netem.start(stream.port, time.perf_counter())
        eventually(lambda: all(netem.counts(each.port).seconds for each in delays))
        flow(delays, 2)
        lost, limited = (netem.counts(each.port) for each in delays)
    for stream, counts in ((lossy, lost), (thin, limited)):
        for way, count in (("up", counts.up), ("down", counts.down)):
            assert count.passed == len(stream.arrivals[way]), counts
            assert count.passed + count.lost + count.overflowed == stream.sent, counts
    assert 40 < lost.up.lost < 125 and 40 < lost.down.lost < 125, lost
    assert limited.down.overflowed and not (limited.down.lost or limited.up.overflowed), limited
    assert limited.down.passed_bytes == 1500 * limited.down.passed
    assert 200 < statistics.median(thin.times("down")) < 400
    assert 360 < thin.kbps() < 420, thin.kbps()
    return [f"netem at 400 kb/s: {thin.kbps():.1f}"]


@check
def spikes_traces_and_the_split_are_followed():
    split, spiky, traced = streams = [Stream(50) for _ in range(3)]
    spikes = Delay(40, spike_ms=300, spike_length_ms=400, spike_every_s=2)
    trace = RoundTripTrace.of([(0, 100), (1, 500)])
    with opened() as netem:
        netem.apply(split.port, Delay(400, upstream_share=0.25), udp=True)
        netem.apply(spiky.port, spikes, udp=True)
        netem.apply(traced.port, Delay(trace=trace), udp=True)
        time.sleep(1)  # A path begins with its first packet, and not when it is applied.
        flow(streams, 2)
    assert 99 < min(split.times("up")) < 150 and 299 < min(split.times("down")) < 350
    assert statistics.median(spiky.times("down")[:5] + spiky.times("up")) < 100
    size_ms = max(spiky.times("down")) - min(spiky.times("down"))
    assert 295 < size_ms < 450, size_ms
    times = traced.times("up", "down")
    assert 99 < statistics.median(times[:40]) < 200 and 499 < statistics.median(times[60:]) < 600
    return [f"netem's spike of 300 ms: {size_ms:.1f}"]


@check
def tcp_gets_through_loss_and_a_limit_in_large_packets():
    with opened() as netem, listen(LOOPBACK, 0) as door:
        port = door.getsockname()[1]
        netem.apply(port, Delay(20, loss_percent=1, bandwidth_kbps=4000))
        with connect(port) as client, door.accept()[0] as server:
            began = time.perf_counter()
            threading.Thread(target=server.sendall, args=[bytes(300_000)], daemon=True).start()
            with client.makefile("rb") as stream:
                assert len(stream.read(300_000)) == 300_000
            assert time.perf_counter() - began > 0.6


@check
def meddling_with_a_steered_queue_is_a_fault_of_that_port_alone():
    with opened() as netem:
        netem.apply(9000, Delay(200, 50))
        netem.apply(9001, Delay(200, loss_percent=1))
        netem.apply(9002, Delay(200, 50))
        tc("qdisc del dev lo parent d302:1")
        tc("qdisc del dev lo parent d303:2")
        for port in (9000, 9001):
            assert "removed or changed" in eventually(partial(netem.fault, port), 15)
        assert netem.fault(9002) is None


@check
def meddling_is_a_fault_until_the_port_is_removed():
    port = echo()
    with opened() as netem:
        for meddling in (
            f"filter del dev lo pref {port}",
            f"qdisc del dev lo parent {HANDLE}2",
            f"qdisc change dev lo parent {HANDLE}2 netem delay 1ms",
            "qdisc del dev lo root",
        ):
            netem.apply(port, Delay(200))
            netem.apply(9000, Delay(400))
            assert netem.fault(port) is None
            tc(meddling)
            assert "removed or changed" in eventually(lambda: netem.fault(port), 15)
            assert bool(netem.fault(9000)) == meddling.endswith("root")
            netem.apply(later := echo(), Delay(200))
            assert_delay(later, 200)
            assert netem.fault(port) and not netem.fault(later)
            for each in (port, 9000, later):
                netem.remove(each)


@check
def asking_for_faults_seldom_runs_tc():
    runs = []
    sys.addaudithook(lambda event, _: event == "subprocess.Popen" and runs.append(event))
    with opened() as netem:
        netem.apply(9000, Delay(200))
        assert runs
        runs.clear()
        start = time.monotonic()
        assert not any(netem.fault(9000) for _ in range(1000))
        assert len(runs) <= time.monotonic() - start + 1, len(runs)


@check
def the_command_delays_tcp_and_the_next_start_clears_up_after_a_kill():
    target = echo()
    with drizzle_delay(target) as (process, port):
        assert_delay(port, 200)
        assert_delay(target, 0)
        process.kill()
    assert "netem" in rules()
    with drizzle_delay(target, "--rtt", "400") as (process, port):
        assert rules().count("qdisc netem") == 1
        assert_delay(port, 400)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0


@check
def the_command_delays_udp_and_stops_when_its_rule_goes():
    with drizzle_delay(echo(udp=True), "--udp") as (process, port):
        assert_delay(port, 200, udp=True)
        tc(f"qdisc del dev lo parent {HANDLE}2")
        assert "The delay has died" in process.communicate(timeout=30)[0]
        assert process.returncode == 1


@check
def the_delay_is_never_short():
    figures = []
    with opened() as netem:
        for rtt in (0, 100, 800):
            port = echo()
            netem.apply(port, Delay(rtt))
            with connect(port) as sock:
                round_trip_ms(sock)
                times = list(steady_round_trips_ms(sock, 5.5 + rtt / 250))
            errors = [ms - rtt for ms in times[-150:]]  # The rest met TCP's slow start.
            assert -1 < min(errors) < 150, errors
            cuts = statistics.quantiles(errors, n=100, method="inclusive")
            figures.append(f"netem error at {rtt} ms: median {cuts[49]:+.2f}, p99 {cuts[98]:+.2f}")
    return figures


def main():
    if not guest.inside():
        sys.exit("This changes the loopback interface, so it runs only in the test's guest.")
    for module in guest.MODULES:
        load(module)
    for name, function in CHECKS.items():
        report = {"figures": None, "failure": None}
        try:
            report["figures"] = function()
            assert_no_rules()
        except Exception:
            report["failure"] = traceback.format_exc()
            subprocess.run([TC, "qdisc", "del", "dev", "lo", "root"], stderr=subprocess.DEVNULL)
        print(REPORT, name, json.dumps(report))


if __name__ == "__main__":
    main()
