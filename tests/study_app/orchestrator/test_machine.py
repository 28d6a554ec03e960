import pytest

from study_app.design.studyfile import load_study
from study_app.orchestrator.machine import capacity
from tests.support.studies import write_study


@pytest.mark.parametrize(
    ("modes", "on_two_cores"),
    [(["graphics", "sprites"], 20), (["graphics", "image"], 3), (["video", "characters"], 3)],
)
def test_the_default_capacity_is_that_of_the_heaviest_mode(folder, modes, on_two_cores):
    write_study(folder, f"streaming = {modes}")
    assert capacity(load_study(folder), 2) == on_two_cores
