import codecs

import pytest

from drizzle import DrizzleError
from drizzle.browser_games import TASKS
from study_app.design.compiling.studyfile import load_plan
from study_app.design.plan import Plan
from study_app.design.reading.files import write_missing_files

TEXT = 'title = "Étude – 1"\n[design.factors]\nlatency_ms = [0, 50]\ntime_warp = [true]\n'
ASK = "[[questions.end]]\nname = 'a'\ntext = 'b'\n"


def load(folder, content):
    folder.study_file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_plan(folder).study


def test_the_starter_file_spells_out_the_defaults(folder):
    write_missing_files(folder)
    starter = load_plan(folder).study
    assert starter.version == load(folder, "").version
    assert len(Plan(starter).conditions) == 10


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("É", "E\u0301"),
        TEXT.replace('"Étude – 1"', "“Étude – 1”"),
        TEXT.replace(" = ", "\u00a0= "),
        TEXT.replace("true", "True"),
        TEXT.replace("true", '"On"').replace("50", '" 50"'),
        TEXT.replace("[true]", "true").replace("50", "50.0"),
        TEXT.replace("design.factors", "Design.FACTORS") + '[game]\nClient = "Browser"',
    ],
)
def test_the_file_reads_the_same_however_it_was_saved(folder, saved):
    assert load(folder, saved).version == load(folder, TEXT).version


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("titel = 'x'", "no key titel. Did you mean title?"),
        ("[game]\nseconds = 3", "[game] allows: name, client"),
        (
            "[game]\nclient = 'sdl'",
            'game.client cannot be "sdl". It must be one of "browser", "pygame"',
        ),
        ("[game]\nname = 'pong'", "game.name: There is no game 'pong'. The games are"),
        ("[game]\nname = 'dual'", f"The browser games are: {', '.join(TASKS)}, or"),
        ("[game]\nsession_seconds = 0", "session_seconds cannot be 0. It must be a number from"),
        ("[game]\nsession_seconds = nan", "session_seconds cannot be NaN"),
        ("[game]\nsession_seconds = true", "session_seconds cannot be true"),
        ("[network]\nbackend = 'clumsy'", "network.backend cannot be"),
        (
            "[game]\nrules = 'mine'",
            'game.rules cannot be "mine". It must be one of "paper", "thesis"',
        ),
        (f"{ASK}type = 'dial'", 'questions.end[1].type cannot be "dial". It must be one of'),
        (ASK, "questions.end[1] needs the key type"),
        (f"{ASK}type = 'choice'\nchoices = ['a']", "two or more different choices"),
        (f"{ASK}type = 'text'\nmin = 1", "takes no min"),
        (f"{ASK}type = 'scale'\nmax = 100", "2 to 21 points"),
        (f"{ASK}type = 'scale'\nmax = 2.5", "max cannot be 2.5"),
        (f"{ASK}type = 'text'\n" * 2, "another question is named a"),
        (f"{ASK}type = 'multiple'\nchoices = ['a;b', 'c']", "semicolon"),
        ("[questions]\nstandard = ['height']", '"height". It must be one of "play_frequency"'),
        ("game = 3", "begun by the line [game]"),
        (
            "[design.factors]\nlatency_ms = [-1]",
            "latency_ms cannot be -1. It must be a whole number",
        ),
        ("[design.factors]\nlatency_ms = [5, '5']", "level 5 twice"),
        ("[design.factors]\nlatency_ms = []", "at least one level"),
        ("[design.factors]\nlatency = [1]", "Did you mean latency_ms?"),
        ("[design.factors]", "is empty"),
        ("title = 'a'\nTitle = 'b'", "given twice"),
        ("\ntitle = My study", "line 2"),
        ("{\\rtf1 title}", "Save it as plain text"),
    ],
)
def test_a_mistake_is_named_with_what_is_allowed(folder, text, expected):
    with pytest.raises(DrizzleError) as error:
        load(folder, text)
    assert expected in str(error.value)
    assert "study.toml" in str(error.value)


def test_a_file_that_notepad_renamed_is_not_ignored(folder):
    (folder.path / "study.toml.txt").write_text(TEXT, "utf-8")
    with pytest.raises(DrizzleError, match=r"must be named study\.toml"):
        load_plan(folder)
