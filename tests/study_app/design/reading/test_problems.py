import re

import pytest
from click.testing import CliRunner

from study_app.commands import main
from study_app.design.compiling.studyfile import load_plan, read_operation
from study_app.design.reading.problems import MOST_SHOWN, Problem, ProblemsError

ASK = "[[questions.end]]\ntext = 'b'\n"
EXTERNAL = "[external]\nserver = ['s', '{port}']\nclient = ['c', '{port}']\n"
FIVE = f"""
[game]
sesion_seconds = 5
[design.factors]
latency_ms = [0, -1]
{ASK}name = "a"
type = "dial"
{ASK}name = "b"
type = "choice"
choices = ["only"]
[recruitment]
platform = "prolific"
completion_url = "example.org"
"""
FIVE_KEYS = [
    "game.sesion_seconds",
    "design.factors.latency_ms",
    "questions.end[1].type",
    "questions.end[2].choices",
    "recruitment.completion_url",
]


def refusal(folder, text):
    folder.study_file.write_text(text, "utf-8")
    with pytest.raises(ProblemsError) as raised:
        load_plan(folder)
    return raised.value


def keys_of(folder, text):
    return sorted(each.key for each in refusal(folder, text).problems)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (FIVE, FIVE_KEYS),
        (
            "titel = 'a'\nlanguage = 3\n[design]\ntrails = 2\nrate = 1\nfactors.jitter_ms = ['x']",
            ["titel", "language", "design.trails", "design.rate", "design.factors.jitter_ms"],
        ),
        (
            f"{ASK}name = 'a b'\ntype = 'text'\nmin = 1\nrequird = true",
            ["questions.end[1].name", "questions.end[1].min", "questions.end[1].requird"],
        ),
        (
            "[[design.conditions]]\nlatency_ms = -1\n[[design.conditions]]\ntimes = 0",
            ["design.conditions[1].latency_ms", "design.conditions[2].times"],
        ),
        (
            "labels.fun = 'Fun'\nnetwork.latency = 'total'\ncontact = []\n"
            "[design.factors]\nwarp_limit_ms = [100]\nspike_every_s = [3]",
            [
                *("labels.fun", "network.latency", "contact"),
                *("design.factors.time_warp", "design.factors.spike_every_s"),
            ],
        ),
    ],
)
def test_every_problem_is_reported_with_its_key(folder, text, keys):
    assert keys_of(folder, text) == sorted(keys)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("[game]\nnmae = 'pointing'\nown = 1\n[design.factors]\nown = [1, 2]", "game.nmae"),
        ("[game]\nname = 'pong'\nballs = 2\n[design.factors]\nspeed = [1, 2]", "game.name"),
        (EXTERNAL.replace("external", "externl") + "[design.factors]\nmap = [1]", "externl"),
        (EXTERNAL.replace("server", "sever"), "external.sever"),
        (
            "design.between = 'jitter_ms'\ndesign.factors.jiter_ms = [0, 9]",
            "design.factors.jiter_ms",
        ),
        (
            "[design]\nblock_by = 'x'\nrest_seconds = 9\n"
            f"{ASK.replace('end', 'block')}name = 'a'\ntype = 'text'",
            "design.block_by",
        ),
        (f"{ASK}name = 'a'\ntpye = 'text'", "questions.end[1].tpye"),
        (f"{ASK}name = 'a'\ntype = 'scale'\nmax = 'nine'\nexpect = 9", "questions.end[1].max"),
        (
            f"labels.a = 'A'\n{ASK}name = 'a'\ntype = 'dial'\n"
            "[[questions.scores]]\nname = 's'\nitems = ['a']",
            "questions.end[1].type",
        ),
        (
            "[recruitment]\nplatform = 'sona'\nredirect = true\ncompletion = 'x'",
            "recruitment.completion",
        ),
        ("network.latency = 'total'\ncheck = 1", "check"),
        ("recruitment.platform = 'mturk'", "recruitment.platform"),
        ("[game.pointing]\n[[design.condition]]\ngame = 'pointing'", "design.condition"),
    ],
)
def test_a_problem_that_follows_from_another_is_not_reported(folder, text, key):
    assert keys_of(folder, text) == [key]


def test_a_text_that_is_empty_is_reported_with_the_rest(folder):
    (text := folder.path / "welcome.md").write_text("", "utf-8")
    assert str(refusal(folder, "")).startswith(f"{text} is empty")
    assert keys_of(folder, "titel = 'a'") == sorted([str(text), "titel"])


def test_only_so_many_problems_are_shown(folder):
    message = str(refusal(folder, "".join(f"key{n} = 1\n" for n in range(900))))
    assert f"has over {MOST_SHOWN} problems" in message
    assert re.findall(r"no key (\w+)", message) == [f"key{n}" for n in range(MOST_SHOWN)]


def test_outside_compiling_the_first_problem_is_raised(folder):
    refusal(folder, FIVE)
    with pytest.raises(Problem, match="completion_url cannot be"):
        read_operation(folder.study_file)


@pytest.mark.parametrize("command", ["check", "serve"])
def test_a_command_lists_them_all(folder, command):
    folder.study_file.write_text(FIVE, "utf-8")
    result = CliRunner().invoke(main, [command])
    assert result.exit_code == 1
    assert [key for key in FIVE_KEYS if key not in result.stderr] == []


def test_the_dashboard_lists_them_all(folder, experimenter):
    folder.study_file.write_text(FIVE, "utf-8")
    page = experimenter.opens("/dashboard/").html
    assert [key for key in FIVE_KEYS if key not in page] == []
