"""The types of question. A class here adds one, with its template in `participant/answers`."""

from msgspec import structs

from study_app.design.discovery import subclasses
from study_app.design.questions.question import Question

TYPES: dict[str, type[Question]] = {
    each(name="", text="").type: each for each in subclasses(__name__, Question)
}


def typed(question: Question) -> Question:
    """A question is read from a file, or from a pinned study, as a plain `Question`."""
    return TYPES[question.type](**structs.asdict(question))
