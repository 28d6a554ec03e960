"""Steps in which a game is played."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from study_app.design.lessons import lessons_of, teaches_between_sessions
from study_app.design.statuses import SessionStatus
from study_app.design.steps.step import History, Phase, Step, Surroundings
from study_app.design.study import Study
from study_app.design.wording.words import _

# A practice is stored as a session at this position. In a study of several lessons, the second's
# is at -1, the third's at -2, and so on. Those of each later visit go on down from there.
PRACTICE = 0
_AROUND_A_GAME_S = 6  # starting it, and its last banner


def session_label(here: Surroundings) -> str:
    """Such as "Session 3/10". Nobody is told how long a staircase will be."""
    if here.sessions is None:
        return _("Pair %(number)s", number=here.number)
    return _("Session %(number)s/%(count)s", number=here.number, count=here.sessions)


@dataclass(frozen=True, kw_only=True)
class Play(Step):
    """All the trials of one session."""

    name = "play"
    phase = Phase.SESSIONS
    rank = 45

    position: int = PRACTICE
    heading: str
    in_frame: bool = False  # whether the page itself runs the game

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        game = study.game(here.slot.game)
        each_s = study.settings.game.countdown_seconds + game.session_seconds + _AROUND_A_GAME_S
        yield cls(
            position=here.slot.position,
            heading=session_label(here),
            seconds=each_s * study.settings.design.games_a_session,
            in_frame=study.kind(game).in_frame,
        )

    def is_done(self, history: History) -> bool:
        return self.session_status(history) not in (None, SessionStatus.PENDING)


def with_chained_games(steps: Iterable[Step], study: Study, gap_s: float) -> Iterator[Step]:
    """The same steps, in whose estimates each chained game has `gap_s` in place of the usual waits."""
    saved_s = study.settings.game.countdown_seconds + _AROUND_A_GAME_S - gap_s
    after_a_game = False
    for step in steps:
        is_game = type(step) is Play
        chained = study.settings.design.games_a_session - (not after_a_game) if is_game else 0
        yield replace(step, seconds=step.seconds - chained * saved_s) if chained else step
        after_a_game = is_game


class Practice(Play):
    """With several games or modes, each one's practice comes before its first session."""

    name, phase, rank = "practice", Phase.OPENING, 40

    @classmethod
    def of(cls, study: Study) -> Iterator[Step]:
        if not teaches_between_sessions(study):
            yield from cls._of_lesson(study, 0)

    @classmethod
    def around(cls, study: Study, here: Surroundings) -> Iterator[Step]:
        if here.opens_lesson is not None:
            for step in cls._of_lesson(study, here.opens_lesson):
                yield from step.in_visit(study, here.slot.visit)

    def in_visit(self, study: Study, visit: int) -> Iterator[Step]:
        """Each visit has one, or its first session would be the only one without a warm-up."""
        yield replace(self, position=self.position - (visit - 1) * len(lessons_of(study)))

    @classmethod
    def _of_lesson(cls, study: Study, number: int) -> Iterator[Step]:
        game = lessons_of(study)[number].game
        if game.practice_seconds:
            waiting_s = study.settings.game.countdown_seconds + _AROUND_A_GAME_S
            yield cls(
                position=PRACTICE - number,
                heading=_("Practice"),
                seconds=game.practice_seconds + waiting_s,
                in_frame=study.kind(game).in_frame,
            )
