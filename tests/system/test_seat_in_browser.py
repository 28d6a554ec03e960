"""A game whose server also serves its page, played through the front in real browsers."""

import pytest

from tests.support.framed import Framed, InChromium, InFirefox

pytestmark = pytest.mark.system

SERVER = """
import gzip, os, pathlib, threading
from websockets.sync.server import serve

listeners = []

def answer(page, request):
    if "Upgrade" in request.headers:
        is_own = request.headers["Origin"] == "http://localhost:" + os.environ["PORT"]
        return None if is_own else page.respond(403, "")
    if request.path == "/events":
        page.socket.sendall(b"HTTP/1.1 200 OK\\r\\nContent-Type: text/event-stream\\r\\n\\r\\n:\\n")
        listeners.append(page.socket)
        threading.Event().wait()
    reply = page.respond(200, "")
    if request.path == "/":
        html = pathlib.Path("page.txt").read_text("utf-8").replace("HOST", request.headers["Host"])
        reply.body = gzip.compress(html.encode())
        reply.headers.clear()
        reply.headers.update({"Content-Type": "text/html", "Content-Encoding": "gzip"})
        reply.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    return reply

def play(page):
    for message in page:
        if message == "event":
            listeners[-1].sendall(b"data: 1\\n\\n")
        else:
            page.send(message)
        if message.startswith("exit"):
            os._exit(int(message[-1]))

address = "127.0.0.1", int(os.environ["PORT"])
with serve(play, *address, process_request=answer, open_timeout=None) as server:
    server.serve_forever()
"""
PAGE = """<!doctype html><p>A game</p><script>
const socket = new WebSocket("ws://" + "HOST"), events = new EventSource("/events");
socket.addEventListener("message", ({ data }) => data === "exit 0" && drizzle.score(7));
const ways = {
  socket: (done) => { socket.onmessage = done; socket.send("echo ".repeat(99)); },
  events: (done) => { events.onmessage = done; socket.send("event"); },
  fetch: (done) => fetch("/state").then(done),
  xhr: (done) => {
    const xhr = Object.assign(new XMLHttpRequest(), { onload: done });
    xhr.open("GET", "/state");
    xhr.send();
  },
};
window.isOpen = () => socket.readyState === 1 && events.readyState === 1;
window.play = async (status) => {
  for (const [name, way] of Object.entries(ways)) {
    const sent = performance.now();
    await new Promise(way);
    drizzle.metric(name, performance.now() - sent);
  }
  socket.send(`exit ${status}`);
};
</script>"""
LATENCY_MS = 120


def plays(browser, folder, status):
    for name, text in {"server.py": SERVER, "page.txt": PAGE}.items():
        (folder / name).write_text(text, "utf-8")
    framed = Framed(browser)
    try:
        game = framed.opens(folder, web={"server": "python server.py"}, latency_ms=LATENCY_MS)
        game.is_playing("window.isOpen?.()")
        game.value(f"void play({status})")
        return framed.end()
    finally:
        framed.close()


@pytest.mark.parametrize("name", ["page", "firefox"])
def test_all_traffic_is_delayed_and_the_servers_last_word_arrives(request, tmp_path, name):
    browser = {"page": InChromium, "firefox": InFirefox}[name](request.getfixturevalue(name))
    _, result = plays(browser, tmp_path, 0)
    assert (result.status, result.reason, result.score) == ("completed", "server_exit", 7)
    assert result.metrics.keys() == {"socket", "events", "fetch", "xhr"}
    assert min(result.metrics.values()) >= LATENCY_MS - 2  # A browser's clock is coarse.
    assert result.measurements.rtt_p50_ms >= LATENCY_MS


def test_a_game_stops_when_its_line_does(page, tmp_path):
    log, result = plays(InChromium(page), tmp_path, 3)
    assert (log.stopped, result.reason) == ("disconnected", "command_crashed")
