"""How people came to play together, what each seat met, and how the statistics count them."""

from collections.abc import Iterator
from statistics import median

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.inference.parties import among_unlike_others
from study_app.analysis.report.methods.topic import Detail
from study_app.analysis.report.text import fixed, symbol
from study_app.analysis.study.data import StudyData
from study_app.design.factors import OTHERS
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import count, either, listed


def _time(seconds: float) -> str:
    return f"{fixed(seconds, 0)} s" if seconds < 120 else f"{fixed(seconds / 60, 1)} min"


def matching(data: StudyData) -> Iterator[str]:
    found, players = data.matching, data.study.players
    if players == 1:
        return
    lobbies = [plan.study.lobby for plan in data.plans]
    how = "in the order of their arrival"
    if found.by_hand == found.formed > 0:
        how = "by the experimenter, by hand"
    elif found.by_hand:
        how += f", but for {count(found.by_hand, 'party', 'parties')} that the experimenter made by hand"
    yield f"People were put into parties of {players} {how}."
    yield Detail(
        f"After the instructions, people waited in a lobby for at most "
        f"{either(in_full(each.wait_minutes) for each in lobbies)} min."
    )
    if waits := found.waits_s:
        yield Detail(
            f"Those who got a party had waited for a median of {_time(median(waits))} "
            f"(range {_time(min(waits))} to {_time(max(waits))})."
        )
    fills = found.with_bots or any(each.fill == "bot" for each in lobbies)
    if fills:
        yield (
            "When someone's wait in the lobby was over, those who were waiting made a party with a bot "
            f"in each empty seat, as they had been told. Of the {count(found.formed, 'party', 'parties')}, "
            f"{found.with_bots or 'none'} had a bot."
        )
    if found.in_vain or not fills:
        yield Detail(f"Of all who came to the lobby, {found.in_vain or 'none'} waited in vain.")
    if found.formed:
        yield Detail(
            "A party broke up if it lost a member before its last game. It waited up to "
            f"{either(in_full(each.rejoin_seconds) for each in lobbies)} s for one who had gone."
        )
        formed = count(found.formed, "party", "parties")
        yield f"Of the {formed} formed, {found.broke_up or 'none'} broke up."


def seats(data: StudyData) -> Iterator[str]:
    bots = max((row.get("bots") or 0 for row in data.sessions), default=0)
    if data.study.players > 1:
        yield from _sides(data, data.study.players - bots)
    if bots:
        yield from _bots(data, bots)


def _bots(data: StudyData, bots: int) -> Iterator[str]:
    which = "a bot, which was a program" if bots == 1 else f"{bots} bots, which were programs"
    yield f"Each participant analysed played with {which} in the game's server."
    for task in (each.task for each in data.study.games.values()):
        if task.server and task.server.has_bot:
            yield (
                f"The bot of {task.title} played as a simulated person of average skill, who saw only "
                "what its seat's screen would have shown."
            )
    if data.plans[0].other_factors and data.study.seats == 2:
        yield "The other's latency was the bot's."
        yield Detail("The bot's latency was steady, and it had no other impairment.")
    else:
        whose = "its seat's" if data.plans[0].other_factors else "the participant's"
        yield Detail(f"A bot had {whose} level of latency, held steady, and no other impairment.")
    yield "The last page told participants that they had played with a bot."


def _sides(data: StudyData, people: int) -> Iterator[str]:
    plan, players = data.plans[0], data.study.players
    if people > 1:
        yield f"The {people} members of a party played every game together, and so shared one order."
        yield Detail("Each member of a party kept one seat, and answered the questions alone.")
    if not plan.other_factors:
        yield "All seats of a match had the same condition." * (people == players)
        return
    nouns = listed(
        data.labels(OTHERS[each]).noun.removeprefix("own ") for each in plan.other_factors
    )
    yield f"The seats could differ in {nouns}, and each condition is named as a player met it."
    if players == 2:
        yield Detail("In a match, one player's condition was the reverse of the other's.")
    else:
        yield (
            "In an unequal match, one seat was singled out, and the rest shared the other level. For "
            "those, the others' level is that of the one who was singled out."
        )
    if plan.keeps_sides:
        yield "Each person kept one side throughout."
    else:
        yield Detail(
            "The seats took the sides of unequal conditions in turn, as far as their number allowed."
        )


def as_units(analysis: Analysis) -> Iterator[str]:
    dataset = analysis.dataset
    if dataset.party_of:
        yield from _by_party(analysis)
    if unlike := int(among_unlike_others(dataset.rows, dataset.sizes).sum()):
        yield Detail(
            "In an unequal match, those who were not singled out had others who differed among "
            "themselves. Where a singled-out seat also met their condition, their values were left out "
            f"of it, which were {unlike:,} of the {count(len(dataset.rows.subject), 'row')}."
        )


def _by_party(analysis: Analysis) -> Iterator[str]:
    yield (
        "Those who play together are not independent, so the party was the unit of every test, "
        "interval and curve."
    )
    yield Detail("A party's value in a condition was the mean of its members' values there.")
    if any(each.outcome.tie for each in analysis.tested):
        yield Detail(
            "An outcome whose values had the same sum in every match, or were the same for all its "
            "players, was averaged over matches. An effect or a comparison that then repeats another "
            "was tested only once."
        )
    if any(each.layout.is_contest and each.effects for each in analysis.tested):
        yield Detail(
            "Where each party's result for a zero-sum outcome fell one of just two ways, as one win or "
            f"loss does, {symbol('p')} was never taken to be less than the exact binomial test's."
        )
        yield Detail(
            "Comparisons of a zero-sum outcome also had to pass Hall's correction for skew."
            * bool(analysis.dataset.sizes.max() > 2)
        )
