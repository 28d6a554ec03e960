"""What a study file may say of a web game's server, and of the other keys of web games."""

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.edits import compare
from study_app.design.kinds import kind_of
from study_app.errors import StudyError
from tests.support.browser_games import write_game, write_game_study
from tests.support.pinging import write_pinging_study
from tests.support.studies import write_study


def refusal(folder):
    with pytest.raises(StudyError) as raised:
        load_plan(folder)
    return str(raised.value)


def test_a_name_and_a_command_make_a_study_of_latency(folder):
    write_game(folder)
    versions = set()
    for typed in ("my game", "./my game/", "my game\\"):
        folder.study_file.write_text(f"[game]\nname = '{typed}'\nServer = ['s', 80]", "utf-8")
        plan = load_plan(folder)
        versions.add(plan.study.version)
    assert len(versions) == 1 and plan.study.game().page is None
    assert plan.study.game().web.server == ["s", "80"]
    assert [each.network.latency_ms for each in plan.treatments] == [0, 50, 100, 200]


@pytest.mark.parametrize(
    ("factors", "game", "said"),
    [
        ("", {"server": "node app.js"}, 'as in ["node", "app.js"]'),
        ("", {"server": []}, "a list of the program and its arguments"),
        ("", {"server": ["s", "{prot}"]}, "has the placeholder {prot}"),
        ("", {"server": ["s", "{"]}, "a brace on its own"),
        ("", {"name": "my gam"}, "Did you mean my game?"),
        ("", {"name": "."}, "the study's data included"),
        ("", {"name": "pinned"}, "the study's data included"),
        ("", {"name": "pointing"}, "pointing is one of ours"),
        ("", {"name": "saucer-shoot"}, "Only a web game has"),
        ("", {"server_names": ["a b"]}, 'as in "localhost:2567"'),
        ("", {"messages": "udp"}, '"datagrams", "stream"'),
        ("", {"network": "backend = 'netem'"}, 'needs network.backend = "relay"'),
        ("loss_percent = [0, 5]", {}, 'messages = "datagrams"'),
        ("time_warp = [false, true]", {}, "put {time_warp} into game.server"),
        (
            "speed = [1, 2]\nsize = [1, 2]",
            {"server": ["s", "{speed}"]},
            "size would change nothing",
        ),
    ],
)
def test_what_could_not_work_is_refused_with_its_cause(folder, factors, game, said):
    write_pinging_study(folder, factors, **game)
    assert said in refusal(folder)


@pytest.mark.parametrize("game", [{"messages": "datagrams"}, {"server_names": "localhost:1"}])
def test_a_key_that_needs_a_server_is_refused_without_one(folder, game):
    write_game_study(folder, **game)
    assert "would change nothing without game.server" in refusal(folder)


def test_a_factor_in_the_command_is_the_games_own_but_the_latency_stays_ours(folder):
    factors = "latency_ms = [50]\ntime_warp = [true]"
    write_pinging_study(folder, factors, told=["{latency_ms}", "--warp={time_warp}"])
    [treatment] = load_plan(folder).treatments
    assert (treatment.network.latency_ms, treatment.game.options) == (50, {"time_warp": True})
    assert not treatment.compensation.time_warp


def test_a_factor_keeps_its_meaning_where_it_has_the_name_of_a_newer_placeholder(folder):
    told = ["{bots}", "{events}", "{python}", "{options}"]
    write_pinging_study(folder, "bots = [3]\nevents = ['rare']", told=told)
    [treatment] = load_plan(folder).treatments
    assert treatment.game.options == {"bots": 3, "events": "rare"}
    assert (treatment.company.players, treatment.company.bots) == (1, 0)


def test_each_of_several_games_has_its_own_keys_and_an_option_may_share_a_name(folder):
    write_game(folder, name="near")
    write_game(folder, name="far")
    tables = "[game.far]\nserver = ['s']\n[game.near]\nstart = 'ready'\noptions = {start = 3}"
    write_study(folder, "game = ['near/index.html', 'far', 'saucer-shoot']", tables)
    near, far, ours = load_plan(folder).treatments
    assert (near.game.start, near.game.options["start"], far.game.start) == ("ready", 3, "auto")
    assert [kind_of(each).name for each in (near, far, ours)] == [
        "a browser game",
        "a web game with a server",
        "a Drizzle game",
    ]


def test_another_command_is_another_treatment_and_the_edit_says_so(folder):
    write_pinging_study(folder)
    before = load_plan(folder)
    write_pinging_study(folder, told=["--hard"])
    edit = compare(before, load_plan(folder))
    assert edit.restarts_balance and "game.server was" in edit.changes[0]
