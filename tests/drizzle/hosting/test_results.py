import json

import pytest

from drizzle.errors import DrizzleError
from drizzle.hosting import ProgramEnded
from drizzle.hosting.external.results import read_seats, with_metrics
from drizzle.match.result import Result


def ended(tmp_path, written, players):
    (tmp_path / "results.json").write_text(json.dumps(written), "utf-8")
    metrics, seats = read_seats(tmp_path / "results.json", players)
    return ProgramEnded(metrics=metrics, seats=seats)


@pytest.mark.parametrize("seats", [[{"score": 2}, {}], {"2": {}, "1": {"score": 2}}])
def test_each_seat_gets_its_own_figures_and_those_for_all(tmp_path, seats):
    program = ended(tmp_path, {"rounds": 3, "score": 0, "seats": seats}, 2)
    assert [program.metrics_of(seat) for seat in (1, 2)] == [
        {"rounds": 3, "score": 2},
        {"rounds": 3, "score": 0},
    ]


@pytest.mark.parametrize(("written", "score"), [("12.5", 12.5), (" -3", -3), ("3-1", None)])
def test_a_score_in_quotes_is_a_number(written, score):
    played = Result(status="completed", reason="time_limit", started=True)
    result = with_metrics(played, {"score": written})
    assert (result.score, "score" in result.metrics) == (score, score is None)


def test_seats_may_be_a_figure_and_may_be_empty_if_nobody_played(tmp_path):
    assert ended(tmp_path, {"seats": 40}, 1).metrics_of(1) == {"seats": 40}
    assert ended(tmp_path, {"seats": {}}, None).metrics_of(1) == {}


@pytest.mark.parametrize(
    ("seats", "said"),
    [
        ([{}], "The game has 2, and the list has 1."),
        ({"0": {}, "1": {}}, 'under the keys ["1", "2"]. Its keys are ["0", "1"].'),
        ([{}, 7], "seat 2: its result must be an object"),
        ([{"hits": [1]}, {}], "seat 1: hits must be a number"),
    ],
)
def test_a_wrong_count_or_shape_is_named(tmp_path, seats, said):
    with pytest.raises(DrizzleError) as raised:
        ended(tmp_path, {"seats": seats}, 2)
    assert said in str(raised.value)
