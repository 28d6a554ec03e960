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
