"""WTForms forms, built from a study's questions."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from werkzeug.datastructures import MultiDict
from wtforms import RadioField, SelectChoice, SelectMultipleField, StringField, TextAreaField
from wtforms.form import BaseForm
from wtforms.meta import DefaultMeta
from wtforms.validators import DataRequired, InputRequired, Optional, ValidationError
from wtforms.widgets import CheckboxInput, NumberInput

from study_app.design.questions.question import MAX_TEXT, Question, Value
from study_app.design.wording.numerals import as_shown, in_full, read_number
from study_app.design.wording.words import _, language


class QuestionForm(BaseForm):
    def __init__(self, questions: Sequence[Question], typed: MultiDict[str, str]) -> None:
        self._asked = questions
        self.questions = [each.put_into(language()) for each in questions]
        fields = [
            (shown.name, _field(shown, stored=asked.choices))
            for asked, shown in zip(questions, self.questions, strict=True)
        ]
        meta = DefaultMeta()  # WTForms words its own refusal of a choice that was never offered.
        meta.locales = [str(language().locale), "en"]
        super().__init__(fields, meta=meta)
        self.process(typed)

    def values(self) -> dict[str, Value]:
        return {each.name: _value(each, self[each.name].data) for each in self._asked}

    def groups(self) -> list[list[Question]]:
        """The questions in their order. Neighbours that share a scale are one group."""
        return [list(group) for _scale, group in groupby(self.questions, _scale_of)]


def _scale_of(question: Question) -> object:
    if question.type != "scale":
        return question.name
    return question.points, question.labels, question.low, question.high


def plain_lines(text: str | None) -> str:
    """Browsers send a line break as two characters."""
    return (text or "").replace("\r\n", "\n")


def _field(question: Question, stored: Sequence[str]) -> Any:
    needed = InputRequired if question.type in ("scale", "choice") else DataRequired
    checks: list[Any] = [needed(_("Please answer this.")) if question.required else Optional()]
    choices = list(map(SelectChoice, stored, question.choices))
    if question.type == "text":
        # A `maxlength` would have the browser cut what is pasted, and count an emoji as two.
        looks = {"rows": 4, "data-most": MAX_TEXT}
        checks.append(_check_length)
        return TextAreaField(question.text, checks, filters=[plain_lines], render_kw=looks)
    if question.type == "number":
        checks.append(lambda _form, field: _number(question, field.data))
        return StringField(question.text, checks, description=_wanted(question).hint)
    if question.type == "slider":
        checks.append(lambda _form, field: _stop(question, field.data))
        low, high, step = (in_full(float(each)) for each in question.track)
        box = {"min": low, "max": high, "step": step}
        return StringField(question.text, checks, widget=NumberInput(), render_kw=box)
    if question.type == "multiple":
        return SelectMultipleField(
            question.text,
            checks,
            choices=choices,
            option_widget=CheckboxInput(),
            description=_("Choose all that apply."),
        )
    if question.type == "scale":
        points = [str(point) for point in question.points]
        choices = list(map(SelectChoice, points, question.labels or points))
    return RadioField(question.text, checks, choices=choices)


def _check_length(_form: BaseForm, field: TextAreaField) -> None:
    if (length := len(field.data or "")) > MAX_TEXT:
        raise ValidationError(
            _(
                "This has %(length)s characters. Please shorten it to %(most)s or fewer.",
                length=language().number(length),
                most=language().number(MAX_TEXT),
            )
        )


class _Wanted(NamedTuple):
    hint: str
    refusal: str = ""


def _wanted(question: Question) -> _Wanted:
    low, high = ("" if each is None else as_shown(each) for each in question.limits)
    if low and high:
        return _Wanted(
            _("Give a number from %(low)s to %(high)s.", low=low, high=high),
            _("Please give a number from %(low)s to %(high)s.", low=low, high=high),
        )
    if low:
        return _Wanted(
            _("Give a number of at least %(low)s.", low=low),
            _("Please give a number of at least %(low)s.", low=low),
        )
    if high:
        return _Wanted(
            _("Give a number of at most %(high)s.", high=high),
            _("Please give a number of at most %(high)s.", high=high),
        )
    return _Wanted(_("Give a number."))


def _number(question: Question, typed: str) -> int | float:
    try:
        number = read_number(typed)
    except ValueError as error:
        raise ValidationError(str(error)) from None
    low, high = question.min, question.max
    if (low is not None and number < low) or (high is not None and number > high):
        raise ValidationError(_wanted(question).refusal)
    return number


def _stop(question: Question, sent: str) -> int | float:
    """A browser writes a slider's number in one way in every language, so 1.125 has one meaning."""
    try:
        number = question.track.stop_at(float(sent))
    except ValueError:
        number = None
    if number is None:
        low, high, step = (language().decimal(in_full(float(each))) for each in question.track)
        raise ValidationError(
            _(
                "Please give a number from %(low)s to %(high)s, in steps of %(step)s.",
                low=low,
                high=high,
                step=step,
            )
        )
    return number


def _value(question: Question, data: Any) -> Value:
    if not data or (isinstance(data, str) and not data.strip()):
        return None
    if question.type == "multiple":
        return [choice for choice in question.choices if choice in data]
    if question.type == "number":
        return _number(question, data)
    if question.type == "slider":
        return _stop(question, data)
    return int(data) if question.type == "scale" else str(data)
