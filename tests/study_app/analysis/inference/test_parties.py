"""The party is the unit, and what the seats of a match have in common is counted once."""

import itertools
import json

import numpy as np
import pytest
from msgspec import structs
from scipy import stats

from study_app.analysis.report.methods.parties import matching
from study_app.analysis.study.data import read_study
from study_app.design.statuses import Kind
from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.people import withdrawal
from study_app.workflow.playing import attempts, matches
from study_app.workflow.procedure import parting
from tests.support.actors import COMPLETED
from tests.support.parties import seated, write_party_study
from tests.support.party_tables import FIVE_CELLS, HEADER, party_rows, party_table
from tests.support.reports import analysed, report_text
from tests.support.studies import run

TEAMS = "--party", "team"


def means(rows, column, own, other):
    """Of each party, in one cell."""
    place, teams = HEADER.split(",").index(column), sorted({row[1] for row in rows})
    cell = [row for row in rows if row[2:4] == [own, other]]
    return np.array([np.mean([row[place] for row in cell if row[1] == each]) for each in teams])


def with_a_p(outcome):
    return {e["effect"]: e for e in outcome["main"]["effects"] if e["p"] is not None}


def test_each_effect_is_a_test_of_the_parties_means_however_often_a_member_answered(tmp_path):
    rows = party_rows()
    found = analysed(*party_table(tmp_path, rows + rows[:1] * 5, "fun"), *TEAMS)["outcomes"]["fun"]
    a, b, c, d = (means(rows, "fun", *each) for each in itertools.product((0, 200), repeat=2))
    wanted = [stats.ttest_1samp(x, 0).pvalue for x in (c + d - a - b, b + d - a - c, a + d - b - c)]
    assert [each["p"] for each in found["main"]["effects"]] == pytest.approx(wanted)
    assert (found["main"]["n"], "tie" in found) == (8, False)


def test_a_zero_sum_outcome_has_one_test_and_a_shared_one_has_two(tmp_path):
    rows = party_rows()
    found = analysed(*party_table(tmp_path, rows, "lead", "won", "total"), *TEAMS)["outcomes"]
    for name, even in (("lead", 0), ("won", 0.5)):
        [own] = with_a_p(found[name]).values()
        wanted = stats.ttest_1samp(means(rows, name, 0, 200), even).pvalue
        assert (own["effect"], own["df2"], own["p"]) == ("latency_ms", 7, pytest.approx(wanted))
        assert [len(each) for each in found[name]["main"]["comparisons"].values()] == [1, 0]
        assert found[name]["tie"]["fixed"] == ["latency_ms:other_latency_ms"]
    assert list(with_a_p(found["total"])) == ["latency_ms", "latency_ms:other_latency_ms"]


def test_one_match_each_that_is_won_or_lost_has_the_exact_p(tmp_path):
    rows = party_rows([(0, 0), (200, 0)], 16)
    for row in (each for each in rows if each[2] != each[3]):
        row[6] = int((row[2] == 0) == (int(row[1][1:]) < 12))
    main = analysed(*party_table(tmp_path, rows, "won"), *TEAMS)["outcomes"]["won"]["main"]
    found = main["effects"][0]["p"], main["comparisons"]["latency_ms"][0]["test"]["p"]
    assert found == pytest.approx([stats.binomtest(12, 16).pvalue] * 2)


def test_rounding_and_half_a_match_make_no_effect_of_a_zero_sum(tmp_path):
    rows = [[*row[:5], round(50.04 + row[5] * 1.2345, 1), *row[6:]] for row in party_rows()]
    found = analysed(*party_table(tmp_path, rows[1:], "lead"), *TEAMS)["outcomes"]["lead"]
    assert len({round(a[5] + b[5], 6) for a, b in zip(rows[::2], rows[1::2], strict=True)}) > 1
    assert list(with_a_p(found)) == ["latency_ms"]
    assert [each["n"] for each in found["main"]["cells"]] == [7, 8, 8, 8]


def test_five_cells_still_say_what_each_players_latency_does(tmp_path):
    table = party_table(tmp_path, party_rows(FIVE_CELLS, 16), "fun", "lead")
    text = report_text(*table, *TEAMS)
    for sentence in (
        "from 32 participants in 16 parties",
        "With the other's latency at 0 ms, the fun fell as one's own latency increased",
        "With one's own latency at 0 ms, the effect of the other's latency was",
        "Against 0 ms | Against 100 ms | Against 200 ms |",
        "The lead is zero-sum: in every match, the players' values added up to 0.",
        "For 16 parties, we analysed the lead by a repeated-measures ANOVA, with the factor one's own",
    ):
        assert sentence in text


def test_a_further_factor_keeps_its_test_beside_sides_that_do_not_cross(tmp_path):
    rows = party_rows([(20, 200), (20, 200)])
    for index, row in enumerate(rows):
        row.append("ab"[index // 2 % 2])
    table = party_table(tmp_path, rows, "fun", header=HEADER + ",map")
    effects = with_a_p(analysed(*table, *TEAMS, "--within", "map")["outcomes"]["fun"])
    assert list(effects) == ["condition", "map", "condition:map"]
    a, b = (
        means([row for row in rows if row[-1] == level], "fun", 20, 200)
        + means([row for row in rows if row[-1] == level], "fun", 200, 20)
        for level in "ab"
    )
    assert effects["map"]["p"] == pytest.approx(stats.ttest_rel(a, b).pvalue)


@pytest.mark.parametrize("people", [1, 2])
def test_bots_count_as_seats_where_the_others_differ_among_themselves(tmp_path, people):
    """Only the rows with two unlike seats are the singled-out seat's, and they all say 10 or so."""
    cells = itertools.product(range(4), range(people), ((0, 200), (200, 0)), (1, 2))
    rows = [
        [f"P{team}{seat}", f"T{team}", *sides, team * bool(sides[0]) + 20 - 5 * unlike, unlike]
        for team, seat, sides, unlike in cells
    ]
    header = "id,team,latency_ms,other_latency_ms,fun,unlike_seats,bots"
    table = party_table(tmp_path, [[*row, 3 - people] for row in rows], "fun", header=header)
    main = analysed(*table, *TEAMS * (people > 1))["outcomes"]["fun"]["main"]
    assert [each["mean"] for each in main["cells"]] == [10, 11.5]


def test_a_factor_in_which_partners_differ_is_within_the_party(tmp_path):
    rows = [[*row, "ab"[row[0].endswith("1")]] for row in party_rows()]
    table = party_table(tmp_path, rows, "fun", header=HEADER + ",role")
    printed = analysed(*table, *TEAMS, "--between", "role")
    assert (printed["between"], with_a_p(printed["outcomes"]["fun"])["role"]["df2"]) == ([], 7)


@pytest.mark.parametrize(
    ("team", "said"),
    [
        ("", "Row 2, column team: it is empty"),
        ("T1", "participant P01 is in the parties T1 and T0"),
    ],
)
def test_a_row_with_no_party_or_a_second_one_is_refused(tmp_path, team, said):
    rows = party_rows()
    rows[0][1] = team
    result = run("analyze", *party_table(tmp_path, rows, "fun"), *TEAMS, "--json")
    assert (result.exit_code, said in " ".join(result.output.split())) == (1, True), result.output


@pytest.mark.parametrize(
    ("edit", "n", "note"),
    [
        (lambda row: [row[0][-1], *row[1:], 0, 0], 8, "The ids start again in each party"),
        (lambda row: [row[0], row[0], *row[2:], 0, 0], 16, "No two people share a team"),
        (lambda row: [*row, int(row[1] == "T0"), 0], 7, "their match had a bot: 8."),
        (lambda row: [*row, 0, int(row[0] == "P01")], 7, "their party is not whole: P02."),
    ],
)
def test_who_counts_as_a_party_in_a_file(tmp_path, edit, n, note):
    table = party_table(tmp_path, map(edit, party_rows()), "fun", header=HEADER + ",bots,excluded")
    printed = analysed(*table, *TEAMS)
    assert (printed["outcomes"]["fun"]["main"]["n"], note in " ".join(printed["notes"])) == (
        n,
        True,
    )


def test_a_study_and_its_export_analyse_the_same_whole_parties_of_three(folder, database, tmp_path):
    write_party_study(folder, more="[questions]\nstandard = ['responsiveness']", players=3)
    run("simulate", "--participants", 10)
    changes.exclude(database, 1, "slept")
    printed = analysed("--kind", "simulated")
    assert printed["left_out"] == {
        "SIM001": "excluded by the experimenter",
        **dict.fromkeys(("SIM002", "SIM003"), "played in a party of which a member is left out"),
        "SIM010": "waited in vain for other players",
    }
    run("export-results", "--kind", "simulated", "--output", path := tmp_path / "a.csv")
    columns = (
        "--within",
        "latency_ms",
        "--within",
        "other_latency_ms",
        "--outcome",
        "responsiveness",
    )
    from_file = analysed(path, "--subject", "participant", *columns)
    main = printed["outcomes"]["responsiveness"]["main"]
    assert (main["n"], from_file["outcomes"]["responsiveness"]["main"]) == (2, main)
    data = read_study(database, Kind.SIMULATED)
    singled_out = [
        row["responsiveness"]
        for row in data.sessions
        if (row["latency_ms"], row["unlike_seats"]) == (200, 2)
    ]
    assert main["cells"][2]["mean"] == pytest.approx(np.mean(singled_out))
    with database.write() as tx:
        changes.log(tx, "seated by hand", tx.get_one(Participant, 4))
    said = " ".join(matching(read_study(database, Kind.SIMULATED)))
    assert (
        "parties of 3 in the order of their arrival, but for 1 party that the experimenter" in said
    )
    assert "lobby, 1 waited in vain." in said
    assert "Of the 3 parties formed, none broke up." in said


def duel(database, people, lead):
    """Their next match, whose scores add up to 10."""
    with database.read() as tx:
        position = tx.get_one(Participant, people[0]).next_step.position
    seats = [matches.request(database, each, position, virtual=True) for each in people]
    for seat, score in zip(seats, (5 + lead, 5 - lead), strict=True):
        attempts.record(database, seat.id, structs.replace(COMPLETED, score=score))


def test_a_party_that_broke_up_or_lost_a_member_later_is_left_out_and_each_is_named(
    folder, database
):
    write_party_study(folder, "latency_ms = [0, 200]\nother_latency_ms = [0]")
    *whole, broken = (seated(database, [f"a{n}", f"b{n}"]) for n in range(4))
    for number, people in enumerate(whole):
        duel(database, people, number + 1)
        duel(database, people, number + 1)
    with database.write() as tx:
        gone = tx.get_one(Participant, broken[0])
        parting.break_up(database, tx, gone.party, [gone])
    withdrawal.withdraw(database, whole[0][0])
    printed = analysed()
    assert printed["left_out"] == {
        "P001": "withdrew",
        "P002": "played in a party of which a member is left out",
        "P007": "left their party",
        "P008": "lost their party",
    }
    score = printed["outcomes"]["score"]
    assert (score["main"]["n"], score["tie"]["total"]) == (2, 10)
    assert "Of the 4 parties formed, 1 broke up." in report_text()


def test_power_counts_parties(folder):
    write_party_study(folder)
    printed = json.loads(run("power", "--effect-size", 0.5, "--json").stdout)
    assert (printed["needed"], printed["parties"], printed["participants"]) == (68, 36, 72)
