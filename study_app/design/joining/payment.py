"""A bonus for the score: its rule, its arithmetic and its words.

Money is reckoned in decimals, from the numbers as they were typed. It is rounded once, at the end.
"""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, NamedTuple

from babel import numbers
from msgspec import Meta, Struct

from study_app.design.reading.problems import Problem, report
from study_app.design.reading.values import wrong
from study_app.design.wording.numerals import in_full
from study_app.design.wording.words import _, language

_LARGEST_SCORE = 10**15  # Any larger counts as this, so that no sum outgrows a decimal's digits.
_CENTS_UNASKED = 100_000


class Bonus(NamedTuple):
    points: Decimal
    amount: Decimal | None  # None if it cannot be paid without a look at the scores


class PaymentTable(Struct, kw_only=True):
    bonus_per_point: Annotated[float, Meta(ge=0.000000001, le=100_000)]
    bonus_max: Annotated[float, Meta(ge=0.01, le=100_000_000)] | None = None
    currency: str = ""

    def __post_init__(self) -> None:
        if self.currency and not numbers.is_currency(self.currency.upper()):
            report(wrong("payment.currency", self.currency, 'a code such as "GBP" or "USD"'))
        self.currency = self.currency.upper()
        if self.bonus_max and Decimal(str(self.bonus_max)) % self.cent:
            key = "payment.bonus_max"
            report(Problem(key, f"{key} must be a multiple of {self.cent}, which can be paid."))

    @property
    def cent(self) -> Decimal:
        """The least that can be paid: 0.01, or in yen 1."""
        places = numbers.get_currency_precision(self.currency) if self.currency else 2
        return Decimal(1).scaleb(-places)

    @property
    def most_unasked(self) -> Decimal:
        """Without a `bonus_max`, more than this is taken for a forged score or a mistyped rule."""
        return _CENTS_UNASKED * self.cent

    def bonus(self, scores: Iterable[float | None]) -> Bonus:
        """A score that is missing, infinite or not a number counts as 0."""
        finite = (each for each in scores if each is not None and abs(each) < math.inf)
        bounded = (max(-_LARGEST_SCORE, min(each, _LARGEST_SCORE)) for each in finite)
        points = sum((Decimal(str(each)) for each in bounded), Decimal(0))
        amount = max(Decimal(0), points * Decimal(str(self.bonus_per_point)))
        if self.bonus_max:
            amount = min(amount, Decimal(str(self.bonus_max)))
        elif amount > self.most_unasked:
            return Bonus(points, None)
        return Bonus(points, amount.quantize(self.cent, ROUND_HALF_UP))

    def written(self, amount: float | Decimal) -> str:
        """For the researcher: 1.50 GBP, or 0.005 with all its digits."""
        return f"{self._padded(amount):f} {self.currency}".strip()

    def shown(self, amount: float | Decimal) -> str:
        """For a participant, as their language writes money."""
        if not self.currency:
            return language().decimal(self.written(amount))
        return numbers.format_currency(
            self._padded(amount),
            self.currency,
            locale=language().locale,
            decimal_quantization=False,
        )

    def _padded(self, amount: float | Decimal) -> Decimal:
        exact = Decimal(str(amount))
        return exact if exact % self.cent else exact.quantize(self.cent)

    @property
    def rule(self) -> str:
        """For `check` and the methods. It goes on from "a bonus of"."""
        most = f", up to {self.written(self.bonus_max)}" if self.bonus_max else ""
        return (
            f"{self.written(self.bonus_per_point)} for each point of the summed scores, without "
            f"the practice{most}, rounded half up to {self.cent} and never below 0"
        )

    def promise(self) -> str:
        """What a participant is told before the first game, in Markdown."""
        sentences = [
            _(
                "**You earn a bonus of %(amount)s for each point that you score.**",
                amount=self.shown(self.bonus_per_point),
            ),
            _("The scores of all your games are added up. A practice does not count."),
            _("If a game is played again, only its new score counts."),
            _("The total is rounded to the nearest %(amount)s.", amount=self.shown(self.cent)),
        ]
        if self.bonus_max:
            sentences.append(
                _("The most that you can earn is %(amount)s.", amount=self.shown(self.bonus_max))
            )
        return " ".join(sentences)

    def outcome(self, bonus: Bonus) -> str:
        """What a participant is told at the end."""
        if bonus.amount is None:
            return _("The researcher will check your scores, and then work out your bonus.")
        return _(
            "Your total score is %(points)s, so your bonus is %(amount)s.",
            points=language().decimal(in_full(round(float(bonus.points), 2))),
            amount=self.shown(bonus.amount),
        )
