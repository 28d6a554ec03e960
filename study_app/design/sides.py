"""The sides of a condition that gives the seats of a match unlike impairments.

The study file writes a condition as one seat meets it, which is *singled out*: that seat gets `NAME`,
and all others get `other_NAME`. They meet the *reverse*, in which the two have changed places. So
`latency_ms = 0, other_latency_ms = 200` is also someone's 200 against 0.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from study_app.design.factors import OTHERS, Condition, distinct


def reverse(condition: Condition, names: Iterable[str]) -> Condition:
    """`names` are the study's `other_` factors. A game's own option of such a name is not one."""
    turned = dict(condition)
    for other in names:
        own = OTHERS[other]
        if other in condition:
            turned[own], turned[other] = condition[other], condition[own]
    return turned


def as_met(written: Sequence[Condition], names: Sequence[str]) -> list[Condition]:
    """Each condition that someone meets."""
    return distinct([*written, *(reverse(each, names) for each in written)])


def dealt(
    order: Sequence[Condition],
    written: Sequence[Condition],
    names: Sequence[str],
    players: int,
    first: int,
) -> list[list[Condition]]:
    """A party's order as each seat meets it. `first` is the seat, from 0, that is singled out first.

    Each time that a condition comes again, the next seat is singled out. Two players whose design has
    both a condition and its reverse thus meet both. A condition whose reverse it lacks begins one
    seat further on than the last such one, so that nobody has the same side throughout.
    """
    lone = [each for each in distinct(written) if reverse(each, names) not in written]
    times = Counter[frozenset[object]]()
    seats: list[list[Condition]] = [[] for _ in range(players)]
    for condition in order:
        key = frozenset(condition.items())
        shift = lone.index(condition) if condition in lone else 0
        singled_out = (first + shift + times[key]) % players
        times[key] += 1
        for seat, met in enumerate(seats):
            met.append(condition if seat == singled_out else reverse(condition, names))
    return seats
