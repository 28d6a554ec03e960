"""Every factor with every kind of game: the study file refuses it, or a player meets something else.

Each level is really played, on a virtual clock. So two games differ only if their factor acts.
"""

import contextlib
import json
from functools import cache, partial

import msgspec
import pytest
from msgspec import inspect

from drizzle.browser_games import PLAY_LOG_FILE, TASKS, PlayLog
from drizzle.browser_games.shim import shim_source
from drizzle.hosting import ServerSpec, pacing
from drizzle.local import LOCAL_IMPAIRMENTS, LocalLevels
from drizzle.local.audio_lag import AudioLag
from drizzle.match import MatchSpec
from drizzle.match.match import RunningMatch
from drizzle.match.virtual import play_virtually
from drizzle.network import NETWORK_IMPAIRMENTS, Delay, NetworkLevels, open_backend
from drizzle.network.backends.registry import lacks
from study_app.design.compiling.studyfile import load_plan
from study_app.design.factors import FACTORS
from study_app.design.kinds import KINDS, kind_of
from study_app.design.kinds.browser import FramedSpec
from study_app.design.kinds.kind import BotsSeat, Launching
from study_app.design.reading.values import show
from study_app.errors import StudyError
from study_app.workflow.playing import shown_ping
from tests.support.designs import write_design

EXTERNAL = "[external]\nprotocol = 'udp'\nserver = ['s', '{port}']\nclient = ['c', '{port}']"
GAMES = {
    "a Drizzle game": [{}, {"name": "target-selection"}],  # Only the second has a pointer.
    "a Drizzle game in a window": [
        {"client": "pygame"},
        {"client": "pygame", "name": "target-selection"},
    ],
    "a browser game": [{"name": "first-person-aim"}, {"name": "pointing"}],
    "a web game with a server": [{"name": "game", "server": ["s"], "messages": "datagrams"}],
    "an external game": [{"more": EXTERNAL}],
}
"""For each kind, the games that a factor is tried with until one of them accepts it."""

FAR, WARP = "latency_ms = [200]", "latency_ms = [200]\ntime_warp = [true]"
COMPANY = {
    **dict.fromkeys(("jitter_ms", "upstream_share"), FAR),
    **dict.fromkeys(("spike_length_ms", "spike_every_s"), "spike_ms = [100]"),
    "warp_limit_ms": WARP,
    "warp_adaptive": WARP.replace("200", "900"),  # Inside its range, it is plain time warp.
    **dict.fromkeys(("warp_min_ms", "warp_max_ms"), f"{WARP}\nwarp_adaptive = [true]"),
}
"""What a factor needs beside it. By itself, such a factor has to be refused."""
LEVELS = {"trace": "steps.csv", "spike_every_s": 2, "warp_min_ms": 400, "warp_max_ms": 60}
PLANNED = ("planned_", "spike", "frames_over_cap", "link_use")  # These go by what was asked.
SECONDS = 10  # long enough for a spike


def other_level(name):
    factor = FACTORS[name]
    info = inspect.type_info(factor.type).type
    if name in LEVELS:
        return LEVELS[name]
    if isinstance(info, inspect.LiteralType):
        return next(each for each in info.values if each != factor.default)
    if isinstance(info, inspect.BoolType):
        return not factor.default
    return 0.9 if info.le == 1 else 20


def specs(folder, kind, name, company):
    """Of a game at the factor's default and one at another level, or None if the file is refused."""
    plan = plan_of(folder, kind, name, company)
    return plan and [kind.spec(launching(folder, plan, each)) for each in plan.treatments]


def plan_of(folder, kind, name, company):
    (folder.path / "steps.csv").write_text("time_s,rtt_ms\n0,50\n1,300\n", "utf-8")
    (folder.path / "game").mkdir(exist_ok=True)
    factors = f"{name} = {show([FACTORS[name].default, other_level(name)])}\n{company}"
    for game in GAMES[kind.name]:
        write_design(folder, "", factors, session_seconds=SECONDS, **game)
        with contextlib.suppress(StudyError):
            plan = load_plan(folder)
            # A game's own option may have the factor's name, and then it is not our factor.
            if name not in plan.treatments[0].game.options:
                assert {kind_of(each) for each in plan.treatments} == {kind}
                return plan
    return None


def launching(folder, plan, treatment):
    delay, longest_ms = plan.delay(treatment, seed=1), plan.longest_delay_ms(0)
    return Launching(
        treatment=treatment,
        game=plan.study.game(treatment.game.name),
        seed=1,
        ticket="",
        folder=folder.path,
        home=folder.path,
        match="",
        match_folder=folder.path,
        seat=1,
        treatments=[treatment],
        other_factors=plan.other_factors,
        delay=delay,
        local=plan.local(treatment, 1),
        own_rtt_ms=0,
        tolerance_ms=50,
        hold=None,
        pacing=pacing(Delay(), longest_ms, "relay", 0, 0),
        longest_delay_ms=longest_ms,
        modes=plan.streaming_modes,
        lettering=plan.lettering,
    )


class WatchedMatch(RunningMatch):
    def advance(self):
        self.sent.append(messages := super().advance())
        return messages


def met_in_a_match(spec):
    return played(msgspec.json.encode(spec.match), msgspec.json.encode(spec.delay))


@cache  # Many studies share a condition.
def played(match_spec, delay):
    """All that the server sent to its bot, and all that it measured. What it planned is left out."""
    match = WatchedMatch(msgspec.json.decode(match_spec, type=MatchSpec))
    match.sent = []
    play_virtually(match, match.game.bot(1, 1), msgspec.json.decode(delay, type=Delay))
    measured = msgspec.structs.asdict(match.result().measurements)
    found = [value for name, value in measured.items() if not name.startswith(PLANNED)]
    return match.sent, found, heard_at_ms(match.start_message().local)


def heard_at_ms(local):
    """A bot hears nothing, so this is when the window would play a sound that came at 0 ms."""
    lag = AudioLag(local.audio_lag_ms if local else 0)
    lag.hold(0, "sound")
    return lag.due_ms


def met_on_a_path(delay, udp):
    """When each packet of a steady stream leaves the relay's path, if it does."""
    with contextlib.closing(open_backend("relay")) as relay:
        path = relay.apply(1, delay, udp=udp)
    path.start(0)
    lines = path.line("up"), path.line("down")
    return [line.packet_due(n / 100, 100) for n in range(100 * SECONDS) for line in lines]


VIRTUAL_SCREEN = """(trial) => {
  let nowMs = 0, waiting = [];
  Object.assign(window, { name: `drizzle:${trial}`, seen: [], refreshes: 0, setTimeout() {} });
  window.postMessage = () => {}; // It has no host, and would take its own words for that one's.
  window.MessageChannel = class { port1 = {}; port2 = { postMessage() {} }; };
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  performance.now = () => (nowMs += 0.001); // The shim may wait in a loop.
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => nowMs });
  window.DelayNode = class extends DelayNode { // Sound has a clock of its own, which is not virtual.
    constructor(context, options) {
      super(context, options);
      seen.push([refreshes, this.delayTime.value]);
    }
  };
  window.refresh = (count) => {
    while (count--) {
      nowMs = (++refreshes * 1000) / 60;
      for (const callback of waiting.splice(0)) callback(nowMs);
    }
  };
}"""
WATCHING_GAME = """() => {
  const note = (what) => seen.push([refreshes, what]);
  for (const type of ["keydown", "mousemove"]) addEventListener(type, () => note(type));
  const draw = () => (note(getComputedStyle(document.body).cursor), requestAnimationFrame(draw));
  const audio = drizzle.needsSound && new AudioContext();
  if (audio) audio.createGain().connect(audio.destination);
  drizzle.ready();
  draw();
  refresh(5);
}"""


def met_in_the_shim(spec, page, blank):
    """In which of the screen's refreshes a game got each frame and each event, and what it showed."""
    blank.write_text("<body>", "utf-8")
    page.goto(blank.as_uri())
    page.evaluate(VIRTUAL_SCREEN, msgspec.json.encode(spec).decode())
    page.add_script_tag(content=shim_source())
    page.evaluate(WATCHING_GAME)
    page.mouse.move(30, 40)
    page.keyboard.press("a")
    return page.content(), page.evaluate("() => (refresh(60), seen)"), page.content()


@pytest.fixture
def verdict(folder, request):
    def met(spec, part):
        if isinstance(spec, ServerSpec):
            return met_in_a_match(spec)
        if not isinstance(spec, FramedSpec):
            return met_on_a_path(spec.delay, spec.udp)
        if spec.seat and part == "network":
            return met_on_a_path(spec.seat.delay, spec.seat.datagrams)
        # Otherwise it would wait for a server, and for a picture.
        alone = msgspec.structs.replace(spec.page, has_server=False, start="ready")
        return met_in_the_shim(alone, request.getfixturevalue("page"), folder.path / "blank.html")

    def verdict(kind, name, company=""):
        if FACTORS[name].part == "compensation" and name not in COMPANY:
            company = FAR * kind.networked  # It makes up for the player's own round trip too.
        if FACTORS[name].part == "told":  # test_shown_ping.py sees each client draw these.
            plan = plan_of(folder, kind, name, company)
            usual, other = (shown_ping.readings(each, 1) for each in plan.treatments)
            return "idle" if usual == other else "acts"
        pair = specs(folder, kind, name, company)
        if pair is None:
            return "refused"
        usual, other = (met(each, FACTORS[name].part) for each in pair)
        return "idle" if usual == other else "acts"

    return verdict


# Of a game that we only time, no factor acts on our side. test_manual_game.py sees them passed on.
RUN_BY_US = [each for each in KINDS if not each.is_only_timed]
each_kind = pytest.mark.parametrize(  # A web game's factors act in a browser.
    "kind",
    [pytest.param(e, id=e.name, marks=[pytest.mark.system] * e.in_frame) for e in RUN_BY_US],
)


@each_kind
@pytest.mark.parametrize("name", FACTORS)
def test_a_factor_is_refused_or_acts(verdict, kind, name):
    is_honoured = kind.is_honoured(name)
    if name in COMPANY:
        assert verdict(kind, name) == "refused"
    assert verdict(kind, name, COMPANY.get(name, "")) == ("acts" if is_honoured else "refused")


@each_kind
def test_a_factor_that_is_accepted_and_does_nothing_is_found(verdict, kind, monkeypatch):
    """It is declared, stored and handed on with the spec, and only the code that acts forgets it."""
    played.cache_clear()
    monkeypatch.setattr("drizzle.network.impairments.spikes.Spikes.at", lambda *_: 0)
    source = shim_source().replace("trial.local.input_lag_ms", "0")
    monkeypatch.setitem(globals(), "shim_source", lambda: source)
    found = verdict(kind, "spike_ms" if kind.networked else "input_lag_ms")
    played.cache_clear()
    assert found == "idle"


DUEL_WARP = "time_warp = [true]\nlatency_ms = [400]"
DUEL = {
    "mode": ("peek", ""),
    "self_prediction": (False, ""),
    "interpolation_ms": (0, ""),
    "extrapolation_ms": (200, "loss_percent = [40]"),
    "time_warp": (True, ""),
    "warp_limit_ms": (50, DUEL_WARP),
    "victim_protection": (True, DUEL_WARP),
    "time_delay_ms": (200, ""),
    "equalise_latency": (True, "other_latency_ms = [200]"),
    "snapshot_rate_hz": (5, ""),
}
"""Another level of each of the duel's options, and what the option needs beside it."""
DUEL_NEEDS_COMPANY = {"warp_limit_ms", "victim_protection"}
DUEL_SEEDS = range(20)  # A victim is protected only now and then.


def duel_plan(folder, name, company):
    levels = [getattr(TASKS["duel"].options, name), DUEL[name][0]]
    write_design(folder, "", f"{name} = {show(levels)}\n{company}", name="duel", session_seconds=20)
    plan = load_plan(folder)
    plan.study.kinds[0].pin(plan.study.game(), folder.path)
    return plan


def met_in_a_duel(folder, plan, condition, seed):
    """All that the first seat's screen showed, which its log keeps as a film, and both results."""
    kind, seats = plan.study.kinds[0], []
    for number, [own] in enumerate(plan.by_seat([condition], 0), 1):
        treatment = plan.treatment(own)
        spec = kind.spec(launching(folder, plan, treatment)._replace(seat=number, seed=seed))
        assert json.loads(spec.program.values["options"]) == spec.page.options
        place = folder.path
        seats.append(BotsSeat(str(number), 0.5, treatment, spec, spec.seat.delay, place, place))
    files = {}
    results = kind.simulated(seats, folder.path).play(files.__setitem__)
    assert [each.status for each in results] == ["completed"] * 2
    return PlayLog.from_bytes(files[f"1/{PLAY_LOG_FILE}"]).events, [e.metrics for e in results]


@pytest.mark.system  # It starts a JavaScript engine.
@pytest.mark.parametrize("name", TASKS["duel"].options.__struct_fields__)
def test_an_option_of_the_duel_is_refused_or_acts(folder, name):
    if name in DUEL_NEEDS_COMPANY:
        with pytest.raises(StudyError, match=f"{name} would change nothing"):
            duel_plan(folder, name, "")
    plan = duel_plan(folder, name, DUEL[name][1])
    usual = {factor: levels[0] for factor, levels in plan.design.factors.items()}
    other = usual | {name: DUEL[name][0]}
    met = partial(met_in_a_duel, folder, plan)
    assert met(usual, 0) == met(usual, 0)
    assert any(met(usual, seed) != met(other, seed) for seed in DUEL_SEEDS)


@pytest.mark.system
@pytest.mark.parametrize("name", sorted(FACTORS.keys() - DUEL.keys()))
def test_the_duel_takes_any_other_factor_as_a_web_game_with_a_server_does(
    folder, name, monkeypatch
):
    [kind] = (each for each in KINDS if each.networked and each.in_frame)
    theirs = specs(folder, kind, name, COMPANY.get(name, ""))
    monkeypatch.setitem(GAMES, kind.name, [{"name": "duel"}])
    ours = specs(folder, kind, name, COMPANY.get(name, ""))
    assert (ours is None) == (theirs is None)
    if ours:
        assert [each.seat.delay for each in ours] == [each.seat.delay for each in theirs]
        assert getattr(ours[1].page.local, name, 0) == getattr(theirs[1].page.local, name, 0)


@pytest.mark.parametrize("sound", [False, True])
def test_the_duels_page_is_told_to_be_silent(folder, sound):
    folder.study_file.write_text(f'[game]\nname = "duel"\nsound = {show(sound)}', "utf-8")
    plan = load_plan(folder)
    spec = plan.study.kinds[0].spec(launching(folder, plan, plan.practices[0]))
    assert spec.page.options.get("sound", True) is sound


def test_every_stored_level_and_every_field_of_a_delay_is_declared():
    def declared(impairments):
        return {name for each in impairments for name in each.settings}

    assert declared(LOCAL_IMPAIRMENTS) == set(LocalLevels.__struct_fields__)
    assert declared(NETWORK_IMPAIRMENTS) == set(NetworkLevels.__struct_fields__)
    undeclared = set(Delay.__struct_fields__) - declared(NETWORK_IMPAIRMENTS)
    assert undeclared == {"rtt_ms", "seed", "waits_for_start"}


def test_a_back_end_does_only_the_impairments_that_name_it(monkeypatch):
    [spikes] = (each for each in NETWORK_IMPAIRMENTS if each.factor == "spike_ms")
    monkeypatch.setattr(spikes, "backends", ["relay"])
    lacked = [lacks(name, Delay(spike_ms=50)) for name in ("relay", "netem", "divert")]
    assert lacked == [None, "spike_ms", "spike_ms"]
