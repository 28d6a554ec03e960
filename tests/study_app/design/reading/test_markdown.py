import pytest

from study_app.design.compiling.studyfile import load_plan
from study_app.design.reading.markdown import to_html
from study_app.errors import StudyError

TABLE = "| a | b |\n|---|---|\n"


def nested(depth):
    return "".join(f"{'  ' * level}- level {level + 1}\n" for level in range(depth))


def test_a_consent_with_a_deep_list_is_shown_to_its_end(folder, visit):
    (folder.path / "consent.md").write_text(f"{nested(20)}\nYou may stop.", "utf-8")
    html = visit().submits().html
    assert "<li>level 20</li>" in html and "<p>You may stop.</p>" in html


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{nested(40)}\nYou may stop.", "line 21: lists and quotations may be nested 20 deep"),
        (f"\n{'>' * 50} You may stop.", "line 2: lists and quotations"),
        (f"{TABLE}| 1 | 2 | You may stop. |", "line 3: this row has more cells than its table's 2"),
        ('Hello.\n\n[Note]: Please "You may stop."', "line 3: this would not be shown"),
        ('[a]\n\n[a]: one\n[a]: two "You may stop."', "line 4: this would not be shown"),
    ],
    ids=["list", "quotation", "cell", "unused link", "repeated link"],
)
def test_what_would_be_left_out_is_refused_in_a_file_and_shown_if_stored(folder, text, message):
    (folder.path / "debrief.md").write_text(text, "utf-8")
    with pytest.raises(StudyError, match=f"debrief.md, {message}"):
        load_plan(folder)
    assert "You may stop." in to_html(text)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (f"{TABLE}| 1 \\| 2 | 3 | |", "<td>1 | 2</td>"),
        ("> a | b\n> --|--\n> 1 | 2", "<td>2</td>"),
        ("See [our page][1].\n\n[1]: /page", '<a href="/page">our page</a>'),
        ("[![logo][a]][b]\n\n[a]: /a.png\n[b]: /b", '<img src="/a.png" alt="logo" />'),
        ("[//]: # (one)\n[//]: <> (two)\n\n*Hello*", "<em>Hello</em>"),
    ],
)
def test_tables_links_and_comments_that_lose_nothing_stay_markdown(text, html):
    assert html in to_html(text)


def test_a_text_shown_as_typed_is_still_only_text():
    assert "<script>" not in to_html(f"{nested(30)}<script>")
