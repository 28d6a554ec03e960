"""Takes bots through the real workflow and engine, in virtual time."""

import secrets
from collections.abc import Generator
from functools import partial
from typing import NamedTuple

from drizzle.hosting import AnyJob, Launcher
from drizzle.match import Ending, Result
from study_app.design.joining.screening import Readings
from study_app.design.kinds.kind import BotsSeat
from study_app.design.statuses import Kind
from study_app.design.steps.check import Check
from study_app.design.steps.lobby import Lobby
from study_app.design.steps.pages import Compare, Page
from study_app.design.steps.play import Play
from study_app.design.steps.step import Step
from study_app.design.study import Study
from study_app.errors import StudyError
from study_app.simulation.felt import felt_in
from study_app.simulation.raters import Rater
from study_app.storage.database import Database
from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.people import enrolment
from study_app.workflow.playing import attempts, matches
from study_app.workflow.playing.launch import Launch
from study_app.workflow.playing.server_events import copy_to_seats
from study_app.workflow.procedure import progress, screening, visits
from study_app.workflow.together import lobby

_BATCH = 32  # the most bots whose next games are played side by side


class _Match(NamedTuple):
    seats: list[Launch]
    job: AnyJob | list[Result]  # or the results of one that needs no playing


class _Bot:
    def __init__(self, database: Database, study: Study, seed: int) -> None:
        self._database = database
        self._token = secrets.token_urlsafe()
        boxes = [item.column for item in study.settings.consent.items]
        participant_id = enrolment.enrol(
            database, study, self._token, Kind.SIMULATED, seed, ticked=boxes
        )
        assert participant_id is not None
        self.id = participant_id
        with database.read() as tx:
            self._key = f"{seed}/{tx.get_one(Participant, self.id).code}"
        self._rater = Rater(self._key)

    def seated(self, launch: Launch) -> BotsSeat:
        return BotsSeat(
            bot=self._key,
            skill=self._rater.skill,
            treatment=launch.treatment,
            spec=launch.spec,
            delay=launch.delay,
            folder=launch.folder,
            match_folder=launch.match_folder,
        )

    def fill_in_pages(self) -> Step:
        """Returns the first step that the bot cannot take alone: the lobby, a game or the end."""
        while True:
            with self._database.read() as tx:
                participant = tx.get_one(Participant, self.id)
                step = participant.next_step
                session = participant.session_at(step.position)
                felt, duration_s = felt_in(session) if session else ({}, 0)
                stairs = participant.plan.design.staircase
                comes_back = participant.visit + 1 if visits.is_due(participant) else None
            if comes_back:
                visits.begin(self._database, self.id, comes_back)
            elif isinstance(step, Check):  # Virtual time has no network of its own.
                screening.record_try(self._database, self.id, 0, Readings(rtt_ms=0))
            elif isinstance(step, Page):
                compared = {}
                if isinstance(step, Compare) and stairs and session and session.level_trial:
                    difference = float(session.condition[stairs.factor]) - stairs.reference
                    compared = self._rater.compares(difference, session.level_trial)
                answers = partial(
                    self._rater.answers, measured=felt, duration_s=duration_s, decided=compared
                )
                progress.submit_page(self._database, self._token, step.name, step.position, answers)
            else:
                return step


def _next_match(database: Database, party: list[_Bot]) -> _Match | None:
    """Take a party up to its next match, and ask for each seat of that."""
    step, *_ = [bot.fill_in_pages() for bot in party]
    while isinstance(step, Lobby):
        lobby.settle(database, [bot.id for bot in party])
        step, *_ = [bot.fill_in_pages() for bot in party]
    if not isinstance(step, Play):
        return None
    seated = []
    for bot in party:
        launch = matches.request(database, bot.id, step.position, virtual=True)
        if launch is None:  # The experimenter has just ended someone's part.
            return None
        seated.append((launch, bot))
    # A match's attempts are made in the order of its seats.
    seated.sort(key=lambda each: each[0].id)
    launches = [launch for launch, _ in seated]
    kind, game = launches[0].kind, launches[0].treatment.game
    if not kind.is_played_by_bots(game.name):
        return _Match(launches, [kind.passed_over(each.treatment) for each in launches])
    seats = [bot.seated(launch) for launch, bot in seated]
    return _Match(launches, kind.simulated(seats, database.folder.path))


def _store(database: Database, seats: list[Launch], results: list[Result]) -> None:
    copy_to_seats(seats[0].match_folder, {n: each.folder for n, each in enumerate(seats, 1)})
    attempts.record_seats(database, {e.id: one for e, one in zip(seats, results, strict=True)})
    if failed := [each for each in results if each.status != Ending.COMPLETED]:
        raise StudyError(f"A simulated game failed:\n{failed[0].detail}")


def simulate(
    database: Database, study: Study, count: int, seed: int, launcher: Launcher
) -> Generator[None, None, None]:
    """Yields once for each seat of each match. Bots that are cut short are marked abandoned."""
    seats = study.players
    batch = _BATCH // seats * seats
    for first in range(0, count, batch):
        bots = [_Bot(database, study, seed) for _ in range(min(batch, count - first))]
        together = [bots[at : at + seats] for at in range(0, len(bots), seats)]
        try:
            while due := [each for party in together if (each := _next_match(database, party))]:
                jobs = [job for _, job in due if not isinstance(job, list)]
                played = launcher.play_virtually(jobs)
                for launches, job in due:
                    _store(database, launches, job if isinstance(job, list) else next(played))
                    yield from [None] * len(launches)
        finally:
            for bot in bots:
                changes.abandon(database, bot.id)
