import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from study_app.results.columns.column import Column, Table
from study_app.results.formats.csv_format import as_entered, for_spreadsheets, to_csv
from study_app.results.formats.json_format import to_json
from study_app.results.spool import Spool


def table(names, rows):
    return Table([Column(name, "string", "", str) for name in names], iter(rows))


@pytest.mark.parametrize(
    ("entered", "written"),
    [
        ("a;=1+1;b", "a;'=1+1;b"),
        ("a\t@b\n- c\r+d", "a\t'@b\n'- c\r'+d"),
        ('a; "=1+1"', 'a;\' "=1+1"'),
        ("a;'=1", "a;''=1"),
        ("=1;=2", "'=1;'=2"),
        ("a;b, =c; 'd' 1+1=2\ne-mail", "a;b, =c; 'd' 1+1=2\ne-mail"),
    ],
)
def test_only_what_could_begin_a_formula_gets_an_apostrophe(entered, written):
    assert for_spreadsheets(entered) == written


@given(st.lists(st.text("=+-@;,\t\r\n \"'a", max_size=8), min_size=4, max_size=4))
def test_no_cell_is_a_formula_however_the_file_is_split_and_the_text_can_be_had_back(texts):
    rows = [["id", *texts[:2]], ["P001", *texts[2:]]]
    saved = to_csv(table(rows[0], rows[1:])).read().decode()
    split = {s: list(csv.reader(io.StringIO(saved, newline=""), delimiter=s)) for s in ",;\t"}
    cells = [cell for each in split.values() for row in each for cell in row]
    assert not [cell for cell in cells if cell.lstrip(" ").startswith(tuple("=+-@"))]
    assert [list(map(as_entered, row)) for row in split[","]] == rows


@pytest.mark.parametrize(("last", "mark"), [("e", b""), ("é", b"\xef\xbb\xbf")])
def test_a_long_table_is_whole_and_its_last_letter_decides_about_the_mark(last, mark):
    rows = [[str(number)] for number in range(1200)] + [[last]]
    lines = "".join(f"{cell}\r\n" for [cell] in rows)
    assert to_csv(table("a", rows)).read() == mark + f"a\r\n{lines}".encode()
    assert json.load(to_json(table("a", rows))) == [{"a": cell} for [cell] in rows]
    assert json.load(to_json(table("a", []))) == []


def test_a_spool_gives_its_items_in_a_stable_order_to_two_readers_at_once():
    items = [(name, n, str(n) * 1000) for name in "bab" for n in range(700)]
    spool = Spool(iter(items), key=lambda each: each[0])
    ordered = sorted(items, key=lambda each: each[0])
    assert list(zip(spool, spool, strict=True)) == [(each, each) for each in ordered]
