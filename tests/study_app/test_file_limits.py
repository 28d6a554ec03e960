"""Each file past its limit in docs/reference/limits.md gets a short refusal, in little memory and time."""

import gzip
import json
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.capped import capped

ROOT = Path(__file__).parents[2]
READ_EACH = """
import json, sys
from pathlib import Path

from drizzle import DrizzleError, load_sprite
from drizzle.browser_games import PlayLog
from drizzle.hosting.external.results import read_metrics
from drizzle.match import Recording
from study_app.design.compiling.studyfile import load_plan
from study_app.storage.archive import restore
from study_app.storage.folder import StudyFolder

READERS = {
    "sprite.txt": load_sprite,
    "recording.gz": lambda path: Recording.from_bytes(path.read_bytes()),
    "log.gz": lambda path: PlayLog.from_bytes(path.read_bytes()),
    "results.json": read_metrics,
    "backup.zip": lambda path: restore(path, StudyFolder(path.parent / "new"), force=False),
}
said = {}
for folder in Path(sys.argv[1]).iterdir():
    own = [path for path in folder.iterdir() if path.name in READERS]
    try:
        READERS[own[0].name](own[0]) if own else load_plan(folder)
        said[folder.name] = "accepted"
    except DrizzleError as error:
        said[folder.name] = str(error).replace(str(folder), "")
print(json.dumps(said))
"""


def of_size(megabytes):
    def write(path):
        with path.open("wb") as file:
            file.truncate(megabytes * 10**6)

    return write


def bomb(path):
    path.write_bytes(gzip.compress(b" " * 10**6) * 5000)


def zip_that_claims(member, size, method=zipfile.ZIP_DEFLATED):
    def write(path):
        with zipfile.ZipFile(path, "w", method) as archive:
            archive.writestr(member, '{"format": 1}')
            archive.getinfo(member).file_size = size

    return write


def study(text, **others):
    return {"study.toml": text, **{name.replace("_", "."): each for name, each in others.items()}}


def questions(count, quotes='""'):
    lines = "[[questions.end]]\nname = <n{}>\ntext = <How?>\ntype = <text>\n"
    return "".join(map(lines.translate(str.maketrans("<>", quotes)).format, range(count)))


def keys(count, prefix="o"):
    return "".join(f"{prefix}{number} = 1\n" for number in range(count))


def web_game(text):
    return {"study.toml": f"game.name = 'a/index.html'\n{text}", "a/index.html": "<p>"}


def conditions(count):
    return "".join(f"[[design.conditions]]\n{keys(100, f'c{n}_')}" for n in range(count))


SPRITE = "frames 1\nwidth 1\nheight 1\n"
MANIFEST = "drizzle-study-backup.json"
LONG = "x" * 10**5
CASES = {
    "large study": (study(of_size(200)), "is 200.0 MB, and the limit for such a file is 2 MB"),
    "deep arrays": (study(f"title = {'[' * 500}{']' * 500}"), "nested over 20 deep"),
    "less deep arrays": (study(f"title = {'[' * 30}{']' * 30}"), "nested over 20 deep"),
    "long integer": (study(f"title = {'9' * 5000}"), "over 100 digits"),
    "long hexadecimal": (study(f"title = 0x{'f' * 5000}"), "over 100 digits"),
    "long quoted number": (study(f"design.trials = '{'9' * 5000}'"), "design.trials cannot be"),
    "dotted key": (study(f"{'a.' * 20_000}a = 1"), "nested over 20 deep"),
    "dotted key in quotes": (study("'a' . " * 20_000 + "a = 1"), "nested over 20 deep"),
    "bad line": (study(f"title = {LONG}"), "line 1: Invalid value"),
    "long key": (study(f"{LONG} = 1"), "There is no key xxx"),
    "long game": (study(f"game.name = '{LONG}'"), "game.name"),
    "long trace": (study(f"design.factors.trace = ['{LONG}']"), "Cannot read the trace"),
    "questions": (study(questions(10_000)), "10,000 items. The most is 1,000"),
    "curly questions": (study(questions(1000, "“”")), "accepted"),
    "many repairs": (study(f"title = [{'“a”, ' * 100_000}]"), "title cannot be"),
    "open quotes": (study(f"title = {'‘a' * 400_000}"), "line 1: The quote ‘ is left open"),
    "options": (web_game(f"[game.options]\n{keys(100_000)}"), "[game.options] has 100,000 keys"),
    "the most options": (web_game(f"[game.options]\n{keys(1000)}"), "accepted"),
    "varied options": (web_game(conditions(200)), "20,000 options. The most is 1,000"),
    "keys in all": (web_game(conditions(501)), "keys. The most in all is 50,000"),
    "games": (web_game(f"design.factors.game = {['a/index.html'] * 50_000}"), "The most is 200"),
    "levels": (study(f"design.factors.latency_ms = {[*range(20_000)]}"), "The most is 200"),
    "sessions": (
        study(
            "design.repetitions = 100\n" + "[[design.conditions]]\nlatency_ms = 0\ntimes = 99\n" * 3
        ),
        "29,700 sessions. The most is 1,000",
    ),
    "repetitions": (
        study("design.repetitions = 91\ndesign.factors.latency_ms = " + str([*range(11)])),
        "1,001 sessions",
    ),
    "large text": ({"consent.md": of_size(50)}, "limit for such a file is 1 MB"),
    "marks": ({"consent.md": "[" * 900_000}, "over 20,000 line ends and marks"),
    "large catalogue": ({"languages/en.po": of_size(50)}, "larger than 1 MB"),
    "long entry": ({"languages/en.po": f'msgid "{LONG}"\nmsgstr "%(a)s"'}, "no placeholder"),
    "large font": ({"languages/a.ttf": of_size(201)}, "limit for such a file is 200 MB"),
    "large game": (study("game.name = 'a.py'", a_py=of_size(50)), "limit for such a file is 20 MB"),
    "large page": (
        {"study.toml": "game.name = 'a/index.html'", "a/index.html": of_size(101)},
        "limit for such a file is 100 MB",
    ),
    "large trace": (study("design.factors.trace = ['a.csv']", a_csv=of_size(50)), "over 20 MB"),
    "trace's lines": (
        study("design.factors.trace = ['a.down']", a_down="1\n" * 3_000_001),
        "over 3,000,000 lines",
    ),
    "trace's workbook": (
        study("design.factors.trace = ['a.xlsx']", a_xlsx=zip_that_claims("sheet.xml", 10**9)),
        "It unpacks to 1,000 MB, and the limit",
    ),
    "large sprite": ({"sprite.txt": of_size(40)}, "limit for such a file is 5 MB"),
    "sprite's lines": ({"sprite.txt": "\n" * 500_000 + SPRITE + "x"}, "more than 100,000 lines"),
    "blank lines after": ({"sprite.txt": SPRITE + "x" + "\n" * 99_000}, "accepted"),
    "sprite's long line": ({"sprite.txt": f"frames 1{' ' * 10**6}1"}, "not a whole number"),
    "recording": ({"recording.gz": bomb}, "over 500 MB"),
    "play log": ({"log.gz": bomb}, "over 128 MB"),
    "large results": ({"results.json": of_size(50)}, "over 1 MB"),
    "long result": ({"results.json": json.dumps({LONG: 1})}, "not a column's name"),
    "manifest": ({"backup.zip": zip_that_claims(MANIFEST, 3 * 10**9)}, "over 200 MB"),
    "bzip2": ({"backup.zip": zip_that_claims(MANIFEST, 13, zipfile.ZIP_BZIP2)}, "than Deflate"),
}


@pytest.mark.system
def test_a_file_past_its_limit_is_refused_in_a_few_words(tmp_path):
    """The cases share one process, because starting Python costs more than most of them."""
    for case, (files, _) in CASES.items():
        for name, content in files.items():
            (path := tmp_path / case / name).parent.mkdir(parents=True, exist_ok=True)
            content(path) if callable(content) else path.write_text(content, "utf-8")
    done = capped([sys.executable, "-c", READ_EACH, tmp_path], ROOT, memory_mb=700, cpu_s=40)
    assert done.returncode == 0, done.stderr[-2000:]
    said = json.loads(done.stdout)
    assert {case: said[case] for case, (_, words) in CASES.items() if words not in said[case]} == {}
    assert [case for case, message in said.items() if len(message) > 800] == []
