"""What the methods can say depends on who ran the game: our software, or the lab."""

from collections.abc import Collection, Iterator

from drizzle.browser_games import NOT_PLAYED
from drizzle.compensation import Compensation
from drizzle.local import LOCAL_IMPAIRMENTS
from drizzle.network import NETWORK_IMPAIRMENTS
from study_app.analysis.report.methods.local import impairment_sentences
from study_app.analysis.report.methods.topic import Detail
from study_app.analysis.report.text import gap
from study_app.analysis.study.data import StudyData
from study_app.design.compiling.impairments import uses
from study_app.design.describing.deception import is_ping_true
from study_app.design.describing.hypotheses import factor_noun
from study_app.design.factors import FACTORS, OTHERS
from study_app.design.kinds import kind_of
from study_app.design.kinds.kind import GameKind
from study_app.design.labels import game_title
from study_app.design.statuses import Kind
from study_app.design.treatment import BUILT_IN
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import either, listed
from study_app.storage.models import VIRTUAL_BACKEND

_BACKENDS = {
    "relay": "a relay that held back each message",
    "netem": "Linux's netem, which held back each packet",
    "divert": "a packet filter that held back each packet",
    VIRTUAL_BACKEND: "a simulation in virtual time",
}
_OF_NETWORK = {name for name, each in FACTORS.items() if each.part == "network"}
_UNSEEN = _OF_NETWORK | {
    *("input_lag_ms", "audio_lag_ms", "time_delay_ms", "aim_assist"),
    *("time_warp", "warp_limit_ms", "warp_adaptive", "warp_min_ms", "warp_max_ms"),
}


def _techniques(used: Collection[Compensation]) -> Iterator[str]:
    """What a reader cannot tell from the name of a factor."""
    if any(each.time_warp for each in used):
        yield (
            "With time warp, the server rolled the game back to apply each input at the frame "
            "that the player had seen."
        )
    if any(each.attribute_scaling for each in used):
        yield (
            "Attribute scaling divided the targets' speed by 1 + s r / 800, where s is its strength "
            "and r the measured round trip in ms, up to 800."
        )
    if any(each.latency_exposure for each in used):
        yield "Latency exposure showed players their measured round trip during play."
    if any(each.latency_concealment for each in used):
        yield (
            "With latency concealment, the client answered each press at once by lighting a border "
            "round the picture and, if sound was on, with a click."
        )


def _how_simulated(data: StudyData, kind: GameKind, have_played: bool) -> Iterator[str]:
    """Bots have no browser. Those of `rehearse` pass over every web game."""
    games = {
        game_title(game): have_played and kind.is_played_by_bots(game.name)
        for plan in data.plans
        for game in plan.study.games.values()
        if plan.study.kind(game) is kind
    }
    if played := [title for title, is_played in games.items() if is_played]:
        yield f"Bots played {listed(played)} in virtual time, on the code that a browser runs."
    if passed := [title for title, is_played in games.items() if not is_played]:
        yield f"Bots did not play {listed(passed)}, so there are no scores."
        yield "Any ratings are of the conditions."


def _check(data: StudyData, is_networked: bool) -> Iterator[str]:
    if not (checks := [each for plan in data.plans if (each := plan.study.settings.check)]):
        return
    who = "Participants" if len(checks) == len(data.plans) else "Some participants"
    is_added = data.treatment.network.latency_is == "added"
    own = (
        f" and a round trip of their own of at most {either(in_full(c.max_rtt_ms) for c in checks)} ms, "
        "which was measured before each game and "
        f"{'came on top of' if is_added else 'counted towards'} the condition"
    )
    rates = either(in_full(each.min_frame_rate_fps) for each in checks)
    yield f"{who} needed {rates} frames a second{own * is_networked}."
    if listening := sum(bool(each.sound) for each in checks):
        who = "Participants" if listening == len(data.plans) else "Some participants"
        yield Detail(f"{who} had to count two groups of beeps, to show that their sound was on.")


class RunByUs:
    def __init__(self, data: StudyData) -> None:
        self.data, self.plan = data, data.plans[0]
        self.varied = [name for name, levels in self.plan.levels.items() if len(levels) > 1]

    def nouns(self, names: list[str]) -> str:
        return listed(self.data.labels(name).noun for name in names)

    def apparatus(self) -> Iterator[str]:
        data = self.data
        treatments = [each for plan in data.plans for each in plan.treatments]
        kinds = sorted({kind_of(each) for each in treatments}, key=lambda kind: kind.rank)
        games = "each game" if len(data.study.games) > 1 else "the game"
        games, modes = "the other games" if kinds[1:] else games, self.plan.streaming_modes
        have_played = any(row["end_reason"] != NOT_PLAYED for row in data.played)
        for kind in kinds:
            if kind.in_frame and data.kind is Kind.SIMULATED:
                yield from _how_simulated(data, kind, have_played)
            else:
                yield kind.how_run.format(games=games, modes=either(modes))
        ran = [row["backend"] or "" for row in data.played if row["rtt_p50_ms"] is not None]
        backends = [words for name, words in _BACKENDS.items() if any(name in e for e in ran)]
        used = uses(self.plan)
        if backends and not any(each.adds_latency and used[each] for each in NETWORK_IMPAIRMENTS):
            yield "No network latency was added."
        elif backends:
            is_even = all(each.network.upstream_share == 0.5 for each in treatments)
            yield (
                f"Latency was added as round-trip time{', half in each direction,' * is_even} by "
                f"{either(backends)}."
            )
            yield from (kind.how_measured for kind in kinds if have_played or not kind.in_frame)
        yield from impairment_sentences(data, (*NETWORK_IMPAIRMENTS, *LOCAL_IMPAIRMENTS))
        techniques = list(_techniques({each.compensation for each in treatments}))
        tasks = listed(e.task.title for e in data.study.games.values() if e.task.option_facts)
        if techniques and tasks:
            yield f"The following techniques were not those of {tasks}, but of the Drizzle engine."
        yield from techniques
        yield from _check(data, any(kind.networked for kind in kinds))

    def practice(self) -> str:
        """It ends "They had up to 15 s of practice"."""
        return "without added latency"

    def blinding(self) -> Iterator[str]:
        """Only what is felt, and never seen, is claimed to be blind. A game's own option may be either."""
        plan, varied = self.plan, self.varied
        options = {name for each in plan.treatments for name in each.game.options}
        hidden = [e for e in varied if OTHERS.get(e, e) in _UNSEEN and e not in options]
        hidden += [name for name in varied if name in plan.study.netcode_options]
        hidden = [name for name in hidden if name not in plan.design.noticed]
        is_exposed = any(each.compensation.latency_exposure for each in plan.treatments)
        is_exposed |= plan.shows_ping and all(is_ping_true(plan.study, e) for e in plan.treatments)
        if is_exposed:
            hidden = [name for name in hidden if OTHERS.get(name, name) not in _OF_NETWORK]
        seen = [name for name in varied if name not in hidden]
        if not (seen or is_exposed):
            yield "They were blind to the conditions." * bool(varied)
            return
        blind = listed(factor_noun(name, self.data.labels) for name in hidden)
        shown = either(factor_noun(name, self.data.labels) for name in seen)
        if hidden:
            yield f"They were blind to {blind}{f', but not to {shown}' * bool(seen)}."
        elif seen:
            yield f"They were not blind to {shown}."
        yield "They were not blind to the latency, which the game showed." * is_exposed

    def score(self) -> Iterator[str]:
        own = [game_title(e) for e in self.data.study.games.values() if e.name not in BUILT_IN]
        yield f"{'Each' if len(self.data.study.games) > 1 else 'The'} game gave a score."
        yield gap(f"how {listed(own)} is scored") * bool(own)


class RunByLab(RunByUs):
    """We only timed the game, so we know neither what it showed nor what its latency was."""

    def apparatus(self) -> Iterator[str]:
        treatment = self.data.treatment
        kind = kind_of(treatment)
        yield kind.how_run
        yield kind.how_measured
        if self.data.kind is Kind.SIMULATED:
            yield "Bots did not play it, so nothing was set and there are no scores."
            yield "Any ratings are of the conditions."
            return
        yield from kind.how_set(treatment, self.nouns)
        if kind.to_set_by_hand(treatment) is None:
            yield gap("whether the dashboard hid the conditions from the experimenter")
        yield gap("the equipment that made the conditions, and how its latency was checked")

    def practice(self) -> str:
        levels = self.plan.practices[0].game.options
        settings = listed(self.data.labels(name).setting(level) for name, level in levels.items())
        return f"with {settings}" if levels else super().practice()

    def blinding(self) -> Iterator[str]:
        options, noticed = self.data.treatment.game.options, self.plan.design.noticed
        if untold := [name for name in self.varied if name in options and name not in noticed]:
            yield f"The study's pages did not tell them the levels of {self.nouns(untold)}."
            yield gap("whether the game or the equipment showed them")

    def score(self) -> Iterator[str]:
        is_read = kind_of(self.data.treatment).reads_results(self.data.treatment)
        yield (
            "The game gave a score." if is_read else "The experimenter typed in each game's score."
        )
        yield gap("how the game is scored")


def how_run(data: StudyData) -> RunByUs:
    return (RunByLab if data.study.is_only_timed else RunByUs)(data)
