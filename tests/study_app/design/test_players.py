"""The study file of several players: what each seat meets, and what is refused."""

from collections import Counter

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.outline import outline
from study_app.design.factors import level_of
from study_app.errors import StudyError
from tests.support.parties import BY_BOTH, write_party_study
from tests.support.studies import write_study

ONE_LAGS = "latency_ms = [0, 100, 200]\nother_latency_ms = [0]"


def planned(folder, factors=BY_BOTH, more="", **game):
    write_party_study(folder, factors, more, **game)
    return load_plan(folder)


def listed(*conditions):
    return "\n".join(f"[[design.conditions]]\n{each}" for each in conditions)


def met(plan, sequence=0, first=0):
    """For each seat, its own and the other's latency in each session, as its treatment has them."""
    order = [each.condition for each in plan.groups[0].example(sequence)]
    treatments = [map(plan.treatment, seat) for seat in plan.by_seat(order, first)]
    return [
        [(t.network.latency_ms, level_of(t, "other_latency_ms")) for t in e] for e in treatments
    ]


def test_two_players_meet_each_others_reverse_and_each_seat_has_a_whole_square(folder):
    plan = planned(folder, more="[design]\nrepetitions = 2")
    parties = [met(plan, sequence, first=sequence) for sequence in range(4)]
    for one, two in parties:
        assert two == [(other, own) for own, other in one]
        assert set(Counter(one).values()) == {2}
    for seat in (0, 1):
        assert all(len({each[seat][place] for each in parties}) == 4 for place in range(8))
    assert plan.balance == 8


@pytest.mark.parametrize("players", [2, 3, 4])
def test_each_seat_is_singled_out_as_often_as_the_repetitions_allow(folder, players):
    plan = planned(folder, ONE_LAGS, f"[design]\nrepetitions = {players}", players=players)
    for seat in met(plan):
        rest = players - 1
        assert Counter(seat) == {
            (0, 0): players,
            (100, 0): 1,
            (200, 0): 1,
            (0, 100): rest,
            (0, 200): rest,
        }
    assert "not everyone" not in "\n".join(outline(plan))


def test_without_repetitions_the_seats_and_the_parties_take_turns(folder):
    plan = planned(folder, ONE_LAGS, "[design]\norder = 'listed'")
    first = [[(0, 0), (100, 0), (0, 200)], [(0, 0), (0, 100), (200, 0)]]
    assert met(plan) == first
    assert met(plan, first=1) == first[::-1]
    said = "\n".join(outline(plan))
    assert "Conditions: 3\n" in said
    assert "design.repetitions were a multiple of 2" in said


def test_a_condition_that_is_listed_more_often_than_its_reverse_is_evened_out(folder):
    sides = "other_latency_ms = 200\ntimes = 3", "latency_ms = 200\nother_latency_ms = 0"
    for seat in met(planned(folder, "", listed(*sides))):
        assert Counter(seat) == {(0, 200): 2, (200, 0): 2}


def test_between_groups_each_person_keeps_their_side(folder):
    factors = "latency_ms = [200, 0]\nother_latency_ms = [0]\ninput_lag_ms = [0, 50]"
    plan = planned(folder, factors, "[design]\nbetween = 'latency_ms'\nrepetitions = 2")
    assert met(plan) == met(plan, first=1)[::-1] == [[(200, 0)] * 4, [(0, 200)] * 4]


def test_the_others_get_ones_own_level_unless_a_factor_says_otherwise(folder):
    assert sorted(met(planned(folder, "latency_ms = [0, 50]"))[1]) == [(0, 0), (50, 50)]
    plan = planned(folder, "", listed("latency_ms = 50", "other_latency_ms = 90"))
    assert sorted(met(plan)[0]) == [(0, 90), (50, 50)]


def test_what_only_the_others_get_counts_for_blinding_and_is_not_practised(folder):
    factors = "other_latency_ms = [0, 300]\ninput_lag_ms = [80]\nother_input_lag_ms = [0]"
    plan = planned(folder, factors, practice_seconds=5)
    assert plan.levels["latency_ms"] == [0, 300]
    assert plan.longest_delay_ms(0) == 300
    assert plan.practices[0].client.input_lag_ms == 0
    assert [each.name for each in plan.steps[1:4]] == ["instructions", "lobby", "practice"]


def test_consent_says_that_others_see_one_play(folder):
    assert "They see your moves" in planned(folder).study.texts["consent"]
    assert "They see" not in planned(folder, "latency_ms = [0]", players=1).study.texts["consent"]


def test_a_script_that_names_the_factor_does_not_make_it_an_option(folder):
    write_party_study(folder)
    (folder.path / "game" / "a.js").write_text("drizzle.options.other_latency_ms", "utf-8")
    assert load_plan(folder).other_factors == ["other_latency_ms"]


@pytest.mark.parametrize(
    ("factors", "more", "game", "said"),
    [
        (
            "",
            "[design.staircase]\nfactor = 'latency_ms'\nstart = 90\nstep = 10",
            {},
            "shares one order",
        ),
        (BY_BOTH, "[design]\nbetween = 'latency_ms'", {}, "must name both or neither"),
        (BY_BOTH, "[design]\nblock_by = 'other_latency_ms'", {}, "through its blocks together"),
        (BY_BOTH, "[design]\nparticipants = 7", {}, "multiple of 2, such as 8"),
        (BY_BOTH, "[lobby]\nfill = 'bot'", {}, "has no bot"),
        (BY_BOTH, "[lobby]\nwait_minutes = 0", {}, "lobby.wait_minutes cannot be 0"),
        (BY_BOTH, "", {"players": 17}, "game.players cannot be 17"),
        (BY_BOTH, "", {"players": 1}, "other_latency_ms would change nothing"),
        ("", "[lobby]", {"players": 1}, r"\[lobby\] would change nothing"),
        ("other_loss_percent = [0, 5]", "", {}, 'messages = "datagrams"'),
        ("other_jitter_ms = [0, 5]", "", {}, "jitter_ms would change nothing"),
        (BY_BOTH, "", {"server": ["s", "{other_latency_ms}"]}, "has the placeholder"),
    ],
)
def test_what_cannot_work_is_refused(folder, factors, more, game, said):
    with pytest.raises(StudyError, match=said):
        planned(folder, factors, more, **game)


@pytest.mark.parametrize(
    "game",
    [
        {},
        {"client": "pygame"},
        {"name": "pointing", "factors": "input_lag_ms = [0]"},
        {"name": "game/index.html", "factors": "input_lag_ms = [0]"},
        {"more": "[external]\nserver = ['s', '{port}']\nclient = ['c', '{port}']"},
        {"factors": "game = ['target-selection', 'saucer-shoot']"},
    ],
)
def test_another_kind_of_game_has_one_player_and_says_which_can_have_more(folder, game):
    write_party_study(folder)
    write_study(folder, players=1, **game)
    assert load_plan(folder).study.players == 1
    write_study(folder, players=2, **game)
    with pytest.raises(StudyError, match="Only a web game with a server can have several players"):
        load_plan(folder)
