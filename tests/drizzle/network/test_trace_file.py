import openpyxl
import pytest

from drizzle.errors import LatencyError
from drizzle.network import RoundTripTrace, read_trace, trace_file, trace_table

ROWS = [(0, 50), (0.5, 62.5), (1, 1200)]


def read(tmp_path, text, name="a.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_trace(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "0,50\n0.5,62.5\n1,1200",
        "0;50\n0,5;62,5\n1;1.200",
        "0\t50\n0.5\t62,5\n1\t1200",
        "```\n# at the door, on Monday\n0,50\n0.5,62.5\n1,1200\n```",
        "0 50,0\n0,5 62,5\n1 1200",
        "0 50\n0.5  62.5\n1 1200\n",
        "sep=;\r\nTime (s);RTT (ms)\r\n0;50\r\n0,5;62,5\r\n1;1.200\r\n;\r\n",
        'time_s,rtt_ms\n0,50\n0.5,62.5\n1,"1,200"',
        'time_s,rtt_ms\n0,50\n0.5,62.5\n1,"1,200.0"',
        "time_s;rtt_ms\n0,000;50,000\n0,500;62,500\n1,000;1\xa0200",
        "My walk, on Monday\n\n,time_s,rtt_ms,note\n,s,ms\n,0,50,door\n,0.5,62.5\n,1,1200,",
        "\ttime_s\trtt_ms\n\t0 s\t50 ms\n\t0.5 s\t62.5ms\n\t1 s\t1200 ms",
        "# rtt_ms time_s\n5e1 0\n# a tunnel\n62.5 0.5\n1.2e3 1",
    ],
)
def test_a_table_means_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == RoundTripTrace.of(ROWS)


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["A walk"], [], ["time_s", "rtt_ms"], *ROWS):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_trace(tmp_path / "a.xlsx") == RoundTripTrace.of(ROWS)


def test_a_mahimahi_trace_is_read_as_windows_saves_it(tmp_path):
    trace = read(tmp_path, "1\r\n1\r\n40 \r\n\r\n", "a.down", "utf-16")
    assert list(trace.times_ms) == [1, 1, 40]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.csv", "50\n60\n70", "one column, and round trips need"),
        ("a.csv", "rtt_ms\n50\n60", "needs the time at which it begins"),
        ("a.txt", "50.5\n60.1", "needs the time at which it begins"),
        ("a.txt", "50\n70\n60", "Line 3.*Round trips need the columns"),
        ("a.csv", "time_s,rtt_ms\n#REF!,50\n1,60", "line 2, time_s is '#REF!'"),
        ("a.csv", "time_s,rtt_ms\n0,50\n#N/A,60", "line 3, time_s is '#N/A'"),
        ("a.csv", "time_s;rtt_ms\n0;50\n1;1.200", "line 3, 1.200 may have"),
        ("a.csv", 'time_s,rtt_ms\n0,50\n1,"1,200"', "line 3, 1,200 may have"),
        ("a.csv", "time_s,rtt_ms\n0,50,5", "Line 2 has 3 cells"),
        ("a.csv", "time_s,rtt_ms\n0,50\n1,", "line 3, rtt_ms is ''"),
        ("a.csv", "time_s,rtt_ms\n0,2 s", "line 2, rtt_ms is '2 s'"),
        ("a.csv", "time_s,rtt_ms\n1,50\n1,60", "line 3, time_s is not later"),
        ("a.csv", "time_s,rtt_ms\n", "no rows"),
        ("a.csv", "# nothing\n", "empty"),
        ("a.xlsx", "time_s,rtt_ms\n0,50", "not an xlsx workbook"),
    ],
)
def test_what_is_unclear_is_refused_with_its_place(tmp_path, name, text, reason):
    with pytest.raises(LatencyError, match=reason):
        read(tmp_path, text, name)


def test_too_many_rows_are_refused_in_a_text_and_in_a_workbook(tmp_path, monkeypatch):
    for module in (trace_file, trace_table):
        monkeypatch.setattr(module, "MAX_ROWS", 2)
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(LatencyError, match="has over 2 rows"):
        read_trace(tmp_path / "a.xlsx")
    with pytest.raises(LatencyError, match="has over 2 rows"):
        read(tmp_path, "0,50\n1,60\n2,70")
