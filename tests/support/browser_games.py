"""Small browser games for tests, and a participant's part in the exchange that their page has."""

import gzip
import io
import json

from tests.support.studies import write_study

# It shows what it is given, and ends when Q is pressed, so that no test has to beat a clock.
PROBE = """<!doctype html>
<body style="margin: 0"><canvas width="400" height="300"></canvas>
<script>
  window.seen = [];
  document.querySelector("canvas").getContext("2d").fillRect(10, 10, 20, 20);
  window.first = { random: Math.random(), stored: localStorage.length + document.cookie.length };
  localStorage.best = 7;
  document.cookie = "best=7";
  for (const type of "keydown keypress keyup mousedown mouseup click wheel touchstart".split(" ")) {
    addEventListener(type, (event) => {
      const { key, keyCode, offsetX, deltaY } = event;
      seen.push({ type, key, keyCode, offsetX, deltaY, touches: event.touches?.length });
      if (type !== "keydown") return;
      drizzle.record("key", { name: key, speed: drizzle.options.speed, ...first });
      drizzle.score(seen.filter((each) => each.type === "keydown").length);
      drizzle.metric("last_key", key);
      if (key === "q") drizzle.end("quit");
    });
  }
  (function frame() { requestAnimationFrame(frame); })();
</script>
"""


def write_game(folder, page=PROBE, name="my game", **files):
    """In the name of a further file, `__` stands for a slash and `_` for a dot."""
    named = {key.replace("__", "/").replace("_", "."): each for key, each in files.items()}
    for relative, content in ({"index.html": page} | named).items():
        path = folder.path / name / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def write_game_study(folder, factors="input_lag_ms = [0, 100]", more="", **game):
    if not (folder.path / "my game").exists():
        write_game(folder)
    usual = {"name": "my game/index.html", "session_seconds": 600}
    write_study(folder, factors, more, **usual | game)


def starts_trial(person):
    person.submits()
    return json.loads(person.transport.request("/game/trial")[2])


def reports(person, trial, **fields):
    sent = person.form()[1] | {"ticket": trial["ticket"]} | fields
    status, _, text = person.transport.request("/game/report", sent)
    assert status == 200, text
    return json.loads(text)


def packed(**log):
    usual = {"started": True, "reason": "quit", "duration_ms": 6000, "score": 3}
    return gzip.compress(json.dumps(usual | log).encode())


def sends(person, trial, data, offset=0, until=None):
    piece = io.BytesIO(data[offset:until]), "blob"
    return reports(person, trial, log=piece, offset=offset, total=len(data))


def plays_trial(person, **log):
    sends(person, starts_trial(person), packed(**log))
    return person.reloads()
