import json

from tests.support.studies import QUESTIONS, exported, run, write_study


def test_bots_take_a_live_study_only_with_its_key_and_are_stored_as_simulated(folder, serve):
    write_study(folder, "latency_ms = [50]", f"[recruitment]\nplatform = 'sona'\n{QUESTIONS}")
    served = serve()
    report = json.loads(run("rehearse", "--participants", 2, "--url", served.url, "--json").stdout)
    assert (report["sessions"], report["rtt_p50_error_median_ms"] >= 0) == (2, True)
    assert [row["participant_status"] for row in exported("--kind", "simulated")] == [
        "finished"
    ] * 2
    assert exported() == []
    assert served.visit().opens("/rehearse").status == 403
    folder.key_file.write_text("another", "utf-8")
    assert "status 403" in run("rehearse", "--participants", 1, "--url", served.url).stderr
