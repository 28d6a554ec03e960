"""The shipped catalogues, and the files in which a study has its own words."""

import io
import re
import shutil
from pathlib import Path

import matplotlib
import pytest
from babel.messages.pofile import read_po

from drizzle import DrizzleError
from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.outline import longest_minutes
from study_app.design.describing.translating import language_notes
from study_app.design.languages.catalogues import SHIPPED, read_catalogue
from study_app.design.languages.marked import all_marked, drawn_by_drizzle
from study_app.design.languages.translation import Translation
from tests.support.studies import run, write_catalogue, write_study

TAGS = ["de", "es", "zh-Hans"]
BEGIN = 'msgid "Begin"\nmsgstr "Los geht’s, schön!"\n'
CODE = 'msgid "Your test ID is <strong>%(code)s</strong>."\n'


def study_in(folder, tag, catalogue=None, name=None):
    write_study(folder, more=f"language = {tag!r}")
    if catalogue is not None:
        write_catalogue(folder, name or f"{tag}.po", catalogue)
    return load_plan(folder).study


@pytest.mark.parametrize("tag", TAGS)
def test_a_shipped_catalogue_has_every_marked_string_and_no_other(tag):
    """Reading it checks its placeholders and tags. If this fails, run scripts/upkeep/update_catalogues.py."""
    words = read_catalogue(SHIPPED / f"{tag}.po", tag).words
    assert words.keys() ^ {each.english for each in all_marked()} == set()
    for english, forms in words.items():
        for mark in ("**", "`", "\n- ", "\n\n"):
            assert forms[0].count(mark) == english.count(mark), english
        assert set(re.findall(r"\d+", english)) <= set(re.findall(r"\d+", forms[0])), english


@pytest.mark.parametrize("tag", TAGS)
def test_the_games_can_draw_a_shipped_language_within_the_screen(tag):
    lettering = Translation(tag=tag).lettering([])
    for each in drawn_by_drizzle():
        runs = lettering.runs(lettering.words[each.english])
        assert sum(len(cells) for _, cells in runs) <= 80
        assert not any(sheet == 0 and b"?" in cells for sheet, cells in runs)


@pytest.mark.parametrize(
    ("typed", "tag"),
    [("DE", "de"), (" de_at ", "de-AT"), ("zh", "zh-Hans"), ("zh-CN", "zh-Hans-CN")],
)
def test_a_language_is_read_as_people_write_it(folder, typed, tag):
    study = study_in(folder, typed)
    assert study.settings.language == study.language.tag == tag
    assert study.language.gettext("Continue") in ("Weiter", "继续")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("German", "study.toml: language .* a language's code"),
        ("../de", "a language's code"),
        ("fr", "only en, de, es, zh-Hans are shipped.*drizzle-study translate"),
        ("zh-TW", "only en, de, es, zh-Hans are shipped"),
    ],
)
def test_a_language_without_words_is_refused(folder, typed, message):
    with pytest.raises(DrizzleError, match=message):
        study_in(folder, typed)


def test_the_default_texts_are_translated_and_a_researchers_own_are_not(folder):
    run("init")
    (folder.path / "debrief.md").write_text("Thank you", "utf-8")
    study = study_in(folder, "es")
    assert study.texts["consent"].startswith("**De qué trata")
    assert "cúpula rosa" in study.texts["instructions"]
    assert study.texts["debrief"] == "Thank you"


def test_a_text_without_spaces_takes_time_to_read(folder):
    (folder.path / "consent.md").write_text("参加完全出于自愿" * 300, "utf-8")
    write_study(folder, more='language = "zh"')
    assert 7 <= longest_minutes(load_plan(folder)) <= 10


@pytest.mark.parametrize(
    "saved",
    [
        BEGIN.encode("utf-8-sig"),
        BEGIN.encode("utf-16"),
        BEGIN.replace("msgid ", "msgid\xa0").replace("msgstr ", "msgstr").encode(),
        BEGIN.encode("cp1252"),
        BEGIN.replace("\n", "  \r\n").strip().encode(),
        BEGIN.replace("geht", '"\n  "geht').encode(),
    ],
)
def test_a_catalogue_is_read_as_editors_save_it(folder, saved):
    language = study_in(folder, "de-CH", saved, "DE.po").language
    assert (language.gettext("Begin"), language.gettext("Continue")) == (
        "Los geht’s, schön!",
        "Weiter",
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("de.po", 'msgid "Begin"\nmsgstr „Los“', "line 2: .*straight"),
        ("de.po", 'msgid "Begin"\nmsgstr "Los', "line 2: a line must be"),
        ("de.po", 'msgid "Begin"\n\nmsgid "Go on"\nmsgstr "x"', "line 3: each msgid"),
        ("de.po", BEGIN * 2, 'line 3: "Begin" is translated twice'),
        ("de.po", CODE + 'msgstr "<strong>Nr.</strong>"', r"needs the placeholder %\(code\)s"),
        ("de.po", CODE + 'msgstr "<strong>%(Code)s</strong>"', r"no placeholder %\(Code\)s"),
        ("de.po", CODE + 'msgstr "<strong>%(code)s"', "needs the tag </strong>"),
        ("de.po", 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[1] ""', "form that is empty"),
        ("de.po", "#" * 2**21, "larger than 1 MB"),
        ("de.po", 'msgid "Get ready"\nmsgstr "준비"', "cannot draw '비'. Add a font"),
        ("de.po", 'msgid "Get ready"\nmsgstr "היכון"', "from left to right"),
        ("de.po.txt", BEGIN, "must be named de.po"),
        ("german.po", BEGIN, "must be named after its language"),
        ("../de.po", BEGIN, "must be in the folder"),
        ("font.ttf", BEGIN, "font.ttf: It is not a TrueType"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(folder, name, text, message):
    with pytest.raises(DrizzleError, match=message):
        study_in(folder, "de", text, name)


def test_a_studys_own_font_is_pinned_as_the_glyphs_that_its_games_need(folder):
    words = 'msgid "Get ready"\nmsgstr "Пуск"'
    shipped = study_in(folder, "ru", words).translation.lettering([])
    serif = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSerif.ttf")
    shutil.copy(serif, folder.path / "languages")
    own = load_plan(folder).study.translation
    assert set(own.glyphs) == set("Пуск") == set(shipped.places)
    assert own.lettering([]).glyphs != shipped.glyphs


def test_translate_writes_a_file_that_gettext_reads_and_only_ever_adds_to_it(folder):
    write_study(folder)
    assert 'language = "fr"' in run("translate", "FR").output
    path = folder.path / "languages" / "fr.po"
    written = read_po(io.BytesIO(path.read_bytes()), abort_invalid=True)
    assert len(written) == len(all_marked())
    mine = path.read_text("utf-8").replace('"Begin"\nmsgstr ""', '"Begin"\nmsgstr "Commencer"')
    path.write_text(mine, "utf-8")
    (folder.path / "own.py").write_text('canvas.translate("FUEL %(left)s", left=3)', "utf-8")
    assert "Wrote 1 string " in run("translate", "fr").output
    assert path.read_text("utf-8").startswith(mine)
    assert "every string already" in run("translate", "fr").output
    assert study_in(folder, "fr").language.gettext("Begin") == "Commencer"


def test_check_names_what_is_unused_and_what_is_still_english(folder):
    text = 'msgid "Contineu"\nmsgstr "Suite"\n#, fuzzy\nmsgid "Begin"\nmsgstr "Début"'
    notes = "\n".join(language_notes(folder.path, study_in(folder, "fr", text)))
    assert 'no page has it: "Contineu". Did you mean "Continue"?' in notes
    assert 'marked as fuzzy: "Begin"' in notes
    assert f"still in English: {len(all_marked())}," in notes
    assert not list(language_notes(folder.path, study_in(folder, "en")))


def test_spanish_may_have_the_two_plural_forms_that_editors_give_it(folder):
    one, many = "You can try once more.", "You can try %(num)s more times."
    text = f'msgid "{one}"\nmsgid_plural "{many}"\nmsgstr[0] "otra"\nmsgstr[1] "%(num)s más"'
    language = study_in(folder, "es", text).language
    assert [language.ngettext(one, many, n) for n in (1, 2)] == ["otra", "%(num)s más"]
