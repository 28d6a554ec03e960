from collections import Counter
from itertools import pairwise
from statistics import fmean

import pytest

from study_app.storage.models import Participant
from tests.support.parties import write_party_study
from tests.support.studies import QUESTIONS, exported, run, stored, write_study


@pytest.mark.system
def test_thirty_bots_fill_the_square_three_times_and_stay_apart(folder, visit):
    write_study(folder, factors="", session_seconds=0.2)
    visit().gets_ready()
    assert run("simulate", "--participants", 30).exit_code == 0
    rows = exported("--kind", "simulated")
    played = [(row["participant"], (row["latency_ms"], row["time_warp"])) for row in rows]
    places = Counter((row["position"], each) for row, (_, each) in zip(rows, played, strict=True))
    after = Counter((a, b) for (one, a), (other, b) in pairwise(played) if one == other)
    assert (list(places.values()), list(after.values())) == ([3] * 100, [3] * 90)
    assert {(row["participant"][:3], row["kind"], row["participant_status"]) for row in rows} == {
        ("SIM", "simulated", "finished")
    }
    assert {row["participant"] for row in exported()} == {"P001"}


def test_a_seed_gives_the_same_data_in_any_folder(folder, tmp_path, monkeypatch):
    def simulated(name, seed):
        other = type(folder)(tmp_path / name).create()
        write_study(other, more=QUESTIONS, session_seconds=4)
        monkeypatch.setenv("DRIZZLE_INSTANCE", str(other.path))
        run("simulate", "--participants", 2, "--seed", seed)
        assert {each.status for each in stored(other, Participant)} == {"finished"}
        rows = exported("--kind", "simulated")
        return [{k: v for k, v in row.items() if not k.endswith("_at")} for row in rows]

    assert simulated("a", 1) == simulated("b", 1) != simulated("c", 2)


def test_bots_go_in_whole_parties_and_rate_by_their_own_latency_most(folder, monkeypatch):
    monkeypatch.setattr("study_app.simulation.simulate._BATCH", 3)
    factors = "latency_ms = [0, 800]\nother_latency_ms = [0, 800]"
    more = '[questions]\nstandard = ["responsiveness"]'
    write_party_study(folder, factors, more, practice_seconds=0)
    assert (
        "1 of the bots waited in the lobby in vain" in run("simulate", "--participants", 7).output
    )
    people = stored(folder, Participant)
    assert [(each.party_id, each.status) for each in people] == [
        *[(party, "finished") for party in (1, 1, 2, 2, 3, 3)],
        (None, "unmatched"),
    ]
    rows = [row for row in exported("--kind", "simulated") if row["position"]]
    assert (len(rows), {row["score"] for row in rows}) == (24, {""})
    cells = [(own, other) for own in ("0", "800") for other in ("0", "800")]
    neither, other, own, _ = (
        fmean(
            int(row["responsiveness"])
            for row in rows
            if (row["latency_ms"], row["other_latency_ms"]) == cell
        )
        for cell in cells
    )
    assert neither > other > own
