import json

import pytest

from tests.support.studies import run, write_study


def planned(options):
    return json.loads(run("power", "--json", "--effect-size", *options.split()).stdout)


def test_power_rounds_the_textbook_number_up_to_whole_squares(folder):
    for options in ("0.5", "0.2 --measure pes"):
        assert [planned(options)[name] for name in ("needed", "participants")] == [34, 40]
    write_study(folder, "latency_ms = [0, 1, 2]")
    assert [planned("0.8")[name] for name in ("needed", "participants")] == [15, 18]
    assert "needs over" in run("power", "--effect-size", 1e-9).stderr


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        ("0.5 --measure d", 128),
        ("0.5 --measure d --groups 3", 192),
        ("0.25 --measure f --groups 3", 159),
        ("0.25 --measure f --df 3 --convention gpower", 24),
        ("0.25 --measure f --df 3", 60),
        ("0.25 --measure f --effect interaction --convention gpower", 34),
        ("0.25 --measure f --effect interaction --df 2 --convention gpower", 28),
        ("0.25 --measure f --groups 2 --measurements 2 --convention gpower", 98),
    ],
)
def test_groups_and_both_conventions_give_the_textbook_numbers(folder, options, needed):
    assert planned(options)["needed"] == needed


def test_the_convention_is_named(folder):
    for options in ([], ["--convention", "gpower"], ["--measure", "d"]):
        said = run("power", "--effect-size", 0.1, "--measure", "pes", *options).stdout
        assert "SPSS" in said and "G*Power" in said
    assert (
        "multiple of 2"
        in run(
            "power",
            *[
                "--effect-size",
                "1",
                "--measure",
                "f",
                "--effect",
                "interaction",
                "--groups",
                "3",
                "--df",
                "3",
            ],
        ).stderr
    )


def test_groups_that_the_study_lacks_are_not_passed_off_as_its_own(folder):
    said = run("power", "--effect-size", 0.5, "--measure", "d").stdout
    assert "This study has no groups. One with 2 groups would need 128 participants" in said
    assert planned("0.5 --measure d")["participants"] == 128
    factors = "latency_ms = [0, 1, 2]\ntime_warp = [false, true]"
    write_study(folder, factors, "[design]\nbetween = ['time_warp']")
    assert [planned("0.5 --measure d")[name] for name in ("groups", "participants")] == [2, 132]
