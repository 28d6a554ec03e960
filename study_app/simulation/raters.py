"""How a bot answers. These formulas are assumptions, and no findings about people.

Each bot has a leniency of its own, and each answer has noise. A web game of the researcher's own is
not played, so it is rated by its condition's levels.
"""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

from drizzle import FRAME_RATE
from study_app.design.orders.staircase import CHOICES, WHICH
from study_app.design.questions.eligibility import admits, admitted_answers
from study_app.design.questions.question import Question, Value
from study_app.design.questions.sets import AGE_YEARS, READY_SETS

OTHERS_RTT = "others_rtt_ms"  # the mean of the other seats of the match
_SHARE_OF_OTHERS = 0.25  # how much of their round trip a bot feels as its own
_TRIES = 20  # at an eligible answer by chance


class Rater:
    def __init__(self, key: str) -> None:
        self._random = random.Random(key)
        self.skill = self._random.random()
        self._leniency = self._random.gauss(0, 0.4)
        self.sensitivity = 80 - 40 * self.skill

    def chance_of_right(self, difference: float) -> float:
        """The bot's psychometric function: a Weibull curve that rises from guessing to certainty."""
        return 1 - math.exp(-((difference / self.sensitivity) ** 2)) / 2

    def compares(self, difference: float, level_trial: int) -> dict[str, Value]:
        """Its answer to a comparison whose level is this far above the reference."""
        right = self._random.random() < self.chance_of_right(difference)
        return {WHICH.name: CHOICES[level_trial - 1 if right else 2 - level_trial]}

    def answers(
        self,
        questions: Sequence[Question],
        measured: Mapping[str, Any],
        duration_s: float,
        decided: Mapping[str, Value] = {},
    ) -> dict[str, Value]:
        corrections = sum(value or 0 for name, value in measured.items() if "corrections" in name)
        # A frame that is not drawn leaves input unanswered for half the extra time, on average.
        slower_ms = 500 / (measured.get("planned_frame_rate_fps") or FRAME_RATE) - 500 / FRAME_RATE
        lag_ms = slower_ms + sum(
            measured.get(name) or 0 for name in ("rtt_p50_ms", "input_lag_p50_ms")
        )
        lag_ms += _SHARE_OF_OTHERS * measured.get(OTHERS_RTT, 0)
        felt = {
            "responsiveness": 4.6 - 1.1 * math.log2(1 + lag_ms / 100),
            "consistency": 4.4 - 1.2 * math.log2(1 + corrections / max(duration_s, 1)),
        }
        felt["acr"] = felt["acceptable"] = (felt["responsiveness"] + felt["consistency"]) / 2
        felt |= {each.name: 5 - felt["responsiveness"] for each in READY_SETS["nasa_tlx"]}
        return {
            each.name: self._rating(felt[each.name], each) if each.name in felt else self._any(each)
            for each in questions
        } | dict(decided)

    def _rating(self, felt: float, question: Question) -> int:
        """What is felt runs from 0 to 5, and is stretched over the question's points."""
        assert question.points
        last = len(question.points) - 1
        place = (felt + self._leniency + self._random.gauss(0, 0.6)) * (last / 5)
        return question.points[min(max(round(place), 0), last)]

    def _any(self, question: Question) -> Value:
        """A bot is always eligible, so as many finish as were asked for."""
        if question.is_check:
            return question.expect
        is_age = question.name == AGE_YEARS.name
        for _ in range(_TRIES):
            answer = self._random.randint(18, 40) if is_age else question.any_answer(self._random)
            if admits(question, answer):
                return answer
        return self._random.choice(admitted_answers(question))
