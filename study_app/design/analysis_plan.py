"""The analysis plan: the hypotheses, covariates and rules for exclusion that are fixed before the data.

It is the study file's [analysis] table, or the same table in the file of `analyze FILE --plan`.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from study_app.design.reading.values import ONE_OR_MORE

ANALYSIS = "analysis"
PRACTICE_SCORE = "practice_score"  # the one covariate that is no question

Expected = Literal["lower", "higher", "different", "same", "not lower", "not higher"]


class Hypothesis(Struct, kw_only=True):
    name: str = ""  # H1, H2 and so on, if it has none
    outcome: str
    factor: str  # Several, joined by ":", mean their interaction.
    # Two levels: the second minus the first. Without, the whole effect.
    compare: list[int | float | bool | str] = []
    at: dict[str, Any] = {}  # levels of other factors. The rest are averaged over.
    expect: Expected = "different"
    margin: float | None = None  # the least difference that matters, in the outcome's unit
    # Only `power` reads these two.
    effect: float | None = None
    sd: float | None = None

    @property
    def factors(self) -> list[str]:
        return [each.strip() for each in self.factor.split(":")]

    @property
    def limits(self) -> tuple[float | None, float | None]:
        """What it says that the true difference is above, and below. Neither, if it is two-sided."""
        margin = self.margin or 0
        return {
            "lower": (None, 0),
            "higher": (0, None),
            "different": (None, None),
            "same": (-margin, margin),
            "not lower": (-margin, None),
            "not higher": (None, margin),
        }[self.expect]


class ExcludeTable(Struct, kw_only=True):
    flags: Annotated[list[str], ONE_OR_MORE] = []  # A session with one of these is left out.
    attention_failures: Annotated[int, Meta(ge=1)] | None = None  # So is whoever has this many.


class AnalysisTable(Struct, kw_only=True):
    hypotheses: list[Hypothesis] = []
    covariates: Annotated[list[str], ONE_OR_MORE] = []
    exclude: ExcludeTable = field(default_factory=ExcludeTable)
