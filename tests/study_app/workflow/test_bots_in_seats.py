"""A bot in a seat, from the lobby to the last page, the export and the report."""

from datetime import timedelta

import pytest

from study_app.analysis.report.methods.parties import matching, seats
from study_app.analysis.study.data import read_study
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.outline import outline
from study_app.design.statuses import Kind
from study_app.errors import StudyError
from study_app.storage.models import Participant, Party, Presence, now
from study_app.workflow.experimenter import changes
from study_app.workflow.people import withdrawal
from study_app.workflow.procedure.ordering import balance_of, is_full
from study_app.workflow.together import lobby, seating
from study_app.workflow.together.matching import Waiter, decide
from tests.support.actors import prolific_link
from tests.support.parties import BY_BOTH, NO_QUESTIONS, to_the_lobby, write_party_study
from tests.support.party_games import play_together
from tests.support.studies import exported, run, stored

FILL = f'{NO_QUESTIONS}\n[lobby]\nfill = "bot"'
ONE_SIDE = "latency_ms = [0]\nother_latency_ms = [200]"


def write_bot_study(folder, factors=BY_BOTH, more=FILL, **game):
    write_party_study(folder, factors, more, server=["python", "server.py", "{bots}"], **game)


def wait_in_vain(database, *people):
    """They come at once, and stay until their time is over."""
    came = now()
    for each in people:
        lobby.ask(database, each, at=came)
    with database.write() as tx:
        tx.get_one(Presence, people[0]).since -= timedelta(hours=1)
    assert lobby.ask(database, people[0], at=came) is None


def told(launch):
    """What the server, the page and the front hear of the seats."""
    page, program, seat = launch.spec
    values = program.values
    return values["latency_ms"], values["bots"], program.players, page.players, seat.players


def test_bots_join_only_those_who_are_here_and_have_agreed_and_only_when_time_is_up():
    at = now()
    late = Waiter(1, "line", 5, at - timedelta(seconds=60), at, 60, takes_bots=True)
    early = late._replace(id=2, since=at)
    others = [early, early._replace(id=3, takes_bots=False), early._replace(id=4, seen_at=None)]
    assert decide(late, others, at, held=False) == ([[late, early]], False, 0)
    assert decide(late, others, at, held=True) == ([[late]], False, 0)
    assert decide(early, [late], at, held=False) == ([], False, 3)
    assert decide(late._replace(takes_bots=False), [early], at, held=False) == ([], True, 3)


@pytest.mark.parametrize(
    ("factors", "more", "players", "problem"),
    [
        ("latency_ms = [0]\nother_jitter_ms = [0, 9]", FILL, 2, "cannot apply to a bot"),
        ("latency_ms = [0]\nother_input_lag_ms = [0, 9]", "", 1, "cannot apply to a bot"),
        (BY_BOTH, FILL, 1, "each plays with a bot and waits for nobody"),
        ("latency_ms = [0]\nbots = [0, 3]", FILL, 2, "has no bot to take a seat"),
    ],
)
def test_what_a_bot_cannot_do_is_refused(folder, factors, more, players, problem):
    write_bot_study(folder, factors, more, players=players)
    with pytest.raises(StudyError, match=problem):
        load_plan(folder)


def test_the_one_opponent_meets_the_other_level_and_nobody_the_reverse(folder, database):
    write_bot_study(folder, ONE_SIDE, f"{NO_QUESTIONS}\n[design]\nrepetitions = 2", players=1)
    plan = load_plan(folder)
    assert plan.conditions == [{"latency_ms": 0, "other_latency_ms": 200}]
    assert "each person plays with a bot" in " ".join(outline(plan))
    ann = to_the_lobby(database, "ann")
    assert [told(*play_together(database, [ann])) for _ in "12"] == [("0,200", "1", 2, 2, 1)] * 2
    rows = [(e["party"], e["match"], e["seat"], e["bots"]) for e in exported()]
    assert rows == [("PARTY001", f"MATCH000{number}", "1", "1") for number in (1, 2)]
    said = " ".join(seats(read_study(database, Kind.REAL)))
    assert "played with a bot" in said and "The other's latency was the bot's" in said


def test_a_staircase_can_go_by_the_bots_latency(folder, database):
    stairs = "[design.staircase]\nfactor = 'other_latency_ms'\nstart = 160\nstep = 20"
    write_bot_study(folder, "latency_ms = [40]", f"{NO_QUESTIONS}\n{stairs}", players=1)
    ann = to_the_lobby(database, "ann")
    assert {told(*play_together(database, [ann]))[0] for _ in "12"} == {"40,0", "40,160"}


@pytest.mark.both_databases
def test_a_bot_takes_its_turn_among_three_and_the_party_still_needs_its_people(folder, database):
    write_bot_study(folder, ONE_SIDE, f"{FILL}\n[design]\nrepetitions = 4", players=3)
    people = [to_the_lobby(database, name) for name in "ab"]
    wait_in_vain(database, *people)
    matches = [play_together(database, people) for _ in range(3)]
    assert [told(first) for first, _ in matches] == [
        (levels, "1", 3, 3, 2) for levels in ("0,200,200", "200,0,200", "200,200,0")
    ]
    unlike = [[seat.treatment.company.unlike_seats for seat in each] for each in matches]
    assert unlike == [[2, 1], [1, 2], [1, 1]]
    withdrawal.withdraw(database, people[1])
    assert [each.status for each in stored(folder, Participant)] == ["unmatched", "withdrawn"]


def test_parties_with_bots_count_as_people_but_are_balanced_and_analysed_apart(folder, database):
    write_bot_study(folder, "latency_ms = [0, 200]", f"{FILL}\n[design]\nparticipants = 3")
    alone, *pair = (to_the_lobby(database, name) for name in "abc")
    seating.hold(database, Kind.REAL, True)
    for each in (alone, *pair):
        lobby.ask(database, each)
    at = stored(folder, Presence)[0].seen_at
    for party in ([alone], pair):
        seating.by_hand(database, party, at=at)
        for _ in "12":
            play_together(database, party)
    assert [each.bots for each in stored(folder, Party)] == [1, 0]
    plan = load_plan(folder)
    with database.read() as tx:
        balance = balance_of(database, tx, Kind.REAL, plan)
        assert (balance.everyone, balance.parties, balance.apart) == ((3, 3), (1, 1), 1)
        assert is_full(database, tx, plan.study)
    data = read_study(database, Kind.REAL)
    assert data.left_out == {"P001": "played with a bot"}
    assert "Of the 2 parties, 1 had a bot." in " ".join(matching(data))
    assert [row["bots"] for row in exported()] == ["1"] * 2 + ["0"] * 4


def test_a_simulated_leftover_plays_with_the_games_bot(folder):
    write_bot_study(folder, "latency_ms = [0]")
    assert "played with the game's own bot" in run("simulate", "--participants", 3).stdout
    people = [(each.status, each.party.bots, each.waited_s) for each in stored(folder, Participant)]
    assert people == [("finished", 0, 0), ("finished", 0, 0), ("finished", 1, 300)]


def test_fault_someone_is_never_told_that_they_played_with_a_bot(folder, database, visit):
    leaves = "[recruitment]\nplatform = 'prolific'\ncompletion_url = 'https://example.org'"
    more = f"on_withdrawal = 'erase'\n{FILL}\n{leaves}\nredirect = true"
    write_bot_study(folder, "latency_ms = [0]", more)
    (folder.path / "debrief.md").write_text("It was about lag.", "utf-8")
    assert "whether you played with a bot" in load_plan(folder).study.texts["consent"]
    ann = visit().opens(prolific_link(1)).consents().passes_any_check().submits()
    assert "takes each empty seat" in ann.html and "your part ends here" not in ann.html
    wait_in_vain(database, 1)
    assert ann.reloads().step == "play"
    assert "all players are ready" not in ann.html and "data-ready-for" not in ann.html
    ann.presses_enter()
    changes.abandon(database, 1)
    said = "You played with 1 bot."
    assert said in ann.reloads().html and "has ended your part" in ann.html
    assert said in ann.follows("Withdraw").submits().html and "erased" in ann.html
    assert stored(folder, Party) == []

    ben = visit().opens(prolific_link(2)).consents().passes_any_check().submits()
    wait_in_vain(database, 2)
    play_together(database, [2])
    assert said in ben.reloads().html and "It was about lag." in ben.html
    assert "Refresh" not in ben.transport.headers
    withdrawal.withdraw(database, 2)  # by the experimenter, so his browser has kept nothing
    assert "you may have played with a bot" in ben.reloads().html
