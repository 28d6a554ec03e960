"""The ready questions, and the tables by which a study file chooses among them and adds its own.

The standard ones are those of the thesis's Figures 4.1 and 4.2, word for word. Each of the further
sets is asked after every session if `questions.standard` names it, and age in years before the games.
"""

from typing import Any

from msgspec import UNSET, Struct, field

from study_app.design.questions.question import Question, Stage
from study_app.design.questions.types.choice import ChoiceQuestion
from study_app.design.questions.types.number import NumberQuestion
from study_app.design.questions.types.scale import ScaleQuestion
from study_app.design.wording.words import N_

STANDARD: dict[Stage, list[Question]] = {
    "before": [
        ChoiceQuestion(
            name="play_frequency",
            text=N_("How often do you play online games?"),
            choices=[N_("Everyday"), N_("Once per week"), N_("Once per month"), N_("Never")],
        ),
        ChoiceQuestion(
            name="gender",
            text=N_("Gender?"),
            choices=[N_("Male"), N_("Female"), N_("other"), N_("prefer not to answer")],
        ),
        ChoiceQuestion(name="age", text=N_("Age?"), choices=[N_("<20"), N_("20~30"), N_(">30")]),
    ],
    "session": [
        ScaleQuestion(
            name="responsiveness",
            text=N_("Rate the responsiveness of the previous game session"),
            low=N_("unresponsive"),
            high=N_("responsive"),
        ),
        ScaleQuestion(
            name="consistency",
            text=N_("Rate the visual consistency"),
            low=N_("inconsistent"),
            high=N_("consistent"),
        ),
    ],
}
STANDARD_NAMES = [question.name for asked in STANDARD.values() for question in asked]

# Its range is that of all people, so that the page's hint says nothing of who is wanted.
AGE_YEARS = NumberQuestion(
    name="age_years", text=N_("How old are you, in years?"), min=1.0, max=120.0
)


class ScoreTable(Struct, kw_only=True):
    name: str
    items: list[str]
    reverse: list[str] = []


class QuestionsTable(Struct, kw_only=True):
    standard: list[str] = field(default_factory=STANDARD_NAMES.copy)
    before: list[Question] = []
    session: list[Question] = []
    block: list[Question] = []
    end: list[Question] = []
    scores: list[ScoreTable] = []
    eligible: Any = UNSET  # by ready question, the answers that may go on


_LOW_TO_HIGH = N_("Very low"), N_("Very high")


def _workload(name: str, text: str, ends: tuple[str, str] = _LOW_TO_HIGH) -> Question:
    return ScaleQuestion(
        name=f"tlx_{name}", text=text, min=0.0, max=20.0, low=ends[0], high=ends[1]
    )


READY_SETS: dict[str, list[Question]] = {
    # Absolute category rating, with the five quality words of ITU-T's recommendations.
    "acr": [
        ScaleQuestion(
            name="acr",
            text=N_("Rate the overall quality of the previous game session"),
            min=1.0,
            max=5.0,
            labels=[N_("Bad"), N_("Poor"), N_("Fair"), N_("Good"), N_("Excellent")],
        )
    ],
    "acceptable": [
        ScaleQuestion(
            name="acceptable",
            text=N_("Was the quality of the previous game session acceptable?"),
            min=0.0,
            max=1.0,
            labels=[N_("No"), N_("Yes")],
        )
    ],
    # NASA's Task Load Index, which is in the public domain.
    "nasa_tlx": [
        _workload("mental", N_("Mental demand: How mentally demanding was the task?")),
        _workload("physical", N_("Physical demand: How physically demanding was the task?")),
        _workload(
            "temporal", N_("Temporal demand: How hurried or rushed was the pace of the task?")
        ),
        _workload(
            "performance",
            N_("Performance: How successful were you in accomplishing what you were asked to do?"),
            (N_("Perfect"), N_("Failure")),
        ),
        _workload(
            "effort",
            N_("Effort: How hard did you have to work to accomplish your level of performance?"),
        ),
        _workload(
            "frustration",
            N_(
                "Frustration: How insecure, discouraged, irritated, stressed, and annoyed were you?"
            ),
        ),
    ],
}

# Each comes with the set of its name.
READY_SCORES = [ScoreTable(name="nasa_tlx", items=[each.name for each in READY_SETS["nasa_tlx"]])]
