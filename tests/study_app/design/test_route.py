"""Looking at only the nearby steps must give what looking at them all gives."""

import random

from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import ParticipantStatus, SessionStatus
from study_app.design.steps.step import DONE, History, Seat
from tests.support.studies import write_study

PENDING, FINISHED = SessionStatus.PENDING, SessionStatus.DONE
DESIGN = """
[design]
block_by = "game"
repetitions = 3
[[questions.block]]
name = "how"
text = "How?"
type = "text"
"""


def test_the_next_step_and_the_progress_need_only_the_sessions_that_are_not_ordinary(folder):
    factors = "game = ['saucer-shoot', 'target-selection']\nlatency_ms = [0, 50]"
    write_study(folder, factors, DESIGN, practice_seconds=5)
    plan, chance = load_plan(folder), random.Random(0)
    for _ in range(300):
        seats = tuple(
            Seat(position, each.block, chance.random() < 0.7, each.condition["game"])
            for position, each in enumerate(plan.example, 1)
        )
        steps, reach = plan.steps_of(seats), chance.randint(0, len(seats))
        every = {
            at: chance.choices(list(SessionStatus), [1, 1, 12, 1])[0] for at in range(-1, reach)
        }
        every |= {at: PENDING if at > reach else FINISHED for at in range(reach, len(seats) + 1)}
        few = {
            at: s
            for at, s in every.items()
            if at in (-1, 0, reach) or (at < reach and s != FINISHED)
        }
        passed = {step.key for step in steps if chance.random() < 0.9}
        whole, short = (History(ParticipantStatus.ACTIVE, passed, s, seats) for s in (every, few))
        due = sorted(
            (step for step in steps if step.is_due(whole)), key=lambda s: not s.comes_first
        )
        done = sum(step.is_done(whole) for step in steps)
        assert plan.next_step(short) == (*due, DONE)[0]
        assert plan.fraction_done(short) == (1 + done) / (2 + len(steps))
