"""A small web game with a server. It times its own round trips, and a key says what happens next."""

from tests.support.browser_games import write_game, write_game_study

PAGE = """<!doctype html><p>Ping</p>
<script>
  const socket = new WebSocket(`ws://${location.host}/`);
  window.trips = [];
  socket.onopen = () => setInterval(() => socket.send(performance.now()), 40);
  socket.onmessage = ({ data }) => {
    trips.push(performance.now() - Number(data));
    drizzle.metric("least_trip_ms", Math.min(...trips));
  };
  addEventListener("keydown", ({ key }) => {
    socket.send(key);
    if (key === "q") drizzle.end("quit");
  });
</script>
"""
SERVER = """
import contextlib, json, os, sys
from websockets import ConnectionClosed
from websockets.sync.server import serve

def play(page):
    for message in page:
        if message == "q":
            with open(sys.argv[1], "w") as file:
                json.dump({"score": 7, "told": " ".join(sys.argv[2:]), "pid": os.getpid()}, file)
        elif message in ("c", "x"):
            print("The server says goodbye.", flush=True)
            os._exit(3 if message == "c" else 0)
        elif message[0].isdigit():
            with contextlib.suppress(ConnectionClosed):  # The page's last key may yet be unread.
                page.send(message)

serve(play, "127.0.0.1", int(os.environ["PORT"])).serve_forever()
"""


def write_pinging_study(folder, factors="latency_ms = [0, 100]", more="", told=(), **game):
    write_game(folder, PAGE, server_py=SERVER)
    server = ["python", "server.py", "{results}", *told]
    write_game_study(folder, factors, more, **{"server": server} | game)
