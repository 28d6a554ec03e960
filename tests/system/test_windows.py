"""The product on Windows Python, under Wine. The WinDivert driver cannot load there."""

import contextlib
import csv
import io
import shutil

import pytest

from drizzle.match.recording import Recording, replay
from tests.support.namespaces import own_network
from tests.support.programs import write_server
from tests.support.studies import write_study
from tests.support.waiting import eventually
from tests.support.wine import PROGRAMS, ROOT, Wine, windows_path

pytestmark = pytest.mark.system

FAKE_DRIVER = windows_path(ROOT / "tests" / "support" / "fake_windivert.py")
# A thread that is left using a closed socket gets the time to fail.
SLOW_TO_EXIT = (
    "import atexit, time, study_app.commands as c; atexit.register(time.sleep, 2); c.main()"
)
# A server's first start compiles all that it imports, which can take most of the usual limit.
PATIENT = f"""
import sys; sys.path.append({windows_path(ROOT / "tests" / "support")!r})
from drizzle.hosting.programs import running; running.START_S = 150
"""


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        pytest.skip(f"Windows Python needs these on PATH: {', '.join(missing)}")
    wine = Wine(tmp_path_factory.mktemp("windows"))
    # To list the sockets, as a warden does, Wine stops all its programs for 5 ms a socket. Other
    # tests leave thousands of closed ones, among which a server would take minutes to start.
    with own_network(), contextlib.closing(wine):
        wine.install()
        yield wine


def test_a_study_runs_stops_and_exports(windows, folder, serve):
    write_study(folder, "latency_ms = [100]", session_seconds=3)
    command = windows.command("-c", SLOW_TO_EXIT, "serve", "--no-browser", "--workers", "2")
    served = serve(command=command, fresh=True, **windows.options())
    assert served.visit().gets_ready().plays_live().rates(1, 2).step == "done"

    assert windows.pythons()
    windows.press_ctrl_c()
    assert served.process.wait(60) == 0, served.output
    eventually(lambda: not windows.pythons())
    assert "Traceback" not in served.output
    [log] = folder.attempts.rglob("log.txt")
    assert b"Traceback" not in log.read_bytes()

    exported = windows.succeeds("-m", "study_app", "export-results")
    assert b"\r\r" not in exported  # what a text stream makes of CSV's line ends
    [row] = csv.DictReader(io.StringIO(exported.decode(), newline=""))
    assert (row["latency_ms"], row["responsiveness"], row["consistency"]) == ("100", "1", "2")
    file = folder.path / "résults.csv"
    windows.succeeds("-m", "study_app", "export-results", "--output", windows_path(file))
    assert list(csv.DictReader(file.read_text("utf-8-sig").splitlines())) == [row]

    # A replay raises if a state differs: what Windows recorded must play the same here.
    [path] = folder.attempts.rglob("recording.json.gz")
    recording = Recording.from_bytes(path.read_bytes())
    assert recording.inputs
    assert len(recording.checksums) > 1
    assert list(replay(recording))


def test_a_games_own_server_may_write_its_results_and_leaves_nothing(windows, tmp_path):
    code = """
runaway = subprocess.Popen(
    [sys.executable, "-c", "import time; time.sleep(600)"], creationflags=subprocess.DETACHED_PROCESS
)
listener = socket.create_server((HOST, PORT))
try:
    while True:
        time.sleep(0.05)
except KeyboardInterrupt:
    print("遅延")
    Path(sys.argv[1]).write_text('{"score": 4}')
"""
    write_server(tmp_path, code, run_cmd="@python server.py %1")
    script = f"""
{PATIENT}
from programs import *
with matches_in({windows_path(tmp_path)!r}) as matches:
    for command in (("python3", "server.py"), ("run",)):
        server = matches.start(*command, "{{results}}")
        server.expect(Listening)
        assert (ended := end(server)) == ProgramEnded(metrics={{"score": 4}}), (ended, matches.log)
"""
    (tmp_path / "study.py").write_text(script, "utf-8")
    windows.succeeds(windows_path(tmp_path / "study.py"))
    assert "遅延" in (tmp_path / "attempts/1/log.txt").read_text("utf-8")
    eventually(lambda: not windows.pythons())


def test_the_duel_is_served(windows, tmp_path):
    """By QuickJS. V8 cannot load here, because it needs bcryptprimitives.dll, which Wine 8 lacks."""
    script = f"""
{PATIENT}
from duels import serves_a_duel
from programs import matches_in
with matches_in({windows_path(tmp_path)!r}) as matches:
    serves_a_duel(matches)
"""
    (tmp_path / "duel.py").write_text(script, "utf-8")
    windows.succeeds(windows_path(tmp_path / "duel.py"))


def test_check_passes_with_the_relay(windows, folder):
    write_study(folder, more='title = "遅延"')  # which the Western code page cannot hold
    assert b"are ready" in windows.succeeds("-m", "study_app", "check")


def test_rolling_back_gives_the_same_states(windows):
    output = windows.succeeds("-m", "drizzle", "synctest", "--ticks", "120")
    assert b"every state was the same" in output


def test_check_explains_a_driver_that_does_not_load(windows, folder):
    write_study(folder, network='backend = "system"')
    done = windows.run("-m", "study_app", "check")
    assert done.returncode == 1
    assert b"The divert back end cannot run" in done.stderr
    assert b'backend = "relay"' in done.stderr
    assert b"Traceback" not in done.stderr


def test_the_real_dll_compiles_the_filter_and_matches_only_the_port(windows):
    windows.succeeds(FAKE_DRIVER, "filters")


def test_packets_go_back_intact_and_late_and_closing_leaves_the_driver_to_others(windows):
    windows.succeeds(FAKE_DRIVER, "delaying")


@pytest.mark.parametrize(
    ("code", "advice"), [(5, b"Run as administrator"), (1753, b"services.msc")]
)
def test_the_drivers_refusal_is_explained(windows, code, advice):
    assert advice in windows.succeeds(FAKE_DRIVER, "refusal", str(code))
