import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from study_app.design.statuses import LIVE
from tests.support.actors import DEMOGRAPHICS
from tests.support.browser_games import write_game, write_game_study
from tests.support.browsing import gets_ready, goes_on, reaches, starts_game
from tests.support.echoes import delaying
from tests.support.live import free_port
from tests.support.pinging import write_pinging_study
from tests.support.studies import exported, stored, write_study
from tests.support.waiting import eventually

SHIPPED = Path(__file__).parents[2] / "docs" / "nginx.conf"
# The stream never ends, so its event arrives only if nothing buffers it.
WITH_A_SERVER = """<!doctype html><p>Waiting</p><script>
document.cookie = localStorage.pair = "a=1";
fetch("/echo", { method: "POST" }).then(() => {
  new EventSource("/play/x").onmessage = ({ data }) => {
    drizzle.metric("sent", data);
    drizzle.metric("readable", document.cookie);
    drizzle.metric("isolated", crossOriginIsolated);
    addEventListener("keydown", () => drizzle.end());
  };
});
setInterval(() => fetch("/echo", { method: "POST" }), 100);
</script>"""
SERVER = """
import os, threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

class Game(BaseHTTPRequestHandler):
    def do_POST(self):
        self.wfile.write(b"HTTP/1.1 204 No Content\\r\\nSet-Cookie: b=2; HttpOnly\\r\\n\\r\\n")

    def do_GET(self):
        head = "HTTP/1.1 200 OK\\r\\nContent-Type: text/event-stream\\r\\n\\r\\n"
        self.wfile.write(f"{head}data: {self.headers['Cookie']}\\n\\n".encode())
        threading.Event().wait()

ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Game).serve_forever()
"""


@pytest.fixture
def nginx(request, tmp_path):
    """Runs the shipped configuration, with only its ports, its names and its files changed."""
    program = shutil.which("nginx") or pytest.skip("nginx is not installed")
    ports = {usual: free_port() for usual in ("443", "8000", "8001")}
    site = SHIPPED.read_text("utf-8").replace("/etc/ssl/study", str(tmp_path))
    if getattr(request, "param", None) == "one host name":
        site, _ = site.split("\nmap ")
    site = site.replace("games.example.org", "games.lab.test games.elsewhere.test")
    site = site.replace("example.org", "lab.test")
    site = site.replace("/var/log/nginx", str(tmp_path))
    site = site.replace("listen 443", f"listen 127.0.0.1:{ports['443']}")
    for usual in ("8000", "8001"):
        site = site.replace(f"127.0.0.1:{usual}", f"127.0.0.1:{ports[usual]}")
    main = f"daemon off; pid {tmp_path}/pid; error_log stderr; events {{}} http {{\n{site}}}"
    (tmp_path / "nginx.conf").write_text(main, "utf-8")
    certify = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout key.pem -out certificate.pem"
    )
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)

    def is_up():
        with socket.socket() as sock:
            return sock.connect_ex(("127.0.0.1", ports["443"])) == 0

    with subprocess.Popen([program, "-c", tmp_path / "nginx.conf"]) as process:
        try:
            eventually(is_up)
            yield ports
        finally:
            process.terminate()


@pytest.mark.system
def test_the_whole_study_works_over_https_under_a_sub_path(folder, serve, page, nginx):
    write_study(folder, "latency_ms = [100]")
    served = serve("--behind-proxy", "--port", nginx["8000"], "--game-port", nginx["8001"])
    url, requested = f"https://127.0.0.1:{nginx['443']}/lab/", []
    page.on("request", lambda request: requested.append(request.url))
    page.on("websocket", lambda socket: requested.append(socket.url.replace("wss:", "https:")))
    gets_ready(page, url)
    starts_game(page)
    reaches(page, "rate")
    goes_on(page, "done", responsiveness=1, consistency=2)
    page.goto(f"{url}dashboard")
    page.fill("#password", served.password)
    page.keyboard.press("Enter")
    page.click("text=P001")
    page.click("text=Replay")
    page.get_by_text("Verified").wait_for()

    assert float(exported()[0]["rtt_p50_ms"]) >= 100
    assert [each for each in requested if not each.startswith(url)] == []
    assert {(cookie["path"], cookie["secure"]) for cookie in page.context.cookies()} == {
        ("/lab", True)
    }


@pytest.mark.system
@pytest.mark.parametrize("nginx", ["one host name"], indirect=True)
def test_a_browser_game_and_a_log_past_the_proxys_limit_work_there_too(folder, serve, page, nginx):
    script = """fetch("events.txt").then((reply) => reply.text()).then((count) => {
      const noise = () => Array.from({ length: 60 }, () => Math.random().toString(36).slice(2)).join("");
      for (let n = 0; n < count; n++) drizzle.record("noise", { text: noise() });
      drizzle.end();
    })"""
    write_game(folder, "<p>Noise<script src=game.js></script>", game_js=script, events_txt="3000")
    write_game_study(folder, "input_lag_ms = [0]")
    serve("--behind-proxy", "--port", nginx["8000"], "--game-port", nginx["8001"])
    gets_ready(page, f"https://127.0.0.1:{nginx['443']}/lab/")
    page.keyboard.press("Enter")
    reaches(page, "rate")
    [log] = folder.path.glob("attempts/*/*/play-log.json.gz")
    assert log.stat().st_size > 2**20 and len(exported("--table", "events")) == 3000


def plays_on(games_host, folder, serve, page, nginx):
    ports = "--port", nginx["8000"], "--game-port", nginx["8001"]
    serve("--behind-proxy", *ports, "--games-url", f"https://{games_host}:{nginx['443']}")
    gets_ready(page, f"https://lab.test:{nginx['443']}/lab/")
    page.keyboard.press("Enter")
    page.wait_for_selector("iframe[aria-busy=false]")
    eventually(lambda: page.keyboard.press("q") or stored(folder)[0].status not in LIVE)
    reaches(page, "rate")
    assert all(cookie["secure"] for cookie in page.context.cookies())
    return exported()[0]


@pytest.mark.system
def test_a_games_websocket_passes_the_second_host_name(folder, serve, page, nginx):
    write_pinging_study(folder, "latency_ms = [50]")  # It says `ws://`, as on a laptop.
    row = plays_on("games.lab.test", folder, serve, page, nginx)
    assert float(row["least_trip_ms"]) >= 49.9 and row["score"] == "7"


@pytest.mark.system
def test_streams_and_cookies_pass_it_too_even_in_another_domain(folder, serve, page, nginx):
    write_game(folder, WITH_A_SERVER, server_py=SERVER)
    write_game_study(folder, "latency_ms = [50]", server=["python", "server.py"])
    row = plays_on("games.elsewhere.test", folder, serve, page, nginx)
    assert (row["sent"], row["readable"], row["isolated"]) == ("a=1; b=2", "a=1", "1")


@pytest.mark.system
def test_a_participants_own_round_trip_counts_towards_a_total(folder, serve, page, nginx):
    check = "[check]\nkeyboard = false\nmin_frame_rate_fps = 1\nmax_rtt_ms = 600"
    write_study(folder, "latency_ms = [600]", check, "latency = 'total'", session_seconds=2)
    serve("--behind-proxy", "--port", nginx["8000"], "--game-port", nginx["8001"])
    with delaying(nginx["443"], 300) as far_away:
        page.goto(f"https://127.0.0.1:{far_away.port}/lab/")
        for step in ("consent", "check", "demographics"):
            goes_on(page, step)
        goes_on(page, "instructions", **DEMOGRAPHICS)
        goes_on(page, "play")
        starts_game(page)
        reaches(page, "rate")
    [row] = exported()
    print(row["own_rtt_ms"], row["rtt_p50_ms"], row["flags"])
    assert float(row["own_rtt_ms"]) >= 300
    assert 450 < float(row["rtt_p50_ms"]) < 750  # Added, it would be 900.
