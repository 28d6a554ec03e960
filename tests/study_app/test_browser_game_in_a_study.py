"""A browser game's attempts, files and exports. The test plays the page's part."""

import io
import json
import shutil
from datetime import timedelta

import pytest

from drizzle.browser_games import about
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Participant, now
from study_app.workflow.people.withdrawal import withdraw
from study_app.workflow.playing import browser_attempts
from tests.support.browser_games import (
    packed,
    plays_trial,
    reports,
    sends,
    starts_trial,
    write_game,
    write_game_study,
)
from tests.support.reports import report_text
from tests.support.studies import exported, run, stored, write_study

LISTED = '[design]\norder = "listed"'


@pytest.fixture
def player(folder, visit):
    write_game_study(folder, "input_lag_ms = [100, 0]\nspeed = [4]", LISTED)
    return visit().gets_ready()


def fetched(person, trial, name):
    """As a sandboxed frame gets a file of the version that its ticket is admitted to."""
    tickets = person.transport.client.application.extensions["study"].folder.tickets
    address = f"/games/{tickets.find(trial['ticket']).served.version}/{name}"
    with person.transport.client.application.test_client().get(address) as response:
        return response.status_code, response.headers, response.data


def test_a_log_becomes_a_row_its_events_and_its_inputs(player):
    trial = starts_trial(player)
    assert (trial["game"]["options"], trial["game"]["local"]["input_lag_ms"]) == ({"speed": 4}, 100)
    log = packed(
        metrics={"hits": 2, "note": "=1+1"},
        events=[[1500, "hit", {"size": 3.5, "score": 1}]],
        inputs=[
            [1000, 101, "key", "KeyA", True],
            [1200, 109, "move", None, None, 10, 20, 1, -1, "mouse"],
        ],
        frames_ms=[n * 20 for n in range(300)],
        refreshes_ms=[20, 20],
        asked_refreshes=300,
        gap_max_ms=21,
    )
    assert sends(player, trial, log) == {"next": None}
    assert player.reloads().step == "rate"
    row = exported()[0]
    assert (row["score"], row["hits"], row["note"], row["end_reason"]) == (
        "3",
        "2",
        "'=1+1",
        "quit",
    )
    assert (row["result_source"], row["flags"], row["rtt_p50_ms"]) == ("browser", "", "")
    measured = ("input_lag_p50_ms", "input_to_frame_p50_ms", "frame_rate_fps", "frame_gap_max_ms")
    assert [float(row[name]) for name in measured] == [101, 101, 50, 21]
    [event] = exported("--table", "events")
    assert (event["time_s"], event["event"], event["size"], event["speed"]) == (
        "1.5",
        "hit",
        "3.5",
        "4",
    )
    key, move = exported("--table", "inputs")
    assert (key["key"], key["pressed"], key["lag_ms"], key["applied_tick"]) == (
        "KeyA",
        "true",
        "101.0",
        "",
    )
    assert (move["input"], move["x_px"], move["dy"], move["x"]) == ("move", "10.0", "-1.0", "")
    assert "note" not in exported("--anonymous")[0]


@pytest.mark.both_databases
def test_a_log_is_stored_once_whatever_pieces_are_lost_or_repeated(folder, player):
    trial, log = starts_trial(player), packed()
    assert sends(player, trial, log, 20) == {"offset": 0}
    assert sends(player, trial, log, 0, 20) == sends(player, trial, log, 0, 20) == {"offset": 20}
    assert sends(player, trial, log, 20) == sends(player, trial, packed(score=99)) == {"next": None}
    reports(player, trial, closed="")
    assert [(each.status, each.score) for each in stored(folder)] == [("completed", 3)]
    assert [path.name for path in folder.attempts.glob("*/*/*")] == ["play-log.json.gz"]


def test_only_its_player_can_close_a_trial_and_a_log_needs_its_ticket(folder, player, visit):
    trial, other = starts_trial(player), visit().gets_ready()
    assert reports(other, trial, begun="", closed="") == {}
    assert sends(other, {"ticket": trial["ticket"][::-1]}, packed()) == {}
    assert [each.status for each in stored(folder)] == ["ready"]


def test_a_log_counts_for_its_player_from_a_browser_that_has_changed_hands(folder, player, app):
    trial, old_form = starts_trial(player), player.form()[1]
    log = packed()
    piece = {"log": (io.BytesIO(log), "blob"), "offset": 0, "total": len(log)}
    fields = old_form | piece | {"ticket": trial["ticket"]}
    assert app.test_client().post("/game/report", data=fields).json == {"next": None}
    assert [(each.status, each.score) for each in stored(folder)] == [("completed", 3)]
    assert player.reloads().step == "rate"


@pytest.mark.parametrize(
    ("played_again", "reply", "statuses"),
    [(False, {"next": None}, ["completed"]), (True, {"too_late": True}, ["interrupted", "ready"])],
)
def test_an_overdue_log_counts_until_its_game_is_started_again(
    folder, database, player, played_again, reply, statuses
):
    trial = starts_trial(player)
    reports(player, trial, begun="")
    with database.write() as tx:
        tx.get(Attempt, 1).seen_at = now() - timedelta(days=1)
    browser_attempts.end_overdue(database)
    if played_again:
        starts_trial(player.reloads())
    assert sends(player, trial, packed()) == reply
    assert [each.status for each in stored(folder)] == statuses


@pytest.mark.parametrize(
    ("log", "said"),
    [
        (b"not gzip", "not a whole log"),
        (packed(metrics={"a b": 1}), "$.metrics"),
        (packed(events=[[0, "e", {}]] * 100_001), "length <= 100000"),
    ],
    ids=["bytes", "name", "events"],
)
def test_a_log_that_cannot_be_stored_fails_its_attempt(folder, player, log, said):
    sends(player, starts_trial(player), log)
    [attempt] = stored(folder)
    assert (attempt.status, attempt.end_reason) == ("failed", "bad_results")
    assert said in attempt.detail and "could not run properly" in player.reloads().html


def test_a_games_word_for_its_end_cannot_pass_for_one_of_ours(folder, player):
    plays_trial(player, reason="withdrawn")
    assert exported()[0]["end_reason"] == "game_withdrawn"
    assert list(folder.attempts.glob("*/*/*"))


def test_leaving_a_game_spends_a_retry_only_once_it_has_begun(folder, player):
    for begun in (False, True, True, True):
        trial = starts_trial(player)
        if begun:
            reports(player, trial, begun="")
        reports(player, trial, closed="")
        player.reloads()
    assert [each.started for each in stored(folder)] == [False, True, True, True]
    assert [row["flags"] for row in exported()] == ["missing", ""]


def test_an_error_before_the_start_is_on_the_dashboard(player, experimenter):
    plays_trial(player, started=False, stopped="game_error", detail="<b> is not defined")
    assert "could not start: &lt;b&gt; is not defined" in experimenter.opens("/dashboard").html
    plays_trial(player)
    assert "could not start" not in experimenter.reloads().html


def test_a_page_that_vanished_is_waited_for_and_then_given_up(folder, database, player):
    reports(player, starts_trial(player), begun="")
    for minutes, status in ((65, "playing"), (75, "interrupted")):  # The game's limit is 10.
        with database.write() as tx:
            tx.get(Attempt, 1).seen_at = now() - timedelta(minutes=minutes)
        browser_attempts.end_overdue(database)
        assert stored(folder)[0].status == status


def test_nothing_is_written_after_a_withdrawal(folder, database, player):
    trial = starts_trial(player)
    withdraw(database, stored(folder, Participant)[0].id)
    sends(player, trial, packed())
    assert not folder.attempts.exists() and stored(folder)[0].score is None


def test_trials_follow_by_themselves_until_a_page_is_due(folder, visit):
    write_game_study(folder, more="[design]\ntrials = 2", practice_seconds=5)
    person = visit().gets_ready()
    assert sends(person, starts_trial(person), packed()) == {"next": None}
    first = starts_trial(person.reloads())
    following = sends(person, first, packed())["next"]
    assert (following["heading"], following["leads_on"]) == ("Session 1/2 · Game 2 of 2", False)
    second = starts_trial(person)
    assert first["game"]["seed"] != second["game"]["seed"]
    assert sends(person, second, packed(score=4)) == {"next": None}
    assert exported()[0]["score"] == "3.5"


def test_a_browser_game_and_a_drizzle_game_can_share_a_study(folder, visit):
    write_game(folder)
    factors = "game = ['my game/index.html', 'target-selection', 'pointing']\n"
    factors += "speed = [10]\ninput_lag_ms = [50]"
    write_study(folder, factors, f'{LISTED}\nrate = "never"')
    person = visit().gets_ready()
    while person.step != "done":
        if person.step != "play":
            person.submits()
        else:
            plays_trial(person) if "data-trial-url" in person.html else person.plays()
    assert [row["result_source"] for row in exported()] == ["browser", "server", "browser"]


def test_files_get_the_types_that_engines_need_and_nothing_else_is_served(folder, visit):
    write_game(
        folder, build__a_wasm_br=b"br", a_data_gz=b"gz", a_wasm=b"\0asm", a_mjs="", _env="secret"
    )
    write_game_study(folder)
    person = visit().gets_ready()
    trial = starts_trial(person)
    expected = {
        "build/a.wasm.br": ("application/wasm", "br"),
        "a.data.gz": ("application/octet-stream", "gzip"),
        "a.wasm": ("application/wasm", None),
        "a.mjs": ("text/javascript", None),
        "index.html": ("text/html; charset=utf-8", None),
    }
    for name, kind in expected.items():
        status, headers, _ = fetched(person, trial, name)
        assert (status, headers["Content-Type"], headers.get("Content-Encoding")) == (200, *kind)
        assert headers["Content-Security-Policy"].startswith("sandbox allow-scripts")
        assert "Set-Cookie" not in headers
    for name in (".env", "../secret.key", "..%2fstudy.toml", "..\\study.sqlite", "build"):
        assert fetched(person, trial, name)[0] == 404


def test_an_edit_makes_a_new_version_and_a_backup_holds_both(folder, visit, tmp_path):
    write_game(folder, level_txt="old")
    write_game_study(folder)
    early = visit().gets_ready()
    write_game(folder, level_txt="new")
    assert "The files of my game/index.html changed." in run("check").stdout
    late = visit().gets_ready()
    shutil.rmtree(folder.path / "my game")
    trials = [starts_trial(each) for each in (early, late)]
    assert [fetched(early, each, "level.txt")[2] for each in trials] == [b"old", b"new"]

    assert run("backup", tmp_path / "all.zip").exit_code == 0
    copy = StudyFolder(tmp_path / "copy")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRIZZLE_INSTANCE", str(copy.path))
        assert run("restore", tmp_path / "all.zip").exit_code == 0
        versions = dict.fromkeys(row["game_files"] for row in exported())
    assert [copy.pinned.find(each).paths["level.txt"].read_bytes() for each in versions] == [
        b"old",
        b"new",
    ]


def test_a_lock_keeps_the_files_that_it_locked(folder, visit):
    write_game(folder, level_txt="locked")
    write_game_study(folder)
    assert run("lock").exit_code == 0
    write_game(folder, level_txt="edited")
    person = visit().gets_ready()
    assert fetched(person, starts_trial(person), "level.txt")[2] == b"locked"


def test_a_running_study_keeps_its_copy_of_a_task_through_an_upgrade(
    folder, visit, monkeypatch, tmp_path
):
    write_study(folder, "input_lag_ms = [0]", name="pointing")
    before = starts_trial(visit().gets_ready())
    upgraded = shutil.copytree(about._TASKS_FOLDER, tmp_path / "tasks")
    (upgraded / "pointing" / "more.js").touch()
    monkeypatch.setattr(about, "_TASKS_FOLDER", upgraded)
    after = starts_trial(visit().gets_ready())
    assert folder.tickets.find(after["ticket"]) == folder.tickets.find(before["ticket"])


def test_the_check_of_a_computer_needs_no_game_port(folder, visit):
    write_game_study(folder, more="[check]")
    person = visit().consents()
    assert person.step == "check" and "Your connection" not in person.html
    assert person.submits(frame_rate_fps=60, mouse="true").step == "demographics"


@pytest.mark.parametrize(
    ("check", "step"), [("", "check"), ("[check]\nmouse = false", "demographics")]
)
def test_a_recruit_with_a_phone_passes_only_if_the_study_says_so(folder, visit, check, step):
    write_game_study(folder, more=f"[recruitment]\nplatform = 'sona'\n{check}")
    assert visit().opens("/?id=11").consents().submits(frame_rate_fps=60).step == step


def test_bots_walk_the_study_without_scores_and_say_so(folder):
    write_game_study(folder, "input_lag_ms = [0, 400]")
    assert "it has no scores" in run("simulate", "--participants", 4).stdout
    rows = exported("--kind", "simulated")
    assert {(r["score"], r["input_lag_p50_ms"], r["end_reason"], r["flags"]) for r in rows} == {
        ("", "", "not_played", "")
    }
    events = run("export-results", "--kind", "simulated", "--table", "events")
    assert len(events.stdout.splitlines()) == 1 and not events.stderr
    analysed = run("analyze", "--kind", "simulated", "--json")
    outcomes = json.loads(analysed.stdout)["outcomes"]
    assert "responsiveness" in str(outcomes) and "'score'" not in str(outcomes)
    assert "How long sessions lasted" not in report_text("--kind", "simulated")
