import unicodedata

import pytest
from msgspec import UNSET, structs

from study_app.design.compiling.studyfile import load_plan
from study_app.design.describing.edits import compare
from study_app.design.describing.outline import outline
from study_app.design.media.gathering import read_file
from study_app.design.reading.embeds import described
from study_app.design.reading.markdown import addresses_in, to_html
from study_app.errors import StudyError
from tests.support.media import QUESTIONS, picture, put, put_for_questions
from tests.support.studies import write_study

PNG = picture()


def test_a_name_is_found_however_it_is_written(tmp_path, folder):
    meant = {
        "![a](my cat (1).PNG)": "my cat (1).PNG",
        '![a](<my cat (1).PNG> "A title")': "my cat (1).PNG",
        "![a][cat]\n\n[cat]: my%20cat%20(1).PNG": "my cat (1).PNG",
        r"![a](./my%20cat%20\(1\).PNG)": "my cat (1).PNG",
        r"![a](.\pictures\_new.png)": "pictures/_new.png",
        r"![a](pictures/\_new.png)": "pictures/_new.png",
        "[![a](100%.png)](https://example.org)": "100%.png",
        "| ![a](50%25.png) |\n|-|": "50%25.png",
        "![a](café.png)": "café.png",
    }
    put(folder, {unicodedata.normalize("NFD", name): PNG for name in meant.values()})
    for text, name in meant.items():
        assert [read_file(folder.path, each).name for each in addresses_in(text)] == [name], text


def test_what_is_no_embed_stays_text():
    for text in ("`![a](b.png)`", r"!\[a](b c.png)", "Go![now] (b.png)", "![a](b c)"):
        assert not addresses_in(text)
    assert to_html("![a](b c.png)") == "<p>![a](b c.png)</p>\n"  # in a version without that file
    assert described("*Is*  ![a [big] cat](a cat.png) <here>?") == "*Is* a [big] cat <here>?"


def test_a_file_that_could_not_be_shown_everywhere_is_refused_with_the_cause(folder):
    files = dict.fromkeys(
        ["pics/cat.png", "attempts/a.png", ".b/a.png", "../out.png", "a.tif"], PNG
    )
    put(folder, files | {"empty.png": b"", "plain.svg": "<svg></svg>"})
    with (folder.path / "long.mp4").open("wb") as file:
        file.truncate(51 * 10**6)
    causes = {
        "pics/car.png": "not in the study's folder. Did you mean pics/cat.png",
        "Pics/cat.png": "letter case from pics/cat.png",
        "pics": "no file",
        "../out.png": "outside",
        "%2E%2E/out.png": "outside",
        r"C:\pics\cat.png": "outside",
        "/pics/cat.png": "outside",
        "file:///pics/cat.png": "outside",
        "attempts/a.png": "study's data",
        ".b/a.png": "no backup",
        "https://example.org/a.png": "another host",
        "//example.org/a.png": "another host",
        "a.tif": "one of: png",
        "empty.png": "no picture",
        "plain.svg": "xmlns",
        "long.mp4": "50 MB at most",
    }
    for address, cause in causes.items():
        with pytest.raises(StudyError, match=cause):
            read_file(folder.path, address)


def test_a_link_leads_neither_out_of_the_folder_nor_into_its_data(folder):
    put(folder, {"../out.png": PNG, "reports/figure.png": PNG})
    for name, target, cause in ("a", "../out", "leads out"), ("b", "reports/figure", "data"):
        try:
            (folder.path / f"{name}.png").symlink_to(folder.path / f"{target}.png")
        except OSError:
            pytest.skip("This account may make no links")
        with pytest.raises(StudyError, match=cause):
            read_file(folder.path, f"{name}.png")


def test_every_missing_file_is_named_with_its_text(folder):
    notices = '[design.notices.told]\nfast = "![a](n.png)"\nslow = ""'
    factors = 'game = ["saucer-shoot", "target-selection"]\ntold = ["fast", "slow"]'
    write_study(folder, factors, QUESTIONS + notices)
    put(folder, {"debrief.md": "![a](d.png) ![a](e.png)"})
    put(folder, {"instructions-target-selection.md": "![a](i.png)"})
    with pytest.raises(StudyError) as raised:
        load_plan(folder)
    for named in (
        *("debrief.md: d.png", "debrief.md: e.png", "selection.md: i.png", "told.fast: n.png"),
        *(r"before[1].text: pictures\big one.png", "before[1].choices[1]: bar.svg"),
    ):
        assert f"{named} is not in the study's folder" in str(raised.value)


def test_a_changed_file_is_an_edit_of_whatever_shows_it(folder):
    write_study(folder, more=QUESTIONS)
    put_for_questions(folder)
    put(folder, {"consent.md": "![Badge](badge.png)", "badge.png": PNG})
    first = load_plan(folder)
    [question] = first.study.questions["before"]
    assert question.text == 'Which is *like* <this>? a red & "wide" one'
    assert (question.choices, question.expect) == (["A bar", "None"], "A bar")
    put(folder, {"pictures/big one.png": picture("blue")})
    second = load_plan(folder)
    edit = compare(first, second)
    assert "The file pictures/big one.png changed." in edit.changes
    assert "commonest wording" in edit.consequences[-1]
    assert second.study.version != first.study.version
    assert second.study.consent_version == first.study.consent_version
    put(folder, {"badge.png": picture("blue")})
    assert load_plan(folder).study.consent_version != first.study.consent_version


def test_a_study_that_began_with_a_picture_that_never_showed_goes_on_unchanged(folder):
    text = "![Logo](https://example.org/logo.png) ![Cat](cat.png)"
    write_study(folder)
    plain = load_plan(folder).study
    running = structs.replace(plain, texts=plain.texts | {"welcome": text})
    put(folder, {"welcome.md": text})
    plan = load_plan(folder, running)
    assert (plan.study.media, plan.study.version) == (UNSET, running.version)
    assert any(line.startswith("Media: cat.png is no picture") for line in outline(plan))
    put(folder, {"welcome.md": f"{text} ![Dog](dog.png)"})
    with pytest.raises(StudyError, match=r"dog\.png is not in"):
        load_plan(folder, running)
