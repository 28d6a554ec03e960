"""Times a survey step in oTree and then in this study app, both as `step.py` does.

oTree gets the same two ratings, ten times for each of as many participants, on its production
server and its default SQLite file. It pins old libraries, so give it an environment of its own.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

from drizzle.network.transport.sockets import LOOPBACK
from scripts.bench.step import ANSWERS, CASES, RATINGS, Timer, measure
from scripts.served import free_port, wait_for_port
from study_app.simulation.browser import Browser

_PROJECT = {
    "settings.py": """
SESSION_CONFIGS = [dict(name="survey", app_sequence=["survey"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, SECRET_KEY, ADMIN_USERNAME = "en", "USD", "key", "admin"
""",
    "survey/__init__.py": f"""
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "survey", None, {RATINGS}

class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass

class Player(BasePlayer):
    responsiveness = models.IntegerField(choices=list(range(6)), widget=widgets.RadioSelect)
    consistency = models.IntegerField(choices=list(range(6)), widget=widgets.RadioSelect)
    q_mark = models.StringField()

class Rate(Page):
    form_model, form_fields = "player", ["responsiveness", "consistency", "q_mark"]

page_sequence = [Rate]
""",
    "survey/Rate.html": "{{ block content }}{{ formfields }}{{ next_button }}{{ endblock }}",
    "_static/empty": "",
}


def start_link(url: str, participants: int) -> str:
    session = {"session_config_name": "survey", "num_participants": participants}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{url}api/sessions", json.dumps(session).encode()) as response:
        return str(json.load(response)["session_wide_url"])


def take_part(timer: Timer, link: str) -> None:
    browser = Browser(timer.url)
    path, _ = timer.request("first page", browser, link)
    for _ in range(RATINGS):
        last, (path, _) = path, timer.request("rate", browser, path, ANSWERS)
        assert path != last, "oTree refused an answer."


def measure_otree(program: Path, participants: int) -> None:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for name, text in _PROJECT.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text, "utf-8")
        port = free_port()
        search = os.pathsep.join([str(program.parent), os.environ["PATH"]])  # It starts itself.
        server = psutil.Popen(
            [program, "prodserver", f"{LOOPBACK}:{port}"],
            cwd=folder,
            env={**os.environ, "PATH": search, "OTREE_PRODUCTION": "1"},
            stdout=subprocess.DEVNULL,
        )
        try:
            wait_for_port(port, server)
            time.sleep(5)
            url = f"http://{LOOPBACK}:{port}/"
            link, timer = start_link(url, participants), Timer(url, server)
            take_part(Timer(url, server), link)  # It meets templates that are not yet compiled.
            for _ in range(participants - 1):
                take_part(timer, link)
        finally:
            for process in (ours := [*server.children(recursive=True), server]):
                process.kill()
            psutil.wait_procs(ours)
    print("oTree:")
    timer.show()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("otree", type=Path, help="the path of the program otree")
    measure_otree(parser.parse_args().otree.absolute(), CASES["usual"].participants)
    measure("Drizzle Study", CASES["usual"])


if __name__ == "__main__":
    main()
