import tomllib

import pytest

from study_app.design.reading.toml import read_toml
from study_app.errors import StudyError

TYPED = '''
[[a]]
text = “one”
[a.inner]
list = [
  “x”,
  “y”, TRUE,
]
[[a]]
long = """
key = “kept”
"""
text = “two”
[text]
on = True
'''


def test_repairs_give_what_the_clean_file_gives(tmp_path):
    (path := tmp_path / "a.toml").write_text(TYPED, "utf-8")
    clean = TYPED.replace("“", '"').replace("”", '"').replace('"kept"', "“kept”")
    assert read_toml(path) == tomllib.loads(clean.replace("TRUE", "true").replace("True", "true"))


@pytest.mark.parametrize("last", ["on = false", "b = 1 ms"])
def test_a_fault_after_repairs_has_its_own_line(tmp_path, last):
    (path := tmp_path / "a.toml").write_text(f"{TYPED}c = “d”\n{last}\n", "utf-8")
    with pytest.raises(StudyError, match=f"line 17: .*\n    {last}\n"):
        read_toml(path)


def test_a_file_is_parsed_once_until_it_changes_and_no_reader_changes_anothers(
    tmp_path, monkeypatch
):
    (path := tmp_path / "a.toml").write_text("a = [“b”]", "utf-8")
    read_toml(path)["a"].clear()
    with monkeypatch.context() as patch:
        patch.delattr(tomllib, "loads")
        assert read_toml(path) == {"a": ["b"]}
    path.write_text("a = [“c”]", "utf-8")
    assert read_toml(path) == {"a": ["c"]}


def read(tmp_path, text):
    (path := tmp_path / "a.toml").write_text(text, "utf-8")
    return read_toml(path)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("a = „b“ # it's “open", 'a = "b"'),
        ('a = ‘it’s "b"’\nc = [‘d’ , ‘C:\\new’]', "a = 'it’s \"b\"'\nc = ['d', 'C:\\new']"),
        ("a = “““\nb “c” True\n”””", 'a = """\nb “c” True\n"""'),
        ("“a b”\u00a0=\u202f[False,TRUE, “True #”]", '"a b" = [false, true, "True #"]'),
    ],
)
def test_what_word_processors_write_reads_as_what_it_means(tmp_path, typed, clean):
    assert read(tmp_path, typed) == tomllib.loads(clean)


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_keys_and_text_in_proper_quotes_are_never_changed(tmp_path, quote):
    text = f'a = {quote}“b”\u00a0True, ‘c’ # \\\\{quote}\nTrue = "\\" True"\nFalse.TRUE = """""True"""""'
    assert read(tmp_path, text) == tomllib.loads(text)


@pytest.mark.parametrize("value", ["“Play “Snake” now”", '"Snake”', "'Snake’", "“Snake", "‘Snake"])
def test_quotes_that_cannot_be_paired_are_refused_with_their_line(tmp_path, value):
    with pytest.raises(StudyError, match=f"line 2: .*\n    b = {value}\nPut plain quotes"):
        read(tmp_path, f"a = “x”\nb = {value}\nc = 'y'\n")
