"""What a participant is told of the session that comes next. It depends on the condition."""

from collections.abc import Iterator

from study_app.design.statuses import SessionStatus
from study_app.design.steps.pages import Page
from study_app.design.steps.play import Play, session_label
from study_app.design.steps.step import History, Phase, Step, Surroundings
from study_app.design.study import Study


class Notice(Page):
    """It comes after any instructions and practice, so that it is the last thing read before play."""

    name, phase, rank = "notice", Phase.SESSIONS, 42

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        if texts := here.slot.notices:
            yield cls.showing(session_label(here), *texts, position=here.slot.position)

    @property
    def dashboard_name(self) -> str:
        """Some conditions may have none, so its own name would unblind the experimenter."""
        return Play.name

    def is_done(self, history: History) -> bool:
        """A redo that is undone leaves nothing to give notice of."""
        is_played = self.session_status(history) not in (None, SessionStatus.PENDING)
        return is_played or super().is_done(history)
