"""The form of a page's questions: what was typed into it, and the answers or errors that gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup
from werkzeug.datastructures import MultiDict
from wtforms.widgets import html_params

from study_app.design.questions.question import Question, Value
from study_app.design.wording.words import _, language


@dataclass
class AnswerField:
    asked: Question  # Its options are what is posted and stored, in every language.
    shown: Question
    typed: list[str]
    error: str = ""

    def read(self) -> Value:
        posted, options = [each for each in self.typed if each.strip()], self.asked.options
        is_offered = not options or set(posted) <= set(options)
        if not is_offered or (self.asked.required and not posted):
            raise ValueError(_("Please answer this."))
        return self.asked.read(posted) if posted else None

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
            "required": self.asked.required,
            "aria_describedby": " ".join(notes) or False,
            "aria_invalid": "true" if self.error else False,
        }
        return Markup(html_params(**(usual | more)))


class QuestionForm:
    def __init__(self, questions: Sequence[Question], typed: MultiDict[str, str]) -> None:
        self.fields = [
            AnswerField(each, each.put_into(language()), typed.getlist(each.name))
            for each in questions
        ]

    def validate(self) -> dict[str, Value] | None:
        """The answers, or None if any is refused. Each field that is refused gets its error."""
        answers = {}
        for field in self.fields:
            try:
                answers[field.asked.name] = field.read()
            except ValueError as error:
                field.error = str(error)
        return answers if len(answers) == len(self.fields) else None

    def groups(self) -> list[list[AnswerField]]:
        """The fields in their order. Neighbours that share a table are one group."""
        return [list(group) for _table, group in groupby(self.fields, lambda f: f.shown.table)]
