"""How a bot answers. These are assumptions, not findings; docs/first-study.md states them."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

from study_app.design.questions import Question, Value


class Rater:
    def __init__(self, key: str) -> None:
        self._random = random.Random(key)
        self.skill = self._random.random()
        self._leniency = self._random.gauss(0, 0.4)

    def answers(
        self, questions: Sequence[Question], measured: Mapping[str, Any], duration_s: float
    ) -> dict[str, Value]:
        corrections = sum(value or 0 for name, value in measured.items() if "corrections" in name)
        felt = {
            "responsiveness": 4.6 - 1.1 * math.log2(1 + (measured.get("rtt_p50_ms") or 0) / 100),
            "consistency": 4.4 - 1.2 * math.log2(1 + corrections / max(duration_s, 1)),
        }
        return {
            each.name: self._rating(felt[each.name]) if each.name in felt else self._any(each)
            for each in questions
        }

    def _rating(self, felt: float) -> int:
        return min(max(round(felt + self._leniency + self._random.gauss(0, 0.6)), 0), 5)

    def _any(self, question: Question) -> Value:
        if question.type == "scale":
            return self._random.choice(question.points)
        if question.type == "number":
            low = question.min if question.min is not None else min(0, (question.max or 0) - 10)
            high = question.max if question.max is not None else low + 10
            return min(max(round(self._random.uniform(low, high)), low), high)
        if question.type == "text":
            return "simulated"
        choice = self._random.choice(question.choices)
        return choice if question.type == "choice" else [choice]
