import html
import re
from collections import Counter
from pathlib import Path

import pytest
from flask import template_rendered

from study_app.storage.models import Participant, Version
from study_app.web import participant
from tests.support import questionnaires
from tests.support.browsing import violations
from tests.support.studies import QUESTIONS, run, stored, write_study

EVERYTHING = f"""
contact = "lab@example.org"
on_withdrawal = "erase"
[recruitment]
platform = "prolific"
completion_code = "PAYME"
completion_url = "https://example.org/PAYME"
[check]
[design]
block_by = "game"
rest_seconds = 20
repetitions = 40
{questionnaires.CONSENT}{questionnaires.SLIDERS}{questionnaires.items("block")}
"""
GAMES = 'game = ["saucer-shoot", "target-selection"]\nlatency_ms = [0, 137]'


def previewed(folder):
    result = run("preview")
    assert result.exit_code == 0, result.output
    return (folder.path / "preview.html").read_text("utf-8")


def captions(text):
    return re.findall(r"<h2>\d+\. (.*?)</h2>", text)


def test_it_shows_every_page_once_and_stores_nothing(folder):
    write_study(folder, GAMES, EVERYTHING, practice_seconds=5)
    (folder.path / "debrief.md").write_text('Größe <script> id="start" href="/"', "utf-8")
    before, used = set(folder.path.rglob("*")), set()
    with template_rendered.connected_to(lambda _, template, **more: used.add(template.name)):
        text = previewed(folder)
    assert set(folder.path.rglob("*")) - before == {folder.path / "preview.html"}
    templates = Path(participant.__file__).parent.glob("templates/participant/*.html")
    pages = {
        f"participant/{each.name}" for each in templates if "{% extends" in each.read_text("utf-8")
    }
    unused = ("base", "lobby", "timer", "between_visits")
    assert pages - used == {f"participant/{name}.html" for name in unused}
    assert captions(text)[3:12] == [
        "Check",
        "Demographics",
        "Instructions",
        "Instructions",
        "Practice (the first of 2)",
        "Play (the first of 160)",
        "Rate (the first of 160)",
        "Questionnaire (the first of 2)",
        "Rest",
    ]
    for part in (
        'Größe <script> id="start" href="/"',
        "My data may be shared.",
        "How tired are you?",
        "Games are dull",
        "Your data has been erased.",
        "Your completion code is <strong>XXXXXXXX",
        "lab@example.org",
    ):
        assert part in html.unescape(text)
    assert "each starts by itself" not in text
    assert re.findall(r'PAYME|<script|<link|csrf_token|method="post"|href="/', text) == []
    assert max(Counter(re.findall(r' id="(.*?)"', text)).values()) == 1


def test_every_groups_game_has_its_instructions(folder):
    write_study(folder, GAMES, '[design]\nbetween = ["game"]')
    text = previewed(folder)
    assert len(set(re.findall("<h1>Next game: (.*?)</h1>", text))) == 2
    assert "Instructions (for another group)" in captions(text)


def test_a_staircase_shows_its_question(folder):
    stairs = '[design.staircase]\nfactor = "latency_ms"\nstart = 200\nstep = 20'
    write_study(folder, "", stairs)
    text = previewed(folder)
    assert "Compare (the first of up to 60)" in captions(text)
    assert "Game 1 of 2</h1>" in text
    assert "each starts by itself" in text


def test_the_pages_are_in_the_studys_language_and_their_captions_in_english(folder, experimenter):
    write_study(folder, more='language = "de"')
    text = experimenter.opens("/dashboard/preview").html
    assert '<html lang="en">' in text
    assert text.count('class="sheet" lang="de"') == len(captions(text))
    assert "Welcome" in captions(text)
    assert "<h1>Willkommen</h1>" in text
    for english in ("Thank you", "How was it", "Rate the", "Continue", "Press Enter"):
        assert english not in text


def test_the_dashboard_shows_the_locked_study_and_enrols_nobody(folder, experimenter, visit):
    write_study(folder, more=QUESTIONS)
    run("lock")
    (folder.path / "consent.md").write_text("Edited words.", "utf-8")
    text = experimenter.opens("/dashboard/preview").html
    assert ("Téléphone" in text, "Edited words" in text) == (True, False)
    assert captions(text) == captions(previewed(folder))
    assert "<script" not in experimenter.opens("/dashboard/preview?download=1").html
    assert "Back to the dashboard" in experimenter.opens("/dashboard/preview/top").html
    assert stored(folder, Participant) == stored(folder, Version) == []
    assert "Téléphone" not in visit().opens("/dashboard/preview").html


@pytest.mark.parametrize(
    ("name", "cause"),
    [("debrief.md", "part of the study"), ("pages.PDF", "print it"), ("no/a.html", "Cannot write")],
)
def test_a_bad_name_is_refused(folder, name, cause):
    result = run("preview", "--output", folder.path / name)
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert not (folder.path / name).exists()


@pytest.mark.system
def test_in_a_browser_it_sends_nothing_and_goes_when_the_dashboard_locks(
    folder, password, serve, page
):
    write_study(folder, GAMES, EVERYTHING)
    page.goto(f"{serve().url.rstrip('/')}/dashboard/")
    page.fill("[type=password]", password)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Preview").click()
    page.wait_for_selector(".sheet")
    assert violations(page) == []
    assert page.locator("[type=range]").first.is_visible()
    page.get_by_role("button", name="Begin").click()
    page.get_by_role("button", name="Withdraw", exact=True).click()
    assert page.url.endswith("/dashboard/preview")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as one file").click()
    assert download.value.suggested_filename == "preview.html"
    other = page.context.new_page()
    other.goto(page.url.removesuffix("preview"))
    other.get_by_role("button", name="Lock", exact=True).click()
    page.wait_for_selector(".sheet", state="detached")
