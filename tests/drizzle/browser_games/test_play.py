import json
import re
import subprocess
import sys
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, build_opener, urlopen

import click
import pytest
from click.testing import CliRunner

from drizzle.commands import main
from drizzle.commands.impairments import local_options


@pytest.mark.system
def test_play_serves_a_folder_under_the_condition(tmp_path):
    (tmp_path / "index.html").write_text("<p>Hello", "utf-8")
    options = "--input-lag", "100", "--option", "speed=2", "--no-browser"
    command = [sys.executable, "-m", "drizzle", "play", tmp_path, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = re.search(r"(http://\S+)/", process.stdout.readline())[1]
            with urlopen(f"{url}/trial", b"") as reply:
                trial = json.load(reply)["game"]
            browser = build_opener(HTTPCookieProcessor())
            browser.open(trial["url"]).close()
            with browser.open(urljoin(trial["url"], "/")) as reply:
                assert reply.read().endswith(b"</script><p>Hello")
        finally:
            process.terminate()
    assert (trial["local"]["input_lag_ms"], trial["options"]) == (100, {"speed": 2})


@pytest.mark.parametrize(
    ("typed", "cursor"),
    [
        ("pointing", "delayed"),
        ("pointing --cursor local", "system"),
        ("first-person-aim", "system"),
    ],
)
def test_play_delays_the_cursor_of_pointing(typed, cursor):
    @click.command()
    @click.argument("game")
    @local_options
    def play(game, local):
        click.echo(local.cursor)

    assert CliRunner().invoke(play, typed.split()).stdout.strip() == cursor


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("pointing --latency 100", "It takes --input-lag"),
        ("pointing --frame-loss 5", "It takes --input-lag"),
        ("pointing --option sped=3", "no option sped. It has layout, size"),
        ("pointing --option distance=90", "only up to a distance of 75"),
        ("pointing --server node --loss 5", "add --messages datagrams"),
        ("pointing --server {map}", "give --option map=VALUE"),
        ("pointing --players 2", "--players needs --server"),
        ("pointing --server node --other-latency 50", "add --players 2"),
        ("saucer-shoot --seconds 5", "is not a web game"),
        ("gone --server node", "There is no folder"),
        ("gone/index.html", "There is no file"),
    ],
)
def test_play_refuses_what_cannot_be_played(typed, said):
    result = CliRunner().invoke(main, ["play", *typed.split()])
    assert result.exit_code and said in result.stderr
