"""Steps that show a text or ask questions, and that one button sends on.

One view serves every kind of `Page`, and bots fill in any, so a new kind needs no other code.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from study_app.design.lessons import lessons_of, teaches_between_sessions
from study_app.design.questions.question import Question
from study_app.design.statuses import SessionStatus
from study_app.design.steps.play import session_label
from study_app.design.steps.step import History, Phase, Step, Surroundings
from study_app.design.study import Study
from study_app.design.wording.words import _

_WORDS_A_SECOND = 3
# Chinese and Japanese have no spaces, so two of their characters count as a word.
_WORD = re.compile(r"[\u3000-\u9fff]{1,2}|[^\s\u3000-\u9fff]+")


def reading_seconds(*texts: str) -> float:
    return sum(len(_WORD.findall(text)) for text in texts) / _WORDS_A_SECOND


@dataclass(frozen=True, kw_only=True)
class Page(Step):
    shows_code: ClassVar[bool] = False  # whether it tells the participant their test ID

    heading: str
    texts: Sequence[str] = ()  # Markdown
    questions: Sequence[Question] = ()
    least_seconds: float = 0  # before it may be left

    @classmethod
    def showing(
        cls,
        heading: str,
        *texts: str,
        questions: Sequence[Question] = (),
        position: int | None = None,
    ) -> Self:
        seconds = reading_seconds(*texts) + sum(each.seconds for each in questions)
        return cls(
            heading=heading, texts=texts, questions=questions, position=position, seconds=seconds
        )


class Demographics(Page):
    name, phase, rank = "demographics", Phase.OPENING, 20
    shows_code = True

    @classmethod
    def of(cls, study: Study) -> Iterator[Step]:
        if questions := study.questions["before"]:
            yield cls.showing(_("About you"), questions=questions)


class Instructions(Page):
    """With several games or modes, each one's instructions come before its first session."""

    name, phase, rank = "instructions", Phase.OPENING, 30
    each_visit = True

    @classmethod
    def of(cls, study: Study) -> Iterator[Step]:
        practises = not teaches_between_sessions(study) and study.game().practice_seconds
        bonus = [study.settings.payment.promise()] if study.settings.payment else []
        yield cls.showing(_("How to play"), study.texts["instructions"], *bonus, _advice(practises))

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        if here.opens_lesson is not None:
            game, instructions, _mode = lessons_of(study)[here.opens_lesson]
            yield cls.showing(
                _("Next game: %(title)s", title=game.title) if game.title else _("Next game"),
                instructions,
                _advice(game.practice_seconds),
                position=here.slot.position,
            )


def _advice(practice_seconds: float) -> str:
    practice = _("First comes a practice, which does not count.") if practice_seconds else ""
    stay = _("Please stay in the game's window while you play.")
    return f"{practice} {stay}".strip()


class Rating(Page):
    """Its answers end its session."""

    name, phase, rank = "rate", Phase.SESSIONS, 50
    comes_first = True  # A game is rated while it is fresh, even if an earlier one is to be redone.

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        questions = study.questions["session"]
        if questions and here.slot.rated and not study.settings.design.staircase:
            heading = _("How was it? (%(session)s)", session=session_label(here))
            yield cls.showing(heading, questions=questions, position=here.slot.position)

    def is_done(self, history: History) -> bool:
        return self.session_status(history) in (SessionStatus.DONE, SessionStatus.MISSING)

    def is_due(self, history: History) -> bool:
        return self.session_status(history) is SessionStatus.PLAYED


class Compare(Rating):
    """The question after a staircase's two games."""

    name = "compare"

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        if study.settings.design.staircase:
            yield cls.showing(
                session_label(here),
                questions=study.questions["session"],
                position=here.slot.position,
            )


class Questionnaire(Page):
    """A block's answers are stored at the position of its last session."""

    name, phase, rank = "questionnaire", Phase.CLOSING, 60

    @classmethod
    def of(cls, study: Study) -> Iterator[Step]:
        if questions := study.questions["end"]:
            yield cls.showing(_("Last questions"), questions=questions)

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        if here.closes_block and (questions := study.questions["block"]):
            heading = _(
                "About part %(number)s of %(count)s", number=here.slot.block, count=here.blocks
            )
            yield cls.showing(heading, questions=questions, position=here.slot.position)


class Rest(Page):
    name, phase, rank = "rest", Phase.SESSIONS, 10

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        if here.opens_block and (done := here.slot.block - 1):
            seconds = study.settings.design.rest_seconds
            text = _(
                "You have finished part %(number)s of %(count)s. Rest your hands and your eyes.",
                number=done,
                count=here.blocks,
            )
            yield cls(
                heading=_("Take a break"),
                texts=[text],
                position=here.slot.position,
                least_seconds=seconds,
                seconds=max(seconds, 10),
            )
