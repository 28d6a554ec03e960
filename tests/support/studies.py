"""Study files for tests, and ways to read what a study stored."""

import csv
import io

import sqlalchemy as sa
from click.testing import CliRunner

from study_app.commands import main
from study_app.results.replays import replay_document
from study_app.storage.database import Database
from study_app.storage.models import Attempt


def write_study(folder, factors="latency_ms = [0, 100]", more="", network="", **game):
    """A quick study. The wide tolerance and the fixed capacity keep a busy test machine out of it."""
    game = {"practice_seconds": 0, "session_seconds": 0.5, "countdown_seconds": 0} | game
    lines = [more, "[game]", *(f"{key} = {value!r}" for key, value in game.items())]
    lines += [
        "[network]",
        "tolerance_ms = 1000",
        network,
        *["capacity = 20"] * ("capacity" not in network),
    ]
    lines += ["[design.factors]", factors] if factors else []
    folder.study_file.write_text("\n".join(lines), "utf-8")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def exported(*options):
    result = run("export-results", *options)
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


def stored(folder, model=Attempt):
    with Database(folder) as database, database.read() as tx:
        return tx.scalars(sa.select(model).order_by(*model.__table__.primary_key)).all()


def replays(folder, **only):
    with Database(folder) as database, database.read() as tx:
        attempts = tx.scalars(sa.select(Attempt).filter_by(**only).order_by(Attempt.id))
        return [replay_document(folder, attempt) for attempt in attempts]


QUESTIONS = """
[[questions.before]]
name = "devices"
text = "Which do you own?"
type = "multiple"
choices = ["PC", "-a \\"console\\"", "Téléphone"]

[[questions.before]]
name = "hours"
text = "Hours a week?"
type = "number"
min = -1
max = 168

[[questions.session]]
name = "fun"
text = "Fun?"
type = "scale"
min = -3
max = 3
low = "none"

[[questions.end]]
name = "hand"
text = "Which hand?"
type = "choice"
choices = ["left", "right"]
required = false

[[questions.end]]
name = "comment"
text = "Anything <b>else</b>?"
type = "text"
"""


_WAITING_GAME = """
from drizzle import Game, GameObject, Sprite

class Block(GameObject):
    sprite = "block"

    def on_key(self, key, pressed):
        if key == "q":
            self.world.end("quit")

    def on_pointer(self, x, y, button, pressed):
        if button == "left":
            self.world.end("clicked")

class Waiting(Game):
    uses_pointer = {pointer}
    sprites = dict(block=Sprite(["████"], color="cyan"))

    def on_start(self, world):
        world.spawn(Block, x=40, y=20.5)
"""


def write_waiting_study(folder, *arguments, pointer=False, **keywords):
    """Its game lasts until Q is pressed or the mouse is clicked, so no test has to beat a clock."""
    (folder.path / "waiting.py").write_text(_WAITING_GAME.format(pointer=pointer), "utf-8")
    write_study(folder, *arguments, name="waiting.py", session_seconds=600, **keywords)


def write_catalogue(folder, name, content):
    (folder.path / "languages").mkdir(exist_ok=True)
    data = content if isinstance(content, bytes) else content.encode()
    (folder.path / "languages" / name).write_bytes(data)
