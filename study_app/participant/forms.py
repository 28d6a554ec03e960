"""WTForms forms, built from a study's questions."""

from collections.abc import Sequence
from typing import Any

from flask import request
from wtforms import RadioField, SelectChoice
from wtforms.form import BaseForm
from wtforms.validators import InputRequired

from study_app.design.questions import Question


def question_form(questions: Sequence[Question]) -> BaseForm:
    """The form, filled from the request if it is a POST."""
    form = BaseForm([(question.name, _field(question)) for question in questions])
    form.process(request.form if request.method == "POST" else None)
    return form


def _field(question: Question) -> Any:
    required = [InputRequired("Please choose an answer.")]
    if question.type == "choice":
        return RadioField(
            question.text, required, choices=[SelectChoice(c) for c in question.choices]
        )
    anchors = {question.min: question.low, question.max: question.high}
    points = [
        SelectChoice(
            str(point), f"{point} ({anchors[point]})" if anchors.get(point) else str(point)
        )
        for point in range(question.min, question.max + 1)
    ]
    return RadioField(question.text, required, choices=points, coerce=int)
