"""Whoever does what a message says gets the right result."""

import re

import pytest

from tests.support.tables import means, read, refusal, save

NAMED = "a.csv --subject id --within lag"
OPTION = re.compile(r'add (--[a-z-]+ (?:"[^"]*"|\S*[^\s.]))')


def table(header, *people):
    """Each person has the cells of two rows."""
    rows = (f"{who};{100 * n};{x}" for who, own in enumerate(people) for n, x in enumerate(own))
    return " / ".join([f"id;lag;{header}", *rows])


@pytest.mark.parametrize(
    ("text", "options", "choices", "right"),
    [
        # A code in one column is a real value in another.
        (
            table("fun;hits", ("99;97", "4;99"), ("2;95", "3;98"), ("5;99", "1;94")),
            "--outcome fun --outcome hits",
            [0],
            {"fun": (3, [3.5, 2.6667]), "hits": (3, [97, 97])},
        ),
        # That one value is real does not hide a code elsewhere.
        (
            table("lead;my time", ("99;400", "4;-99"), ("2;420", "3;500"), ("4;440", "2;520")),
            "--outcome lead --outcome 'my time'",
            [1, 0],
            {"lead": (3, [35, 3]), "my time": (3, [420, 510])},
        ),
        (
            table("rt", ("0.4", "miss"), ("0.5", "0.6"), ("0.6", "too slow")),
            "--outcome rt",
            [0, 0],
            {"rt": (3, [0.5, 0.6])},
        ),
        (table("hit", ("yes", "-99"), ("no", "no")), "--outcome hit", [0], {"hit": (2, [0.5, 0])}),
        (table("rt", ("1,250", "2"), ("1", "3")), "--outcome rt", [1], {"rt": (2, [1.125, 2.5])}),
        (table("rt", ("1,250", "2"), ("10", "4")), "--outcome rt", [0], {"rt": (2, [630, 3])}),
        (
            table("fun", ("77", "2"), ("1", "4")),
            "--outcome fun --scale fun=1:80 --missing none --scale fun=1:5",
            [0],
            {"fun": (2, [1, 3])},
        ),
        (
            "id;lag;my group;rt / 1;0;a;1.5 / 1;100;a;2 / 1;0;b;3 / 1;100;b;4",
            "--outcome rt",
            [0],
            {"rt": (2, [1.5, 2, 3, 4])},
        ),
    ],
    ids=range(8),
)
def test_following_the_true_branch_of_each_message(text, options, choices, right):
    command = f"{NAMED} {options}"
    save("a.csv", text)
    for choice in choices:
        command += " " + OPTION.findall(refusal(command))[choice]
    assert means(read(command)) == right


@pytest.mark.parametrize("cell", ["started", "450 ms", "0,45", "<200", "[0.4, 0.5]"])
def test_a_name_of_a_column_or_a_result_is_never_advised_as_a_code(cell):
    save("a.csv", table("rt;started", ("0.4;1", "0.5;2"), ("0.6;1", f"{cell};2")))
    message = refusal(f"{NAMED} --outcome rt")
    assert "Row 5, column rt" in message and not re.search("--missing|empty it", message)


def test_a_column_that_tells_people_apart_is_not_advised_as_a_group():
    save("a.csv", "id,lag,date,rt / 9,0,May 1,1.5 / 9,100,May 1,2 / 9,0,May 2,2.5 / 9,100,May 2,4")
    assert "name it with --subject date." in refusal(f"{NAMED} --outcome rt")
    assert means(read(f"{NAMED} --outcome rt --subject date")) == {"rt": (2, [2, 3])}


def test_no_message_makes_up_the_ends_of_a_scale():
    save("a.csv", table("a;b", ("0;4", "1;3"), ("2;2", "4;1")))
    assert OPTION.findall(refusal(f"{NAMED} --score s=a,-b")) == ["--scale s=LOW:HIGH,"]
    assert "--missing" not in refusal(f"{NAMED} --outcome a --scale a=1:5")


def test_all_codes_of_a_column_are_named_before_one_is_called_real():
    save("a.csv", table("rt", ("999", "-99"), ("420", "450"), ("400", "430")))
    advised = OPTION.findall(refusal(f"{NAMED} --outcome rt"))
    assert advised == ["--missing 999", "--missing none", "--missing -99"]


def test_no_decimal_mark_is_advised_where_files_need_both():
    save("a.csv", "id;lag;rt / 1;0;1,250 / 1;100;2")
    save("b.csv", "id;lag;rt / 2;0;1.250 / 2;100;2")
    for more in ("", "--decimal ."):
        message = refusal(f"b.csv {NAMED} --outcome rt {more}")
        assert "same decimal mark" in message and "--decimal" not in message
