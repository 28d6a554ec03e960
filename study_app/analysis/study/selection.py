"""Whose data a report analyses. The methods text is written from the same rules.

A *pool* is a group of participants who met the same treatments, as `Plan.pool` has it. Only one pool is
analysed, and only answers to the same wording of a question are put together. Everyone else is named,
with the reason. A party is analysed whole or not at all, because a part of one is another kind of unit.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec

from study_app.analysis.flow import Cause, ParticipantFlow
from study_app.analysis.study.exclusions import inattentive, without_sessions
from study_app.design.analysis_plan import ExcludeTable
from study_app.design.hypotheses.exclusion import flags_in_words
from study_app.design.plan import Plan
from study_app.design.questions.question import Question, Stage
from study_app.design.reading.values import show
from study_app.design.statuses import AttemptStatus, ParticipantStatus
from study_app.design.study import Study
from study_app.storage.models import Participant
from study_app.workflow.experimenter.versions import MIXED_JITTER, plan_as_met
from study_app.workflow.procedure.debriefing import (
    answered_after_debrief,
    debriefed_at,
    is_after_debrief,
)

KeyT = TypeVar("KeyT", bound=Hashable)

EXCLUDED = "excluded by the experimenter"
WHY_NOT_FINISHED = {
    ParticipantStatus.WITHDRAWN: "withdrew",
    ParticipantStatus.SCREENED_OUT: "did not pass the check of their computer",
    ParticipantStatus.STOPPED: "stopped because their games kept failing",
    ParticipantStatus.UNMATCHED: "had nobody to play with",
    ParticipantStatus.ABANDONED: "abandoned the study",
    ParticipantStatus.ACTIVE: "has not finished",
}


class Rule(NamedTuple):
    kept: str  # It completes the sentence "We analysed the participants who ...".
    objections: Callable[[Sequence[Participant]], dict[str, str]]  # by code, why each is left out
    cause: Cause | None = None  # where the flow counts them, if they had finished


def _stopped_by(person: Participant) -> Cause | None:
    """What kept them from finishing, if anything did."""
    if person.status is ParticipantStatus.WITHDRAWN:
        return Cause.ERASED if person.erased else Cause.DATA_KEPT
    if person.visits_done:
        return None  # To drop whoever did not come back would leave those who liked it best.
    if person.status is ParticipantStatus.UNMATCHED and person.party:
        return Cause.LEFT_PARTY if person.left_party_at else Cause.LOST_PARTY
    is_excluded = person.exclusion_reason is not None
    return {
        ParticipantStatus.SCREENED_OUT: (
            Cause.INELIGIBLE if person.ruled_out_by else Cause.FAILED_CHECK
        ),
        ParticipantStatus.STOPPED: Cause.STOPPED,
        ParticipantStatus.UNMATCHED: Cause.UNMATCHED,
        ParticipantStatus.ABANDONED: Cause.ABANDONED,
        ParticipantStatus.ACTIVE: Cause.EXCLUDED_UNDER_WAY if is_excluded else Cause.UNDER_WAY,
    }.get(person.status)


def _why_unfinished(person: Participant) -> str | None:
    if not (cause := _stopped_by(person)):
        return None
    return {
        Cause.INELIGIBLE: f"did not meet the criteria: {', '.join(person.ruled_out_by or ())}",
        Cause.UNMATCHED: "waited in vain for other players",
        Cause.LEFT_PARTY: "left their party",
        Cause.LOST_PARTY: "lost their party",
    }.get(cause, WHY_NOT_FINISHED[person.status])


def _unfinished(people: Sequence[Participant]) -> dict[str, str]:
    """Someone who was also excluded is named for that, unless they withdrew."""
    return {
        each.code: why
        for each in people
        if (why := _why_unfinished(each))
        and (each.exclusion_reason is None or each.status is ParticipantStatus.WITHDRAWN)
    }


def _excluded(people: Sequence[Participant]) -> dict[str, str]:
    """The experimenter's reason is a private note, so it is not given."""
    return {each.code: EXCLUDED for each in people if each.exclusion_reason is not None}


def _outside_the_largest_pool(people: Sequence[Participant]) -> dict[str, str]:
    plans = {each.code: plan_as_met(each) for each in people}
    mixed = [code for code, plan in plans.items() if plan.study.jitter_version == MIXED_JITTER]
    found = dict.fromkeys(mixed, "they met both versions of jitter")
    plans = {code: plan for code, plan in plans.items() if code not in mixed}
    if plans:
        largest = commonest([plan.pool for plan in plans.values()])
        inside = [code for code, plan in plans.items() if plan.pool == largest]
        usual = _planned(plans[inside[-1]])
        others = (code for code, plan in plans.items() if plan.pool != largest)
        found |= {code: _differences(_planned(plans[code]), usual) for code in others}
        found |= _ran_otherwise([each for each in people if each.code not in found])
    return {code: f"played under other settings: {how}" for code, how in found.items()}


def _ran_otherwise(people: Sequence[Participant]) -> dict[str, str]:
    """Those of one pool whose games did not run as most did. A plan leaves three things open: the
    rules of an installed game, which back end is the system's, and whether time was virtual.

    Each game is taken by itself, because groups may play different ones.
    """
    by_game: dict[str, dict[str, set[tuple[str, str]]]] = defaultdict(lambda: defaultdict(set))
    for person in people:
        attempts = (each for session in person.ordered_sessions for each in session.attempts)
        for attempt in (each for each in attempts if each.status is AttemptStatus.COMPLETED):
            game = attempt.treatment.game
            ran = {
                "game.rules_version": game.rules_version,
                "network.backend": attempt.treatment.network.backend,
                "virtual time": attempt.was_virtual,
            }
            by_game[game.name][person.code] |= {
                (k, show(v)) for k, v in ran.items() if v is not None
            }
    found: dict[str, str] = {}
    for own in by_game.values():
        usual = commonest([frozenset(each) for each in own.values()])
        found |= {code: _differences(each, usual) for code, each in own.items() if each != usual}
    return found


def _bots_met(person: Participant) -> int:
    """Those in empty seats. A bot that everyone meets is part of the treatment, and so of the pool."""
    return person.party.bots if person.party else 0


def _with_bots(people: Sequence[Participant]) -> dict[str, str]:
    """Those with the fewest stay, which is none wherever people met people."""
    bots = {each.code: _bots_met(each) for each in people}
    fewest = min(bots.values(), default=0)
    why = "played with more bots than the others" if fewest else "played with a bot"
    return {code: why for code, count in bots.items() if count > fewest}


def _in_part_of_a_party(people: Sequence[Participant]) -> dict[str, str]:
    """The seats are counted, because someone who was erased is no longer a member."""
    present = Counter(each.party_id for each in people)
    return {
        each.code: "played in a party of which a member is left out"
        for each in people
        if present[each.party_id] < each.party_size
    }


def _knew_too_much(people: Sequence[Participant]) -> dict[str, str]:
    """Others lose just those sessions. A staircase's threshold rests on all of its comparisons."""
    found = {}
    for person in filter(debriefed_at, people):
        late = [is_after_debrief(each) for each in person.ordered_sessions if each.completed]
        if any(late) and (all(late) or person.plan.design.staircase):
            found[person.code] = "played after the debrief"
    return found


def rules(people: Sequence[Participant], planned: ExcludeTable) -> Iterator[Rule]:
    """Those that can bear on these people."""
    has_visits = any(each.plan.design.visits for each in people)
    yield Rule("finished their first visit" if has_visits else "finished the study", _unfinished)
    yield Rule("were not excluded by the experimenter", _excluded, Cause.EXCLUDED)
    if _knew_too_much(people):
        yield Rule("played before they were debriefed", _knew_too_much, Cause.DEBRIEFED)
    if len({_bots_met(each) for each in people if each.status not in WHY_NOT_FINISHED}) > 1:
        yield Rule("had the fewest bots among their fellow players", _with_bots, Cause.BOTS)
    yield Rule(
        "played with the same conditions, game and apparatus", _outside_the_largest_pool, Cause.POOL
    )
    if most := planned.attention_failures:
        kept = (
            "failed no attention check"
            if most == 1
            else f"failed fewer than {most} attention checks"
        )
        yield Rule(kept, partial(inattentive, planned), Cause.INATTENTIVE)
    if planned.flags:
        is_staircase = any(each.plan.design.staircase for each in people)
        kept = "had no comparison" if is_staircase else "had a session that was not"
        yield Rule(
            f"{kept} {flags_in_words(planned.flags)}",
            partial(without_sessions, planned),
            Cause.FLAGGED,
        )
    if any(each.study.players > 1 for each in people):
        yield Rule("had only such people in their party", _in_part_of_a_party, Cause.PARTY)


def select(
    people: Sequence[Participant], planned: ExcludeTable, declined: int
) -> tuple[Sequence[Participant], dict[str, str], ParticipantFlow]:
    """Those who are analysed, by code why each of the others is not, and the counts of both."""
    fates = {each.code: _stopped_by(each) for each in people}
    left_out: dict[str, str] = {}
    for rule in list(rules(people, planned)):
        found = rule.objections(people)
        left_out |= found
        fates |= {code: fates[code] or rule.cause for code in found}
        people = [each for each in people if each.code not in left_out]
    return people, left_out, ParticipantFlow.of([*fates.values(), *[Cause.DECLINED] * declined])


class Wording(NamedTuple):
    stage: Stage
    question: Question  # in the wording that most were asked
    others: dict[str, str]  # by code, why someone's answers to it are left out


def wordings(people: Sequence[Participant]) -> list[Wording]:
    """Each question that any of these people was asked, and each score. Attention checks are not."""
    asked: dict[str, dict[str, tuple[Stage, Question]]] = defaultdict(dict)
    for person in people:
        for stage, questions in person.study.reported.items():
            for question in questions:
                if not question.is_check:
                    asked[question.name][person.code] = stage, question
    found, studies = [], {each.code: each.study for each in people}
    late = {each.code: answered_after_debrief(each) for each in people if debriefed_at(each)}
    for by_code in asked.values():
        keys = {code: _wording_key(*each, studies[code]) for code, each in by_code.items()}
        usual = commonest(list(keys.values()))
        others = {
            each.code: "was asked it in other words, on another scale or on another page"
            if each.code in keys
            else "was not asked it"
            for each in people
            if keys.get(each.code) != usual
        }
        stage, question = next(v for k, v in by_code.items() if k not in others)
        for code, names in late.items() if stage != "session" else ():
            if any(each.name in names for each in question.parts):
                others.setdefault(code, "answered it after the debrief")
        found.append(Wording(stage, question, others))
    return found


def _wording_key(stage: Stage, question: Question, study: Study) -> bytes:
    return msgspec.json.encode((stage, study.wording_of(question)))


def with_another_practice(people: Sequence[Participant]) -> set[str]:
    """Than most had. Its length is no part of a pool, but changes what its score means."""
    own = {each.code: each.plan.practices[0].identity() for each in people}
    usual = commonest(list(own.values())) if own else None
    return {code for code, practice in own.items() if practice != usual}


def commonest(keys: Sequence[KeyT]) -> KeyT:
    """A tie goes to the key that came last, which is that of the study as it now runs."""
    return Counter(reversed(keys)).most_common(1)[0][0]


def _planned(plan: Plan) -> set[tuple[str, str]]:
    """Each path that its pool goes by, with each value that it takes."""
    pairs = [pair for each in plan.treatments for pair in each.values().items()]
    pairs += [(f"design.{key}", value) for key, value in plan.pooled_keys.items()]
    return {(path, show(value)) for path, value in pairs if value is not None}


def _differences(theirs: Set[tuple[str, str]], usual: Set[tuple[str, str]]) -> str:
    def listed(path: str, pairs: Iterable[tuple[str, str]]) -> str:
        values = sorted((value for key, value in pairs if key == path), key=lambda x: (len(x), x))
        return ", ".join(values or ["not set"])

    differences = [
        f"{path} was {listed(path, theirs)} and not {listed(path, usual)}"
        for path in sorted({path for path, _ in theirs ^ usual})
    ]
    return "; ".join(differences) or "the same levels were combined in other ways"
