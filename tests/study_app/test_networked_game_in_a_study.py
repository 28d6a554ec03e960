"""How a networked web game's result comes together. The test plays the page and the orchestrator."""

import zipfile

import pytest

from drizzle.match import Ending, Measurements, Reason, Result
from study_app.design.statuses import AttemptStatus
from study_app.storage.models import Participant
from study_app.workflow.people.withdrawal import withdraw
from study_app.workflow.playing import attempts, browser_attempts, matches
from tests.support.browser_games import packed, reports, sends, starts_trial
from tests.support.pinging import write_pinging_study
from tests.support.reports import report_text
from tests.support.studies import exported, run, stored

SERVED = Result(
    status=Ending.COMPLETED,
    reason="",
    started=True,
    score=9,
    metrics={"kills": 4},
    measurements=Measurements(rtt_p50_ms=101, rtt_p95_ms=102, delayed_bytes_up=50),
)


class Seated:
    def __init__(self, person, database):
        self.person, self.database, self.trial = person, database, starts_trial(person)
        [self.launch] = attempts.with_status(database, AttemptStatus.REQUESTED)
        moves = AttemptStatus.REQUESTED, AttemptStatus.STARTING, AttemptStatus.READY
        for old, new in (moves[:2], moves[1:]):
            matches.move(database, self.launch.match_id, old, new, "relay")
        reports(person, self.trial, begun="")

    def page_says(self, **log):
        return sends(self.person, self.trial, packed(**log))

    def we_say(self, part):
        browser_attempts.take_our_parts(self.database, self.launch.match_id, [part])


@pytest.fixture
def seated(folder, visit, database):
    write_pinging_study(
        folder, "latency_ms = [100]", more='on_withdrawal = "erase"', told=["/home/someone/key"]
    )
    return Seated(visit().gets_ready(), database)


def test_a_result_waits_for_both_parts_and_has_the_servers_score(seated, tmp_path):
    assert seated.page_says(metrics={"kills": 1, "fps": 60}, frames_ms=[0, 7, 14]) == {
        "pending": True
    }
    assert seated.person.reloads().step == "play"
    seated.we_say(SERVED)
    assert reports(seated.person, seated.trial, outcome="") == {"next": None}
    row = exported()[0]
    wanted = {"score": "9", "kills": "4", "fps": "60", "result_source": "both"}
    assert wanted.items() <= row.items() and float(row["rtt_p50_ms"]) == 101
    assert row["delayed_bytes_up"] == "50"

    seated.person.reloads().rates(3, 3)
    shared = tmp_path / "shared.zip"
    assert run("export-results", "--anonymous", "--output", shared).exit_code == 0
    with zipfile.ZipFile(shared) as package:
        texts = b"".join(map(package.read, package.namelist()))
    assert b"web_keys" in texts and b"someone" not in texts
    assert row["frame_rate_fps"] == "142.86" and b"142.86" not in texts


def test_a_log_that_comes_after_a_restart_still_counts_if_its_match_had_ended(seated, folder):
    seated.we_say(SERVED)
    browser_attempts.recover(seated.database, seated.launch.match_id, 1)
    seated.page_says()
    assert [(each.status, each.score) for each in stored(folder)] == [("completed", 9)]


def test_a_restart_in_mid_match_interrupts_it_whatever_the_page_says(seated, folder):
    browser_attempts.recover(seated.database, seated.launch.match_id, 1)
    seated.page_says()
    assert [(each.end_reason, each.started) for each in stored(folder)] == [
        ("server_stopped", True)
    ]


@pytest.mark.parametrize(
    ("stopped", "ours", "reason"),
    [
        (None, Reason.NO_TRAFFIC, "no_traffic"),
        (None, Reason.DISCONNECTED, "disconnected"),
        ("game_error", Reason.NO_TRAFFIC, "game_error"),
        ("hidden", Reason.CLOSED, "hidden"),
        ("game_error", Reason.COMMAND_CRASHED, "command_crashed"),
    ],
)
def test_the_side_that_knows_the_cause_gives_the_reason(seated, folder, stopped, ours, reason):
    seated.we_say(Result.cut_short(ours, started=True))
    seated.page_says(stopped=stopped)
    assert [each.end_reason for each in stored(folder)] == [reason]
    assert seated.person.reloads().step == "play"


def test_only_a_bot_can_pass_over_the_server(seated, folder):
    assert seated.page_says(reason="not_played") == {"pending": True}
    assert run("simulate", "--participants", 2).exit_code == 0
    assert [row["end_reason"] for row in exported("--kind", "simulated")] == ["not_played"] * 2


def test_the_methods_say_how_the_game_ran(seated):
    seated.we_say(SERVED)
    seated.page_says()
    seated.person.reloads().rates(3, 3)
    assert "the game ran as a web page, which was connected to a server" in report_text()


def test_its_files_are_not_served_without_a_ticket(seated, app):
    version = seated.launch.treatment.game.files_hash
    assert app.test_client().get(f"/games/{version}/server.py").status_code == 404


def test_an_erasure_takes_what_a_killed_server_left(seated, folder, database):
    left = folder.path / "run" / "servers" / "used-2000000000" / "chat.txt"
    left.parent.mkdir(parents=True)
    left.touch()
    withdraw(database, stored(folder, Participant)[0].id)
    assert not left.parent.exists()
