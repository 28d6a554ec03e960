"""The answers after each block, on a participant's page."""

from tests.support.designs import begins, walks, write_design

ASKED = '[[questions.block]]\nname = "mood"\ntext = "Mood?"\ntype = "text"'


def test_each_visit_has_its_own_answers_after_a_block(folder, person, experimenter):
    write_design(
        folder,
        'visits = 2\nblock_by = "time_warp"',
        "time_warp = [true, false]\nlatency_ms = [0]",
        ASKED,
    )
    walks(begins(person), q_mood="sunny")
    walks(person.submits(visit=2), q_mood="gloomy")
    html = experimenter.opens("/dashboard/participants/1").html
    assert ("sunny" in html, "gloomy" in html) == (True, True)
