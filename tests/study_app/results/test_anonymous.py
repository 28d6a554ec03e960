import io
import re
import zipfile

import pytest
from openpyxl import load_workbook

from study_app.design.compiling.studyfile import default_plan
from study_app.results.anonymous import disclosure
from study_app.results.anonymous.export import new_codes
from study_app.results.columns.column import Column
from study_app.results.tables import TABLES
from study_app.workflow.experimenter import changes
from tests.support import questionnaires
from tests.support.actors import prolific_link
from tests.support.sharing import made_once
from tests.support.studies import QUESTIONS, exported, run, write_study

RECRUITMENT = "[recruitment]\nplatform = 'prolific'\ncompletion_code = 'SECRETCODE'"
TELLING = re.compile(r"SECRET|a{23}|c{23}|5{24}|\bP00\d|\d{4}-\d\d-\d\d")


@pytest.fixture
@made_once
def people(folder, database, visit):
    """Each one's `hours` is their place in the order of enrolment."""
    write_study(folder, "latency_ms = [0]", "contact = 'SECRET@lab'\n" + QUESTIONS + RECRUITMENT)
    for number in range(1, 4):
        person = visit().opens(prolific_link(number))
        person.gets_ready(q_devices="PC", q_hours=number).plays().rates(3, 3, q_fun=number)
        assert person.submits(q_comment="I am SECRET", q_hand="left").step == "done"
        changes.write_notes(database, number, "SECRET notes")
    changes.exclude(database, 2, "SECRET reason")


def texts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_no_table_or_format_tells_who_took_part(people, experimenter):
    assert TELLING.search(run("export-results").stdout)
    for table in TABLES:
        result = run("export-results", "--anonymous", "--table", table, "--format", "json")
        assert not TELLING.search(result.stdout), table
    result = run("export-results", "--anonymous", "--format", "package")
    files = texts_of(result.stdout_bytes)
    assert [name for name, text in files.items() if TELLING.search(text)] == []
    for said in ("platform ids", "q_comment", "consented_at", "notes", "seed", "[recruitment]"):
        assert said in result.stderr
    assert "participants,q_comment,free text" in files["removed.csv"]
    assert "q_comment" not in files["codebook.csv"] + files["datapackage.json"]
    # A new column of text must be declared in `disclosure`, as one to keep or one to remove.
    assert disclosure.UNDECLARED not in files["removed.csv"]

    book = load_workbook(
        io.BytesIO(run("export-results", "--anonymous", "--format", "xlsx").stdout_bytes)
    )
    assert book["removed"].max_row > 10
    assert not TELLING.search(str([list(sheet.values) for sheet in book]))
    assert "results.zip?kind=real&amp;anonymous=1" in experimenter.reloads().html
    download = experimenter.opens("/dashboard/results.csv?anonymous=1").html
    assert download.lstrip("\ufeff").split() == run("export-results", "--anonymous").stdout.split()


def test_separate_exports_join_until_someone_else_enrols(people, visit):
    sessions, persons, log = (
        exported("--anonymous", "--table", name) for name in ("sessions", "participants", "log")
    )
    hours = {each["participant"]: each["q_hours"] for each in persons}
    assert {each["participant"]: each["q_fun"] for each in sessions} == hours
    assert [hours[each["participant"]] for each in log if each["action"] == "excluded"] == ["2"]
    assert [each["entry"] for each in log] == ["1", "2", "3", "4"]
    for rows in (sessions, persons, log):
        codes = [each["participant"] for each in rows]
        assert codes == sorted(codes)
    assert {(each["q_hand"], each["q_devices"]) for each in persons} == {("left", "PC")}
    visit().opens(prolific_link(4)).consents()
    assert not hours.keys() & {each["participant"] for each in exported("--anonymous")}


@pytest.mark.system
def test_the_tables_of_played_games_keep_their_data(folder):
    write_study(folder, "latency_ms = [40]")
    run("simulate", "--participants", 1)
    for table in ("sessions", "inputs", "events"):
        whole, public = (
            exported("--kind", "simulated", "--table", table, *more)
            for more in ((), ["--anonymous"])
        )
        assert public[0]["participant"] != whole[0]["participant"]
        kept = public[0].keys() - {"participant"}
        assert [[row[name] for name in kept] for row in public] == [
            [row[name] for name in kept] for row in whole
        ]
        assert "latency_ms" in kept
        assert table == "sessions" or public[0].keys() == whole[0].keys()


@pytest.mark.parametrize(
    ("factors", "design", "table"),
    [
        (
            'game = ["saucer-shoot", "target-selection"]\nlatency_ms = [0, 50]',
            '[design]\nbetween = ["game"]\nblock_by = "latency_ms"\ntrials = 2',
            "trials",
        ),
        (
            "",
            '[design.staircase]\nfactor = "latency_ms"\nstart = 90\nstep = 30\nreversals = 2\nmost = 4',
            "comparisons",
        ),
    ],
)
@pytest.mark.system
def test_a_designs_own_columns_are_kept(folder, factors, design, table):
    write_study(folder, factors, design + questionnaires.CONSENT, session_seconds=0.1)
    assert run("simulate", "--participants", 1).exit_code == 0
    options = "--kind", "simulated", "--anonymous", "--format", "package"
    files = texts_of(run("export-results", *options).stdout_bytes)
    assert disclosure.UNDECLARED not in files["removed.csv"]
    assert disclosure.GAME_TEXT not in files["removed.csv"]
    assert re.search(r"\nA\w{5}-001,", files[f"{table}.csv"])
    assert not re.search(r"SIM00\d", "".join(files.values()))


def test_the_order_of_the_new_codes_comes_from_the_key():
    old = [f"P{number:03}" for number in range(1, 31)]
    orders = [sorted(old, key=new_codes(key, old).get) for key in ("one", "two")]
    assert old != orders[0] != orders[1] != old
    assert len(set(new_codes("one", old).values())) == 30


@pytest.mark.parametrize(
    ("column", "cell", "objection"),
    [
        (Column("user_agent", "string", "", str), "Firefox", disclosure.UNDECLARED),
        (Column("paused_at", "datetime", "", str), None, disclosure.CLOCK_TIME),
        (Column("began", "number", "", str), 1.8e9, disclosure.LARGE_NUMBER),
        (Column("group", "string", "", str, from_game=True), "a name", disclosure.GAME_TEXT),
        (Column("game_pixel_ratio", "number", "", str, from_game=True), 2, disclosure.SCREEN),
        (Column("block", "integer", "", str), 2, None),
        (Column("site", "number", "", str, from_game=True), 2, None),
    ],
)
def test_a_column_that_nobody_declared_is_safe(column, cell, objection):
    rules = disclosure.Disclosure([default_plan().study], own_game=True)
    assert (
        rules.objection(column, has_large=bool(disclosure.with_large_numbers([[cell]])))
        == objection
    )


def test_ids_and_anonymity_do_not_go_together(folder):
    result = run("export-results", "--anonymous", "--with-ids")
    assert (result.exit_code, "Choose one" in result.stderr) == (1, True)
