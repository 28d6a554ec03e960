"""A bonus for the score, from the study file to the list to pay."""

from math import inf, nan

import pytest
from msgspec import structs

from drizzle import DrizzleError
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.outline import outline
from study_app.design.joining.payment import PaymentTable
from study_app.workflow.experimenter import changes, redo, setting_up
from study_app.workflow.people.withdrawal import withdraw
from tests.support.actors import COMPLETED, DEMOGRAPHICS, prolific_link
from tests.support.browser_games import write_game
from tests.support.studies import exported, run, write_study

PAYMENT = "[payment]\nbonus_per_point = 0.015\nbonus_max = 2\ncurrency = 'gbp'\n"
PROLIFIC = (
    "[recruitment]\nplatform = 'prolific'\ncompletion_url = 'https://x.test/'\nredirect = true\n"
)


def scores(person, *points):
    for each in points:
        person.plays(structs.replace(COMPLETED, score=each))
        if person.step == "rate":
            person.rates(3, 3)
    return person


def to_pay(*more):
    result = run("export-results", "--table", "bonuses", *more)
    return result.stdout_bytes.decode(), result.stderr


@pytest.mark.parametrize(
    ("keys", "points", "amount"),
    [
        ({}, [67], "1.01"),  # As floats, 67 x 0.015 is a little under 1.005.
        ({}, [0.3, 0.3, 0.3], "0.01"),  # Each by itself would round to nothing.
        ({}, [100, -40], "0.90"),
        ({}, [10, -40], "0.00"),
        ({}, [100, nan, inf, -inf, None], "1.50"),
        ({"bonus_max": 2}, [1e308, 1e308, 10**400], "2.00"),
        ({}, [1e308], "None"),
        ({"currency": "JPY"}, [100], "2"),
    ],
)
def test_the_sum_is_rounded_once_and_no_score_can_break_it(keys, points, amount):
    assert str(PaymentTable(bonus_per_point=0.015, **keys).bonus(points).amount) == amount


@pytest.mark.both_databases
def test_each_recruit_is_listed_once_for_what_they_were_told(folder, database, visit, experimenter):
    def recruit(number):
        return visit().opens(prolific_link(number)).gets_ready()

    write_study(folder, more=f"on_withdrawal = 'erase'\n{PROLIFIC}{PAYMENT}")
    first = recruit(1)
    assert any("£0.015 for each point" in page and "£2.00" in page for _, page in first.seen)
    write_study(folder, more=f"on_withdrawal = 'erase'\n{PROLIFIC}{PAYMENT.replace('15', '3')}")
    assert "Your total score is 67, so your bonus is £1.01." in scores(first, 60, 7).html
    assert "Refresh" not in first.transport.headers
    scores(recruit(2), 10)
    assert "cannot be paid once" in scores(recruit(3), 5).follows("Withdraw").html
    withdraw(database, 3)
    scores(recruit(4), 0, 0)

    listed, remarks = to_pay()
    assert listed == f"{'a' * 23}1,1.01\n"
    for why, code in [("earn more", "P002"), ("erased", "P003"), ("earned nothing", "P004")]:
        assert any(why in line and code in line for line in remarks.splitlines())
    changes.abandon(database, 2)
    listed += f"{'a' * 23}2,0.30\n"
    assert to_pay()[0] == listed
    assert listed in experimenter.opens("/dashboard").follows("bonuses").html
    assert experimenter.follows("download them").html == listed
    assert [row["bonus"] for row in exported("--table", "participants")] == [
        "1.01",
        "0.3",
        "",
        "0.0",
    ]
    assert "bonus" not in exported("--table", "participants", "--anonymous")[0]
    assert "no anonymous form" in run("export-results", "--table", "bonuses", "--anonymous").stderr


def test_in_a_lab_a_practice_never_counts_and_a_redo_only_once_played(folder, database, visit):
    write_study(folder, more="[payment]\nbonus_per_point = 0.1", practice_seconds=1)
    person = visit().consents().submits(**DEMOGRAPHICS).submits()
    scores(person, 500)
    scores(person.is_interrupted(), 10, 20)
    assert to_pay()[0] == "P001,3.00\n"
    redo.redo(database, 1, 2)
    assert exported("--table", "participants")[0]["bonus"] == "3.0"
    assert "your bonus is 1.50." in scores(person.reloads(), 5).html
    assert to_pay()[0] == "P001,1.50\n"
    (paid := folder.path / "paid.csv").write_text("P001,1.20\n")
    assert to_pay("--paid", paid, "--paid", paid)[0] == "P001,0.30\n"
    assert "your record" in to_pay("--paid", paid, "--output", paid)[1]
    paid.write_text("P001,1.20\n\nP001,0.30\n")
    assert "they have been paid: P001" in to_pay("--paid", paid)[1]
    assert "line 1 is not an id" in to_pay("--paid", folder.study_file)[1]


def test_check_says_where_a_score_can_be_forged(folder):
    def said(more=PAYMENT, **game):
        write_study(folder, "input_lag_ms = [0, 50]", more, **game)
        return "\n".join(outline(load_plan(folder)))

    assert "forged" not in said() + said(name="duel")
    assert "can be forged" in said(name="pointing")
    assert "no payment.bonus_max" in said("[payment]\nbonus_per_point = 1")
    write_game(folder, "<script>let score = 1</script>")
    name = "my game/index.html"
    with pytest.raises(DrizzleError, match=r"calls drizzle\.score"):
        said(name=name)
    assert "writes no score" in said(name=name, server=["{python}", "-V", "{results}"])


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("bonus_max = 2", "needs the key bonus_per_point"),
        ("bonus_per_point = nan", "bonus_per_point cannot be"),
        ("bonus_per_point = -1", "bonus_per_point cannot be"),
        ("bonus_per_point = 1\nbonus_max = 1.005", "multiple of 0.01"),
        ("bonus_per_point = 1\ncurrency = '$'", "a code such as"),
    ],
)
def test_a_rule_that_cannot_be_paid_is_refused(folder, keys, reason):
    write_study(folder, more=f"[payment]\n{keys}")
    with pytest.raises(DrizzleError, match=reason):
        load_plan(folder)


def test_a_bonus_over_several_visits_is_due_once(folder, database, visit):
    write_study(folder, "latency_ms = [0]", f"{PAYMENT}[design]\nvisits = 2")
    assert "your bonus is" not in scores(visit().gets_ready(), 10).html
    assert to_pay()[0] == ""
    changes.abandon(database, 1)
    assert to_pay()[0] == "P001,0.15\n"


def test_no_sum_is_told_or_paid_while_a_score_has_yet_to_be_typed(folder, database, visit):
    write_study(folder, "latency_ms = [0]", PAYMENT, name="manual")
    person = scores(visit().gets_ready(), None)
    assert "will check your scores" in person.html
    assert "yet to be typed on the dashboard: P001" in to_pay()[1]
    setting_up.type_score(database, 1, "10")
    assert "your bonus is £0.15" in person.reloads().html
