import contextlib
import sys
from pathlib import Path

import psutil
import pytest

from drizzle.hosting.external.bypass import traffic_fault
from drizzle.match import Measurements
from drizzle.network import Delay
from drizzle.network.measuring.carried import Meter
from tests.support.flags import flags_of
from tests.support.studies import exported, run, stored, write_study
from tests.support.waiting import eventually

PROGRAM = str(Path(__file__).parents[2] / "support" / "toy_program.py")


def external(protocol="tcp", more=""):
    def command(role):
        return [sys.executable, PROGRAM, role, protocol, "{port}", "{mode}", "{results}"]

    commands = "\n".join(
        f"{role} = {command(role)!r}".replace("\\\\", "/") for role in ("server", "client")
    )
    return f"[external]\nprotocol = '{protocol}'\n{commands}\n{more}"


def leftovers(folder):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            found += [process] * any(str(folder.attempts) in each for each in process.cmdline())
    return found


@pytest.mark.parametrize(
    ("protocol", "mode", "reason"),
    [
        ("tcp", "$(a); b", "client_exit"),
        ("udp", "stays", "time_limit"),
        ("tcp", "server ends", "server_exit"),
    ],
)
@pytest.mark.system
def test_an_external_game_is_delayed_measured_imported_and_stopped(
    folder, serve, protocol, mode, reason
):
    seconds = 3 if mode == "stays" else 60
    write_study(
        folder,
        f"latency_ms = [150]\nmode = [{mode!r}]",
        external(protocol),
        session_seconds=seconds,
    )
    assert serve().visit().gets_ready().submits().waits_for_the_end().rates(1, 2).step == "done"
    [row] = exported()
    assert (row["end_reason"], row["score"], row["game_seed"], row["map"]) == (
        reason,
        "2.5",
        "7",
        mode,
    )
    assert (row["rtt_method"], float(row["rtt_p50_ms"]) >= 150, float(row["ping_ms"]) >= 150) == (
        "probe",
        True,
        True,
    )
    assert (row["delayed_bytes_up"], row["delayed_bytes_down"]) == ("4", "4")
    assert not leftovers(folder)
    assert '"ping_ms"' in run("analyze", "--json").stdout


@pytest.mark.system
def test_each_fault_is_a_clear_failed_attempt_and_loses_nothing_else(folder, serve):
    write_study(folder)
    served = serve()
    faults = {
        "missing": ("command_missing", "no-such-program"),
        "server crashes": ("command_crashed", "Out of cheese"),
        "client crashes": ("command_crashed", "client exited with status 1"),
        "server hangs": ("server_hung", "did not listen"),
        "client hangs": ("no_traffic", "hung"),
        "goes straight": ("no_traffic", "port"),
        "moves": ("no_traffic", "straight to the server's port"),
        "bad json": ("bad_results", "is not JSON"),
    }
    for mode, (reason, detail) in faults.items():
        text = external(more="start_seconds = 1" * (mode == "server hangs"))
        if mode == "missing":
            text = text.replace("['", "['no-such-program', '")
        seconds = 0.5 if mode == "client hangs" else 60
        write_study(folder, f"mode = [{mode!r}]", text, session_seconds=seconds)
        assert ("no program" in run("check").stderr) == (mode == "missing")
        assert (
            "could not run properly"
            in served.visit().gets_ready().submits().waits_for_the_end().html
        )
        attempt = stored(folder)[-1]
        assert (attempt.status, attempt.end_reason, detail in attempt.detail) == (
            "failed",
            reason,
            True,
        )
        assert not leftovers(folder)
    assert [row["age"] for row in exported()] == ["<20"] * len(faults)


@pytest.mark.system
def test_a_last_move_that_is_still_in_the_delay_counts(folder, serve):
    write_study(
        folder, "latency_ms = [300]\nmode = ['answers last']", external(), session_seconds=60
    )
    serve().visit().gets_ready().submits().waits_for_the_end().rates(1, 2)
    [row] = exported()
    assert (row["end_reason"], row["delayed_bytes_up"]) == ("client_exit", "4")


@pytest.mark.system
def test_a_player_who_thinks_until_the_time_limit_is_flagged_and_not_failed(folder, serve):
    write_study(folder, "latency_ms = [20]\nmode = ['stays']", external(), session_seconds=6.5)
    serve().visit().gets_ready().submits().waits_for_the_end().rates(1, 2)
    [row] = exported()
    assert row["end_reason"] == "time_limit"
    assert ("path_quiet" in row["flags"]) == (float(row["quiet_end_s"]) > 5)


@pytest.mark.system
def test_a_bad_network_is_measured_from_the_clients_start(folder, serve):
    factors = """
        latency_ms = [40]
        mode = ["chats"]
        loss_percent = [10]
        bandwidth_kbps = [800]
        spike_ms = [300]
        spike_length_ms = [800]
        spike_every_s = [1.5]
    """
    write_study(folder, factors, external("udp"), session_seconds=3.2)
    serve().visit().gets_ready().submits().waits_for_the_end().rates(1, 2)
    [row] = exported()
    assert row["end_reason"] == "time_limit"
    assert not {"loss_off", "bandwidth_off", "path_quiet"} & set(row["flags"].split(";"))
    assert 3 < float(row["packet_loss_percent"]) < 20
    assert 0 < int(row["delayed_bytes_down"]) < int(row["delayed_bytes_up"])
    assert int(row["spikes"]) >= 2 and float(row["spike_measured_ms"]) > 100
    assert float(row["planned_rtt_p95_ms"]) >= 340


@pytest.mark.parametrize(
    ("readings", "fault"),
    [
        ([(0, 0)] * 30, "Nothing passed both ways"),
        ([(4, 0)] * 30, "4 bytes to the server and 0 back"),
        ([(0, 0)] * 9 + [(4, 0)] + [(4, 4)] * 20, "Only a greeting"),
        ([(4, 4)] * 4, None),  # too short a game to tell
        ([(n, n) for n in range(10)] + [(9, 9)] * 20, None),  # played, and then left in a menu
    ],
)
def test_a_game_needs_more_than_a_greeting_through_its_delay(readings, fault):
    meter = Meter()
    *_, carried = (meter.read(*totals, second) for second, totals in enumerate(readings))
    found = traffic_fault(carried, Delay(100))
    assert fault in found if fault else found is None


def test_a_game_whose_second_half_passed_no_delay_is_flagged():
    def is_flagged(quiet_s, duration_s):
        return "path_quiet" in flags_of(Measurements(quiet_end_s=quiet_s), Delay(100), duration_s)

    assert (is_flagged(40, 60), is_flagged(20, 60), is_flagged(3, 4)) == (True, False, False)


@pytest.mark.system
def test_what_a_crash_left_running_is_stopped_on_the_next_start(folder, serve):
    write_study(folder, "mode = ['stays']", external(), session_seconds=60)
    served = serve()
    served.visit().gets_ready().submits()
    eventually((folder.attempt("P001", 1, 1) / "game-results.json").exists)
    served.kill_everything()
    assert leftovers(folder)
    serve()
    eventually(lambda: not leftovers(folder))


@pytest.mark.parametrize(
    ("server", "client", "message"),
    [
        ("'a {port}'", "['b', '{port}']", "a list in square brackets"),
        ("['a', '{prot}']", "['b', '{port}']", "placeholder {prot}"),
        ("['a', '{port.real}']", "['b', '{port}']", "placeholder {port.real}"),
        ("['a', '{port']", "['b', '{port}']", "brace on its own"),
        ("['a', '{port}']", "['b']", "would not go through the delay"),
        ("['a', '{port}']", "['b', '{port}']", "map would change nothing"),
    ],
)
def test_a_wrong_command_is_named(folder, server, client, message):
    write_study(folder, "map = [1, 2]", f"[external]\nserver = {server}\nclient = {client}")
    assert message in run("check").stderr
