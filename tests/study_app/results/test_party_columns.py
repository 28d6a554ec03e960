"""The export of a study with several players."""

import csv
import io
import re
import zipfile

from study_app.results.anonymous import disclosure
from study_app.storage.models import Participant
from study_app.workflow.procedure import parting
from tests.support.parties import NO_QUESTIONS, seated, to_the_lobby, write_party_study
from tests.support.party_games import play_together
from tests.support.studies import exported, run, write_study

UNEQUAL = "latency_ms = [0]\nother_latency_ms = [200]"


def package(*options):
    result = run("export-results", "--format", "package", *options)
    with zipfile.ZipFile(io.BytesIO(result.stdout_bytes)) as archive:
        return {
            name.removesuffix(".csv"): list(
                csv.DictReader(io.StringIO(archive.read(name).decode()))
            )
            for name in archive.namelist()
            if name.endswith(".csv")
        }


def cells(rows, names):
    return [" ".join(row[name] or "-" for name in names.split()) for row in rows]


def test_each_row_says_who_played_with_whom_and_what_they_met(folder, database):
    write_party_study(folder, UNEQUAL, f"{NO_QUESTIONS}\n[design]\nrepetitions = 2\ntrials = 2")
    whole, broken, alone = (
        seated(database, "ab"),
        seated(database, "cd"),
        to_the_lobby(database, "e"),
    )
    for people in (whole, whole, whole, whole, broken):
        play_together(database, people, metrics={"seat": 7})
    with database.write() as tx:
        gone = tx.get_one(Participant, broken[1])
        parting.break_up(database, tx, gone.party, [gone])
        tx.get_one(Participant, alone).waited_s = 90

    tables = package()
    met = "party seat latency_ms other_latency_ms repetition match bots game_seat"
    assert cells(tables["sessions"][:4], met) == [
        "PARTY001 1 0 200 1 MATCH0001;MATCH0002 0 7.0",
        "PARTY001 1 200 0 1 MATCH0003;MATCH0004 0 7.0",
        "PARTY001 2 200 0 1 MATCH0001;MATCH0002 0 7.0",
        "PARTY001 2 0 200 1 MATCH0003;MATCH0004 0 7.0",
    ]
    unplayed = cells(tables["sessions"][4:], "match score session_status party_broke_up")
    assert unplayed == ["- - pending true"] * 4
    for table in ("trials", "attempts"):
        assert cells(tables[table][-1:], "party match seat bots") == ["PARTY002 MATCH0005 2 0"]
    assert cells(tables["participants"][2:], "party seat left_party waited_minutes") == [
        *("PARTY002 1 false -", "PARTY002 2 true -", "- - - 1.5")
    ]
    sides = {f"score_latency_ms_{a}_other_latency_ms_{200 - a}" for a in (0, 200)}
    assert {name for name in tables["wide"][0] if name.startswith("score")} == sides
    said = {row["column"]: row for row in tables["codebook"] if row["table"] == "sessions"}
    assert said["other_latency_ms"]["description"].startswith("The latency_ms of the other player")
    assert said["other_latency_ms"]["type"] == said["latency_ms"]["type"]
    assert "unmatched" in said["participant_status"]["description"]
    assert "unlike_seats" not in said


def test_three_players_say_how_many_seats_were_unlike_their_own(folder, database):
    write_party_study(folder, UNEQUAL, players=3)
    play_together(database, seated(database, "abc"))
    rows = cells(exported(), "latency_ms other_latency_ms unlike_seats")
    assert rows == ["0 200 2", "200 0 1", "200 0 1"]


def test_a_study_of_one_player_leaves_these_names_to_its_game(folder, database):
    write_study(folder, "latency_ms = [0]", NO_QUESTIONS)
    play_together(database, [to_the_lobby(database, "a")], metrics={"party": 7})
    [row] = exported("--anonymous")
    assert row["party"] == "7" and not {"match", "seat", "bots"} & row.keys()


def test_anonymous_partners_stay_linked_in_an_order_that_tells_nothing(folder, database):
    write_party_study(folder, "latency_ms = [0]")
    folder.key_file.write_text("a fixed key gives a fixed shuffle", "utf-8")
    for number in range(1, 6):
        people = seated(database, [f"a{number}", f"b{number}"])
        play_together(database, people, metrics={"arrival": number})

    tables = package("--anonymous")
    [wide, *_] = exported("--wide", "--anonymous")
    assert wide["match"] in cells(tables["sessions"], "match")
    assert not re.search(r"PARTY\d|MATCH\d|\bP00\d", str([tables, wide]))
    assert disclosure.UNDECLARED not in str(tables["removed"])
    links = set(cells(tables["sessions"], "arrival party match"))
    assert len(links) == 5 and links == set(cells(tables["attempts"], "arrival party match"))
    for codes in list(zip(*map(str.split, sorted(links)), strict=True))[1:]:
        numbers = [int(each[-3:]) for each in codes]
        assert numbers != sorted(numbers) == [1, 2, 3, 4, 5]


def test_a_group_is_named_by_the_side_that_each_person_met(folder, database):
    between = f"{NO_QUESTIONS}\n[design]\nbetween = ['latency_ms']"
    write_party_study(folder, "latency_ms = [100, 200]\nother_latency_ms = [0]", between)
    play_together(database, seated(database, "ab"))
    rows = exported("--wide")
    assert {"0"} < {row["latency_ms"] for row in rows} and all(row["score"] for row in rows)
    for row in rows:
        assert re.findall(r"\d+", row["group"]) == [row["latency_ms"], row["other_latency_ms"]]
