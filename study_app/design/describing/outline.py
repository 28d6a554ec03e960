"""What `check` shows of a plan."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from study_app.design.compiling.bonus import bonus_notes
from study_app.design.compiling.impairments import impairment_notes
from study_app.design.describing.analysis import analysis_lines
from study_app.design.describing.branches import branch_lines
from study_app.design.describing.deception import told_notes
from study_app.design.describing.media import media_notes
from study_app.design.factors import Condition, show_condition
from study_app.design.joining.recruitment import as_list
from study_app.design.joining.screening import CheckTable
from study_app.design.plan import Plan
from study_app.design.schedule import Booking, written_conditions
from study_app.design.steps.pages import reading_seconds
from study_app.design.wording.numerals import in_full

_LISTED, _SHOWN_SESSIONS = 20, 200


def _in_words(condition: Condition) -> str:
    """As people type it: 15 and not 15.0, and `none` for no trace."""
    whole = {k: int(v) for k, v in condition.items() if isinstance(v, float) and v.is_integer()}
    return show_condition(condition | whole | {k: "none" for k, v in condition.items() if v == ""})


def longest_minutes(plan: Plan) -> int:
    """How long the study, or its longest visit, takes someone whose every game lasts to its limit."""
    texts = plan.study.texts
    outside_s = reading_seconds(texts["welcome"], texts["consent"], texts["debrief"])
    outside_s += reading_seconds(*(item.text for item in plan.study.settings.consent.items))
    return int((outside_s + plan.seconds) // 60) + 1


def _design(plan: Plan) -> Iterator[str]:
    design = plan.design
    if stairs := design.staircase:
        yield (
            f"Staircase: {stairs.factor} against {in_full(stairs.reference)}, from "
            f"{in_full(stairs.start)} in steps of {in_full(stairs.step)}, {stairs.rule}, "
            f"until {stairs.reversals} reversals or {stairs.most} comparisons"
        )
    else:
        times = Counter(map(plan.conditions.index, written_conditions(design)))
        yield f"Conditions: {len(times)}"
        for index, count in times.items():
            repeats = f"  ({count} times)" * (count > 1)
            yield f"  {index + 1:>3}  {_in_words(plan.conditions[index])}{repeats}"
    if design.between:
        who = "party" if plan.study.players > 1 else "newcomer"
        yield f"Groups: {len(plan.groups)}. Each {who} joins the least filled."
        for number, group in enumerate(plan.groups, 1):
            yield f"  {number:>3}  {_in_words(group.levels)}"
    if design.block_by:
        rest = f"a rest of at least {in_full(design.rest_seconds)} s" if design.rest_seconds else ""
        counts = dict.fromkeys(str(len(group.blocks)) for group in plan.groups)
        yield (
            f"Blocks: {' or '.join(counts)}, one for each level of {design.block_by}, "
            f"with {rest or 'a rest of any length'} between them"
        )
    if design.trials > 1:
        yield f"Trials: {design.trials} games in each session"
    if design.rate == "once":
        yield "Ratings: one for each condition, after one of its sessions, chosen at random"


def _visits(plan: Plan) -> Iterator[str]:
    design = plan.design
    gap = (
        f"at least {in_full(design.visit_gap_hours)} h"
        if design.visit_gap_hours
        else "no least time"
    )
    yield f"Visits: {design.visits}, with {gap} between two. Each has all of a participant's conditions."
    later = dict.fromkeys(step.name for step in plan.visits[-1] if not step.closes)
    yield f"  Each later one has the steps {', '.join(later)}. The debrief comes when they end."
    if plan.groups[0].sequences > 1:
        moved = (
            plan.groups[0].in_visit(0, number + 1) or 0 for number in range(design.visit_count)
        )
        yield (
            "  Each is balanced by itself. Whoever begins with sequence 1 gets "
            f"{', '.join(str(each + 1) for each in moved)}."
        )


def _company(plan: Plan) -> Iterator[str]:
    players, lobby = plan.study.players, plan.study.lobby
    yield (
        f"Players: {players} in each party. People wait for one for up to "
        f"{in_full(lobby.wait_minutes)} min, and for a member who has gone for "
        f"{in_full(lobby.rejoin_seconds)} s."
    )
    parties = plan.balance // players
    yield f"Balanced at: every {plan.balance} people, who make {parties} part{'ies' if parties > 1 else 'y'}"
    if not plan.other_factors:
        return
    rest = "the other" if players == 2 else "each of the others"
    yield f"Sides: one seat meets each condition as it is written, and {rest} its reverse."
    seats = plan.by_seat([each.condition for each in plan.example], 0)
    met = [Counter(map(plan.conditions.index, each)) for each in seats]
    if plan.keeps_sides:
        yield "  Each person keeps their side throughout."
    elif any(each != met[0] for each in met):
        yield (
            "  The seats take turns, but not everyone meets each side equally often. They would if "
            f"design.repetitions were a multiple of {players}."
        )


def _bots(plan: Plan) -> Iterator[str]:
    study = plan.study
    if study.fills_seats:
        yield (
            "Bots: when someone's wait is over, those who wait play with a bot in each empty seat. "
            "The lobby says that this can happen. Such parties are balanced and analysed apart."
        )
    else:
        yield "Bots: each person plays with a bot, which has seat 2, and waits for nobody."
    level = "its seat's latency_ms" if study.fills_seats else "other_latency_ms"
    level = level if plan.other_factors else "the person's latency_ms"
    yield f"  A bot gets {level}, and no other impairment. The last page tells whoever met one."
    if study.settings.recruitment and study.settings.recruitment.redirect:
        yield "  So recruits stay on that page, and get a link in place of recruitment.redirect."


def _in_numbers(plan: Plan, bookings: list[Booking]) -> str:
    """The conditions by their numbers, with a bar between blocks."""
    blocks = (
        " ".join(f"{plan.conditions.index(each.condition) + 1:>2}" for each in block)
        for _, block in groupby(bookings[:_SHOWN_SESSIONS], lambda each: each.block)
    )
    return " | ".join(blocks) + " ..." * (len(bookings) > _SHOWN_SESSIONS)


def _orders(plan: Plan) -> Iterator[str]:
    group = plan.groups[0]
    whose = ", in group 1" if plan.design.between else ""
    if group.sequences:
        yield (
            f"Orders: {group.sequences} {plan.order.name.capitalize()} sequences{whose}, "
            f"balanced at every {plan.balance} participants"
        )
        for sequence in range(min(group.sequences, _LISTED)):
            yield f"  {sequence + 1:>3}  {_in_numbers(plan, group.example(sequence))}"
        if group.sequences > _LISTED:
            yield f"  and {group.sequences - _LISTED} more"
    elif not plan.order.adaptive:
        yield f"Orders: {plan.order.summary}"
        yield f"  For example{whose}: {_in_numbers(plan, group.example())}"
    if plan.design.between and not group.sequences:
        yield f"Balance: the groups are equal at every {plan.balance} participants"
    if wanted := plan.design.participants:
        balanced = math.ceil(wanted / plan.balance) * plan.balance
        yield f"Participants: enrolment closes at {wanted}." + (
            f" That leaves the design unbalanced. {balanced} would balance it."
            if balanced != wanted
            else ""
        )


def _needs(plan: Plan, check: CheckTable) -> str:
    devices, network = plan.study.devices, plan.study.settings.network
    needs = {
        "a keyboard": check.asks_for_keys(devices),
        "a mouse": check.mouse,
        "sound": check.sound,
        f"{in_full(check.min_frame_rate_fps)} frames a second": check.min_frame_rate_fps,
        f"a round trip of at most {in_full(check.max_rtt_ms)} ms": plan.needs_server,
    }
    *first, last = [need for need, is_asked in needs.items() if is_asked] or ["any browser"]
    listed = f"{', '.join(first)} and {last}." if first else f"{last}."
    return listed + f" Conditions are {network.latency} latency." * plan.needs_server


def outline(plan: Plan) -> Iterator[str]:
    study = plan.study
    for kind in study.kinds:
        yield from kind.outline(study.settings, plan.practices[0])
    yield from _design(plan)
    yield from impairment_notes(plan)
    if any(each.compensation.latency_exposure for each in plan.treatments):
        yield (
            "Blinding: latency_exposure shows participants their round trip, which unblinds them. "
            "What they read may change their ratings, in later sessions too."
        )
    yield from told_notes(plan)
    yield from _orders(plan)
    if plan.design.visits:
        yield from _visits(plan)
    if study.players > 1:
        yield from _company(plan)
    if study.seats_bots:
        yield from _bots(plan)
    yield f"Steps: {', '.join(dict.fromkeys(step.name for step in plan.steps))}"
    if recruitment := study.settings.recruitment:
        code, url = recruitment.completion_code, recruitment.completion_url
        ends = "".join(as_list(code or url)[:1]) or "no code and no link."
        # `check` lists each visit's, for which it needs the study's folder.
        gets = "" if plan.design.visits and (code or url) else f" Those who finish get {ends}"
        yield f"Recruitment: the link must end in ?{recruitment.parameter}=ID.{gets}"
        if study.players > 1 and not (recruitment.unmatched_code or recruitment.unmatched_url):
            who = "leave their party" if study.fills_seats else "wait in vain"
            yield (
                f"Unmatched: those who {who} are told to ask you for their pay. Give them a "
                "recruitment.unmatched_code or unmatched_url."
            )
        if not study.settings.contact:
            yield 'Contact: none. Add a line such as contact = "lab@example.org" to the top of the file.'
    yield from bonus_notes(study)
    if check := study.settings.check:
        yield f"Check: {_needs(plan, check)}"
    for stage, questions in study.reported.items():
        if stage != "block" or questions:
            yield f"Questions, {stage}: {', '.join(each.name for each in questions) or 'none'}"
    yield from media_notes(study)
    yield from branch_lines(plan)
    if checks := study.attention_checks:
        yield f"Attention checks: {', '.join(checks)}"
    if items := study.settings.consent.items:
        boxes = (each.column + " (optional)" * (not each.required) for each in items)
        yield f"Consent: {', '.join(boxes)}"
    yield from analysis_lines(plan)
    count, games = plan.session_count, plan.design.games_a_session
    what = (
        f"up to {count} comparisons"
        if plan.order.adaptive
        else f"{count} session{'s' * (count > 1)}"
    )
    what += f" of {games} games" * (games > 1)
    each_visit = f", in each of {plan.design.visits} visits" * bool(plan.design.visits)
    yield f"Time: {what}, in up to {longest_minutes(plan)} minutes{each_visit}"
