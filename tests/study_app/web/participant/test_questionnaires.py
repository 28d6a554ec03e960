import pytest

from study_app.analysis.study.data import read_study
from study_app.analysis.study.dataset import study_dataset
from study_app.design.statuses import Kind
from study_app.results.tables import Tables
from tests.support.actors import COMPLETED
from tests.support.questionnaires import CONSENT, NO_STANDARD, READY, SLIDERS, items
from tests.support.studies import exported, run, write_study


def codebook(database):
    with database.read() as tx:
        rows = Tables(tx, database.folder, Kind.REAL).all()["codebook"].rows
    return {name: description for table, name, _, description in rows if table == "sessions"}


def test_a_slider_takes_only_its_stops_and_is_no_answer_until_touched(folder, visit):
    write_study(folder, more=NO_STANDARD + SLIDERS)
    person = visit().consents()
    for tired in ("", "101", "-1", "0.5", "nan", "inf", "x"):
        assert person.submits(q_tired=tired, q_share="1.125").step == "demographics"
        assert 'value="1.125"' in person.html
    person.submits(q_tired="0", q_share="1.125")
    visit().consents().submits(q_tired="100", q_share="")
    rows = exported("--table", "participants")
    assert [(row["q_tired"], row["q_share"]) for row in rows] == [("0", "1.125"), ("100", "")]


def test_scores_and_attention_checks_after_sessions(folder, database, visit, experimenter):
    write_study(folder, "latency_ms = [0, 50, 100]", NO_STANDARD + items("session"))
    person = visit().consents().submits()
    for fun, awake, dull in ((5, 4, 2), (1, 3, 5), (2, 4, "")):
        assert person.plays(COMPLETED).html.count("<table") == 1
        person.submits(q_fun=fun, q_awake=awake, q_dull=dull)
    assert [(r["q_dull"], r["q_joy"], r["flags"], r["attention_failures"]) for r in exported()] == [
        ("2", "4.5", "", "1"),
        ("5", "1.0", "attention", "1"),
        ("", "", "", "1"),
    ]
    described = codebook(database)
    assert "q_dull (reversed), q_fun" in described["q_joy"]
    assert "4 Mostly | 5 Agree] An attention check, which expects 4" in described["q_awake"]
    dataset = study_dataset(read_study(database, Kind.REAL))
    assert dataset.subjects == ["P001"]
    assert [each.name for each in dataset.outcomes] == ["score", "q_fun", "q_dull", "q_joy"]
    assert ">attention<" in experimenter.reloads().html
    assert "q_awake after session 2" in experimenter.follows("P001").html


def test_a_check_that_is_asked_once_flags_every_session(folder, visit, experimenter):
    write_study(folder, more=NO_STANDARD + items("before"))
    careful = visit().consents().submits(q_fun=4, q_awake=4, q_dull=1)
    assert ">attention<" not in experimenter.reloads().html
    careless = visit().consents().submits(q_fun=1, q_awake=1, q_dull=1)
    assert ">attention<" in experimenter.reloads().html
    careful.submits()
    careless.submits()
    rows = [(row["q_joy"], row["flags"]) for row in exported()]
    assert rows == [("4.5", "")] * 2 + [("3.0", "attention")] * 2


def test_sliders_scores_and_attention_checks_after_blocks(folder, visit, experimenter):
    more = NO_STANDARD + items("block") + SLIDERS.replace("before", "block")
    factors = "latency_ms = [0, 100]\ntime_warp = [false, true]"
    write_study(folder, factors, f"[design]\nblock_by = 'time_warp'\n{more}")
    person = visit().consents()
    for fun, awake, tired in ((5, 3, 10), (2, 4, 90)):
        person.submits().plays(COMPLETED).plays(COMPLETED)
        person.submits(q_fun=fun, q_awake=awake, q_dull=2, q_tired=tired)
    rows = [(row["q_tired"], row["q_joy"], row["flags"]) for row in exported()]
    assert rows == [("10", "4.5", "attention")] * 2 + [("90", "3.0", "")] * 2
    shown = experimenter.reloads().follows("P001").html
    assert "q_awake after session 2" in shown
    assert ">4.5<" in shown


@pytest.mark.both_databases
def test_consent_is_asked_stored_and_copied_item_by_item(folder, database, visit, experimenter):
    write_study(folder, more=CONSENT)
    person = visit().submits()
    assert " checked" not in person.html
    person.submits(consent_share="yes")
    assert (person.step, person.html.count(" checked")) == ("consent", 1)
    assert '<a href="#consent_adult">I am 18 or &lt;b&gt;older' in person.html
    assert visit().submits().submits(decline="yes").step == "declined"
    assert exported("--table", "participants") == []

    person.submits(consent_adult="yes")
    visit().submits().submits(consent_adult="yes", consent_share="yes")
    rows = exported("--table", "participants")
    ticks = [(row["consent_adult"], row["consent_share"]) for row in rows]
    assert ticks == [("true", "false"), ("true", "true")]
    assert "My data may be shared. [optional]" in codebook(database)["consent_share"]
    copy = " ".join(person.opens("/consent/copy").html.split())
    assert "older&lt;/b&gt;. <strong>You agreed." in copy
    assert "shared. (optional) <strong>You did not agree." in copy
    assert "not agreed" in experimenter.reloads().follows("P001").html


def test_an_item_that_is_edited_while_someone_reads_it_is_shown_again(folder, visit):
    write_study(folder, more=CONSENT)
    person = visit().submits()
    write_study(folder, more=CONSENT.replace("shared", "sold"))
    person.submits(consent_adult="yes", consent_share="yes")
    assert (person.step, " checked" in person.html) == ("consent", False)


def test_bots_answer_everything(folder, database):
    write_study(folder, "latency_ms = [0, 400]", READY + SLIDERS + items("end") + CONSENT)
    assert run("simulate", "--participants", 2).exit_code == 0
    rows = exported("--kind", "simulated")
    assert len(rows) == 4
    for row in rows:
        workload = [int(value) for name, value in row.items() if name.startswith("tlx_")]
        assert (len(workload), float(row["nasa_tlx"])) == (6, sum(workload) / 6)
        assert (row["attention_failures"], row["consent_adult"]) == ("0", "true")
        assert 0 <= float(row["q_share"]) <= 2
    outcomes = study_dataset(read_study(database, Kind.SIMULATED)).outcomes
    assert {"acr", "acceptable", "nasa_tlx"} < {each.name for each in outcomes}
