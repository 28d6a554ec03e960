"""How long a party waits for a member, in virtual time. The first member is the one who waits."""

import pytest

from study_app.workflow.together.patience import Attendee, counts


def waiter(now, since=0, ready_since=0):
    return Attendee(now, since, True, ready_since)


def gone(now):
    return Attendee(heard_at=20, since=0, at_game=False, busy_until=20)


def rating(now):
    return Attendee(now, 0, False, busy_until=now - 40)


def idle(now):
    return Attendee(now, 0, False, busy_until=20)


def resting(now):
    return Attendee(now, 0, False, busy_until=300)


def dawdling(now):
    return Attendee(now, 20, True)


def story(members_at, rejoin_s, rest_s=0):
    """When the last member's count is first shown, and when it ends."""
    shown_at = None
    for now in range(20, 1000):
        members = members_at(now)
        left = counts(members, now, rejoin_s, rest_s).get(len(members) - 1)
        shown_at = None if left is None else shown_at or now
        if left == 0:
            return shown_at, now
    return None


@pytest.mark.parametrize(
    ("other", "rejoin_s", "rest_s", "expected"),
    [
        (gone, 60, 0, (30, 82)),
        (gone, 3, 0, (30, 30)),
        (gone, 900, 0, (30, 922)),
        (idle, 3, 0, (65, 83)),
        (resting, 3, 300, (345, 363)),
        (rating, 3, 0, (540, 600)),
        (rating, 3, 300, (840, 900)),
        (dawdling, 3, 0, (28, 40)),
        (dawdling, 60, 0, (28, 80)),
    ],
)
def test_when_someone_is_called_back_and_given_up(other, rejoin_s, rest_s, expected):
    assert story(lambda now: [waiter(now), other(now)], rejoin_s, rest_s) == expected


def test_no_count_begins_before_the_waiter_came():
    assert counts([waiter(500, since=500), gone(500)], 500, 1) == {}
    assert counts([waiter(510, since=500), gone(510)], 510, 9) == {1: 1}
    assert counts([waiter(500, since=500), idle(500)], 500, 1) == {1: 16}
    assert counts([waiter(508, since=500), dawdling(508)], 508, 1) == {1: 12}


def test_someone_who_is_not_ready_waits_only_for_those_who_are_elsewhere():
    assert story(lambda now: [waiter(now, ready_since=None), gone(now)], 60) == (30, 82)
    assert story(lambda now: [waiter(now, ready_since=None), dawdling(now)], 60) is None


def test_nobody_is_given_up_while_nobody_waits():
    assert story(lambda now: [rating(now), gone(now)], 3) is None
    assert story(lambda now: [waiter(20), gone(now)], 3) is None


def test_two_who_dawdle_cannot_hold_a_third_for_ever():
    assert story(lambda now: [waiter(now), dawdling(now), dawdling(now)], 3) == (540, 600)
