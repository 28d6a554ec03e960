"""The check of a participant's computer. It comes first, so that nobody answers questions in vain."""

from collections.abc import Iterator
from dataclasses import dataclass

from study_app.design.joining.screening import CheckTable
from study_app.design.steps.step import Phase, Step
from study_app.design.study import Study


@dataclass(frozen=True, kw_only=True)
class Check(Step):
    name = "check"
    phase = Phase.OPENING
    rank = 10
    each_visit = True  # A new day may be a new computer.

    limits: CheckTable

    @classmethod
    def of(cls, study: Study) -> Iterator[Step]:
        if limits := study.settings.check:
            yield cls(limits=limits, seconds=10)
