"""How a study misleads its participants, if it does, and what `check` says of all that they are told."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from study_app.design.factors import level_of
from study_app.design.plan import Plan
from study_app.design.study import Study
from study_app.design.treatment import Treatment


class Deception(NamedTuple):
    by_ping: bool = False
    by_notice: bool = False

    def __bool__(self) -> bool:
        return self.by_ping or self.by_notice


def is_ping_true(study: Study, treatment: Treatment) -> bool:
    """Whether the shown level is the round trip. A remote player's own comes on top of what is added."""
    network = treatment.network
    is_known = network.latency_is == "total" or not study.settings.check
    is_steady = not (network.trace or network.spike_ms)
    is_equal = treatment.told.shown_ping_ms == level_of(treatment, "latency_ms")
    return is_known and is_steady and is_equal


def empty_notices(treatment: Treatment) -> set[str]:
    """The factors of which it has a notice, and nothing else. A notice of any other may be true."""
    return dict(treatment.told.levels).keys() & dict(treatment.told.notices).keys()


def deception_in(study: Study, treatments: Iterable[Treatment]) -> Deception:
    met = list(treatments)
    return Deception(
        any(each.told.shown_ping_ms and not is_ping_true(study, each) for each in met),
        any(map(empty_notices, met)),
    )


def deception_of(plan: Plan) -> Deception:
    """In any of its games."""
    if not (plan.shows_ping or plan.design.notices):
        return Deception()
    practices = [each for each in plan.practices if each.game.session_seconds]
    return deception_in(plan.study, [*plan.treatments, *practices])


def told_notes(plan: Plan) -> Iterator[str]:
    empty = {name for each in plan.treatments for name in empty_notices(each)}
    for name, texts in (plan.design.notices or {}).items():
        silent = ", ".join(level for level, text in texts.items() if not text)
        yield (
            f"Notices: the text for the level of {name} comes before each session"
            + f", and {silent} has none" * bool(silent)
            + (". That factor changes nothing else." if name in empty else ".")
        )
    if plan.shows_ping:
        yield "Shown ping: it wavers round shown_ping_ms, whatever the real one is. At 0, none is shown."
        for kind in plan.study.kinds:
            if not (kind.in_browser or kind.draws_ping):
                yield (
                    f"  We cannot draw on {kind.name}, so the ping is on the participant's page "
                    "while the game runs. Keep that page in their view."
                )
    if found := deception_of(plan):
        how = ["a ping that is not the true one"] * found.by_ping
        how += [f"the notices of {' and '.join(sorted(empty))}"] * found.by_notice
        yield (
            f"Deception: this study misleads its participants with {' and with '.join(how)}. The "
            "last page debriefs whoever met that, however they end and whatever debrief.md says. "
            "Give your reasons in debrief.md."
        )
        yield "  Someone who just closes the page is not debriefed. The dashboard shows who was not."
        if plan.study.settings.recruitment and plan.study.settings.recruitment.redirect:
            yield "  Misled recruits stay on that page, and get a link in place of recruitment.redirect."
