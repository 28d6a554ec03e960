"""Ready sets of questions. Each is asked after every session if `questions.standard` names it."""

from study_app.design.questions.question import Question, ScoreTable
from study_app.design.wording.words import N_

_LOW_TO_HIGH = N_("Very low"), N_("Very high")


def _workload(name: str, text: str, ends: tuple[str, str] = _LOW_TO_HIGH) -> Question:
    return Question(
        name=f"tlx_{name}", text=text, type="scale", min=0.0, max=20.0, low=ends[0], high=ends[1]
    )


READY_SETS = {
    # Absolute category rating, with the five quality words of ITU-T's recommendations.
    "acr": [
        Question(
            name="acr",
            text=N_("Rate the overall quality of the previous game session"),
            type="scale",
            min=1.0,
            max=5.0,
            labels=[N_("Bad"), N_("Poor"), N_("Fair"), N_("Good"), N_("Excellent")],
        )
    ],
    "acceptable": [
        Question(
            name="acceptable",
            text=N_("Was the quality of the previous game session acceptable?"),
            type="scale",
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
