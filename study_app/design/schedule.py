"""Which sessions a participant gets: their group's conditions, in blocks, in the design's order.

The one order is used twice. It arranges the blocks, and the conditions inside each block. A
*sequence* is one choice of both, so 2 blocks of 4 conditions have 2 x 4 Williams sequences, and
8 people then meet each condition once in each position.
"""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from study_app.design.factors import Condition
from study_app.design.orders import ORDERS
from study_app.design.orders.listed import Listed
from study_app.design.orders.order import Order, OrderHistory
from study_app.design.settings import TIMES, DesignTable


class Booking(NamedTuple):
    """A session as it is given. Each field is stored with it."""

    condition: Condition
    block: int  # from 1, in the order that this participant meets them
    rated: bool
    level_trial: int | None  # of a comparison: which of its two games has the level


def written_conditions(design: DesignTable) -> list[Condition]:
    """One time through the design. A listed condition is in it as often as it is to be played."""
    if design.conditions:
        return [
            {name: level for name, level in listed.items() if name != TIMES}
            for listed in design.conditions
            for _ in range(listed[TIMES])
        ]
    # Sorted, so that moving a line of the file changes no balanced order.
    names = list(design.factors) if design.order == Listed.name else sorted(design.factors)
    crossed = itertools.product(*(design.factors[name] for name in names))
    return [dict(zip(names, levels, strict=True)) for levels in crossed]


def _split(
    conditions: Iterable[Condition], names: Sequence[str]
) -> list[tuple[Condition, list[Condition]]]:
    """Each combination of these factors' levels, with the conditions that have it."""
    found = defaultdict(list)
    for each in conditions:
        found[tuple((name, each[name]) for name in names if name in each)].append(each)
    return [(dict(levels), members) for levels, members in found.items()]


class Group:
    """Those who get the same level of each between-subject factor. Most studies have one group."""

    def __init__(self, levels: Condition, conditions: list[Condition], design: DesignTable) -> None:
        self.levels, self._design = levels, design
        kind = ORDERS[design.order]
        blocks = _split(conditions, [design.block_by])
        self.blocks = [level for level, _ in blocks]
        self._inside = [kind(members, design) for _, members in blocks]
        self._among = kind(self.blocks, structs.replace(design, repetitions=1))
        self._rows = math.lcm(*(order.sequences for order in self._inside))

    @property
    def order(self) -> Order:
        return self._inside[0]

    @property
    def sequences(self) -> int:
        """Among how many sequences the group's members are spread evenly. 0 if they are not."""
        return self._rows * self._among.sequences

    def parts(self, sequence: int) -> tuple[int, int]:
        """Which order a sequence has inside the blocks, and which among them."""
        return divmod(sequence, self._among.sequences or 1)

    def in_visit(self, sequence: int | None, visit: int) -> int | None:
        """The sequence that its holder plays in a visit. All move on alike, so each visit is as
        balanced as the first. Nobody has one twice before they have had them all."""
        if sequence is None:
            return None
        (row, among), orders, moves = self.parts(sequence), self._among.sequences, visit - 1
        # Rows and orders that have a common factor would come round together, and miss some pairs.
        row += moves + moves // math.lcm(self._rows, orders) % math.gcd(self._rows, orders)
        return row % self._rows * orders + (among + moves) % orders

    def book(self, history: OrderHistory) -> list[Booking]:
        """All the further sessions that can be chosen without more answers."""
        return self._book(history, lambda order, known: order.unroll(known))

    def example(self, sequence: int = 0) -> list[Booking]:
        history = OrderHistory(f"example/{sequence}", sequence, [])
        return self._book(history, lambda order, known: order.example(known))

    def _book(
        self, history: OrderHistory, unroll: Callable[[Order, OrderHistory], list[Condition]]
    ) -> list[Booking]:
        if not self._design.block_by:
            given = [(1, each) for each in unroll(self.order, history)]
        elif history.sessions:  # No order that has blocks waits for answers.
            given = []
        else:
            given = self._in_blocks(history.seed, history.sequence or 0)
        chance = random.Random(f"{history.seed}/booking/{len(history.sessions)}")
        rated = self._rated([condition for _, condition in given], chance)
        return [
            Booking(condition, block, index in rated, self._level_trial(history, index))
            for index, (block, condition) in enumerate(given)
        ]

    def _in_blocks(self, seed: str, sequence: int) -> list[tuple[int, Condition]]:
        """Each level of the block takes another row, so that nobody meets one order again and again."""
        row, among = self.parts(sequence)
        given = []
        for number, level in enumerate(self._among.unroll(OrderHistory(seed, among, []))):
            inside = self._inside[index := self.blocks.index(level)]
            history = OrderHistory(f"{seed}/{number}", (row + index) % (inside.sequences or 1), [])
            given += [(number + 1, each) for each in inside.unroll(history)]
        return given

    def _rated(self, conditions: list[Condition], chance: random.Random) -> set[int]:
        if self._design.rate != "once":
            return set(range(len(conditions))) if self._design.rate == "every" else set()
        places = defaultdict(list)
        for index, condition in enumerate(conditions):
            places[frozenset(condition.items())].append(index)
        return {chance.choice(each) for each in places.values()}

    def _level_trial(self, history: OrderHistory, ahead: int) -> int | None:
        """The level comes first in two of every four comparisons, so a habit of picking the first
        game gains and loses nothing."""
        if not self._design.staircase:
            return None
        four, place = divmod(len(history.sessions) + ahead, 4)
        return random.Random(f"{history.seed}/pairs/{four}").sample((1, 1, 2, 2), 4)[place]


def sessions_each(design: DesignTable) -> int:
    """The most sessions that an order without a staircase gives anyone. This makes none of them."""
    groups = _split(written_conditions(design), design.between)
    return design.repetitions * max(len(conditions) for _, conditions in groups)


def groups_of(design: DesignTable, conditions: list[Condition]) -> list[Group]:
    return [Group(*each, design) for each in _split(conditions, sorted(design.between))]
