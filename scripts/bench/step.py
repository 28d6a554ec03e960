"""Times the pages of a served study, with no game running: a usual study, and the longest allowed.

A step is a form's POST, its redirect and the next page, over HTTP on loopback, with a new
connection for each request. `rate` is the survey step. `instructions` gives the participant their
sessions. The CPU time is the web process's, so it holds on a busy machine too. The study is in the
current folder's file system, so that commits reach a real disk.
"""

import argparse
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

import psutil

from drizzle.match import percentile
from drizzle.match.result import Ending, Result
from scripts.served import serving
from study_app.simulation.browser import Browser, WebPage
from study_app.storage.database import Database
from study_app.workflow.experimenter import password
from study_app.workflow.playing import attempts, matches

RATINGS = 10  # by each participant
ANSWERS = {
    **{"play_frequency": "Never", "gender": "other", "age": "<20", "q_first": "a"},
    **{"responsiveness": 3, "consistency": 3, "q_mark": "a"},
}
PLAYED = Result(status=Ending.COMPLETED, reason="time_limit", started=True)
_STUDY = """
design.repetitions = {repetitions}
design.factors.latency_ms = {levels}
game.practice_seconds = 0
"""
_QUESTION = '[[questions.{}]]\nname = "{}"\ntext = "?"\ntype = "text"\n'


class Case(NamedTuple):
    conditions: int
    repetitions: int
    participants: int
    curly_questions: int = 0

    @property
    def study(self) -> str:
        levels = list(range(self.conditions))
        text = _STUDY.format(repetitions=self.repetitions, levels=levels)
        text += _QUESTION.format("before", "first") + _QUESTION.format("session", "mark")
        curly = re.sub('"(.*)"', r"“\1”", _QUESTION)
        return text + "".join(curly.format("end", f"n{n}") for n in range(self.curly_questions))


CASES = {"usual": Case(2, 5, 40), "long": Case(10, 100, 5), "curly": Case(2, 5, 5, 40)}


class Timer:
    def __init__(self, url: str, process: psutil.Process) -> None:
        self.url, self.process = url, process
        self.clock_ms: dict[str, list[float]] = defaultdict(list)
        self.cpu_ms: dict[str, list[float]] = defaultdict(list)

    def request(
        self, name: str, browser: Browser, path: str, fields: Mapping[str, object] | None = None
    ) -> tuple[str, str]:
        """The system counts CPU time in ticks of some 10 ms, so only its mean is of use."""
        cpu_s, began = sum(self.process.cpu_times()[:2]), time.perf_counter()
        status, path, html = browser.request(path, fields)
        self.clock_ms[name].append((time.perf_counter() - began) * 1000)
        self.cpu_ms[name].append((sum(self.process.cpu_times()[:2]) - cpu_s) * 1000)
        assert status == 200, html
        return path, html

    def show(self) -> None:
        for page, times_ms in self.clock_ms.items():
            print(
                f"  {page:<22}{len(times_ms):>4} times: {fmean(self.cpu_ms[page]):8.1f} ms of CPU, "
                f"{percentile(times_ms, 50)} ms at the median, {percentile(times_ms, 95)} ms at p95"
            )


def take_part(timer: Timer, database: Database, participant_id: int) -> None:
    browser, ratings = Browser(timer.url), 0
    path, html = timer.request("first page", browser, "/")
    while ratings < RATINGS:
        page = WebPage(html)
        fields = page.forms[0].fields
        if page.step == "play":
            position = int(str(fields["position"]))
            launch = matches.request(database, participant_id, position, virtual=True)
            assert launch is not None
            attempts.record(database, launch.id, PLAYED)
            _, path, html = browser.request(path)
        else:
            path, html = timer.request(str(page.step), browser, path, {**fields, **ANSWERS})
            ratings += page.step == "rate"


def watch(timer: Timer, database: Database) -> None:
    browser = Browser(timer.url)
    _, path, html = browser.request("/dashboard/")
    secret = password.make(database, replace=True)
    browser.request(path, {**WebPage(html).forms[0].fields, "password": secret})
    for _ in range(3):
        timer.request("dashboard", browser, "/dashboard/")
        timer.request("dashboard, one person", browser, "/dashboard/participants/1")


def measure(name: str, case: Case) -> None:
    with serving(case.study, ".") as served, Database(served.folder) as database:
        time.sleep(5)
        timer = Timer(served.url, *served.processes("web"))
        for each in range(1, case.participants + 1):
            if each == 2:  # The first participant meets templates that are not yet compiled.
                timer = Timer(timer.url, timer.process)
            take_part(timer, database, each)
        watch(timer, database)
        memory_mb = timer.process.memory_info().rss / 1e6
    print(f"{name}: {case.conditions * case.repetitions:,} sessions, {memory_mb:.0f} MB at the end")
    timer.show()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, action="append")
    for name in parser.parse_args().case or CASES:
        measure(name, CASES[name])


if __name__ == "__main__":
    main()
