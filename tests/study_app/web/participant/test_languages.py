"""A study in another language, as its participants meet it."""

import json
import re
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest
from jinja2 import nodes

import study_app.web
from drizzle.engine.scene import Canvas
from drizzle.match.match import RunningMatch
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from study_app.analysis.report.methods.procedure import procedure
from study_app.analysis.study.data import read_study
from study_app.design.describing.translating import entry
from study_app.design.languages.marked import all_marked
from study_app.design.statuses import Kind
from study_app.simulation.browser import WebPage
from study_app.web.preview.samples import EXAMPLE_CODE
from tests.support.actors import COMPLETED, DEMOGRAPHICS
from tests.support.studies import exported, replays, run, write_catalogue, write_study

WEB = Path(study_app.web.__file__).parent
HOURS = """
[[questions.before]]
name = "hours"
text = "1?"
type = "number"
min = 0.5
max = 2000
"""
# The researcher's own words are digits here, so every letter on a page is the package's.
EVERYTHING = f"""
language = "de"
[[consent.items]]
name = "a"
text = "2"
required = false
[questions]
standard = ["play_frequency", "gender", "age", "responsiveness", "consistency",
    "acr", "acceptable", "nasa_tlx"]
{HOURS}
[[questions.end]]
name = "b"
text = "3"
type = "slider"
required = false
[[questions.end]]
name = "c"
text = "4"
type = "multiple"
choices = ["5", "6"]
[[questions.end]]
name = "d"
text = "7"
type = "text"
required = false
"""


class Words(HTMLParser):
    """What a page shows, or has a screen reader say."""

    def __init__(self, html):
        super().__init__()
        self.text = ""
        self.feed(re.sub(r"<(script|style).*?</\1>", "", html, flags=re.S))

    def handle_starttag(self, tag, attributes):
        spoken = ("aria-label", "alt", "title", "placeholder")
        self.text += "".join(f" {value} " for name, value in attributes if name in spoken)

    def handle_data(self, data):
        self.text += f" {data} "


def unmarked(text):
    """The words that are outside the pseudo-language's brackets."""
    while (shorter := re.sub("«[^«»]*»", " ", text)) != text:
        text = shorter
    return re.findall(r"[^\W\d_]{2,}", text)


def write_pseudo_language(folder):
    """It is English, with every string in brackets."""
    entries = (entry(each, [f"«{each.english} »", f"«{each.plural} »"]) for each in all_marked())
    write_catalogue(folder, "de.po", "\n".join(entries))


def fills_in(person):
    """With each question's last option."""
    options = re.findall(
        r'<input[^>]* name="(\w+)"[^>]* type="(?:radio|checkbox)" value="([^"]+)"', person.html
    )
    return person.submits(**{name: unescape(value) for name, value in options})


def walks_to(person, step):
    for _ in range(40):
        if person.step != step:
            person.plays(COMPLETED) if person.step in ("practice", "play") else fills_in(person)
    assert person.step == step, Words(person.html).text


def test_a_walk_in_a_pseudo_language_meets_no_unmarked_word(folder, visit):
    write_study(folder, "latency_ms = [0]", EVERYTHING, practice_seconds=1)
    write_pseudo_language(folder)
    person = visit()
    for path in ("/resume?wrong=1", "/nowhere", "/declined", "/consent/copy", "/"):
        person.opens(path)
    person.consents().submits()
    for hours in ("x", "1.234", "1,234", "9999"):
        person.submits(**DEMOGRAPHICS, q_hours=hours)
    person.submits(**DEMOGRAPHICS, q_hours="1").submits().is_interrupted()
    for path in ("/withdraw", "/out-of-date", "/consent/copy", "/"):
        person.opens(path)
    walks_to(person, "questionnaire")
    person.submits(q_b="0.5", q_d="8" * 10_001)
    assert person.submits(q_c="5", q_b="", q_d="").step == "done"
    person.opens("/withdraw").submits()
    person.opens("/withdraw", {"csrf_token": "old"})
    assert {"welcome", "consent", "demographics", "instructions", "practice", "play", "rate"} <= {
        WebPage(html).step for _, html in person.seen
    }
    for path, html in person.seen:
        assert '<html lang="de">' in html, path
        assert unmarked(Words(html).text) == [], path
    assert unmarked(Words("<p>«a «b» c» Oops <img alt='Oh'>").text) == ["Oops", "Oh"]


BLOCKS = """
[design]
block_by = "game"
rate = "once"
repetitions = 2
[[questions.block]]
name = "a"
text = "1"
type = "scale"
[design.factors]
game = ["saucer-shoot", "target-selection"]
"""
STAIRCASE = (
    '[design.staircase]\nfactor = "latency_ms"\nstart = 100\nstep = 50\nreversals = 2\nmost = 3'
)


@pytest.mark.parametrize(
    ("design", "step"), [(BLOCKS, "rest"), (STAIRCASE, "compare")], ids=["blocks", "staircase"]
)
@pytest.mark.system
def test_no_design_has_an_unmarked_word(folder, visit, design, step):
    write_study(folder, "", f'language = "de"\n{design}')
    write_pseudo_language(folder)
    person = visit().consents()
    walks_to(person, "done")
    assert step in {WebPage(html).step for _, html in person.seen}
    for path, html in person.seen:
        assert unmarked(Words(html).text) == [], path


@pytest.mark.parametrize("platform", ["prolific", pytest.param("sona", marks=pytest.mark.system)])
def test_the_preview_has_no_unmarked_word_on_any_ending_or_setback(folder, experimenter, platform):
    more = (
        f'language = "de"\n[check]\n[recruitment]\nplatform = "{platform}"\ncompletion_code = "1"'
    )
    write_study(folder, more=more)
    write_pseudo_language(folder)
    html = experimenter.opens("/dashboard/preview?download").html.replace(EXAMPLE_CODE, "")
    sheets = re.findall(r'<div class="sheet" lang="de">(.*?)</section>', html, re.S)
    assert len(sheets) == html.count("<section") > 20
    assert unmarked(Words("".join(sheets)).text) == []


def test_no_template_has_an_unmarked_word_on_a_page_that_the_walk_misses(app):
    paths = [*WEB.glob("participant/templates/**/*.html"), WEB / "templates" / "base.html"]
    assert len(paths) > 20
    for path in paths:
        source = re.sub(r"{% block layout %}\w+", "{% block layout %}", path.read_text("utf-8"))
        parts = app.jinja_env.parse(source).find_all(nodes.TemplateData)
        assert unmarked(Words(" ".join(part.data for part in parts)).text) == [], path.name


def test_no_script_has_an_unmarked_sentence():
    paths = [each for each in WEB.glob("static/**/*.js") if each.parent.name != "dashboard"]
    scripts = {each.name: each.read_text("utf-8") for each in paths}
    assert "key-names.js" in scripts
    for name, source in scripts.items():
        code = re.sub(r"/\*.*?\*/|(?<!\S)//[^\n]*", "", source, flags=re.S)
        code = re.sub(r'(\b_|new Error)\(\s*("[^"]*"|`[^`]*`)', "", code)
        assert re.findall(r'["`][A-Z][a-z]* [a-z]+[^"`]*', code) == [], name


@pytest.mark.parametrize(
    "game",
    [
        {},
        {"rules": "thesis"},
        pytest.param({"rules_version": 1}, marks=pytest.mark.system),
        {"name": "target-selection"},
        pytest.param({"name": "target-selection", "rules_version": 1}, marks=pytest.mark.system),
    ],
)
def test_the_games_draw_no_unmarked_word(folder, visit, monkeypatch, game):
    factors = "latency_exposure = [true]"
    write_study(folder, factors, 'language = "de"', countdown_seconds=0.1, **game)
    write_pseudo_language(folder)
    match = RunningMatch(visit().gets_ready().presses_enter().spec.match)
    drawn, draw = [], Canvas.text
    monkeypatch.setattr(Canvas, "text", lambda *a, **k: (drawn.append(a[3]), draw(*a, **k)))
    play_virtually(match, match.game.bot(1), Delay())
    for _ in range(2 * match.spec.settle_ticks):
        match.advance()
    match.scene()
    text = " ".join(set(drawn))
    assert "Get ready" in text and "TIME UP" in text and "PING" in text
    assert unmarked(text) == []


def test_a_german_study_stores_what_an_english_one_does(folder, visit):
    write_study(folder, "latency_ms = [0]", f'language = "de"\n{HOURS}')
    person = visit().consents()
    assert "Einmal pro Woche" in person.html and "Zahl von 0,5 bis 2000" in person.html
    person.submits(**DEMOGRAPHICS, q_hours="1,5").submits().plays().rates(4, 5)
    [row] = exported()
    assert [row[name] for name in (*DEMOGRAPHICS, "q_hours")] == [*DEMOGRAPHICS.values(), "1.5"]


def test_those_who_have_consented_keep_their_language_and_words(folder, visit, experimenter):
    write_study(folder, more='language = "es"')
    write_catalogue(folder, "es.po", 'msgid "Continue"\nmsgstr "Adelante"')
    first = visit().consents()
    write_catalogue(folder, "es.po", 'msgid "Continue"\nmsgstr "Vamos"')
    assert "words or fonts for the language es changed" in experimenter.opens("/dashboard").html
    assert '<html lang="en">' in experimenter.html
    second = visit().consents()
    write_study(folder, more='language = "zh"')
    assert "Adelante" in first.reloads().html and "Vamos" in second.reloads().html
    assert "No hay ninguna página" in first.opens("/nowhere").html
    assert '<html lang="zh-Hans">' in visit().html


def test_the_report_keeps_apart_the_answers_to_a_reworded_question(folder, database, visit):
    write_study(folder, "latency_ms = [0]", 'language = "de"')
    visit().gets_ready().finishes()
    write_catalogue(folder, "de.po", 'msgid "responsive"\nmsgstr "flott"')
    visit().gets_ready().finishes()
    data = read_study(database, Kind.REAL)
    left_out = {question.name: list(others) for _, question, others in data.questions}
    assert (left_out["responsiveness"], left_out["consistency"]) == (["P001"], [])
    assert "shown in German. Its default texts" in " ".join(procedure(data))


def test_a_studys_own_words_stay_text(folder, visit):
    text = "100% <img src=x> </script> & %s {{ 7 }}"
    write_study(folder)
    english = ["Begin", "Get ready", "Not answered yet"]
    write_catalogue(
        folder, "en.po", "".join(f'msgid "{each}"\nmsgstr "{text}"\n' for each in english)
    )
    html = visit().html
    assert text in Words(html).text and "<img" not in html
    assert json.loads(re.search(r'id="words">(.*?)</script>', html)[1])[english[2]] == text


def test_a_broken_catalogue_stops_newcomers_and_nobody_else(folder, visit):
    write_study(folder, more='language = "de"')
    enrolled = visit().consents()
    write_catalogue(folder, "de.po", "msgid Begin")
    newcomer = visit()
    assert newcomer.status == 503 and "gerade nicht verfügbar" in newcomer.html
    assert enrolled.submits(**DEMOGRAPHICS).step == "instructions"


@pytest.mark.system
def test_a_replay_has_the_glyphs_that_its_player_saw(folder, database):
    write_study(folder, "latency_ms = [0]", 'language = "zh"')
    run("simulate", "--participants", 1)
    write_study(folder, "latency_ms = [0]")
    [replay] = replays(folder)
    assert replay["problem"] is None and replay["layout"]["glyphs"]
