"""The form of a page's questions: what was typed into it, and the answers or errors that gives."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup
from werkzeug.datastructures import MultiDict
from wtforms.widgets import html_params

from study_app.design.questions.answer_sets import AnswerSet
from study_app.design.questions.branching import is_shown
from study_app.design.questions.question import Question, Value
from study_app.design.wording.numerals import as_shown
from study_app.design.wording.words import _, language


@dataclass
class AnswerField:
    asked: Question  # Its options are what is posted and stored, in every language.
    shown: Question
    typed: list[str]
    error: str = ""
    only_if: Sequence[str] = ()  # when to answer it, for a page whose script does not hide it

    def read(self) -> Value:
        posted, options = [each for each in self.typed if each.strip()], self.asked.options
        is_offered = not options or set(posted) <= set(options)
        if not is_offered or (self.asked.required and not posted):
            raise ValueError(_("Please answer this."))
        return self.asked.read(posted) if posted else None

    @property
    def branch(self) -> Markup:
        """The HTML attributes by which `branches.js` shows and hides it."""
        if not (rules := self.asked.rules):
            return Markup()
        return Markup(
            " " + html_params(data_show_if=json.dumps(rules), data_required=self.asked.required)
        )

    def box(self, **more: object) -> Markup:
        """The HTML attributes of a box to type in."""
        name = self.asked.name
        return self._attributes(id=name, aria_labelledby=f"{name}-text", **more)

    def option(self, index: int, **more: object) -> Markup:
        """Those of one radio button or checkbox."""
        id_, value = f"{self.asked.name}-{index}", self.asked.options[index]
        return self._attributes(id=id_, value=value, checked=value in self.typed, **more)

    def _attributes(self, **more: object) -> Markup:
        name = self.asked.name
        notes = [f"{name}-hint"] * bool(self.shown.hint) + [f"{name}-error"] * bool(self.error)
        usual = {
            "name": name,
            "required": self.asked.required and not self.asked.rules,
            "aria_describedby": " ".join(notes) or False,
            "aria_invalid": "true" if self.error else False,
        }
        return Markup(html_params(**(usual | more)))


def _when(field: AnswerField, answers: AnswerSet) -> str:
    """Tells the participant of one rule about that field."""
    asked, shown = field.asked, field.shown
    if isinstance(answers, dict):
        signs = {"min": "≥", "max": "≤"}
        said = ", ".join(f"{signs[end]} {as_shown(x)}" for end, x in answers.items())
    else:
        words = dict(zip(asked.options, shown.choices or shown.labels, strict=False))
        said = " / ".join(words.get(str(each), str(each)) for each in answers)
    return _(
        "Answer this only if your answer to “%(question)s” is: %(answers)s",
        question=shown.text,
        answers=said,
    )


class QuestionForm:
    """The questions' rules may be only about each other, as `branching.narrowed` leaves them."""

    def __init__(self, questions: Sequence[Question], typed: MultiDict[str, str]) -> None:
        self.fields = [
            AnswerField(each, each.put_into(language()), typed.getlist(each.name))
            for each in questions
        ]
        for field in self.fields:
            if rules := field.asked.rules:
                above = (each for each in self.fields if each.asked.name in rules)
                field.only_if = [_when(each, rules[each.asked.name]) for each in above]

    def validate(self) -> dict[str, Value] | None:
        """The answers, or None if any is refused. Each field that is refused gets its error."""
        answers: dict[str, Value] = {}
        page = [each.asked for each in self.fields]
        for field in self.fields:
            if field.asked.rules and not is_shown(field.asked, page, answers):
                continue
            try:
                answers[field.asked.name] = field.read()
            except ValueError as error:
                field.error = str(error)
        return None if any(each.error for each in self.fields) else answers

    def groups(self) -> list[list[AnswerField]]:
        """The fields in their order. Neighbours that share a table are one group."""
        return [list(group) for _table, group in groupby(self.fields, lambda f: f.shown.table)]
