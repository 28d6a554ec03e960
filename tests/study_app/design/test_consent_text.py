"""The default consent text says what its study stores."""

import re
from pathlib import Path

import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.storage.models import Participant
from study_app.workflow.experimenter.versions import current_plan
from tests.support.studies import run, stored, write_catalogue, write_study

FIXED = (Path(__file__).parents[2] / "released/0.2.0/study/consent.md").read_text("utf-8").strip()
TOPICS = ("answers", "keys", "pointer", "gamepad", "screen", "of the connection", "check", "ID")
PROLIFIC = "[recruitment]\nplatform = 'prolific'\n"


def consent(folder):
    return load_plan(folder).study.texts["consent"]


@pytest.mark.parametrize(
    ("study", "absent"),
    [
        ("", "pointer gamepad check ID"),
        ("questions.standard = []", "answers pointer gamepad check ID"),
        ("game.name = 'target-selection'", "gamepad check ID"),
        ("game.name = 'pointing'", "connection check ID"),
        ("[check]", "pointer gamepad ID"),
        (PROLIFIC, "pointer gamepad"),
        (
            "[external]\nserver = ['a', '{port}']\nclient = ['b', '{port}']",
            "keys pointer gamepad screen check ID",
        ),
    ],
)
def test_the_list_is_that_of_the_study(folder, study, absent):
    folder.study_file.write_text(study, "utf-8")
    listed = "\n".join(re.findall("^- .*", consent(folder), re.MULTILINE))
    assert [each.split()[-1] for each in TOPICS if each not in listed] == absent.split()


def test_it_says_how_long_data_is_kept_on_the_page_and_in_the_preview(folder, visit):
    run("init")
    write_study(folder)
    assert "what has been stored is kept" in consent(folder)
    write_study(folder, more="on_withdrawal = 'erase'")
    run("preview")
    for html in (visit().submits().html, (folder.path / "preview.html").read_text("utf-8")):
        for words in ("<li>the keys that", "kept until", "your data is erased"):
            assert words in html
        assert "%(" not in html.partition("Your data.")[2][:2000]


@pytest.mark.parametrize("language", ["de", "es", "zh"])
def test_it_is_translated_whole(folder, language):
    folder.study_file.write_text(f"language = '{language}'\n{PROLIFIC}", "utf-8")
    text = consent(folder)
    assert ("Prolific" in text, text.count("\n- ")) == (True, 8)
    assert not re.search(r"%\(|\byou", text)


def test_a_text_of_ones_own_gets_the_list_only_where_it_asks(folder):
    (folder.path / "consent.md").write_text("We keep 100%(!) of: %(data)s For 5 years.", "utf-8")
    assert re.fullmatch(r"We keep 100%\(!\) of:\n\n(- .*\n){6}\nFor 5 years\.", consent(folder))
    (folder.path / "consent.md").write_text(f"{FIXED} Or call us.", "utf-8")
    assert consent(folder) == f"{FIXED} Or call us."


def test_recruiting_under_a_lock_adds_the_id_and_leaves_the_hash(folder, database):
    def locks():
        return re.search("[0-9a-f]{64}", run("lock").output)[0]

    write_study(folder)
    digest = locks()
    write_study(folder, more=PROLIFIC)
    assert "ID from Prolific" in current_plan(database).study.texts["consent"]
    assert "consent text changed" not in run("check").output
    run("unlock")
    assert locks() == digest


@pytest.mark.parametrize("is_pilot", [False, True])
@pytest.mark.parametrize("language", ["en", "fr"])
def test_an_unedited_earlier_text_stays_only_where_people_have_agreed_to_it(
    folder, database, visit, experimenter, monkeypatch, language, is_pilot
):
    quoted = FIXED.replace("\n", "\\n")
    write_catalogue(folder, "fr.po", f'msgid "{quoted}"\nmsgstr "Ancien texte."')
    write_study(folder, more=f"language = '{language}'")
    (folder.path / "consent.md").write_text(FIXED, "utf-8")
    assert "refresh rate" in consent(folder)

    def as_released(study, home, running):
        study.texts["consent"] = study.language.gettext(FIXED)
        return study

    with monkeypatch.context() as earlier:
        earlier.setattr("study_app.design.compiling.studyfile.with_consent_text", as_released)
        (experimenter.submits("/next", pilot="yes") if is_pilot else visit()).consents()
    visit().consents()
    first, second = stored(folder, Participant)
    assert (first.version_id == second.version_id) != is_pilot

    (folder.path / "consent.md").unlink()
    run("init")
    assert "refresh rate" in current_plan(database).study.texts["consent"]
